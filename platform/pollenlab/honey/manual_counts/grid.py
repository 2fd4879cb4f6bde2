"""Load a CSV or a workbook as grids of text."""

from dataclasses import dataclass, field
from pathlib import PurePath

from pollenlab.errors import PollenlabError
from pollenlab.honey.manual_counts.mapping import (
    MAX_ROWS,
    CountSheetError,
    MappingFix,
    Role,
    SheetMapping,
    format_rows,
    map_columns,
)
from pollenlab.honey.manual_counts.values import NO_VALUE, parse_number
from pollenlab.honey.manual_counts.vocabulary import TAXON_HEADING, Term, is_generic
from pollenlab.io import (
    CellStates,
    Position,
    Worksheet,
    decode_text,
    format_cell,
    get_column_letter,
    read_cell_states,
    read_worksheets,
    split_rows,
)
from pollenlab.text import format_suggestion, normalize_text

MAX_SHEET_BYTES = 20_000_000
MAX_CELLS = 500_000

_SEPARATORS = "\t;|,"
"""In order of preference: a comma may also be a decimal sign."""
_SEPARATOR_SAMPLE_LENGTH = 20_000
_UNSUPPORTED_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass(eq=False)
class Grid:
    """One worksheet, or a CSV, as a rectangle of stripped text."""

    file_name: str
    worksheet: str | None
    rows: list[list[str]]
    merged_ranges: list[tuple[Position, Position]] = field(default_factory=list)
    states: CellStates = field(default_factory=CellStates)
    is_hidden: bool = False
    has_siblings: bool = False
    """Whether other worksheets are read too, so that a cell's address needs the worksheet."""

    def get_filled_columns(self, row: int) -> list[int]:
        """Return the indices of the non-empty cells in `row`."""
        return [column for column, text in enumerate(self.rows[row]) if text]

    def format_address(self, row: int, column: int) -> str:
        """Return `B3`, or `Sheet2!B3`."""
        prefix = f"{self.worksheet}!" if self.has_siblings else ""
        return f"{prefix}{get_column_letter(column)}{row + 1}"

    def make_error(
        self, row: int, column: int, problem: str, *fixes: MappingFix
    ) -> CountSheetError:
        """Return an error about a cell. `problem` continues a sentence that names the cell."""
        address = self.format_address(row, column)
        return CountSheetError(f"{self.file_name}: cell {address} {problem}", fixes)

    def make_row_fix(self, condition: str, *rows: int) -> MappingFix:
        """Return a fix that ignores `rows`, and no row of another worksheet."""
        worksheet = self.worksheet if self.has_siblings else None
        return MappingFix(
            condition, SheetMapping(ignore_rows=format_rows(rows), worksheet=worksheet)
        )


def make_column_fix(
    condition: str, role: Role, *columns: int, groups: str | None = None
) -> MappingFix:
    """Return a fix that gives `columns` the `role`."""
    return MappingFix(condition, SheetMapping(columns=map_columns(columns, role), groups=groups))


def load_grids(content: bytes, file_name: str, worksheet: str | None) -> list[Grid]:
    """Return a grid for each non-empty worksheet of `content`, or only for `worksheet`.

    Raises:
        PollenlabError: The file is unreadable or over a limit, or has no such worksheet.
    """
    suffix = PurePath(file_name).suffix.lower()
    if len(content) > MAX_SHEET_BYTES:
        raise PollenlabError(f"{file_name} is over the limit of {MAX_SHEET_BYTES // 10**6} MB.")
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise PollenlabError(f"{file_name}: {suffix} files are not read. Save it as xlsx or CSV.")
    if suffix not in (".xlsx", ".xlsm"):
        if worksheet:
            raise PollenlabError(f"{file_name} is a text file, and has no worksheet '{worksheet}'.")
        return [_load_csv(content, file_name)]
    worksheets = list(read_worksheets(content, file_name, MAX_CELLS))
    if worksheet:
        names = [sheet.name for sheet in worksheets]
        worksheets = [s for s in worksheets if s.name.casefold() == worksheet.casefold()]
        if not worksheets:
            raise PollenlabError(
                f"{file_name} has no worksheet '{worksheet}'. {format_suggestion(worksheet, names)}"
            )
    worksheets = [sheet for sheet in worksheets if sheet.rows]
    _check_size([row for sheet in worksheets for row in sheet.rows], file_name)
    states = read_cell_states(content, file_name)
    grids = [_convert_worksheet(s, states.get(s.name, CellStates()), file_name) for s in worksheets]
    for grid in grids:
        grid.has_siblings = len(grids) > 1
        grid.is_hidden = grid.is_hidden and not worksheet
    return grids


def _load_csv(content: bytes, file_name: str) -> Grid:
    text = decode_text(content, file_name)
    if "\0" in text:
        raise PollenlabError(f"{file_name} is damaged or is not text. Save it as CSV or xlsx.")
    separator = max(
        _SEPARATORS,
        key=lambda candidate: _score_separator(text[:_SEPARATOR_SAMPLE_LENGTH], candidate),
    )
    rows = split_rows(text, separator, file_name)
    for row in rows:
        while row and not row[-1].strip():
            row.pop()
    while rows and not rows[-1]:
        rows.pop()
    _check_size(rows, file_name)
    width = max(map(len, rows), default=0)
    if width * len(rows) > MAX_CELLS:
        raise PollenlabError(f"{file_name} spans over {MAX_CELLS:,} cells. Clear any stray cells.")
    padded = [[*map(_clean_text, row), *[""] * (width - len(row))] for row in rows]
    return Grid(file_name, None, padded)


def _score_separator(text: str, separator: str) -> int:
    """Count the numbers and headings that `separator` delimits."""
    terms = TAXON_HEADING | Term.COUNT | Term.SAMPLE
    return sum(
        parse_number(cell.strip()) is not None or is_generic(cell, terms)
        for row in split_rows(text, separator, "")
        if len(row) > 1 and not set(row[0]) & set("\t;|")
        for cell in row
    )


def _check_size[T](rows: list[list[T]], file_name: str) -> None:
    if len(rows) > MAX_ROWS or sum(map(len, rows)) > MAX_CELLS:
        raise PollenlabError(
            f"{file_name} has {len(rows):,} rows and {sum(map(len, rows)):,} cells. The limits of "
            f"a count sheet are {MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Split the file."
        )


def _convert_worksheet(worksheet: Worksheet, states: CellStates, file_name: str) -> Grid:
    rows = [list(map(_convert_value, row)) for row in worksheet.rows]
    height, width = len(rows), len(rows[0])
    for row, column in states.formulas_without_value:
        if 0 <= row < height and 0 <= column < width:
            rows[row][column] = NO_VALUE
    merged_ranges = [
        ((top, left), (min(bottom, height - 1), min(right, width - 1)))
        for (top, left), (bottom, right) in worksheet.merged_ranges
        if top < height and left < width
    ]
    return Grid(file_name, worksheet.name, rows, merged_ranges, states, worksheet.is_hidden)


def _convert_value(value: object) -> str:
    text = _clean_text(format_cell(value))
    # As text, the decimal 1.234 would be read as a number with a thousands separator.
    return f"{text}0" if isinstance(value, float) and text[-4:-3] == "." else text


def _clean_text(text: str) -> str:
    return (
        normalize_text(text.replace("\u200b", "").replace("\ufeff", "")).removeprefix("'")
        if text
        else ""
    )
