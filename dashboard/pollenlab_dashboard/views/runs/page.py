"""The layout of the "Runs" page."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.tracking import RunSummary
from pollenlab_dashboard.components.figures import get_clicked_point, show_figure
from pollenlab_dashboard.components.run_metadata import (
    show_first_steps,
    show_note_form,
    show_run_link,
)
from pollenlab_dashboard.leaderboard.filters import Leaderboard
from pollenlab_dashboard.leaderboard.loading import load_cached_leaderboard
from pollenlab_dashboard.messages import show_errors
from pollenlab_dashboard.navigation import PageTitle, store_return_link
from pollenlab_dashboard.plots.runs import plot_accuracy_and_transfer
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.runs import selection
from pollenlab_dashboard.views.runs.compare import show_run_comparison
from pollenlab_dashboard.views.runs.leaderboard import show_leaderboard

_MAX_POINT_COUNT = 300
_CHART_KEY = "accuracy-and-transfer"
_POLL_INTERVAL_SECONDS = 4
_LOADING_POLL_INTERVAL_SECONDS = 1


def show_runs_page() -> None:
    """Show the leaderboard, and below it the selected runs or a chart of all runs."""
    title_row = st.container(horizontal=True, vertical_alignment="bottom")
    title_row.title(PageTitle.RUNS)
    leaderboard = load_cached_leaderboard(get_lab())
    if leaderboard.runs:
        matching_runs = show_leaderboard(leaderboard)
        selected_runs = selection.select_runs(leaderboard)
        label = "Back to the comparison" if len(selected_runs) > 1 else "Back to the runs"
        store_return_link(PageTitle.RUNS, label, compare=[run.reference for run in selected_runs])
        if len(selected_runs) == 1:
            with st.container(border=True):
                show_run_link(selected_runs[0])
                show_note_form(selected_runs[0])
        if len(selected_runs) > 1:
            # The tables may fill the viewport, and so hide the result of a selection.
            title_row.markdown(f"[Show the comparison of {len(selected_runs)} runs ↓](#comparison)")
            st.subheader("Comparison", anchor="comparison")
            show_run_comparison(selected_runs)
        else:
            _show_score_chart(matching_runs, selected_runs)
    else:
        show_first_steps("No runs yet.")
    interval = _POLL_INTERVAL_SECONDS if leaderboard.is_complete else _LOADING_POLL_INTERVAL_SECONDS
    st.fragment(_poll_for_changes, run_every=interval)(leaderboard)
    selection.write_pending_selection()


@show_errors()
def _poll_for_changes(displayed_leaderboard: Leaderboard) -> None:
    selection.confirm_pending_selection()
    if load_cached_leaderboard(get_lab()) != displayed_leaderboard:
        st.rerun()


def _show_score_chart(runs: Sequence[RunSummary], selected_runs: Sequence[RunSummary]) -> None:
    if not (scored_runs := [run for run in runs if run.metrics]):
        return
    st.subheader("Accuracy and simulated transfer")
    caption = (
        "Simulated transfer measures tolerance of a simulated stain, blur and dirt. Real slides "
        "from another laboratory score far lower. Click a point to select its run."
    )
    if len(scored_runs) > _MAX_POINT_COUNT:
        caption += f" The first {_MAX_POINT_COUNT} of {len(scored_runs):,} runs are plotted."
    st.caption(caption)
    selected_references = [run.reference for run in selected_runs]
    figure = plot_accuracy_and_transfer(scored_runs[:_MAX_POINT_COUNT], selected_references)
    show_figure(figure, _CHART_KEY, on_select=_select_clicked_run, selection_mode="points")


def _select_clicked_run() -> None:
    if point := get_clicked_point(_CHART_KEY):
        selection.store_selection([*selection.get_selected_references(), str(point[0])])
