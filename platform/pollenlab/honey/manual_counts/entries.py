"""The counts and totals that are collected from a table, before they are divided into samples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from pollenlab.honey.manual_counts.grid import Grid, make_column_fix
from pollenlab.honey.manual_counts.mapping import CountSheetError, MappingFix, Role
from pollenlab.honey.manual_counts.values import InvalidCountError, parse_count
from pollenlab.text import casefold_name


class Cell(NamedTuple):
    """A position in a grid, with indices from 0."""

    grid: Grid
    row: int
    column: int

    @property
    def text(self) -> str:
        """The stripped text of the cell."""
        return self.grid.rows[self.row][self.column]

    @property
    def address(self) -> str:
        """The spreadsheet address, such as `B3`."""
        return self.grid.format_address(self.row, self.column)

    def make_error(self, problem: str, *fixes: MappingFix) -> CountSheetError:
        """Return an error about this cell. `problem` continues a sentence that names it."""
        return self.grid.make_error(self.row, self.column, problem, *fixes)

    def parse_count(self) -> int | None:
        """Return the cell's grains, or None for a blank. Raise `CountSheetError` if invalid."""
        try:
            return parse_count(self.text)
        except InvalidCountError as error:
            raise self.make_error(
                str(error),
                self.grid.make_row_fix("the row holds no counts", self.row),
                make_column_fix("the column holds no counts", Role.IGNORE, self.column),
            ) from error


class Level(IntEnum):
    """A way in which a sheet divides its counts. Lower values are resolved first."""

    SAMPLE_COLUMN = 0
    SAMPLE_HEADING = 1
    SAMPLE_TITLE = 2
    WORKSHEET = 3
    TITLE = 4
    PART_TITLE = 5
    TABLE = 6
    GROUP_COLUMN = 7
    HEADING = 8
    SERIES = 9
    """The column, or the row, of counts itself."""


class Group(NamedTuple):
    """One value of a level: a sample name, a worksheet, a block or a count column.

    Attributes:
        name: Empty if the sheet gives none. Such a group is identified by `cell`.
        cell: The cell at which the group starts.
        heading: The sheet's name for the level, such as `Hive`.
    """

    name: str
    cell: Cell
    heading: str = ""

    @property
    def key(self) -> str:
        """The identity of the group within its level."""
        return casefold_name(self.name) or f"\0{self.cell.address}"


type Groups = Mapping[tuple[Level, int], Group]
"""The integer distinguishes several columns or header rows of one level."""


@dataclass(slots=True, kw_only=True)
class CountEntry:
    """One taxon's cell in a row or column of counts.

    Attributes:
        cell: The cell of the count.
        taxon: The name to store.
        count: The number of grains, or None for a blank.
        groups: The entry's group at each level.
        is_recognized: Whether the label was classified as a taxon.
        paragraph: An index that increases at each empty row, title or note.
        section: An index that increases at each total.
        is_verified: Whether a matching total includes the count.
        has_cross_total: Whether the sheet adds it to the same taxon's counts in other series.
    """

    cell: Cell
    taxon: str
    count: int | None
    groups: Groups
    is_recognized: bool
    paragraph: int = 0
    section: int = 0
    is_verified: bool = False
    has_cross_total: bool = False


@dataclass(frozen=True)
class Total:
    """A total that the sheet states. `position` is the number of entries before it."""

    cell: Cell
    label: str
    value: int
    position: int


@dataclass
class Series:
    """The entries and totals of one column of counts, or of one row if taxa are in columns."""

    is_row: bool
    entries: list[CountEntry] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)

    def make_ignore_fix(self, condition: str, cell: Cell) -> MappingFix:
        """Return a fix that removes the taxon or total in `cell` from every series."""
        if self.is_row:
            return make_column_fix(condition, Role.IGNORE, cell.column)
        return cell.grid.make_row_fix(condition, cell.row)


@dataclass
class TableContent:
    """The interpretation of every non-empty cell in a table's rows.

    Attributes:
        roles: The role of each column, by index.
        series: The columns or rows of counts.
        cross_totals: Verified totals of one taxon over several series.
        derived_series: Sums over all series, with the totals that refer to those sums.
        unused: The cells of titles, notes and footers.
        unrecognized_rows: Rows with an unrecognised label and no count. Each may be a title.
    """

    roles: dict[int, Role]
    series: list[Series]
    cross_totals: list[Cell] = field(default_factory=list)
    derived_series: list[Series] = field(default_factory=list)
    unused: list[Cell] = field(default_factory=list)
    unrecognized_rows: list[int] = field(default_factory=list)

    def add_unused_row(self, grid: Grid, row: int) -> None:
        """Record the non-empty cells of `row` as unused."""
        self.unused += [Cell(grid, row, column) for column in grid.get_filled_columns(row)]
