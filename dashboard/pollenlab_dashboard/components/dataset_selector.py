"""Select a dataset and load its summary."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.catalog import DatasetRecord, DatasetSummary, compute_file_fingerprint
from pollenlab_dashboard.components.query_params import select_pinned_option
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.navigation import PageTitle
from pollenlab_dashboard.session import get_lab

DATASET_KEY = "dataset"


def select_dataset(records: Sequence[DatasetRecord]) -> DatasetRecord:
    """Show a select box of `records`, which must not be empty, and return the selected one."""
    records_by_name = {record.name: record for record in records}
    return records_by_name[select_pinned_option("Dataset", list(records_by_name), DATASET_KEY)]


def load_dataset_summary(record: DatasetRecord) -> DatasetSummary:
    """Return the summary of `record`, which is cached for all sessions until its files change."""
    return _load_cached_summary(record.name, compute_file_fingerprint(record))


def show_training_problem(summary: DatasetSummary) -> None:
    """Show why the dataset of `summary` cannot be used for training."""
    record, inspection = summary.record, summary.inspection
    problem = inspection.problem
    # The platform's message names a directory, which the user of an upload has never seen.
    if record.uploaded and len(inspection.classes) == 1:
        [taxon] = inspection.classes
        problem = (
            f"{record.name} has a single taxon, {taxon}, and training needs at least two. "
            f'Append another with "Add data" on the "{PageTitle.DATA}" page.'
        )
    st.warning(escape_markdown(f"Not ready to train. {problem}"))


def clear_summary_cache() -> None:
    """Make the next `load_dataset_summary` read the files again."""
    _load_cached_summary.clear()


@st.cache_resource(max_entries=6, show_spinner="Reading the images", show_time=True)
def _load_cached_summary(name: str, fingerprint: str) -> DatasetSummary:
    return get_lab().dataset_service.load_summary(name)
