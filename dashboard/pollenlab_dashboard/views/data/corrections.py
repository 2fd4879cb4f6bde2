"""The "Corrections" tab: the relabelled and excluded files of an uploaded dataset."""

from pathlib import PurePath

import streamlit as st

from pollenlab.catalog import DatasetSummary, LabelCorrection
from pollenlab.system import Role
from pollenlab.text import format_names
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_timestamp
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab

_PAGE_SIZE = 10


def show_corrections_tab(summary: DatasetSummary) -> None:
    """List the corrections, newest first, each with a button that takes it back."""
    name = summary.record.name
    corrections = list(enumerate(get_lab().dataset_service.list_corrections(name), start=1))
    if not corrections:
        st.info("No file has been relabelled or excluded. Each correction is listed here.")
    for number, correction in paginate_items(corrections[::-1], _PAGE_SIZE, "corrections-page"):
        text_column, button_column = st.columns([6, 1], vertical_alignment="center")
        text_column.markdown(escape_markdown(f"{number}: {_describe_correction(correction)}"))
        button_column.button(
            "Take back",
            f"undo-correction-{number}",
            on_click=_undo_correction,
            args=(name, number),
            **require_role(Role.TRAIN, disabled=bool(correction.undone_at)),
        )


def _describe_correction(correction: LabelCorrection) -> str:
    files = [f"{PurePath(row['file']).name} ({row['label']})" for row in correction.previous_rows]
    outcome = f"labelled {correction.label}" if correction.label else "excluded"
    text = f"{format_names(files)} {outcome} by {correction.user}, "
    text += f"{format_timestamp(correction.time)}."
    if correction.undone_at:
        text += f" Taken back by {correction.undone_by}, {format_timestamp(correction.undone_at)}."
    return text


def _undo_correction(dataset: str, number: int) -> None:
    with queue_errors():
        get_lab().dataset_service.undo_correction(dataset, number)
        queue_success(f"Correction {number} is taken back.")
