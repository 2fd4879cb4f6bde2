"""Correct the counts of unreviewed predictions with the error rates of random reviews."""

from collections.abc import Sequence

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.statistics.strata import Strata
from pollenlab.honey.taxonomy.table import TaxonTable

_MIN_SAMPLED_TO_CORRECT = 10
_MAX_UNCORRECTED_ERROR_RATE = 0.05


def find_misclassified_strata(strata: Strata, names: Sequence[str], taxa: TaxonTable) -> BoolArray:
    """Return the classified strata whose random sample shows over 5% errors, at 95% confidence.

    Only a stratum with at least 10 random grains outside the audit is tested.
    """
    is_sampled = strata.sampled_counts.sum(axis=1) >= _MIN_SAMPLED_TO_CORRECT
    is_misclassified = np.zeros_like(strata.is_classified)
    for row in np.flatnonzero(strata.is_classified & is_sampled & (strata.unreviewed_counts > 0)):
        counts = strata.audit_counts[row] + strata.sampled_counts[row]
        predicted_name = names[strata.top_class_indices[row]]
        error_count = sum(
            counts[column]
            for column in np.flatnonzero(counts).tolist()
            if not taxa.belongs_to(names[column], predicted_name)
        )
        low, _ = compute_wilson_interval(error_count, counts.sum())
        is_misclassified[row] = low > _MAX_UNCORRECTED_ERROR_RATE
    return is_misclassified


def reassign_predictions(
    predicted_columns: IntArray,
    unreviewed_counts: IntArray,
    audit_counts: FloatArray,
    sampled_counts: FloatArray,
    targeted_counts: FloatArray,
) -> FloatArray:
    """Distribute each stratum's unreviewed grains over the names as its random sample is.

    The audit's rates in all strata together count as one more grain of each stratum, so they
    apply to a stratum without a sample. No prior enters, so a class whose predictions were
    all wrong keeps no grain.

    Args:
        predicted_columns: Shape (strata,): the column of the predicted class.
        unreviewed_counts: Shape (strata,).
        audit_counts: Shape (strata, names): the reviewed labels from the random audit.
        sampled_counts: Shape (strata, names): those of further random grains of each stratum.
        targeted_counts: Shape (strata, names): the labels of grains that an analyst chose.

    Returns:
        The expected number of unreviewed grains under each name.
    """
    is_predicted = np.arange(audit_counts.shape[1]) == predicted_columns[:, None]
    error_rates = (audit_counts * ~is_predicted).sum(axis=0) / max(1, audit_counts.sum())
    pooled_rates = error_rates + is_predicted * (1 - error_rates.sum())
    random_counts = audit_counts + sampled_counts
    rates = (random_counts + pooled_rates) / (random_counts.sum(axis=1, keepdims=True) + 1)
    # Errors that a targeted review has found are no longer among the unreviewed grains.
    sizes = (unreviewed_counts + targeted_counts.sum(axis=1))[:, None]
    expected_counts = (sizes * rates - targeted_counts).clip(0)
    fractions = expected_counts / np.maximum(expected_counts.sum(axis=1, keepdims=True), 1e-12)
    return np.asarray(unreviewed_counts @ fractions, float)


def round_counts(counts: FloatArray) -> FloatArray:
    """Round `counts` to whole numbers with the same sum, by largest remainder."""
    rounded_counts = np.floor(counts + 1e-9)
    missing_count = round(float(counts.sum() - rounded_counts.sum()))
    rounded_counts[np.argsort(rounded_counts - counts, kind="stable")[:missing_count]] += 1
    return np.asarray(rounded_counts)
