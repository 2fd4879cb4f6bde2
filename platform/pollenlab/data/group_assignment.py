"""Greedy stratified assignment of groups of grains to subsets or cross-validation folds."""

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.data.dataset import Dataset

UNASSIGNED = -1


def count_group_classes(dataset: Dataset, grain_mask: BoolArray | None = None) -> IntArray:
    """Return the number of grains by group and class, of shape (group count, class count).

    Args:
        dataset: The dataset.
        grain_mask: The grains to count. Default: all.
    """
    selection = slice(None) if grain_mask is None else grain_mask
    counts = np.zeros((dataset.group_indices.max() + 1, len(dataset.classes)), np.int32)
    np.add.at(counts, (dataset.group_indices[selection], dataset.labels[selection]), 1)
    return counts


def assign_groups(
    partitions: IntArray,
    class_counts: IntArray,
    fractions: FloatArray,
    fill_training_first: bool = True,
) -> None:
    """Assign each unassigned group to the partition with the largest deficit of its classes.

    A tie goes to the last partition.

    Args:
        partitions: The partition index of each group, or `UNASSIGNED`. It is updated in place.
        class_counts: The result of `count_group_classes`.
        fractions: The target fraction of each partition.
        fill_training_first: Assign a group to partition 0 if that lacks one of its classes.
    """
    weights = class_counts / class_counts.sum(axis=0)
    totals = np.stack([weights[partitions == index].sum(axis=0) for index in range(len(fractions))])
    for group in np.flatnonzero(partitions == UNASSIGNED):
        if fill_training_first and not totals[0, class_counts[group] > 0].all():
            partitions[group] = 0
        else:
            deficits = (1 - totals / (fractions[:, None] + 1e-9)) @ weights[group]
            deficits = np.where(fractions > 0, deficits, -np.inf)
            partitions[group] = len(fractions) - 1 - deficits[::-1].argmax()
        totals[partitions[group]] += weights[group]
