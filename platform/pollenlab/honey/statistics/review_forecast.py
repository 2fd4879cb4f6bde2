"""Forecast the share of one taxon that a review of every grain would find.

Grains are pooled by how their prediction relates to the taxon. In each pool, the fractions of the
taxon, of other counted pollen and of uncounted objects follow a Dirichlet distribution, which only
random reviews update. The priors are weaker than those of `error_prior`, so that a forecast rests
on reviewed grains, and not on the model's confidence.
"""

from collections.abc import Set
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.honey.statistics.estimator import MIN_SAMPLED_TO_ESTIMATE
from pollenlab.honey.statistics.observations import Observations


class _Pool(IntEnum):
    """The relation of a grain's prediction to the taxon. A grain is in the first that applies.

    Attributes:
        MEMBER: Classified as the taxon.
        LOOK_ALIKE: The top class is the taxon or one of its look-alikes.
        UNKNOWN: Not classified.
        RUNNER_UP: Classified as another class, with some probability for the taxon.
        EXCLUDED: Classified as a class that is not in the denominator.
        COUNTED: Classified as a class that is.
    """

    MEMBER = 0
    LOOK_ALIKE = 1
    UNKNOWN = 2
    RUNNER_UP = 3
    EXCLUDED = 4
    COUNTED = 5


# A grain's category: the taxon, other pollen in the denominator, or an object outside it.
_MEMBER, _COUNTED, _EXCLUDED = range(3)

_PRIORS = np.array(
    [
        [0.5, 0.45, 0.05],
        [0.5, 0.45, 0.05],
        [0.1, 0.7, 0.2],
        [0.3, 0.65, 0.05],
        [0.05, 0.1, 5.0],
        [0.05, 5.0, 0.05],
    ]
)
"""Dirichlet parameters, of shape (pools, categories)."""
_TYPICAL_COUNTS = np.array(
    [
        [9.4, 0.5, 0.1],
        [0.5, 0.45, 0.05],
        [0.05, 2.7, 0.25],
        [0.3, 1.65, 0.05],
        [0.05, 0.5, 20.0],
        [0.05, 20.0, 0.05],
    ]
)
"""The same for a model that works. They predict future answers, and never decide a verdict."""
_MIN_RUNNER_UP_PROBABILITY = 0.05
_LOWEST_SHARE_POOLS = (_Pool.MEMBER, _Pool.EXCLUDED)
"""The pools whose errors can lower the share that the predictions give."""


class ReviewForecast:
    """The forecast for one taxon, now and after each further answer.

    Args:
        observations: The sample.
        members: The names that belong to the taxon.
        look_alike_names: The classes in its look-alike group.
        excluded_names: The names that are not in the denominator.
        limit: The share that is tested, as a fraction.

    Attributes:
        rows: The unreviewed grains, in the reverse of the random order. Within a pool, they must
            be reviewed in this order to be a random sample.
    """

    def __init__(
        self,
        observations: Observations,
        members: Set[str],
        look_alike_names: Set[str],
        excluded_names: Set[str],
        limit: float,
    ) -> None:
        def get_category(name: str) -> int:
            return _MEMBER if name in members else _EXCLUDED if name in excluded_names else _COUNTED

        class_categories = np.array([get_category(name) for name in observations.classes])
        pools = _assign_pools(observations, class_categories, look_alike_names)
        is_reviewed = observations.is_reviewed
        categories = np.zeros(len(pools), int)
        reviewed_labels = observations.reviewed_labels[is_reviewed].tolist()
        categories[is_reviewed] = [get_category(label) for label in reviewed_labels]
        is_random = observations.find_random_sample(pools)
        self._random_counts, self._targeted_counts = np.zeros((2, *_PRIORS.shape))
        np.add.at(self._random_counts, (pools, categories), is_random)
        np.add.at(self._targeted_counts, (pools, categories), is_reviewed & ~is_random)
        self._confirmed_counts = (self._random_counts + self._targeted_counts).sum(axis=0)
        for name, count in observations.manual_counts.items():
            self._confirmed_counts[get_category(name)] += count

        self.rows: IntArray = np.flatnonzero(~is_reviewed)[::-1]
        self._pools = pools[self.rows]
        pool_counts = np.eye(len(_Pool), dtype=int)[self._pools].cumsum(axis=0)
        self._ranks = pool_counts[np.arange(len(self.rows)), self._pools] - 1
        self._unreviewed_counts = np.bincount(self._pools, minlength=len(_Pool))
        self._expected_rates = _normalize_counts(_TYPICAL_COUNTS + self._random_counts)
        self._limit = limit
        # The share exceeds `limit` if the sum of these values over all grains is positive.
        self._values = np.array([1 - limit, -limit, 0])

    def compute_deviation_gains(self, is_lowest_share: bool) -> FloatArray:
        """Return, for each of `rows`, how much its answer lowers the forecast's deviation.

        The unit is grains. A gain holds once the preceding grains of its pool are reviewed.

        Args:
            is_lowest_share: Use the deviation of `ShareProjection.lowest_shares`.
        """
        posterior = _PRIORS + self._random_counts
        weights = posterior.sum(axis=1)
        sizes = self._unreviewed_counts + self._targeted_counts.sum(axis=1)
        variances = self._compute_grain_variances(_normalize_counts(posterior))
        if is_lowest_share:
            variances[~np.isin(list(_Pool), _LOWEST_SHARE_POOLS)] = 0
        total_variance = (sizes * variances * (weights + sizes) / (weights + 1)).sum()
        # The beta-binomial variance of the grains that remain, differenced over the rank.
        scales = variances * (weights + sizes) ** 2 * weights / (weights + 1)
        current_weights = weights[self._pools] + self._ranks
        reductions = scales[self._pools] / (current_weights * (current_weights + 1))
        return np.asarray(reductions / (2 * np.sqrt(max(total_variance, 1))))

    def compute_lower_end_gains(self) -> FloatArray:
        """Return, for each of `rows`, the chance that it is a missed grain of the taxon.

        The lower end of a verdict's interval counts such a grain only once it is reviewed.
        """
        return np.where(self._pools == _Pool.MEMBER, 0, self._expected_rates[self._pools, _MEMBER])

    def compute_upper_end_gains(self) -> FloatArray:
        """Return, for each of `rows`, the grains that its answer removes from the upper end.

        The upper end counts all look-alike and unknown grains until they have a random sample.
        """
        missing_counts = MIN_SAMPLED_TO_ESTIMATE - self._random_counts.sum(axis=1)
        is_credited = np.isin(self._pools, (_Pool.LOOK_ALIKE, _Pool.UNKNOWN))
        gains = self._unreviewed_counts * (1 - self._expected_rates[:, _MEMBER])
        gains /= np.minimum(missing_counts, self._unreviewed_counts).clip(1)
        is_required = is_credited & (self._ranks < missing_counts[self._pools])
        return np.where(is_required, gains[self._pools], 0)

    def select_confirmation_grains(
        self, min_likelihood_ratio: float, is_lowest_share: bool
    ) -> BoolArray:
        """Return which of `rows` are likely needed to rule out an excess of false positives.

        The hypothesis is that so many grains classified as the taxon are something else that its
        share is at the limit. Their random sample rejects it at `min_likelihood_ratio`. Unlike the
        forecast's normal approximation, this test holds for a sample with few or no errors.

        Args:
            min_likelihood_ratio: The evidence that rejects the hypothesis.
            is_lowest_share: Count no unreviewed grain with another prediction for the taxon.
        """
        current = self.project_answers(np.zeros(0, int))
        unreviewed_count = self._unreviewed_counts[_Pool.MEMBER]
        random_counts, targeted_counts = (
            counts[_Pool.MEMBER] for counts in (self._random_counts, self._targeted_counts)
        )
        pool_size = unreviewed_count + random_counts.sum() + targeted_counts.sum()
        found_count = random_counts[_MEMBER] + targeted_counts[_MEMBER]
        outside_count = self._confirmed_counts[_MEMBER] - found_count
        total = current.highest_totals[0]
        if not is_lowest_share:
            outside_count += (current.shares[0] - current.lowest_shares[0]) * total
        required_count = self._limit * total - outside_count

        steps = np.arange(unreviewed_count + 1)
        sample_sizes = random_counts.sum() + steps
        correct_counts = (
            random_counts[_MEMBER] + steps * self._expected_rates[_Pool.MEMBER, _MEMBER]
        )
        # Without replacement, the rate of errors rises as correct grains are drawn.
        null_rates = (pool_size - required_count) / (pool_size - sample_sizes / 2).clip(1)
        rates = 1 - correct_counts / sample_sizes.clip(1)
        log_ratios = sample_sizes * _compute_divergence(np.minimum(rates, null_rates), null_rates)
        is_rejected = (log_ratios >= np.log(min_likelihood_ratio)) | (steps == unreviewed_count)
        return np.asarray((self._pools == _Pool.MEMBER) & (self._ranks < is_rejected.argmax()))

    def project_answers(self, order: IntArray) -> ShareProjection:
        """Return the forecast after 0, 1, 2 and more typical answers to `rows[order]`."""
        steps = np.eye(len(_Pool))[self._pools[order]]
        answer_counts = np.vstack([np.zeros(len(_Pool)), steps]).cumsum(axis=0)
        new_counts = answer_counts[..., None] * self._expected_rates
        posterior = _PRIORS + self._random_counts + new_counts
        weights, rates = posterior.sum(axis=-1), _normalize_counts(posterior)
        unreviewed_counts = self._unreviewed_counts - answer_counts
        # Targeted reviews are not random, so they are forecast too, and then subtracted.
        sizes = unreviewed_counts + self._targeted_counts.sum(axis=1)
        fractions = _normalize_counts((sizes[..., None] * rates - self._targeted_counts).clip(0))
        expected_counts = unreviewed_counts[..., None] * fractions
        variances = sizes * self._compute_grain_variances(rates) * (weights + sizes) / (weights + 1)
        variances = np.minimum(variances, unreviewed_counts**2 / 4)
        counts = self._confirmed_counts + (new_counts + expected_counts).sum(axis=1)
        totals = (counts[:, _MEMBER] + counts[:, _COUNTED]).clip(1)
        missed_counts = np.delete(expected_counts[..., _MEMBER], _Pool.MEMBER, axis=1).sum(axis=1)
        excluded_counts = np.delete(expected_counts[..., _EXCLUDED], _Pool.EXCLUDED, axis=1)
        highest_totals = totals + excluded_counts.sum(axis=1)
        lowest_variances = variances[:, _LOWEST_SHARE_POOLS].sum(axis=1)
        return ShareProjection(
            shares=counts[:, _MEMBER] / totals,
            deviations=np.sqrt(variances.sum(axis=1)) / totals,
            totals=totals,
            lowest_shares=(counts[:, _MEMBER] - missed_counts) / highest_totals,
            lowest_deviations=np.sqrt(lowest_variances) / highest_totals,
            highest_totals=highest_totals,
        )

    def _compute_grain_variances(self, rates: FloatArray) -> FloatArray:
        return np.asarray((rates @ self._values**2 - (rates @ self._values) ** 2).clip(0))


@dataclass(frozen=True, kw_only=True, eq=False)
class ShareProjection:
    """The forecast, with one element for each number of further answers, from 0.

    Attributes:
        shares: The expected share after a complete review, as a fraction.
        deviations: Its standard deviation. It does not include sampling error.
        totals: The expected number of grains in the denominator.
        lowest_shares: The expected share on which a pass rests. Unreviewed grains with another
            prediction count as other pollen in it, unless they are predicted to be excluded.
        lowest_deviations: Its standard deviation.
        highest_totals: Its denominator.
    """

    shares: FloatArray
    deviations: FloatArray
    totals: FloatArray
    lowest_shares: FloatArray
    lowest_deviations: FloatArray
    highest_totals: FloatArray

    def select_steps(self, steps: IntArray) -> ShareProjection:
        """Return the elements at the indices `steps`."""
        return ShareProjection(**{name: values[steps] for name, values in vars(self).items()})


def _assign_pools(
    observations: Observations, class_categories: IntArray, look_alike_names: Set[str]
) -> IntArray:
    top_indices, is_classified = observations.top_class_indices, observations.is_classified
    top_categories = class_categories[top_indices]
    is_look_alike = np.array([name in look_alike_names for name in observations.classes])
    probabilities = observations.probabilities[:, class_categories == _MEMBER].sum(axis=1)
    conditions = {
        _Pool.MEMBER: is_classified & (top_categories == _MEMBER),
        _Pool.LOOK_ALIKE: is_look_alike[top_indices] | (top_categories == _MEMBER),
        _Pool.UNKNOWN: ~is_classified,
        _Pool.RUNNER_UP: probabilities >= _MIN_RUNNER_UP_PROBABILITY,
        _Pool.EXCLUDED: top_categories == _EXCLUDED,
    }
    return np.select(list(conditions.values()), list(conditions), _Pool.COUNTED)


def _normalize_counts(counts: FloatArray) -> FloatArray:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True).clip(1e-12))


def _compute_divergence(rates: FloatArray, null_rates: FloatArray) -> FloatArray:
    """Return the Kullback-Leibler divergence of each pair of Bernoulli distributions."""
    p, q = np.clip([rates, null_rates], 1e-9, 1 - 1e-9)
    return np.asarray(p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)))
