"""A slide scan through `segment` and `honey`."""

import logging

import pytest
from PIL import Image

from helpers.cli import run_cli_json
from pollenlab import PollenlabError

FIELD_LEFT = 5360  # A seam between two tiles divides the field in half.


@pytest.fixture
def scan_path(real_data, tmp_path):
    """A real field in a long strip of glass, alone in its directory."""
    field = Image.open(real_data / "boxed-fields/ntnu/field_000.jpg")
    scan = Image.new("RGB", (10_000, field.height), field.resize((1, 1)).getpixel((0, 0)))
    scan.paste(field, (FIELD_LEFT, 0))
    (tmp_path / "slide").mkdir()
    scan.save(path := tmp_path / "slide/scan.btf", "TIFF")
    return path


def test_segment_and_honey_find_the_same_grains_in_a_scan(lab, scan_path, tmp_path):
    grains = run_cli_json("segment", scan_path.parent, "--out", tmp_path / "out")["grains"]
    assert {grain["field"] for grain in grains} == {str(scan_path)}
    assert all(-20 < grain["x"] - FIELD_LEFT < 1280 for grain in grains)
    upload = scan_path.name, scan_path.read_bytes()
    assert lab.honey([upload], fields=True, sample="scan").grains == len(grains)


def write_boxes(path, scan_path, sizes):
    """Write a box of each size. The first is on a seam, and the largest sets the tiling."""
    corners = [(6000 + 300 * index - size // 2, 100, size) for index, size in enumerate(sizes)]
    rows = [f"{scan_path},{x},{y},{size},{size}" for x, y, size in corners]
    path.write_text("\n".join(["file,x,y,w,h", *rows]))
    return path


def test_imported_boxes_apply_to_a_scan(scan_path, tmp_path):
    box_file = write_boxes(tmp_path / "boxes.csv", scan_path, [80, 60])
    result = run_cli_json("segment", scan_path, "--out", tmp_path / "out", "--use-boxes", box_file)
    assert [(grain["x"], grain["w"]) for grain in result["grains"]] == [(5960, 80), (6270, 60)]


def test_stored_scan_is_not_counted_again_with_another_tiling(
    lab, scan_path, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr(logging.getLogger("pollenlab"), "propagate", True)
    box_file = write_boxes(tmp_path / "boxes.csv", scan_path, [500])
    options = {"fields": True, "sample": "scan with boxes"}
    lab.honey(scan_path, use_boxes=box_file, **options)
    assert lab.honey(scan_path, **options).grains == 1
    assert "keeps the grains that were found with boxes from" in caplog.text

    write_boxes(box_file, scan_path, [80, 60])
    with pytest.raises(PollenlabError, match="give a new sample name"):
        lab.honey(scan_path, use_boxes=box_file, **options)
