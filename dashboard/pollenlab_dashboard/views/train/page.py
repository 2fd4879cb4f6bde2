"""The layout of the "Train and search" page."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pollenlab import PollenlabError
from pollenlab_dashboard.components.job_card import show_job_card
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.components.tabs import show_lazy_tabs
from pollenlab_dashboard.messages import show_error
from pollenlab_dashboard.navigation import PageTitle
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.train.adaptation_form import show_adaptation_form
from pollenlab_dashboard.views.train.detector_form import show_detector_form
from pollenlab_dashboard.views.train.ensemble_form import show_ensemble_form
from pollenlab_dashboard.views.train.study_results import show_study_results
from pollenlab_dashboard.views.train.training_forms import show_search_form, show_training_form

_JOB_PAGE_SIZE = 5
_POLL_INTERVAL_SECONDS = 5


def show_train_page() -> None:
    """Show a tab for each kind of job, and one for the results of searches."""
    st.title(PageTitle.TRAIN)
    tabs: dict[str, Callable[[], None]] = {
        "Train": partial(_show_form_and_jobs, show_training_form),
        "Search": partial(_show_form_and_jobs, show_search_form),
        "Ensemble": partial(_show_form_and_jobs, show_ensemble_form),
        "Adapt": partial(_show_form_and_jobs, show_adaptation_form),
        "Detector": partial(_show_form_and_jobs, show_detector_form),
        "Search results": show_study_results,
    }
    show_lazy_tabs("view", tabs)


def _show_form_and_jobs(show_form: Callable[[], None]) -> None:
    left, right = st.columns([6, 5], gap="large")
    with right:  # First, so that the jobs are visible while the form reads a large dataset.
        _show_jobs()
    with left:
        try:
            show_form()
        except PollenlabError as error:
            show_error(error)


def _show_jobs() -> None:
    st.subheader("Jobs")
    if not (job_ids := get_lab().job_service.list_job_ids()):
        st.info("No jobs yet. A job continues if you close this tab or restart the dashboard.")
    card_container = st.container()
    for job_id in paginate_items(job_ids, _JOB_PAGE_SIZE, "jobs-page"):
        with card_container:
            show_job_card(job_id)
    _poll_for_new_job(next(iter(job_ids), None))


@st.fragment(run_every=_POLL_INTERVAL_SECONDS)
def _poll_for_new_job(newest_job_id: str | None) -> None:
    if next(iter(get_lab().job_service.list_job_ids()), None) != newest_job_id:
        st.rerun()
