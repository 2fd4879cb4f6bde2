"""The layout of the "Run details" page. `?version=N` or `?run=ID` selects the run."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.evaluation import Condition, ScoredSubset, Scores
from pollenlab.tracking import RunDetails, RunSummary
from pollenlab_dashboard.components.learning_curves import show_learning_curves
from pollenlab_dashboard.components.query_params import remove_query_params, select_by_id
from pollenlab_dashboard.components.run_metadata import (
    build_run_query,
    describe_run_flags,
    format_run_time,
    show_first_steps,
    show_mlflow_button,
)
from pollenlab_dashboard.components.tabs import show_lazy_tabs
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_interval
from pollenlab_dashboard.leaderboard.filters import Leaderboard
from pollenlab_dashboard.leaderboard.loading import load_cached_leaderboard, load_run
from pollenlab_dashboard.messages import show_error_as_warning
from pollenlab_dashboard.navigation import PageTitle, show_page_link, show_return_link
from pollenlab_dashboard.score_help import get_score_help
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.run_detail.calibration import show_calibration_tab
from pollenlab_dashboard.views.run_detail.class_metrics import show_class_metrics_tab
from pollenlab_dashboard.views.run_detail.confusion_matrix import CELL_PARAMETER, show_confusion_tab
from pollenlab_dashboard.views.run_detail.error_gallery import GRAIN_PARAMETER
from pollenlab_dashboard.views.run_detail.metadata import show_metadata_tab

_SUBSETS_BY_LABEL: dict[str, tuple[ScoredSubset, Condition]] = {
    "Validation": ("val", "clean"),
    "Validation, perturbed": ("val", "stress"),
    "Test": ("test", "clean"),
    "Test, perturbed": ("test", "stress"),
}
_STATUS_MESSAGES = {
    "running": "This run is still training. Its scores appear when it ends.",
    "pruned": "The search stopped this trial early, because it scored lower than other trials.",
    "interrupted": "This run was stopped before it was scored.",
}


def show_run_detail_page() -> None:
    """Show the run that the URL names. The default is the champion, or else the best run."""
    leaderboard = load_cached_leaderboard(get_lab())
    if not leaderboard.runs:
        st.title(PageTitle.RUN_DETAIL)
        show_first_steps("No runs yet.")
        return
    details = _load_requested_run(leaderboard)
    _show_header(leaderboard, details.run)
    if details.has_predictions:
        _show_scored_run(details)
    else:
        _show_unscored_run(details)


def _load_requested_run(leaderboard: Leaderboard) -> RunDetails:
    if reference := st.query_params.get("version") or st.query_params.get("run"):
        try:
            return load_run(get_lab(), reference)
        except PollenlabError as error:
            show_error_as_warning(error)
    default_run = next((run for run in leaderboard.runs if run.champion), leaderboard.runs[0])
    return load_run(get_lab(), default_run.run_id)


def _show_header(leaderboard: Leaderboard, run: RunSummary) -> None:
    runs = dict(leaderboard.runs_by_reference)
    runs.setdefault(run.reference, run)

    def open_run(reference: str) -> None:
        remove_query_params("version", "run", CELL_PARAMETER, GRAIN_PARAMETER)
        st.query_params.update(build_run_query(runs[reference]))

    left, right = st.columns([3, 2], vertical_alignment="bottom")
    left.title(f"Version {run.version}" if run.version else "Run without a version", anchor=False)
    with right:
        titles = {reference: option.title for reference, option in runs.items()}
        select_by_id("Run", "version", titles, selected_id=run.reference, on_select=open_run)
    with st.container(horizontal=True, vertical_alignment="center"):
        badge = ":blue-badge[:material/star: champion] " if run.champion else ""
        name = runs[run.reference].full_name
        description = f"**{escape_markdown(name)}** on {escape_markdown(run.dataset)}"
        description += f" · {format_run_time(run)}"
        st.markdown(badge + description, width="stretch")
        show_return_link(PageTitle.RUNS)
        if run.version and not run.champion:
            label = "Compare with the champion" if leaderboard.champion_version else "Promote it →"
            show_page_link(PageTitle.REGISTRY, label, version=run.version)
        show_mlflow_button(run.run_id)
    if notes := describe_run_flags(run):
        show_notes = st.warning if "simulated" in run.marks else st.caption
        show_notes(notes)


def _show_unscored_run(details: RunDetails) -> None:
    if message := _STATUS_MESSAGES.get(details.run.status):
        st.info(message)
    else:
        st.error(escape_markdown(f"This run failed before it was scored. {details.error}"))
    show_learning_curves([details.run])
    show_metadata_tab(details)


def _show_scored_run(details: RunDetails) -> None:
    run = details.run
    all_predictions = get_lab().predictions(run.run_id)
    scores_by_subset = all_predictions.scores_by_subset
    labels = [label for label, key in _SUBSETS_BY_LABEL.items() if key in scores_by_subset]
    left, right = st.columns([2, 3], vertical_alignment="center")
    label = left.segmented_control(
        "Grains",
        labels,
        default=labels[0],
        required=True,
        key="grains",
        bind="query-params",
        help="Perturbed grains have a simulated change of stain, swelling, haze and debris.",
    )
    subset, condition = _SUBSETS_BY_LABEL[label]
    predictions = all_predictions.select(subset, condition)
    scores = scores_by_subset[subset, condition]
    with right:
        _show_main_scores(run, subset, scores)
    tabs: dict[str, Callable[[], None]] = {
        "Confusion matrix": partial(show_confusion_tab, run, predictions, scores),
        "Class metrics": partial(show_class_metrics_tab, predictions, scores),
        "Calibration": partial(show_calibration_tab, predictions, scores),
        "Learning curves": partial(show_learning_curves, [run]),
        "Lineage and settings": partial(show_metadata_tab, details),
    }
    show_lazy_tabs("part", tabs)


def _show_main_scores(run: RunSummary, subset: ScoredSubset, scores: Scores) -> None:
    values = {
        "Accuracy": scores.accuracy,
        "Macro F1": scores.macro["f1"],
        "Simulated transfer": run.metrics.get(f"{subset}_transfer"),
        "Honey set": run.metrics.get("honey_accuracy"),
    }
    with st.container(horizontal=True, border=True):
        for label, value in values.items():
            if value is not None:
                st.metric(label, f"{value:.1%}", help=get_score_help(label))
        accuracy = format_interval(scores.accuracy, scores.low, scores.high)
        st.caption(f"{scores.n:,} grains. Accuracy with 95% interval: {accuracy}", width=180)
