"""Split a dataset by class and by slide, so that a grain keeps its subset as the dataset grows."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import BoolArray, IntArray
from pollenlab.data.dataset import Dataset, Grain
from pollenlab.data.group_assignment import UNASSIGNED, assign_groups, count_group_classes
from pollenlab.data.slide_division import (
    MIN_VALIDATED_CLASS_COUNT,
    divide_slides,
    find_divisible_slides,
)
from pollenlab.data.split_constraints import find_fixed_subsets, find_stored_subsets
from pollenlab.data.subsets import SUBSETS
from pollenlab.errors import PollenlabError
from pollenlab.io import format_skipped_files
from pollenlab.text import format_names

SUBSET_FRACTIONS = np.array([0.70, 0.15, 0.15])
_TRAINING_INDEX, _VALIDATION_INDEX = SUBSETS.index("train"), SUBSETS.index("val")
_NO_FOLD = -2


@dataclass(frozen=True)
class SplitAssignments:
    """The subsets of grains and slides in earlier dataset versions.

    Attributes:
        subsets_by_grain_id: By `Grain.id` and by `Grain.stable_id`.
        subsets_by_group_key: By `Grain.split_key`.
    """

    subsets_by_grain_id: Mapping[str, str] = field(default_factory=dict)
    subsets_by_group_key: Mapping[str, str] = field(default_factory=dict)

    def get_subsets(self, grain: Grain) -> set[str]:
        """Return the subsets that `grain` and its slide or field had."""
        by_id = self.subsets_by_grain_id
        grain_subset = by_id.get(grain.stable_id or "") or by_id.get(grain.id)
        group_subset = self.subsets_by_group_key.get(grain.split_key or "")
        return set(filter(None, (grain_subset, group_subset)))


@dataclass(frozen=True, eq=False)
class Split:
    """A dataset with a subset for each grain. Every mask has one element for each grain.

    Attributes:
        dataset: The deduplicated dataset.
        subsets: `train`, `val` or `test`, for each grain.
        notes: The limitations of scores on this split.
    """

    dataset: Dataset
    subsets: NDArray[np.str_]
    notes: tuple[str, ...] = ()

    @property
    def test_mask(self) -> BoolArray:
        """The grains of the test set."""
        return np.asarray(self.subsets == "test")

    @cached_property
    def leaked_mask(self) -> BoolArray:
        """The validation and test grains with a duplicate in an earlier one of `SUBSETS`.

        They were assigned before the duplicate was known. They keep their subset, but are not
        scored.
        """
        return np.asarray(self._subset_indices > self._group_subsets[self.dataset.group_indices])

    @cached_property
    def _subset_indices(self) -> IntArray:
        return np.array([SUBSETS.index(subset) for subset in self.subsets.tolist()], np.int64)

    @cached_property
    def _group_subsets(self) -> IntArray:
        """The lowest subset index in each group."""
        subsets = np.full(self.dataset.group_indices.max() + 1, len(SUBSETS))
        np.minimum.at(subsets, self.dataset.group_indices, self._subset_indices)
        return subsets

    @property
    def scored_mask(self) -> BoolArray:
        """The grains whose class remains in the training data when their group is held out."""
        group_counts = np.count_nonzero(count_group_classes(self.dataset, ~self.test_mask), axis=0)
        has_other_group = group_counts[self.dataset.labels] >= np.where(self.test_mask, 1, 2)
        return np.asarray(has_other_group & ~self.leaked_mask)

    @property
    def perturbation_mask(self) -> BoolArray:
        """The grains to score under perturbation: val, test, and all of a class without val."""
        labels, validation_mask = self.dataset.labels, (self.subsets == "val") & ~self.leaked_mask
        return np.asarray((self.subsets != "train") | ~np.isin(labels, labels[validation_mask]))

    def assign_folds(self, fold_count: int) -> IntArray:
        """Return a stratified, grouped fold index for each grain, or -1 for a test grain.

        A class with two groups always spans two folds, even if that exceeds `fold_count`.
        """
        class_counts = count_group_classes(self.dataset, ~self.test_mask)
        folds = np.where(class_counts.any(axis=1), UNASSIGNED, _NO_FOLD)
        fractions = np.full(fold_count, 1 / fold_count)
        assign_groups(folds, class_counts, fractions, fill_training_first=False)
        for class_groups in map(np.flatnonzero, class_counts.T):
            if len(class_groups) > 1 and len(set(folds[class_groups])) == 1:
                folds[class_groups[-1]] = folds.max() + 1
        return np.where(self.test_mask, -1, folds[self.dataset.group_indices])

    def with_test_fraction(self, test_fraction: float, validation_fraction: float) -> Split:
        """Return a split with a larger test set, for one run. An explicit split is not changed.

        Test grains remain test grains, and validation grains are drawn from the stored ones.

        Args:
            test_fraction: The target size of the test set, as a fraction of all grains.
            validation_fraction: That of the validation set, as a fraction of the other grains.
        """
        if any(grain.subset for grain in self.dataset.grains):
            return self
        class_counts = count_group_classes(self.dataset)
        subsets = self._group_subsets.copy()
        missing_counts = (1 - test_fraction) * validation_fraction * class_counts.sum(axis=0)
        for group in np.flatnonzero(subsets == _VALIDATION_INDEX):
            if (missing_counts[class_counts[group] > 0] > 0).any():
                missing_counts -= class_counts[group]
            else:
                subsets[group] = UNASSIGNED
        subsets[(subsets == _TRAINING_INDEX) & ~_find_rare_class_groups(class_counts)] = UNASSIGNED
        training_fraction = (1 - test_fraction) * (1 - validation_fraction)
        assign_groups(subsets, class_counts, np.array([training_fraction, 0, test_fraction]))
        return replace(self, subsets=np.array(SUBSETS)[subsets[self.dataset.group_indices]])

    @property
    def fingerprint(self) -> str:
        """A hash that is equal for splits with the same grains in the same subsets."""
        text = self.dataset.version + "".join(self.subsets.tolist())
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def to_assignments(self) -> SplitAssignments:
        """Return the assignments that later dataset versions must preserve."""
        subsets_by_grain_id, subsets_by_group_key = {}, {}
        for grain, subset in zip(self.dataset.grains, self.subsets.tolist(), strict=True):
            subsets_by_grain_id[grain.id] = subset
            if grain.stable_id:
                subsets_by_grain_id[grain.stable_id] = subset
            if grain.split_key:
                subsets_by_group_key[grain.split_key] = subset
        return SplitAssignments(subsets_by_grain_id, subsets_by_group_key)


def split_dataset(dataset: Dataset, previous_assignments: SplitAssignments) -> Split:
    """Assign each grain of the deduplicated `dataset` to a subset.

    An explicit split takes precedence, then `previous_assignments`. The remaining groups are
    stratified by class, according to `SUBSET_FRACTIONS`. A slide is one group, unless
    `find_divisible_slides` selects it.

    Raises:
        PollenlabError: `check_trainable` fails, or fewer than two classes can be validated.
    """
    check_trainable(dataset)
    dataset = divide_slides(dataset, find_divisible_slides(dataset))
    class_counts = count_group_classes(dataset)
    previous_subsets = [previous_assignments.get_subsets(grain) for grain in dataset.grains]
    stored_subsets = find_stored_subsets(dataset, previous_subsets)
    subsets, notes = find_fixed_subsets(dataset, previous_subsets, stored_subsets)
    subsets[(subsets == UNASSIGNED) & _find_rare_class_groups(class_counts)] = _TRAINING_INDEX
    # No group is added to an explicit validation or test set.
    explicit = {grain.subset for grain in dataset.grains}
    fractions = np.where([False, "val" in explicit, "test" in explicit], 0, SUBSET_FRACTIONS)
    assign_groups(subsets, class_counts, fractions / fractions.sum())
    initial_subsets = subsets.copy()
    for label, name in enumerate(dataset.classes):
        class_groups = np.flatnonzero(class_counts[:, label])
        if not (subsets[class_groups] == _TRAINING_INDEX).any():
            subsets[class_groups[subsets[class_groups].argmin()]] = _TRAINING_INDEX
            notes.append(f"{name} had no training grains, so some were moved to the training set.")
    groups = dataset.group_indices
    stored_mask = (stored_subsets != UNASSIGNED) & (subsets == initial_subsets)[groups]
    grain_subsets = np.where(stored_mask, stored_subsets, subsets[groups])
    split = Split(dataset, np.array(SUBSETS)[grain_subsets])
    return replace(split, notes=(*notes, *describe_leaks(split), *_describe_limitations(split)))


def describe_leaks(split: Split) -> list[str]:
    """Return a note on the grains in the `leaked_mask` of `split`, if it has any."""
    note = (
        f"{split.leaked_mask.sum()} validation or test grains are duplicates of grains in another "
        "subset. They keep their stored subset, but are not scored. A new project gets a new split."
    )
    return [note] if split.leaked_mask.any() else []


def check_trainable(dataset: Dataset) -> None:
    """Raise `PollenlabError` unless `dataset` has two classes, and three grains in each class."""
    skipped_files = format_skipped_files(dataset.skipped, limit=4)
    skipped_note = f" These files were skipped: {skipped_files}." if skipped_files else ""
    if len(dataset.classes) < 2:
        content = f"a single class, {dataset.classes[0]}" if dataset.classes else "no usable image"
        raise PollenlabError(
            f"{dataset.source} contains {content}. Training needs at least two classes: "
            f"specify the directory that has one subdirectory for each.{skipped_note}"
        )
    small_classes = [
        f"{name} ({count})"
        for name, count in dataset.count_classes().items()
        if count < len(SUBSETS)
    ]
    if small_classes:
        raise PollenlabError(
            "Too few images to split into training, validation and test: "
            f"{format_names(small_classes)}. Each class needs at least {len(SUBSETS)} different "
            f"images. Add more, or remove the class.{skipped_note}"
        )


def _find_rare_class_groups(class_counts: IntArray) -> BoolArray:
    """Return a mask of the groups that contain a class with fewer groups than there are subsets."""
    rare_class_mask = np.count_nonzero(class_counts, axis=0) < len(SUBSETS)
    return np.asarray(class_counts[:, rare_class_mask].any(axis=1))


def _describe_limitations(split: Split) -> list[str]:
    """Return notes on the limitations of scores on `split`, or raise if it allows no scores."""
    dataset = split.dataset
    labels = np.array(dataset.classes)[dataset.labels]
    validated_classes = set(labels[split.scored_mask & ~split.test_mask])
    missing_slide_count = sum(not grain.slide for grain in dataset.grains)
    divided_classes = {grain.label for grain in dataset.grains if grain.is_slide_divided}
    if divided_classes:
        unit, units = "slide or field", "slides or fields"
    elif missing_slide_count < len(labels):
        unit, units = "slide", "slides"
    elif any(grain.field_id for grain in dataset.grains):
        unit, units = "field", "fields"
    else:
        unit, units = "distinct image", "distinct images"
    if len(validated_classes) < MIN_VALIDATED_CLASS_COUNT:
        hint = ", or drop the slide column to get same-slide scores" if unit == "slide" else ""
        raise PollenlabError(
            f"Fewer than two classes have a second {unit} outside the test set, so no {unit} can "
            f"be held out for validation. Add more{hint}."
        )
    notes = []
    if divided_classes:
        notes.append(
            f"{len(divided_classes)} of {len(dataset.classes)} classes are scored on held-out "
            "fields or grains of their training slides, because too few classes have a second "
            "slide. This is a same-slide score, so it is probably too high."
        )
    elif missing_slide_count:
        cause = (
            f"{missing_slide_count} of {len(labels)} grains have no slide"
            if unit == "slide"
            else "No slides are given"
        )
        notes.append(
            f"{cause}. Training and test grains may come from the same slide, so this accuracy is "
            "probably too high."
        )
    if unvalidated := sorted(set(labels) - validated_classes):
        notes.append(f"Trained on a single {unit}, so not validated: {', '.join(unvalidated)}.")
    if untested := sorted(validated_classes - set(labels[split.test_mask & ~split.leaked_mask])):
        notes.append(
            f"Too few {units} for a test set, so scored by holding out each {unit} in turn: "
            f"{', '.join(untested)}."
        )
    return notes
