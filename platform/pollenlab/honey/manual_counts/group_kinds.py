"""Decide whether groups of counts are separate samples or parts of one sample."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from pollenlab.honey.manual_counts.entries import Group, Level
from pollenlab.honey.manual_counts.vocabulary import (
    SUBDIVISION,
    Term,
    get_terms,
    get_word_terms,
    is_generic,
    split_words,
)

FULL_COUNT = 300
"""The minimum number of grains that analysts count for a sample. Traverses have fewer."""

_MIN_P_VALUE = 1e-4
_MAX_SIZE_RATIO = 5
_MIN_CELL_COUNT = 5
"""The usual minimum of an expected count in a chi-squared test."""
_MAX_PAGE_GRAINS = FULL_COUNT / 1.5
"""Two tables with at least this many grains each may be two samples, and not two pages."""
_MIN_TAXA_FOR_RANGE_TEST = 8
_MIN_COUNT_RANGE_RATIO = 8
_GROUP_TERMS = Term.SAMPLE | SUBDIVISION
_SHORT_STEMS = {"t": Term.REPLICATE, "tr": Term.REPLICATE, "r": Term.REPLICATE, "h": Term.SAMPLE}
_SAMPLE_INITIALS = ("s", "m", "e", "δ")
"""Sample, muestra or miel, échantillon, δείγμα. The counts must also look like samples."""
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")

type Spectrum = Counter[str]


class GroupKind(StrEnum):
    """The relation between the groups of one level."""

    SAMPLES = "samples"
    PARTS = "parts"


@dataclass(frozen=True)
class GroupDecision:
    """The classification of the groups of one level.

    Attributes:
        kind: None if the sheet is ambiguous.
        is_declared: Whether the sheet's labels determine `kind`, rather than its numbers.
    """

    kind: GroupKind | None
    is_declared: bool = False


def classify_groups(
    level: Level,
    groups: Sequence[Group],
    spectra: Sequence[Spectrum],
    has_total: bool,
    has_sample_name: bool,
) -> GroupDecision:
    """Classify groups as separate samples or as parts of one sample.

    Args:
        level: The level that the groups belong to.
        groups: Two or more groups.
        spectra: Each group's grains by taxon.
        has_total: Whether the sheet adds the groups up, taxon by taxon.
        has_sample_name: Whether the groups lie within a sample that the sheet names.
    """
    sizes = [spectrum.total() for spectrum in spectra]
    is_disjoint = sum(map(len, spectra)) == len(set().union(*spectra))
    if not all(group.name for group in groups):
        # A header that is repeated on each page continues one list.
        is_one_list = is_disjoint and sum(size >= _MAX_PAGE_GRAINS for size in sizes) < 2
        return GroupDecision(GroupKind.PARTS if level is Level.TABLE and is_one_list else None)
    names = [split_words(group.name) for group in groups]
    if level is Level.SAMPLE_COLUMN:
        return GroupDecision(GroupKind.SAMPLES, is_declared=True)
    if is_disjoint and all(get_terms(group.name) & Term.NECTAR for group in groups):
        return GroupDecision(GroupKind.PARTS, is_declared=True)
    index = _find_varying_word(names)
    terms = _get_group_terms(names, index) or get_terms(groups[0].heading) & _GROUP_TERMS
    if terms in (Term.SAMPLE, Term.PART):
        return GroupDecision(
            GroupKind.SAMPLES if terms is Term.SAMPLE else GroupKind.PARTS, is_declared=True
        )
    if terms is Term.REPLICATE and level is Level.GROUP_COLUMN and has_sample_name:
        return GroupDecision(GroupKind.PARTS, is_declared=True)
    identifiers = [] if index is None else [name[index] for name in names]
    stem = [] if index is None else [*names[0][:index], *names[0][index + 1 :]]
    is_numbered = _is_sequence(identifiers, [str(number + 1) for number in range(len(names))])
    is_numbered = is_numbered or _is_sequence(identifiers, _ROMAN)
    is_lettered = _is_sequence(identifiers, string.ascii_lowercase)
    is_uniform = is_homogeneous(spectra)
    is_count = get_terms(" ".join((*stem, groups[0].heading))) & Term.COUNT
    if terms is Term.REPLICATE or (is_numbered and is_count and not terms):
        is_traverses = stem == ["t"] and min(sizes) < FULL_COUNT
        is_parts = (is_numbered or is_lettered) and (is_uniform or has_total or is_traverses)
        return GroupDecision(GroupKind.PARTS if is_parts else None)
    if terms:
        return GroupDecision(None)
    are_small = max(sizes) < FULL_COUNT
    is_one_count = are_small and not stem and len(sizes) > 2 and sum(sizes) >= FULL_COUNT
    if is_numbered and is_uniform and (is_one_count or (has_total and (are_small or not stem))):
        return GroupDecision(GroupKind.PARTS)
    # `Xyz 1` and `Xyz 2` may be traverses in a language that the vocabulary lacks.
    is_series = (is_numbered and "".join(stem) not in _SAMPLE_INITIALS) or (is_lettered and stem)
    is_unnamed = any(is_generic(group.name, Term.COUNT | Term.TOTAL) for group in groups)
    if is_disjoint or is_series or is_unnamed or not _are_full_counts(spectra):
        return GroupDecision(None)
    has_codes = not is_numbered and all(re.search(r"\d\d", group.name) for group in groups)
    # `500 grains` and `1000 grains` are not codes, but stages of one count.
    is_cumulative = all(first <= second for first, second in pairwise(spectra))
    return GroupDecision(
        GroupKind.SAMPLES if not is_uniform or (has_codes and not is_cumulative) else None
    )


def pool_spectra(spectra: Sequence[Spectrum]) -> Spectrum:
    """Return the sum of `spectra`."""
    pooled: Spectrum = Counter()
    for spectrum in spectra:
        pooled.update(spectrum)
    return pooled


def is_homogeneous(spectra: Sequence[Spectrum]) -> bool:
    """Return whether the spectra can come from one honey, by Pearson's chi-squared test."""
    from scipy.special import chdtrc

    pooled = pool_spectra(spectra)
    common_taxa = [
        taxon for taxon, count in pooled.items() if count >= _MIN_CELL_COUNT * len(spectra)
    ]
    table = np.array(
        [[*(s[taxon] for taxon in common_taxa), s.total()] for s in spectra if s], float
    )
    if not common_taxa or len(table) < 2:
        return True
    table[:, -1] -= table[:, :-1].sum(axis=1)  # The rare taxa together.
    table = table[:, table.sum(axis=0) >= _MIN_CELL_COUNT]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = ((table - expected) ** 2 / np.maximum(expected, 1e-9)).sum()
    degrees_of_freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return degrees_of_freedom < 1 or bool(chdtrc(degrees_of_freedom, statistic) > _MIN_P_VALUE)


def _are_full_counts(spectra: Sequence[Spectrum]) -> bool:
    """Return whether each spectrum can be a sample, and none is the sum of the others."""
    sizes = [spectrum.total() for spectrum in spectra]
    pooled = pool_spectra(spectra)
    return (
        FULL_COUNT <= min(sizes) <= max(sizes) <= _MAX_SIZE_RATIO * min(sizes)
        and all(map(_is_plausible_spectrum, spectra))
        and not any(spectrum + spectrum == pooled for spectrum in spectra)
    )


def _is_plausible_spectrum(spectrum: Spectrum) -> bool:
    """Return False for constant values (a sample number) or a narrow range (grain sizes)."""
    min_count, max_count = min(spectrum.values()), max(spectrum.values())
    is_constant = len(spectrum) > 2 and min_count == max_count
    is_short = len(spectrum) < _MIN_TAXA_FOR_RANGE_TEST
    has_rare_taxa = max_count > _MIN_COUNT_RANGE_RATIO * min_count
    return len(spectrum) > 1 and not is_constant and (is_short or has_rare_taxa)


def _find_varying_word(names: Sequence[tuple[str, ...]]) -> int | None:
    """Return the index of the only word in which the names differ."""
    if len({len(name) for name in names}) > 1:
        return None
    indices = [index for index, words in enumerate(zip(*names, strict=True)) if len({*words}) > 1]
    return indices[0] if len(indices) == 1 else None


def _get_group_terms(names: Sequence[tuple[str, ...]], index: int | None) -> Term:
    """Return the terms of the word before the varying one: `slide` in `Hive 3, slide 1`."""
    if index is not None:
        last = len(names[0]) - 1
        for position in (*reversed(range(index)), *range(index + 1, last + 1)):
            if terms := _get_stem_terms(names[0], position):
                # A word after the difference decides only in the form `2nd slide`.
                is_adjacent = 0 < index - position <= 2 or position == index + 1 == last
                return terms if is_adjacent else _GROUP_TERMS
    terms_by_name = []
    for name in names:
        terms = Term.NONE
        for position in range(len(name)):
            terms |= _get_stem_terms(name, position)
        terms_by_name.append(terms)
    if all(terms is Term.SAMPLE for terms in terms_by_name):
        return Term.SAMPLE
    return _GROUP_TERMS if any(terms & SUBDIVISION for terms in terms_by_name) else Term.NONE


def _get_stem_terms(name: tuple[str, ...], position: int) -> Term:
    if name[position] in _SHORT_STEMS and "".join(name[position + 1 : position + 2]).isdecimal():
        return _SHORT_STEMS[name[position]]
    return get_word_terms(name[position]) & _GROUP_TERMS


def _is_sequence(identifiers: Sequence[str], sequence: Sequence[str]) -> bool:
    stripped = {identifier.lstrip("0") for identifier in identifiers}
    return bool(identifiers) and stripped == set(sequence[: len(identifiers)])
