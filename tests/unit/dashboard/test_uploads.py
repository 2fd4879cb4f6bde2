"""Unpacking the packs that the browser makes of many files."""

import io
import json
import zipfile

import pytest

from pollenlab import PollenlabError
from pollenlab_dashboard.components.uploads import unpack_uploads


def create_pack(files):
    index = json.dumps([[path, len(content)] for path, content in files])
    return f"{len(files)} files.pack", b"".join([index.encode(), b"\n", *dict(files).values()])


def test_packed_files_equal_separate_files():
    files = [("θυμάρι 1.jpg", b"a\nb"), ("empty.png", b""), ("more.zip", b"PK")]
    table = "labels.csv", b"file,label"
    assert unpack_uploads([create_pack(files), table]) == [*files, table]


def test_directory_in_several_packs_becomes_one_reproducible_archive():
    files = [("slides/Erica/1.jpg", b"1"), ("slides/Thymus/1.jpg", b"2")]
    packs = [create_pack([file]) for file in files]
    [(name, content)] = unpack_uploads(packs)
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert name == "slides.zip"
    assert [(path, archive.read(path)) for path in archive.namelist()] == files
    assert unpack_uploads(packs[::-1]) == [(name, content)]


@pytest.mark.parametrize("content", [b"", b"\xff", b'[["a", 3]]\nab', b'[["a", -1], ["b", 1]]\n'])
def test_damaged_pack_is_rejected(content):
    with pytest.raises(PollenlabError, match=r"x\.pack is damaged"):
        unpack_uploads([("x.pack", content)])
