"""Read the worksheets of an xlsx workbook."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from pollenlab.errors import PollenlabError
from pollenlab.io.archive import ZIP_ERRORS

MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 10_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_RELATIONSHIP_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_XML_TRUE_VALUES = ("1", "true")
_MAX_COLUMNS = 16_384

type Position = tuple[int, int]
"""Row and column index, from 0."""


class UnreadableWorkbookError(PollenlabError):
    """The file is damaged, or is not an xlsx workbook."""


@dataclass(frozen=True)
class Worksheet:
    """The content of a worksheet.

    Attributes:
        name: Its name.
        rows: Its values from A1 on. Empty cells and failed formulas are ''.
        merged_ranges: The top left and bottom right cell of each merged range.
        is_hidden: Whether the worksheet is hidden.
    """

    name: str
    rows: list[list[object]]
    merged_ranges: list[tuple[Position, Position]] = field(default_factory=list)
    is_hidden: bool = False


@dataclass(frozen=True)
class CellStates:
    """The properties of a worksheet's cells that their values do not show.

    Attributes:
        hidden_rows: Row indices, from 0.
        hidden_columns: Column indices, from 0.
        formulas_without_value: Formulas that failed, or that no spreadsheet program has calculated.
    """

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    formulas_without_value: set[Position] = field(default_factory=set)


def get_column_letter(column_index: int) -> str:
    """Return A for 0, and AA for 26."""
    quotient, remainder = divmod(column_index, 26)
    prefix = get_column_letter(quotient - 1) if quotient else ""
    return prefix + chr(ord("A") + remainder)


def get_column_index(letters: str) -> int:
    """Return 0 for A, and 26 for AA."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def format_cell(value: object) -> str:
    """Return a cell's value as text: whole numbers without `.0`, dates in ISO format."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_worksheets(
    content: bytes, file_name: str, max_cells: int = MAX_CELLS
) -> Iterator[Worksheet]:
    """Yield each worksheet of the workbook `content`, which messages call `file_name`.

    Raises:
        UnreadableWorkbookError: The file is damaged.
        PollenlabError: A worksheet spans more than `max_cells`, or the file is too large.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_extent(content, file_name, max_cells)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for metadata in workbook.sheets_metadata:
            sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
            rows = [list[object](row) for row in sheet.to_python(skip_empty_area=False)]
            is_hidden = metadata.visible != SheetVisibleEnum.Visible
            yield Worksheet(metadata.name, rows, sheet.merged_cell_ranges or [], is_hidden)
    except (CalamineError, OSError, *ZIP_ERRORS) as error:
        raise _make_unreadable_error(file_name, error) from error


def read_cell_states(content: bytes, file_name: str) -> dict[str, CellStates]:
    """Return the `CellStates` of each worksheet by name. Calamine does not report them.

    Raises:
        UnreadableWorkbookError: The file is damaged.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            targets = {item.get("Id"): item.get("Target", "") for item in relationships}
            # Libraries that cannot calculate store 0 for each formula, and set this flag.
            is_uncalculated = any(
                item.get("fullCalcOnLoad") in _XML_TRUE_VALUES
                for item in workbook.iterfind("{*}calcPr")
            )
            states = {}
            for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
                member = posixpath.join("/xl", targets[sheet.get(_RELATIONSHIP_ID)]).lstrip("/")
                root = ElementTree.fromstring(archive.read(member))
                states[sheet.get("name", "")] = _parse_cell_states(root, is_uncalculated)
            return states
    except (LookupError, ElementTree.ParseError, OSError, *ZIP_ERRORS) as error:
        raise _make_unreadable_error(file_name, error) from error


def _parse_cell_states(root: ElementTree.Element, is_uncalculated: bool) -> CellStates:
    states = CellStates()
    for span in root.iterfind("{*}cols/{*}col"):
        if span.get("hidden") in _XML_TRUE_VALUES:
            first, last = max(int(span.attrib["min"]), 1), int(span.attrib["max"])
            states.hidden_columns.update(range(first - 1, min(last, _MAX_COLUMNS)))
    missing_values = (None, "", "0") if is_uncalculated else (None, "")
    row_index = -1
    for row in root.iterfind("{*}sheetData/{*}row"):
        row_index = int(row.get("r", row_index + 2)) - 1
        if row.get("hidden") in _XML_TRUE_VALUES:
            states.hidden_rows.add(row_index)
        column_index = -1
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")
            column_index = get_column_index(letters) if letters else column_index + 1
            # The type "str" with an empty value is a formula whose result is "".
            is_numeric_formula = cell.get("t") != "str" and cell.find("{*}f") is not None
            if cell.get("t") == "e" or (
                is_numeric_formula and cell.findtext("{*}v") in missing_values
            ):
                states.formulas_without_value.add((row_index, column_index))
    return states


def _check_extent(content: bytes, file_name: str, max_cells: int) -> None:
    """Raise `PollenlabError` if the workbook is over a size limit.

    Calamine allocates every cell up to the furthest one, and aborts the process if it cannot.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise PollenlabError(
                f"{file_name} is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB when unpacked."
            )
        for name in archive.namelist():
            if not name.endswith(".xml"):
                continue
            cells = _FILLED_CELL.findall(archive.read(name)) or [(b"A", b"1")]
            column = max((letters for letters, _ in cells), key=lambda c: (len(c), c)).decode()
            row_count = max(int(number) for _, number in cells)
            if row_count * (get_column_index(column) + 1) > max_cells:
                raise PollenlabError(
                    f"{file_name} reaches column {column} and row {row_count}, over the limit of "
                    f"{max_cells:,} cells. Clear any cells outside the table, or split the file."
                )


def _make_unreadable_error(file_name: str, cause: Exception) -> UnreadableWorkbookError:
    return UnreadableWorkbookError(f"{file_name} is not a readable workbook ({cause}).")
