"""The form that fine-tunes the grain detector."""

import streamlit as st

from pollenlab.detectors import BUILT_IN_VERSION, format_detector_version
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.train.job_button import show_job_button

_FIELD_LABELS = {
    "data": "Box file on the server",
    "samples": "Reviewed samples",
    "detector": "Start from",
    "steps": "Steps",
}


def show_detector_form() -> None:
    """Show the form, with the champion as the default base."""
    lab = get_lab()
    st.subheader("Train the grain detector on your fields")
    st.caption("About ten fields are enough. Give boxes, reviewed samples, or both.")
    box_paths = {record.name: str(record.path) for record in lab.datasets()}
    box_file = st.selectbox(
        _FIELD_LABELS["data"],
        box_paths,
        index=None,
        placeholder="Type a path, or select a dataset of boxed fields",
        accept_new_options=True,
    )
    sample_names = st.multiselect(
        _FIELD_LABELS["samples"], [sample.name for sample in lab.samples()], placeholder="None"
    )
    versions = lab.detectors()
    numbers = [*(entry.version for entry in versions), BUILT_IN_VERSION]
    champion_version = next((e.version for e in versions if e.champion), BUILT_IN_VERSION)
    left, right = st.expander("Advanced settings").columns(2)
    base_version = left.selectbox(
        _FIELD_LABELS["detector"],
        numbers,
        index=numbers.index(champion_version),
        format_func=format_detector_version,
    )
    step_count = right.number_input(
        _FIELD_LABELS["steps"], min_value=1, value=None, placeholder="Default"
    )
    arguments = {
        "data": box_paths.get(box_file, box_file) if box_file else None,
        "samples": sample_names,
        "detector": base_version,
        "steps": step_count,
    }
    show_job_button(
        "Train detector",
        lab,
        "train_detector",
        arguments,
        _FIELD_LABELS,
        disabled=not (box_file or sample_names),
    )
