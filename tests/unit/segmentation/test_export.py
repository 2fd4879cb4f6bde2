"""The directory that `write_crops` writes, and the check of the input type."""

import csv
import weakref

import pytest
from PIL import Image

from helpers.fields import (
    DISCS,
    draw_discs,
    encode_image,
    list_sources,
    simulate_camera,
)
from pollenlab import PollenlabError
from pollenlab.demo.synthetic_fields import write_sample_fields
from pollenlab.demo.synthetic_grains import SAMPLE_COUNTS
from pollenlab.io.discovery import find_images
from pollenlab.segmentation.export import write_crops
from pollenlab.segmentation.input_type import check_crops, check_fields
from pollenlab.segmentation.pipeline import segment_fields


@pytest.fixture(scope="module")
def demo_fields(tmp_path_factory):
    directory = tmp_path_factory.mktemp("fields")
    write_sample_fields(directory)
    return directory


def test_previous_field_images_are_released(demo_fields):
    images = []
    for field in segment_fields(list_sources(demo_fields)):
        images.append(weakref.ref(field.image))
        assert sum(image() is not None for image in images) <= 2
    assert len(images) > 2


def test_output_directory_holds_exactly_the_demo_sample(demo_fields, tmp_path):
    output_directory = tmp_path / "out"
    result = write_crops(list_sources(demo_fields), [], output_directory, 0.4)
    assert len(result.grains) == sum(SAMPLE_COUNTS.values())
    assert sorted(map(str, find_images([output_directory])[0])) == sorted(
        crop.file for crop in result.grains
    )
    assert len(find_images([output_directory / "debris"])[0]) == len(result.debris)
    assert all(Image.open(field.overlay).size for field in result.fields)
    rows = list(csv.DictReader((output_directory / "grains.csv").read_text().splitlines()))
    assert all(
        (output_directory / row["file"]).exists() and 20 < float(row["size_um"]) < 55
        for row in rows
    )
    check_crops(list_sources(output_directory))
    with pytest.raises(PollenlabError, match="new or empty"):
        write_crops(list_sources(demo_fields), [], output_directory)


def test_fields_with_equal_names_get_distinct_crop_files(tmp_path):
    inputs = [
        (f"../{n}/=f.bmp", encode_image(simulate_camera(draw_discs(DISCS[n::2])))) for n in (0, 1)
    ]
    result = write_crops(inputs, [], tmp_path)
    assert len(set(tmp_path.glob("*.png"))) == len(result.grains) == 5


def test_failed_run_leaves_no_files(tmp_path):
    with pytest.raises(PollenlabError, match="No field could be read: bad"):
        write_crops([("bad", b"junk")], [], tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_wrong_input_type_is_rejected(demo_fields, sample):
    fields, crops = list_sources(demo_fields), list_sources(sample)
    check_fields(fields)
    check_crops(crops)
    with pytest.raises(PollenlabError, match="are whole fields") as error:
        check_crops(fields)
    assert error.value.parameter == "fields"
    with pytest.raises(PollenlabError, match="are crops"):
        check_fields(crops)
    for check, inputs in ((check_crops, crops + fields[:1]), (check_fields, fields + crops[:1])):
        with pytest.raises(PollenlabError, match="mixed"):
            check(inputs)
