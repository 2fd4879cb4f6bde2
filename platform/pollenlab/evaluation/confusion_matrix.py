"""Query a confusion matrix: its cells, its most confused classes, and the grains in a cell."""

from dataclasses import dataclass

import numpy as np

from pollenlab.evaluation.metrics import Scores
from pollenlab.evaluation.predictions import Predictions


@dataclass(frozen=True)
class ConfusionCell:
    """The number of grains with one true label and one predicted label."""

    label: str
    predicted_label: str
    grain_count: int


@dataclass(frozen=True, kw_only=True)
class ScoredGrain:
    """A row of a `Predictions` table. `confidence` is the probability of `predicted_label`."""

    id: str
    file: str
    label: str
    predicted_label: str
    confidence: float


def list_confusion_cells(scores: Scores) -> list[ConfusionCell]:
    """Return the non-empty cells: the errors and then the diagonal, each by descending count."""
    counts, classes = np.array(scores.confusion), scores.classes
    cells = [
        ConfusionCell(classes[row], classes[column], int(counts[row, column]))
        for row, column in np.argwhere(counts)
    ]
    return sorted(cells, key=lambda cell: (cell.label == cell.predicted_label, -cell.grain_count))


def list_most_confused_classes(scores: Scores, limit: int) -> list[str]:
    """Return up to `limit` classes of the most frequent errors, with confused ones adjacent."""
    clusters: list[list[str]] = []
    for cell in list_confusion_cells(scores):
        pair = [cell.label, cell.predicted_label]
        if cell.label == cell.predicted_label or len(set(pair).union(*clusters)) > limit:
            continue
        clusters.append(pair)
        target, *overlapping = (cluster for cluster in clusters if set(pair) & set(cluster))
        for cluster in overlapping:
            target += [name for name in cluster if name not in target]
        clusters = [
            cluster for cluster in clusters if not any(cluster is other for other in overlapping)
        ]
    return [name for cluster in clusters for name in cluster]


def list_cell_grains(table: Predictions, label: str, predicted_label: str) -> list[ScoredGrain]:
    """Return the grains of one cell, by descending confidence."""
    predicted_labels = np.array(table.classes)[table.probabilities.argmax(axis=1)]
    has_label = table.rows["label"].to_numpy() == label
    cell = table.select_rows(has_label & (predicted_labels == predicted_label))
    rows = zip(cell.rows["grain"], cell.rows["file"], cell.probabilities, strict=True)
    grains = [
        ScoredGrain(
            id=grain_id,
            file=file,
            label=label,
            predicted_label=predicted_label,
            confidence=float(probabilities.max()),
        )
        for grain_id, file, probabilities in rows
    ]
    return sorted(grains, key=lambda grain: -grain.confidence)
