"""The record of a dataset's corrections."""

import pytest
from PIL import Image

from pollenlab import PollenlabError
from pollenlab.catalog import read_corrections, record_correction, undo_correction
from pollenlab.catalog.upload_labels import format_table, write_table
from pollenlab.data import VolumeOptions, read_manifest

OPTIONS = VolumeOptions()


@pytest.fixture
def directory(tmp_path):
    for name in "abc":
        Image.new("RGB", (16, 16)).save(tmp_path / f"{name}.png")
    rows = "a.png,Ερείκη,s1,0.2,x\nb.png,Olea,s2,0.3,y\nc.png,Olea,s2,0.3,z\n"
    (tmp_path / "labels.csv").write_text(f"file,label,slide,um_per_px,site\n{rows}", "utf-8")
    return tmp_path


def list_entries(directory):
    return sorted(read_manifest(directory, OPTIONS).entries, key=lambda entry: entry.path)


def edit_table(directory, old_text, new_text):
    with record_correction(directory, OPTIONS):
        text = format_table(directory, list_entries(directory)).decode()
        write_table(directory, text.replace(old_text, new_text).encode())


def test_excluded_file_returns_with_all_its_columns(directory):
    expected_table = format_table(directory, list_entries(directory))
    with record_correction(directory, OPTIONS):
        write_table(directory, format_table(directory, list_entries(directory)[1:]))
    for _ in range(2):
        undo_correction(directory, 1, OPTIONS)
    [correction] = read_corrections(directory)
    assert format_table(directory, list_entries(directory)) == expected_table
    assert (correction.files, correction.label) == (["a.png"], None)
    assert correction.undone_by == correction.user


def test_corrections_of_one_file_are_taken_back_in_order(directory):
    edit_table(directory, "Ερείκη", "Erica")
    edit_table(directory, "Erica", "Calluna")
    with pytest.raises(PollenlabError, match="Correction 2 changed the same file"):
        undo_correction(directory, 1, OPTIONS)
    undo_correction(directory, 2, OPTIONS)
    assert list_entries(directory)[0].label == "Erica"
