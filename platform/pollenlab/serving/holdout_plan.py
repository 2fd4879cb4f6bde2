"""The folds of a kernel ridge model, from which the heads that were scored can be fitted again."""

from pathlib import Path
from typing import Self

from pollenlab.serving.schema import ModelDocument

_FILE_NAME = "holdout.json"

TEST_FOLD = -1
"""The fold of a test grain, as in `Split.assign_folds`."""


class HoldoutPlan(ModelDocument):
    """The inputs of cross-validation that the final heads do not contain.

    Attributes:
        labels: The class index of each training grain, in the order of `TrainingSetIndex.ids`.
        folds: The fold of each of those grains.
        ridges: The regularisation of each branch, grey first.
        view_counts: The number of views of a grain in each branch.
        in_domain_distance: That of `FusionParameters` when the folds were scored.
    """

    labels: list[int]
    folds: list[int]
    ridges: list[float]
    view_counts: list[int]
    in_domain_distance: float

    @classmethod
    def find(cls, directory: Path) -> Self | None:
        """Read the plan of the model in `directory`, or return None if it has none."""
        path = directory / _FILE_NAME
        return cls.load(path) if path.exists() else None

    def save(self, path: Path, indent: int | None = None) -> None:
        """Write the plan to the model in the directory `path`."""
        super().save(path / _FILE_NAME, indent)
