"""Colour spaces, orientations, channels and series of TIFF files."""

import io
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from helpers.encoders import (
    encode_image,
    encode_tiff,
    encode_tiff_series,
)
from helpers.factories import create_image
from helpers.stacks import STACK
from pollenlab.data.grain_image import read_image_or_volume
from pollenlab.data.volumes import VolumeOptions
from pollenlab.errors import UnreadableImageError
from pollenlab.io.image import read_image
from pollenlab.segmentation.reader import read_planes

COLOR = np.asarray(create_image(0))
CHANNELS = np.moveaxis(COLOR, 2, 0)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        *((mode, "tiff_lzw") for mode in ("1", "L", "P", "RGB", "CMYK", "LAB")),
        *((mode, "jpeg") for mode in ("L", "RGB", "YCbCr")),
        ("1", "group4"),
    ],
)
def test_8_bit_tiff_matches_pillow(mode, compression):
    data = encode_image(create_image(0).convert(mode), "TIFF", compression=compression)
    assert np.array_equal(read_image(data), Image.open(io.BytesIO(data)).convert("RGB"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_tiff_orientation_matches_pillow(orientation):
    image = create_image(0)
    image.getexif()[274] = orientation
    data = encode_tiff(COLOR, extratags=[(274, "H", 1, orientation)])
    assert np.array_equal(read_image(data), ImageOps.exif_transpose(image))


BGR_COLORS = {"Color": [0x0000FFFF, 0x00FF00FF, -0x00FFFF01]}
COLOR_ENCODINGS = {
    "jpeg 2000 tiff": encode_tiff(
        COLOR, compression="jpeg2000", compressionargs={"reversible": True}
    ),
    "jp2": encode_image(create_image(0), "JPEG2000"),
    "float": encode_tiff((COLOR / 255).astype(np.float32), photometric="rgb"),
    "float to 255": encode_tiff(COLOR.astype(np.float32), photometric="rgb"),
    "imagej channels": encode_tiff(
        CHANNELS, imagej=True, metadata={"axes": "CYX", "mode": "composite"}
    ),
    "ome channels": encode_tiff(
        CHANNELS, ome=True, photometric="minisblack", metadata={"axes": "CYX"}
    ),
    "ome 16-bit bgr channels": encode_tiff(
        CHANNELS[::-1] * np.uint16(257),
        ome=True,
        photometric="minisblack",
        metadata={"axes": "CYX", "Channel": BGR_COLORS},
    ),
    "thumbnail first": encode_tiff_series([COLOR[::4, ::4], COLOR], ome=False),
    "half-size level": encode_tiff_series([COLOR, np.asarray(create_image(0).reduce(2))], ome=True),
}


@pytest.mark.parametrize("encoding", COLOR_ENCODINGS)
def test_color_encoding_gives_the_original_as_grain_and_as_field(encoding):
    assert np.array_equal(read_image_or_volume(COLOR_ENCODINGS[encoding]), COLOR)
    [(_, field)] = read_planes(("field", COLOR_ENCODINGS[encoding]))
    assert np.array_equal(field, COLOR)


def test_explicit_axes_turn_channels_into_planes():
    stack = read_image_or_volume(COLOR_ENCODINGS["imagej channels"], VolumeOptions("ZYX"))
    assert np.array_equal(stack.voxels, CHANNELS)


SERIES = {
    "ome, two sizes": ([COLOR, np.asarray(create_image(1, (30, 30)))], True),
    "ome, one size": ([COLOR, np.asarray(create_image(1))], True),
    "ome, smaller first": ([np.asarray(create_image(1, (30, 30))), COLOR], True),
    "plain, half size": ([COLOR, np.asarray(create_image(1, (24, 20)))], False),
}


@pytest.mark.parametrize("name", SERIES)
def test_multi_series_file_is_read_as_fields_but_not_as_a_grain(name):
    arrays, ome = SERIES[name]
    data = encode_tiff_series(arrays, ome, metadata={} if ome else None)
    fields = [image.tobytes() for _, image in read_planes(("fields", data))]
    assert fields == [array.tobytes() for array in arrays]
    with pytest.raises(UnreadableImageError, match="contains 2 images or stacks"):
        read_image_or_volume(data)


def test_each_stack_series_starts_its_own_focus_series():
    stacks = [STACK[:5], STACK[5:7, :30]]
    data = encode_tiff_series(stacks, ome=True, metadata={"axes": "ZYX"})
    planes = [plane for plane, _ in read_planes(("fields", data))]
    assert [index for index, plane in enumerate(planes) if not plane.continues_stack] == [0, 5]
    assert np.array_equal(planes[6].read().convert("L"), stacks[1][1])
    with pytest.raises(UnreadableImageError, match="contains 2 images or stacks"):
        read_image_or_volume(data)


def test_each_ome_series_has_its_own_scale():
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream, ome=True) as writer:
        for seed, scale in enumerate((0.25, 0.5)):
            writer.write(np.asarray(create_image(seed)), metadata={"PhysicalSizeX": scale})
    assert [plane.um_per_px for plane, _ in read_planes(("a", stream.getvalue()))] == [0.25, 0.5]


def test_subsampled_ycbcr_is_decoded():
    luma = np.arange(256, dtype=np.uint8).reshape(16, 16)
    blocks = luma.reshape(8, 2, 8, 2).swapaxes(1, 2).reshape(64, 4)
    strip = zlib.compress(np.hstack([blocks, np.full((64, 2), 128, np.uint8)]).tobytes())
    stream = io.BytesIO()
    options = {"photometric": "ycbcr", "compression": "zlib", "metadata": None}
    tifffile.imwrite(stream, iter([strip]), shape=(16, 16, 3), dtype=np.uint8, **options)
    stream.seek(0)
    with tifffile.TiffFile(stream) as file:
        file.pages.first.tags["YCbCrSubSampling"].overwrite((2, 2))
    assert np.array_equal(read_image(stream.getvalue()), np.dstack([luma] * 3))


def test_16_bit_cmyk_keeps_its_colors():
    stream = io.BytesIO()
    cmyk_values = np.asarray(create_image(0).convert("CMYK"), np.uint16) * 257
    tifffile.imwrite(stream, cmyk_values, photometric="separated")
    assert np.array_equal(read_image(stream.getvalue()), COLOR)
