"""Boxes that `write_crops` takes from another tool, and the COCO and YOLO that it writes."""

import numpy as np
import pytest

from helpers.fields import DISCS, draw_discs, list_sources, simulate_camera
from pollenlab.detectors.fields import read_boxed_fields
from pollenlab.segmentation.box_import import ImportedBoxes
from pollenlab.segmentation.box_source import BoxSource
from pollenlab.segmentation.export import write_crops

# The first box is on the bare slide, where no detector would put it.
BOXES = [(601, 3, 41, 33), (80, 70, 80, 81)]


def segment_with_boxes(field_directory, box_file, output_directory):
    sources = list_sources(field_directory)
    boxes = ImportedBoxes.read(box_file, [name for name, _ in sources])
    return write_crops(
        sources, [], output_directory, box_source=BoxSource.from_imported_boxes(boxes)
    )


def list_boxes(result):
    return [(crop.x, crop.y, crop.w, crop.h) for crop in result.grains]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    directory = tmp_path_factory.mktemp("boxes")
    (directory / "fields").mkdir()
    simulate_camera(draw_discs(DISCS)).save(directory / "fields" / "field 1.bmp")
    simulate_camera(draw_discs([(420, 260, 50), (90, 260, 30)])).save(
        directory / "fields" / "other.bmp"
    )
    rows = [f"field 1.bmp,{x},{y},{w},{h}" for x, y, w, h in BOXES]
    (directory / "boxes.csv").write_text("\n".join(["file,x,y,w,h", *rows]))
    return directory


@pytest.fixture(scope="module")
def result(root):
    return segment_with_boxes(root / "fields", root / "boxes.csv", root / "out")


def test_imported_boxes_replace_the_detector(result):
    assert list_boxes(result) == BOXES
    assert result.detector.startswith("boxes from boxes.csv (")


def test_field_without_imported_boxes_is_reported(result, root):
    assert [file.file for file in result.skipped] == [str(root / "fields" / "other.bmp")]


@pytest.mark.parametrize("name", ["coco.json", "data.yaml", "."])
def test_written_boxes_are_read_back_for_training(result, name):
    field_set = read_boxed_fields(result.out / "boxes" / name)
    expected = [(x, y, x + w, y + h) for x, y, w, h in BOXES]
    np.testing.assert_allclose(field_set.fields[0].grain_boxes, expected, atol=1e-4)
    assert field_set.skipped == []


def test_written_boxes_apply_to_the_original_fields(result, root, tmp_path):
    box_file = result.out / "boxes" / "data.yaml"
    assert list_boxes(segment_with_boxes(root / "fields", box_file, tmp_path)) == BOXES


@pytest.mark.parametrize(("file_name", "is_covered"), [("field 1.bmp", True), ("other.bmp", False)])
def test_boxes_of_another_image_with_the_same_name_are_dropped(result, root, file_name, is_covered):
    source = ("field 1.bmp", (root / "fields" / file_name).read_bytes())
    boxes = ImportedBoxes.read(result.out / "boxes" / "coco.json", ["field 1.bmp"])
    assert boxes.drop_other_images([source]).covers_field(["field 1.bmp"]) == is_covered


def test_tile_has_the_boxes_whose_center_it_contains(root):
    boxes = ImportedBoxes.read(root / "boxes.csv", ["field 1.bmp"])
    assert boxes.get_tile_boxes("field 1.bmp", (100, 50), (200, 200)).tolist() == [
        [-20, 20, 60, 101]
    ]
