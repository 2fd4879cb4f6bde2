"""The curves, bins and confusion cells of a Predictions table agree with its scores."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from helpers.factories import create_predictions
from pollenlab.evaluation.confusion_matrix import (
    list_cell_grains,
    list_confusion_cells,
    list_most_confused_classes,
)
from pollenlab.evaluation.metrics import compute_average_precision, compute_scores


@pytest.fixture
def table():
    return create_predictions(0.7, seed=1)


def test_average_precision_matches_scikit_learn(table):
    expected = average_precision_score(table.labels == 2, table.probabilities[:, 2])
    curve = table.compute_precision_recall_curve("c")
    assert compute_average_precision(*curve) == pytest.approx(expected)


def test_reliability_bins_sum_to_calibration_error(table):
    bins = table.compute_reliability_bins()
    total_gap = sum(row.grain_count * abs(row.accuracy - row.confidence) for row in bins)
    assert total_gap / len(table) == pytest.approx(table.scores().calibration_error, abs=1e-6)


def test_confusion_cell_counts_match_listed_grains(table):
    table = replace(table, rows=table.rows.assign(file="x.png"))
    cells = list_confusion_cells(table.scores())
    counts = [len(list_cell_grains(table, cell.label, cell.predicted_label)) for cell in cells]
    assert counts == [cell.grain_count for cell in cells]


def test_confused_classes_are_listed_adjacently():
    pairs = [(0, 5)] * 4 + [(2, 3)] * 3 + [(5, 6)] * 2 + [(1, 4)] + [(7, 7)] * 9
    labels, predicted_labels = np.array(pairs).T
    scores = compute_scores("abcdefgh", labels, np.eye(8)[predicted_labels])
    assert list_most_confused_classes(scores, 6) == list("afgcd")
