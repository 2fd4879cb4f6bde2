"""Tiled detection, on simulated scans that are long and narrow so that they are quick."""

import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageFilter

from helpers.fields import draw_discs, encode_image, simulate_camera
from helpers.slides import encode_tiff
from pollenlab import PollenlabError
from pollenlab.segmentation.decoding import DetectedBoxes
from pollenlab.segmentation.grain_detector import (
    PRETRAINED_DIRECTORY,
    DetectorSettings,
    GrainDetector,
)
from pollenlab.segmentation.input_type import check_crops
from pollenlab.segmentation.pipeline import segment_fields
from pollenlab.segmentation.reader import is_scan

SIZE = (12_000, 480)
SEAM_DISCS = [(2000, 70, 40), (1990, 180, 40), (2003, 290, 40), (2030, 400, 40)]
DISCS = [*SEAM_DISCS, (11_000, 240, 40)]
TILED = {"tile": (256, 256), "compression": "zstd"}


def draw_scan(discs=DISCS, size=SIZE):
    """Return noiseless glass, with the camera simulated only in the columns around `discs`."""
    scan = draw_discs(discs, size)
    for x in {round(x, -2) for x, _, _ in discs}:
        scan.paste(simulate_camera(scan.crop((x - 150, 0, x + 150, size[1]))), (x - 150, 0))
    return np.asarray(scan)


def segment_content(content):
    # Drawn discs may score near the default threshold, which these tests are not about.
    detector = GrainDetector(PRETRAINED_DIRECTORY, DetectorSettings(grain_threshold=0.3))
    return list(segment_fields([("scan", content)], detector=detector))


def assert_each_disc_counts_once(tiles, discs):
    centers = np.array(
        [
            np.add(tile.scan_origin, (grain.x + grain.w / 2, grain.y + grain.h / 2))
            for tile in tiles
            for grain in tile.grains
        ]
    )
    assert len(centers) == len(discs)
    for x, y, _ in discs:
        assert np.linalg.norm(centers - (x, y), axis=1).min() < 8


@pytest.fixture(scope="module")
def tiles():
    metadata = {"PhysicalSizeX": 0.4}
    return segment_content(encode_tiff(draw_scan(), ome=True, metadata=metadata, **TILED))


def test_grain_on_a_seam_counts_once(tiles):
    assert_each_disc_counts_once(tiles, DISCS)


def test_grain_on_a_seam_is_cropped_whole(tiles):
    grains = [grain for tile in tiles for grain in tile.grains]
    assert not any(grain.is_cut for grain in grains)
    assert min(grain.crop.width for grain in grains) > 70


def test_neighbor_tile_lists_a_seam_grain_as_an_edge_object(tiles):
    assert sum(len(tile.edge_objects) for tile in tiles) == len(SEAM_DISCS)


def test_bare_glass_gives_no_tile(tiles):
    assert [tile.scan_origin for tile in tiles] == [(0, 0), (2000, 0), (10_000, 0)]


def test_tiles_have_the_scale_of_the_file(tiles):
    assert {tile.um_per_px for tile in tiles} == {0.4}


def test_grain_on_a_corner_of_four_tiles_counts_once():
    discs = [(2000, 1002, 40)]
    tiles = segment_content(encode_tiff(draw_scan(discs, (10_000, 2004)), **TILED))
    assert len(tiles) == 4
    assert_each_disc_counts_once(tiles, discs)


def test_12_bit_scan_gives_the_same_grains():
    content = encode_tiff(draw_scan(DISCS[-1:]) * np.uint16(16), compression="zstd")
    assert_each_disc_counts_once(segment_content(content), DISCS[-1:])


def test_focal_planes_count_once_at_the_sharpest():
    sharp = draw_scan(DISCS[-1:])
    blurred = np.asarray(Image.fromarray(sharp).filter(ImageFilter.BoxBlur(5)))
    content = encode_tiff(np.stack([blurred, sharp]), metadata={"axes": "ZYXS"}, **TILED)
    [tile] = segment_content(content)
    assert [grain.plane for grain in tile.grains] == [1]


def test_copy_of_a_scan_is_skipped():
    content = encode_tiff(draw_scan(DISCS[-1:]))
    _, skipped = segment_fields([("first", content), ("second", content)])
    assert "copy of first" in skipped.reason


def test_sample_lookup_gets_digests_of_tiles_and_photographs():
    sources = [
        ("photograph", encode_image(draw_discs([(100, 100, 40)], (300, 200)))),
        ("scan", encode_tiff(draw_scan(DISCS[-1:]))),
    ]
    lookups = []
    no_objects = DetectedBoxes(np.zeros((0, 4)), np.zeros(0), np.zeros(0))

    def find_previous_fields(digests):
        lookups.append(digests)
        return []

    results = segment_fields(
        sources, imported_boxes=lambda *_: no_objects, find_previous_fields=find_previous_fields
    )
    digests = {result.digest for result in results}
    assert len(digests) == 2
    assert lookups == [digests]


def test_damaged_tile_of_a_pyramid_loses_no_other_tile():
    pixels, stream = draw_scan(), io.BytesIO()
    with tifffile.TiffWriter(stream) as writer:
        writer.write(pixels, subifds=1, **TILED)
        writer.write(pixels[::4, ::4], subfiletype=1, **TILED)
    content = bytearray(stream.getvalue())
    offset = tifffile.TiffFile(io.BytesIO(content)).pages.first.dataoffsets[2000 // 256]
    content[offset : offset + 16] = bytes(16)
    *skipped, tile = segment_content(bytes(content))
    assert [entry.file for entry in skipped] == ["scan, tile at 0, 0", "scan, tile at 2000, 0"]
    assert_each_disc_counts_once([tile], DISCS[-1:])


def test_blank_scan_is_skipped():
    [skipped] = segment_content(encode_tiff(np.full(SIZE, 230, np.uint8)))
    assert "bare glass" in skipped.reason


def test_oversized_png_is_skipped_without_decoding():
    png = encode_image(Image.new("RGB", (8, 8)), format="PNG")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + png[24:29]
    [skipped] = segment_content(
        png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    )
    assert "175 megapixels" in skipped.reason


@pytest.mark.parametrize(("tags", "expected"), [({}, True), ({272: "camera model"}, False)])
def test_camera_photograph_is_not_a_scan(tags, expected):
    exif = Image.Exif()
    exif.update(tags)
    content = encode_image(Image.new("L", SIZE), format="JPEG", exif=exif)
    assert is_scan(("image", content)) is expected


def test_scan_is_refused_as_a_crop():
    with pytest.raises(PollenlabError, match="whole fields"):
        check_crops([("scan", encode_tiff(np.zeros(SIZE, np.uint8)))])
