"""Decide whether the review of one limit on one taxon can stop, and order its remaining grains.

The review stops when a review of every grain would very probably give the present outcome
(stochastic curtailment). Under the forecast's prior that probability is a martingale, so its bound
holds however the pools are chosen and however often it is tested. `benchmarks/review.py` measures
the resulting error rates.
"""

from collections.abc import Set
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.evaluation import Z_95, compute_wilson_interval
from pollenlab.honey.labels import OTHER
from pollenlab.honey.rules.limits import Denominator, ShareLimit
from pollenlab.honey.statistics.estimator import MIN_PRESENT_COUNT
from pollenlab.honey.statistics.review_forecast import ReviewForecast, ShareProjection
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.verdicts.criteria import Outcome
from pollenlab.honey.verdicts.share_range import ShareRange, compute_share_range, find_members

_DECISIVE_DEVIATIONS = 1.645
"""The forecast's distance from a threshold that settles an outcome: 95%, one-sided."""
_NEGLIGIBLE_DEVIATION_RATIO = 0.4
"""At this fraction of the final error, further answers narrow the interval by under 8%."""
_MIN_LIKELIHOOD_RATIO = 100
"""The evidence against false positives that a pass requires. It is well above the 40 of a single
test at 2.5%, because it is tested after every answer."""
_CONFIRMATION_GAIN = 0.5
"""The value of an answer that this evidence needs, in grains of the taxon."""


@dataclass(frozen=True, kw_only=True)
class ShareTest:
    """One limit on one taxon.

    Attributes:
        taxon: The taxon.
        limit: The limit on its share.
        denominator: The pollen of which the share is computed.
        non_members: Names that never count for the taxon.
    """

    taxon: str
    limit: ShareLimit
    denominator: Denominator
    non_members: Set[str] = frozenset()

    def compute_range(self, summary: CountSummary) -> ShareRange:
        """Return the range of the taxon's share in `summary`."""
        members = find_members(summary, self.taxon)
        return compute_share_range(
            summary, self.taxon, members, self.denominator, non_members=self.non_members
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class SequentialResult:
    """The state of a `ShareTest` after the answers so far.

    Attributes:
        test: The test.
        share_range: The taxon's share.
        outcome: The present outcome of the limit.
        remaining_count: About how many more answers will settle it. 0 if it is settled.
        order: The unreviewed rows, greatest expected gain first. An index from the number of
            predictions on stands for a size-filtered object.
    """

    test: ShareTest
    share_range: ShareRange
    outcome: Outcome
    remaining_count: int
    order: IntArray


def run_sequential_test(summary: CountSummary, test: ShareTest) -> SequentialResult:
    """Return the outcome of `test`, whether it is settled, and the order of further answers."""
    observations, limit = summary.observations, test.limit
    share_range = test.compute_range(summary)
    outcome = share_range.evaluate_limit(limit)
    forecast = _build_forecast(summary, test, share_range.members)
    share = float(forecast.project_answers(np.zeros(0, int)).shares[0])

    is_confirmation = np.zeros(len(forecast.rows), bool)
    if limit.minimum:
        is_confirmation = forecast.select_confirmation_grains(
            _MIN_LIKELIHOOD_RATIO, outcome == "pass"
        )
    is_lowest_decisive = outcome == "pass" and limit.maximum is None
    gains = _DECISIVE_DEVIATIONS * forecast.compute_deviation_gains(is_lowest_decisive)
    filtered_gain = 0.0
    if outcome == "pass":
        gains += _CONFIRMATION_GAIN * is_confirmation + forecast.compute_lower_end_gains()
    elif outcome == "inconclusive":
        if share > limit.limit:
            gains += forecast.compute_lower_end_gains()
            filtered_gain = limit.limit
        else:
            gains += forecast.compute_upper_end_gains()
        if limit.maximum is not None:  # Size-filtered objects count against any maximum.
            filtered_gain = 1 - limit.maximum
    filtered_count = observations.size_filtered_count
    order = np.argsort(-np.append(gains, np.full(filtered_count, filtered_gain)), kind="stable")

    is_grain = order < len(forecast.rows)
    grain_steps = np.append(0, is_grain.cumsum())

    def count_pending_grains(is_selected: BoolArray) -> IntArray:
        return np.asarray(_count_pending(is_selected[order[is_grain]])[grain_steps])

    projection = forecast.project_answers(order[is_grain]).select_steps(grain_steps)
    thresholds = _Thresholds(
        limit, projection.totals, *_compute_residual_margins(summary, test, share_range)
    )
    outcomes = _project_outcomes(thresholds, projection, _count_pending(~is_grain))
    outcomes[0] = outcome
    is_settled = _is_final(thresholds, projection, outcomes)
    is_settled &= (outcomes != "pass") | (count_pending_grains(is_confirmation) == 0)
    if outcome == "inconclusive" and share <= limit.limit:
        is_credited = forecast.compute_upper_end_gains() > 0
        is_settled &= (outcomes == "inconclusive") | (count_pending_grains(is_credited) == 0)
    is_settled[-1] = True
    filtered_rows = len(observations.margins) + np.arange(filtered_count)
    return SequentialResult(
        test=test,
        share_range=share_range,
        outcome=outcome,
        remaining_count=int(is_settled.argmax()),
        order=np.append(forecast.rows, filtered_rows)[order],
    )


def _build_forecast(summary: CountSummary, test: ShareTest, members: Set[str]) -> ReviewForecast:
    observations, taxa = summary.observations, summary.observations.taxa
    group = taxa.get_group(test.taxon)
    look_alike_names = {name for name in observations.classes if taxa.get_group(name) == group}
    excluded_names = summary.non_nectariferous_names
    if test.denominator == "all":
        excluded_names = summary.non_pollen_names
    return ReviewForecast(observations, members, look_alike_names, excluded_names, test.limit.limit)


def _count_pending(is_selected: BoolArray) -> IntArray:
    """Return how many selected items of a queue remain after 0, 1, 2 and more answers."""
    return np.asarray(is_selected.sum() - np.append(0, is_selected.cumsum()))


def _project_outcomes(
    thresholds: _Thresholds, projection: ShareProjection, filtered_counts: IntArray
) -> NDArray[np.str_]:
    """Return the likely outcome at each step, with `filtered_counts` objects still unreviewed."""
    outcomes, totals = thresholds.classify_shares(projection.shares), projection.highest_totals
    shares = projection.lowest_shares * totals / (totals + filtered_counts)
    return np.where(thresholds.classify_shares(shares) == outcomes, outcomes, "inconclusive")


def _is_final(
    thresholds: _Thresholds, projection: ShareProjection, outcomes: NDArray[np.str_]
) -> BoolArray:
    """Return whether a complete review would very probably give each step's outcome."""

    def is_decided(distances: FloatArray, deviations: FloatArray) -> BoolArray:
        is_negligible = deviations <= _NEGLIGIBLE_DEVIATION_RATIO * thresholds.final_deviations
        is_distant = distances >= _DECISIVE_DEVIATIONS * deviations
        return np.asarray(is_distant | (is_negligible & (distances >= 0)))

    shares, deviations = projection.shares, projection.deviations
    lowest_distances = projection.lowest_shares - thresholds.pass_from
    is_final_pass = is_decided(lowest_distances, projection.lowest_deviations)
    is_final_pass &= is_decided(thresholds.pass_to - shares, deviations)
    is_final = is_decided(thresholds.compute_distances(shares), deviations)
    is_final &= thresholds.classify_shares(shares) == outcomes
    return np.where(outcomes == "pass", is_final_pass, is_final)


def _compute_residual_margins(
    summary: CountSummary, test: ShareTest, current_range: ShareRange
) -> tuple[float, float]:
    """Return how far the interval would exceed Wilson's below and above, with all grains reviewed.

    Missed grains and names that may hide the taxon cause these margins.
    """
    observations = summary.observations
    uncertain_names = current_range.possible_members | summary.unknown_status_names
    names = {*observations.classes, *observations.manual_counts}
    names.update(observations.reviewed_labels.tolist())
    if names.isdisjoint(uncertain_names) and not observations.field_audit.has_unchecked_regions:
        return 0, 0
    labels = np.where(observations.is_classified, observations.predicted_labels, OTHER)
    labels = np.where(observations.is_reviewed, observations.reviewed_labels, labels)
    # Training grains are in no audit, whose evaluation is not needed here.
    complete_observations = replace(
        observations,
        reviewed_labels=labels,
        in_training_set=np.ones(len(labels), bool),
        size_filtered_count=0,
    )
    share_range = test.compute_range(CountSummary(complete_observations))
    low, high = compute_wilson_interval(share_range.count, max(1, share_range.total))
    return max(0, low - share_range.lowest.low), max(0, share_range.highest.high - high)


class _Thresholds:
    """The counted shares at which the outcome of a complete review changes.

    Args:
        limit: The limit on the share.
        totals: The number of grains in the denominator, at each step.
        low_margin: How far the interval exceeds Wilson's below.
        high_margin: How far it does above.

    Attributes:
        final_deviations: The standard error at the limit that a complete review leaves.
        pass_from: The lowest share that passes.
        pass_to: The highest.
    """

    def __init__(
        self, limit: ShareLimit, totals: FloatArray, low_margin: float, high_margin: float
    ) -> None:
        self.final_deviations = _compute_sampling_deviations(limit.limit, totals)
        self.final_deviations += min(low_margin, high_margin) / Z_95
        self._fail_below = self.pass_from = np.full(len(totals), -np.inf)
        self._fail_above = self.pass_to = np.full(len(totals), np.inf)
        if limit.minimum is not None:
            margins = Z_95 * _compute_sampling_deviations(limit.minimum, totals)
            self._fail_below = limit.minimum - margins - high_margin
            self.pass_from = limit.minimum + margins + low_margin
        if limit.maximum == 0:
            self._fail_above = self.pass_to = MIN_PRESENT_COUNT / totals
        elif limit.maximum is not None:
            margins = Z_95 * _compute_sampling_deviations(limit.maximum, totals)
            self.pass_to = limit.maximum - margins - high_margin
            self._fail_above = limit.maximum + margins + low_margin

    def classify_shares(self, shares: FloatArray) -> NDArray[np.str_]:
        """Return the outcome of a complete review that finds each of `shares`."""
        is_fail = (shares < self._fail_below) | (shares > self._fail_above)
        is_pass = (self.pass_from <= shares) & (shares <= self.pass_to)
        return np.select([is_fail, is_pass], ["fail", "pass"], "inconclusive")

    def compute_distances(self, shares: FloatArray) -> FloatArray:
        """Return the distance of each of `shares` from the nearest threshold."""
        thresholds = [self._fail_below, self.pass_from, self.pass_to, self._fail_above]
        return np.asarray(np.abs(shares - thresholds).min(axis=0))


def _compute_sampling_deviations(share: float, totals: FloatArray) -> FloatArray:
    return np.asarray(np.sqrt(share * (1 - share) / totals))
