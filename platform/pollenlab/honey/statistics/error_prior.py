"""The Dirichlet prior on the true labels of each stratum.

It is weak, because errors are correlated: one unseen taxon can fill a whole stratum.
"""

from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.strata import Strata


@dataclass(frozen=True, kw_only=True)
class _PriorParameters:
    """The assumed error of a model.

    Attributes:
        excess_error_rate: The fraction of classified grains that are wrong, in addition to what
            their probabilities imply.
        false_accept_ratio: Classified grains of an unseen taxon, per grain predicted as unknown.
        false_reject_ratio: Unknown grains of a trained class, per classified grain.
        base_concentration: The prior's weight for a classified stratum, in reviewed grains.
        concentration_per_grain: Added for each of its grains, because a large stratum seldom
            consists of one correlated error.
    """

    excess_error_rate: float
    false_accept_ratio: float
    false_reject_ratio: float
    base_concentration: float
    concentration_per_grain: float


_IN_DOMAIN = _PriorParameters(
    excess_error_rate=0.03,
    false_accept_ratio=0.4,
    false_reject_ratio=0.15,
    base_concentration=2,
    concentration_per_grain=0.08,
)
_OUT_OF_DOMAIN = _PriorParameters(
    excess_error_rate=0.08,
    false_accept_ratio=1.0,
    false_reject_ratio=0.2,
    base_concentration=1.5,
    concentration_per_grain=0.05,
)
_UNCLASSIFIED_CONCENTRATION = 1

# False detections per grain. The model predicts most of them as unknown.
_CLASSIFIED_FALSE_DETECTION_RATIO = 0.02
_UNCLASSIFIED_FALSE_DETECTION_RATIO = 0.25

_PSEUDOCOUNT = 0.5
_CLASSIFIED_ERROR_RANGE = (0, 0.7)
_UNCLASSIFIED_ERROR_RANGE = (0.25, 0.98)
_AUDIT_PSEUDOCOUNT = 3
"""Added to the observed and the expected audit errors, to shrink their ratio towards 1."""
_MAX_CALIBRATED_ERROR_RATE = 0.9

# The fraction of a stratum's errors that belong to another trained class.
_UNCLASSIFIED_CONFUSION_FRACTION = 0.15
_CONFUSION_FRACTION_RANGE = (0.1, 0.7)

_HALF_PRESENCE_COUNT = 3
"""A class with this many classified grains has half the weight of an abundant one."""
_ABSENT_CLASS_WEIGHT = 0.03
_ABUNDANCE_WEIGHT = 0.25


def compute_error_prior(
    observations: Observations, strata: Strata, other_count: float
) -> FloatArray:
    """Return the Dirichlet parameters, with the shape of `strata.audit_counts`.

    Args:
        observations: The sample.
        strata: Its strata. Their name columns are the classes, then "other", then further labels.
        other_count: The number of objects that were reviewed as "other".
    """
    parameters = _OUT_OF_DOMAIN if observations.is_out_of_domain else _IN_DOMAIN
    top_indices, is_classified = strata.top_class_indices, strata.is_classified
    top_cells = np.arange(len(top_indices)), top_indices
    class_count = len(observations.classes)
    sizes = strata.unreviewed_counts + strata.reviewed_counts.sum(axis=1)
    accepted_counts = np.bincount(top_indices, sizes * is_classified, class_count)
    rejected_counts = np.bincount(top_indices, sizes * ~is_classified, class_count)

    # Excess unknown grains of a class indicate an unseen taxon, and some of it is classified.
    excess_counts = np.maximum(0, rejected_counts - parameters.false_reject_ratio * accepted_counts)
    unseen_counts = parameters.false_accept_ratio * excess_counts[top_indices] + _PSEUDOCOUNT
    confused_counts = np.maximum(0, sizes - strata.probability_sums[top_cells])
    confused_counts += parameters.excess_error_rate * sizes
    false_reject_counts = parameters.false_reject_ratio * (accepted_counts[top_indices] + 1)
    smoothed_sizes = sizes + _PSEUDOCOUNT
    error_rates = np.where(
        is_classified,
        ((unseen_counts + confused_counts) / smoothed_sizes).clip(*_CLASSIFIED_ERROR_RANGE),
        (1 - false_reject_counts / smoothed_sizes).clip(*_UNCLASSIFIED_ERROR_RANGE),
    )
    audit_ratio = _compute_audit_error_ratio(strata, error_rates)
    calibrated_rates = np.minimum(_MAX_CALIBRATED_ERROR_RATE, error_rates * audit_ratio)
    error_rates = np.where(is_classified, calibrated_rates, error_rates)

    confusion_fractions = np.where(
        is_classified,
        confused_counts / (confused_counts + unseen_counts),
        _UNCLASSIFIED_CONFUSION_FRACTION,
    ).clip(*_CONFUSION_FRACTION_RANGE)
    class_weights = _compute_confusion_weights(observations, strata, accepted_counts)
    audited_label_counts = strata.audit_counts.sum(axis=0)[class_count + 1 :]
    unseen_weights = _normalize_rows(np.append(1 + other_count, audited_label_counts))
    means = np.zeros(strata.audit_counts.shape)
    means[:, :class_count] = (error_rates * confusion_fractions)[:, None] * class_weights
    means[:, class_count:] = (error_rates * (1 - confusion_fractions))[:, None] * unseen_weights
    means[top_cells] = 1 - error_rates

    size_terms = parameters.concentration_per_grain * sizes / max(1, audit_ratio) ** 2
    concentrations = np.where(
        is_classified, parameters.base_concentration + size_terms, _UNCLASSIFIED_CONCENTRATION
    )
    return np.asarray(means * concentrations[:, None])


def add_false_detections(prior: FloatArray, strata: Strata, debris_column: int) -> FloatArray:
    """Return `prior` with weight on debris, for grains that a detector found.

    The audit of grains updates this weight like any other, so the field audit does not.
    """
    ratios = np.where(
        strata.is_classified, _CLASSIFIED_FALSE_DETECTION_RATIO, _UNCLASSIFIED_FALSE_DETECTION_RATIO
    )
    result = prior.copy()
    result[:, debris_column] += ratios * prior.sum(axis=1)
    return result


def _compute_audit_error_ratio(strata: Strata, error_rates: FloatArray) -> float:
    """Return the audit's observed errors over those expected, for all classified strata."""
    audited_counts = strata.audit_counts.sum(axis=1)
    correct_counts = strata.audit_counts[np.arange(len(error_rates)), strata.top_class_indices]
    observed_count = (audited_counts - correct_counts)[strata.is_classified].sum()
    expected_count = (audited_counts * error_rates)[strata.is_classified].sum()
    return float((observed_count + _AUDIT_PSEUDOCOUNT) / (expected_count + _AUDIT_PSEUDOCOUNT))


def _compute_confusion_weights(
    observations: Observations, strata: Strata, accepted_counts: FloatArray | IntArray
) -> FloatArray:
    """Return each stratum's distribution of the true class of a confused grain.

    It favours runner-up classes, abundant classes and look-alikes that occur in the sample.
    """
    top_indices, groups = strata.top_class_indices, observations.class_groups
    presence = accepted_counts / (accepted_counts + _HALF_PRESENCE_COUNT) + _ABSENT_CLASS_WEIGHT
    runner_ups = _normalize_rows(_zero_columns(strata.probability_sums, top_indices))
    abundances = _normalize_rows(_zero_columns(accepted_counts[None], top_indices))
    look_alikes = _zero_columns(groups[top_indices, None] == groups, top_indices)
    return _normalize_rows(presence * (runner_ups + _ABUNDANCE_WEIGHT * abundances + look_alikes))


def _zero_columns(values: FloatArray | IntArray | BoolArray, columns: IntArray) -> FloatArray:
    """Return `values`, broadcast to one row for each of `columns`, with that column set to 0."""
    return np.where(np.arange(values.shape[1]) == columns[:, None], 0.0, values)


def _normalize_rows(values: FloatArray) -> FloatArray:
    return np.asarray(values / (values.sum(axis=-1, keepdims=True) + 1e-12))
