"""The study's cross-validation schemes: random folds as in the paper, and folds by slide."""

from dataclasses import dataclass, replace

import numpy as np

from pollenlab.array_types import BoolArray, IntArray
from pollenlab.data import Dataset, Split
from pollenlab.errors import PollenlabError

# One of this many inner folds of the training grains decides early stopping.
_INNER_FOLD_COUNT = 8


@dataclass(frozen=True, eq=False)
class FoldScheme:
    """One assignment of grains to folds.

    Attributes:
        name: Its name in the result tables.
        assignments: The fold of each grain.
        scored_mask: The grains whose class remains in the training set when they are held out.
    """

    name: str
    assignments: IntArray
    scored_mask: BoolArray

    @property
    def scored_folds(self) -> list[int]:
        """The folds that contain a scored grain, in ascending order."""
        return sorted(set(self.assignments[self.scored_mask].tolist()))


def create_fold_schemes(dataset: Dataset, fold_count: int) -> list[FoldScheme]:
    """Return random folds, which keep duplicates together, then folds by slide if there are slides.

    Raises:
        PollenlabError: `fold_count` is less than 2.
    """
    if fold_count < 2:
        raise PollenlabError(
            f"The study needs at least 2 folds, not {fold_count}.", parameter="folds"
        )
    datasets = {"random (diagnostic)": remove_slides(dataset)}
    if dataset.has_slides:
        datasets["by slide"] = dataset
    all_training = np.full(len(dataset.grains), "train")
    splits = {name: Split(grouped, all_training) for name, grouped in datasets.items()}
    return [
        FoldScheme(name, split.assign_folds(fold_count), split.scored_mask)
        for name, split in splits.items()
    ]


def remove_slides(dataset: Dataset) -> Dataset:
    """Return `dataset` without slide information, so that splits ignore slides."""
    return replace(dataset, grains=tuple(replace(grain, slide=None) for grain in dataset.grains))


def create_holdout_split(dataset: Dataset, holdout_mask: BoolArray) -> Split:
    """Return a split that tests on `holdout_mask`, and validates on a part of the other grains.

    Raises:
        PollenlabError: No class has enough grains outside `holdout_mask` to validate on.
    """
    subsets = np.where(holdout_mask, "test", "train")
    inner_folds = Split(dataset, subsets.copy()).assign_folds(_INNER_FOLD_COUNT)
    for label in np.unique(dataset.labels[~holdout_mask]):
        class_mask = ~holdout_mask & (dataset.labels == label)
        first_fold = inner_folds[class_mask].min()
        if first_fold < inner_folds[class_mask].max():
            subsets[class_mask & (inner_folds == first_fold)] = "val"
    if "val" not in subsets:
        raise PollenlabError(
            "A fold leaves too few training grains. Add grains, or increase folds.",
            parameter="folds",
        )
    return Split(dataset, subsets)
