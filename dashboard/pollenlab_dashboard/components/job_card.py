"""A self-refreshing card with a job's state, progress, cancel button and result."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.jobs import JobStatus
from pollenlab.system import Role
from pollenlab_dashboard.components.job_actions import (
    show_continue_search_button,
    show_job_settings,
    show_start_button,
)
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_duration
from pollenlab_dashboard.messages import queue_errors, show_error, show_errors
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.score_help import get_score_help
from pollenlab_dashboard.session import get_lab

_STATE_BADGES = {
    "waiting": ":gray-badge[:material/schedule: Waiting]",
    "running": ":blue-badge[:material/progress_activity: Running]",
    "finished": ":green-badge[:material/check: Finished]",
    "failed": ":red-badge[:material/error: Failed]",
    "cancelled": ":gray-badge[:material/block: Cancelled]",
    "interrupted": ":orange-badge[:material/warning: Interrupted]",
}
_METRIC_LABELS = {
    "val_transfer": "simulated transfer",
    "val_accuracy": "validation accuracy",
    "before_accuracy": "accuracy before adaptation",
}
_REFRESH_SECONDS = 1
_LOG_LINE_COUNT = 40


@show_errors()
def show_job_card(job_id: str) -> None:
    """Show a card that refreshes while the job is active, and reruns the page when it ends."""
    if get_lab().job(job_id).active:
        st.fragment(_show_card, run_every=_REFRESH_SECONDS)(job_id, was_active=True)
    else:  # Not a fragment, so that a button that starts a job redraws the list of jobs.
        _show_card(job_id, was_active=False)


@show_errors()
def _show_card(job_id: str, was_active: bool) -> None:
    job = get_lab().job(job_id)
    if was_active and not job.active:
        st.rerun()
    with st.container(border=True, key=f"job-{job.id}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading = f"{_STATE_BADGES[job.state]} **{escape_markdown(job.title)}**"
            st.markdown(heading, width="stretch")
            if job.active:
                st.button(
                    "Cancel",
                    key=f"cancel-{job.id}",
                    on_click=_cancel_job,
                    args=(job.id,),
                    **require_role(Role.TRAIN),
                )
        creation_time = datetime.fromisoformat(job.created).astimezone()
        metadata = [f"Job {job.id}", job.who, f"{creation_time:%d %b %Y, %H:%M}"]
        if trial_target := job.arguments.get("trials"):
            metadata.append(f"Target: {trial_target:,} trials")
        if job.seconds:
            metadata.append(format_duration(job.seconds))
        st.caption(escape_markdown(" · ".join(metadata)))
        _show_state(job)
        _show_result_links(job)
        if not job.active:
            _show_restart_buttons(job)
        show_job_settings(job.arguments, f"job-{job.id}")
        if job.log:
            with st.expander("Log", key=f"log-{job.id}", type="compact"):
                log_tail = "\n".join(job.log.splitlines()[-_LOG_LINE_COUNT:])
                st.code(log_tail, language=None, wrap_lines=True)


def _show_state(job: JobStatus) -> None:
    if job.state == "waiting":
        st.markdown("Queued. Each machine runs one job at a time.")
    elif job.state == "running":
        _show_progress(job)
    elif job.error and job.state == "cancelled":
        st.markdown(escape_markdown(job.error))
    elif job.error:
        show_error(
            PollenlabError(job.error, parameter=job.error_parameter, operation=job.error_operation)
        )
    elif best := job.best:
        metrics = best["metrics"]
        scores = ", ".join(
            f"{label} {metrics[name]:.1%}"
            for name, label in _METRIC_LABELS.items()
            if name in metrics
        )
        outcome = "is the best" if job.kind in ("search", "ensemble") else "is ready"
        message = escape_markdown(f"Version {best['version']} {outcome}: {scores}.")
        st.markdown(message, help=get_score_help("Simulated transfer"))
        if notes := best.get("notes"):
            st.caption(escape_markdown(" ".join(notes)))
    elif job.result:
        _show_detector_result(job.result)


def _show_detector_result(result: Mapping[str, Any]) -> None:
    version, f1, base_f1 = result["version"], result["score"]["f1"], result["base_score"]["f1"]
    st.markdown(
        f"Detector version {version} is ready: F1 {f1:.1%}, from {base_f1:.1%}.",
        help=get_score_help("F1"),
    )
    if notes := result["notes"]:
        st.caption(escape_markdown(" ".join(notes)))
    show_page_link(PageTitle.DETECTORS, f"Compare version {version} →", version=version)


def _show_progress(job: JobStatus) -> None:
    if job.progress is None:
        st.markdown(escape_markdown(job.doing))
    else:
        st.progress(job.progress, escape_markdown(job.doing))
    scores = [score for _, score in job.scores]
    if len(scores) > 1:
        st.metric(
            "Latest validation score",
            f"{scores[-1]:.1%}",
            chart_data=scores,
            help="The score on held-out grains after each fold or epoch so far.",
        )


def _show_result_links(job: JobStatus) -> None:
    if not (job.best or job.study):
        return
    with st.container(horizontal=True):
        if job.best and (version := job.best["version"]):
            show_page_link(PageTitle.RUN_DETAIL, f"Open version {version} →", version=version)
            if get_lab().champion() is None:
                show_page_link(PageTitle.REGISTRY, "Promote it to test honey →", version=version)
        if job.study:
            show_page_link(
                PageTitle.TRAIN, "Open the trials →", view="Search results", study=job.study
            )


def _show_restart_buttons(job: JobStatus) -> None:
    service, is_finished = get_lab().job_service, job.state == "finished"
    continue_job, repeat_job = (
        partial(service.continue_job, job.id),
        partial(service.repeat_job, job.id),
    )
    with st.container(horizontal=True):
        if job.study:
            trial_target = job.arguments["trials"]
            show_continue_search_button(f"job-{job.id}", trial_target, is_finished, continue_job)
        elif not is_finished:
            help_text = "Resume from the stored progress."
            show_start_button("Continue", f"continue-{job.id}", continue_job, help_text)
        if job.study or is_finished:
            help_text = "Start a new job with the same settings."
            show_start_button("Run again", f"repeat-{job.id}", repeat_job, help_text)


def _cancel_job(job_id: str) -> None:
    with queue_errors():
        get_lab().cancel_job(job_id)
