"""The lowest and highest plausible share of a taxon, and the outcome of a limit on it."""

from collections.abc import Set
from dataclasses import dataclass, replace

from pollenlab.honey.labels import UNKNOWN
from pollenlab.honey.rules.limits import Denominator, ShareLimit
from pollenlab.honey.statistics.estimator import MIN_PRESENT_COUNT, ShareEstimate
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.verdicts.criteria import Outcome


@dataclass(frozen=True, kw_only=True)
class ShareRange:
    """A taxon's share under the least and the most favourable assumptions.

    Attributes:
        taxon: The taxon.
        members: The names that belong to it.
        possible_members: Other names under which some of its grains may have been counted.
        count: The number of grains under `members`.
        total: The number of grains in the denominator.
        lowest: The share if no uncertain grain belongs to the taxon.
        highest: The share if all grains that may belong to it do.
        size_filtered_fraction: The size-filtered objects, over those plus `total`.
    """

    taxon: str
    members: Set[str]
    possible_members: Set[str]
    count: int
    total: int
    lowest: ShareEstimate
    highest: ShareEstimate
    size_filtered_fraction: float

    @property
    def share(self) -> float:
        """The counted share, as a fraction."""
        return self.count / max(1, self.total)

    def evaluate_limit(self, limit: ShareLimit) -> Outcome:
        """Return pass if the whole range is within `limit`, and fail if none of it is."""
        if limit.maximum == 0:
            # No sampling interval ends at zero, so absence refers to the counted grains.
            if self.lowest.floor * self.total >= MIN_PRESENT_COUNT:
                return "fail"
            is_absent = self.highest.ceiling * self.total < MIN_PRESENT_COUNT
            return "pass" if is_absent and not self.size_filtered_fraction else "inconclusive"
        low, high = self.lowest.low, self.highest.high
        if not limit.meets_minimum(high) or not limit.meets_maximum(low):
            return "fail"
        high += (1 - high) * self.size_filtered_fraction
        return "pass" if limit.meets_minimum(low) and limit.meets_maximum(high) else "inconclusive"


def find_members(summary: CountSummary, taxon: str) -> set[str]:
    """Return the sample's names that belong to `taxon`."""
    taxa = summary.observations.taxa
    names = {name for name in summary.estimator.names if taxa.belongs_to(name, taxon)}
    return names - summary.group_labels


def compute_share_range(
    summary: CountSummary,
    taxon: str,
    members: Set[str],
    denominator: Denominator,
    *,
    outside_denominator: Set[str] = frozenset(),
    related_names: Set[str] = frozenset(),
    non_members: Set[str] = frozenset(),
) -> ShareRange:
    """Return the share of `members` in the pollen of `denominator`.

    Args:
        summary: The sample's counts.
        taxon: The taxon that `members` belong to.
        members: The names that count for it.
        denominator: Nectariferous pollen, or all pollen.
        outside_denominator: Further names that are not in the denominator.
        related_names: Further names that count for it in the highest share.
        non_members: Names that never count for it.
    """
    observations, taxa = summary.observations, summary.observations.taxa
    if denominator == "all":
        excluded_names, possibly_excluded_names = summary.non_pollen_names, set[str]()
    else:
        excluded_names = summary.non_nectariferous_names
        possibly_excluded_names = summary.unknown_status_names
    members = members - non_members
    excluded_names = (excluded_names | outside_denominator) - members
    possible_members = _find_possible_members(summary, taxon) | related_names
    possible_members -= {*members, *non_members}
    group = taxa.get_group(taxon)
    lowest = summary.estimator.estimate_share(members, excluded_names, credit="none")
    highest = summary.estimator.estimate_share(
        members | possible_members,
        (excluded_names | possibly_excluded_names) - members - possible_members,
        credit="estimated" if observations.has_complete_audit else "upper_bound",
        look_alike_names={name for name in observations.classes if taxa.get_group(name) == group},
    )
    total = summary.counts.total() - summary.sum_counts(excluded_names)
    # Size-filtered objects may be grains of another taxon, and would then lower the share.
    filtered_count = observations.size_filtered_count
    filtered_fraction = filtered_count / max(1, total + filtered_count)
    dilution = 1 - filtered_fraction
    return ShareRange(
        taxon=taxon,
        members=members,
        possible_members=possible_members,
        count=summary.sum_counts(members),
        total=total,
        lowest=replace(lowest, low=lowest.low * dilution, floor=lowest.floor * dilution),
        highest=highest,
        size_filtered_fraction=filtered_fraction,
    )


def _find_possible_members(summary: CountSummary, taxon: str) -> set[str]:
    taxa = summary.observations.taxa
    names = {name for name in summary.estimator.names if taxa.may_belong_to(name, taxon)}
    # A name whose status is nectarless or not pollen cannot belong to a nectariferous taxon.
    is_nectarless = taxa.status(taxon) == "no"
    incompatible = summary.non_pollen_names if is_nectarless else summary.non_nectariferous_names
    return {*names, UNKNOWN} - summary.group_labels - (incompatible - set(summary.unresolved_names))
