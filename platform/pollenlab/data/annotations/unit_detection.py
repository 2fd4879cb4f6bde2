"""Decide whether the coordinates in a table of boxes are pixels or percentages."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pollenlab.data.annotations.types import (
    MAX_UNIT_COORDINATE,
    NUMBER_PATTERN,
    UNIT_FRAME,
    BoxAnnotation,
)
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import TableRow, read_grids, read_image

_FIELD_SAMPLE_SIZE = 5
_MAX_PERCENT = 101
_MAX_CORNER_AREA_FRACTION = 1 / 4
_MAX_CORNER_PROBABILITY = 1e-3
"""Boxes may be percentages if pixel boxes would less often all lie within `_MAX_PERCENT`."""
_PERCENT_HEADING = re.compile(r"(x\w*|left)\W*%\W*", re.IGNORECASE)

type BoxColumns = tuple[str, str, str, str]
"""The names of the four columns that define a box."""


def is_label_studio_row(row: TableRow, schema: BoxColumns) -> bool:
    """Return whether `row` has the columns of a Label Studio export."""
    has_size = all(
        row.get_optional_cell(column) for column in ("original_width", "original_height")
    )
    return has_size and schema == ("x", "y", "w", "h")


def is_percent_table(table: Path, rows: Sequence[TableRow], schema: BoxColumns) -> bool:
    """Return whether `box_unit`, a % in a heading or Label Studio's columns declare percentages.

    Raises:
        PollenlabError: The column `box_unit` has an unknown unit, or several units.
    """
    units = {unit.casefold() for row in rows if (unit := row.get_optional_cell("box_unit"))}
    if units:
        if units not in ({"percent"}, {"px"}):
            raise PollenlabError(f"{table}: box_unit must be percent, or px, in all rows.")
        return units == {"percent"}
    texts = (row.cells[column] for row in rows for column in schema)
    values = (
        abs(float(text.replace(",", "."))) for text in filter(NUMBER_PATTERN.fullmatch, texts)
    )
    if not MAX_UNIT_COORDINATE < max(values, default=0) <= _MAX_PERCENT:
        return False
    cells = (cell for grid in read_grids(table) for row in grid for cell in row)
    has_percent_heading = any(_PERCENT_HEADING.fullmatch(cell.strip()) for cell in cells)
    return has_percent_heading or any(is_label_studio_row(row, schema) for row in rows)


def check_pixel_unit(table: Path, annotations: Sequence[BoxAnnotation]) -> None:
    """Raise `PollenlabError` if all boxes lie in the first 100 pixels of much larger fields."""
    boxes = [annotation.box for annotation in annotations]
    if any(max(b.x + b.w, b.y + b.h) > _MAX_PERCENT or b.frame == UNIT_FRAME for b in boxes):
        return
    if not (size := _find_field_size(annotations[:_FIELD_SAMPLE_SIZE])):
        return
    area_fraction = math.prod(min(_MAX_PERCENT / extent, 1) for extent in size)
    has_decimals = any(box.w % 1 or box.h % 1 for box in boxes)
    is_improbable = area_fraction ** len(boxes) < _MAX_CORNER_PROBABILITY
    if area_fraction < _MAX_CORNER_AREA_FRACTION and (has_decimals or is_improbable):
        raise PollenlabError(
            f"All boxes of {table} lie within 0 to 100 on a field of {size[0]:g} by {size[1]:g} "
            "pixels, so they may be percentages. Add a column box_unit with percent or px."
        )


def _find_field_size(annotations: Sequence[BoxAnnotation]) -> tuple[float, float] | None:
    """Return the width and height of the first field whose size is declared or readable."""
    for annotation in annotations:
        with suppress(UnreadableImageError):
            return annotation.box.frame or read_image(annotation.field).size
    return None
