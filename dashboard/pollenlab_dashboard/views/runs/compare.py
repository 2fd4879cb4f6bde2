"""The tabs that compare two or more runs."""

from collections.abc import Callable, Sequence

import streamlit as st

from pollenlab.evaluation import compute_class_aucs, plot_roc_curves
from pollenlab.text import format_names
from pollenlab.tracking import RunSummary
from pollenlab_dashboard.components.comparison import show_comparison
from pollenlab_dashboard.components.figures import show_figure
from pollenlab_dashboard.components.learning_curves import show_learning_curves
from pollenlab_dashboard.components.query_params import select_by_id
from pollenlab_dashboard.components.run_metadata import show_run_link
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.components.tabs import show_lazy_tabs
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.leaderboard.filters import find_differing_settings
from pollenlab_dashboard.plots.runs import plot_accuracy_and_transfer
from pollenlab_dashboard.session import get_lab


def show_run_comparison(runs: Sequence[RunSummary]) -> None:
    """Compare `runs`. The first one that has scores is the baseline."""
    tabs: dict[str, Callable[[Sequence[RunSummary]], None]] = {
        "Score difference": _show_score_differences,
        "Differing settings": _show_differing_settings,
        "Learning curves": show_learning_curves,
        "ROC by class": _show_roc_curves,
        "Accuracy and simulated transfer": _show_accuracy_and_transfer,
    }
    show_lazy_tabs("show", tabs, runs)
    with st.container(horizontal=True):
        for run in runs:
            show_run_link(run)


def _select_scored_runs(runs: Sequence[RunSummary]) -> list[RunSummary]:
    """Return the runs that have scores, and show a notice that names the others."""
    if unscored := [f"{run.title} ({run.status})" for run in runs if not run.metrics]:
        st.info(escape_markdown(f"There are no scores to compare for {format_names(unscored)}."))
    return [run for run in runs if run.metrics]


def _show_score_differences(runs: Sequence[RunSummary]) -> None:
    if not (scored_runs := _select_scored_runs(runs)):
        return
    baseline, *other_runs = scored_runs
    for run in other_runs:
        st.markdown(
            f"##### {escape_markdown(run.title)} *versus* {escape_markdown(baseline.title)}"
        )
        result = get_lab().run_service.compare_runs(run.run_id, baseline.run_id)
        if result.missing_classes:
            names = format_names(result.missing_classes)
            st.warning(escape_markdown(f"{run.title} was not trained on {names}."))
        if result.comparison:
            show_comparison(result.comparison, result.class_changes, run.reference)
        else:
            st.info(
                escape_markdown(f"These runs are not comparable: {result.incomparable_reason}.")
            )


def _show_differing_settings(runs: Sequence[RunSummary]) -> None:
    rows = [
        {"Setting": name} | {run.title: value for run, value in zip(runs, values, strict=True)}
        for name, values in find_differing_settings(runs).items()
    ]
    if not rows:
        st.info("These runs have the same recipe, dataset and settings.")
        return
    with st.container(key="settings"):
        show_table(rows, max_visible_rows=14)
    show_table_download(rows, "settings")


def _show_roc_curves(runs: Sequence[RunSummary]) -> None:
    tables = {
        run.title: get_lab().predictions(run.run_id).select("val", "clean")
        for run in _select_scored_runs(runs)
    }
    if hard_votes := [title for title, table in tables.items() if not table.has_probabilities]:
        message = (
            f"Hard voting gives no probabilities, and so no curve: {format_names(hard_votes)}."
        )
        st.caption(escape_markdown(message))
    if not (aucs_by_class := compute_class_aucs(tables)):
        return
    left, right = st.columns([1, 2], gap="large")
    with left:
        options = {name: name for name in aucs_by_class}
        taxon = select_by_id("Class, lowest AUC first", "class", options)
        st.caption("This class versus all others, on each run's own validation grains.")
        is_zoomed = st.toggle("Zoom to the top left", key="zoom", bind="query-params")
    curves = {
        f"{title} (AUC {auc:.3f})": tables[title].compute_roc_curve(taxon)
        for title, auc in aucs_by_class[taxon].items()
    }
    with right:
        show_figure(plot_roc_curves(curves, is_zoomed), "roc")


def _show_accuracy_and_transfer(runs: Sequence[RunSummary]) -> None:
    show_figure(plot_accuracy_and_transfer(_select_scored_runs(runs)), "selected-runs")
