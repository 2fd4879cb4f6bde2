"""Open a TIFF within limits, and list the images and stacks that it contains."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from pollenlab.errors import UnreadableImageError
from pollenlab.io.tiff_preview_detection import is_preview

TIFF_MAGIC_NUMBERS = (b"II", b"MM")
MAX_PAGES = 20_000

# A damaged file is reported once, as a skipped file, so tifffile's warnings are redundant.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


@dataclass(frozen=True, eq=False)
class TiffSeries:
    """One image or stack of an open TIFF.

    Attributes:
        tiff: The `tifffile.TiffFile`.
        keyframe: The page whose tags apply to all `pages`.
        pages: Its pages.
        axes: One of tifffile's letters for each axis of `shape`.
        shape: The shape of all its values.
        index: Its position among tifffile's series.
        source: tifffile's series. None if the pages were written one by one.
    """

    tiff: Any
    keyframe: Any
    pages: Sequence[Any]
    axes: str
    shape: tuple[int, ...]
    index: int = 0
    source: Any = None

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of a page."""
        return self.keyframe.imagewidth, self.keyframe.imagelength

    @property
    def has_page_per_plane(self) -> bool:
        """Whether each plane is one page. False if planes share a page header, or span pages."""
        page_axes = self.keyframe.axes
        is_complete = len(self.pages) * self.keyframe.size == math.prod(self.shape)
        return bool(is_complete and self.axes.endswith(page_axes) and "Z" not in page_axes)


@contextmanager
def open_tiff(stream: BinaryIO) -> Iterator[Any]:
    """Yield `stream` as a `tifffile.TiffFile`.

    Raises:
        UnreadableImageError: The file is truncated, which tifffile only logs, or it has over
            `MAX_PAGES` pages, as a cycle of pages does.
    """
    import tifffile

    stream.seek(0)
    # An OME header may refer to other files at any path.
    with tifffile.TiffFile(stream, _multifile=False) as tiff:
        with suppress(IndexError):
            tiff.pages[MAX_PAGES]
            raise UnreadableImageError(f"it has more than the limit of {MAX_PAGES:,} pages")
        if _is_truncated(tiff):
            raise UnreadableImageError("the file is truncated")
        yield tiff


def _is_truncated(tiff: Any) -> bool:
    last, file = tiff.pages[-1], tiff.filehandle
    ends = map(sum, zip(last.dataoffsets, last.databytecounts, strict=False))
    # Some cameras overstate the length of their uncompressed pixels.
    if (last.dataoffsets[0] + last.nbytes if last.is_contiguous else max(ends)) > file.size:
        return True
    file.seek(tiff.pages.next_page_offset)
    return any(file.read(tiff.tiff.offsetsize))


def list_series(tiff: Any) -> list[TiffSeries]:
    """Return the images and stacks of the open `tiff`, without thumbnails and slide labels.

    Raises:
        UnreadableImageError: The header declares planes that the file lacks.
    """
    first = tiff.pages.first
    declared_page_count = (tiff.imagej_metadata or {}).get("images", 1)
    # These formats may declare further planes that have no separate pages.
    if len(tiff.pages) == declared_page_count == 1 and not (tiff.is_shaped or tiff.is_stk):
        return [TiffSeries(tiff, first, [first], first.axes, first.shape)]
    if tiff.series[0].size < declared_page_count * first.size:
        raise UnreadableImageError("some of its planes are missing")
    all_series = []
    pages_by_format: dict[object, list[Any]] = defaultdict(list)
    for index, series in enumerate(tiff.series):
        is_generic = series.kind == "generic"
        # Without a header, tifffile treats any page of half the size as a pyramid level.
        for level in series.levels if is_generic else [series]:
            keyframe = level.keyframe
            if None in level.pages:
                raise UnreadableImageError("some of its planes are missing")
            if is_generic or (series.kind == "shaped" and level.shape == keyframe.shape):
                pages_by_format[keyframe.shape, keyframe.dtype] += level.pages
            else:
                pages = level.pages[:1] if level.is_truncated else level.pages
                all_series.append(
                    TiffSeries(tiff, keyframe, pages, level.axes, level.shape, index, level)
                )
    all_series += [_join_pages(tiff, pages) for pages in pages_by_format.values()]
    largest = max(all_series, key=lambda series: math.prod(series.size))
    return [series for series in all_series if series is largest or not is_preview(series, largest)]


def _join_pages(tiff: Any, pages: list[Any]) -> TiffSeries:
    pages.sort(key=lambda page: page.treeindex)
    keyframe = pages[0].keyframe
    if len(pages) == 1:
        return TiffSeries(tiff, keyframe, pages, keyframe.axes, keyframe.shape)
    return TiffSeries(tiff, keyframe, pages, f"I{keyframe.axes}", (len(pages), *keyframe.shape))


def get_only_series(tiff: Any) -> TiffSeries:
    """Return the one image or stack of the open `tiff`.

    Raises:
        MultipleSeriesError: It contains several.
    """
    series, *others = list_series(tiff)
    if others:
        raise MultipleSeriesError(
            f"it contains {1 + len(others)} images or stacks (TIFF series), where one is needed. "
            "Save each as a separate file"
        )
    return series


class MultipleSeriesError(UnreadableImageError):
    """A TIFF with several images or stacks, which cannot be one grain."""
