"""The "Honey set" tab: attach labelled honey grains, and rank the versions on them."""

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.system import Role
from pollenlab.text import format_names
from pollenlab.tracking import HONEY_GROUP, INACTIVE_HONEY_SET_NOTE, RunSummary
from pollenlab_dashboard.components.run_metadata import format_run_name
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_metric, format_timestamp
from pollenlab_dashboard.leaderboard.filters import Leaderboard
from pollenlab_dashboard.messages import queue_error, queue_errors, queue_success
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import create_dataset_lab, get_lab

_DATASET_KEY = "honey-set-dataset"


def show_honey_set_tab(leaderboard: Leaderboard) -> None:
    """Show the scores on the attached honey set, and the buttons that replace or detach it."""
    st.caption(
        "A honey set contains labelled grains from real honey that no model was trained on. Every "
        "version is scored on it, and that score takes precedence in the ranking."
    )
    if not (names := [record.name for record in get_lab().datasets()]):
        show_page_link(PageTitle.DATA, "Add the honey grains as a dataset first")
    # A callback gets the honey set that was displayed, so a concurrent change is detected.
    args = (leaderboard.honey_set_name,)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Dataset of honey grains", names, None, key=_DATASET_KEY, width=420)
        st.button(
            "Attach as honey set",
            on_click=_attach_honey_set,
            args=args,
            **require_role(Role.PROMOTE, disabled=name is None),
        )
        if leaderboard.honey_set_name:
            st.button(
                "Detach the honey set",
                on_click=_detach_honey_set,
                args=args,
                **require_role(Role.PROMOTE),
            )
    if leaderboard.honey_set_name:
        _show_ranking(leaderboard)


def _attach_honey_set(expected_name: str) -> None:
    name = st.session_state[_DATASET_KEY]
    with queue_errors(), st.spinner("Scoring every version. This can take minutes."):
        records = {record.name: record for record in get_lab().datasets()}
        if not (record := records.get(name)):
            raise PollenlabError("That dataset is no longer in the project. Select another.")
        service = create_dataset_lab(record).honey_set_service
        if not (result := service.update_honey_set(record.path, expected=expected_name)):
            return
        queue_success(f"The honey set is now {name}, with {result.grains:,} grains.")
        if result.skipped:
            queue_error(f"Skipped files: {len(result.skipped)}.")
        if result.unknown_taxa:
            queue_error(
                "These taxa are not in the training data, so their grains count as errors: "
                f"{format_names(result.unknown_taxa)}."
            )


def _detach_honey_set(expected_name: str) -> None:
    with queue_errors():
        get_lab().honey_set_service.update_honey_set(detach=True, expected=expected_name)
        queue_success("The honey set is detached.")


def _show_ranking(leaderboard: Leaderboard) -> None:
    if event := get_lab().honey_set_service.get_attach_event():
        origin = escape_markdown(f"attached by {event.user}, {format_timestamp(event.time)}")
        st.markdown(f"The honey set is **{escape_markdown(event.name)}**, {origin}.")
    else:
        st.markdown("This honey set was attached before names were recorded.")
    if leaderboard.runs[0].group != HONEY_GROUP:
        st.warning(INACTIVE_HONEY_SET_NOTE)
    rows = [
        {
            "Version": version,
            "Run": format_run_name(run),
            "Accuracy on the honey set": _format_honey_score(run),
        }
        for version, run in leaderboard.runs_by_version.items()
    ]
    with st.container(key="honey-set"):
        show_table(rows)
    show_table_download(rows, "honey-set")


def _format_honey_score(run: RunSummary) -> str:
    if score := format_metric(run.metrics, "honey_accuracy"):
        return score
    return f"Not ranked: {run.unranked}" if run.unranked else "Not scored yet"
