"""Regions, pyramid levels and scales of slide files.

fixtures/mosaic.czi was written by Zeiss's pylibCZIrw 6, at 0.25 µm per pixel. Each of its two
scenes has two planes, `PATTERN` and `~PATTERN`, stored as a left and a right mosaic tile. The
second scene has a third tile at x=256. The first has a pyramid level of a quarter of the size,
filled with 7, whose directory entries were edited because that library writes no pyramids.
"""

import io
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from helpers.fields import encode_image
from helpers.slides import encode_lif, encode_tiff
from pollenlab.errors import UnreadableImageError
from pollenlab.io.bit_depth import PER_FILE_SCALING
from pollenlab.io.image import read_image
from pollenlab.io.slides.slide_file import open_scenes
from pollenlab.segmentation.reader import read_planes

CZI_PATH = Path(__file__).with_name("fixtures") / "mosaic.czi"
Y, X = np.mgrid[:96, :128]
PATTERN = np.dstack([X // 4 * 8, Y // 4 * 8, np.full_like(X, 40)]).astype(np.uint8)
REGION, EXPECTED_REGION = (30, 20, 100, 70), PATTERN[20:70, 30:100]
TILED = {"tile": (32, 32), "compression": "zlib"}
OME = {"ome": True, "photometric": "minisblack"}
ENCODERS = {
    "tiled BigTIFF": lambda: encode_tiff(PATTERN, bigtiff=True, **TILED),
    "striped": lambda: encode_tiff(PATTERN, rowsperstrip=8, compression="lzw"),
    "uncompressed": lambda: encode_tiff(PATTERN),
    "planar": lambda: encode_tiff(np.moveaxis(PATTERN, 2, 0), photometric="rgb", **TILED),
    "alpha": lambda: encode_tiff(np.dstack([PATTERN, X * 0 + 255]).astype(np.uint8), **TILED),
    "OME channels": lambda: encode_tiff(
        np.moveaxis(PATTERN, 2, 0), metadata={"axes": "CYX"}, **OME, **TILED
    ),
    "big-endian 16-bit": lambda: encode_tiff(PATTERN * np.uint16(257), byteorder=">"),
    "PNG": lambda: encode_image(Image.fromarray(PATTERN), format="PNG"),
    "CZI": CZI_PATH.read_bytes,
    "LIF": lambda: encode_lif({"field": ("YXS", PATTERN)}),
}


def encode_svs(reduced_values):
    """Return Aperio's layout: the full image, a thumbnail, a reduced level and a label."""
    description = (
        "Aperio Image Library v12\n128x96 [0,0 128x96] (32x32) RGB|AppMag = 20|MPP = 0.499"
    )
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream, shaped=False) as writer:
        writer.write(PATTERN, description=description, **TILED)
        writer.write(PATTERN[::8, ::8], description=description)
        writer.write(reduced_values, description=description, **TILED)
        writer.write(PATTERN[:90, :90], description="Aperio Image Library\nlabel", subfiletype=1)
    return stream.getvalue()


@pytest.mark.parametrize("is_upload", [False, True])
@pytest.mark.parametrize("format_name", ENCODERS)
def test_region_equals_the_written_pixels(format_name, is_upload, tmp_path):
    path = tmp_path / "slide"
    path.write_bytes(ENCODERS[format_name]())
    with open_scenes(path.read_bytes() if is_upload else path) as [scene, *_]:
        assert scene.size == (128, 96)
        region = scene.read_image(REGION, 0, PER_FILE_SCALING)
        assert scene.read_values(REGION, reduction=4).shape == (13, 18, 3)
    np.testing.assert_array_equal(region, EXPECTED_REGION)


@pytest.mark.parametrize(
    "content", [encode_svs(np.full((24, 32, 3), 7, np.uint8)), CZI_PATH], ids=["SVS", "CZI"]
)
def test_reduced_region_comes_from_the_pyramid_level(content):
    with open_scenes(content) as [scene, *_]:
        assert (scene.read_values(REGION, reduction=4) == 7).all()
        assert (scene.read_values(REGION, reduction=2)[..., 2] == 40).all()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (encode_svs(PATTERN[::4, ::4]), 0.499),
        (encode_tiff(PATTERN, ome=True, metadata={"PhysicalSizeX": 0.3}), 0.3),
        (encode_tiff(PATTERN, resolution=(25_000, 25_000), resolutionunit="centimeter"), 0.4),
        (CZI_PATH, 0.25),
        (encode_lif({"field": ("YXS", PATTERN)}, um_per_px=0.6), 0.6),
    ],
    ids=["SVS", "OME", "resolution tags", "CZI", "LIF"],
)
def test_scale_is_read_from_metadata(content, expected):
    with open_scenes(content) as [scene, *_]:
        assert scene.um_per_px == pytest.approx(expected)


def test_svs_thumbnail_and_label_are_not_scenes():
    with open_scenes(encode_svs(PATTERN[::4, ::4])) as scenes:
        assert len(scenes) == 1


def test_unscanned_czi_region_is_black():
    with open_scenes(CZI_PATH) as [_, scene]:
        np.testing.assert_array_equal(scene.read_values((150, 0, 200, 9)), np.zeros((9, 50, 3)))


def test_czi_scenes_and_planes_are_read_as_fields():
    planes = list(read_planes(("a.czi", CZI_PATH)))
    assert [plane.file for plane, _ in planes] == 2 * ["a.czi, scene 1"] + 2 * ["a.czi, scene 2"]
    assert [plane.continues_stack for plane, _ in planes] == [False, True, False, True]
    np.testing.assert_array_equal(planes[3][0].read().crop((0, 0, 128, 96)), ~PATTERN)


@pytest.mark.parametrize(("merged_name", "scene_count"), [("Scan_Merged", 1), ("Other", 3)])
def test_lif_tiles_are_omitted_beside_their_merged_copy(merged_name, scene_count):
    images = {"Scan": ("MYXS", np.stack([PATTERN, PATTERN])), merged_name: ("YXS", PATTERN)}
    with open_scenes(encode_lif(images)) as scenes:
        assert len(scenes) == scene_count


def test_time_series_is_skipped():
    content = encode_lif({"movie": ("TYX", np.moveaxis(PATTERN, 2, 0))})
    [skipped] = read_planes(("a.lif", content))
    assert "T=3" in skipped.reason


@pytest.mark.parametrize(
    "content",
    [CZI_PATH.read_bytes()[:900], ENCODERS["LIF"]()[:-900], b"\xda\xce\xbe\x0a" + bytes(200)],
    ids=["CZI", "LIF", "ND2"],
)
def test_truncated_vendor_file_is_skipped(content):
    [skipped] = read_planes(("slide", content))
    assert skipped.file == "slide"
    assert skipped.reason


def test_missing_reader_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "czifile", None)
    [skipped] = read_planes(("a.czi", CZI_PATH))
    assert "pollenlab[slides]" in skipped.reason


def test_vendor_file_is_not_read_as_a_crop():
    with pytest.raises(UnreadableImageError, match="CZI"):
        read_image(CZI_PATH)
