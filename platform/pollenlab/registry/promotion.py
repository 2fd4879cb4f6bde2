"""Promote a version to champion, or roll a promotion back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Literal, Protocol

from pollenlab.errors import PollenlabError
from pollenlab.evaluation import Comparison
from pollenlab.registry.history import (
    MAX_REASON_LENGTH,
    MAX_USER_NAME_LENGTH,
    PromotionAction,
    PromotionEvent,
    apply_promotion_event,
    find_rollback_version,
    load_promotion_history,
)
from pollenlab.registry.promotion_policy import check_promotion
from pollenlab.registry.versions import find_version
from pollenlab.system import get_authenticated_user, get_user_name
from pollenlab.text import check_length
from pollenlab.tracking import Project, get_champion_version

CHAMPION_LOCK_NAME = "champion"

type ExpectedChampion = int | Literal["any"] | None
"""The champion that the caller expects to replace: a version, None for no champion, or "any"."""


class _Check(Protocol):
    @property
    def objection(self) -> str | None:
        """Why the promotion needs a reason, or None if it needs none."""


@dataclass(frozen=True)
class PromotionResult(PromotionEvent):
    """A promotion, with the check that preceded it.

    Attributes:
        comparison: The new champion against the previous one, if they could be compared.
        overruled: The objection that `reason` overrode, if there was one.
    """

    comparison: Comparison | None
    overruled: str | None


def promote_version(
    project: Project, reference: int | str, reason: str, expected: ExpectedChampion, user: str = ""
) -> PromotionResult:
    """Make a version the champion. Repeating a call with the same `expected` changes nothing.

    Args:
        project: The project.
        reference: The version's number or alias.
        reason: The reason to record. It is required if `check_promotion` has an objection.
        expected: The champion to replace.
        user: The name to record if no user is authenticated. The default is the account's name.

    Raises:
        PollenlabError: If the champion is not `expected`, or a required `reason` is empty.
    """
    version = find_version(project, reference).version
    event, check = replace_champion(
        project, version, partial(check_promotion, project), reason, expected, user
    )
    return PromotionResult(
        **vars(event),
        comparison=check.comparison if check else None,
        overruled=check.objection if check else None,
    )


def replace_champion[Check: _Check](
    project: Project,
    version: int,
    check_version: Callable[[int], Check],
    reason: str,
    expected: ExpectedChampion,
    user: str,
) -> tuple[PromotionEvent, Check | None]:
    """Promote a classifier or a detector. `promote_version` describes the arguments and errors.

    `check_version` compares `version` with the champion, while no other process can change that.
    Its result is returned with the event, or None if the call repeats the latest promotion.
    """
    with project.workspace.create_lock(CHAMPION_LOCK_NAME):
        if event := _find_repeated_event(project, "promote", version, expected):
            return event, None
        champion_version = _get_verified_champion(project, expected)
        check = check_version(version)
        if check.objection and not reason.strip():
            challenger, champion = (
                _format_version(project, n) for n in (version, champion_version)
            )
            raise PollenlabError(
                f"{challenger.capitalize()} does not replace the champion, {champion}: "
                f"{check.objection}. To promote it anyway, give a reason.",
                parameter="reason",
            )
        event = _create_event("promote", version, champion_version, reason=reason, user=user)
        apply_promotion_event(project, event)
    return event, check


def roll_back_champion(
    project: Project,
    reason: str,
    expected: ExpectedChampion,
    user: str = "",
    target: int | None = None,
) -> PromotionEvent:
    """Undo the latest promotion that is not undone yet.

    Repeating a call with the same `expected` and `target` changes nothing.

    Args:
        project: The project.
        reason: The reason to record, which may be empty.
        expected: The champion to replace.
        user: The name to record if no user is authenticated. The default is the account's name.
        target: The version that the caller expects to be restored, or None for any.

    Raises:
        PollenlabError: If the champion is not `expected`, there is no earlier champion, or another
            version than `target` would be restored.
    """
    with project.workspace.create_lock(CHAMPION_LOCK_NAME):
        if event := _find_repeated_event(project, "rollback", target, expected):
            return event
        champion_version = _get_verified_champion(project, expected)
        version = find_rollback_version(project, load_promotion_history(project), champion_version)
        if version is None:
            raise PollenlabError(
                "There is no earlier champion to roll back to. Promote a version instead.",
                operation="promote",
            )
        if target not in (None, version):
            raise PollenlabError(
                f"Nothing was rolled back: a rollback would now restore version {version}, not "
                f"version {target}. Check the history, then try again."
            )
        event = _create_event("rollback", version, champion_version, reason=reason, user=user)
        apply_promotion_event(project, event)
        return event


def _find_repeated_event(
    project: Project, action: PromotionAction, version: int | None, expected: ExpectedChampion
) -> PromotionEvent | None:
    """Return the latest event if it is the requested one and its version is still the champion."""
    if expected == "any" or not (events := load_promotion_history(project)):
        return None
    latest = events[-1]
    is_repeated = (latest.action, latest.version, latest.previous) == (action, version, expected)
    return latest if is_repeated and get_champion_version(project) == version else None


def _get_verified_champion(project: Project, expected: ExpectedChampion) -> int | None:
    champion_version = get_champion_version(project)
    if expected not in ("any", champion_version):
        raise PollenlabError(
            f"Someone has just made {_format_version(project, champion_version)} the champion. "
            "Review it, then try again."
        )
    return champion_version


def _format_version(project: Project, version: int | None) -> str:
    is_built_in = version is not None and version == project.default_version
    return "the built-in version" if is_built_in else f"version {version}"


def _create_event(
    action: PromotionAction, version: int, previous_version: int | None, *, reason: str, user: str
) -> PromotionEvent:
    check_length(user, "user", MAX_USER_NAME_LENGTH)
    check_length(reason.strip(), "reason", MAX_REASON_LENGTH)
    return PromotionEvent(
        action=action,
        version=version,
        previous=previous_version,
        user=get_authenticated_user() or user.strip() or get_user_name(),
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        reason=reason.strip(),
    )
