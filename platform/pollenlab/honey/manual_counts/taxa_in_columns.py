"""Collect the counts of a table that has one taxon in each column."""

from collections.abc import Mapping

from pollenlab.honey.manual_counts.checks import check_cross_total
from pollenlab.honey.manual_counts.columns import get_identifier_role
from pollenlab.honey.manual_counts.entries import (
    Cell,
    CountEntry,
    Group,
    Level,
    Series,
    TableContent,
    Total,
)
from pollenlab.honey.manual_counts.grid import make_column_fix
from pollenlab.honey.manual_counts.labels import LabelClassifier, LabelType
from pollenlab.honey.manual_counts.mapping import Role
from pollenlab.honey.manual_counts.tables import Table
from pollenlab.honey.manual_counts.titles import TitleTracker
from pollenlab.honey.manual_counts.values import is_text, parse_number
from pollenlab.honey.manual_counts.vocabulary import Term, get_terms, is_generic


def read_taxa_in_columns(
    table: Table, labels: LabelClassifier, mapped_roles: Mapping[int, Role], titles: TitleTracker
) -> TableContent:
    """Account for every row of `table.body` as a series of counts, a total or a note.

    Raises:
        CountSheetError: A cell fits none of these.
    """
    grid = table.grid
    roles = _assign_roles(table, labels, mapped_roles)
    content = TableContent(roles, [])
    count_columns = [column for column, role in roles.items() if role is Role.COUNT]
    column_groups: dict[tuple[Level, int], Group] = {}
    section_start = 0
    for row in table.body:
        cells = grid.rows[row]
        texts = [cells[c] for c in roles if c not in count_columns and is_text(cells[c])]
        label = texts[0] if texts and roles[cells.index(texts[0])] is not Role.NOTE else ""
        has_counts = any(cells[column] and not is_text(cells[column]) for column in count_columns)
        has_name = any(cells[c] for c, role in roles.items() if role in (Role.SAMPLE, Role.GROUP))
        if get_terms(label) & Term.TOTAL and not get_terms(label) & Term.PERCENT:
            _check_total_row(content, Cell(grid, row, 0), section_start)
            section_start = len(content.series)
        elif not has_counts or _is_derived_row(label, labels, [cells[c] for c in count_columns]):
            titles.read_title(row, accepts_any_text=False)
            content.add_unused_row(grid, row)
        else:
            for index, (column, role) in enumerate(roles.items()):
                level = Level.SAMPLE_COLUMN if role is Role.SAMPLE else Level.GROUP_COLUMN
                if role in (Role.SAMPLE, Role.GROUP) and cells[column]:
                    heading = table.get_heading(column)
                    column_groups[level, index] = Group(
                        cells[column], Cell(grid, row, column), heading
                    )
            first_cell = Cell(grid, row, count_columns[0])
            if column_groups and not has_name:
                raise first_cell.make_error(
                    "is in a row without a name. Name its sample, or write Total.",
                    grid.make_row_fix("the row holds no counts", row),
                )
            groups = {
                **titles.get_groups(),
                **column_groups,
                (Level.SERIES, 0): Group("", first_cell),
            }
            content.series.append(_read_series(table, row, roles, labels, groups))
    return content


def _is_derived_row(label: str, labels: LabelClassifier, values: list[str]) -> bool:
    """Return whether a row has means, percentages or a footer. `Lab` may name a sample."""
    if get_terms(label) & Term.PROVENANCE and sum(map(bool, values)) > 1:
        return False
    is_metadata = is_generic(label, Term.METADATA) or get_terms(label) & Term.PERCENT
    return bool(is_metadata) and labels.classify(label) is LabelType.METADATA


def _get_taxon_heading(table: Table, column: int) -> str:
    return table.headings[column][0] or table.headings[column][1]


def _assign_roles(
    table: Table, labels: LabelClassifier, mapped_roles: Mapping[int, Role]
) -> dict[int, Role]:
    columns = range(len(table.headings))
    heading_labels = [labels.classify(_get_taxon_heading(table, column)) for column in columns]
    taxon_columns = [column for column in columns if heading_labels[column] is LabelType.TAXON]
    # An unrecognised heading is a taxon if a known taxon follows it, or a total that will test it.
    last = max(
        column for column in columns if heading_labels[column] in (LabelType.TAXON, LabelType.TOTAL)
    )
    roles = {}
    for column in columns:
        heading = table.get_heading(column)
        terms = get_terms(heading)
        rows = [row for row in table.body if table.grid.rows[row][column]]
        number_rows = [r for r in rows if parse_number(table.grid.rows[r][column]) is not None]
        is_left = column < taxon_columns[0]
        if column in mapped_roles:
            roles[column] = mapped_roles[column]
        elif not heading and not rows:
            continue
        elif terms & Term.PERCENT:
            roles[column] = Role.PERCENT
        elif role := get_identifier_role(heading):
            roles[column] = role
        elif heading_labels[column] is LabelType.TAXON:
            roles[column] = Role.COUNT
        elif (
            is_left
            and is_generic(heading, Term.NUMBER | Term.IDENTIFIER)
            and not terms & Term.COUNT
        ):
            roles[column] = Role.ATTRIBUTE
        elif heading_labels[column] is LabelType.TOTAL:
            roles[column] = Role.TOTAL
        elif (
            not number_rows
            or heading_labels[column] is LabelType.METADATA
            or (column == 0 and not heading)
        ):
            roles[column] = Role.NOTE if terms & Term.NOTE else Role.ATTRIBUTE
        elif heading and not is_left and column < last:
            roles[column] = Role.COUNT
        else:
            raise table.grid.make_error(
                number_rows[0],
                column,
                f"holds a number under '{heading}', which is not a known taxon.",
                make_column_fix("it is a taxon", Role.COUNT, column),
                make_column_fix("the column names samples", Role.SAMPLE, column),
                make_column_fix("it is neither", Role.IGNORE, column),
            )
    if Role.SAMPLE not in roles.values():
        attributes = [column for column, role in roles.items() if role is Role.ATTRIBUTE]
        text_columns = [
            c for c in attributes if any(is_text(table.grid.rows[r][c]) for r in table.body)
        ]
        roles |= dict.fromkeys((text_columns or attributes)[:1], Role.GROUP)
    return roles


def _read_series(
    table: Table,
    row: int,
    roles: Mapping[int, Role],
    labels: LabelClassifier,
    groups: Mapping[tuple[Level, int], Group],
) -> Series:
    series = Series(is_row=True)
    for column, role in roles.items():
        cell, heading = Cell(table.grid, row, column), _get_taxon_heading(table, column)
        if role is Role.TOTAL and parse_number(cell.text) is not None:
            series.totals.append(Total(cell, heading, cell.parse_count() or 0, len(series.entries)))
        elif role is Role.COUNT:
            if not heading:
                raise cell.make_error("is a count without a taxon. Give its column a heading.")
            has_percent = roles.get(column + 1) is Role.PERCENT
            if not cell.text and has_percent and parse_number(table.grid.rows[row][column + 1]):
                raise cell.make_error("is blank, but has a percentage. Write the count.")
            entry = CountEntry(
                cell=cell,
                taxon=labels.get_taxon_name(heading),
                count=cell.parse_count(),
                groups=groups,
                is_recognized=labels.classify(heading) is LabelType.TAXON,
                section=len(series.totals),
            )
            series.entries.append(entry)
    return series


def _check_total_row(content: TableContent, first_cell: Cell, section_start: int) -> None:
    """Verify a total of the rows since the previous total, or of all if there are none."""
    covered = content.series[section_start:] or content.series
    verified = []
    for entries in zip(*(series.entries for series in covered), strict=True):
        total = first_cell._replace(column=entries[0].cell.column)
        if check_cross_total(total, [entry.cell for entry in entries]):
            verified.append(total)
            for entry in entries:
                entry.has_cross_total = True
    content.cross_totals += verified
    if not verified:
        content.add_unused_row(first_cell.grid, first_cell.row)
