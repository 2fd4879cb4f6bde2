"""Divide a sheet's entries into samples, and refuse divisions that are ambiguous."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from pollenlab.honey.labels import OTHER, UNKNOWN
from pollenlab.honey.manual_counts.checks import check_blank_parts
from pollenlab.honey.manual_counts.entries import CountEntry, Group, Level
from pollenlab.honey.manual_counts.grid import make_column_fix
from pollenlab.honey.manual_counts.group_kinds import (
    FULL_COUNT,
    GroupKind,
    Spectrum,
    classify_groups,
    pool_spectra,
)
from pollenlab.honey.manual_counts.mapping import CountSheetError, MappingFix, Role, SheetMapping
from pollenlab.honey.manual_counts.vocabulary import Term, is_generic
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.text import casefold_name, format_names

MAX_SAMPLES = 500

type LevelKey = tuple[Level, int]
type Samples = dict[str, list[CountEntry]]

_AS_SAMPLES = MappingFix("they are separate samples", SheetMapping(groups=GroupKind.SAMPLES.value))
_AS_PARTS = MappingFix(
    "they are parts of one sample, to add up", SheetMapping(groups=GroupKind.PARTS.value)
)


@dataclass
class SampleDivider:
    """Resolves a sheet's levels one by one into samples and parts.

    Attributes:
        taxa: The table of taxa, which merges synonyms.
        default_name: The name prefix of samples that the sheet does not name.
        override: The user's classification of ambiguous groups.
        overrides_declared: Whether `override` also applies to groups that the sheet classifies.
        is_override_used: Whether `override` has been applied.
        decisions: A sentence for each classification so far.
    """

    taxa: TaxonTable
    default_name: str
    override: GroupKind | None = None
    overrides_declared: bool = False
    is_override_used: bool = False
    decisions: list[str] = field(default_factory=list)

    def divide_entries(self, entries: Sequence[CountEntry]) -> Samples:
        """Return the entries of each sample. Raise `CountSheetError` if that is ambiguous."""
        levels = sorted({level for entry in entries for level in entry.groups})
        return self._divide_by_levels(entries, levels, "")

    def _divide_by_levels(
        self, entries: Sequence[CountEntry], levels: Sequence[LevelKey], name: str
    ) -> Samples:
        if not levels:
            self._check_repeats(entries)
            return {name: list(entries)}
        level = levels[0][0]
        partition = _partition_entries(entries, levels[0])
        if level is not Level.SAMPLE_COLUMN:
            # A blank form or an unused column is not a sample.
            counted = [
                (g, group_entries)
                for g, group_entries in partition
                if any(entry.count for entry in group_entries)
            ]
            partition = counted or partition[:1]
        if len(partition) == 1:
            [(group, group_entries)] = partition
            is_sample_name = level in (Level.SAMPLE_COLUMN, Level.SAMPLE_HEADING)
            return self._divide_by_levels(
                group_entries, levels[1:], name or (group.name if is_sample_name else "")
            )
        kind = self._classify_partition(level, partition, has_sample_name=bool(name))
        samples: Samples = {}
        for number, (group, group_entries) in enumerate(partition, start=1):
            group_sample_name = name
            if kind is GroupKind.SAMPLES:
                stem = name if group.name else name or self.default_name
                group_sample_name = f"{stem} {group.name or number}".strip()
            for sample, members in self._divide_by_levels(
                group_entries, levels[1:], group_sample_name
            ).items():
                if kind is GroupKind.SAMPLES and sample in samples:
                    raise group.cell.make_error(f"names a second sample '{sample}'. Rename it.")
                samples.setdefault(sample, []).extend(members)
        if kind is GroupKind.PARTS:
            check_blank_parts([group_entries for _, group_entries in partition], self.taxa)
        return samples

    def _classify_partition(
        self,
        level: Level,
        partition: Sequence[tuple[Group, list[CountEntry]]],
        has_sample_name: bool,
    ) -> GroupKind:
        groups = [group for group, _ in partition]
        if len(groups) > 10 * MAX_SAMPLES:
            raise make_sample_limit_error(groups[0].cell.grid.file_name, len(groups))
        spectra = [self._compute_spectrum(group_entries) for _, group_entries in partition]
        has_total = all(
            any(entry.has_cross_total for entry in group_entries) for _, group_entries in partition
        )
        decision = classify_groups(level, groups, spectra, has_total, has_sample_name)
        kind = decision.kind
        if self.override and (self.overrides_declared or not decision.is_declared):
            kind, self.is_override_used = self.override, True
        elif level is Level.SAMPLE_COLUMN:
            _check_sample_column(partition, spectra)
        names = format_names([f"'{g.name}'" if g.name else g.cell.address for g in groups])
        if kind is None:
            raise _make_ambiguity_error(level, groups, names)
        if kind is GroupKind.SAMPLES and len(groups) > 2:
            _check_sum_of_samples(partition, spectra)
        meaning = (
            "Separate samples" if kind is GroupKind.SAMPLES else "Added up as parts of one sample"
        )
        self._record_decision(f"{meaning}: {names}.")
        return kind

    def _record_decision(self, decision: str) -> None:
        if decision not in self.decisions:
            self.decisions.append(decision)

    def _compute_spectrum(self, entries: Sequence[CountEntry]) -> Spectrum:
        spectrum: Spectrum = Counter()
        for entry in entries:
            spectrum[self.taxa.key(entry.taxon)] += entry.count or 0
        return +spectrum

    def _check_repeats(self, entries: Sequence[CountEntry]) -> None:
        """Raise `CountSheetError` if repeated taxa indicate a second list in one sample."""
        counted = [entry for entry in entries if entry.count]
        sums = list(accumulate(entry.count or 0 for entry in counted))
        is_spaced = len({entry.paragraph for entry in counted}) == len(counted)
        first_positions: dict[str, int] = {}
        repeated_names = set()
        for position, entry in enumerate(counted):
            key = self.taxa.key(entry.taxon)
            first_position = first_positions.setdefault(key, position)
            if first_position == position:
                continue
            first = counted[first_position]
            self._record_decision(
                f"Added up as one taxon: {first.taxon}, in {first.cell.address} and below."
            )
            if key in (UNKNOWN, OTHER) or self.taxa.status(entry.taxon) == "not pollen":
                continue
            is_new_list = first.section != entry.section
            if casefold_name(first.taxon) == casefold_name(entry.taxon):
                repeated_names.add(key)
                splits = sums[first_position:position]
                is_new_list |= (
                    len(repeated_names) > 1
                    or (first.paragraph != entry.paragraph and not is_spaced)
                    or any(FULL_COUNT <= size <= sums[-1] - FULL_COUNT for size in splits)
                )
            if is_new_list and self.override is GroupKind.PARTS:
                self.is_override_used = True
                return
            if is_new_list:
                raise entry.cell.make_error(
                    f"counts {entry.taxon} again, after {first.cell.address}, so the rows may be "
                    "two counts. For separate samples, name them in a column 'sample'.",
                    _AS_PARTS,
                )


def make_sample_limit_error(file_name: str, sample_count: int) -> CountSheetError:
    """Return the error for a file with more than `MAX_SAMPLES` samples."""
    return CountSheetError(
        f"{file_name} holds {sample_count} samples, over the limit of {MAX_SAMPLES}. Split it."
    )


def _partition_entries(
    entries: Sequence[CountEntry], level: LevelKey
) -> list[tuple[Group, list[CountEntry]]]:
    groups: dict[str, Group] = {}
    members = defaultdict(list)
    for entry in entries:
        group = entry.groups.get(level)
        key = group.key if group else ""
        groups.setdefault(key, group or Group("", entry.cell))
        members[key].append(entry)
    return [(group, members[key]) for key, group in groups.items()]


def _check_sample_column(
    partition: Sequence[tuple[Group, list[CountEntry]]], spectra: Sequence[Spectrum]
) -> None:
    for group, group_entries in partition:
        if not group.name:
            raise group.cell.make_error("is a count without a sample. Name its sample.", _AS_PARTS)
        if is_generic(group.name, Term.TOTAL):
            rows = {entry.cell.row for entry in group_entries}
            raise group.cell.make_error(
                f"names a sample '{group.name}'. Rename it.",
                group.cell.grid.make_row_fix("its rows are totals", *rows),
            )
    taxon_count = len(set().union(*spectra))
    has_one_row_each = all(
        len(group_entries) == 1 for _, group_entries in partition
    ) and taxon_count == len(partition)
    # A spreadsheet increments a name that has a digit when it is filled down.
    may_be_filled_down = all(any(map(str.isdecimal, group.name)) for group, _ in partition)
    has_partial_count = any(spectrum.total() < FULL_COUNT for spectrum in spectra)
    if has_one_row_each and may_be_filled_down and has_partial_count:
        cell = partition[1][0].cell
        raise cell.make_error(
            "starts a new sample, as every row does, so no sample has two taxa. Correct the names.",
            make_column_fix("the column does not name samples", Role.IGNORE, cell.column),
        )


def _check_sum_of_samples(
    partition: Sequence[tuple[Group, list[CountEntry]]], spectra: Sequence[Spectrum]
) -> None:
    pooled = pool_spectra(spectra)
    for (group, group_entries), spectrum in zip(partition, spectra, strict=True):
        if spectrum + spectrum == pooled and len(spectrum) > 1:
            columns = {entry.cell.column for entry in group_entries}
            rows = {entry.cell.row for entry in group_entries}
            is_column = all(other.cell.row == group.cell.row for other, _ in partition)
            raise group.cell.make_error(
                "starts a sample that is the sum of the others, so it may be their total.",
                make_column_fix("it is", Role.IGNORE, *columns)
                if is_column
                else group.cell.grid.make_row_fix("it is", *rows),
            )


def _make_ambiguity_error(level: Level, groups: Sequence[Group], names: str) -> CountSheetError:
    cell, fixes = groups[1].cell, [_AS_SAMPLES, _AS_PARTS]
    if level is Level.WORKSHEET:
        worksheet = groups[0].cell.grid.worksheet
        fixes.append(MappingFix(f"only '{worksheet}' counts", SheetMapping(worksheet=worksheet)))
    elif level is Level.GROUP_COLUMN:
        fixes.append(make_column_fix("the column means neither", Role.IGNORE, cell.column))
    elif cell.column != groups[0].cell.column:
        fixes.append(make_column_fix("it is not a count", Role.IGNORE, cell.column))
    return cell.make_error(
        f"starts a second set of counts, and the sheet does not say how {names} are related.",
        *fixes,
    )
