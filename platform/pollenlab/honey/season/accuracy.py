"""The bias and the repeatability of the model's counts, in the terms of ISO 5725."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from scipy.special import stdtrit

from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.season.figures import ModelTally
from pollenlab.honey.season.profiles import SampleProfile
from pollenlab.honey.season.spectra import Spectrum, TaxonNames

type Method = Literal["model with review", "model alone", "manual"]

_MIN_LEVEL = 0.01
"""Counts enter a taxon's figures from this mean share. Honeys without it would only agree."""
_REPEATABILITY_FACTOR = 2.8
_UPPER_PROBABILITY = 0.975

ACCURACY_DEFINITIONS = {
    "method": "'model with review' is the reported count, without samples whose audit is due. "
    "'model alone' is the count before any review, without samples that the model was trained on.",
    "taxon": "Shares are fractions of all pollen, by genus. Counts enter a taxon's figures if "
    f"their mean share is at least {_MIN_LEVEL:.0%}.",
    "pairs": "The number of samples with this count and a manual count, which is the reference.",
    "level": "The mean manual share in those samples.",
    "bias": "Trueness: the mean of the model's share minus the manual share. bias_low and "
    "bias_high are its 95% interval, from Student's t.",
    "difference_sd": "The standard deviation of those differences. It holds the random error of "
    "both counts.",
    "replicate_groups": "The number of honeys with two or more samples of one replicate group.",
    "repeatability_sd": "s_r: the root of the pooled variance within those groups. It is a "
    "repeatability only if one analyst prepared the replicates alike, within a short time.",
    "repeatability_limit": f"r = {_REPEATABILITY_FACTOR} s_r. Two replicates differ by less in 95% "
    "of cases.",
    "split_samples": "The number of samples whose images were divided into alternate fields, or "
    "else at random.",
    "split_sd": "The standard deviation of a whole count, from the differences between those "
    "halves. It omits the preparation of the slide, so it is a lower bound of s_r.",
}
"""How each field of `TaxonAccuracy` is computed."""


@dataclass(frozen=True, kw_only=True)
class TaxonAccuracy:
    """One method's figures for one taxon; see `ACCURACY_DEFINITIONS`. None means too few data."""

    method: Method
    taxon: str
    pairs: int
    level: float | None
    bias: float | None
    bias_low: float | None
    bias_high: float | None
    difference_sd: float | None
    replicate_groups: int
    repeatability_sd: float | None
    repeatability_limit: float | None
    split_samples: int
    split_sd: float | None

    def format_figures(self) -> tuple[str, str, str]:
        """Return the bias, s_r and `split_sd` in percentage points, with the samples of each."""
        bias = repeatability = split = "-"
        if self.bias is not None:
            interval = ""
            if self.bias_low is not None and self.bias_high is not None:
                interval = f" ({100 * self.bias_low:+.1f} to {100 * self.bias_high:+.1f})"
            bias = f"{100 * self.bias:+.1f}{interval}, n = {self.pairs}"
        if self.repeatability_sd is not None:
            repeatability = f"{100 * self.repeatability_sd:.1f}, n = {self.replicate_groups}"
        if self.split_sd is not None:
            split = f"{100 * self.split_sd:.1f}, n = {self.split_samples}"
        return bias, repeatability, split


@dataclass
class _TaxonData:
    """The shares that one method measured for one taxon."""

    manual_shares: list[float] = field(default_factory=list)
    differences: list[float] = field(default_factory=list)
    replicate_shares: list[list[float]] = field(default_factory=list)
    split_variances: list[float] = field(default_factory=list)


def compute_accuracy(profiles: Sequence[SampleProfile], names: TaxonNames) -> list[TaxonAccuracy]:
    """Return a row for each method and taxon with any data, the most often paired taxa first."""
    data: dict[tuple[Method, str], _TaxonData] = defaultdict(_TaxonData)
    replicates: dict[tuple[Method, str], list[Spectrum]] = defaultdict(list)
    for profile in profiles:
        manual = profile.manual_spectrum
        group = profile.get_detail_key(DetailKey.REPLICATE_GROUP)
        if manual and group:
            replicates["manual", group].append(names.merge_species(manual))
        classes = names.list_genera(profile.model.classes if profile.model else ())
        for method, tally in _get_tallies(profile).items():
            whole, first, second = (
                names.merge_species(names.build_spectrum(counts), classes)
                for counts in (tally.counts, *tally.halves)
            )
            if group:
                replicates[method, group].append(whole)
            pair = [whole, names.merge_species(manual, classes)] if manual else []
            for taxon, (model_share, manual_share) in _list_shares(pair):
                data[method, taxon].manual_shares.append(manual_share)
                data[method, taxon].differences.append(model_share - manual_share)
            # A part's variance is the whole count's, times the whole over the part.
            weight = first.total * second.total / max(1, first.total + second.total) ** 2
            for taxon, (first_share, second_share) in _list_shares([first, second]):
                data[method, taxon].split_variances.append(
                    weight * (first_share - second_share) ** 2
                )
    for (method, _), spectra in replicates.items():
        for taxon, shares in _list_shares(spectra):
            data[method, taxon].replicate_shares.append(shares)
    rows = [_summarize_taxon(method, taxon, values) for (method, taxon), values in data.items()]
    return sorted(
        rows, key=lambda row: (row.method != "model with review", row.method, -row.pairs, row.taxon)
    )


def _get_tallies(profile: SampleProfile) -> Mapping[Method, ModelTally]:
    if (model := profile.model) is None:
        return {}
    tallies: dict[Method, ModelTally | None] = {
        "model with review": model.reviewed,
        "model alone": model.predicted,
    }
    return {method: tally for method, tally in tallies.items() if tally}


def _list_shares(spectra: Sequence[Spectrum]) -> Iterator[tuple[str, list[float]]]:
    """Yield each taxon that reaches `_MIN_LEVEL`, with its share in two or more `spectra`."""
    spectra = [spectrum for spectrum in spectra if spectrum.total]
    if len(spectra) < 2:
        return
    for taxon in {taxon for spectrum in spectra for taxon in spectrum.counts}:
        shares = [spectrum.get_share(taxon) for spectrum in spectra]
        if sum(shares) >= _MIN_LEVEL * len(shares):
            yield taxon, shares


def _summarize_taxon(method: Method, taxon: str, data: _TaxonData) -> TaxonAccuracy:
    pair_count = len(data.differences)
    bias = bias_low = bias_high = level = difference_sd = repeatability_sd = None
    if pair_count:
        level, bias = statistics.fmean(data.manual_shares), statistics.fmean(data.differences)
        if pair_count > 1:
            difference_sd = statistics.stdev(data.differences)
            quantile = float(stdtrit(pair_count - 1, _UPPER_PROBABILITY))
            margin = quantile * difference_sd / math.sqrt(pair_count)
            bias_low, bias_high = bias - margin, bias + margin
    if groups := data.replicate_shares:
        weights = [len(shares) - 1 for shares in groups]
        variances = list(map(statistics.variance, groups))
        repeatability_sd = math.sqrt(statistics.fmean(variances, weights))
    split_variances = data.split_variances
    return TaxonAccuracy(
        method=method,
        taxon=taxon,
        pairs=pair_count,
        level=level,
        bias=bias,
        bias_low=bias_low,
        bias_high=bias_high,
        difference_sd=difference_sd,
        replicate_groups=len(groups),
        repeatability_sd=repeatability_sd,
        repeatability_limit=repeatability_sd and _REPEATABILITY_FACTOR * repeatability_sd,
        split_samples=len(split_variances),
        split_sd=math.sqrt(statistics.fmean(split_variances)) if split_variances else None,
    )
