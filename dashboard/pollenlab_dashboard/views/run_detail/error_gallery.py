"""The grains of one confusion matrix cell, above correctly predicted examples of its classes."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.data import ImageOrVolume, encode_square_thumbnail
from pollenlab.evaluation import ConfusionCell, Predictions, ScoredGrain, list_cell_grains
from pollenlab.io import resolve_user_path
from pollenlab.tracking import ADAPTED_RECIPE, RunSummary
from pollenlab_dashboard.components.image_grid import THUMBNAIL_FILL_COLOR
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.components.query_params import remove_query_params
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import show_error
from pollenlab_dashboard.session import create_dataset_lab, get_lab

GRAIN_PARAMETER = "grain"
"""The query parameter that stores the id of the selected grain."""

_PATH_KEY = "data-path"
_PAGE_SIZE = 8
_EXAMPLE_COUNT = 4
_THUMBNAIL_SIZE = 200


def show_cell_grains(
    run: RunSummary, predictions: Predictions, cell: ConfusionCell
) -> tuple[ScoredGrain, ImageOrVolume] | None:
    """Show one page of the grains in `cell`.

    Returns:
        The selected grain and its image, or None if no image on the page could be found.
    """
    grains = list_cell_grains(predictions, cell.label, cell.predicted_label)
    requested_id = st.query_params.get(GRAIN_PARAMETER)
    requested_index = next((i for i, grain in enumerate(grains) if grain.id == requested_id), 0)
    grid_container = st.container(key="grains-in-cell")
    page_grains = paginate_items(
        grains,
        _PAGE_SIZE,
        f"grains-{run.run_id}-{grains[0].id}-{len(grains)}",
        initial_index=requested_index,
        on_change=partial(remove_query_params, GRAIN_PARAMETER),
    )
    taxa = (cell.label, cell.predicted_label) if cell.label != cell.predicted_label else ()
    examples = {
        taxon: list_cell_grains(predictions, taxon, taxon)[:_EXAMPLE_COUNT] for taxon in taxa
    }
    images = _load_images(run, list(chain(page_grains, *examples.values())))
    available_grains = [grain for grain in page_grains if grain.id in images]
    has_missing_files = len(available_grains) < len(page_grains)
    selected_grain = next(iter(available_grains), None)
    if grains[requested_index] in available_grains:
        selected_grain = grains[requested_index]
    with grid_container:
        _show_grain_buttons(page_grains, images, selected_grain)
        if predictions.is_perturbed.any():
            st.caption("The original images are shown, without the perturbation.")
        if has_missing_files:
            st.info("Some files have moved or changed since this run. Enter their new location.")
    if has_missing_files or st.query_params.get(_PATH_KEY):
        st.text_input("Directory or table of these grains", key=_PATH_KEY, bind="query-params")
    for taxon, taxon_grains in examples.items():
        _show_examples(taxon, taxon_grains, images)
    return (selected_grain, images[selected_grain.id]) if selected_grain else None


def _show_grain_buttons(
    grains: Sequence[ScoredGrain],
    images: Mapping[str, ImageOrVolume],
    selected_grain: ScoredGrain | None,
) -> None:
    row = st.container(horizontal=True, gap="small")
    for grain in grains:
        with row.container(width=104, gap="xxsmall"):
            if grain.id not in images:
                st.caption(escape_markdown(f"{Path(grain.file).name}: not found"))
                continue
            st.image(_encode_thumbnail(grain.id, images[grain.id]), width="stretch")
            st.button(
                f"{grain.confidence:.0%}",
                key=f"grain-{grain.id}",
                help="The confidence of the prediction. Click to show this grain below.",
                type="primary" if grain == selected_grain else "secondary",
                on_click=st.query_params.update,
                kwargs={GRAIN_PARAMETER: grain.id},
                width="stretch",
            )


def _show_examples(
    taxon: str, grains: Sequence[ScoredGrain], images: Mapping[str, ImageOrVolume]
) -> None:
    if available_grains := [grain for grain in grains if grain.id in images]:
        st.caption(escape_markdown(f"Typical {taxon}"))
        for column, grain in zip(st.columns(6, gap="xsmall"), available_grains, strict=False):
            column.image(_encode_thumbnail(grain.id, images[grain.id]), width="stretch")


@st.cache_resource(max_entries=200, show_spinner=False)
def _encode_thumbnail(grain_id: str, _image: ImageOrVolume) -> bytes:
    return encode_square_thumbnail(_image, _THUMBNAIL_SIZE, THUMBNAIL_FILL_COLOR)


def _load_images(run: RunSummary, grains: Sequence[ScoredGrain]) -> dict[str, ImageOrVolume]:
    sample_images = {}
    if run.recipe == ADAPTED_RECIPE:  # Reviewed grains are stored with their samples.
        sample_images = get_lab().analysis_service.load_sample_images(grains)
        grains = [grain for grain in grains if grain.id not in sample_images]
    extra_paths: tuple[Path, ...] = ()
    if path := st.session_state.get(_PATH_KEY, st.query_params.get(_PATH_KEY)):
        try:
            extra_paths = (resolve_user_path(path),)
        except PollenlabError as error:
            show_error(error)
    return _load_cached_images(run.dataset_version, tuple(grains), extra_paths) | sample_images


# The cache is small and short-lived, because stacks are large and missing files may be restored.
@st.cache_resource(max_entries=4, ttl=120, show_spinner="Loading the grains")
def _load_cached_images(
    dataset_version: str, grains: tuple[ScoredGrain, ...], extra_paths: tuple[Path, ...]
) -> dict[str, ImageOrVolume]:
    """Search `extra_paths`, then the run's own dataset, then the project's other datasets."""
    lab = get_lab()
    records = sorted(lab.datasets(), key=lambda record: dataset_version not in record.trained_as)
    if records and dataset_version in records[0].trained_as:
        lab = create_dataset_lab(records[0])
    search_paths = [*extra_paths, *(record.path for record in records)]
    return lab.analysis_service.load_grain_images(grains, search_paths)
