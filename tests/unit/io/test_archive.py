"""Decoding and validation of the member names of zip archives."""

import io
import zipfile

import pytest

from pollenlab import PollenlabError
from pollenlab.io import archive as archive_module


def make_unflagged_zip(name, encoding):
    """Return a zip of one file whose name is in `encoding`, without the UTF-8 flag."""
    raw_name, stream = name.encode(encoding), io.BytesIO()
    placeholder = "x" * len(raw_name)
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(placeholder, b"1")
    return stream.getvalue().replace(placeholder.encode(), raw_name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("θυμάρι/1.png", "utf-8"), ("Châtaignier/1.png", "utf-8"), ("Châtaignier/1.png", "cp850")],
)
def test_unflagged_member_name_is_decoded(tmp_path, name, encoding):
    archive_module.extract_zip("a.zip", make_unflagged_zip(name, encoding), tmp_path)
    assert (tmp_path / name).is_file()


def test_member_name_in_another_code_page_is_refused(tmp_path):
    with pytest.raises(PollenlabError, match="unknown encoding"):
        archive_module.extract_zip("a.zip", make_unflagged_zip("θυμάρι/1.png", "cp737"), tmp_path)


@pytest.mark.parametrize("name", ["aux/1.png", "Erica sp./1.png", "Erica?/1.png"])
def test_reserved_name_is_refused_on_windows(tmp_path, monkeypatch, name):
    monkeypatch.setattr(archive_module, "_IS_WINDOWS", True)
    with pytest.raises(PollenlabError, match="Windows cannot store"):
        archive_module.extract_zip("a.zip", make_unflagged_zip(name, "ascii"), tmp_path)
