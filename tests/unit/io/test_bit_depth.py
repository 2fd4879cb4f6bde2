"""Inferring the bit depth of a dataset or sample, and the stability of grain ids."""

import imagecodecs
import numpy as np
import pytest
import tifffile

from helpers.encoders import (
    encode_tiff,
    scale_to_12_bits,
)
from helpers.factories import create_image
from helpers.stacks import create_stack, write_planes
from pollenlab.data.image_lookup import find_grain_images
from pollenlab.data.loader import load_dataset
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.data.volumes import DEFAULT_VOLUME_OPTIONS
from pollenlab.io.bit_depth import IntensityExtent, ValueRange, ValueRanges
from pollenlab.io.image import read_image
from pollenlab.segmentation.pipeline import segment_fields
from pollenlab.training.adaptation.features import list_dataset_examples

BRIGHT = np.asarray(create_image(0))
DARK = np.asarray(create_image(1)) // 5


def write_tiffs(root, arrays, first_number=0):
    for number, array in enumerate(arrays, first_number):
        (directory := root / "ab"[number % 2]).mkdir(exist_ok=True)
        photometric = "rgb" if array.shape[-1] == 3 else "minisblack"
        tifffile.imwrite(directory / f"{number}.tif", array, photometric=photometric)
    return root


def map_paths_to_subsets(split):
    return dict(zip((grain.path for grain in split.dataset.grains), split.subsets, strict=True))


def measure_error(actual, expected):
    return np.abs(np.asarray(actual, int) - expected).max()


@pytest.mark.parametrize("encode", [encode_tiff, imagecodecs.png_encode], ids=["tiff", "png"])
def test_dark_grain_takes_the_bit_depth_of_its_dataset(tmp_path, encode):
    for name, values in (("a_1.png", BRIGHT), ("b_1.png", DARK)):
        (tmp_path / name).write_bytes(encode(scale_to_12_bits(values)))
    bright, dark = load_dataset(tmp_path).grains
    assert np.array_equal(bright.read_image(), BRIGHT)
    assert np.array_equal(dark.read_image(), DARK)


def test_dark_stacks_take_the_bit_depth_of_their_dataset(tmp_path):
    stacks = [create_stack(0), create_stack(1) // 5, create_stack(2) // 5]
    write_tiffs(tmp_path, [scale_to_12_bits(stacks[0])])
    np.save(tmp_path / "a/1.npy", scale_to_12_bits(stacks[1]))
    write_planes(tmp_path / "b/2", scale_to_12_bits(stacks[2]), "z{}.png")
    assert np.array_equal(
        [grain.read_volume().voxels for grain in load_dataset(tmp_path).grains], stacks
    )


def test_dark_field_takes_the_bit_depth_of_its_sample():
    sources = [
        ("bright", encode_tiff(scale_to_12_bits(BRIGHT))),
        ("dark", encode_tiff(scale_to_12_bits(DARK))),
    ]
    _, dark = segment_fields(sources)
    # The field is spooled as JPEG. Scaling it by its own range would double these values or more.
    assert np.abs(np.asarray(dark.image, float) - DARK).mean() < 3


@pytest.mark.parametrize(
    "options",
    [
        {"ome": True, "metadata": {"SignificantBits": 12}},
        {"extratags": [(281, "H", 1, 4095)]},
        {"bitspersample": 12},
    ],
)
def test_metadata_bit_depth_is_used_for_a_single_file(options):
    data = encode_tiff(scale_to_12_bits(DARK[..., 0]), **options)
    assert np.array_equal(read_image(data).convert("L"), DARK[..., 0])


def test_metadata_bit_depth_is_ignored_for_values_shifted_to_16_bits():
    data = encode_tiff(BRIGHT * np.uint16(257), extratags=[(281, "H", 1, 4095)])
    assert np.array_equal(read_image(data), BRIGHT)


@pytest.mark.parametrize(("offset", "gain"), [(32768, 32), (32768, 16), (20480, 32), (-4096, 32)])
def test_offset_values_get_the_contrast_of_the_originals(tmp_path, offset, gain):
    dtype = np.uint16 if offset > 0 else np.int16
    write_tiffs(
        tmp_path, [(offset + gain * image.astype(int)).astype(dtype) for image in (BRIGHT, DARK)]
    )
    bright, dark = load_dataset(tmp_path).grains
    assert measure_error(bright.read_image(), BRIGHT) <= 1
    assert measure_error(dark.read_image(), DARK) <= 1


def test_files_with_lower_bit_depth_are_reported(tmp_path):
    write_tiffs(tmp_path, [BRIGHT * np.uint16(257), scale_to_12_bits(BRIGHT)])
    [note] = load_dataset(tmp_path).notes
    assert str(tmp_path / "b/1.tif") in note
    assert "0.tif" not in note


def test_grains_keep_their_subsets_when_new_files_raise_the_bit_depth(tmp_path):
    write_tiffs(tmp_path, [np.asarray(create_image(seed)) * np.uint16(4) for seed in range(20)])
    before = split_dataset(load_dataset(tmp_path).deduplicate_grains(), SplitAssignments())
    write_tiffs(tmp_path, [scale_to_12_bits(np.asarray(create_image(20)))], first_number=20)
    after = split_dataset(load_dataset(tmp_path).deduplicate_grains(), before.to_assignments())
    assert {g.id for g in before.dataset.grains}.isdisjoint(g.id for g in after.dataset.grains)
    assert map_paths_to_subsets(before).items() < map_paths_to_subsets(after).items()


def test_id_stored_by_release_0_1_0_still_finds_its_grain(tmp_path):
    ramp = np.arange(40 * 48, dtype=np.uint16).reshape(40, 48)
    write_tiffs(tmp_path, [2 * ramp, ramp // 2])
    dark, stored_id = load_dataset(tmp_path).grains[1], "ce83e0e52415252947fff8d6ae146b1c"
    assert dark.id != stored_id
    assert SplitAssignments({stored_id: "test"}).get_subsets(dark) == {"test"}
    files = dict.fromkeys((stored_id, dark.id), str(dark.path))
    assert find_grain_images(files, [tmp_path], DEFAULT_VOLUME_OPTIONS).keys() == files.keys()


@pytest.mark.parametrize(
    ("min_high", "sample_high", "expected_white"),
    [(900, 800, 4095), (3500, 1000, 1023), (900, 16000, 16383)],
    ids=["dark like a training file", "camera with fewer bits", "camera with more bits"],
)
def test_training_range_is_used_where_it_fits(min_high, sample_high, expected_white):
    training_range = ValueRange("uint16", 0, 4095, min_high)
    scaling = ValueRanges.from_extents(
        [IntensityExtent("uint16", 50, sample_high)], [training_range]
    )
    assert scaling.ranges[0].white == expected_white


def test_adaptation_reads_at_the_training_range_and_keeps_the_ids(tmp_path):
    dataset = load_dataset(write_tiffs(tmp_path, [scale_to_12_bits(DARK)]))
    rescaled = load_dataset(tmp_path, DEFAULT_VOLUME_OPTIONS, [ValueRange("uint16", 0, 4095, 800)])
    [example] = list_dataset_examples(dataset, rescaled)
    assert not np.array_equal(dataset.grains[0].read_image(), DARK)
    assert np.array_equal(example.read_image(), DARK)
    assert example.id == dataset.grains[0].id
