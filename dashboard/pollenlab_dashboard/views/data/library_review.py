"""The "Set aside" tab of a library: restore or exclude the crops that were not trained on."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from pollenlab.catalog import CropState, DatasetSummary, Library, LibraryCrop
from pollenlab.data import encode_square_thumbnail
from pollenlab.errors import UnreadableImageError
from pollenlab.io import read_image
from pollenlab.system import Role
from pollenlab_dashboard.components.image_grid import (
    THUMBNAIL_FILL_COLOR,
    THUMBNAIL_SIZE,
    show_image_grid,
)
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab

_PAGE_SIZE, _EXAMPLE_COUNT = 24, 6
_IMAGE_WIDTH, _EXAMPLE_WIDTH = 120, 70
_STATE_LABELS: dict[CropState, str] = {"review": "To review", "excluded": "Excluded"}


def show_set_aside_tab(summary: DatasetSummary) -> None:
    """Show one taxon's crops that were set aside or excluded, below some that were accepted."""
    library, name = Library(summary.record.path), summary.record.name
    left, right = st.columns(2, vertical_alignment="bottom")
    state = right.radio(
        "Crops", _STATE_LABELS, format_func=_STATE_LABELS.__getitem__, horizontal=True
    )
    crop_files = library.list_crop_files(state)
    if not crop_files:
        st.success("No crops await a review." if state == "review" else "No crops are excluded.")
        return
    taxon = left.selectbox("Taxon", sorted({crop.label for crop, _ in crop_files}))
    taxon_files = [(crop, path) for crop, path in crop_files if crop.label == taxon]
    if examples := summary.select_grains(taxon)[:_EXAMPLE_COUNT]:
        show_image_grid(examples, ["Accepted" for _ in examples], _EXAMPLE_WIDTH)
    st.caption(
        f"{len(taxon_files):,} of this taxon, {len(crop_files):,} in all. They are not trained on. "
        "Restored crops are used by the next training run."
    )
    page_files = paginate_items(taxon_files, _PAGE_SIZE, "set-aside-page")
    with st.container(horizontal=True, gap="xsmall"):
        selected = [crop.grain.file_name for crop, path in page_files if _show_crop(crop, path)]
    # The buttons act on a selection, so a second click cannot affect the next page's crops.
    with st.container(horizontal=True):
        _show_button("Restore selected", name, selected, "grains")
        if state == "review":
            _show_button("Exclude selected", name, selected, "excluded")
            st.button("Select all", on_click=_select_crops, args=([c for c, _ in page_files],))


def _show_crop(crop: LibraryCrop, path: Path) -> bool:
    """Show the crop with a checkbox, and return whether that is ticked."""
    with st.container(width=_IMAGE_WIDTH, gap=None):
        try:
            image = read_image(path)
        except UnreadableImageError:
            st.caption("The file is unreadable.")
        else:
            st.image(encode_square_thumbnail(image, THUMBNAIL_SIZE, THUMBNAIL_FILL_COLOR))
        label = escape_markdown(crop.reason or "excluded by hand")
        return st.checkbox(label, key=_get_key(crop), help=escape_markdown(crop.grain.source_name))


def _get_key(crop: LibraryCrop) -> str:
    return f"crop-{crop.state}-{crop.grain.file_name}"


def _select_crops(crops: Sequence[LibraryCrop]) -> None:
    st.session_state.update(dict.fromkeys(map(_get_key, crops), True))


def _show_button(label: str, dataset: str, file_names: Sequence[str], state: CropState) -> None:
    def set_state() -> None:
        with queue_errors():
            get_lab().library_service.set_crop_state(dataset, file_names, state)
            outcome = "Restored" if state == "grains" else "Excluded"
            queue_success(f"{outcome} crops: {len(file_names)}.")

    st.button(label, on_click=set_state, **require_role(Role.TRAIN, disabled=not file_names))
