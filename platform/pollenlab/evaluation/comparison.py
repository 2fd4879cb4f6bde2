"""Compare two runs on the validation grains that both were scored on."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.evaluation.permutation import run_permutation_test
from pollenlab.evaluation.predictions import Predictions

LARGE_LOSS_THRESHOLD = 0.1
"""With few slides no difference is significant, so a loss of this size counts without the test."""


@dataclass(frozen=True, kw_only=True)
class ScoreDifference:
    """One score of two models, and a paired permutation test of their difference.

    Attributes:
        challenger: The challenger's score.
        champion: The champion's score.
        difference: `challenger` minus `champion`.
        low: The lower limit of the 95% interval of `difference`.
        high: Its upper limit.
        p_value: The two-sided p-value.
        plain_count: The number of clean grains in this score.
        stressed_count: The number of perturbed grains in this score.
        group_count: The test's sample size: slides, or else grains with their duplicates.
    """

    challenger: float
    champion: float
    difference: float
    low: float
    high: float
    p_value: float
    plain_count: int
    stressed_count: int
    group_count: int

    @property
    def verdict(self) -> Literal["better", "worse", "unclear"]:
        """The direction of the difference, or "unclear" if its interval includes zero."""
        if self.low > 0:
            return "better"
        return "worse" if self.high < 0 else "unclear"

    @property
    def is_loss(self) -> bool:
        """Whether the difference is significantly negative, or too large to accept as chance."""
        return self.verdict == "worse" or self.difference <= -LARGE_LOSS_THRESHOLD

    def format_counts(self) -> str:
        """Return the sample sizes, as in "72 plain and 18 stressed grains"."""
        if self.plain_count and self.stressed_count:
            return f"{self.plain_count:,} plain and {self.stressed_count:,} stressed grains"
        if self.stressed_count:
            return f"{self.stressed_count:,} stressed grains"
        return f"{self.plain_count:,} grains"

    def format_p_value(self) -> str:
        """Return the p-value, as in "p = 0.125"."""
        return "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"


@dataclass(frozen=True)
class ClassChange:
    """The sensitivities of the challenger and the champion on the clean grains of one taxon."""

    taxon: str
    challenger: float
    champion: float
    grain_count: int


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A challenger against the champion.

    Attributes:
        grains: The number of clean grains. Each `ScoreDifference` has its own counts.
        transfer: The difference in the transfer score.
        accuracy: The difference in accuracy on clean grains.
        worse_classes: The classes in which the challenger is less sensitive, worst first.
        on_honey: Whether the grains are the honey set's, where the transfer score is the accuracy.
    """

    grains: int
    transfer: ScoreDifference
    accuracy: ScoreDifference
    worse_classes: list[ClassChange]
    on_honey: bool

    def get_scores(self) -> dict[str, ScoreDifference]:
        """Return the differences to display, by the title of their score."""
        if self.on_honey:
            return {"Honey-set accuracy": self.accuracy}
        if not self.transfer.stressed_count:
            return {"Accuracy": self.accuracy}
        return {"Simulated transfer": self.transfer, "Accuracy": self.accuracy}

    def find_regression(self) -> ScoreDifference | None:
        """Return the score in which the challenger is worse, or None.

        A loss of accuracy does not count if the transfer score has improved.
        """
        if not self.transfer.stressed_count:
            return self.accuracy if self.accuracy.is_loss else None
        if self.transfer.is_loss:
            return self.transfer
        return self.accuracy if self.accuracy.is_loss and self.transfer.difference <= 0 else None


def select_shared_validation(
    first: Predictions, second: Predictions
) -> tuple[Predictions, Predictions]:
    """Return the validation rows that both tables have, aligned, with the groups of `first`."""
    first, second = first.select("val"), second.select("val")
    indices = first.find_row_indices(second)
    is_shared = indices >= 0
    first = first.select_rows(is_shared)
    return first, Predictions(second.classes, first.rows, second.probabilities[indices[is_shared]])


def drop_perturbed_rows(table: Predictions) -> Predictions:
    """Return the clean rows, on which runs with different `PERTURBATION_VERSION` are compared."""
    return table.select_rows(~table.is_perturbed)


def has_sufficient_overlap(shared: Predictions, full: Predictions) -> bool:
    """Return whether `shared` has at least half of the perturbed validation grains of `full`.

    With fewer, a run on a small subset could rank first by chance. If `full` has no perturbed
    grains, its clean ones count.
    """
    if not full.is_perturbed.any():
        return 2 * len(shared) >= max(1, len(full.select("val")))
    full_count = int(full.select("val").is_perturbed.sum())
    return bool(2 * shared.is_perturbed.sum() >= max(1, full_count))


def compute_validation_scores(validation: Predictions) -> tuple[float, float]:
    """Return the transfer score and the clean accuracy. Higher tuples rank first."""
    accuracy = float(validation.is_correct[~validation.is_perturbed].mean())
    return round(validation.compute_transfer_score(), 9), accuracy


def compare_predictions(
    challenger: Predictions, champion: Predictions, on_honey: bool = False
) -> Comparison:
    """Compare two aligned tables from `select_shared_validation`.

    Args:
        challenger: The candidate's predictions.
        champion: The baseline's predictions for the same rows.
        on_honey: Whether the rows are those of the honey set.
    """
    is_clean = ~challenger.is_perturbed
    changes = list_class_changes(challenger, champion)
    return Comparison(
        grains=int(is_clean.sum()),
        transfer=_compute_difference(challenger, champion, challenger.compute_transfer_weights()),
        accuracy=_compute_difference(challenger, champion, is_clean / is_clean.sum()),
        worse_classes=[change for change in changes if change.challenger < change.champion],
        on_honey=on_honey,
    )


def list_class_changes(challenger: Predictions, champion: Predictions) -> list[ClassChange]:
    """Return every class of two aligned tables, from the greatest loss to the greatest gain."""
    is_clean = ~challenger.is_perturbed
    taxa, labels = np.unique(challenger.rows["label"].to_numpy()[is_clean], return_inverse=True)
    counts = np.bincount(labels)
    sensitivities = [
        (np.bincount(labels, table.is_correct[is_clean]) / counts).tolist()
        for table in (challenger, champion)
    ]
    changes = map(ClassChange, taxa, *sensitivities, counts.tolist(), strict=True)
    return sorted(changes, key=lambda change: change.challenger - change.champion)


def compute_class_aucs(tables: Mapping[str, Predictions]) -> dict[str, dict[str, float]]:
    """Return the AUCs by class and then by table name, with the lowest AUC's class first."""
    aucs: dict[str, dict[str, float]] = defaultdict(dict)
    for name, table in tables.items():
        for row in table.scores().per_class:
            if row.auc is not None:
                aucs[row.taxon][name] = row.auc
    return dict(sorted(aucs.items(), key=lambda item: min(item[1].values())))


def _compute_difference(
    challenger: Predictions, champion: Predictions, weights: FloatArray
) -> ScoreDifference:
    """Compare the scores that `weights` define. A perturbed copy is in its grain's group."""
    is_included = weights > 0
    differences = challenger.is_correct.astype(float) - champion.is_correct
    groups = challenger.rows["group"].to_numpy()[is_included]
    result = run_permutation_test(differences[is_included], weights[is_included], groups)
    return ScoreDifference(
        challenger=float(weights @ challenger.is_correct),
        champion=float(weights @ champion.is_correct),
        difference=round(float(weights @ differences), 12),
        low=result.low,
        high=result.high,
        p_value=result.p_value,
        plain_count=int((is_included & ~challenger.is_perturbed).sum()),
        stressed_count=int((is_included & challenger.is_perturbed).sum()),
        group_count=len(np.unique(groups)),
    )
