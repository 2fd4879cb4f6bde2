"""The statistics of a dataset that `Lab.inspect` returns."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from pollenlab.data.dataset import Dataset
from pollenlab.data.split import Split
from pollenlab.data.subsets import SUBSETS
from pollenlab.io import SkippedFile


@dataclass(frozen=True, kw_only=True)
class Inspection:
    """The statistics of a dataset, and the split that training would use.

    Attributes:
        n: The number of readable labelled images, including duplicates.
        classes: The number of images of each class.
        version: The content hash of the deduplicated dataset.
        sizes: The `min`, `median` and `max` of the longer image edge, in pixels.
        dimensions: 2 for single images, 3 for stacks.
        planes: The `min`, `median` and `max` of the plane count.
        voxel_sizes: The number of stacks with each voxel size, in micrometres along z, y and x.
        slides: The number of images of each slide.
        duplicates: The files of each group of duplicates.
        unreadable: Every file that training would skip, with the reason.
        split: The number of distinct images of each class in each subset. Empty if `problem` is
            set.
        problem: The reason why the dataset cannot be used for training, or None.
        notes: Messages on how the dataset was interpreted, and on the limitations of its scores.
    """

    n: int
    classes: dict[str, int]
    version: str
    sizes: dict[str, int]
    dimensions: int
    planes: dict[str, int]
    voxel_sizes: dict[str, int]
    slides: dict[str, int]
    duplicates: list[list[str]]
    unreadable: list[SkippedFile]
    split: dict[str, dict[str, int]]
    problem: str | None
    notes: list[str]


def inspect_dataset(dataset: Dataset, split: Split | None, problem: str | None) -> Inspection:
    """Return the statistics of `dataset`.

    Args:
        dataset: The dataset, including duplicates.
        split: The split of its distinct grains, or None if it has none.
        problem: The reason why `split` is None.
    """
    grains, deduplicated = dataset.grains, dataset.deduplicate_grains()
    conflict_notes = [
        f"One image is labelled {' and '.join(labels)}: {grains[indices[0]].path}."
        for indices in dataset.duplicate_groups
        if len(labels := sorted({grains[index].label for index in indices})) > 1
    ]
    return Inspection(
        n=len(grains),
        classes=dataset.count_classes(),
        version=deduplicated.version,
        sizes=_summarize_values([max(grain.size) for grain in grains]),
        dimensions=dataset.dimensions,
        planes=_summarize_values([grain.plane_count for grain in grains]),
        voxel_sizes=Counter(
            " x ".join(f"{size:.3g}" for size in grain.spacing or ()) or "unknown"
            for grain in grains
            if grain.plane_count > 1
        ),
        slides=dict(sorted(Counter(grain.slide for grain in grains if grain.slide).items())),
        duplicates=[
            [str(grains[index].path) for index in indices] for indices in dataset.duplicate_groups
        ],
        unreadable=list(deduplicated.skipped),
        split=_count_subsets(split) if split else {},
        problem=problem,
        notes=[*dataset.notes, *conflict_notes, *(split.notes if split else ())],
    )


def _count_subsets(split: Split) -> dict[str, dict[str, int]]:
    counts = Counter(zip(split.dataset.labels, split.subsets, strict=True))
    return {
        name: {subset: counts[label, subset] for subset in SUBSETS}
        for label, name in enumerate(split.dataset.classes)
    }


def _summarize_values(values: list[int]) -> dict[str, int]:
    return {"min": min(values), "median": int(np.median(values)), "max": max(values)}
