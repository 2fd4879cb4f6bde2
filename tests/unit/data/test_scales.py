"""Image scales from labels tables and from file metadata."""

import numpy as np
import pytest
import tifffile

from helpers.factories import create_image, write_images
from pollenlab import PollenlabError
from pollenlab.data.scales import ScaleLookup


@pytest.mark.parametrize(
    ("table_name", "content"),
    [
        ("labels.csv", "file,label,um_per_px\na/1.png,a,0.25\n"),
        ("Labels.CSV", "Scales\n\nFilename;Label;µm/px\nA\\1.PNG;a;0,25\n"),
        ("labels.tsv", "file\tum_per_px\n./a/1.png\t0.25\n"),
        ("a/grains.csv", "file,field,x,um_per_px\n1.png,f.jpg,3,0.25\n"),
    ],
)
def test_table_gives_scale_of_listed_file_only(tmp_path, table_name, content):
    write_images(tmp_path, ["a/1.png", "a/2.png"])
    (tmp_path / table_name).write_text(content, encoding="utf-8")
    lookup = ScaleLookup()
    assert lookup.find_scale(tmp_path / "a/1.png") == 0.25
    assert lookup.find_scale(tmp_path / "a/2.png") is None


def test_exact_file_name_takes_precedence(tmp_path):
    write_images(tmp_path, ["a.png"])
    (tmp_path / "labels.csv").write_text("file,um_per_px\nA.png,0.5\na.png,0.25\n")
    assert ScaleLookup().find_scale(tmp_path / "a.png") == 0.25


def test_table_overrides_metadata_unless_its_cell_is_empty(tmp_path):
    for name in ("1.jpg", "2.jpg"):
        create_image(1).save(tmp_path / name, dpi=(50_800, 50_800))
    (tmp_path / "labels.csv").write_text("file,um_per_px\n1.jpg,0.25\n2.jpg,\n")
    assert ScaleLookup().find_scale(tmp_path / "1.jpg") == 0.25
    assert ScaleLookup().find_scale(tmp_path / "2.jpg") == 0.5


def test_imagej_metadata_gives_scale_of_uploaded_bytes(tmp_path):
    path = tmp_path / "1.tif"
    pixels = np.asarray(create_image(1).convert("L"))
    tifffile.imwrite(path, pixels, imagej=True, resolution=(4, 4), metadata={"unit": "um"})
    assert ScaleLookup().find_scale(path.read_bytes()) == 0.25


def test_print_resolution_and_table_without_scales_are_ignored(tmp_path):
    create_image(1).save(tmp_path / "1.jpg", dpi=(300, 300))
    (tmp_path / "labels.csv").write_text("file,label\n1.jpg,a\n")
    assert ScaleLookup().find_scale(tmp_path / "1.jpg") is None


def test_invalid_scale_names_its_row(tmp_path):
    write_images(tmp_path, ["1.png"])
    (tmp_path / "labels.csv").write_text("file,um_per_px\n1.png,small\n")
    with pytest.raises(PollenlabError, match="row 2: um_per_px"):
        ScaleLookup().find_scale(tmp_path / "1.png")


def test_undecodable_table_is_refused_only_if_it_has_scales(tmp_path):
    write_images(tmp_path, ["a/1.png"])
    table_path = tmp_path / "labels.csv"
    table_path.write_text("file,label\na/1.png,Θυμάρι\n", encoding="cp1253")
    assert ScaleLookup().find_scale(tmp_path / "a/1.png") is None
    table_path.write_text("file,label,um_per_px\na/1.png,Θυμάρι,0.25\n", encoding="cp1253")
    with pytest.raises(PollenlabError, match="legacy encoding"):
        ScaleLookup().find_scale(tmp_path / "a/1.png")
