"""Reading z-stacks from TIFF files, arrays and directories of planes."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image
from pydantic import TypeAdapter

from helpers.encoders import (
    encode_npy,
    encode_tiff,
)
from helpers.factories import write_sample
from helpers.stacks import STACK, STACK_16_BIT, STACK_ENCODINGS, create_stack, write_planes
from pollenlab import PollenlabError
from pollenlab.data.grain_image import read_image_or_volume
from pollenlab.data.loader import load_dataset
from pollenlab.data.stack_detection import group_plane_files
from pollenlab.data.volumes import Volume, VolumeOptions
from pollenlab.errors import UnreadableImageError
from pollenlab.serving.preprocessing.stack import StackPreprocessor


def truncate_to_half(content):
    return content[: len(content) // 2]


@pytest.mark.parametrize("encoding", STACK_ENCODINGS)
def test_encodings_decode_to_the_same_voxels(encoding):
    assert np.array_equal(read_image_or_volume(STACK_ENCODINGS[encoding]).voxels, STACK)


@pytest.mark.parametrize("values", [STACK, STACK_16_BIT])
def test_plane_directory_is_read_in_natural_order(values, tmp_path):
    assert np.array_equal(read_image_or_volume(write_planes(tmp_path / "g", values)).voxels, STACK)


@pytest.mark.parametrize(
    "options",
    [
        {"photometric": "minisblack"},
        {"imagej": True, "metadata": {"mode": "grayscale"}},
        {"photometric": "rgb", "planarconfig": 2},
    ],
)
def test_three_planes_are_not_a_color_image(options):
    planes = STACK[3:8:2]
    assert np.array_equal(read_image_or_volume(encode_tiff(planes, **options)).voxels, planes)
    assert np.array_equal(read_image_or_volume(encode_npy(planes)).voxels, planes)


@pytest.mark.parametrize("values", [STACK / 200, STACK / 50 - 2, STACK.astype("u2") * 4 + 32768])
def test_unusual_value_ranges_preserve_gray_levels(values):
    voxels = read_image_or_volume(encode_npy(values)).voxels
    assert np.corrcoef(voxels.ravel(), STACK.ravel())[0, 1] > 0.999


def test_planes_are_ordered_by_signed_depth_and_two_grains_are_not_one_stack(tmp_path):
    for z, plane in enumerate(STACK):
        Image.fromarray(plane).save(tmp_path / f"a_z{(z - 6) / 4}.png")
    assert np.array_equal(read_image_or_volume(tmp_path).voxels, STACK)
    for z, plane in enumerate(STACK):
        Image.fromarray(plane).save(tmp_path / f"b_z{z}.png")
    with pytest.raises(PollenlabError, match="more than one stack"):
        group_plane_files(tmp_path.iterdir(), None)


def test_planar_color_is_not_a_stack():
    tinted = (STACK[5] * np.array([1, 0.8, 0.9])[:, None, None]).astype(np.uint8)
    assert (
        read_image_or_volume(encode_tiff(tinted, photometric="rgb", planarconfig="separate")).mode
        == "RGB"
    )


def test_ambiguous_last_axis_requires_explicit_axes():
    data = encode_npy(STACK[:3].transpose(1, 2, 0))
    with pytest.raises(UnreadableImageError, match="last axis") as error:
        read_image_or_volume(data)
    assert error.value.parameter == "axes"
    assert np.array_equal(
        read_image_or_volume(data, VolumeOptions.parse("yxz", None)).voxels, STACK[:3]
    )


@settings(max_examples=50)
@given(st.sampled_from(sorted(STACK_ENCODINGS)), st.floats(0, 1), st.binary(min_size=1, max_size=6))
def test_corrupted_stack_decodes_to_8_bits_or_raises_unreadable_image_error(
    encoding, position, replacement
):
    data, offset = STACK_ENCODINGS[encoding], int(position**3 * len(STACK_ENCODINGS[encoding]))
    with suppress(UnreadableImageError):
        image = read_image_or_volume(
            data[:offset] + replacement + data[offset + len(replacement) :]
        )
        values = image.voxels if isinstance(image, Volume) else np.asarray(image)
        assert values.dtype == np.uint8
        assert values.ndim == 3


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (truncate_to_half(STACK_ENCODINGS["plain"]), "the file is truncated"),
        (truncate_to_half(STACK_ENCODINGS["pillow"]), "the file is truncated"),
        (truncate_to_half(STACK_ENCODINGS["imagej"]), "the file is truncated"),
        (truncate_to_half(STACK_ENCODINGS["ome"]), "the file is truncated"),
        (truncate_to_half(STACK_ENCODINGS["npy"]), "cannot be decoded .*read"),
        (STACK_ENCODINGS["imagej, one page"][:-4000], "some of its planes are missing"),
        (encode_npy(STACK.astype(complex)), "complex128 values, not grey levels"),
        (encode_npy(STACK[0]), "a single plane"),
        (encode_npy(STACK[:, :, :7]), "planes are under 8 pixels"),
        (encode_tiff(np.stack([STACK] * 2), imagej=True, metadata={"axes": "TZYX"}), "axes TZYX"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_stack_is_refused_with_its_cause(data, reason):
    with pytest.raises(UnreadableImageError, match=reason):
        read_image_or_volume(data)


def test_oversized_stack_is_refused_from_its_header():
    with pytest.raises(UnreadableImageError, match="limit"):
        read_image_or_volume(
            encode_npy(STACK).replace(b"(12, 48, 40), }      ", b"(9999, 9999, 999), } ")
        )


@pytest.mark.parametrize("pattern", ["{taxon}/grain{n}", "{taxon}_{n}"])
def test_plane_directories_are_grains(pattern, tmp_path):
    for seed, (taxon, n) in enumerate((t, n) for t in "ab" for n in range(3)):
        write_planes(tmp_path / pattern.format(taxon=taxon, n=n), create_stack(seed))
    dataset = load_dataset(tmp_path)
    assert dataset.dimensions == 3
    assert dataset.count_classes() == {"a": 3, "b": 3}
    assert dataset.skipped == ()


def test_directory_of_equal_size_crops_is_not_a_stack(tmp_path):
    write_sample(tmp_path / "taxon" / "slide")
    for file in tmp_path.rglob("*.png"):
        Image.open(file).resize((96, 96)).save(file)
    assert len(load_dataset(tmp_path).grains) == 100


@pytest.mark.parametrize(
    ("preprocessor", "plane_count"),
    [(StackPreprocessor(56), 7), (StackPreprocessor.from_size(56), 5)],
)
def test_stored_preprocessor_keeps_its_planes(preprocessor, plane_count):
    adapter = TypeAdapter(StackPreprocessor)
    loaded = adapter.validate_json(adapter.dump_json(preprocessor))
    assert len(loaded.prepare_grain(Volume(create_stack()))) == plane_count


def test_preprocessing_is_invariant_to_the_focal_plane_index():
    preprocessor = StackPreprocessor.from_size(56)
    early, late = (
        preprocessor.prepare_grain(Volume(create_stack(plane_count=24, focus_index=z)))
        for z in (9, 14)
    )
    assert np.array_equal(preprocessor.transform(early), preprocessor.transform(late))
