"""The pollen spectrum of a sample: each taxon's count, shares and frequency class."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.labels import OTHER, UNKNOWN
from pollenlab.honey.statistics.estimator import ShareEstimator
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.taxonomy.taxa_file import NectarStatus

UNNAMED_LABELS = (UNKNOWN, OTHER)

# A model's errors are more correlated than the prior allows. In simulation, the central 98% of
# the draws are needed to cover the true share 95% of the time.
_TAIL_PROBABILITY = 0.01


@dataclass(frozen=True, kw_only=True)
class TaxonShare:
    """One row of a spectrum. Shares are fractions from 0 to 1.

    Attributes:
        taxon: A taxon or a look-alike group.
        count: Its number of grains.
        share: `count` over all pollen grains, unknown ones included.
        low: The lower end of the 95% interval of `share`.
        high: Its upper end.
        estimate: The share, corrected for misclassified and unknown grains.
        nectar: The taxon's nectar status, if it is known.
        nectar_share: `count` over the nectariferous pollen, which includes unknown grains and taxa
            of unknown status. None for a nectarless taxon or a group.
        nectar_low: The lower end of the 95% interval of `nectar_share`.
        nectar_high: Its upper end.
        frequency_class: The class of `nectar_share`, or None if the sample has too few grains.
    """

    taxon: str
    count: int
    share: float
    low: float
    high: float
    estimate: float
    nectar: NectarStatus | None = None
    nectar_share: float | None = None
    nectar_low: float | None = None
    nectar_high: float | None = None
    frequency_class: str | None = None


class CountSummary:
    """A sample's counts, with its names partitioned by the denominators that they enter.

    Attributes:
        observations: The sample.
        estimator: Estimates its shares.
        counts: Objects by name.
        nectar_statuses: The status of each name, or None if it is unknown.
        group_labels: Predicted labels that are look-alike groups.
        non_pollen_names: Names that are in no denominator.
        nectarless_names: Names that are only in the denominator of all pollen.
        non_nectariferous_names: The union of these two.
        unknown_status_names: Taxa without a nectar status. They count as nectariferous.
        pollen_count: All pollen grains.
        nectariferous_count: Pollen grains that are not known to be nectarless.
        unknown_count: Pollen grains that are labelled unknown or other.
    """

    def __init__(self, observations: Observations) -> None:
        self.observations = observations
        self.estimator = ShareEstimator(observations)
        self.counts = self.estimator.counts
        self.nectar_statuses = {n: observations.taxa.status(n) for n in self.estimator.names}
        self.group_labels = {
            observations.predicted_labels[row] for row in observations.is_group_only.nonzero()[0]
        }
        self.non_pollen_names = self._select_names("not pollen")
        self.nectarless_names = self._select_names("no")
        self.non_nectariferous_names = self.non_pollen_names | self.nectarless_names
        self.unknown_status_names = self._select_names(None) - {*UNNAMED_LABELS, *self.group_labels}
        object_count = self.counts.total()
        self.pollen_count = object_count - self.sum_counts(self.non_pollen_names)
        self.nectariferous_count = object_count - self.sum_counts(self.non_nectariferous_names)
        self.unknown_count = self.sum_counts(UNNAMED_LABELS)

    @cached_property
    def unresolved_names(self) -> dict[str, str | None]:
        """Counted names that are unrecognised or may be misspelt, each with the nearest taxon."""
        taxa = self.observations.taxa
        suggestions = {
            name: taxa.suggest_name(name)
            for name, count in self.counts.most_common()
            if count and name not in self.group_labels
        }
        return {
            name: suggestion
            for name, suggestion in suggestions.items()
            if suggestion or not taxa.is_recognized(name)
        }

    def sum_counts(self, names: Iterable[str]) -> int:
        """Return the number of objects under `names`."""
        return sum(self.counts[name] for name in names)

    def rank_names(self, excluded_names: Iterable[str]) -> list[str]:
        """Return the counted names, most frequent first, without unnamed and excluded ones."""
        names = set(+self.counts) - {*UNNAMED_LABELS, *excluded_names}
        return sorted(names, key=lambda name: (-self.counts[name], name))

    def _select_names(self, status: NectarStatus | None) -> set[str]:
        return {name for name in self.nectar_statuses if self.nectar_statuses[name] == status}


def compute_spectrum(summary: CountSummary, min_grains: int) -> list[TaxonShare]:
    """Return one row for each counted taxon, most frequent first.

    Args:
        summary: The sample's counts. An unknown grain counts for no taxon.
        min_grains: The number of nectariferous grains that frequency classes require.
    """
    names = summary.rank_names(summary.non_pollen_names)
    return [_compute_taxon_share(summary, name, min_grains) for name in names]


def build_uncorrected_share(name: str, count: int, total: int) -> TaxonShare:
    """Return a row whose interval covers only sampling error, for a `name` that is no taxon."""
    share = count / max(1, total)
    low, high = compute_wilson_interval(count, max(1, total))
    return TaxonShare(taxon=name, count=count, share=share, low=low, high=high, estimate=share)


def get_frequency_class(share: float) -> str:
    """Return the class of `share` by Louveaux et al. 1978.

    They leave 15% to 16% undefined. Here it is "important minor".
    """
    if share > 0.45:
        return "predominant"
    if share >= 0.16:
        return "secondary"
    return "important minor" if share >= 0.03 else "minor"


def _compute_taxon_share(summary: CountSummary, name: str, min_grains: int) -> TaxonShare:
    count = summary.counts[name]
    if name in summary.group_labels:
        return build_uncorrected_share(name, count, summary.pollen_count)
    estimate = summary.estimator.estimate_share(
        {name}, summary.non_pollen_names, tail_probability=_TAIL_PROBABILITY
    )
    row = TaxonShare(
        taxon=name,
        count=count,
        share=count / summary.pollen_count,
        low=estimate.low,
        high=estimate.high,
        estimate=estimate.estimate,
        nectar=summary.nectar_statuses[name],
    )
    if name in summary.nectarless_names:
        return row
    if summary.nectarless_names:
        estimate = summary.estimator.estimate_share(
            {name}, summary.non_nectariferous_names, tail_probability=_TAIL_PROBABILITY
        )
    nectar_share = count / summary.nectariferous_count
    has_enough_grains = summary.nectariferous_count >= min_grains
    return replace(
        row,
        nectar_share=nectar_share,
        nectar_low=estimate.low,
        nectar_high=estimate.high,
        frequency_class=get_frequency_class(nectar_share) if has_enough_grains else None,
    )
