"""Test counts against the sheet's totals, and refuse forgotten or hidden counts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise

from pollenlab.honey.labels import UNKNOWN
from pollenlab.honey.manual_counts.entries import Cell, CountEntry, Level, Series, Total
from pollenlab.honey.manual_counts.grid import make_column_fix
from pollenlab.honey.manual_counts.mapping import CountSheetError, Role
from pollenlab.honey.manual_counts.values import parse_number
from pollenlab.honey.taxonomy.table import TaxonTable

_MAX_SECTIONS = 100
"""How many paragraphs or subtotals a total may span, unless it covers a whole group."""
_MIN_EXPECTED_COUNT = 20
_NON_NECTARIFEROUS_STATUSES = ("no", "not pollen")
_TOTAL_SCOPES: tuple[set[str | None], ...] = (
    {"yes", "no", "not pollen", UNKNOWN, None},
    {"yes", "no", UNKNOWN, None},
    {"yes", UNKNOWN, None},
    {"yes", "no", None},
    {"yes", None},
    {"no"},
)
"""The nectar statuses that a total may cover, from everything to nectarless pollen alone."""


def check_cross_total(total: Cell, parts: Sequence[Cell]) -> bool:
    """Return whether `total` holds a number. Raise `CountSheetError` unless it sums `parts`."""
    if parse_number(total.text) is None:
        return False
    expected = sum(part.parse_count() or 0 for part in parts)
    if total.parse_count() == expected:
        return True
    condition = "it is not their total"
    is_in_row = bool(parts) and total.row == parts[0].row
    raise total.make_error(
        f"is a total of {total.text}, but the counts add up to {expected}. Correct it.",
        make_column_fix(condition, Role.IGNORE, total.column)
        if is_in_row
        else total.grid.make_row_fix(condition, total.row),
    )


def check_totals(series: Series, taxa: TaxonTable) -> None:
    """Mark the entries that a total of `series` covers. Raise `CountSheetError` if none match."""
    if not series.totals:
        return
    entries = series.entries
    statuses = [UNKNOWN if taxa.key(e.taxon) == UNKNOWN else taxa.status(e.taxon) for e in entries]
    counts = [(entry.count or 0, status) for entry, status in zip(entries, statuses, strict=True)]
    prefix_sums = [
        [0, *accumulate(count if status in scope else 0 for count, status in counts)]
        for scope in _TOTAL_SCOPES
    ]
    group_bounds, section_bounds = find_bounds(entries)
    for total in series.totals:
        spans = list(_list_spans(total.position, group_bounds, section_bounds))
        matches = (
            (scope, start, end)
            for scope, sums in zip(_TOTAL_SCOPES, prefix_sums, strict=True)
            for start, end in spans
            # A number without a label below one equal count is a count that lacks its taxon.
            if sums[end] - sums[start] == total.value and (total.label or end - start > 1)
        )
        if match := next(matches, None):
            scope, start, end = match
            for index in range(start, end):
                entries[index].is_verified |= statuses[index] in scope
        elif not _is_taxon_total(total, entries, spans, taxa):
            start, end = spans[0]
            problem = "is a total of" if total.label else "has no taxon, and is no total:"
            raise total.cell.make_error(
                f"{problem} {total.value}, but the taxa add up to "
                f"{prefix_sums[0][end] - prefix_sums[0][start]}. Correct the counts or the total.",
                series.make_ignore_fix("it is neither a count nor a total", total.cell),
            )


def find_bounds(entries: Sequence[CountEntry]) -> tuple[list[int], list[int]]:
    """Return the positions at which a group starts, and those at which any section does."""
    group_bounds, section_bounds = {0, len(entries)}, {0, len(entries)}
    for position, (first, second) in enumerate(pairwise(entries), start=1):
        if get_group_keys(first)[:1] != get_group_keys(second)[:1]:
            group_bounds.add(position)
        if _get_section_key(first) != _get_section_key(second):
            section_bounds.add(position)
    return sorted(group_bounds), sorted(section_bounds)


def get_group_keys(entry: CountEntry) -> list[str]:
    """Return the keys of the groups that can change along a series."""
    return [
        group.key
        for (level, _), group in sorted(entry.groups.items())
        if level is not Level.SAMPLE_HEADING
    ]


def _get_section_key(entry: CountEntry) -> tuple[int, int, list[str]]:
    return entry.section, entry.paragraph, get_group_keys(entry)


def _list_spans(
    position: int, group_bounds: list[int], section_bounds: list[int]
) -> Iterator[tuple[int, int]]:
    """Yield the ranges of entries that a total at `position` may cover, the likeliest first."""
    last = group_bounds[-1]
    group_start = group_bounds[max(bisect_left(group_bounds, position) - 1, 0)]
    group_end = group_bounds[min(bisect_right(group_bounds, position), len(group_bounds) - 1)]
    yield (group_start, position) if position else (0, group_end)
    yield from ((0, last), (group_start, group_end))
    index = bisect_left(section_bounds, position)
    for bound in section_bounds[max(index - _MAX_SECTIONS, 0) : index + _MAX_SECTIONS]:
        if bound != position:
            yield min(bound, position), max(bound, position)


def _is_taxon_total(
    total: Total, entries: Sequence[CountEntry], spans: list[tuple[int, int]], taxa: TaxonTable
) -> bool:
    """Return whether `total` sums the members of a taxon in its label: `Total Fabaceae`."""
    start, end = spans[2] if total.position else spans[0]
    for word in total.label.split():
        members = [e for e in entries[start:end] if taxa.belongs_to(e.taxon, word.strip("():"))]
        if members and sum(entry.count or 0 for entry in members) == total.value:
            return True
    return False


def check_blanks(
    all_series: Sequence[Series], taxa: TaxonTable, rule_taxa: Collection[str]
) -> None:
    """Raise `CountSheetError` for a blank that the table's other cells show to be forgotten.

    Args:
        all_series: The series of one table.
        taxa: The table of taxa.
        rule_taxa: The taxa whose share a rule tests.
    """
    entries = [entry for series in all_series for entry in series.entries]
    # A family without a count is the heading of its genera.
    blanks = [e for e in entries if e.count is None and not taxa.key(e.taxon).endswith("aceae")]
    zero_count = sum(entry.count == 0 and parse_number(entry.cell.text) == 0 for entry in entries)
    has_marks = any(entry.count == 0 for entry in entries)
    is_only_blank = len(blanks) == 1 and len(all_series) == 1 and not has_marks
    for entry in blanks:
        if (
            entry.is_verified
            or entry.has_cross_total
            or taxa.status(entry.taxon) in _NON_NECTARIFEROUS_STATUSES
        ):
            continue
        if zero_count >= len(blanks):
            reason = "the sheet writes 0 for absent taxa"
        elif is_only_blank and any(taxa.belongs_to(entry.taxon, taxon) for taxon in rule_taxa):
            reason = "every other taxon has a count, and a rule tests this one"
        else:
            continue
        raise _make_blank_error(entry, reason)


def check_blank_parts(parts: Sequence[Sequence[CountEntry]], taxa: TaxonTable) -> None:
    """Raise `CountSheetError` for a blank where the other parts of a sample predict many grains."""
    entries = [entry for part in parts for entry in part]
    sample_total = sum(entry.count or 0 for entry in entries)
    taxon_totals: dict[str, int] = defaultdict(int)
    for entry in entries:
        taxon_totals[taxa.key(entry.taxon)] += entry.count or 0
    for part in parts:
        part_total = sum(entry.count or 0 for entry in part)
        for entry in part:
            if entry.count is not None or entry.is_verified or entry.has_cross_total:
                continue
            other_parts_count = taxon_totals[taxa.key(entry.taxon)]
            expected = (
                other_parts_count
                * part_total
                / max(sample_total - part_total - other_parts_count, 1)
            )
            if min(expected, other_parts_count / (len(parts) - 1)) >= _MIN_EXPECTED_COUNT:
                raise _make_blank_error(
                    entry, f"the sample's other parts hold {other_parts_count} grains"
                )


def _make_blank_error(entry: CountEntry, reason: str) -> CountSheetError:
    return entry.cell.make_error(
        f"has no count of {entry.taxon}, which may have been forgotten: {reason}. "
        "Write the count, or 0."
    )


def check_hidden_counts(series: Series, mapped_columns: Collection[int]) -> None:
    """Raise `CountSheetError` for hidden grains that no total includes."""
    for entry in series.entries:
        grid, row, column = entry.cell
        if not entry.count or entry.is_verified:
            continue
        if row in grid.states.hidden_rows:
            raise entry.cell.make_error(
                "is a count in a hidden row. Unhide it, or clear the filter, if it counts.",
                grid.make_row_fix("hidden rows do not count", *grid.states.hidden_rows),
            )
        is_confirmed = entry.has_cross_total or column in mapped_columns
        if column in grid.states.hidden_columns and not is_confirmed:
            raise entry.cell.make_error(
                "is a count in a hidden column.",
                make_column_fix("it does not count", Role.IGNORE, column),
                make_column_fix("it counts", Role.COUNT, *sorted({column, *mapped_columns})),
            )


def check_percentages(series: Series, has_percent_title: bool) -> None:
    """Raise `CountSheetError` if the counts add up to 100, and may be percentages.

    They may if the table `has_percent_title`, or if numbers such as `30.125` are read as decimals.
    """
    cells = [entry.cell for entry in series.entries if entry.count]
    texts = [cell.text.replace(",", ".") for cell in cells]
    total = sum(float(text) for text in texts if text.replace(".", "", 1).isdecimal())
    has_decimals = any(text[-4:-3] == "." for text in texts)
    if abs(total - 100) <= 1 and (has_decimals or has_percent_title):
        raise cells[0].make_error(
            f"holds '{cells[0].text}', which may be a percentage: the counts add up to 100. Give "
            "numbers of grains, without separators and without % in the title."
        )
