"""Settings from config files and from `key=value` pairs."""

import pytest

from pollenlab import PollenlabError
from pollenlab.recipes import find_recipe, load_installed_recipes
from pollenlab.settings import read_settings


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", b"\xef\xbb\xbfSeed: 3\r\ncolour-stages: [2, 4]\r\nridge: 1e-2\r\n"),
        ("a.json", b'{"seed": 3, "colour_stages": [2, 4], "ridge": 0.01}'),
        ("a.toml", b'seed = 3\ncolour_stages = "2,4"\nridge = 0.01\ncopies = 9'),
    ],
)
def test_config_formats_agree_and_pairs_override_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    settings = find_recipe("frozen").parse_settings(read_settings(tmp_path / name, ["copies=1"]))
    expected = {"seed": 3, "colour_stages": (2, 4), "ridge": 0.01, "copies": 1}
    assert {key: getattr(settings, key) for key in expected} == expected


def test_config_must_be_mapping(tmp_path):
    (tmp_path / "a.yaml").write_text("- seed")
    with pytest.raises(PollenlabError, match="must map settings"):
        read_settings(tmp_path / "a.yaml", [])


def test_every_recipe_setting_has_description():
    undescribed = [
        f"{recipe.name}.{name}"
        for recipe in load_installed_recipes().values()
        for name, field in recipe.settings.model_fields.items()
        if not field.description
    ]
    assert undescribed == []
