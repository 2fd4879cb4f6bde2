"""Refuse misplaced numbers in a table with taxa in rows."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pollenlab.honey.manual_counts.grid import Grid, make_column_fix
from pollenlab.honey.manual_counts.labels import LabelClassifier, LabelType
from pollenlab.honey.manual_counts.mapping import Role
from pollenlab.honey.manual_counts.tables import Table
from pollenlab.honey.manual_counts.values import is_tally, is_text, parse_number

_NAME_AND_NUMBER = re.compile(r"(.*[^\W\d][.)]?)([\s;,:=|]+)\d+")


def check_count_exists(table: Table, roles: Mapping[int, Role]) -> None:
    """Raise `CountSheetError` if the table has numbers, but no column of counts."""
    if Role.COUNT in roles.values():
        return
    for column in (column for column, role in roles.items() if role is not Role.ROW_NUMBER):
        numeric_rows = (r for r in table.body if parse_number(table.grid.rows[r][column]))
        if roles[column] is not Role.SAMPLE and (row := next(numeric_rows, None)) is not None:
            raise table.grid.make_error(
                row,
                column,
                f"holds a number under '{table.get_heading(column)}', and no column holds counts. "
                "Give whole numbers of grains, not percentages.",
                make_column_fix("these are numbers of grains", Role.COUNT, column),
            )


def check_shifted_row(grid: Grid, row: int, labels: LabelClassifier) -> None:
    """Raise `CountSheetError` if `row`, which is taken for a note, has a taxon and a number."""
    cells = grid.rows[row]
    for column, next_column in pairwise(grid.get_filled_columns(row)):
        if labels.classify(cells[column]) is LabelType.TAXON and parse_number(cells[next_column]):
            raise grid.make_error(
                row,
                column,
                "is a taxon with a number outside the table's columns. Move them into the table.",
                grid.make_row_fix("the row holds no counts", row),
            )


def check_misplaced_numbers(
    grid: Grid, row: int, roles: Mapping[int, Role], labels: LabelClassifier, has_name: bool
) -> None:
    """Raise `CountSheetError` if other cells of `row` show that its count is missing or split."""
    cells = grid.rows[row]
    count_columns = [column for column, role in roles.items() if role is Role.COUNT]
    has_count = any(parse_number(cells[column]) for column in count_columns)
    is_blank = not any(cells[column] for column in count_columns)
    percent_count = sum(role is Role.PERCENT for role in roles.values())
    for column in grid.get_filled_columns(row):
        text, role = cells[column], roles[column]
        follows_count = roles.get(column - 1) is Role.COUNT
        if role is Role.PERCENT and has_name and parse_number(text):
            is_paired = follows_count and percent_count >= len(count_columns) > 1
            is_missing = not cells[column - 1] if is_paired else is_blank
        elif role in (Role.NOTE, Role.TOTAL, Role.SPECIES, Role.FAMILY):
            is_missing = is_blank and bool(parse_number(text) or is_tally(text))
            if follows_count and re.fullmatch(r"\d{1,2},\d{3}", f"{cells[column - 1]},{text}"):
                _check_split_count(grid, row, column, role)
        elif role is Role.TAXON and not has_count and (match := _NAME_AND_NUMBER.fullmatch(text)):
            is_taxon = labels.classify(match[1]) is LabelType.TAXON
            is_missing = is_blank and (is_taxon or match[2] in (";", ",", "|"))
        else:
            continue
        if is_missing:
            raise grid.make_error(
                row,
                column,
                f"holds {text[:40]!r}, but its count is blank. Write it in the count column.",
                grid.make_row_fix("the row holds no counts", row),
            )


def _check_split_count(grid: Grid, row: int, column: int, role: Role) -> None:
    if grid.worksheet is None and role is not Role.TOTAL:
        raise grid.make_error(
            row,
            column,
            "may be the end of a count that was split at its thousands separator. Write digits.",
            make_column_fix("it is not", Role.IGNORE, column),
        )


def check_footer(
    table: Table, labels: LabelClassifier, texts: Mapping[int, str], count_columns: Sequence[int]
) -> set[int]:
    """Return the rows of notes that are set apart below the last recognised taxon.

    Args:
        table: A table with taxa in rows.
        labels: The classifier of row labels.
        texts: The label of each row of `table.body`.
        count_columns: The indices of the columns of counts.

    Raises:
        CountSheetError: Such a row has an unrecognised label and a number.
    """
    row_labels = {row: labels.classify(text) for row, text in texts.items()}
    taxon_rows = [row for row in texts if row_labels[row] is LabelType.TAXON]
    if not taxon_rows:
        return set()
    gaps = {second for first, second in pairwise(texts) if second > first + 1}
    inner_rows = [row for row in texts if row <= taxon_rows[-1]]
    if len(inner_rows) > 1 and 2 * len(gaps & {*inner_rows}) > len(inner_rows) - 1:
        gaps = set()  # Empty rows are this sheet's line spacing.
    footer: set[int] = set()
    ambiguous_rows: list[int] = []
    is_separated = False
    for row in texts:
        if row <= taxon_rows[-1]:
            continue
        values = [table.grid.rows[row][column] for column in count_columns]
        has_number = any(map(parse_number, values))
        is_separated = (
            is_separated or row in gaps or row_labels[row] in (LabelType.TOTAL, LabelType.METADATA)
        )
        if row_labels[row] is LabelType.TOTAL and has_number:
            ambiguous_rows.clear()  # The total shows whether the rows above it are counts.
        elif row_labels[row] is LabelType.UNRECOGNIZED and (
            is_separated or texts[row].endswith(":")
        ):
            if has_number:
                ambiguous_rows.append(row)
            elif any(map(is_text, values)):
                footer.add(row)
    if ambiguous_rows:
        row = ambiguous_rows[0]
        column = next(c for c in count_columns if parse_number(table.grid.rows[row][c]))
        raise table.grid.make_error(
            row,
            column,
            f"holds a number for {texts[row][:40]!r}, which is set apart below the table "
            "and is not a known taxon. If it is a taxon, move it up among the others.",
            table.grid.make_row_fix("it is not", *ambiguous_rows),
        )
    return footer
