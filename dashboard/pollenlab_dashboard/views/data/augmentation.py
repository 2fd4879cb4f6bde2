"""The "Augmentation" tab: one grain as a recipe preprocesses and augments it."""

import streamlit as st

from pollenlab.analysis import render_augmentation_previews
from pollenlab.catalog import DatasetSummary
from pollenlab.data import encode_square_thumbnail
from pollenlab.recipes import list_recipes
from pollenlab_dashboard.components.image_grid import (
    THUMBNAIL_FILL_COLOR,
    THUMBNAIL_SIZE,
    show_image_grid,
)
from pollenlab_dashboard.escaping import escape_markdown

_AUGMENTATION_COUNT = 6
_IMAGE_WIDTH = 132


def show_augmentation_tab(summary: DatasetSummary) -> None:
    """Show the selected grain beside its augmented copies."""
    inspection = summary.inspection
    recipes = {
        recipe.name: recipe for recipe in list_recipes(inspection.dimensions) if recipe.preview
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recipe = recipes[st.selectbox("Recipe", recipes, key="recipe", bind="query-params")]
        taxon = st.selectbox("Taxon", inspection.classes, key="preview-taxon", bind="query-params")
        grain_number = st.number_input("Grain", 1, None, key="grain", bind="query-params")
        seed = st.number_input("Random seed", 1, None, key="seed", bind="query-params")
    grains = summary.select_grains(taxon)
    grain = grains[(grain_number - 1) % len(grains)]
    left, right = st.columns([1, 7])
    with left:
        st.markdown("**Original**")
        show_image_grid([grain], [grain.path.name], _IMAGE_WIDTH)
    with right, st.spinner("Augmenting", show_time=True):
        previews = render_augmentation_previews(recipe, grain, _AUGMENTATION_COUNT, seed)
        for title, images in previews.items():
            st.markdown(f"**{escape_markdown(title)}**")
            with st.container(horizontal=True, gap="xsmall"):
                for index, image in enumerate(images):
                    thumbnail = encode_square_thumbnail(image, THUMBNAIL_SIZE, THUMBNAIL_FILL_COLOR)
                    st.image(thumbnail, f"Copy {index}" if index else "Not augmented", _IMAGE_WIDTH)
    st.caption(
        "Training adds augmented copies, so that the model also works on other slides and "
        "microscopes. This preview uses the recipe's default settings."
    )
