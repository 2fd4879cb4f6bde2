"""The form that adds a dataset."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pollenlab import Lab
from pollenlab.catalog import DatasetRecord
from pollenlab.io import MAX_FILE_COUNT, MAX_UNPACKED_BYTES
from pollenlab.system import Role
from pollenlab_dashboard.components.uploads import show_file_uploader
from pollenlab_dashboard.messages import queue_success, show_errors
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import create_lab
from pollenlab_dashboard.views.data.library_form import show_library_form

ADDED_DATASET_KEY = "dataset-added"
"""The session state key for the name of a new dataset, which the page then selects."""

_UPLOAD_SOURCE, _PATH_SOURCE = "Upload files", "Directory on the server"
_LIBRARY_SOURCE = "Reference slides"
_LAYOUT_HELP = (
    "Use one subdirectory per taxon, file names like taxon\\_12.jpg, or a labels.csv with the "
    "columns file, label and, if known, slide."
)
_FIELD_LABELS = {
    "name": "Dataset name",
    "append": "Append to the existing dataset of this name",
    "taxon": "Taxon",
    "slide": "Slide",
    "axes": "Axis order",
    "voxel_size": "Voxel size in µm (z, y, x)",
}


def show_add_dataset_form() -> None:
    """Show the form, and rerun the page once a dataset has been added."""
    sources = _UPLOAD_SOURCE, _PATH_SOURCE, _LIBRARY_SOURCE
    default_index = (
        sources.index(_LIBRARY_SOURCE) if st.query_params.get("source") == _LIBRARY_SOURCE else 0
    )
    source = st.radio("Data source", sources, default_index, horizontal=True)
    if source == _LIBRARY_SOURCE:
        show_library_form()
        return
    with st.form("add-dataset", border=False):
        add_dataset = _show_upload_fields() if source == _UPLOAD_SOURCE else _show_path_fields()
        open_lab = _show_stack_options()
        # Below the button, an error would be outside the viewport of a laptop.
        status_container = st.container()
        if not st.form_submit_button("Add dataset", type="primary", **require_role(Role.TRAIN)):
            return
    with status_container, show_errors(_FIELD_LABELS):
        with st.spinner("Adding the dataset"):
            record = add_dataset(open_lab())
        queue_success(f"Added to the project: {record.name}.")
        st.session_state[ADDED_DATASET_KEY] = record.name
        st.rerun()


def _show_upload_fields() -> Callable[[Lab], DatasetRecord]:
    read_files = show_file_uploader("Zip files or images", "dataset-files")
    st.caption(
        f"{_LAYOUT_HELP} A directory or zip file may contain up to {MAX_FILE_COUNT:,} files and "
        f"{MAX_UNPACKED_BYTES // 10**9} GB uncompressed."
    )
    name = st.text_input(_FIELD_LABELS["name"])
    append = st.checkbox(_FIELD_LABELS["append"])
    left, right = st.columns(2)
    taxon = left.text_input(_FIELD_LABELS["taxon"], placeholder="Only if all images show one taxon")
    slide = right.text_input(
        _FIELD_LABELS["slide"], placeholder="Only if all images are from one slide"
    )
    return lambda lab: lab.upload_dataset(name, read_files(), taxon, slide, append=append)


def _show_path_fields() -> Callable[[Lab], DatasetRecord]:
    path = st.text_input("Path of a directory or table")
    st.caption(f"{_LAYOUT_HELP} The files are read in place and never modified.")
    name = st.text_input(_FIELD_LABELS["name"], placeholder="Default: the directory name")
    return lambda lab: lab.dataset_service.add_dataset(path, name.strip() or None)


def _show_stack_options() -> Callable[[], Lab]:
    """Show the fields for stack metadata, and return a factory for a `Lab` that applies them."""
    with st.expander("Stack options", type="compact"):
        st.caption("Needed only for stacks whose files lack this metadata.")
        left, right = st.columns(2)
        axes = left.text_input(_FIELD_LABELS["axes"], placeholder="ZYX")
        voxel_size = right.text_input(_FIELD_LABELS["voxel_size"], placeholder="1, 0.2, 0.2")
    return partial(create_lab, axes.strip() or None, voxel_size.strip() or None)
