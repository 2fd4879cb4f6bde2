"""One grain with its occlusion map and, for a stack, its planes and descriptor maps."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pollenlab.data import ImageOrVolume, Volume, convert_to_image
from pollenlab.evaluation import ScoredGrain
from pollenlab.tracking import RunSummary
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.plots.stack import render_key_points, render_olbp_map, render_plane
from pollenlab_dashboard.session import get_lab

if TYPE_CHECKING:
    from pollenlab.analysis import OcclusionMap
    from pollenlab.descriptors3d import DescriptorMaps

_COLUMN_COUNT = 4
_OLBP_CAPTION = "OLBP map: purple for no brighter neighbour, yellow for eight, grey for non-uniform"


def show_grain_detail(
    run: RunSummary, grain: ScoredGrain, image: ImageOrVolume, is_perturbed: bool
) -> None:
    """Show `image` with the prediction of `run`, and toggles for the maps that explain it."""
    with st.container(border=True, key="grain"):
        st.markdown(f"##### {escape_markdown(Path(grain.file).name)}")
        st.caption(
            escape_markdown(
                f"Labelled {grain.label}. Predicted {grain.predicted_label}, "
                f"with {grain.confidence:.0%} confidence."
            )
        )
        toggle_row = st.container(horizontal=True)
        has_occlusion_map = toggle_row.toggle(
            "Show the regions that affect the prediction",
            key="occlusion",
            bind="query-params",
            disabled=not run.version,
            help=None if run.version else "This run has no version, so its model was not stored.",
        )
        if isinstance(image, Volume):
            has_descriptor_maps = toggle_row.toggle(
                "Show key points and the OLBP map", key="maps", bind="query-params"
            )
            free_column = _show_stack(run, grain, image, has_descriptor_maps)
        else:
            image_column, free_column, *_ = st.columns(_COLUMN_COUNT)
            image_column.image(convert_to_image(image), "Original", width="stretch")
        if has_occlusion_map and run.version:
            with free_column:
                occlusion_map = _explain_prediction(
                    run.run_id, run.version, grain, is_perturbed, image
                )
                _show_occlusion_map(occlusion_map)


def _show_stack(
    run: RunSummary, grain: ScoredGrain, stack: Volume, has_descriptor_maps: bool
) -> DeltaGenerator:
    """Show the selected plane and its maps, and return the first column that is still empty."""
    plane_count, sharpest_plane = len(stack.voxels), int(stack.sharpness.argmax()) + 1
    plane = st.slider("Plane", 1, plane_count, sharpest_plane, key="plane", bind="query-params")
    columns = st.columns(_COLUMN_COUNT)
    caption = f"Plane {plane} of {plane_count}"
    columns[0].image(render_plane(stack, plane - 1), caption, width="stretch")
    if not has_descriptor_maps:
        return columns[1]
    with columns[1]:
        maps = _compute_descriptor_maps(run.run_id, grain.id, stack)
        caption = f"Key points at this depth, of {len(maps.key_points):,} in the stack"
        st.image(render_key_points(stack, maps, plane - 1), caption, width="stretch")
    columns[2].image(render_olbp_map(stack, maps, plane - 1), _OLBP_CAPTION, width="stretch")
    return columns[3]


def _show_occlusion_map(occlusion_map: OcclusionMap) -> None:
    caption = (
        f"Blurring the bright regions lowers the confidence in {occlusion_map.predicted_label} "
        f"({occlusion_map.confidence:.0%})."
    )
    if occlusion_map.has_seen_grain:
        caption += (
            " This run did not keep the model that was scored, so the map is of its final model, "
            "which has learned this grain."
        )
    st.image(occlusion_map.render_overlay(), escape_markdown(caption), width="stretch")


# `run_id` is part of the cache key, because a recreated workspace reuses version numbers.
@st.cache_resource(max_entries=32, show_spinner="Computing the occlusion map")
def _explain_prediction(
    run_id: str, version: int, grain: ScoredGrain, is_perturbed: bool, _image: ImageOrVolume
) -> OcclusionMap:
    return get_lab().analysis_service.explain_prediction(grain, _image, version, is_perturbed)


@st.cache_resource(max_entries=8, show_spinner="Finding key points")
def _compute_descriptor_maps(run_id: str, grain_id: str, _stack: Volume) -> DescriptorMaps:
    return get_lab().analysis_service.compute_descriptor_maps(_stack, run_id)
