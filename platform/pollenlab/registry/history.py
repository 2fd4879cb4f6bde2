"""The audit log of the champion alias, stored as tags of the registered model.

MLflow cannot set an alias and a tag in one transaction. So an event is first stored as pending,
and a pending event is valid only if the alias points to its version.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from pollenlab.tracking import CHAMPION_ALIAS, TAG_PREFIX, Project

MAX_REASON_LENGTH = 500
MAX_USER_NAME_LENGTH = 100

_EVENT_TAG_PREFIX = TAG_PREFIX + "move."

type PromotionAction = Literal["promote", "rollback"]


@dataclass(frozen=True)
class PromotionEvent:
    """One change of the champion.

    Attributes:
        version: The champion after the change.
        previous: The champion before the change, or None if there was none.
        user: The user who made the change.
        time: The time of the change in ISO 8601 format, in UTC.
        reason: The user's reason, or an empty string.
    """

    action: PromotionAction
    version: int
    previous: int | None
    user: str
    time: str
    reason: str


class _StoredEvent(BaseModel, frozen=True, validate_by_name=True):
    """The schema of the JSON in an event tag."""

    action: PromotionAction
    version: int
    previous_version: Annotated[int | None, Field(alias="previous")]
    user: str
    timestamp: Annotated[str, Field(alias="time")]
    reason: str
    is_pending: Annotated[bool, Field(alias="pending")] = False

    @classmethod
    def from_event(cls, event: PromotionEvent, *, is_pending: bool) -> Self:
        return cls(
            action=event.action,
            version=event.version,
            previous_version=event.previous,
            user=event.user,
            timestamp=event.time,
            reason=event.reason,
            is_pending=is_pending,
        )

    def to_event(self) -> PromotionEvent:
        return PromotionEvent(
            action=self.action,
            version=self.version,
            previous=self.previous_version,
            user=self.user,
            time=self.timestamp,
            reason=self.reason,
        )

    def was_applied(self, champion_version: int | None) -> bool:
        return not self.is_pending or self.version == champion_version


def load_promotion_history(project: Project) -> list[PromotionEvent]:
    """Return every promotion and rollback, oldest first."""
    stored_events, champion_version = _load_stored_events(project)
    return [
        stored_event.to_event()
        for stored_event in stored_events.values()
        if stored_event.was_applied(champion_version)
    ]


def find_rollback_version(
    project: Project, events: Sequence[PromotionEvent], champion_version: int | None
) -> int | None:
    """Return the version that a rollback would restore, or None if there is none.

    Args:
        project: The project. Versions that were deleted from it are skipped.
        events: Its promotion history, oldest first.
        champion_version: Its current champion.
    """
    stack: list[int | None] = []
    for event in events:
        # A change of the alias in the MLflow UI leaves no event, so `previous` may be new.
        if not stack or stack[-1] != event.previous:
            stack.append(event.previous)
        if event.action == "promote":
            stack.append(event.version)
        else:
            stack.pop()
    for version in reversed(stack):
        if version is None or version == champion_version:
            continue
        is_default = version == project.default_version
        if is_default or project.store.find_version(version):
            return version
    return None


def apply_promotion_event(project: Project, event: PromotionEvent) -> None:
    """Point the champion alias to `event.version` and store `event`, if that changes the alias.

    The caller must hold the champion lock.
    """
    _resolve_pending_events(project)
    if event.version != event.previous:
        tag_key = f"{_EVENT_TAG_PREFIX}{time.time_ns()}"
        _write_event(project, tag_key, event, is_pending=True)
        _set_champion_alias(project, event.version)
        _write_event(project, tag_key, event, is_pending=False)


def _set_champion_alias(project: Project, version: int) -> None:
    if version == project.default_version:
        project.store.delete_alias(CHAMPION_ALIAS)
    else:
        project.store.set_alias(CHAMPION_ALIAS, version)


def _load_stored_events(project: Project) -> tuple[dict[str, _StoredEvent], int | None]:
    """Return the events by tag key, oldest first, and the champion from the same snapshot."""
    if not (registered_model := project.store.find_registered_model()):
        return {}, None
    stored_events = {
        key: _StoredEvent.model_validate(json.loads(value))
        for key, value in sorted(registered_model.tags.items())
        if key.startswith(_EVENT_TAG_PREFIX)
    }
    return stored_events, registered_model.aliases.get(CHAMPION_ALIAS, project.default_version)


def _resolve_pending_events(project: Project) -> None:
    """Confirm or delete the events of interrupted calls, before the alias changes again."""
    stored_events, champion_version = _load_stored_events(project)
    for tag_key, stored_event in stored_events.items():
        if not stored_event.was_applied(champion_version):
            project.store.delete_model_tag(tag_key)
        elif stored_event.is_pending:
            _write_event(project, tag_key, stored_event.to_event(), is_pending=False)


def _write_event(
    project: Project, tag_key: str, event: PromotionEvent, *, is_pending: bool
) -> None:
    stored_event = _StoredEvent.from_event(event, is_pending=is_pending)
    content = stored_event.model_dump(by_alias=True, exclude_defaults=True)
    project.store.set_model_tag(tag_key, json.dumps(content))
