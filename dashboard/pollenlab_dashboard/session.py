"""The `Lab` that all pages and browser sessions share."""

import os
from collections.abc import Sequence

import streamlit as st

from pollenlab import Lab
from pollenlab.catalog import DatasetRecord


def get_lab() -> Lab:
    """Return the `Lab` of the workspace and project that the dashboard was started with."""
    workspace = os.environ.get("POLLENLAB_WORKSPACE")
    return _open_lab(workspace, os.environ.get("POLLENLAB_PROJECT", "pollen"))


@st.cache_resource(show_spinner=False)
def _open_lab(workspace: str | None, project: str) -> Lab:
    return Lab(workspace, project)


def create_lab(axes: str | None, voxel_size: str | Sequence[float] | None) -> Lab:
    """Return a `Lab` of the current project that reads stacks with `axes` and `voxel_size`."""
    lab = get_lab()
    return Lab(lab.workspace, lab.project, axes=axes, voxel_size=voxel_size)


def create_dataset_lab(record: DatasetRecord) -> Lab:
    """Return a `Lab` that reads stacks with the axes and voxel size stored in `record`."""
    return create_lab(record.axes, record.voxel_size)
