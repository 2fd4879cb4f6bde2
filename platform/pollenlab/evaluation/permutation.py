"""A paired permutation test in which a group of rows is one observation.

If two models are equally good, swapping their results on whole groups changes nothing, whatever
the number of groups and however the rows of a group depend on each other. Inverting that test
gives an interval: the quantiles of the mean over random subsets of groups (Hartigan, 1969).
"""

import math
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import FloatArray, IntArray

SIGNIFICANCE_LEVEL = 0.05
MIN_GROUP_COUNT = 6
"""With fewer groups, the smallest two-sided p-value is above `SIGNIFICANCE_LEVEL`."""

_MAX_ENUMERATED_COUNT = 2**17
_SAMPLE_COUNT = 2**15
_DECIMALS = 10  # Sums that cancel exactly must compare equal to zero.
_UNSEEN_DISAGREEMENT_COUNT = 3  # The rule of three: the 95% limit of a count of zero.


@dataclass(frozen=True)
class PermutationResult:
    """A two-sided p-value and a 95% interval, which excludes zero if the test is significant."""

    p_value: float
    low: float
    high: float


def run_permutation_test(
    differences: FloatArray, weights: FloatArray, groups: IntArray
) -> PermutationResult:
    """Test whether the weighted mean of paired differences is zero.

    With one row in each group and equal weights, this is the exact McNemar test.

    Args:
        differences: For each row, one model's correctness (0 or 1) minus the other's.
        weights: The positive weight of each row. They sum to 1.
        groups: The group of each row.
    """
    group_indices = np.unique(groups, return_inverse=True)[1]
    totals = [np.bincount(group_indices, values) for values in (weights * differences, weights)]
    sums, subset_weights, probabilities = _draw_subsets(np.stack(totals, axis=1))
    tail = min(probabilities[sums <= 0].sum(), probabilities[sums >= 0].sum())
    p_value = min(1.0, 2 * float(tail))

    def find_lower_limit(values: FloatArray) -> float:
        # The empty subset rejects no value, so it counts as the lowest possible mean.
        lowest = np.full(len(values), -1.0)
        means = np.divide(values, subset_weights, out=lowest, where=subset_weights > 0)
        level = SIGNIFICANCE_LEVEL / 2
        return float(np.quantile(means, level, weights=probabilities, method="inverted_cdf"))

    low, high = find_lower_limit(sums), -find_lower_limit(-sums)
    if p_value > SIGNIFICANCE_LEVEL:
        # Models that agree on nearly every row would otherwise get an interval of no width.
        mean = float(weights @ differences)
        margin = _UNSEEN_DISAGREEMENT_COUNT * float(weights @ weights)
        low, high = min(low, mean - margin), max(high, mean + margin)
    return PermutationResult(p_value, max(-1.0, low), min(1.0, high))


def _draw_subsets(group_totals: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the sum, the weight and the probability of subsets of the groups.

    Groups with equal totals are interchangeable, so only their number in a subset matters. All
    such subsets are enumerated if they are few. Otherwise they are sampled with a fixed seed.
    """
    totals, counts = np.unique(group_totals.round(_DECIMALS + 5), axis=0, return_counts=True)
    if np.log(counts + 1).sum() <= np.log(_MAX_ENUMERATED_COUNT):
        subsets, probabilities = np.zeros((1, 2)), np.ones(1)
        for total, count in zip(totals, counts, strict=True):
            sizes = np.arange(count + 1)
            subsets = (subsets[:, None] + sizes[:, None] * total).reshape(-1, 2)
            probabilities = np.outer(probabilities, _compute_binomial_pmf(count)).ravel()
    else:
        generator = np.random.default_rng(0)
        subsets = np.zeros((_SAMPLE_COUNT, 2))
        probabilities = np.full(_SAMPLE_COUNT, 1 / _SAMPLE_COUNT)
        for total, count in zip(totals, counts, strict=True):
            # Row 0 stays empty: it stands for the observed data, which keeps the test valid.
            subsets[1:] += generator.binomial(count, 0.5, (_SAMPLE_COUNT - 1, 1)) * total
    sums, weights = subsets.round(_DECIMALS).T
    return sums, weights, probabilities


def _compute_binomial_pmf(count: int) -> FloatArray:
    """Return the binomial distribution for p = 0.5. `scipy.stats` is slow to import."""
    log_factorials = np.array([math.lgamma(size + 1) for size in range(count + 1)])
    log_choices = log_factorials[-1] - log_factorials - log_factorials[::-1]
    return np.asarray(np.exp(log_choices - count * np.log(2)))
