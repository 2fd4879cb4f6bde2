import pytest

from helpers.releases import open_release


@pytest.fixture(scope="module")
def release_lab(tmp_path_factory):
    """The workspace of release 0.1.0, in a directory other than the one it was written in."""
    with open_release(tmp_path_factory.mktemp("release")) as lab:
        yield lab
