"""Find the subsets that an explicit split or earlier dataset versions prescribe.

Subsets are returned as indices into `SUBSETS`, or as `UNASSIGNED`. `previous_subsets` has, for
each grain, the subsets that it and its slide or field had in earlier versions.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from pollenlab.array_types import IntArray
from pollenlab.data.dataset import Dataset
from pollenlab.data.group_assignment import UNASSIGNED
from pollenlab.data.subsets import SUBSETS


def find_stored_subsets(dataset: Dataset, previous_subsets: Sequence[set[str]]) -> IntArray:
    """Return the subset that each grain keeps, even if its duplicates have another.

    A group is unassigned if one of its slides or fields had two subsets, or if the explicit subset
    of one of its grains has changed.
    """
    subsets_by_origin = _merge_by_index(dataset.origin_indices, previous_subsets)
    has_explicit_validation = any(grain.subset == "val" for grain in dataset.grains)
    stored_subsets = np.full(len(dataset.grains), UNASSIGNED)
    conflict_mask = np.zeros(len(dataset.grains), bool)
    for index, grain in enumerate(dataset.grains):
        allowed = {grain.subset} if grain.subset else set(SUBSETS)
        if grain.subset == "train" and not has_explicit_validation:
            allowed.add("val")
        previous = subsets_by_origin[dataset.origin_indices[index]]
        conflict_mask[index] = len(previous) > 1 or not previous <= allowed
        stored_subsets[index] = min(map(SUBSETS.index, previous), default=UNASSIGNED)
    groups = dataset.group_indices
    return np.where(np.isin(groups, groups[conflict_mask]), UNASSIGNED, stored_subsets)


def find_fixed_subsets(
    dataset: Dataset, previous_subsets: Sequence[set[str]], stored_subsets: IntArray
) -> tuple[IntArray, list[str]]:
    """Return the prescribed subset of each group, and notes on the groups that had two.

    Args:
        dataset: The deduplicated dataset.
        previous_subsets: See the module's docstring.
        stored_subsets: The result of `find_stored_subsets`.
    """
    groups = dataset.group_indices
    explicit_subsets = (set[str](filter(None, [grain.subset])) for grain in dataset.grains)
    explicit_by_group = _merge_by_index(groups, explicit_subsets)
    previous_by_group = _merge_by_index(groups, previous_subsets)
    # New duplicates join the stored ones in the subset of highest precedence.
    for group in np.unique(groups[stored_subsets != UNASSIGNED]):
        previous_by_group[group] = {min(previous_by_group[group], key=SUBSETS.index)}
    all_explicit = set[str]().union(*explicit_by_group)
    pairs = list(zip(explicit_by_group, previous_by_group, strict=True))
    group_subsets = np.full(len(pairs), UNASSIGNED)
    for group, (explicit, previous) in enumerate(pairs):
        unique_previous = previous if len(previous) == 1 else set()
        if explicit == {"train"} and "val" not in all_explicit:
            # Validation grains are drawn from the explicit training set, but test grains are not.
            candidates = unique_previous - (all_explicit & {"test"})
        else:
            candidates = explicit or unique_previous
        group_subsets[group] = min(map(SUBSETS.index, candidates), default=UNASSIGNED)
    notes = []
    if spanning_count := sum(len(explicit) > 1 for explicit in explicit_by_group):
        notes.append(
            f"{spanning_count} slides or groups of duplicates span more than one of the train, val "
            "and test directories. Each was assigned to the first of its subsets in that order."
        )
    if merged_count := sum(len(previous) > 1 and not explicit for explicit, previous in pairs):
        notes.append(
            f"{merged_count} slides or groups of duplicates connect grains that were in different "
            "subsets, so they were reassigned."
        )
    return group_subsets, notes


def _merge_by_index(indices: IntArray, subsets: Iterable[set[str]]) -> list[set[str]]:
    """Return, for each value of `indices`, the union of the `subsets` at its positions."""
    unions: list[set[str]] = [set() for _ in range(indices.max() + 1)]
    for index, grain_subsets in zip(indices, subsets, strict=True):
        unions[index] |= grain_subsets
    return unions
