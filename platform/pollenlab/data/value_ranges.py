"""Infer the common bit depth of a dataset or sample whose files have none in their metadata."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from pollenlab.data.volumes import decode_npy
from pollenlab.errors import UnreadableImageError
from pollenlab.io import (
    NPY_MAGIC,
    TIFF_MAGIC_NUMBERS,
    HighBitDepthPixels,
    IntensityExtent,
    ValueRange,
    ValueRanges,
    decode_image,
    get_high_bit_depth_codec,
    is_image,
    iterate_high_bit_depth_pixels,
    list_directory,
    list_series,
    open_source,
    open_tiff,
    read_header,
)
from pollenlab.system import map_batches


def find_value_ranges(
    sources: Iterable[Path | bytes], preferred: Sequence[ValueRange] = ()
) -> ValueRanges:
    """Return the value ranges of `sources`: files, their bytes, or directories of planes.

    A range of `preferred`, such as that of a model's training data, is used if it is compatible.
    """
    extents = chain.from_iterable(measure_extents(sources).values())
    return ValueRanges.from_extents(extents, preferred)


def measure_extents(sources: Iterable[Path | bytes]) -> dict[Path | bytes, list[IntensityExtent]]:
    """Return the extents of the planes of each of `sources` that has over 8 bits.

    Planes with a bit depth in their metadata have none. Of other files only the header is read.
    Unreadable files are ignored: they are reported when they are decoded.
    """
    unique_sources = list(dict.fromkeys(sources))
    source_extents = chain.from_iterable(
        map_batches(_measure_batch, unique_sources, "Reading bit depths", 32)
    )
    return {
        source: extents
        for source, extents in zip(unique_sources, source_extents, strict=True)
        if extents is not None
    }


def _measure_batch(sources: Sequence[Path | bytes]) -> list[list[IntensityExtent] | None]:
    return [_measure_source(source) for source in sources]


def _measure_source(source: Path | bytes) -> list[IntensityExtent] | None:
    with suppress(UnreadableImageError, OSError):
        extents = [
            None if pixels.has_valid_depth() else pixels.measure_extent()
            for pixels in _iterate_high_bit_depth_pixels(source)
        ]
        if extents:
            return list(filter(None, extents))
    return None


def _iterate_high_bit_depth_pixels(source: Path | bytes) -> Iterator[HighBitDepthPixels]:
    if isinstance(source, Path) and source.is_dir():
        for file in list_directory(source):
            if is_image(file) and file.is_file():
                yield from (
                    replace(plane, is_stack=True) for plane in _iterate_high_bit_depth_pixels(file)
                )
        return
    with open_source(source) as stream:
        header = read_header(stream)
        if header.startswith(TIFF_MAGIC_NUMBERS):
            with open_tiff(stream) as file:
                for series in list_series(file):
                    yield from iterate_high_bit_depth_pixels(series)
        elif header.startswith(NPY_MAGIC):
            if isinstance(array := decode_npy(stream), HighBitDepthPixels):
                yield array
        elif get_high_bit_depth_codec(header) and isinstance(
            image := decode_image(source), HighBitDepthPixels
        ):
            yield image
