"""Read boxes from a CSV or xlsx table, such as CPD-1's."""

import cmath
import math
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

from pollenlab.data.annotations.crop_detection import are_crop_positions
from pollenlab.data.annotations.image_index import ImageIndex
from pollenlab.data.annotations.types import (
    MAX_UNIT_COORDINATE,
    NUMBER_PATTERN,
    UNIT_FRAME,
    AnnotationBox,
    AnnotationSet,
    BoxAnnotation,
    make_bounding_box,
    make_box,
)
from pollenlab.data.annotations.unit_detection import (
    BoxColumns,
    check_pixel_unit,
    is_label_studio_row,
    is_percent_table,
)
from pollenlab.data.columns import GRAIN_COLUMNS
from pollenlab.errors import PollenlabError
from pollenlab.io import TableNotFoundError, TableRow, is_image, read_grids, read_table
from pollenlab.text import normalize_text, parse_class_name

_THOUSANDS_PATTERN = re.compile(r"[1-9]\d?[.,]\d{3}")
_CPD1_COLUMNS = ("label", "x", "y", "w", "h", "file", "resolution_x", "resolution_y")
_COLUMNS = {
    **GRAIN_COLUMNS,
    "label": (*GRAIN_COLUMNS["label"], "rectanglelabels"),
    "box_unit": (),
    # Label Studio gives these beside a box in percent.
    **dict.fromkeys(("original_width", "original_height", "rotation"), ()),
    # ImageJ gives the corner as BX and BY, beside a centroid that it calls X and Y.
    "xmin": ("left", "min_x", "bx", "bbox_x", "x_left"),
    "ymin": ("top", "min_y", "by", "bbox_y", "y_top"),
    "xmax": ("right", "max_x", "x_right"),
    "ymax": ("bottom", "max_y", "y_bottom"),
    "x_center": ("x_centre", "center_x", "centre_x", "cx", "xc"),
    "y_center": ("y_centre", "center_y", "centre_y", "cy", "yc"),
    **dict.fromkeys(("x", "y", "x0", "y0", "x1", "y1", "x2", "y2"), ()),
    "w": ("bbox_width", "box_width", "bbox_w", "width"),
    "h": ("bbox_height", "box_height", "bbox_h", "height"),
    "resolution_x": ("image_width", "img_width"),
    "resolution_y": ("image_height", "img_height"),
}
_CORNER_SCHEMAS = (
    ("xmin", "ymin", "xmax", "ymax"),
    ("x1", "y1", "x2", "y2"),
    ("x0", "y0", "x1", "y1"),
)
_CENTER_SCHEMA = ("x_center", "y_center", "w", "h")
_SCHEMAS = (
    *_CORNER_SCHEMAS,
    ("xmin", "ymin", "w", "h"),
    ("x", "y", "w", "h"),
    _CENTER_SCHEMA,
    ("x0", "y0", "w", "h"),
    ("x1", "y1", "w", "h"),
)
"""The sets of four columns that define a box. The first that a table has is used."""
_ANY_X_COLUMN = {
    "x position": tuple(
        heading for column, *_ in _SCHEMAS for heading in (column, *_COLUMNS[column])
    )
}
"""Finds the header row, whichever schema it has."""
_MAX_OVERHANG = 1.25
"""The largest right or bottom edge of a box, relative to the size of its field."""


def read_box_table(table: Path, index: ImageIndex) -> AnnotationSet:
    """Return the boxes of `table` on the fields in `index`: none if it is another type of table.

    Raises:
        PollenlabError: A row has no file, an invalid value, or an ambiguous unit or rotation.
    """
    result = AnnotationSet()
    rows, schema = _read_rows(table)
    # Beside `field`, `file` names an existing crop, as in segmentation's `grains.csv`.
    if not rows or is_image(Path(rows[0].cells.get("field", ""))):
        return result
    is_percent = is_percent_table(table, rows, schema)
    for row in rows:
        field = index.find_field(row.get_required_cell("file"), table)
        result.covered_fields.append(field)
        if not any(row.get_optional_cell(column) for column in ("label", *schema)):
            continue  # A field without grains.
        result.annotations.append(
            BoxAnnotation(
                field,
                _parse_box(row, schema, is_percent),
                parse_class_name(row.cells.get("label", "")),
                row.location,
                slide=normalize_text(row.get_optional_cell("slide") or "") or None,
                um_per_px=row.parse_positive_number("um_per_px"),
            )
        )
    if are_crop_positions(result.annotations):
        return AnnotationSet()
    if not is_percent and not rows[0].get_optional_cell("box_unit"):
        check_pixel_unit(table, result.annotations)
    rotated_rows = (
        row
        for row in rows
        if _parse_rotation(row) and not (is_percent and is_label_studio_row(row, schema))
    )
    if rotated_row := next(rotated_rows, None):
        raise PollenlabError(
            f"{rotated_row.location}: rotation is '{rotated_row.cells['rotation']}', but its pivot "
            "and unit are unknown. Specify the enclosing box, and delete the column."
        )
    return result


def _read_rows(table: Path) -> tuple[list[TableRow], BoxColumns]:
    """Return the rows of `table` and the columns of their boxes. Other tables give no rows."""
    try:
        rows = read_table(table, _COLUMNS | _ANY_X_COLUMN, required=("file", "x position"))
    except TableNotFoundError:
        return list(_read_headerless_rows(table)), ("x", "y", "w", "h")
    columns = set(rows[0].cells) if rows else set()
    if schema := next((schema for schema in _SCHEMAS if columns.issuperset(schema)), None):
        return rows, schema
    if len(columns.intersection(corners := _CORNER_SCHEMAS[0])) == 3:
        [missing] = set(corners) - columns
        raise PollenlabError(f"{table} has corner columns, but no {missing}. Add it.")
    return [], corners


def _read_headerless_rows(table: Path) -> Iterator[TableRow]:
    """Yield the rows of a CSV in CPD-1's order of columns, from the first that names a field."""
    if table.suffix.lower() == ".xlsx":
        return
    for grid in read_grids(table):
        padded = ([*map(str.strip, cells), *[""] * len(_CPD1_COLUMNS)] for cells in grid)
        rows = list(dropwhile(lambda row: not is_image(Path(row[1][5])), enumerate(padded, 1)))
        if not rows:
            continue
        first_number, first_cells = rows[0]
        # Under a header of six columns that are not a box's, the numbers mean something else.
        has_header = any(sum(map(bool, cells)) > 5 for cells in grid[: first_number - 1])
        if has_header or sum(bool(NUMBER_PATTERN.fullmatch(cell)) for cell in first_cells[1:5]) < 3:
            continue
        for number, cells in rows:
            if any(cells):
                cells_by_column = dict(zip(_CPD1_COLUMNS, cells, strict=False))
                yield TableRow(f"{table}, row {number}", cells_by_column)
        return


def _parse_box(row: TableRow, schema: BoxColumns, is_percent: bool) -> AnnotationBox:
    # A percentage has no thousands separator.
    siblings = () if is_percent else schema
    x, y, w, h = values = [_parse_number(row, column, siblings) for column in schema]
    if is_percent and is_label_studio_row(row, schema):
        return _convert_label_studio_box(row, values)
    frame = None
    if row.get_optional_cell("resolution_x") or row.get_optional_cell("resolution_y"):
        frame = [_parse_number(row, f"resolution_{axis}", schema) for axis in "xy"]
    if schema in _CORNER_SCHEMAS:
        x, y, w, h = min(x, w), min(y, h), abs(w - x), abs(h - y)
        if not frame and row.get_optional_cell("w") and row.get_optional_cell("h"):
            # Beside corners, width and height are the field's if they contain the box. Otherwise
            # they repeat its size, in pixels or in micrometres.
            size = [_parse_number(row, column, schema) for column in "wh"]
            contains_box = x + w <= _MAX_OVERHANG * size[0] and y + h <= _MAX_OVERHANG * size[1]
            frame = size if contains_box and math.dist(size, (w, h)) > 2 else None
    elif schema == _CENTER_SCHEMA:
        x, y = x - w / 2, y - h / 2
    if is_percent:
        return make_box(row.location, [value / 100 for value in (x, y, w, h)], UNIT_FRAME)
    if max(map(abs, values)) <= MAX_UNIT_COORDINATE:
        if schema == ("x", "y", "w", "h"):
            raise PollenlabError(
                f"{row.location} gives fractions of the field, so x and y may be a corner or the "
                "centre. Name the columns xmin and ymin, or x_center and y_center."
            )
        frame = list(UNIT_FRAME)
    return make_box(row.location, [x, y, w, h], frame)


def _convert_label_studio_box(row: TableRow, percentages: Sequence[float]) -> AnnotationBox:
    """Return the enclosing box of a rectangle that is rotated clockwise about its (x, y)."""
    size = [_parse_number(row, f"original_{name}", ()) for name in ("width", "height")]
    pixels = [
        value * extent / 100 for value, extent in zip(percentages, [*size, *size], strict=True)
    ]
    box = make_box(row.location, pixels, size)
    rotation = cmath.rect(1, math.radians(_parse_rotation(row) % 360))
    offsets = [complex(dx, dy) * rotation for dx in (0, box.w) for dy in (0, box.h)]
    xs, ys = [box.x + z.real for z in offsets], [box.y + z.imag for z in offsets]
    return make_bounding_box(row.location, xs, ys, size)


def _parse_rotation(row: TableRow) -> float:
    return _parse_number(row, "rotation", ()) if row.get_optional_cell("rotation") else 0


def _parse_number(row: TableRow, column: str, schema: Sequence[str]) -> float:
    text = row.cells.get(column, "")
    if not NUMBER_PATTERN.fullmatch(text):
        raise PollenlabError(f"{row.location}: {column} is '{text}', but must be a number.")
    if _THOUSANDS_PATTERN.fullmatch(text) and any(
        row.cells.get(name, "").isdecimal() for name in schema
    ):
        raise PollenlabError(
            f"{row.location}: {column} is '{text}', which may be thousands or decimals. "
            "Save the table without a thousands separator."
        )
    return float(text.replace(",", "."))
