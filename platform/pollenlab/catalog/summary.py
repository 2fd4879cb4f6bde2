"""A loaded catalogue dataset with its inspection result, for browsing."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pollenlab.catalog.datasets import DatasetRecord
from pollenlab.data import Dataset, Grain, Inspection
from pollenlab.errors import PollenlabError
from pollenlab.text import normalize_text


@dataclass(frozen=True, eq=False)
class DatasetSummary:
    """A catalogue dataset with all its images read.

    Attributes:
        record: Its catalogue entry.
        dataset: Its grains, including duplicates.
        inspection: Its statistics and split.
    """

    record: DatasetRecord
    dataset: Dataset
    inspection: Inspection

    @cached_property
    def grains_by_id(self) -> dict[str, Grain]:
        """The first grain with each pixel hash."""
        return {grain.id: grain for grain in reversed(self.dataset.grains)}

    @cached_property
    def duplicate_groups(self) -> list[list[Grain]]:
        """The groups of duplicate images. Those with conflicting labels come first."""
        groups = [
            [self.dataset.grains[index] for index in indices]
            for indices in self.dataset.duplicate_groups
        ]
        return sorted(groups, key=lambda grains: not has_conflicting_labels(grains))

    @cached_property
    def slide_counts(self) -> Counter[tuple[str, str]]:
        """The number of grains for each pair of taxon and slide."""
        return Counter((grain.label, grain.slide) for grain in self.dataset.grains if grain.slide)

    def select_grains(self, taxon: str | None = None, slide: str | None = None) -> list[Grain]:
        """Return the grains of `taxon` on `slide`. None matches any value."""
        return [
            grain
            for grain in self.dataset.grains
            if taxon in (None, grain.label) and slide in (None, grain.slide)
        ]

    def select_class_examples(self) -> list[Grain]:
        """Return the first grain of each class, sorted by class."""
        first_grains = {grain.label: grain for grain in reversed(self.dataset.grains)}
        return [first_grains[taxon] for taxon in sorted(first_grains)]

    def format_file_name(self, file: Path | str) -> str:
        """Return `file` for display, relative to the dataset's directory if it is inside it."""
        root = self.record.path if self.record.path.is_dir() else self.record.path.parent
        is_inside = Path(file).is_relative_to(root)
        return normalize_text(str(Path(file).relative_to(root) if is_inside else file))


def has_conflicting_labels(grains: Sequence[Grain]) -> bool:
    """Return whether `grains` have more than one label."""
    return len({grain.label for grain in grains}) > 1


def compute_file_fingerprint(record: DatasetRecord) -> str:
    """Return a hash of `record` and of the sizes and modification times of its files.

    No file is opened. If the dataset is a table, only the table is covered.

    Raises:
        PollenlabError: The dataset's path no longer exists.
    """
    if not os.path.exists(record.path):
        raise PollenlabError(
            f"The dataset '{record.name}' is no longer at {record.path}. Connect its disk, or "
            "remove it from the list and add it from its new location."
        )
    digest = hashlib.sha256(repr(replace(record, trained_as=())).encode())
    paths = [str(record.path)]
    for directory, _, names in os.walk(record.path):
        paths += (os.path.join(directory, name) for name in names)
    for path in sorted(paths):
        try:
            status = os.stat(path)
        except OSError:  # A broken link, or a file that was deleted during the walk.
            continue
        digest.update(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}"))
    return digest.hexdigest()[:16]
