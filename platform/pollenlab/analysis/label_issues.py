"""Find probably mislabelled grains, from a model's held-out predictions and its embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.catalog import DatasetSummary
from pollenlab.data import Grain
from pollenlab.evaluation import Predictions

_NEIGHBOR_COUNT = 10


@dataclass(frozen=True, kw_only=True)
class LabelIssue:
    """A grain whose held-out prediction differs from its label.

    Attributes:
        grain: The grain, with its current label.
        predicted_label: The most probable class.
        confidence: The probability of `predicted_label`.
        label_probability: The probability of the grain's label.
        neighbor_labels: The labels of its nearest neighbours. Empty without a stored embedding.
        label_example: The most similar other grain with the same label.
        predicted_example: The most similar grain that is labelled `predicted_label`.
    """

    grain: Grain
    predicted_label: str
    confidence: float
    label_probability: float
    neighbor_labels: list[str]
    label_example: Grain | None
    predicted_example: Grain | None

    @property
    def severity(self) -> float:
        """The probability margin of `predicted_label`, plus its margin among the neighbours."""
        count = self.neighbor_labels.count
        vote_margin = count(self.predicted_label) - count(self.grain.label)
        return self.confidence - self.label_probability + vote_margin / _NEIGHBOR_COUNT


@dataclass(frozen=True)
class LabelIssueReport:
    """The number of grains that were checked, and the issues by descending severity."""

    checked_count: int
    issues: list[LabelIssue]


def find_label_issues(
    summary: DatasetSummary,
    predictions: Predictions,
    embedded_grains: Sequence[Grain],
    embeddings: FloatArray,
) -> LabelIssueReport:
    """Check the current label of each grain that has a clean row in `predictions`.

    Args:
        summary: The dataset.
        predictions: The held-out predictions of a model.
        embedded_grains: The grains for which the model stored an embedding.
        embeddings: Their unit-length embeddings, of shape (grain, feature).
    """
    checked_count, issues = 0, []
    for row in np.flatnonzero(~predictions.is_perturbed):
        grain = summary.grains_by_id.get(predictions.rows["grain"].iat[row])
        if grain is None or grain.label not in predictions.classes:
            continue
        checked_count += 1
        probabilities = predictions.probabilities[row]
        predicted_label = predictions.classes[probabilities.argmax()]
        if predicted_label == grain.label:
            continue
        neighbors = _sort_neighbors(grain, embedded_grains, embeddings)
        other_grains = (other for other in summary.dataset.grains if other.id != grain.id)
        candidates = [*neighbors, *other_grains]
        issue = LabelIssue(
            grain=grain,
            predicted_label=predicted_label,
            confidence=float(probabilities.max()),
            label_probability=float(probabilities[predictions.classes.index(grain.label)]),
            neighbor_labels=[neighbor.label for neighbor in neighbors[:_NEIGHBOR_COUNT]],
            label_example=_find_example(candidates, grain.label),
            predicted_example=_find_example(candidates, predicted_label),
        )
        issues.append(issue)
    return LabelIssueReport(checked_count, sorted(issues, key=lambda issue: -issue.severity))


def _find_example(grains: Sequence[Grain], label: str) -> Grain | None:
    return next((grain for grain in grains if grain.label == label), None)


def _sort_neighbors(grain: Grain, grains: Sequence[Grain], embeddings: FloatArray) -> list[Grain]:
    """Return the other `grains` by descending cosine similarity, or none if `grain` is absent."""
    grain_index = next((index for index, other in enumerate(grains) if other.id == grain.id), None)
    if grain_index is None:
        return []
    order = np.argsort(embeddings @ -embeddings[grain_index])
    return [grains[index] for index in order if index != grain_index]
