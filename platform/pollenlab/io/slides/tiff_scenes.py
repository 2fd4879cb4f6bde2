"""Read regions of a tiled, striped or pyramidal TIFF, which includes OME-TIFF, SVS and NDPI."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pollenlab.io.limits import MAX_DECODED_BYTES
from pollenlab.io.slides.scene import (
    DECODED_SIZE_MESSAGE,
    Level,
    Region,
    Scene,
    describe_unsupported_axes,
    merge_channels,
)
from pollenlab.io.tiff import is_gray_or_rgb
from pollenlab.io.tiff_metadata import read_channel_order, read_voxel_size, read_white_level
from pollenlab.io.tiff_preview_detection import PREVIEW_NAMES
from pollenlab.io.tiff_series import open_tiff

_ASPECT_RATIO_TOLERANCE = 0.002


@contextmanager
def open_tiff_scenes(stream: BinaryIO) -> Iterator[list[Scene]]:
    """Yield a scene for each series of `stream`, except labels and previews. No pixel is read."""
    with open_tiff(stream) as file:
        largest = max(file.series, key=lambda series: math.prod(_get_size(series)))
        yield [
            _build_scene(stream, file, index)
            for index, series in enumerate(file.series)
            if not _is_preview(series, largest)
        ]


def _get_size(series: Any) -> tuple[int, int]:
    return series.keyframe.imagewidth, series.keyframe.imagelength


def _is_preview(series: Any, largest: Any) -> bool:
    """Return whether `series` is tagged as a preview, or is a reduction of `largest`."""
    (width, height), (full_width, full_height) = _get_size(series), _get_size(largest)
    if series is largest:
        return False
    if series.keyframe.is_reduced or series.name.lower().removesuffix(" image") in PREVIEW_NAMES:
        return True
    if width == full_width:
        return False
    return series.kind != "ome" and math.isclose(
        width / full_width, height / full_height, rel_tol=_ASPECT_RATIO_TOLERANCE
    )


def _build_scene(stream: BinaryIO, file: Any, index: int) -> Scene:
    series = file.series[index]
    page, sizes = series.keyframe, dict(zip(series.axes, series.shape, strict=True))
    channel_order = read_channel_order(file, index)
    return Scene(
        levels=[
            Level(_get_size(level), _LevelReader(stream, level, channel_order).read)
            for level in series.levels
        ],
        um_per_px=_read_scale(file, index),
        plane_count=sizes.get("Z", 1),
        white_level=read_white_level(file, page, index),
        unsupported_reason=describe_unsupported_axes(sizes) or _describe_unsupported_pixels(series),
        is_photograph="Model" in page.tags and not page.is_tiled and not series.is_pyramidal,
    )


def _read_scale(file: Any, index: int) -> float | None:
    """Return the scale in an OME or ImageJ header, a scanner's metadata or the resolution tags."""
    series = file.series[index]
    if um_per_px := read_voxel_size(file, index)[2] or (series.mpp and series.mpp[0]):
        return float(um_per_px)
    pixels_per_um = series.keyframe.get_resolution(unit="micrometer")[0]
    return 1 / pixels_per_um if pixels_per_um else None


def _describe_unsupported_pixels(series: Any) -> str | None:
    page = series.keyframe
    if None in series.pages:
        return "some of its planes are missing"
    if not is_gray_or_rgb(page):
        return f"its colour space is {page.photometric.name}. Save the scan as RGB or grey"
    chunk_bytes = math.prod(page.chunks) * page.dtype.itemsize
    if series.dataoffset is None and chunk_bytes > MAX_DECODED_BYTES:
        return DECODED_SIZE_MESSAGE
    return None


class _LevelReader:
    """Reads regions of one pyramid level, which is a series of tifffile."""

    def __init__(self, stream: BinaryIO, series: Any, channel_order: list[int]) -> None:
        self._stream = stream
        self._series = series
        self._channel_order = channel_order
        self._band: tuple[tuple[int, int, int], NDArray[Any]] | None = None

    def read(self, region: Region, plane: int) -> NDArray[Any]:
        left, top, right, bottom = region
        page = self._series.keyframe
        band_bytes = page.nbytes * (bottom - top) / page.imagelength
        if page.is_tiled or self._series.dataoffset is not None or band_bytes > MAX_DECODED_BYTES:
            return self._decode(region, plane)
        # A strip spans the image, so the regions of one row share one decoded band.
        key = top, bottom, plane
        if self._band is None or self._band[0] != key:
            self._band = None
            self._band = key, self._decode((0, top, page.imagewidth, bottom), plane)
        return self._band[1][:, left:right].copy()

    def _decode(self, region: Region, plane: int) -> NDArray[Any]:
        left, top, right, bottom = region
        series = self._series
        slices = {"C": np.s_[:], "Y": np.s_[top:bottom], "X": np.s_[left:right], "S": np.s_[:]}
        selection = tuple(slices.get(axis, plane if axis == "Z" else 0) for axis in series.axes)
        if series.dataoffset is None:
            values = self._zarr_array[selection]
        else:
            values = np.array(self._map_array()[selection], series.dtype)
        axes = [axis for axis in series.axes if axis in slices]
        return merge_channels(values, axes, self._channel_order)

    @cached_property
    def _zarr_array(self) -> Any:
        import zarr

        return zarr.open(self._series.aszarr(level=0), mode="r")

    def _map_array(self) -> NDArray[Any]:
        """Return uncompressed pixels as a new mapping, whose pages are released with it."""
        series = self._series
        dtype = series.dtype.newbyteorder(series.parent.byteorder)
        if isinstance(self._stream, io.BytesIO):
            return np.ndarray(series.shape, dtype, self._stream.getvalue(), series.dataoffset)
        return np.memmap(self._stream, dtype, "r", series.dataoffset, series.shape)
