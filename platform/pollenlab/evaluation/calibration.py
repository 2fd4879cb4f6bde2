"""Temperature scaling, and the loss that every probability calibration minimises."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from pollenlab.array_types import FloatArray, IntArray

_LOG_TEMPERATURE_BOUNDS = (-3, 5)
_LOGIT_SCALE_BOUNDS = (1, 40)


def compute_smoothed_loss(logits: FloatArray, labels: IntArray) -> float:
    """Return the cross-entropy with Platt's smoothed targets.

    The smoothing prevents a small, easy validation set from driving probabilities to 1.

    Args:
        logits: Shape (grain, class).
        labels: The class index of each grain.
    """
    log_probabilities = log_softmax(logits, axis=1)
    smoothing = 1 / (len(labels) + 2)
    label_term = log_probabilities[np.arange(len(labels)), labels].mean()
    return float(-(1 - smoothing) * label_term - smoothing * log_probabilities.mean())


def fit_temperature(logits: FloatArray, labels: IntArray) -> float:
    """Return the divisor of a network's held-out `logits` that minimises the smoothed loss."""
    log_temperature = _minimize_loss(
        lambda value: logits / np.exp(value), labels, _LOG_TEMPERATURE_BOUNDS
    )
    return float(np.exp(log_temperature))


def fit_logit_scale(scores: FloatArray, labels: IntArray) -> float:
    """Return the inverse temperature for held-out regression `scores`, which are near 0 or 1."""
    return _minimize_loss(lambda value: value * scores, labels, _LOGIT_SCALE_BOUNDS)


def _minimize_loss(
    compute_logits: Callable[[float], FloatArray], labels: IntArray, bounds: tuple[float, float]
) -> float:
    result = minimize_scalar(
        lambda value: compute_smoothed_loss(compute_logits(value), labels), bounds=bounds
    )
    return float(result.x)
