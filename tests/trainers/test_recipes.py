"""The list of built-in recipes, their settings and their previews."""

import pkgutil
import subprocess
import sys

import numpy as np
import pytest

from helpers.factories import create_image
from pollenlab.data.volumes import Volume
from pollenlab.recipes import find_recipe
from pollenlab_trainers.recipes import RECIPES


def get_name(recipe):
    return recipe.name


def test_listing_recipes_imports_no_numerical_library():
    code = "import sys, pollenlab_trainers.recipes; print({'keras', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("recipe", RECIPES, ids=get_name)
def test_every_setting_has_a_description(recipe):
    fields = recipe.settings.model_fields
    assert [name for name, field in fields.items() if not field.description] == []


@pytest.mark.parametrize(
    ("value", "expected"), [("None", "none"), ("HUB", "hub"), ("My/W", "My/W")]
)
def test_weights_keywords_are_case_insensitive(value, expected):
    assert find_recipe("frozen").parse_settings({"weights": value}).weights == expected


@pytest.mark.parametrize("recipe", [recipe for recipe in RECIPES if recipe.preview], ids=get_name)
def test_preview_has_distinct_images_in_each_row(recipe):
    grain = create_image(0)
    if recipe.dimensions == 3:
        grain = Volume(np.stack([create_image(seed).convert("L") for seed in range(8)]))
    render_previews = pkgutil.resolve_name(recipe.preview)
    previews = render_previews(grain, recipe.parse_settings({}), 2, np.random.default_rng(0))
    assert {len({image.tobytes() for image in row}) for row in previews.values()} == {3}
