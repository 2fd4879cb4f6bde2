"""The "History" tab: take a change back, and rename, recount or archive the sample."""

import streamlit as st

from pollenlab.honey import RECOUNT_NOTICE, Change, Sample, SampleSnapshot
from pollenlab.system import Role
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_timestamp
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab

_PAGE_SIZE = 10
_NEW_NAME_KEY = "new-sample-name"


def show_history_tab(sample: Sample, snapshot: SampleSnapshot) -> None:
    """Show the changes, newest first, beside the controls for the whole sample."""
    left, right = st.columns([2, 1], gap="large")
    with left:
        st.caption("Nothing is deleted. Taking a change back is recorded, and can be taken back.")
        for change in paginate_items(sample.list_changes()[::-1], _PAGE_SIZE, "history-page"):
            _show_change(sample, change)
    with right:
        _show_rename_form(sample)
        _show_recount_button(sample, snapshot)
        if not snapshot.sample.is_archived:
            st.caption("An archived sample leaves the list, and is not used for training.")
            show_archive_button(sample, "Archive the sample", is_archived=True)


def show_archive_button(sample: Sample, label: str, is_archived: bool) -> None:
    """Show a button that archives `sample`, or else restores it."""

    def set_archived() -> None:
        with queue_errors():
            (sample.move_to_archive if is_archived else sample.restore_from_archive)()

    st.button(label, on_click=set_archived, **require_role(Role.ANALYZE))


def _show_change(sample: Sample, change: Change) -> None:
    text_column, button_column = st.columns([4, 1], vertical_alignment="center")
    with text_column.container(gap=None):
        st.markdown(escape_markdown(change.description))
        author = f"Change {change.number} · {format_timestamp(change.time)} · {change.who}"
        st.caption(escape_markdown(author))
    if change.undone:
        button_column.badge("taken back", color="gray")
    elif change.can_undo:
        # The list moves down after each undo. Without the popover, a second click would hit the
        # button of another change.
        with button_column.popover("Take back", key=f"change-{change.number}"):
            st.button(
                f"Take back change {change.number}",
                on_click=_undo_change,
                args=(sample, change.number),
                **require_role(Role.ANALYZE),
            )


def _undo_change(sample: Sample, number: int) -> None:
    with queue_errors():
        sample.undo_change(number)
        queue_success(f"Change {number} is taken back.")


def _show_rename_form(sample: Sample) -> None:
    def rename_sample() -> None:
        with queue_errors():
            st.query_params["sample"] = sample.change_name(st.session_state[_NEW_NAME_KEY]).name

    with st.form("rename-sample", border=False):
        st.text_input("New name of the sample", max_chars=200, key=_NEW_NAME_KEY)
        st.caption("A signed report keeps the old name, and is marked as outdated.")
        st.form_submit_button("Rename", on_click=rename_sample, **require_role(Role.ANALYZE))


def _show_recount_button(sample: Sample, snapshot: SampleSnapshot) -> None:
    lab = get_lab()
    if not snapshot.inference_run or lab.champion() in (None, snapshot.inference_run.version):
        return
    st.caption(RECOUNT_NOTICE)
    label = f"Recount with the champion, version {lab.champion()}"
    if st.button(label, **require_role(Role.ANALYZE)):
        with queue_errors(), st.spinner("Classifying", show_time=True):
            sample.reclassify_grains(lab.model())
        st.rerun()
