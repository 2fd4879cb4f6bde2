"""Classification metrics. Every kind of run is scored by `compute_scores`.

They are computed with NumPy, and tested against `sklearn.metrics`, which is slow to import and
several times slower on many classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.evaluation.intervals import compute_effective_sample_size, compute_wilson_interval

AVERAGED_METRICS = ("precision", "sensitivity", "specificity", "f1", "auc")
_CALIBRATION_BIN_COUNT = 15


@dataclass(frozen=True, kw_only=True)
class ClassScores:
    """The one-versus-rest metrics of one class.

    `n` is the number of grains with that label. `auc` is None for hard votes, and unless there are
    grains both of the class and of other classes.
    """

    taxon: str
    n: int
    sensitivity: float
    specificity: float
    precision: float
    accuracy: float
    f1: float
    auc: float | None


@dataclass(frozen=True, kw_only=True)
class ConfidenceBin:
    """A bin of a reliability diagram: its mean confidence, and its accuracy with a 95% interval."""

    grain_count: int
    confidence: float
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The metrics of one set of predictions.

    Attributes:
        n: The number of grains.
        accuracy: The top-1 accuracy.
        low: The lower limit of the accuracy's 95% interval.
        high: Its upper limit.
        macro: The unweighted mean over `per_class` of each of `AVERAGED_METRICS`.
        weighted: The same means, weighted by the number of grains.
        calibration_error: The expected calibration error.
        per_class: The classes that occur as a label or as a prediction.
        classes: All class names.
        confusion: Counts by true label (row) and prediction (column), in the order of `classes`.
    """

    n: int
    accuracy: float
    low: float
    high: float
    macro: dict[str, float]
    weighted: dict[str, float]
    calibration_error: float
    per_class: list[ClassScores]
    classes: list[str]
    confusion: list[list[int]]

    def to_metrics(self) -> dict[str, float]:
        """Return the scalar metrics under flat names, such as `macro_f1`."""
        return {
            "accuracy": self.accuracy,
            "accuracy_low": self.low,
            "accuracy_high": self.high,
            "calibration_error": self.calibration_error,
            **{f"macro_{name}": value for name, value in self.macro.items()},
            **{f"weighted_{name}": value for name, value in self.weighted.items()},
        }


def compute_scores(
    classes: Sequence[str],
    labels: IntArray,
    probabilities: FloatArray,
    groups: IntArray | None = None,
    has_probabilities: bool = True,
) -> Scores:
    """Score the top-1 predictions.

    Args:
        classes: The name of each column of `probabilities`.
        labels: The true class index of each grain.
        probabilities: Shape (grain, class).
        groups: The slide of each grain. Errors that cluster by group widen the interval.
        has_probabilities: False for hard votes, which do not rank the classes and so have no AUC.
    """
    predicted, total, class_count = probabilities.argmax(axis=1), len(labels), len(classes)
    cell_counts = np.bincount(labels * class_count + predicted, minlength=class_count**2)
    confusion = cell_counts.reshape(class_count, class_count)
    true_positives = confusion.diagonal()
    label_counts, predicted_counts = confusion.sum(axis=1), confusion.sum(axis=0)
    true_negatives = total - label_counts - predicted_counts + true_positives
    per_class = [
        ClassScores(
            taxon=classes[index],
            n=int(label_counts[index]),
            sensitivity=_divide(true_positives[index], label_counts[index]),
            specificity=_divide(true_negatives[index], total - label_counts[index]),
            precision=_divide(true_positives[index], predicted_counts[index]),
            accuracy=_divide(true_positives[index] + true_negatives[index], total),
            f1=_divide(2 * true_positives[index], label_counts[index] + predicted_counts[index]),
            auc=compute_auc(labels == index, probabilities[:, index])
            if has_probabilities
            else None,
        )
        for index in np.flatnonzero(label_counts + predicted_counts).tolist()
    ]
    is_correct = predicted == labels
    accuracy = float(is_correct.mean())
    sample_size = total if groups is None else compute_effective_sample_size(is_correct, groups)
    low, high = compute_wilson_interval(accuracy * sample_size, sample_size)
    return Scores(
        n=total,
        accuracy=accuracy,
        low=low,
        high=high,
        macro=_average_metrics(per_class, [1] * len(per_class)),
        weighted=_average_metrics(per_class, [row.n for row in per_class]),
        calibration_error=compute_calibration_error(is_correct, probabilities.max(axis=1)),
        per_class=per_class,
        classes=list(classes),
        confusion=confusion.tolist(),
    )


def compute_auc(is_positive: BoolArray, scores: FloatArray) -> float | None:
    """Return the area under the ROC curve, or None without both positives and negatives."""
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    if not len(positives) or not len(negatives):
        return None
    # The sum counts each lower negative twice, and each tie once.
    ranks = np.searchsorted(negatives, positives, "left")
    ranks += np.searchsorted(negatives, positives, "right")
    return float(ranks.mean() / (2 * len(negatives)))


def compute_roc_curve(is_positive: BoolArray, scores: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the false and true positive rates at the vertices of the ROC curve."""
    positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    thresholds = np.unique(positives)[::-1]

    def compute_rates(sorted_scores: FloatArray) -> FloatArray:
        ranks = [np.searchsorted(sorted_scores, thresholds, side) for side in ("right", "left")]
        return np.concatenate([[0], 1 - np.stack(ranks, 1).ravel() / len(sorted_scores), [1]])

    return compute_rates(negatives), compute_rates(positives)


def compute_precision_recall_curve(
    is_positive: BoolArray, scores: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return recall and precision at each distinct score of a positive, in descending order."""
    positives = np.sort(scores[is_positive])
    thresholds = np.unique(positives)[::-1]
    true_positives = len(positives) - np.searchsorted(positives, thresholds)
    predicted_counts = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    return true_positives / len(positives), true_positives / predicted_counts


def compute_average_precision(recall: FloatArray, precision: FloatArray) -> float:
    """Return the area under the steps of a curve from `compute_precision_recall_curve`."""
    return float(np.diff(recall, prepend=0) @ precision)


def compute_reliability_bins(is_correct: BoolArray, confidences: FloatArray) -> list[ConfidenceBin]:
    """Return the non-empty bins on which `compute_calibration_error` is based."""
    bin_indices = _assign_bins(confidences)
    bins = []
    for bin_index in np.unique(bin_indices):
        mask = bin_indices == bin_index
        grain_count = int(mask.sum())
        low, high = compute_wilson_interval(int(is_correct[mask].sum()), grain_count)
        bins.append(
            ConfidenceBin(
                grain_count=grain_count,
                confidence=float(confidences[mask].mean()),
                accuracy=float(is_correct[mask].mean()),
                low=low,
                high=high,
            )
        )
    return bins


def compute_calibration_error(is_correct: BoolArray, confidences: FloatArray) -> float:
    """Return the expected calibration error, over equal-width bins of confidence."""
    bin_errors = np.bincount(_assign_bins(confidences), is_correct - confidences)
    return float(np.abs(bin_errors).sum() / len(is_correct))


def _assign_bins(confidences: FloatArray) -> IntArray:
    positions = confidences * _CALIBRATION_BIN_COUNT
    return np.minimum(positions, _CALIBRATION_BIN_COUNT - 1).astype(np.int64)


def _divide(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else 0.0


def _average_metrics(rows: Sequence[ClassScores], weights: Sequence[int]) -> dict[str, float]:
    """Return the weighted mean of each of `AVERAGED_METRICS`, over the classes that have it."""
    averages = {}
    for name in AVERAGED_METRICS:
        values = (getattr(row, name) for row in rows)
        pairs = [pair for pair in zip(values, weights, strict=True) if pair[0] is not None]
        if pairs:
            weighted_sum = sum(value * weight for value, weight in pairs)
            averages[name] = _divide(weighted_sum, sum(weight for _, weight in pairs))
    return averages
