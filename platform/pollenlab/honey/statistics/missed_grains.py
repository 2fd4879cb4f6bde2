"""Draw the grains that the detector missed in the regions that are not audited.

Their number follows from the miss ratio: missed grains per detected grain. Their taxa follow a
Dirichlet distribution around the detected composition, with little weight, because a detector
misses small or pale taxa more often. The audited regions update both.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.honey.statistics.field_audit import FieldAudit, estimate_dispersion

# The prior on the miss ratio is a mixture of two log-normal distributions: a detector that works,
# with a recall of about 0.93, and one that fails on this preparation, with about 0.67. The second
# lets a few audited fields overrule the first.
_MEDIAN_MISS_RATIOS = np.array([0.07, 0.5])
_MIXTURE_WEIGHTS = np.array([0.97, 0.03])
_LOG_MISS_RATIO_DEVIATION = 0.7
_MISS_RATIOS = np.geomspace(0.001, 20, 300)

_COMPOSITION_CONCENTRATION = 2
"""The weight of the detected composition, in missed grains."""
_COMPOSITION_DISPERSION = 1.5
"""The missed grains of one field tend to be of one taxon, so each counts as less than one."""


class MissedGrainSampler:
    """Draws missed grains that are not marked, for a numerator and the rest of its denominator.

    Args:
        audit: The sample's regions.
        names: All labels, in the order of the masks that `draw_counts` takes.
        detected_count: The sample's pollen grains that were not missed. It exceeds the regions'
            if the sample also has crops.
    """

    def __init__(self, audit: FieldAudit, names: Sequence[str], detected_count: int) -> None:
        def build_matrix(counters: Iterable[Counter[str]]) -> FloatArray:
            rows = [[counter[name] for name in names] for counter in counters]
            return np.array(rows, float).reshape(-1, len(names))

        unaudited = audit.regions[len(audit.audited) :]
        self._audited_detected = build_matrix(region.detected for region in audit.audited)
        self._audited_missed = build_matrix(region.missed for region in audit.audited)
        self._marked_counts = build_matrix(r.missed for r in unaudited if r.missed).sum(axis=0)
        # A region without a detection can hold a missed grain too.
        exposure = max(1, sum(region.detected.total() for region in unaudited))
        self._unaudited_fraction = exposure / max(exposure, detected_count)

    def draw_counts(
        self,
        is_member: BoolArray,
        is_other: BoolArray,
        member_counts: FloatArray,
        other_counts: FloatArray,
        rng: np.random.Generator,
    ) -> tuple[FloatArray, FloatArray]:
        """Return draws of the unmarked, missed grains of the members and of the others.

        Args:
            is_member: The names in the numerator.
            is_other: The other names in the denominator.
            member_counts: Draws of the members among the counted grains, marks included.
            other_counts: Draws of the others among them.
            rng: The source of the draws.
        """
        audited_counts = self._audited_missed.sum(axis=0)
        weights = []
        detected_counts = []
        for mask, counts in ((is_member, member_counts), (is_other, other_counts)):
            known_count = (audited_counts + self._marked_counts)[mask].sum()
            detected_counts.append(np.maximum(0, counts - known_count))
            weights.append(audited_counts[mask].sum() / _COMPOSITION_DISPERSION)
        detected_totals = np.maximum(1, detected_counts[0] + detected_counts[1])
        detected_shares = detected_counts[0] / detected_totals
        member_weights = rng.gamma(weights[0] + _COMPOSITION_CONCENTRATION * detected_shares)
        other_weights = rng.gamma(weights[1] + _COMPOSITION_CONCENTRATION * (1 - detected_shares))
        missed_totals = self._draw_totals(
            is_member | is_other, detected_totals * self._unaudited_fraction, rng
        )
        missed_members = rng.binomial(
            missed_totals.round().astype(int), member_weights / (member_weights + other_weights)
        )
        missed_others = missed_totals - missed_members
        # Marks outside the audit are not a random sample. They update neither distribution, and
        # are subtracted because they are counted already.
        return (
            np.maximum(0, missed_members - self._marked_counts[is_member].sum()),
            np.maximum(0, missed_others - self._marked_counts[is_other].sum()),
        )

    def _draw_totals(
        self, is_counted: BoolArray, exposures: FloatArray, rng: np.random.Generator
    ) -> FloatArray:
        """Draw all missed grains of the unaudited regions, given draws of their detected grains."""
        missed_counts = self._audited_missed[:, is_counted].sum(axis=1)
        detected_counts = self._audited_detected[:, is_counted].sum(axis=1)
        dispersion = estimate_dispersion(missed_counts, detected_counts)
        log_ratios = np.log(_MISS_RATIOS)
        deviations = (log_ratios[:, None] - np.log(_MEDIAN_MISS_RATIOS)) / _LOG_MISS_RATIO_DEVIATION
        log_prior = np.log(np.exp(-(deviations**2) / 2) @ _MIXTURE_WEIGHTS)
        log_likelihood = missed_counts.sum() * log_ratios - detected_counts.sum() * _MISS_RATIOS
        log_posterior = log_prior + log_likelihood / dispersion
        # At least the marked grains were missed, however they were chosen.
        min_ratio = min(self._marked_counts[is_counted].sum() / exposures.mean(), _MISS_RATIOS[-1])
        is_possible = min_ratio <= _MISS_RATIOS
        weights = np.exp(log_posterior[is_possible] - log_posterior[is_possible].max())
        ratios = rng.choice(_MISS_RATIOS[is_possible], len(exposures), p=weights / weights.sum())
        return np.asarray(rng.gamma(ratios * exposures / dispersion, dispersion)).round()
