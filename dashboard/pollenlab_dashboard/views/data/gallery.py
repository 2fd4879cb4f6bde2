"""The "Gallery" tab: the grains of one taxon or slide, or one example of each taxon."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.catalog import DatasetSummary
from pollenlab.data import Grain
from pollenlab.system import Role
from pollenlab_dashboard.components.image_grid import show_image_grid
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.components.typed_taxon import resolve_typed_taxon
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.views.data.relabeling import relabel_grain

_IMAGE_PAGE_SIZE, _STACK_PAGE_SIZE = 32, 16
_NEAR_FOCUS = "Near focus"


def show_gallery_tab(summary: DatasetSummary) -> None:
    """Show the filters and one page of the grains that match them."""
    inspection = summary.inspection
    is_3d = inspection.dimensions == 3
    taxon_column, slide_column, plane_column = st.columns(3)
    taxon = taxon_column.selectbox(
        "Taxon",
        inspection.classes,
        None,
        placeholder="One of each",
        key="taxon",
        bind="query-params",
    )
    slide, plane = None, None
    if inspection.slides:
        slides = sorted({name for label, name in summary.slide_counts if taxon in (None, label)})
        slide = slide_column.selectbox(
            "Slide", slides, None, placeholder="All", key="slide", bind="query-params"
        )
    if is_3d:
        options = [_NEAR_FOCUS, *map(str, range(1, inspection.planes["max"] + 1))]
        option = plane_column.select_slider("Plane", options, key="plane", bind="query-params")
        plane = None if option == _NEAR_FOCUS else int(option)
    grains = (
        summary.select_grains(taxon, slide) if taxon or slide else summary.select_class_examples()
    )
    page_size = _STACK_PAGE_SIZE if is_3d else _IMAGE_PAGE_SIZE
    page_grains = paginate_items(grains, page_size, "gallery-page")
    captions = [grain.path.name if taxon else grain.label for grain in page_grains]
    show_image_grid(page_grains, captions, plane=plane)
    st.caption(f"Showing {len(page_grains)} of {len(grains):,}. Each image is scaled to fit.")
    if taxon and page_grains and summary.record.uploaded:
        _show_relabel_controls(summary, page_grains)


def _show_relabel_controls(summary: DatasetSummary, grains: Sequence[Grain]) -> None:
    # No file is selected by default or after a correction, so a second click has no target.
    file_key = f"correct-file-{summary.record.name}"
    grains_by_file = {summary.format_file_name(grain.path): grain for grain in grains}

    def relabel_selection(taxon: str | None) -> None:
        if grain := grains_by_file.get(st.session_state[file_key]):
            relabel_grain(summary, grain, taxon)
        st.session_state[file_key] = None

    with st.expander("Correct a label"), st.container(horizontal=True, vertical_alignment="bottom"):
        file = st.selectbox("File", grains_by_file, None, key=file_key)
        taxon = st.selectbox("New taxon", summary.inspection.classes, None, accept_new_options=True)
        taxon = resolve_typed_taxon(taxon, summary.inspection.classes)
        st.button(
            "Relabel",
            on_click=relabel_selection,
            args=(taxon,),
            **require_role(Role.TRAIN, disabled=not (file and taxon)),
        )
        st.button(
            "Exclude",
            on_click=relabel_selection,
            args=(None,),
            **require_role(Role.TRAIN, disabled=not file),
        )
