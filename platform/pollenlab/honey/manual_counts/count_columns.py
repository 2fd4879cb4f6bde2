"""Classify a table's numeric columns as counts, row numbers, percentages or totals."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pollenlab.honey.manual_counts.grid import make_column_fix
from pollenlab.honey.manual_counts.mapping import CountSheetError, Role
from pollenlab.honey.manual_counts.tables import Table
from pollenlab.honey.manual_counts.values import parse_number
from pollenlab.honey.manual_counts.vocabulary import (
    SUBDIVISION,
    Term,
    get_terms,
    get_unknown_words,
    is_generic,
)

_MAX_ROUNDING_ERROR = 0.51
"""In percentage points, for a percentage that was rounded to an integer."""


def assign_count_roles(
    table: Table, rows: Sequence[int], candidates: Sequence[int], roles: Mapping[int, Role]
) -> dict[int, Role]:
    """Return the role of each of the numeric columns `candidates`.

    Args:
        table: A table with taxa in rows.
        rows: The indices of the rows that hold a taxon.
        candidates: The indices of the numeric columns without a role.
        roles: The roles of the other columns, including those that the user has mapped.

    Raises:
        CountSheetError: A column may or may not hold counts.
    """
    return _NumericColumns(table, rows, candidates, roles).assign_roles()


class _NumericColumns:
    def __init__(
        self,
        table: Table,
        rows: Sequence[int],
        candidates: Sequence[int],
        roles: Mapping[int, Role],
    ) -> None:
        self.table, self.rows = table, rows
        self.taxon_column = next(column for column, role in roles.items() if role is Role.TAXON)
        self.mapped_columns = [column for column, role in roles.items() if role is Role.COUNT]
        self.has_mapped_total = Role.TOTAL in roles.values()
        self.remaining_columns = sorted((*candidates, *self.mapped_columns))
        self.headings = {column: table.get_heading(column) for column in self.remaining_columns}
        self.numbers = {
            column: [parse_number(table.grid.rows[row][column]) or 0 for row in rows]
            for column in self.remaining_columns
        }

    def assign_roles(self) -> dict[int, Role]:
        roles = {}
        for role, matches in (
            (Role.ROW_NUMBER, self._is_row_number),
            (Role.PERCENT, self._is_percentage),
            (Role.TOTAL, self._is_total),
        ):
            for column in reversed(self.remaining_columns[:]):
                if (
                    len(self.remaining_columns) > 1
                    and column not in self.mapped_columns
                    and matches(column)
                ):
                    roles[column] = role
                    self.remaining_columns.remove(column)
        if ambiguous_columns := self._find_ambiguous_columns():
            raise self._make_error(ambiguous_columns)
        return roles | dict.fromkeys(self.remaining_columns, Role.COUNT)

    def _is_declared_count(self, column: int) -> bool:
        return is_generic(self.headings[column], Term.COUNT | Term.NUMBER | Term.TOTAL)

    def _is_named_series(self, column: int) -> bool:
        """Return whether the heading identifies a series: `Hive 2`, `Traverse B` or `3`."""
        heading = self.headings[column]
        is_identifier = bool(re.search(r"\d", heading)) or len(heading) == 1
        return is_identifier or bool(get_terms(heading) & (Term.SAMPLE | SUBDIVISION))

    def _is_row_number(self, column: int) -> bool:
        heading, numbers = self.headings[column], self.numbers[column]
        if get_terms(heading) & (Term.COUNT | Term.TOTAL | Term.SAMPLE | SUBDIVISION):
            return False
        is_number_heading = is_generic(heading, Term.NUMBER)
        is_sequence = all(second in (first + 1, 1) for first, second in pairwise(numbers))
        is_sequence = is_sequence and numbers[0] <= 1 and numbers[1:2] != numbers[:1]
        if column > self.taxon_column:
            return is_number_heading and is_sequence and len(numbers) > 1
        is_increasing = all(first < second for first, second in pairwise(numbers))
        has_declared_count = any(
            self._is_declared_count(c) for c in self.remaining_columns if c != column
        )
        return is_sequence or (is_number_heading and (is_increasing or has_declared_count))

    def _is_percentage(self, column: int) -> bool:
        texts = [text for row in self.rows if (text := self.table.grid.rows[row][column])]
        if all(text.endswith("%") for text in texts):
            return True
        if self._is_declared_count(column) or self._is_named_series(column):
            return False
        numbers = self.numbers[column]
        if max(numbers) > 100:
            return False
        if 2 * sum(number % 1 != 0 for number in numbers) > len(texts):
            return True
        others = (self.numbers[other] for other in self.remaining_columns if other != column)
        return any(_is_percentage_of(numbers, counts) for counts in others)

    def _is_total(self, column: int) -> bool:
        others = [other for other in self.remaining_columns if other != column]
        has_total_heading = [
            bool(get_terms(self.headings[c]) & Term.TOTAL) for c in (column, *others)
        ]
        if self.has_mapped_total or any(has_total_heading):
            return (
                has_total_heading[0]
                and not any(has_total_heading[1:])
                and not self.has_mapped_total
            )
        is_declared = self._is_declared_count(column)
        if len(others) < 2 or (self._is_named_series(column) and not is_declared):
            return False
        sums = map(sum, zip(*(self.numbers[other] for other in others), strict=True))
        matches = [a == b for a, b in zip(self.numbers[column], sums, strict=True) if a or b]
        # A declared count that is mostly the sum is a total with a mistake, which is then named.
        return 2 * sum(matches) >= len(matches) > 0 if is_declared else all(matches)

    def _find_ambiguous_columns(self) -> list[int]:
        if self.mapped_columns:
            return [
                column for column in self.remaining_columns if column not in self.mapped_columns
            ]
        if len(self.remaining_columns) == 1:
            [column] = self.remaining_columns
            numbers = self.numbers[column]
            is_known = self._is_declared_count(column) or self._is_named_series(column)
            is_percentage = abs(sum(numbers) - 100) <= 1 and not is_known
            is_numbering = len(numbers) > 2 and numbers == list(range(1, len(numbers) + 1))
            is_numbering = is_numbering and column < self.taxon_column
            return [column] if is_percentage or is_numbering else []
        declared = [
            column
            for column in self.remaining_columns
            if not get_unknown_words(self.headings[column]) and self._is_declared_count(column)
        ]
        with_count_term = [
            c for c in self.remaining_columns if get_terms(self.headings[c]) & Term.COUNT
        ]
        for count_columns in (declared, with_count_term):
            if 0 < len(count_columns) < len(self.remaining_columns):
                return [column for column in self.remaining_columns if column not in count_columns]
        if any(column > self.taxon_column for column in self.remaining_columns):
            return [column for column in self.remaining_columns if column < self.taxon_column]
        return []

    def _make_error(self, ambiguous_columns: list[int]) -> CountSheetError:
        grid, column = self.table.grid, ambiguous_columns[0]
        numeric_rows = (
            row for row in self.rows if parse_number(grid.rows[row][column]) is not None
        )
        row = next(numeric_rows, self.rows[0])
        heading = f"'{self.headings[column]}'" if self.headings[column] else "no heading"
        problem = (
            f"holds {grid.rows[row][column][:40]!r} under {heading}, which may not be a count."
        )
        if len(self.remaining_columns) == 1:
            fix = make_column_fix("it is a count", Role.COUNT, column)
            return grid.make_error(
                row, column, f"{problem} Its column adds up to 100, or numbers the rows.", fix
            )
        return grid.make_error(
            row,
            column,
            problem,
            make_column_fix("it is not a count", Role.IGNORE, *ambiguous_columns),
            make_column_fix(
                "the columns are counts to add up",
                Role.COUNT,
                *self.remaining_columns,
                groups="parts",
            ),
            make_column_fix(
                "each is the count of a sample",
                Role.COUNT,
                *self.remaining_columns,
                groups="samples",
            ),
            make_column_fix("it names a sample", Role.SAMPLE, column),
        )


def _is_percentage_of(numbers: Sequence[float], counts: Sequence[float]) -> bool:
    """Return whether `numbers` are the rounded percentages of `counts`, and not a copy."""
    total = sum(counts)
    if not total or numbers == counts:
        return False
    pairs = zip(numbers, counts, strict=True)
    return all(abs(number - 100 * count / total) <= _MAX_ROUNDING_ERROR for number, count in pairs)
