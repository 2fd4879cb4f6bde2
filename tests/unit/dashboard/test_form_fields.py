"""The form fields of each installed recipe."""

import pytest

from pollenlab.recipes import load_installed_recipes
from pollenlab_dashboard.components.form_fields import build_form_fields, select_changed_settings


@pytest.mark.parametrize(
    "recipe", load_installed_recipes().values(), ids=lambda recipe: recipe.name
)
def test_form_defaults_parse_to_recipe_defaults(recipe):
    fields = build_form_fields(recipe)
    defaults = {field.name: field.default for field in fields}
    assert set(defaults) == set(recipe.settings.model_fields)
    assert recipe.parse_settings(defaults) == recipe.settings()
    assert select_changed_settings(fields, defaults | {"seed": 3}) == {"seed": 3}
