"""Estimate the true share of a set of taxa from predictions and reviews.

Within each stratum the true labels follow a Dirichlet distribution, which reviewed grains update.
The intervals are quantiles of Monte Carlo draws from it, to which missed grains are added.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.labels import OTHER
from pollenlab.honey.statistics.audit_correction import (
    find_misclassified_strata,
    reassign_predictions,
    round_counts,
)
from pollenlab.honey.statistics.error_prior import add_false_detections, compute_error_prior
from pollenlab.honey.statistics.error_sampler import DRAW_COUNT, ErrorSampler
from pollenlab.honey.statistics.missed_grains import MissedGrainSampler
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.strata import build_strata
from pollenlab.honey.taxonomy.table import DEBRIS

CreditMode = Literal["none", "estimated", "upper_bound"]
"""Which unreviewed grains with another label may count for a set of taxa: none, the estimated
number, or in addition all unclassified and look-alike grains that have no random sample yet."""

MIN_SAMPLED_TO_ESTIMATE = 10
"""Until this many random look-alike or unknown grains are reviewed, all count in "upper_bound"."""

MIN_PRESENT_COUNT = 0.5
"""An estimated count below this rounds to no grain."""

_JEFFREYS_PSEUDOCOUNT = 0.5


@dataclass(frozen=True, kw_only=True)
class ShareEstimate:
    """A share, as fractions from 0 to 1.

    Attributes:
        estimate: The point estimate.
        low: The lower end of an interval that covers sampling, classification and detection error.
        high: Its upper end.
        floor: The lower end without sampling error, which counting more grains approaches.
        ceiling: The upper end without sampling error.
    """

    estimate: float
    low: float
    high: float
    floor: float
    ceiling: float


class ShareEstimator:
    """Estimates shares in one sample.

    Attributes:
        names: The model's classes, then "other", then all further labels.
        counts: Objects by name: as labelled, or as corrected after a failed audit or for a
            class that random reviews show to be often wrong.
        is_corrected: Whether `counts` are corrected.
    """

    def __init__(self, observations: Observations) -> None:
        self.names = list(dict.fromkeys([*observations.classes, OTHER, *observations.label_counts]))
        if observations.field_audit.has_unchecked_regions and DEBRIS not in self.names:
            self.names.append(DEBRIS)
        self._observations = observations
        self._strata = strata = build_strata(observations, self.names)
        manual_counts = np.array([observations.manual_counts.get(name, 0) for name in self.names])
        self._confirmed_counts = strata.reviewed_counts.sum(axis=0) + manual_counts
        self._total_count = int(self._confirmed_counts.sum() + strata.unreviewed_counts.sum())
        self.counts = observations.label_counts
        self._is_misclassified = find_misclassified_strata(strata, self.names, observations.taxa)
        is_corrected_stratum = self._is_misclassified
        if observations.has_failed_audit:
            is_corrected_stratum = strata.unreviewed_counts > 0
        self.is_corrected = bool(is_corrected_stratum.any())
        if self.is_corrected:
            self._corrected_counts, unclassified_counts = self._correct_counts(is_corrected_stratum)
            totals = (self._corrected_counts + unclassified_counts).astype(int).tolist()
            self.counts = +Counter(dict(zip(self.names, totals, strict=True)))

    def estimate_share(
        self,
        taxa: Collection[str],
        excluded_names: Collection[str],
        credit: CreditMode = "estimated",
        look_alike_names: Collection[str] = (),
        tail_probability: float = 0.025,
    ) -> ShareEstimate:
        """Estimate the share of `taxa`. The result is deterministic.

        Args:
            taxa: The names in the numerator.
            excluded_names: The names that are not in the denominator.
            credit: Which unreviewed grains with another label may count for `taxa`.
            look_alike_names: Classes whose grains all count if `credit` is "upper_bound".
            tail_probability: The fraction of the draws beyond each end of the interval.
        """
        is_member, is_excluded = self._build_mask(taxa), self._build_mask(excluded_names)
        count = self._count_members(is_member)
        total = max(1, self._total_count - self._count_members(is_excluded))
        low, high = compute_wilson_interval(count, total)
        strata = self._strata
        if not strata.unreviewed_counts.any() and not self._missed_sampler:
            share = count / total
            return ShareEstimate(estimate=share, low=low, high=high, floor=share, ceiling=share)

        no_strata = np.zeros_like(strata.is_classified)
        is_credited = no_strata
        if credit == "upper_bound":
            is_credited = self._select_credited_strata(is_member, look_alike_names)
        # Targeted reviews are not random, so they may widen the interval and never narrow it.
        # The result covers a scenario in which they update the prior and one in which they do not.
        rng, scenarios = np.random.default_rng(0), []
        for use_targeted in (False, True) if strata.targeted_counts.any() else (False,):
            sampler = ErrorSampler(strata, self._prior, use_targeted, rng)
            member_counts = self._draw_counts(sampler, is_member, is_credited, credit)
            excluded_counts = self._draw_counts(sampler, is_excluded, no_strata, credit)
            other_counts = np.maximum(0, self._total_count - excluded_counts - member_counts)
            if self._missed_sampler:
                missed_members, missed_others = self._missed_sampler.draw_counts(
                    is_member, ~is_member & ~is_excluded, member_counts, other_counts, rng
                )
                member_counts = member_counts + missed_members
                other_counts = other_counts + missed_others
            scenarios.append(_summarize_draws(member_counts, other_counts, tail_probability, rng))
        floor = min(scenario.floor for scenario in scenarios)
        may_be_absent = floor * total < MIN_PRESENT_COUNT
        return ShareEstimate(
            estimate=sum(scenario.estimate for scenario in scenarios) / len(scenarios),
            low=0.0 if may_be_absent else min(low, *(scenario.low for scenario in scenarios)),
            high=max(high, *(scenario.high for scenario in scenarios)),
            floor=floor,
            ceiling=max(scenario.ceiling for scenario in scenarios),
        )

    def draw_total_counts(self, excluded_names: Collection[str]) -> FloatArray:
        """Draw the true number of objects outside `excluded_names`, missed grains included."""
        is_excluded, rng = self._build_mask(excluded_names), np.random.default_rng(0)
        counts = np.full(DRAW_COUNT, float(self._total_count))
        if self._strata.unreviewed_counts.any():
            sampler = ErrorSampler(self._strata, self._prior, False, rng)
            no_strata = np.zeros_like(self._strata.is_classified)
            counts -= self._draw_counts(sampler, is_excluded, no_strata, "estimated")
        else:
            counts -= self._count_members(is_excluded)
        if self._missed_sampler and counts.any():
            counts += self._missed_sampler.draw_counts(
                ~is_excluded, np.zeros_like(is_excluded), counts.clip(1), np.zeros_like(counts), rng
            )[0]
        return counts

    @cached_property
    def _prior(self) -> FloatArray:
        other_count = self._confirmed_counts[len(self._observations.classes)]
        prior = compute_error_prior(self._observations, self._strata, other_count)
        # A prior that its stratum's random sample contradicts keeps the weight of one grain.
        prior[self._is_misclassified] /= prior[self._is_misclassified].sum(axis=1, keepdims=True)
        if self._observations.field_audit.has_unchecked_regions:
            return add_false_detections(prior, self._strata, self.names.index(DEBRIS))
        return prior

    @cached_property
    def _missed_sampler(self) -> MissedGrainSampler | None:
        """None if the sample has no fields, or all of them are checked."""
        observations, audit = self._observations, self._observations.field_audit
        if not audit.has_unchecked_regions:
            return None
        pollen_count = sum(
            count
            for name, count in observations.label_counts.items()
            if observations.taxa.status(name) != "not pollen"
        )
        missed_count = sum(region.missed.total() for region in audit.regions)
        return MissedGrainSampler(audit, self.names, pollen_count - missed_count)

    def _build_mask(self, names: Collection[str]) -> BoolArray:
        return np.array([name in names for name in self.names])

    def _select_credited_strata(
        self, is_member: BoolArray, look_alike_names: Collection[str]
    ) -> BoolArray:
        """Return the look-alike strata and the other unclassified ones, unless they are sampled."""
        strata = self._strata
        is_look_alike = self._build_mask(look_alike_names)[strata.top_class_indices]
        is_credited = np.zeros_like(is_look_alike)
        for is_pooled in (
            is_look_alike & ~self._select_member_strata(is_member),
            ~is_look_alike & ~strata.is_classified,
        ):
            in_pool = is_pooled[strata.grain_strata]
            is_random = self._observations.find_random_sample(in_pool.astype(int))
            if (in_pool & is_random).sum() < MIN_SAMPLED_TO_ESTIMATE:
                is_credited |= is_pooled
        return is_credited

    def _count_members(self, is_member: BoolArray) -> int:
        if self.is_corrected:
            return int(self._corrected_counts[is_member].sum())
        return self._count_labeled(is_member, self._select_member_strata(is_member))

    def _select_member_strata(self, is_member: BoolArray) -> BoolArray:
        return self._strata.is_classified & is_member[self._strata.top_class_indices]

    def _count_labeled(self, is_member: BoolArray, is_counted_stratum: BoolArray) -> int:
        """Return the confirmed members plus the unreviewed grains of the counted strata."""
        unreviewed_count = self._strata.unreviewed_counts[is_counted_stratum].sum()
        return int(self._confirmed_counts[is_member].sum() + unreviewed_count)

    def _draw_counts(
        self,
        sampler: ErrorSampler,
        is_member: BoolArray,
        is_credited: BoolArray,
        credit: CreditMode,
    ) -> FloatArray:
        """Draw true member counts: the labelled count - false positives + false negatives."""
        is_member_stratum = self._select_member_strata(is_member)
        is_counted_stratum = is_member_stratum | is_credited
        false_positive_counts = sampler.draw_error_counts(is_member_stratum, ~is_member)
        counts = self._count_labeled(is_member, is_counted_stratum) - false_positive_counts
        if credit == "none":
            return counts
        return counts + sampler.draw_error_counts(~is_counted_stratum, is_member)

    def _correct_counts(self, is_corrected_stratum: BoolArray) -> tuple[FloatArray, FloatArray]:
        """Return the corrected counts by name, and those of grains that stay unclassified."""
        observations, strata = self._observations, self._strata
        is_classified = strata.is_classified
        reassigned_counts = reassign_predictions(
            strata.top_class_indices[is_classified],
            (strata.unreviewed_counts * is_corrected_stratum)[is_classified],
            strata.audit_counts[is_classified],
            strata.sampled_counts[is_classified],
            strata.targeted_counts[is_classified],
        )
        unchanged_counts = strata.unreviewed_counts * (is_classified & ~is_corrected_stratum)
        corrected_counts = self._confirmed_counts + round_counts(reassigned_counts)
        np.add.at(corrected_counts, strata.top_class_indices, unchanged_counts)
        is_unclassified = ~observations.is_reviewed & ~observations.is_classified
        label_counts = Counter(np.array(observations.predicted_labels)[is_unclassified].tolist())
        counts = np.array([label_counts[name] for name in self.names], float)
        if not observations.has_failed_audit:
            return corrected_counts, counts
        # An unknown grain counts for no taxon, so only the fraction that is not pollen is moved.
        audit_counts = strata.audit_counts[~is_classified]
        if not audit_counts.any():
            audit_counts = strata.audit_counts
        is_debris = np.array([observations.taxa.status(n) == "not pollen" for n in self.names])
        debris_rates = np.where(is_debris, audit_counts.sum(axis=0), 0) / audit_counts.sum()
        counts = round_counts(counts * (1 - debris_rates.sum()) + counts.sum() * debris_rates)
        debris_counts = np.where(is_debris, counts, 0)
        return corrected_counts + debris_counts, counts - debris_counts


def _summarize_draws(
    member_counts: FloatArray,
    other_counts: FloatArray,
    tail_probability: float,
    rng: np.random.Generator,
) -> ShareEstimate:
    """Return the quantiles of the drawn shares, with and without sampling error."""
    shares = member_counts / np.maximum(1, member_counts + other_counts)
    sampled_shares = rng.beta(
        member_counts + _JEFFREYS_PSEUDOCOUNT, other_counts + _JEFFREYS_PSEUDOCOUNT
    )
    (low, floor), (high, ceiling) = np.quantile(
        [sampled_shares, shares], [tail_probability, 1 - tail_probability], axis=1
    ).tolist()
    return ShareEstimate(
        estimate=float(shares.mean()), low=low, high=high, floor=floor, ceiling=ceiling
    )
