"""95% intervals of counts, and of their products and ratios."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.quantitative.result import IntervalEstimate

TAIL_PROBABILITY = 0.025
MIN_FIELDS_FOR_DISPERSION = 5


def estimate_count(count: float, dispersion: float = 1.0) -> IntervalEstimate:
    """Return Garwood's exact interval of a Poisson mean, with `dispersion` times the variance."""
    effective_count = count / dispersion
    low = scipy.special.gammaincinv(effective_count, TAIL_PROBABILITY) if count else 0.0
    high = scipy.special.gammaincinv(effective_count + 1, 1 - TAIL_PROBABILITY)
    return IntervalEstimate(count, float(low) * dispersion, float(high) * dispersion)


def estimate_ratio(numerator_count: float, denominator_count: float) -> IntervalEstimate:
    """Return the ratio of two counts from one area. `denominator_count` must be positive."""
    low, high = compute_wilson_interval(numerator_count, numerator_count + denominator_count)
    return IntervalEstimate(numerator_count / denominator_count, low / (1 - low), high / (1 - high))


def estimate_field_dispersion(counts: Sequence[int], areas: Sequence[float]) -> float:
    """Return how many times the variance of `counts` between fields exceeds Poisson's, from 1.

    It is Pearson's estimate, raised by the square of Student's t over the normal quantile, because
    few fields estimate it poorly.

    Args:
        counts: The grains in each field.
        areas: The area of each field, in any one unit.
    """
    if len(counts) < MIN_FIELDS_FOR_DISPERSION or not sum(counts):
        return 1.0
    expected_counts = sum(counts) * np.array(areas) / sum(areas)
    chi_square = ((np.array(counts) - expected_counts) ** 2 / expected_counts).sum()
    degrees_of_freedom = len(counts) - 1
    t_quantile = scipy.special.stdtrit(degrees_of_freedom, TAIL_PROBABILITY)
    quantile_ratio = t_quantile / scipy.special.ndtri(TAIL_PROBABILITY)
    return max(1.0, float(chi_square / degrees_of_freedom * quantile_ratio**2))


def multiply_estimates(
    count: IntervalEstimate, factors: Sequence[IntervalEstimate]
) -> IntervalEstimate:
    """Return `count` times independent, positive `factors`.

    On a logarithmic scale, the distances to each end of the intervals add in quadrature (the MOVER
    method of Zou and Donner 2008). A `count` of 0 has only an upper end.
    """
    scale = math.prod(factor.value for factor in factors)
    upper_distances = [math.log(factor.high / factor.value) for factor in factors]
    if not count.value:
        return IntervalEstimate(0, 0, count.high * scale * math.exp(math.hypot(*upper_distances)))
    upper_distance = math.hypot(math.log(count.high / count.value), *upper_distances)
    lower_distance = math.hypot(
        *(math.log(term.value / term.low) if term.low else math.inf for term in (count, *factors))
    )
    value = count.value * scale
    return IntervalEstimate(
        value, value * math.exp(-lower_distance), value * math.exp(upper_distance)
    )


def invert_estimate(estimate: IntervalEstimate) -> IntervalEstimate:
    """Return the reciprocal of a positive `estimate`."""
    return IntervalEstimate(1 / estimate.value, 1 / estimate.high, 1 / estimate.low)
