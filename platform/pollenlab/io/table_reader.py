"""Read CSV and xlsx tables, tolerating other separators, title rows and heading synonyms."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.io.limits import check_file_size
from pollenlab.io.text import read_text
from pollenlab.io.workbook import UnreadableWorkbookError, format_cell, read_worksheets

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx"})
SEPARATORS = ",;\t|"
MAX_TABLE_BYTES = 200_000_000
_HEADER_SEARCH_ROW_COUNT = 50
_MISSING_VALUES = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"})
_DECIMAL_PATTERN = re.compile(r"\d*[.,]?\d+(e[+-]?\d+)?", re.IGNORECASE)


class TableNotFoundError(PollenlabError):
    """The file contains no table with the required columns. It may be an unrelated file."""


@dataclass(frozen=True)
class TableRow:
    """One non-empty row below the header.

    Attributes:
        location: The file and row number, for messages.
        cells: The text of the requested columns that the table has, by column name.
        other_cells: The text of the other non-empty cells, by heading.
    """

    location: str
    cells: Mapping[str, str]
    other_cells: Mapping[str, str] = field(default_factory=dict)

    def get_required_cell(self, column: str) -> str:
        """Return the cell in `column`, or raise `PollenlabError` if it is empty."""
        if not (text := self.cells[column]):
            raise PollenlabError(f"{self.location} has no {column}. Fill it in or delete the row.")
        return text

    def get_optional_cell(self, column: str) -> str | None:
        """Return the cell in `column`, or None if it is empty or a marker such as `NA` or `-`."""
        text = self.cells.get(column, "")
        return None if text.casefold() in _MISSING_VALUES else text

    def parse_positive_number(self, column: str) -> float | None:
        """Return the number in `column`, with a decimal point or comma, or None if it is missing.

        Raises:
            PollenlabError: The cell is not a finite number above zero.
        """
        if (text := self.get_optional_cell(column)) is None:
            return None
        value = float(text.replace(",", ".")) if _DECIMAL_PATTERN.fullmatch(text) else 0
        if not 0 < value < float("inf"):
            raise PollenlabError(
                f"{self.location}: {column} is '{text}', but must be a number above zero."
            )
        return value


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> list[TableRow]:
    """Return the rows under each header that has the `required` columns, on every worksheet.

    Args:
        path: A delimited text file or an xlsx workbook.
        columns: The alternative headings of each column. Case and punctuation are ignored.
        required: The keys of `columns` that identify a header row.

    Raises:
        TableNotFoundError: No such header is found.
        PollenlabError: The file is unreadable, or a row does not fit its header.
    """
    tables: list[list[TableRow]] = []
    for number, grid in enumerate(read_grids(path), start=1):
        for header_index, cells in enumerate(grid[:_HEADER_SEARCH_ROW_COUNT]):
            if set(required) <= set(_find_columns(cells, columns)):
                source = f"{path}, worksheet {number}" if tables else str(path)
                tables.append(list(_read_rows(source, grid, header_index, columns, required)))
                break
        if tables and path.suffix.lower() != ".xlsx":
            break
    if not tables:
        raise TableNotFoundError(
            f"{path} has no header row with the columns {' and '.join(required)}. Add one."
        )
    return [row for table in tables for row in table]


def read_grids(path: Path) -> Iterator[list[list[str]]]:
    """Yield each candidate grid of the file: every worksheet, or the text under every separator.

    Raises:
        TableNotFoundError: The workbook is damaged.
        PollenlabError: The file is too large, or its encoding or quoting is invalid.
    """
    if path.suffix.lower() != ".xlsx":
        text = read_text(path, MAX_TABLE_BYTES)
        for separator in SEPARATORS:
            yield split_rows(text, separator, str(path))
        return
    check_file_size(path, MAX_TABLE_BYTES)
    try:
        for worksheet in read_worksheets(path.read_bytes(), str(path)):
            grid = [list(map(format_cell, row)) for row in worksheet.rows]
            # A cell merged down a column, such as a slide's name, applies to each of its rows.
            for (top, left), (bottom, _) in worksheet.merged_ranges:
                for row in grid[top + 1 : bottom + 1]:
                    row[left : left + 1] = grid[top][left : left + 1]
            yield grid
    except UnreadableWorkbookError as error:
        raise TableNotFoundError(str(error)) from error


def split_rows(text: str, separator: str, file_name: str) -> list[list[str]]:
    """Parse `text` as CSV with `separator`. A `PollenlabError` names `file_name` and the line."""
    reader = csv.reader(io.StringIO(text, ""), delimiter=separator, skipinitialspace=True)
    try:
        return list(reader)
    except csv.Error as error:
        raise PollenlabError(f"{file_name}, line {reader.line_num}: {error}.") from error


@lru_cache(maxsize=4096)
def _normalize_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


def _find_columns(cells: list[str], columns: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    """Return for each column the indices of the `cells` with its first matching heading."""
    keys = [_normalize_heading(cell) for cell in cells]
    indices_by_column = {}
    for name, synonyms in columns.items():
        for key in map(_normalize_heading, (name, *synonyms)):
            if key in keys:
                indices_by_column[name] = [index for index, cell in enumerate(keys) if cell == key]
                break
    return indices_by_column


def _read_rows(
    source: str,
    grid: list[list[str]],
    header_index: int,
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str],
) -> Iterator[TableRow]:
    """Yield the rows of `grid`. A further header, as of an appended table, applies below it."""
    required_columns = {name: columns[name] for name in required}
    first_names = (required[0], *columns[required[0]]) if required else ()
    first_headings = set(map(_normalize_heading, first_names))
    header: list[str] = []
    indices: dict[str, int] = {}
    for number, cells in enumerate(grid[header_index:], start=header_index + 1):
        may_be_header = not first_headings.isdisjoint(map(_normalize_heading, cells))
        is_header = may_be_header and len(_find_columns(cells, required_columns)) == len(required)
        if not header or cells == header or (is_header and len(required) > 1):
            header, indices = cells, _get_column_indices(source, cells, columns)
            continue
        location = f"{source}, row {number}"
        if any(cell.strip() for cell in cells[len(header) :]):
            raise PollenlabError(
                f"{location} has more cells than the header. "
                "Enclose any value that contains the separator in quotes."
            )
        values = {
            name: cells[index].strip() if index < len(cells) else ""
            for name, index in indices.items()
        }
        if any("\0" in value for value in values.values()):
            raise PollenlabError(f"{location} contains a NUL character. Save the file again.")
        if any(values.values()):
            headed_cells = enumerate(zip(header, map(str.strip, cells), strict=False))
            other_cells = {
                heading: text
                for index, (heading, text) in headed_cells
                if text and index not in indices.values()
            }
            yield TableRow(location, values, other_cells)


def _get_column_indices(
    source: str, header: list[str], columns: Mapping[str, Sequence[str]]
) -> dict[str, int]:
    column_indices = {}
    for name, indices in _find_columns(header, columns).items():
        if len(indices) > 1:
            raise PollenlabError(f"{source} has {len(indices)} columns named {name}. Keep one.")
        column_indices[name] = indices[0]
    return column_indices
