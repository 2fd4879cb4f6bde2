"""The promotion and rollback forms and their history, for classifiers and for detectors.

Both must be `st.form`s. Outside a form, leaving a text field reruns the page, and the click that
follows would apply to a champion that the user has had no time to see.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from pollenlab.registry import (
    MAX_REASON_LENGTH,
    MAX_USER_NAME_LENGTH,
    HoneySetEvent,
    PromotionEvent,
)
from pollenlab.system import Role, get_authenticated_user, get_user_name
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.formatting import format_timestamp
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role

if TYPE_CHECKING:
    from pollenlab.lab import DetectorService, RegistryService

type PromotionService = RegistryService | DetectorService

_USER_LABEL = "Your name"
_PROMOTION_LABELS = {"reason": "Reason for promotion", "user": _USER_LABEL}
_ROLLBACK_LABELS = {"reason": "Reason for rollback", "user": _USER_LABEL}
_LAST_USER_KEY = "last-user-name"


def show_promotion_history(
    service: PromotionService, honey_set_events: Sequence[HoneySetEvent] = ()
) -> None:
    """Show every promotion and rollback, and `honey_set_events`, newest first."""
    st.subheader("Promotion history", anchor=False)
    events: list[PromotionEvent | HoneySetEvent] = [*service.list_promotions(), *honey_set_events]
    events.sort(key=lambda event: event.time)
    rows = [_build_history_row(event) for event in reversed(events)]
    if not rows:
        st.info("No version has been promoted yet. Every promotion and rollback is listed here.")
        return
    with st.container(key="history"):
        show_table(rows, column_config={"Reason": st.column_config.TextColumn(width="large")})
    show_table_download(rows, "history")


def _build_history_row(event: PromotionEvent | HoneySetEvent) -> dict[str, str]:
    row = {"Time": format_timestamp(event.time), "User": event.user}
    if isinstance(event, HoneySetEvent):
        return row | {"Action": f"{event.action.capitalize()}ed the honey set {event.name}".strip()}
    verb = "Promoted" if event.action == "promote" else "Rolled back to"
    return row | {
        "Action": f"{verb} {_format_version(event.version)}",
        "Previous champion": "" if event.previous is None else _format_version(event.previous),
        "Reason": event.reason,
    }


def show_promotion_form(
    service: PromotionService, version: int, champion_version: int | None
) -> None:
    """Show the form that replaces `champion_version`, and no other, with `version`."""
    with st.form(f"promote-{champion_version}", border=False, enter_to_submit=False):
        reason_column, user_column, button_column = st.columns(
            [3, 2, 2], vertical_alignment="bottom"
        )
        reason_column.text_input(
            _PROMOTION_LABELS["reason"], key="promotion-reason", max_chars=MAX_REASON_LENGTH
        )
        with user_column:
            _show_user_field("promotion-user")
        button_column.form_submit_button(
            f"Promote {_format_version(version)}",
            type="primary",
            width="stretch",
            on_click=_promote_version,
            args=(service, version, champion_version),
            **require_role(Role.PROMOTE),
        )


def show_rollback_form(service: PromotionService, champion_version: int) -> None:
    """Show the form that undoes the promotion of `champion_version`, if that is possible."""
    if (target_version := service.get_rollback_target()) is None:
        return
    with (
        st.popover("Roll back", icon=":material/undo:"),
        st.form(f"rollback-{champion_version}", border=False),
    ):
        st.text_input(
            _ROLLBACK_LABELS["reason"], key="rollback-reason", max_chars=MAX_REASON_LENGTH
        )
        _show_user_field("rollback-user")
        st.form_submit_button(
            f"Roll back to {_format_version(target_version)}",
            on_click=_roll_back_champion,
            args=(service, champion_version, target_version),
            **require_role(Role.PROMOTE),
        )


def _show_user_field(key: str) -> None:
    st.text_input(
        _USER_LABEL,
        st.session_state.get(_LAST_USER_KEY, get_user_name()),
        key=key,
        max_chars=MAX_USER_NAME_LENGTH,
        disabled=bool(get_authenticated_user()),
    )


def _promote_version(
    service: PromotionService, version: int, expected_champion: int | None
) -> None:
    state = st.session_state
    user = state[_LAST_USER_KEY] = state["promotion-user"]
    with queue_errors(_PROMOTION_LABELS):
        service.promote_version(version, state["promotion-reason"], expected_champion, user)
        state["promotion-reason"] = ""
        queue_success(f"{_format_version(version).capitalize()} is now the champion.")


def _roll_back_champion(
    service: PromotionService, expected_champion: int, expected_target: int
) -> None:
    state = st.session_state
    user = state[_LAST_USER_KEY] = state["rollback-user"]
    with queue_errors(_ROLLBACK_LABELS):
        event = service.roll_back_champion(
            state["rollback-reason"], expected_champion, user, expected_target
        )
        state["rollback-reason"] = ""
        queue_success(f"{_format_version(event.version).capitalize()} is the champion again.")


def _format_version(version: int) -> str:
    return f"version {version}" if version else "the built-in detector"
