"""Find the scale of an image, in micrometres per pixel."""

import io
import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from PIL import Image

from pollenlab.data.columns import SCALE_COLUMNS
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import (
    TIFF_MAGIC_NUMBERS,
    UM_PER_INCH,
    EncodingError,
    TableNotFoundError,
    TableRow,
    is_path_allowed,
    open_source,
    open_tiff,
    read_table,
    read_voxel_size,
)
from pollenlab.text import normalize_text

_TABLE_NAMES = ("labels.csv", "labels.tsv", "labels.xlsx", "grains.csv")
# Every scale heading has one of these words, and legacy code pages agree on ASCII.
_SCALE_HEADING = re.compile(rb"px|pixel", re.IGNORECASE)
_MAX_PARENT_COUNT = 4  # train/taxon/slide/image.png is four levels below its table.
# From a 100x objective to a 2x one. Screens and printers, at 72 to 4,800 dpi, are all coarser.
_MIN_METADATA_SCALE, _MAX_METADATA_SCALE = 0.02, 5.0
_MIN_SCALE, _MAX_SCALE = 0.01, 10


def check_scale(um_per_px: float | None) -> None:
    """Raise `PollenlabError` unless `um_per_px` is None or in the range 0.01 to 10."""
    if um_per_px is not None and not _MIN_SCALE <= um_per_px <= _MAX_SCALE:
        raise PollenlabError(
            f"The scale must be from {_MIN_SCALE} to {_MAX_SCALE} µm per pixel, but is "
            f"{um_per_px:g}. Divide the length of a scale bar in µm by its length in pixels.",
            parameter="um_per_px",
        )


def read_metadata_scale(content: Path | bytes) -> float | None:
    """Return the scale in the OME, ImageJ or resolution tags of `content`.

    The result is None if there are no such tags, or if no microscope has that scale.
    """
    scale = 0.0
    with suppress(UnreadableImageError), open_source(content) as stream:
        if stream.read(4).startswith(TIFF_MAGIC_NUMBERS):
            with open_tiff(stream) as tiff:
                scale = read_voxel_size(tiff)[2]
    if not scale:
        file = content if isinstance(content, Path) else io.BytesIO(content)
        with suppress(OSError, ValueError, ZeroDivisionError), Image.open(file) as image:
            scale = UM_PER_INCH / float(image.info.get("dpi", (0,))[0])
    return get_plausible_scale(scale)


def get_plausible_scale(um_per_px: float | None) -> float | None:
    """Return the scale from a file's metadata, or None if no microscope has that scale."""
    if um_per_px and _MIN_METADATA_SCALE <= um_per_px <= _MAX_METADATA_SCALE:
        return float(um_per_px)
    return None


class ScaleLookup:
    """Finds the scales of image files. It reads each table once, so use one per operation."""

    def __init__(self) -> None:
        self._rows_by_directory: dict[Path, dict[str, list[TableRow]]] = {}

    def find_scale(self, content: Path | bytes) -> float | None:
        """Return the scale of the image `content`, or None if it is not known.

        The nearest labels table, or segmentation's `grains.csv`, that gives the file a `um_per_px`
        takes precedence over the file's metadata.

        Raises:
            PollenlabError: The table's `um_per_px` for this file is not a positive number.
        """
        table_scale = self._find_table_scale(content) if isinstance(content, Path) else None
        return table_scale or read_metadata_scale(content)

    def _find_table_scale(self, image_path: Path) -> float | None:
        path = Path(os.path.abspath(image_path))
        for directory in islice(path.parents, _MAX_PARENT_COUNT):
            if directory not in self._rows_by_directory:
                self._rows_by_directory[directory] = _read_scale_rows(directory)
            rows = self._rows_by_directory[directory].get(_make_key(path), [])
            # File names that differ only in letter case are different files on Linux.
            exact_rows = [row for row in rows if _resolve_file(directory, row) == path]
            for row in exact_rows or rows:
                if scale := row.parse_positive_number("um_per_px"):
                    return scale
        return None


def _read_scale_rows(directory: Path) -> dict[str, list[TableRow]]:
    """Return the rows of the directory's tables that have a scale column, by file key."""
    names: list[str] = []
    with suppress(OSError):  # A parent directory need not be listable.
        names = sorted(name for name in os.listdir(directory) if name.lower() in _TABLE_NAMES)
    rows: dict[str, list[TableRow]] = {}
    for table_path in filter(is_path_allowed, (directory / name for name in reversed(names))):
        for row in _read_scale_table(table_path):
            rows.setdefault(_make_key(_resolve_file(directory, row)), []).append(row)
    return rows


def _read_scale_table(path: Path) -> list[TableRow]:
    """Return no rows for a table without scales, even if its text cannot be decoded."""
    try:
        return read_table(path, SCALE_COLUMNS, required=tuple(SCALE_COLUMNS))
    except TableNotFoundError:
        return []
    except EncodingError:
        if _SCALE_HEADING.search(path.read_bytes()):
            raise
        return []


def _resolve_file(directory: Path, row: TableRow) -> Path:
    return Path(os.path.abspath(directory / row.cells["file"].replace("\\", "/")))


def _make_key(path: Path) -> str:
    return normalize_text(str(path)).casefold()
