"""95% confidence intervals for a proportion."""

import math

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray

Z_95 = 1.959964
"""The standard normal quantile of a two-sided 95% interval."""


def compute_wilson_interval(count: float, total: float) -> tuple[float, float]:
    """Return Wilson's score interval for `count` of `total` independent grains.

    Both may be fractional, which SciPy's implementation does not allow.
    """
    z_squared = Z_95 * Z_95
    center = (count + z_squared / 2) / (total + z_squared)
    radius = Z_95 * math.sqrt(count * (total - count) / total + z_squared / 4) / (total + z_squared)
    return (
        max(0, center - radius) if count else 0.0,
        min(1, center + radius) if count < total else 1.0,
    )


def infer_wilson_total(proportion: float, low: float, high: float) -> float:
    """Return the total for which the Wilson interval of `proportion` is `low` to `high`."""
    limit = low if proportion > 0.5 else high
    return Z_95 * Z_95 * limit * (1 - limit) / (proportion - limit) ** 2


def compute_effective_sample_size(values: FloatArray | BoolArray, groups: IntArray) -> float:
    """Return the number of `values` divided by Kish's design effect, which is at least 1.

    Args:
        values: One observation for each grain.
        groups: The cluster of each grain, such as its slide.
    """
    deviations = values - np.mean(values)
    sums = np.bincount(np.unique(groups, return_inverse=True)[1], deviations)
    if len(sums) < 2 or not deviations.any():
        return len(values)
    design_effect = (sums @ sums) / (deviations @ deviations) * len(sums) / (len(sums) - 1)
    return len(values) / max(1.0, float(design_effect))
