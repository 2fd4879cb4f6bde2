"""Preview a recipe's preprocessing and augmentation on one grain."""

import pkgutil

import numpy as np

from pollenlab.data import Grain
from pollenlab.errors import PollenlabError
from pollenlab.recipes import AugmentationPreviews, Recipe


def render_augmentation_previews(
    recipe: Recipe, grain: Grain, augmentation_count: int, seed: int = 0
) -> AugmentationPreviews:
    """Return the network inputs for `grain` by title, under the recipe's default settings.

    Raises:
        PollenlabError: `recipe` has no preview function.
    """
    if not recipe.preview:
        raise PollenlabError(
            f"The recipe {recipe.name} has no preview of its augmentation.", parameter="recipe"
        )
    render_previews = pkgutil.resolve_name(recipe.preview)
    image, rng = grain.read_image_or_volume(), np.random.default_rng(seed)
    return dict(render_previews(image, recipe.settings(), augmentation_count, rng))
