"""The "Search results" tab: the trials and plots of a study, refreshed while it runs."""

from functools import partial

import streamlit as st
from optuna.trial import FrozenTrial

from pollenlab.search import StudyResults
from pollenlab_dashboard.components.job_actions import (
    show_continue_search_button,
    show_job_settings,
    show_start_button,
)
from pollenlab_dashboard.components.query_params import select_pinned_option
from pollenlab_dashboard.components.tables import show_table
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import show_errors
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.plots.search import (
    MIN_IMPORTANCE_TRIAL_COUNT,
    SPEED_LABEL,
    plot_optimization_history,
    plot_parallel_coordinates,
    plot_pareto_front,
    plot_setting_importances,
)
from pollenlab_dashboard.score_help import get_score_help
from pollenlab_dashboard.session import get_lab

_REFRESH_SECONDS = 3


def show_study_results() -> None:
    """Show a select box of the project's studies, and the results of the selected one."""
    lab = get_lab()
    if not (names := lab.studies()):
        st.info('No searches yet. Start one in the "Search" tab, and its trials appear here.')
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=480):
            name = select_pinned_option("Study", names, "study")
        study = lab.search_service.get_study(name)
        if not (is_running := study.is_running):
            _show_restart_buttons(study)
    if not is_running:
        _poll_for_restart(name)
    st.fragment(_show_study, run_every=_REFRESH_SECONDS if is_running else None)(name, is_running)


def _show_restart_buttons(study: StudyResults) -> None:
    if not (request := study.request):
        return
    service = get_lab().job_service
    finished_count = sum(trial.state.is_finished() for trial in study.trials)
    show_continue_search_button(
        f"study-{study.name}",
        request["trials"],
        finished_count >= request["trials"],
        partial(service.continue_search, request),
    )
    help_text = "Start a new study with the same settings."
    show_start_button(
        "Run again", "repeat-study", partial(service.repeat_search, request), help_text
    )


@st.fragment(run_every=_REFRESH_SECONDS)
@show_errors()
def _poll_for_restart(name: str) -> None:
    if get_lab().search_service.get_study(name).is_running:
        st.rerun()


@show_errors()
def _show_study(name: str, was_running: bool) -> None:
    study = get_lab().search_service.get_study(name)
    if was_running and not study.is_running:
        st.rerun()
    _show_summary(study)
    if study.completed_trials:
        _show_plots(study)
    else:
        st.info("No trial has completed yet.")
    if study.trials:
        _show_trials(study)


def _show_summary(study: StudyResults) -> None:
    best_trial = next(iter(study.completed_trials), None)
    best_score = f"{best_trial.values[0]:.1%}" if best_trial else None
    best_label = f"Best: {escape_markdown(study.objective_title)}"
    values = {
        "Status": "Running" if study.is_running else "Not running",
        "Completed trials": f"{len(study.completed_trials)} of {len(study.trials)}",
        **({"Target number of trials": study.request["trials"]} if study.request else {}),
        best_label: best_score,
        "Recipe": escape_markdown(study.definition["recipe"]),
    }
    for column, (label, value) in zip(st.columns(len(values)), values.items(), strict=True):
        help_text = get_score_help(study.objective_title) if label == best_label else None
        column.metric(label, value, border=True, help=help_text)
    arguments = {name: value for name, value in study.definition.items() if name != "data"}
    show_job_settings(study.request or arguments, "study")
    if best_trial:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                "The best of many validation scores is too high. Its run has the test score."
            )
            label = f"Open the best trial, number {best_trial.number} →"
            show_page_link(PageTitle.RUN_DETAIL, label, run=best_trial.user_attrs["run_id"])


def _show_plots(study: StudyResults) -> None:
    left, right = st.columns(2, gap="large")
    left.subheader("Score by trial")
    left.plotly_chart(plot_optimization_history(study), key="history")
    right.subheader("Importance of each setting")
    if figure := plot_setting_importances(study):
        right.plotly_chart(figure, key="importance")
    else:
        right.info(
            f"This needs {MIN_IMPORTANCE_TRIAL_COUNT} completed trials with differing scores."
        )
    st.subheader("Settings and scores")
    st.plotly_chart(plot_parallel_coordinates(study), key="parallel")
    st.caption("One line per trial: thin and orange for the worst, thick and blue for the best.")
    if study.has_speed:
        st.subheader("Score versus speed (Pareto front)")
        st.plotly_chart(plot_pareto_front(study), key="pareto")


def _show_trials(study: StudyResults) -> None:
    st.subheader("Trials")
    other_trials = [trial for trial in study.trials if study.get_trial_state(trial) != "complete"]
    rows = [_build_trial_row(study, trial) for trial in (*study.completed_trials, *other_trials)]
    show_table(rows, percent_columns=[study.objective_title])


def _build_trial_row(study: StudyResults, trial: FrozenTrial) -> dict[str, object]:
    row: dict[str, object] = {
        "Trial": trial.number,
        "State": study.get_trial_state(trial),
        study.objective_title: trial.values[0] if trial.values else None,
    }
    if study.has_speed:
        row[SPEED_LABEL] = round(trial.values[-1]) if trial.values else None
    row |= trial.params
    row["Seconds"] = round(trial.duration.total_seconds()) if trial.duration else None
    row["Error"] = trial.user_attrs.get("error")
    return row
