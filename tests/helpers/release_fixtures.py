"""Module-scoped fixtures on the models of release 0.1.0. A test module imports those it uses."""

from functools import cache

import pytest

from helpers.releases import MODELS, open_release


@pytest.fixture(scope="module")
def release_lab(tmp_path_factory):
    """The release's workspace. Its directory is the working directory."""
    with open_release(tmp_path_factory.mktemp("release")) as lab:
        yield lab


@pytest.fixture(scope="module")
def get_export(release_lab):
    """`get_export(name)` exports one of `MODELS` once, and returns its directory after a rename."""

    @cache
    def export_model(name):
        directory = release_lab.export("unrenamed", MODELS[name]["version"])
        return directory.rename(f"exported {name}").resolve()

    return export_model
