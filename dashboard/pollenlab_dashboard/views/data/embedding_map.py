"""The "Embedding map" tab: a t-SNE projection of a model's embeddings."""

import streamlit as st

from pollenlab.analysis import EmbeddingProjection
from pollenlab.catalog import DatasetSummary
from pollenlab_dashboard.components.image_grid import show_image_grid
from pollenlab_dashboard.plots.dataset import plot_embedding_projection
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.data.model_selector import (
    select_model_version,
    show_missing_model_notice,
)

_MAX_IMAGE_COUNT = 12
_IMAGE_WIDTH = 112


def show_embedding_map_tab(summary: DatasetSummary) -> None:
    """Show the map, and the images of the grains that are selected in it."""
    if not (models := get_lab().analysis_service.list_dataset_models(summary)):
        show_missing_model_notice(summary, "The map shows which grains a model treats as similar.")
        return
    inspection = summary.inspection
    model_column, group_column, slide_column = st.columns([3, 4, 2], vertical_alignment="bottom")
    with model_column:
        version = select_model_version(models)
    is_by_slide = False
    if inspection.slides:
        is_by_slide = slide_column.toggle("Colour by slide", key="by-slide", bind="query-params")
    highlighted_groups = group_column.multiselect(
        "Highlight",
        inspection.slides if is_by_slide else inspection.classes,
        placeholder="All",
        key="highlight",
        bind="query-params",
    )
    projection = _compute_projection(inspection.version, summary.record.name, version, summary)
    figure = plot_embedding_projection(
        projection, "slide" if is_by_slide else "label", highlighted_groups
    )
    left, right = st.columns([2, 1], gap="large")
    points = left.plotly_chart(figure, key="embedding-map", on_select="rerun").selection["points"]
    left.caption(
        f"A t-SNE projection of {len(projection.grains):,} of {inspection.n:,} grains. Nearby "
        "grains have similar embeddings; long distances are not meaningful. If a taxon forms one "
        "cluster per slide, the model responds to the slide preparation."
    )
    with right:
        if not points:
            st.info("Click a point to see its grain. To select several, use the lasso tool.")
            return
        grains = [projection.grains[point["customdata"][0]] for point in points[:_MAX_IMAGE_COUNT]]
        st.caption(f"Showing {len(grains)} of {len(points)} selected")
        captions = [f"{grain.label}, {grain.path.name}" for grain in grains]
        show_image_grid(grains, captions, _IMAGE_WIDTH)


@st.cache_resource(max_entries=6, show_spinner="Computing the projection", show_time=True)
def _compute_projection(
    dataset_version: str, dataset_name: str, model_version: int, _summary: DatasetSummary
) -> EmbeddingProjection:
    return get_lab().analysis_service.compute_projection(_summary, model_version)
