"""Decoding single images to 8-bit RGB."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from hypothesis import given, strategies as st
from PIL import Image

from helpers.encoders import (
    encode_image,
    encode_tiff,
    scale_to_12_bits,
)
from helpers.factories import create_image
from pollenlab.errors import UnreadableImageError
from pollenlab.io.image import read_image

COLOR = np.asarray(create_image(0))
GRAY = np.asarray(create_image(0).convert("L"))


def encode_png_with_size(size):
    """Return a small PNG whose header declares `size` by `size` pixels."""
    content = bytearray(encode_image(create_image(0)))
    struct.pack_into(">II", content, 16, size, size)
    struct.pack_into(">I", content, 29, zlib.crc32(content[12:29]))
    return bytes(content)


@pytest.mark.parametrize(
    "data",
    [
        encode_image(create_image(0), "PNG"),
        encode_image(create_image(0), "BMP"),
        encode_image(create_image(0), "TIFF", compression="tiff_lzw"),
        encode_image(create_image(0).convert("RGBA"), "TIFF"),
        encode_image(Image.fromarray(np.dstack([COLOR, 0 * GRAY])), "PNG"),
        encode_tiff(COLOR.astype(np.uint16) * 257),
        encode_tiff(scale_to_12_bits(COLOR), compression="lzw"),
        encode_tiff(
            np.moveaxis(scale_to_12_bits(COLOR), 2, 0),
            photometric="rgb",
            planarconfig="separate",
            metadata=None,
        ),
        encode_tiff(np.dstack([scale_to_12_bits(COLOR), 0 * GRAY + np.uint16(65535)])),
        bytes(imagecodecs.png_encode(scale_to_12_bits(COLOR))),
        encode_image(
            create_image(0), "TIFF", save_all=True, append_images=[create_image(0, (12, 10))]
        ),
    ],
    ids=lambda data: "",
)
def test_color_encodings_decode_to_the_same_pixels(data):
    assert np.array_equal(read_image(data), COLOR)


@pytest.mark.parametrize(
    "data",
    [
        encode_image(Image.fromarray(GRAY), "PNG"),
        encode_image(Image.fromarray(GRAY).convert("P"), "PNG"),
        encode_image(Image.fromarray(GRAY).convert("LA"), "PNG"),
        encode_image(Image.fromarray(GRAY.astype(np.uint16) * 257), "PNG"),
        encode_tiff(scale_to_12_bits(GRAY), byteorder=">"),
        encode_tiff(255 - GRAY, photometric="miniswhite"),
        encode_tiff(65535 - GRAY.astype(np.uint16) * 257, photometric="miniswhite"),
        encode_tiff(GRAY.astype(np.float32) / 255),
    ],
    ids=lambda data: "",
)
def test_gray_encodings_decode_to_the_same_pixels(data):
    assert np.array_equal(read_image(data), np.dstack([GRAY] * 3))


@pytest.mark.parametrize("image_format", ["PNG", "TIFF", "JPEG", "12-bit TIFF"])
def test_exif_rotation_is_applied_once(image_format):
    exif = Image.Exif()
    exif[274] = 6
    rotated = np.rot90(COLOR)
    if image_format == "12-bit TIFF":
        data = encode_tiff(scale_to_12_bits(rotated), extratags=[(274, "H", 1, 6)])
    else:
        data = encode_image(Image.fromarray(rotated), image_format, exif=exif)
    tolerance = 15 if image_format == "JPEG" else 0
    assert np.abs(np.asarray(read_image(data), int) - COLOR).mean() <= tolerance


def test_transparent_pixels_become_white():
    alpha = np.full_like(GRAY, 255)
    alpha[:5] = 0
    pixels = np.asarray(read_image(encode_image(Image.fromarray(np.dstack([COLOR, alpha])), "PNG")))
    assert (pixels[:5] == 255).all()
    assert np.array_equal(pixels[5:], COLOR[5:])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"plain text", "not a readable"),
        (encode_image(create_image(0, (200, 200)), "JPEG")[:2000], "truncated"),
        (encode_image(create_image(0, (4, 4)), "PNG"), "4 x 4"),
        (encode_png_with_size(10_000), "megapixels"),
        (encode_png_with_size(20_000), "megapixels"),
        (encode_tiff(np.stack([GRAY] * 3), photometric="minisblack"), "stack"),
        (encode_tiff(np.stack([GRAY] * 5), imagej=True, truncate=True), "stack"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_raises_with_its_reason(data, reason):
    with pytest.raises(UnreadableImageError, match=reason):
        read_image(data)


@given(st.sampled_from(["PNG", "JPEG", "BMP", "TIFF"]), st.integers(0, 400), st.binary(max_size=8))
def test_corrupted_file_decodes_or_raises_unreadable_image_error(image_format, offset, replacement):
    data = encode_image(create_image(0), image_format)
    try:
        outcome = read_image(data[:offset] + replacement + data[offset + 4 :]).mode
    except UnreadableImageError as error:
        outcome = "error with reason" if str(error) else "empty error"
    assert outcome in ("RGB", "error with reason")


def test_hot_pixel_does_not_darken_12_bit_image():
    values = scale_to_12_bits(GRAY)
    values[0, 0] = 65535
    assert np.array_equal(np.asarray(read_image(encode_tiff(values)))[1:, :, 0], GRAY[1:])
