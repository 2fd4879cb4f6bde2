"""Run the steps that read a count sheet, and assemble the result."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePath

from pollenlab.errors import PollenlabError
from pollenlab.honey.labels import OTHER, UNKNOWN
from pollenlab.honey.manual_counts import checks
from pollenlab.honey.manual_counts.entries import Cell, CountEntry, Group, Level, TableContent
from pollenlab.honey.manual_counts.grid import Grid, load_grids, make_column_fix
from pollenlab.honey.manual_counts.group_kinds import GroupKind
from pollenlab.honey.manual_counts.groups import (
    MAX_SAMPLES,
    SampleDivider,
    Samples,
    make_sample_limit_error,
)
from pollenlab.honey.manual_counts.labels import LabelClassifier, LabelType
from pollenlab.honey.manual_counts.mapping import (
    GROUP_MODES,
    CountSheetError,
    MappingFix,
    Role,
    SheetMapping,
)
from pollenlab.honey.manual_counts.result import (
    ColumnLayout,
    CountSheet,
    SheetLayout,
    TableLayout,
    UnusedCell,
)
from pollenlab.honey.manual_counts.sample_checks import check_samples
from pollenlab.honey.manual_counts.tables import Table, find_tables
from pollenlab.honey.manual_counts.taxa_in_columns import read_taxa_in_columns
from pollenlab.honey.manual_counts.taxa_in_rows import read_taxa_in_rows
from pollenlab.honey.manual_counts.titles import TitleTracker
from pollenlab.honey.manual_counts.unlabeled_totals import check_unlabeled_totals
from pollenlab.honey.manual_counts.values import is_presence_mark, parse_number
from pollenlab.honey.manual_counts.vocabulary import Term, get_terms
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.io import get_column_letter

MAX_TAXA = 1_000
"""Different names in one file. A honey holds about 30."""


def read_count_sheet(
    content: bytes,
    file_name: str,
    taxa: TaxonTable,
    mapping: SheetMapping | None = None,
    rule_taxa: Collection[str] = (),
) -> CountSheet:
    """Read the counts of every sample in a CSV or xlsx file.

    Args:
        content: The file's bytes.
        file_name: Its name, for the format and for messages.
        taxa: The table of taxa, which distinguishes taxa from titles and merges synonyms.
        mapping: The user's overrides.
        rule_taxa: The taxa that a rule tests. A single blank count of one of them is refused.

    Raises:
        CountSheetError: A cell is invalid or ambiguous. The error names it, and proposes mappings.
        PollenlabError: The file is unreadable or over a limit, or `mapping` is invalid.
    """
    mapping = mapping or SheetMapping()
    if mapping.groups not in (None, *GROUP_MODES):
        raise PollenlabError(f"groups is '{mapping.groups}'. Give {' or '.join(GROUP_MODES)}.")
    labels, mapped_roles = LabelClassifier(taxa), mapping.parse_columns()
    ignored_rows = mapping.parse_ignored_rows()
    contents: list[tuple[Table, TableContent]] = []
    unused: list[UnusedCell] = []
    grids = load_grids(content, file_name, mapping.worksheet)
    _check_mapped_columns(grids, mapped_roles, file_name)
    for grid in grids:
        unused += _clear_ignored_cells(grid, ignored_rows, mapped_roles)
        grid_contents = list(_read_tables(grid, labels, mapped_roles))
        for table, table_content in grid_contents:
            _check_table(table, table_content, labels, mapped_roles, rule_taxa)
            unused += [UnusedCell(cell.address, cell.text) for cell in table_content.unused]
        if not grid_contents:
            unused += _skip_worksheet(grid, labels)
        contents += grid_contents
    entries = [e for _, c in contents for series in c.series for e in series.entries]
    if not any(entry.count for entry in entries):
        raise CountSheetError(
            f"{file_name} holds no taxon with a count. Give it a header row with the columns taxon "
            "and count, and fill in the counts.",
            [make_column_fix("the taxa are in column A under other names", Role.TAXON, 0)],
        )
    samples, decisions = _divide_samples(entries, taxa, file_name, mapping.groups)
    check_samples(contents, samples, taxa, mapped_roles)
    totals = [
        cell.address
        for _, c in contents
        for cell in (*(t.cell for s in c.series for t in s.totals), *c.cross_totals)
    ]
    layout = SheetLayout([_describe_table(*pair) for pair in contents], decisions, totals, unused)
    counts = {name: _sum_counts(name, members, taxa) for name, members in samples.items()}
    return CountSheet(file_name, counts, layout)


def _check_mapped_columns(
    grids: Sequence[Grid], mapped_roles: Mapping[int, Role], file_name: str
) -> None:
    width = max((len(cells) for grid in grids for cells in grid.rows[:1]), default=0)
    used_columns = [column for column, role in mapped_roles.items() if role is not Role.IGNORE]
    if used_columns and max(used_columns) >= width:
        letter = get_column_letter(max(used_columns))
        raise PollenlabError(f"{file_name} has {width} columns, and no column {letter}.")


def _clear_ignored_cells(
    grid: Grid, ignored_rows: Collection[int], mapped_roles: Mapping[int, Role]
) -> list[UnusedCell]:
    """Return the cells of ignored rows. Ignored columns appear among the roles."""
    cleared = []
    for row, cells in enumerate(grid.rows):
        for column in grid.get_filled_columns(row):
            if row in ignored_rows:
                cleared.append(UnusedCell(grid.format_address(row, column), cells[column]))
            if row in ignored_rows or mapped_roles.get(column) is Role.IGNORE:
                cells[column] = ""
    return cleared


def _read_tables(
    grid: Grid, labels: LabelClassifier, mapped_roles: Mapping[int, Role]
) -> Iterator[tuple[Table, TableContent]]:
    taxon_column = next((c for c, role in mapped_roles.items() if role is Role.TAXON), None)
    titles = TitleTracker(grid, labels)
    for table in find_tables(grid, labels, taxon_column):
        for row in table.preamble:
            titles.read_title(row, accepts_any_text=True)
        reader = read_taxa_in_columns if table.has_taxa_in_columns else read_taxa_in_rows
        content = (
            reader(table, labels, mapped_roles, titles) if table.body else TableContent({}, [])
        )
        content.unused[:0] = [
            Cell(grid, row, column)
            for row in table.preamble
            for column in grid.get_filled_columns(row)
        ]
        first_row = (table.header_rows or table.body)[0]
        origin = Cell(grid, first_row, grid.get_filled_columns(first_row)[0])
        groups = {
            (Level.WORKSHEET, 0): Group(grid.worksheet or "CSV", origin),
            (Level.TABLE, 0): Group("", origin),
        }
        for entry in (entry for series in content.series for entry in series.entries):
            entry.groups = {**entry.groups, **groups}
            if grid.is_hidden and entry.count:
                raise entry.cell.make_error(
                    "is a count in a hidden worksheet. Unhide or delete it, or name the worksheet "
                    "to read.",
                    MappingFix(
                        "only the hidden one counts", SheetMapping(worksheet=grid.worksheet)
                    ),
                )
        yield table, content


def _skip_worksheet(grid: Grid, labels: LabelClassifier) -> list[UnusedCell]:
    """Account for a worksheet without a table, such as a cover, unless it may hold counts."""
    cells = [Cell(grid, r, c) for r in range(len(grid.rows)) for c in grid.get_filled_columns(r)]
    name_count = 0
    for cell in cells:
        next_text = "".join(grid.rows[cell.row][cell.column + 1 : cell.column + 2])
        is_name = labels.classify(cell.text) in (LabelType.TAXON, LabelType.UNRECOGNIZED)
        name_count += is_name and not cell.text.endswith(":") and bool(parse_number(next_text))
        if name_count > 1:
            raise cell.make_error(
                f"holds {cell.text[:40]!r} with a number, but no known taxon or heading shows a "
                "table. Add a header row with taxon and count, or name the worksheet to read.",
                make_column_fix("this column holds taxa", Role.TAXON, cell.column),
            )
    return [UnusedCell(cell.address, cell.text) for cell in cells]


def _check_table(
    table: Table,
    content: TableContent,
    labels: LabelClassifier,
    mapped_roles: Mapping[int, Role],
    rule_taxa: Collection[str],
) -> None:
    for series in content.derived_series:
        checks.check_totals(series, labels.taxa)
    mapped_columns = [column for column, role in mapped_roles.items() if role is Role.COUNT]
    titles = (text for row in table.preamble for text in table.grid.rows[row])
    has_percent_title = any(get_terms(text) & Term.PERCENT for text in titles)
    for series in content.series:
        checks.check_percentages(series, has_percent_title)
        checks.check_totals(series, labels.taxa)
        checks.check_hidden_counts(series, mapped_columns)
    check_unlabeled_totals(content.series, labels)
    checks.check_blanks(content.series, labels.taxa, rule_taxa)


def _divide_samples(
    entries: Sequence[CountEntry], taxa: TaxonTable, file_name: str, groups: str | None
) -> tuple[Samples, list[str]]:
    if (name_count := len({entry.taxon for entry in entries if entry.count})) > MAX_TAXA:
        raise CountSheetError(
            f"{file_name} counts {name_count} different taxa, over the limit of {MAX_TAXA}."
        )
    override, stem = GroupKind(groups) if groups else None, PurePath(file_name).stem
    divider = SampleDivider(taxa, stem, override)
    samples = divider.divide_entries(entries)
    if override and not divider.is_override_used:
        # Nothing was ambiguous, so the user intends to override the sheet's labels.
        divider = SampleDivider(taxa, stem, override, overrides_declared=True)
        samples = divider.divide_entries(entries)
    if len(samples) > MAX_SAMPLES:
        raise make_sample_limit_error(file_name, len(samples))
    return samples, divider.decisions


def _sum_counts(sample: str, entries: Sequence[CountEntry], taxa: TaxonTable) -> dict[str, int]:
    """Add up the entries of each taxon under its first name."""
    names = {UNKNOWN: UNKNOWN, OTHER: OTHER}
    counts: dict[str, int] = {}
    for entry in entries:
        # The rules ask only whether these spores are present.
        is_present = is_presence_mark(entry.cell.text) and taxa.belongs_to(
            entry.taxon, "Coleosporium"
        )
        if is_present or parse_number(entry.cell.text) is not None:
            name = names.setdefault(taxa.key(entry.taxon), entry.taxon)
            counts[name] = counts.get(name, 0) + (1 if is_present else entry.count or 0)
    if not any(counts.values()):
        raise entries[0].cell.make_error(
            f"starts the sample '{sample}', which has no grains. Fill in its counts.",
            entries[0].cell.grid.make_row_fix("it was not counted", *{e.cell.row for e in entries}),
        )
    return counts


def _describe_table(table: Table, content: TableContent) -> TableLayout:
    rows = [*table.header_rows, *table.body]
    columns = [
        ColumnLayout(get_column_letter(column), table.get_heading(column), role.value)
        for column, role in content.roles.items()
    ]
    taxa_in = "columns" if table.has_taxa_in_columns else "rows"
    return TableLayout(table.grid.worksheet, f"{rows[0] + 1}-{rows[-1] + 1}", taxa_in, columns)
