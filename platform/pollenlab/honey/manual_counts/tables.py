"""Find the tables of a grid: their header rows, their orientation and their rows."""

from dataclasses import dataclass
from itertools import pairwise, zip_longest

from pollenlab.honey.manual_counts.grid import Grid
from pollenlab.honey.manual_counts.labels import LabelClassifier, LabelType
from pollenlab.honey.manual_counts.values import is_formula_without_value, is_text, parse_number
from pollenlab.honey.manual_counts.vocabulary import (
    SUBDIVISION,
    TAXON_HEADING,
    Term,
    get_terms,
    is_generic,
)
from pollenlab.text import casefold_name


@dataclass(frozen=True, kw_only=True)
class Table:
    """One table of a grid. Rows are indices into the grid.

    Attributes:
        grid: The worksheet.
        preamble: The non-empty rows between the previous table and the header.
        header_rows: Zero to two rows.
        body: The non-empty rows below the header.
        headings: Each column's upper and lower heading. The upper is '' in a one-row header.
        has_taxa_in_columns: Whether each taxon has a column, rather than a row.
    """

    grid: Grid
    preamble: list[int]
    header_rows: list[int]
    body: list[int]
    headings: list[tuple[str, str]]
    has_taxa_in_columns: bool

    def get_heading(self, column: int) -> str:
        """Return the upper and the lower heading of `column`, joined."""
        return " ".join(filter(None, self.headings[column]))


def find_tables(grid: Grid, labels: LabelClassifier, taxon_column: int | None) -> list[Table]:
    """Return the tables of `grid` from top to bottom: none if it holds no taxon with a number.

    Args:
        grid: The worksheet.
        labels: The classifier of row and column labels.
        taxon_column: The column that the user has mapped to the role taxon, if any.

    Raises:
        CountSheetError: Counts stand above the first header.
    """
    return _TableFinder(grid, labels, taxon_column).find_tables()


class _TableFinder:
    def __init__(self, grid: Grid, labels: LabelClassifier, taxon_column: int | None) -> None:
        self.grid, self.labels, self.mapped_column = grid, labels, taxon_column
        self.rows = [row for row, cells in enumerate(grid.rows) if any(cells)]
        self.next_rows = dict(pairwise(self.rows))

    def find_tables(self) -> list[Table]:
        for row in self.rows:
            if self.mapped_column is None and self._is_taxa_header(row):
                return self._split_at_headers(
                    [r for r in self.rows if self._is_taxa_header(r)], None
                )
            if (column := self._find_counted_taxon(row)) is not None:
                return self._split_below(self._find_header(row, column), row, column)
        # No taxon is recognised, so only the headings can show a table.
        for row in self.rows:
            for column in self.grid.get_filled_columns(row):
                if self._is_taxon_header(row, column) and self._has_count_heading(row):
                    return self._split_below(row, row, column)
        return []

    def _get_number_columns(self, row: int) -> list[int]:
        return [
            column
            for column, text in enumerate(self.grid.rows[row])
            if text and (parse_number(text) is not None or is_formula_without_value(text))
        ]

    def _get_taxon_columns(self, row: int) -> list[int]:
        cells = enumerate(self.grid.rows[row])
        return [column for column, text in cells if self.labels.classify(text) is LabelType.TAXON]

    def _find_counted_taxon(self, row: int) -> int | None:
        if not self._get_number_columns(row):
            return None
        columns = self._get_taxon_columns(row)
        if self.mapped_column is None:
            first_text = self.grid.rows[row][self.grid.get_filled_columns(row)[0]]
            is_metadata = is_generic(first_text, Term.METADATA | Term.SAMPLE)
            return columns[0] if columns and not is_metadata else None
        return self.mapped_column if self.mapped_column in columns else self._find_mapped_taxon(row)

    def _find_mapped_taxon(self, row: int) -> int | None:
        """Return the mapped column if `row` has any name in it, other than a heading."""
        assert self.mapped_column is not None
        text = "".join(self.grid.rows[row][self.mapped_column : self.mapped_column + 1])
        is_name = self.labels.classify(text) is LabelType.UNRECOGNIZED and row != self.rows[0]
        return self.mapped_column if is_name and not is_generic(text, TAXON_HEADING) else None

    def _is_taxa_header(self, row: int) -> bool:
        """Return whether `row` has several taxa and no numbers, with numbers below it."""
        if row not in self.next_rows or self._get_number_columns(row):
            return False
        if len(columns := self._get_taxon_columns(row)) < 2:
            return False
        next_row = self.next_rows[row]
        if not self._get_number_columns(next_row) and not self._get_taxon_columns(next_row):
            next_row = self.next_rows.get(next_row, next_row)  # Units, or a second header row.
        below = self.grid.rows[next_row]
        number_count = sum(parse_number(below[column]) is not None for column in columns)
        return number_count > sum(is_text(below[column]) for column in columns)

    def _is_taxon_header(self, row: int, column: int) -> bool:
        text = self.grid.rows[row][column]
        return (
            is_generic(text, TAXON_HEADING)
            and not get_terms(text) & (Term.TOTAL | Term.SAMPLE | Term.METADATA)
            and not text.endswith(":")
            and len(self.grid.get_filled_columns(row)) > 1
        )

    def _has_count_heading(self, row: int) -> bool:
        terms = Term.COUNT | Term.NUMBER | Term.TOTAL | SUBDIVISION
        return any(get_terms(text) & terms for text in self.grid.rows[row])

    def _find_header(self, first_row: int, taxon_column: int) -> int | None:
        """Return the header row above `first_row`, the first row with a known taxon's count."""
        above = [row for row in reversed(self.rows) if row < first_row]
        number_columns = self._get_number_columns(first_row)
        if headers := [row for row in above if self._is_taxon_header(row, taxon_column)]:
            # An earlier table may hold no taxon that is recognised.
            complete = (row for row in reversed(headers) if self._has_count_heading(row))
            return next(complete, headers[0])
        candidates = []
        for row in above:
            cells = self.grid.rows[row]
            label = self.labels.classify(cells[taxon_column])
            # `Date` may head a row of sample names, but `Analyst, MK` is no header.
            headings = [cells[column] for column in number_columns if is_text(cells[column])]
            is_form_field = (
                label is LabelType.METADATA and len(self.grid.get_filled_columns(row)) == 2
            )
            has_headings = any(map(get_terms, headings)) if is_form_field else bool(headings)
            has_numeric_headings = not cells[taxon_column] or label is LabelType.TITLE
            has_numeric_headings &= len(set(self._get_number_columns(row)) & {*number_columns}) > 1
            if label is not LabelType.TAXON and (has_headings or has_numeric_headings):
                candidates.append(row)

        def get_rank(row: int) -> tuple[bool, bool]:
            cells = self.grid.rows[row]
            is_metadata = self.labels.classify(cells[taxon_column]) is LabelType.METADATA
            return len(self.grid.get_filled_columns(row)) > 1, not is_metadata

        return max(candidates, key=get_rank, default=None)

    def _split_below(self, header: int | None, first_row: int, taxon_column: int) -> list[Table]:
        heading = "" if header is None else casefold_name(self.grid.rows[header][taxon_column])
        start = first_row if header is None else header
        headers = [] if header is None else [header]
        numeric_rows = (row for row in self.rows if row > start and self._get_number_columns(row))
        first_row = min(first_row, next(numeric_rows, first_row))
        for row in self.rows:
            if row <= start:
                continue
            text = self.grid.rows[row][taxon_column]
            is_repeat = heading and casefold_name(text) == heading and row > first_row
            is_repeat = is_repeat and any(map(is_text, self.grid.rows[row][taxon_column + 1 :]))
            is_new = self._is_taxon_header(row, taxon_column) and (
                casefold_name(text) == heading or not self._get_number_columns(row)
            )
            if is_repeat or (is_new and row > first_row):
                headers.append(row)
        if header is not None:
            return self._split_at_headers(headers, taxon_column)
        if headers:
            raise self.grid.make_error(
                first_row,
                taxon_column,
                f"is a taxon with a number above the header in row {headers[0] + 1}. "
                "Move it into the table.",
                self.grid.make_row_fix("it is not a count", first_row),
            )
        return [self._make_headerless_table(first_row, taxon_column)]

    def _make_headerless_table(self, first_row: int, taxon_column: int) -> Table:
        preamble = [row for row in self.rows if row < first_row]
        for row in preamble:
            if self._get_number_columns(row):
                raise self.grid.make_error(
                    row,
                    taxon_column,
                    "may be a heading, a title or a taxon. Put a header row above the counts, with "
                    "'taxon' above the taxa.",
                    self.grid.make_row_fix("the row holds no counts and no sample names", row),
                )
        headings = [("", "")] * len(self.grid.rows[first_row])
        return Table(
            grid=self.grid,
            preamble=preamble,
            header_rows=[],
            body=self.rows[len(preamble) :],
            headings=headings,
            has_taxa_in_columns=False,
        )

    def _split_at_headers(self, headers: list[int], taxon_column: int | None) -> list[Table]:
        """Divide the rows among `headers`. `taxon_column` is None if taxa are in columns."""
        positions = {row: position for position, row in enumerate(self.rows)}
        tables = []
        preamble = self.rows[: positions[headers[0]]]
        for header, next_header in zip_longest(headers, headers[1:]):
            end = len(self.rows) if next_header is None else positions[next_header]
            body = self.rows[positions[header] + 1 : end]
            next_preamble: list[int] = []
            while next_header is not None and body and not self._has_counts(body[-1], taxon_column):
                next_preamble.insert(0, body.pop())
            header_rows = self._extend_header(header, preamble, body, taxon_column)
            tables.append(
                Table(
                    grid=self.grid,
                    preamble=[row for row in preamble if row not in header_rows],
                    header_rows=header_rows,
                    body=[row for row in body if row not in header_rows],
                    headings=self._combine_headings(header_rows),
                    has_taxa_in_columns=taxon_column is None,
                )
            )
            preamble = next_preamble
        return tables

    def _has_counts(self, row: int, taxon_column: int | None) -> bool:
        filled = self.grid.get_filled_columns(row)
        text = self.grid.rows[row][filled[0] if taxon_column is None else taxon_column]
        if len(filled) == 1 or is_generic(self.grid.rows[row][filled[0]], Term.SAMPLE):
            return self.labels.classify(text) is LabelType.TAXON and taxon_column is not None
        label = self.labels.classify(text)
        has_number = bool(self._get_number_columns(row))
        return label is LabelType.TAXON or (has_number and label is not LabelType.METADATA)

    def _extend_header(
        self, header: int, preamble: list[int], body: list[int], taxon_column: int | None
    ) -> list[int]:
        """Return the header's one or two rows."""
        cells = self.grid.rows[header]
        if body and self._is_lower_header(header, body[0], taxon_column):
            return [header, body[0]]
        if taxon_column is None:
            return [header]
        headings = [casefold_name(text) for text in cells[taxon_column + 1 :] if text]
        is_repeated = len(set(headings)) < len(headings)
        is_numbered = "1" in headings and "2" in headings
        for row in reversed(preamble):
            above = self.grid.rows[row]
            if not any(above[taxon_column + 1 :]):
                continue
            if is_repeated and is_generic(above[taxon_column], Term.SAMPLE | SUBDIVISION):
                return [row, header]
            is_unlabeled = not any(above[: taxon_column + 1])
            if row == preamble[-1] and is_unlabeled and (is_repeated or is_numbered):
                return [row, header]
        return [header]

    def _is_lower_header(self, header: int, row: int, taxon_column: int | None) -> bool:
        cells, filled = self.grid.rows[row], self.grid.get_filled_columns(row)
        if taxon_column is None:
            terms = Term.COUNT | Term.NUMBER | Term.PERCENT
            return sum(is_generic(text, terms) for text in cells) > 1
        if cells[taxon_column] not in ("", self.grid.rows[header][taxon_column]) or len(filled) < 2:
            return False
        numbers = [cells[column] for column in self._get_number_columns(row)]
        return not self._get_taxon_columns(row) and numbers[:2] in ([], ["1", "2"])

    def _combine_headings(self, header_rows: list[int]) -> list[tuple[str, str]]:
        lower = self._fill_merged_cells(header_rows[-1])
        if len(header_rows) == 1:
            return [("", text) for text in lower]
        upper = self._fill_merged_cells(header_rows[0])
        # A CSV keeps only the first cell of a merged heading.
        for column in range(1, len(upper)):
            if not upper[column] and lower[column] and lower[column - 1]:
                is_total = is_generic(lower[column], Term.TOTAL | Term.NOTE)
                upper[column] = "" if is_total else upper[column - 1]
        return [
            (top, bottom) if bottom and top != bottom else ("", top)
            for top, bottom in zip(upper, lower, strict=True)
        ]

    def _fill_merged_cells(self, row: int) -> list[str]:
        cells = list(self.grid.rows[row])
        for (top, left), (_, right) in self.grid.merged_ranges:
            if top == row:
                cells[left : right + 1] = [cells[left]] * (right + 1 - left)
        return cells
