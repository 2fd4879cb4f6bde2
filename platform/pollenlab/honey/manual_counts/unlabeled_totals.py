"""Refuse a family or an unrecognised name whose count is the sum of its neighbours."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from pollenlab.honey.manual_counts.checks import find_bounds, get_group_keys
from pollenlab.honey.manual_counts.entries import CountEntry, Series
from pollenlab.honey.manual_counts.labels import LabelClassifier
from pollenlab.honey.taxonomy.table import TaxonTable

_MIN_CANDIDATE_SUM = 20
"""Smaller counts often equal the sum of their neighbours by chance."""
_MAX_ADDITION_ERROR = 0.02
"""The relative error up to which a last row may be a total that was added up by hand."""


def check_unlabeled_totals(all_series: Sequence[Series], labels: LabelClassifier) -> None:
    """Raise `CountSheetError` for a label that is such a sum in every series of a table."""
    candidate_cells = {
        entry.cell for series in all_series for entry in _find_total_candidates(series, labels)
    }
    for entries in zip(*(series.entries for series in all_series), strict=True):
        nonzero_entries = [entry for entry in entries if entry.count]
        if nonzero_entries and all(entry.cell in candidate_cells for entry in nonzero_entries):
            entry = nonzero_entries[0]
            raise entry.cell.make_error(
                f"gives '{entry.taxon}' {entry.count} grains, about the sum of other taxa, so it "
                "may be their total. If it is a count, add a total that includes it.",
                all_series[0].make_ignore_fix("it is their total", entry.cell),
            )


def _find_total_candidates(series: Series, labels: LabelClassifier) -> Iterator[CountEntry]:
    for _, grouped in groupby(series.entries, get_group_keys):
        entries = [entry for entry in grouped if entry.count]
        sums = [0, *accumulate(entry.count or 0 for entry in entries)]
        sum_positions = {value: position for position, value in enumerate(sums)}
        bounds = set(find_bounds(entries)[1])
        member_counts = _list_member_counts(entries, labels.taxa)
        for position, entry in enumerate(entries):
            if entry.is_verified or not entry.count:
                continue
            start = sum_positions.get(sums[position] - entry.count)
            end = sum_positions.get(sums[position + 1] + entry.count)
            is_large = entry.count >= _MIN_CANDIDATE_SUM
            is_last = position + 1 in bounds
            members = member_counts.get(labels.taxa.key(entry.taxon), [])
            if len(members) > 1 and sum(members) == entry.count and is_large:
                yield entry
            if not entry.is_recognized and is_last and start in bounds:
                yield entry
            if position == len(entries) - 1 and _is_inexact_total(entry, position, sums[position]):
                yield entry
            for first, last in ((start, position), (position + 1, end)):
                if first is not None and last is not None:
                    reaches_bound = first in bounds or last in bounds
                    if _is_total_of(entry, entries[first:last], reaches_bound, labels):
                        yield entry


def _is_inexact_total(entry: CountEntry, row_count: int, row_sum: int) -> bool:
    """Return whether an unrecognised `entry` is close to `row_sum`, the sum of `row_count` rows."""
    is_close = abs((entry.count or 0) - row_sum) <= _MAX_ADDITION_ERROR * row_sum
    return not entry.is_recognized and row_count > 2 and is_close


def _list_member_counts(entries: Sequence[CountEntry], taxa: TaxonTable) -> dict[str, list[int]]:
    """Return the counts below each genus and family, by its key."""
    counts = defaultdict(list)
    for entry in entries:
        ancestors = {taxa.key(taxon.name) for taxon in taxa.get_lineage(entry.taxon)}
        for ancestor in ancestors - {taxa.key(entry.taxon)}:
            counts[ancestor].append(entry.count or 0)
    return counts


def _is_total_of(
    entry: CountEntry, run: Sequence[CountEntry], reaches_bound: bool, labels: LabelClassifier
) -> bool:
    """Return whether it is more than chance that the neighbours `run` sum to `entry`."""
    taxa, is_large = labels.taxa, (entry.count or 0) >= _MIN_CANDIDATE_SUM
    if not entry.is_recognized:
        # Among names that are all unrecognised, one more does not indicate a total.
        has_recognized_neighbor = any(other.is_recognized for other in run)
        return len(run) > 1 and reaches_bound and is_large and has_recognized_neighbor
    is_member = [
        taxa.belongs_to(other.taxon, entry.taxon) and taxa.key(other.taxon) != taxa.key(entry.taxon)
        for other in run
    ]
    if all(is_member):
        return len(run) > 1 or is_large
    # A recognised taxon of another family in `run` shows that the sum is a coincidence.
    may_be_members = all(
        member or not other.is_recognized for member, other in zip(is_member, run, strict=True)
    )
    return labels.is_family(entry.taxon) and len(run) > 1 and is_large and may_be_members
