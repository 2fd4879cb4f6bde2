"""Read the voxel size, bit depth and channel order from TIFF tags and OME or ImageJ headers."""

from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

import numpy as np

UM_PER_INCH = 25_400
_UM_PER_UNIT = {"nm": 1e-3, "um": 1, "μm": 1, "\\u00b5m": 1, "micron": 1, "mm": 1e3, "cm": 1e4}


def _find_ome_pixels(tiff: Any, image_index: int) -> ElementTree.Element | None:
    if tiff.is_ome:
        with suppress(ElementTree.ParseError, IndexError):
            return ElementTree.fromstring(tiff.ome_metadata).findall(".//{*}Pixels")[image_index]
    return None


def read_voxel_size(tiff: Any, image_index: int = 0) -> list[float]:
    """Return micrometres along z, y and x of the image `image_index`: 0 where it is unknown."""
    sizes: list[tuple[Any, Any]] = [(0, "")] * 3
    if (pixels := _find_ome_pixels(tiff, image_index)) is not None:
        names = [f"PhysicalSize{axis}" for axis in "ZYX"]
        sizes = [(pixels.get(name, 0), pixels.get(f"{name}Unit", "um")) for name in names]
    elif tiff.is_imagej:
        header, (x, y) = tiff.imagej_metadata, tiff.pages.first.resolution
        unit = header.get("unit")
        sizes = [(header.get("spacing", 0), header.get("zunit", unit))]
        sizes += [(1 / y if y else 0, header.get("yunit", unit)), (1 / x if x else 0, unit)]
    return [
        abs(float(size)) * _UM_PER_UNIT.get(str(unit).casefold().removesuffix("s"), 0)
        for size, unit in sizes
    ]


def read_white_level(tiff: Any, page: Any, image_index: int) -> float | None:
    """Return the highest value of the bit depth in the metadata of `page` of `image_index`.

    A depth equal to that of the sample type gives None: writers record it regardless of the camera.
    """
    if page.dtype.kind != "u":
        return None
    depths = [page.bitspersample]
    if (pixels := _find_ome_pixels(tiff, image_index)) is not None:
        depths.append(pixels.get("SignificantBits"))
    if isinstance(header := page.tags.valueof("MicroManagerMetadata"), dict):
        depths.append(header.get("BitDepth"))
    # Some writers record the image's maximum, which is not a bit depth.
    max_value = int(np.max(page.tags.valueof("MaxSampleValue", 0)))
    if (max_value + 1).bit_count() == 1:
        depths.append(max_value.bit_length())
    bit_counts = (int(depth) for depth in depths if str(depth).isdecimal())
    return next((2.0**bits - 1 for bits in bit_counts if 8 <= bits < 8 * page.dtype.itemsize), None)


def read_channel_order(tiff: Any, image_index: int) -> list[int]:
    """Return the indices of the red, green and blue channel of the image `image_index`."""
    colors: list[Any] = []
    if (pixels := _find_ome_pixels(tiff, image_index)) is not None:
        packed = [int(channel.get("Color", -1)) for channel in pixels.findall("{*}Channel")]
        colors = [[rgba >> shift & 255 for shift in (24, 16, 8)] for rgba in packed]
    elif tiff.is_imagej:
        colors = [np.reshape(table, (3, -1))[:, -1] for table in _get_lookup_tables(tiff)]
    primaries = [int(np.argmax(color)) for color in colors]
    return np.argsort(primaries).tolist() if sorted(primaries) == [0, 1, 2] else [0, 1, 2]


def _get_lookup_tables(tiff: Any) -> list[Any]:
    tables = tiff.imagej_metadata.get("LUTs", [])
    return tables if isinstance(tables, list) else []
