"""A count sheet as it was read."""

from dataclasses import dataclass

from pollenlab.text import format_names

_MAX_LINES = 10


@dataclass(frozen=True)
class ColumnLayout:
    """The letter, the heading and the role of one column."""

    column: str
    heading: str
    role: str


@dataclass(frozen=True)
class TableLayout:
    """The position and the columns of one table.

    Attributes:
        worksheet: None for a CSV.
        rows: The first and last row number, such as `3-17`.
        taxa_in: `rows` or `columns`.
        columns: The columns that have a heading or a value.
    """

    worksheet: str | None
    rows: str
    taxa_in: str
    columns: list[ColumnLayout]


@dataclass(frozen=True)
class UnusedCell:
    """The address and the text of a cell that is neither a count nor a total."""

    cell: str
    text: str


@dataclass(frozen=True)
class SheetLayout:
    """How every non-empty cell was interpreted.

    Attributes:
        tables: The tables, in the order of the file.
        decisions: Sentences on which groups were summed, and which are separate samples.
        totals: The addresses of the totals that agree with the counts.
        unused: Titles, notes, footers and ignored rows.
    """

    tables: list[TableLayout]
    decisions: list[str]
    totals: list[str]
    unused: list[UnusedCell]

    def format_lines(self) -> list[str]:
        """Return the layout as sentences. Long lists are truncated."""
        lines = []
        for table in self.tables[:_MAX_LINES]:
            location = "Rows" if table.worksheet is None else f"Worksheet {table.worksheet}, rows"
            columns = [
                f"{c.column} '{c.heading}': {c.role}" if c.heading else f"{c.column}: {c.role}"
                for c in table.columns
            ]
            lines.append(
                f"{location} {table.rows}, taxa in {table.taxa_in}. {format_names(columns, 30)}."
            )
        if len(self.tables) > _MAX_LINES:
            lines.append(f"{len(self.tables) - _MAX_LINES} more tables.")
        lines += self.decisions[:_MAX_LINES]
        if self.totals:
            lines.append(f"Totals that agree with the counts: {format_names(self.totals)}.")
        if self.unused:
            cells = [f"{cell.cell} {cell.text[:40]!r}" for cell in self.unused]
            lines.append(f"Titles and notes, not counted: {format_names(cells, 20)}.")
        return lines


@dataclass(frozen=True)
class CountSheet:
    """The counts in one file.

    Attributes:
        file: The file name.
        samples: Each sample's count of each taxon. The name is '' if the sheet gives none.
        layout: How the cells were interpreted.
    """

    file: str
    samples: dict[str, dict[str, int]]
    layout: SheetLayout
