"""Select one of the model versions that were trained on a dataset."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.analysis import DatasetModel
from pollenlab.catalog import DatasetSummary
from pollenlab_dashboard.components.query_params import select_pinned_option
from pollenlab_dashboard.navigation import PageTitle, show_page_link


def select_model_version(models: Sequence[DatasetModel]) -> int:
    """Show a select box of `models`, which must not be empty, and return the selected version."""
    versions_by_label = {}
    for model in models:
        suffix = "" if model.is_current else " (trained before the dataset changed)"
        versions_by_label[f"{model.version}: {model.name}{suffix}"] = model.version
    return versions_by_label[
        select_pinned_option("Model version", list(versions_by_label), "model")
    ]


def show_missing_model_notice(summary: DatasetSummary, purpose: str) -> None:
    """Say that a tab needs a trained model. `purpose` is a sentence that describes the tab."""
    st.info(f"{purpose} No model has been trained on this dataset yet.")
    show_training_link(summary)


def show_training_link(summary: DatasetSummary) -> None:
    """Show a link to the training form, with the dataset of `summary` selected."""
    show_page_link(PageTitle.TRAIN, "Train a model on this dataset →", dataset=summary.record.name)
