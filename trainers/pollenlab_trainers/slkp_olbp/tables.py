"""Build the study's tables. Each row scores the out-of-fold predictions of all folds together."""

from collections.abc import Mapping, Sequence

import numpy as np

from pollenlab.array_types import IntArray
from pollenlab.data import Dataset
from pollenlab.evaluation import Scores, compute_scores
from pollenlab.experiments import ResultRow
from pollenlab_trainers.slkp_olbp.folds import FoldScheme
from pollenlab_trainers.slkp_olbp.methods import EvaluatedMethod
from pollenlab_trainers.slkp_olbp.perturbations import PERTURBATIONS


def build_overall_table(
    dataset: Dataset,
    methods: Sequence[EvaluatedMethod],
    latencies_seconds: Mapping[EvaluatedMethod, float],
) -> list[ResultRow]:
    """Return macro averages, and the accuracy with an interval that accounts for slides."""
    rows: list[ResultRow] = []
    for method in methods:
        for scheme, labels in method.predicted_labels.items():
            scores = _score_labels(dataset, scheme, labels)
            rows.append(
                {
                    **_get_key_columns(method, scheme),
                    "precision": scores.macro["precision"],
                    "recall": scores.macro["sensitivity"],
                    "f1": scores.macro["f1"],
                    "accuracy": scores.accuracy,
                    "accuracy_low": scores.low,
                    "accuracy_high": scores.high,
                    "grains": scores.n,
                    "seconds_a_grain": latencies_seconds[method],
                }
            )
    return rows


def build_class_table(dataset: Dataset, methods: Sequence[EvaluatedMethod]) -> list[ResultRow]:
    """Return the precision, recall and F1 score of each class."""
    return [
        {
            **_get_key_columns(method, scheme),
            "class": scores.taxon,
            "grains": scores.n,
            "precision": scores.precision,
            "recall": scores.sensitivity,
            "f1": scores.f1,
        }
        for method in methods
        for scheme, labels in method.predicted_labels.items()
        for scores in _score_labels(dataset, scheme, labels).per_class
    ]


def build_robustness_table(
    dataset: Dataset,
    schemes: Sequence[FoldScheme],
    methods: Sequence[EvaluatedMethod],
    perturbed_labels: IntArray,
) -> list[ResultRow]:
    """Return the accuracy under each perturbation.

    Args:
        dataset: The stacks.
        schemes: The cross-validation schemes.
        methods: The compared methods.
        perturbed_labels: Predicted classes, of shape (grain, perturbation, method, scheme).
    """
    rows = []
    for method_index, method in enumerate(methods):
        for scheme_index, scheme in enumerate(schemes):
            labels_by_column = {"undisturbed": method.predicted_labels[scheme]}
            perturbation_rows = perturbed_labels[:, :, method_index, scheme_index].T
            labels_by_column |= zip(PERTURBATIONS, perturbation_rows, strict=True)
            accuracies = {
                column: _score_labels(dataset, scheme, labels).accuracy
                for column, labels in labels_by_column.items()
            }
            rows.append({**_get_key_columns(method, scheme), **accuracies})
    return rows


def _get_key_columns(method: EvaluatedMethod, scheme: FoldScheme) -> ResultRow:
    return {"method": method.name, "k": method.parameters.block_size, "folds": scheme.name}


def _score_labels(dataset: Dataset, scheme: FoldScheme, predicted_labels: IntArray) -> Scores:
    mask = scheme.scored_mask
    return compute_scores(
        dataset.classes,
        dataset.labels[mask],
        np.eye(len(dataset.classes))[predicted_labels[mask]],
        dataset.group_indices[mask],
        has_probabilities=False,
    )
