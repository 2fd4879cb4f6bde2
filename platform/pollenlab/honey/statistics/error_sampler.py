"""Draw how many of a sample's unreviewed grains are misclassified."""

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.honey.statistics.strata import Strata

DRAW_COUNT = 4000
_MIN_MOMENT = 1e-9
"""Below this mean or variance, a count is treated as constant."""


class ErrorSampler:
    """Draws numbers of misclassified, unreviewed grains from the posterior."""

    def __init__(
        self, strata: Strata, prior: FloatArray, use_targeted: bool, rng: np.random.Generator
    ) -> None:
        self._unreviewed_counts, self._rng = strata.unreviewed_counts, rng
        self._posterior = prior + strata.audit_counts + strata.sampled_counts
        # Targeted reviews that do not update the posterior are drawn like unreviewed grains. The
        # errors that they found are then subtracted.
        self._subtracted_counts = strata.targeted_counts
        if use_targeted:
            self._posterior += strata.targeted_counts
            self._subtracted_counts = np.zeros_like(strata.targeted_counts)

    def draw_error_counts(self, is_source_stratum: BoolArray, is_target: BoolArray) -> FloatArray:
        """Draw how many unreviewed grains of the source strata truly have a target name.

        The number is beta-binomial in each stratum. Their sum is approximated by a gamma
        distribution with the same mean and variance.
        """
        rows = is_source_stratum & (self._unreviewed_counts > 0)
        posterior, subtracted_counts = self._posterior[rows], self._subtracted_counts[rows]
        sizes = self._unreviewed_counts[rows] + subtracted_counts.sum(axis=1)
        weights = posterior.sum(axis=1)
        rates = posterior[:, is_target].sum(axis=1) / weights
        mean = sizes @ rates
        variance = (sizes * rates * (1 - rates) * (weights + sizes) / (weights + 1)).sum()
        if mean < _MIN_MOMENT or variance < _MIN_MOMENT:
            draws = np.full(DRAW_COUNT, mean)
        else:
            draws = self._rng.gamma(mean * mean / variance, variance / mean, DRAW_COUNT)
        draws -= subtracted_counts[:, is_target].sum()
        return np.asarray(draws.clip(0, self._unreviewed_counts[rows].sum()))
