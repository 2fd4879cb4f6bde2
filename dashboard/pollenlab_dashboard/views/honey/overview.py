"""The start view of the "Honey" page: test a sample, find one, or adapt the champion."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.honey import SampleSummary
from pollenlab.system import Role
from pollenlab.text import casefold_name
from pollenlab_dashboard.components.job_card import show_job_card
from pollenlab_dashboard.formatting import format_date
from pollenlab_dashboard.messages import queue_errors
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.honey.upload import show_upload_form

_MAX_SAMPLE_COUNT = 25
_MAX_UNSCROLLED_COUNT = 6


def show_sample_overview() -> None:
    """Show the upload form beside the list of stored samples."""
    st.title(PageTitle.HONEY)
    samples = get_lab().samples()
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Test a sample")
        show_upload_form()
    with right:
        st.subheader("Stored samples")
        archived_samples = get_lab().samples(archived=True)
        shows_archive = archived_samples and st.toggle("Show archived samples")
        _show_sample_list(archived_samples if shows_archive else samples)
        st.subheader("Train on reviewed grains")
        _show_adaptation_button([sample for sample in samples if sample.reviewed])


def _show_sample_list(samples: Sequence[SampleSummary]) -> None:
    if not samples:
        st.info("No samples yet. Each tested sample is stored with its reviews and reports.")
        return
    query = casefold_name(
        st.text_input("Find by name, date or user", key="find", bind="query-params")
    )
    matches = [
        sample
        for sample in samples
        if query in casefold_name(f"{sample.name} {format_date(sample.time)} {sample.who}")
    ]
    is_scrollable = len(matches) > _MAX_UNSCROLLED_COUNT
    with st.container(height=300 if is_scrollable else "content", border=False, gap="xsmall"):
        for sample in matches[:_MAX_SAMPLE_COUNT]:
            name_column, summary_column = st.columns([2, 3], vertical_alignment="center")
            with name_column:
                show_page_link(PageTitle.HONEY, sample.name, sample=sample.name)
            summary_column.caption(_format_sample_summary(sample))
    if not matches:
        st.caption("No sample matches.")
    elif len(matches) > _MAX_SAMPLE_COUNT:
        st.caption(
            f"{len(matches)} of {len(samples)} samples match. "
            f"The newest {_MAX_SAMPLE_COUNT} are shown."
        )


def _format_sample_summary(sample: SampleSummary) -> str:
    summary = f"{format_date(sample.time)} · {sample.describe_counts()}"
    if sample.images:
        summary += f", {sample.reviewed} reviewed"
    return f"{summary} · **signed**" if sample.reports else summary


def _show_adaptation_button(reviewed_samples: Sequence[SampleSummary]) -> None:
    if not reviewed_samples or not get_lab().champion():
        st.caption("After you review some grains, you can adapt the champion to them here.")
        return
    grain_count = sum(sample.reviewed for sample in reviewed_samples)
    st.caption(
        f"Reviewed grains: {grain_count}. Samples: {len(reviewed_samples)}. "
        "Adaptation creates a new version. The champion changes only if you promote it."
    )
    st.button("Adapt the champion", on_click=_start_adaptation, **require_role(Role.TRAIN))
    if job_id := st.query_params.get("job"):
        show_job_card(job_id)


def _start_adaptation() -> None:
    with queue_errors():
        st.query_params["job"] = get_lab().job_service.ensure_job("adapt").id
