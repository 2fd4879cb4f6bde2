"""Refuse a sample that may be two samples, or whose counts may be percentages."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from pollenlab.honey.manual_counts.checks import get_group_keys
from pollenlab.honey.manual_counts.entries import Cell, CountEntry, Series, TableContent, Total
from pollenlab.honey.manual_counts.grid import make_column_fix
from pollenlab.honey.manual_counts.group_kinds import FULL_COUNT
from pollenlab.honey.manual_counts.groups import Samples
from pollenlab.honey.manual_counts.mapping import Role
from pollenlab.honey.manual_counts.tables import Table
from pollenlab.honey.manual_counts.vocabulary import Term, get_terms, is_generic
from pollenlab.honey.taxonomy.table import TaxonTable


def check_samples(
    contents: Sequence[tuple[Table, TableContent]],
    samples: Samples,
    taxa: TaxonTable,
    mapped_roles: Mapping[int, Role],
) -> None:
    """Raise `CountSheetError` if `samples`, which were read from `contents`, are ambiguous."""
    sample_names = {entry.cell: name for name, entries in samples.items() for entry in entries}
    for table, content in contents:
        if not table.has_taxa_in_columns:
            for series in _sum_columns_by_sample(content, sample_names):
                _check_divided_list(series, content.unrecognized_rows, taxa)
        entries = [entry for series in content.series for entry in series.entries if entry.count]
        names = {sample_names[entry.cell] for entry in entries}
        if names and all(_is_sum_near_100(samples[name]) for name in names):
            _check_count_headings(table, entries, mapped_roles)


def _is_sum_near_100(entries: Sequence[CountEntry]) -> bool:
    """Return whether the counts sum to 100, within a rounding error of sqrt(count)."""
    counts = [entry.count for entry in entries if entry.count]
    return len(counts) > 1 and abs(sum(counts) - 100) <= math.sqrt(len(counts))


def _check_count_headings(
    table: Table, entries: Sequence[CountEntry], mapped_roles: Mapping[int, Role]
) -> None:
    """Raise `CountSheetError` unless a heading or the mapping declares `entries` to be counts."""
    columns = {entry.cell.column for entry in entries}
    for column in columns:
        heading = table.get_heading(column)
        is_count = get_terms(heading) & Term.COUNT or is_generic(heading, Term.NUMBER)
        if mapped_roles.get(column) is Role.COUNT or (is_count and not table.has_taxa_in_columns):
            return
    cell = entries[0].cell
    raise cell.make_error(
        f"holds '{cell.text}', which may be a percentage: each sample adds up to about 100. Give "
        "numbers of grains.",
        make_column_fix("these are numbers of grains", Role.COUNT, *columns),
    )


def _sum_columns_by_sample(
    content: TableContent, sample_names: Mapping[Cell, str]
) -> Iterator[Series]:
    """Yield one series for each sample, with its count columns and their totals added by row."""
    rows_by_sample: dict[str, dict[int, list[CountEntry]]] = defaultdict(lambda: defaultdict(list))
    for entry in (entry for series in content.series for entry in series.entries):
        if entry.cell in sample_names:
            rows_by_sample[sample_names[entry.cell]][entry.cell.row].append(entry)
    totals_by_column = defaultdict(list)
    for total in (total for series in content.series for total in series.totals):
        totals_by_column[total.cell.column].append(total)
    grand_totals = [total for series in content.derived_series for total in series.totals]
    for rows in rows_by_sample.values():
        sums = Series(is_row=False)
        for _, entries in sorted(rows.items()):
            counts = [entry.count for entry in entries if entry.count is not None]
            sums.entries.append(replace(entries[0], count=sum(counts) if counts else None))
        columns = {entry.cell.column for entries in rows.values() for entry in entries}
        totals: dict[int, Total] = {}
        for total in (total for column in columns for total in totals_by_column[column]):
            previous = totals.get(total.cell.row)
            totals[total.cell.row] = Total(
                total.cell, total.label, total.value + (previous.value if previous else 0), 0
            )
        sums.totals = [*totals.values(), *grand_totals]
        yield sums


def _check_divided_list(series: Series, text_rows: Sequence[int], taxa: TaxonTable) -> None:
    """Raise `CountSheetError` if totals or lines of text divide `series` into full counts.

    Lists that share a taxon are left to `SampleDivider`, which refuses the repeat.

    Args:
        series: One sample's counts and totals.
        text_rows: The rows without a count whose label is unrecognised.
        taxa: The table of taxa.
    """
    is_checklist = any(entry.count is None for entry in series.entries)
    dividers = sorted(
        [*(total.cell.row for total in series.totals), *([] if is_checklist else text_rows)]
    )
    for _, grouped in groupby(series.entries, get_group_keys):
        entries = [entry for entry in grouped if entry.count]
        if not dividers or len({taxa.key(entry.taxon) for entry in entries}) < len(entries):
            continue
        runs = (list(run) for _, run in groupby(entries, lambda e: bisect(dividers, e.cell.row)))
        full_counts = [run for run in runs if _is_full_count(run, taxa)]
        if len(full_counts) < 2:
            continue
        largest_size = max(sum(entry.count or 0 for entry in run) for run in full_counts)
        if all(total.value <= largest_size for total in series.totals):
            cell = full_counts[1][0].cell
            first, last = (bisect(dividers, entries[index].cell.row) for index in (0, -1))
            raise cell.make_error(
                f"may start a second sample: row {dividers[bisect(dividers, cell.row) - 1] + 1} "
                f"divides two lists of {FULL_COUNT} grains or more. For separate samples, name "
                "them in a column 'sample'.",
                cell.grid.make_row_fix("they are one sample", *dividers[first : last + 1]),
            )


def _is_full_count(entries: Sequence[CountEntry], taxa: TaxonTable) -> bool:
    """Return whether `entries` can be a honey's spectrum, unlike a list of nectarless taxa."""
    has_nectar = any(taxa.status(entry.taxon) == "yes" for entry in entries)
    return has_nectar and sum(entry.count or 0 for entry in entries) >= FULL_COUNT
