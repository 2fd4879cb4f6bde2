"""The prediction CSV replaces only an unedited earlier output."""

import shutil

import pytest

from pollenlab import PollenlabError
from pollenlab.serving.prediction_file import write_predictions

HEADER = b"file,label,confidence,unknown\n"
FIRST_CSV = HEADER + b"a.png,Erica,0.9,false\nb.png,Olea,0.8,false\n"
SECOND_CSV = HEADER + b"c.png,Olea,0.7,true\n"


@pytest.mark.parametrize(
    "edited",
    [
        FIRST_CSV.replace(b"Erica", b"Salix"),
        FIRST_CSV.replace(b"b.png,Olea,0.8,false\n", b""),
        FIRST_CSV + b"d.png,Olea,1.0,false\n",
        FIRST_CSV.replace(b",", b";"),
        b"\xef\xbb\xbf" + FIRST_CSV.replace(b"false", b"FALSE"),
    ],
    ids=["same size", "row deleted", "row added", "other separator", "saved by Excel"],
)
def test_edited_output_is_not_replaced(tmp_path, edited):
    write_predictions(path := tmp_path / "labels.csv", FIRST_CSV)
    path.write_bytes(edited)
    with pytest.raises(PollenlabError, match="edited"):
        write_predictions(path, SECOND_CSV)
    assert path.read_bytes() == edited


@pytest.mark.parametrize("content", [FIRST_CSV, b"\n" * 300 + b"notes", b"file,label,slide\n"])
def test_file_without_checksum_is_not_replaced(tmp_path, content):
    (path := tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(PollenlabError, match=r"labels\.csv") as error_info:
        write_predictions(path, SECOND_CSV)
    assert error_info.value.parameter == "out"
    assert path.read_bytes() == content


@pytest.mark.parametrize("content", [b"", HEADER])
def test_file_without_rows_is_replaced(tmp_path, content):
    (path := tmp_path / "labels.csv").write_bytes(content)
    write_predictions(path, SECOND_CSV)
    assert path.read_bytes() == SECOND_CSV


def test_unedited_output_is_replaced_after_its_directory_was_copied(tmp_path):
    write_predictions(tmp_path / "first" / "labels.csv", FIRST_CSV)
    path = shutil.copytree(tmp_path / "first", tmp_path / "second") / "labels.csv"
    write_predictions(path, SECOND_CSV)
    assert path.read_bytes() == SECOND_CSV


def test_symbolic_link_is_written_through(tmp_path):
    write_predictions(target := tmp_path / "labels.csv", FIRST_CSV)
    (link := tmp_path / "latest.csv").symlink_to(target)
    write_predictions(link, SECOND_CSV)
    assert target.read_bytes() == SECOND_CSV
