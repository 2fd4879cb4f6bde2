"""The form that adapts a registered version to a new slide preparation."""

import streamlit as st

from pollenlab_dashboard.components.dataset_selector import select_dataset
from pollenlab_dashboard.components.query_params import select_pinned_option
from pollenlab_dashboard.leaderboard.loading import load_cached_leaderboard
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.session import create_dataset_lab, get_lab
from pollenlab_dashboard.views.train.job_button import show_job_button

_SAMPLE_SOURCE, _DATASET_SOURCE = "Reviewed honey samples", "A dataset"
_FIELD_LABELS = {"model": "Version to adapt", "samples": "Samples", "data": "Dataset"}
_BUTTON_LABEL = "Start adaptation"


def show_adaptation_form() -> None:
    """Show the form, with the champion as the default version."""
    st.subheader("Adapt a model to a new slide preparation")
    runs = load_cached_leaderboard(get_lab()).runs_by_version.values()
    if not runs:
        st.info("There is no version to adapt yet. Train a model first.")
        return
    versions = {run.title: run.version for run in sorted(runs, key=lambda run: not run.champion)}
    version = versions[select_pinned_option(_FIELD_LABELS["model"], list(versions), "parent")]
    st.caption("A few labelled grains of each taxon are enough. The result is a new version.")
    source = st.radio(
        "Source of labelled grains",
        (_SAMPLE_SOURCE, _DATASET_SOURCE),
        horizontal=True,
        key="source",
        bind="query-params",
    )
    if source == _DATASET_SOURCE:
        _show_dataset_fields(version)
    else:
        _show_sample_fields(version)


def _show_dataset_fields(version: int | None) -> None:
    if not (records := get_lab().datasets()):
        st.info("There is no dataset yet.")
        show_page_link(PageTitle.DATA, "Add a dataset →")
        return
    record = select_dataset(records)
    arguments = {"data": record.path, "model": version}
    show_job_button(_BUTTON_LABEL, create_dataset_lab(record), "adapt", arguments, _FIELD_LABELS)


def _show_sample_fields(version: int | None) -> None:
    lab = get_lab()
    review_counts = {sample.name: sample.reviewed for sample in lab.samples() if sample.reviewed}
    if not review_counts:
        st.info("No grain of a honey sample has been reviewed yet.")
        show_page_link(PageTitle.HONEY, "Review a sample →")
        return
    names = st.multiselect(
        _FIELD_LABELS["samples"],
        review_counts,
        placeholder="All",
        key="samples",
        bind="query-params",
    )
    st.caption(f"Reviewed grains: {sum(review_counts[name] for name in names or review_counts):,}")
    show_job_button(
        _BUTTON_LABEL, lab, "adapt", {"samples": names, "model": version}, _FIELD_LABELS
    )
