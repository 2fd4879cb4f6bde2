"""Oversized or corrupted input raises `PollenlabError`, and no other exception."""

import io
import json
import struct
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
import tifffile
from hypothesis import given, settings, strategies as st

from helpers.encoders import (
    encode_image,
    encode_npy,
    encode_tiff,
    encode_zip,
)
from helpers.factories import create_image, write_images
from pollenlab import PollenlabError
from pollenlab.data.grain_image import read_image_or_volume
from pollenlab.data.manifest import read_manifest
from pollenlab.honey.rules.catalog import BUILTIN_RULES_PATH, RuleCatalog
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.io import tiff_series
from pollenlab.io.archive import extract_zip
from pollenlab.io.skipped_files import SkippedFile
from pollenlab.io.table_reader import read_table
from pollenlab.recipes import find_recipe
from pollenlab.segmentation.reader import read_planes
from pollenlab.settings import read_settings

STACK = np.random.default_rng(0).integers(0, 256, (5, 12, 12), np.uint8)


def test_workbook_with_distant_cell_is_refused(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(("taxon", "count"))
    workbook.active["XFD1048576"] = "x"
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(PollenlabError, match="column XFD and row 1048576"):
        read_table(tmp_path / "a.xlsx", {"taxon": ()}, ["taxon"])


def test_workbook_over_the_uncompressed_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("pollenlab.io.workbook.MAX_UNPACKED_BYTES", 2 * 10**6)
    (tmp_path / "a.xlsx").write_bytes(encode_zip({"xl/sharedStrings.xml": bytes(3 * 10**6)}))
    with pytest.raises(PollenlabError, match="limit of 2 MB"):
        read_table(tmp_path / "a.xlsx", {"taxon": ()}, ["taxon"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", "#" * 1_000_001, "limit of 1 MB"),
        ("a.json", "[" * 100_000, "cannot be read"),
        ("a.toml", "a = " + "[" * 100_000, "cannot be read"),
        ("a.yaml", "a: " + "[" * 900, "cannot be read"),
        ("a.toml", "[settings]\nseed = 1", "'settings' is nested"),
        (
            "a.yaml",
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99)),
            "is nested",
        ),
    ],
    ids=range(6),
)
def test_oversized_or_nested_config_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(PollenlabError, match=message):
        read_settings(tmp_path / name, [])


def test_tiff_with_cyclic_page_chain_is_refused():
    content = bytearray(encode_tiff(np.zeros((150, 8, 8), np.uint8)))
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        len(file.pages)
        struct.pack_into("<I", content, file.pages.next_page_offset, file.pages.first.offset)
    with pytest.raises(PollenlabError, match="the file is truncated"):
        read_image_or_volume(bytes(content))
    assert [type(result) for result in read_planes(("a", bytes(content)))] == [SkippedFile]


def test_tiff_over_the_page_limit_is_refused(monkeypatch):
    monkeypatch.setattr(tiff_series, "MAX_PAGES", 4)
    with pytest.raises(PollenlabError, match="limit of 4 pages"):
        read_image_or_volume(encode_tiff(STACK))


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"compression": "zlib"}])
def test_truncated_stack_is_never_read_partially(options):
    intact_content = encode_tiff(STACK, **options)
    for end in range(0, len(intact_content), 7):
        with suppress(PollenlabError):
            assert np.array_equal(read_image_or_volume(intact_content[:end]).voxels, STACK)


def test_ome_header_cannot_reference_another_file(tmp_path):
    tifffile.imwrite(tmp_path / "other.tif", STACK, ome=True, metadata={"UUID": "urn:uuid:2"})
    header = """<?xml version="1.0"?><OME UUID="urn:uuid:1"><Image ID="Image:0">
    <Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint8" SizeX="12" SizeY="12" SizeZ="5"
    SizeC="1" SizeT="1"><TiffData PlaneCount="5"><UUID FileName="other.tif">urn:uuid:2</UUID>
    </TiffData></Pixels></Image></OME>"""
    tifffile.imwrite(tmp_path / "a.tif", STACK // 2, description=header, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        assert file.series[0][1].parent.filename == "other.tif"
    assert np.array_equal(read_image_or_volume(tmp_path / "a.tif").voxels, STACK // 2)


def test_field_planes_apply_the_photometric_interpretation():
    def read_first_plane(content):
        return np.asarray(next(read_planes(("a", content)))[1])

    colormap = np.tile(np.arange(256, dtype=np.uint16)[::-1] * 257, (3, 1))
    assert np.array_equal(
        read_first_plane(encode_tiff(~STACK, photometric="miniswhite")),
        read_first_plane(encode_tiff(STACK)),
    )
    assert np.array_equal(
        read_first_plane(encode_tiff(~STACK, colormap=colormap)),
        read_first_plane(encode_tiff(STACK)),
    )


_VOC = (
    b"<annotation><filename>a.png</filename><object><name>Erica</name><bndbox><xmin>1</xmin>"
    b"<ymin>2</ymin><xmax>21</xmax><ymax>22</ymax></bndbox></object></annotation>"
)
_LABELME = {"imagePath": "a.png", "shapes": [{"label": "Erica", "points": [[1, 2], [21, 22]]}]}
_COCO = {
    "images": [{"id": 1, "file_name": "a.png", "width": 48, "height": 40}],
    "categories": [{"id": 1, "name": "Erica"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 2, 20, 20]}],
}


def read_as_field_and_grain(path):
    list(read_planes(("a", path)))
    read_image_or_volume(path)


def read_config(path):
    find_recipe("frozen").parse_settings(read_settings(path, []))


def read_parent_manifest(path):
    read_manifest(path.parent)


READERS = {
    "b.png": (encode_image(create_image(0), "PNG"), read_as_field_and_grain),
    "b.jpg": (encode_image(create_image(0), "JPEG"), read_as_field_and_grain),
    "b.npy": (encode_npy(STACK), read_as_field_and_grain),
    "16-bit.tif": (encode_tiff(STACK[0].astype(np.uint16)), read_as_field_and_grain),
    "imagej.tif": (
        encode_tiff(STACK, imagej=True, metadata={"axes": "ZYX", "unit": "um"}),
        read_as_field_and_grain,
    ),
    "ome.tif": (
        encode_tiff(STACK, ome=True, metadata={"UUID": "urn:uuid:1", "PhysicalSizeX": 1}),
        read_as_field_and_grain,
    ),
    "labels.csv": (
        b'file;label;slide;um_per_px\r\na.png;"Erica";s1;0,25\r\n',
        read_parent_manifest,
    ),
    "boxes.csv": (b"file,x,y,w,h,label\na.png,1,2,20,20,Erica\n", read_parent_manifest),
    "coco.json": (json.dumps(_COCO).encode(), read_parent_manifest),
    "a.xml": (_VOC, read_parent_manifest),
    "a.json": (json.dumps(_LABELME).encode(), read_parent_manifest),
    "a.txt": (b"0 0.5 0.5 0.4 0.4\n1 0.1 0.1 0.3 0.1 0.3 0.4\n", read_parent_manifest),
    "taxa.csv": (
        b"taxon,synonyms,nectar\nNovia,Nova; Novum,yes\n",
        lambda p: TaxonTable.load(p.parent),
    ),
    "rules.toml": (BUILTIN_RULES_PATH.read_bytes(), lambda path: RuleCatalog.load(path.parent)),
    "a.yaml": (b"seed: 1\nstages: [2, 4]\nridge: 1e-2\n", read_config),
    "a.zip": (encode_zip({"a/b.png": b"12"}), lambda p: extract_zip("a", p.read_bytes(), p.parent)),
}
_REPLACEMENTS = b"", b"\0", b"\xff\xff", b'"', b"\n", b"-", b",", b"[", b"9" * 30, b"1e999", b"nan"
_EDITS = st.tuples(
    st.floats(0, 1), st.integers(0, 3), st.sampled_from(_REPLACEMENTS) | st.binary(max_size=2)
)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", READERS)
@settings(max_examples=40)
@given(edits=st.lists(_EDITS, min_size=1, max_size=3), keeps_length=st.booleans())
def test_corrupted_file_is_read_or_raises_pollenlab_error(
    tmp_path_factory, name, edits, keeps_length
):
    intact_content, read = READERS[name]
    content = bytearray(intact_content)
    for position, deleted_count, replacement in edits:
        offset = int(position * len(content))
        content[offset : offset + (len(replacement) if keeps_length else deleted_count)] = (
            replacement
        )
    directory = write_images(tmp_path_factory.mktemp("damaged"), ["a.png"])
    (directory / name).write_bytes(content)
    with suppress(PollenlabError):
        read(directory / name)


@pytest.mark.parametrize("name", READERS)
def test_intact_file_is_read(tmp_path, name):
    intact_content, read = READERS[name]
    (write_images(tmp_path, ["a.png"]) / name).write_bytes(intact_content)
    read(tmp_path / name)
