"""The Predictions table: a run's class probabilities for grains outside its training set."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.evaluation.intervals import compute_effective_sample_size, compute_wilson_interval
from pollenlab.evaluation.metrics import (
    ConfidenceBin,
    Scores,
    compute_precision_recall_curve,
    compute_reliability_bins,
    compute_roc_curve,
    compute_scores,
)
from pollenlab.text import normalize_text

if TYPE_CHECKING:
    from pollenlab.data import Dataset, Split

ScoredSubset = Literal["val", "test"]
"""`val` is every scored grain outside the test set: validation grains and out-of-fold ones."""
Condition = Literal["clean", "stress"]
"""`stress` is a grain after `perturb_grain`."""

SCORED_SUBSETS: tuple[ScoredSubset, ...] = ("val", "test")
CONDITIONS: tuple[Condition, ...] = ("clean", "stress")
PREDICTIONS_FILE_NAME = "predictions.parquet"

_PROBABILITY_PREFIX = "p:"
_HAS_PROBABILITIES_ATTRIBUTE = "ranked"
_KEY_COLUMNS = ["grain", "condition", "label"]
# Release 0.1.0 stored a field's hash as the slide of box data that had no slides.
_NO_SLIDE_PATTERN = re.compile(r"(field [0-9a-f]{12})?")


def build_dataset_rows(dataset: Dataset, subsets: NDArray[np.str_] | str) -> pd.DataFrame:
    """Return the columns of `Predictions.rows` for `dataset`, except `condition`.

    Args:
        dataset: Supplies one row for each grain.
        subsets: The subset name of each grain, or one name for all.
    """
    grains = dataset.grains
    return pd.DataFrame(
        {
            "grain": [grain.id for grain in grains],
            "file": [normalize_text(str(grain.path)) for grain in grains],
            "label": [grain.label for grain in grains],
            "slide": [grain.undivided_slide or "" for grain in grains],
            "group": dataset.group_indices,
            "side": subsets,
        }
    )


@dataclass(frozen=True, eq=False)
class Predictions:
    """One row for each grain and condition.

    Attributes:
        classes: The name of each column of `probabilities`.
        rows: The columns `grain` (its id), `file`, `label`, `slide`, `group` (equal for grains
            that are not independent), `side` (its subset of the split) and `condition`.
        probabilities: Shape (row, class).
        has_probabilities: False for hard votes, whose rows have only the winner's confidence.
    """

    classes: tuple[str, ...]
    rows: pd.DataFrame
    probabilities: FloatArray
    has_probabilities: bool = True

    @classmethod
    def from_split(
        cls, split: Split, outputs: Mapping[Condition, tuple[BoolArray, FloatArray]]
    ) -> Self:
        """Build a table from a recipe's outputs. Grains outside `split.scored_mask` are dropped.

        Args:
            split: The dataset, and the subset of each grain.
            outputs: For each condition, a mask over the dataset's grains, and the probabilities
                of the selected grains.
        """
        all_rows, scored_mask = build_dataset_rows(split.dataset, split.subsets), split.scored_mask
        tables, values = [], []
        for condition, (mask, probabilities) in outputs.items():
            tables.append(all_rows[mask & scored_mask].assign(condition=condition))
            values.append(probabilities[scored_mask[mask]])
        rows = pd.concat(tables, ignore_index=True)
        return cls(split.dataset.classes, rows, np.concatenate(values, dtype=np.float32))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a table from the Parquet file at `path`."""
        table = pd.read_parquet(path)
        columns = [name for name in table if name.startswith(_PROBABILITY_PREFIX)]
        return cls(
            tuple(name.removeprefix(_PROBABILITY_PREFIX) for name in columns),
            table.drop(columns=columns),
            table[columns].to_numpy(),
            table.attrs.get(_HAS_PROBABILITIES_ATTRIBUTE, True),
        )

    def save(self, path: Path) -> None:
        """Write the table as a Parquet file, with a column `p:NAME` for each class."""
        columns = [_PROBABILITY_PREFIX + name for name in self.classes]
        table = pd.concat([self.rows, pd.DataFrame(self.probabilities, columns=columns)], axis=1)
        table.attrs = {_HAS_PROBABILITIES_ATTRIBUTE: self.has_probabilities}
        table.to_parquet(path, use_dictionary=False)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def labels(self) -> IntArray:
        """The class index of each row's true label, or -1 if it is not in `classes`."""
        return np.asarray(pd.Index(self.classes).get_indexer(self.rows["label"]))

    @property
    def is_correct(self) -> BoolArray:
        """A mask of the rows whose most probable class is the true label."""
        return np.asarray(self.probabilities.argmax(axis=1) == self.labels)

    @property
    def is_perturbed(self) -> BoolArray:
        """A mask of the rows with the condition `stress`."""
        return np.asarray(self.rows["condition"] == "stress")

    @cached_property
    def has_slides(self) -> bool:
        """Whether every row is known to come from a slide outside the training set."""
        return not any(map(_NO_SLIDE_PATTERN.fullmatch, self.rows["slide"].unique()))

    @cached_property
    def scores_by_subset(self) -> dict[tuple[ScoredSubset, Condition], Scores]:
        """The scores of each combination of subset and condition that has rows."""
        tables = {key: self.select(*key) for key in product(SCORED_SUBSETS, CONDITIONS)}
        return {key: table.scores() for key, table in tables.items() if len(table)}

    def select(self, part: ScoredSubset, condition: Condition | None = None) -> Self:
        """Return the rows of the subset `part` with `condition`, or with any condition."""
        mask = (self.rows["side"] == "test") == (part == "test")
        if condition:
            mask &= self.rows["condition"] == condition
        return self.select_rows(mask.to_numpy())

    def select_rows(self, rows: BoolArray | IntArray) -> Self:
        """Return the rows that a mask or an index array selects."""
        selected_rows = self.rows.iloc[rows].reset_index(drop=True)
        return replace(self, rows=selected_rows, probabilities=self.probabilities[rows])

    def find_row_indices(self, other: Predictions) -> IntArray:
        """Return each row's index in `other`, by grain, condition and label, or -1 if absent."""
        keys = pd.MultiIndex.from_frame(self.rows[_KEY_COLUMNS])
        return np.asarray(pd.MultiIndex.from_frame(other.rows[_KEY_COLUMNS]).get_indexer(keys))

    def scores(self) -> Scores:
        """Return the metrics of all rows. Use `select` first to choose a subset and condition."""
        groups = self.rows["group"].to_numpy()
        return compute_scores(
            self.classes, self.labels, self.probabilities, groups, self.has_probabilities
        )

    def compute_roc_curve(self, taxon: str) -> tuple[FloatArray, FloatArray]:
        """Return the false and true positive rates of `taxon` against the other classes."""
        column = self.classes.index(taxon)
        return compute_roc_curve(self.labels == column, self.probabilities[:, column])

    def compute_precision_recall_curve(self, taxon: str) -> tuple[FloatArray, FloatArray]:
        """Return the recall and precision of `taxon` against the other classes."""
        column = self.classes.index(taxon)
        return compute_precision_recall_curve(self.labels == column, self.probabilities[:, column])

    def compute_reliability_bins(self) -> list[ConfidenceBin]:
        """Return the non-empty bins of the reliability diagram."""
        return compute_reliability_bins(self.is_correct, self.probabilities.max(axis=1))

    def compute_transfer_weights(self) -> FloatArray:
        """Return each row's weight in the transfer score. The weights sum to 1.

        Without slides, the score is the accuracy on perturbed grains. With slides, every row is
        from an unseen slide, and the score is the mean of the clean and perturbed accuracies.
        """
        is_perturbed = self.is_perturbed
        weights = is_perturbed / max(1, int(is_perturbed.sum()))
        if self.has_slides or not is_perturbed.any():
            weights = weights + ~is_perturbed / max(1, int((~is_perturbed).sum()))
        return np.asarray(weights / weights.sum())

    def compute_transfer_score(self) -> float:
        """Return the accuracy under `compute_transfer_weights`."""
        return min(1.0, float(self.compute_transfer_weights() @ self.is_correct))

    def compute_metrics(self) -> dict[str, float]:
        """Return the metrics that a run logs, such as `val_accuracy` and `test_transfer`."""
        metrics: dict[str, float] = {}
        for (subset, condition), scores in self.scores_by_subset.items():
            if condition == "clean":
                values = scores.to_metrics() | {"grains": float(scores.n)}
            else:
                values = self.select(subset)._compute_transfer_metrics()
                values["stress"] = scores.accuracy
            metrics |= {f"{subset}_{name}": value for name, value in values.items()}
        return metrics

    def _compute_transfer_metrics(self) -> dict[str, float]:
        score = self.compute_transfer_score()
        # There are fewer perturbed grains than clean ones, so they set the width of the interval.
        perturbed = self.select_rows(self.is_perturbed)
        groups = perturbed.rows["group"].to_numpy()
        sample_size = compute_effective_sample_size(perturbed.is_correct, groups)
        low, high = compute_wilson_interval(score * sample_size, sample_size)
        return {"transfer": score, "transfer_low": low, "transfer_high": high}
