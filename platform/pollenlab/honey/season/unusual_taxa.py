"""Find the taxa of a sample whose shares are unlike those of comparable honeys.

A honey has dozens of taxa, so one of them usually exceeds the range of a few references. A share
must therefore also be outside a prediction interval, with Bonferroni's correction for their number.
Shares are too skewed for that interval alone, so its upper margin is widened until it would flag
few of the references themselves, each compared with the others (conformal calibration).
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri, stdtrit

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.season.profiles import SampleProfile
from pollenlab.honey.season.spectra import Spectrum, TaxonNames

MIN_REFERENCE_COUNT = 10
"""The number of samples from which a taxon's usual range is taken."""

_MIN_UNUSUAL_GRAINS = 5
_FALSE_FLAG_RATE = 0.01
"""For all taxa together, if the shares were normally distributed."""
_CALIBRATION_QUANTILE = 0.9
_MAX_MARGIN_FACTOR = 2.5
"""Limits the calibration, so that one mislabelled jar among few references does not hide all."""
_RANGE_TAIL_FRACTION = 0.002
"""The extreme samples that the usual range omits at each end, so one mislabelled jar hides none."""


@dataclass(frozen=True, kw_only=True)
class UnusualTaxon:
    """A genus whose share lies well outside the range of the reference samples.

    Attributes:
        taxon: Its name.
        direction: Whether its share is above or below that range.
        share: Its fraction of all pollen.
        usual_low: The lower end of the range.
        usual_high: The upper end.
        found_in: The number of reference samples that contain it.
        references: The number of reference samples whose count could have named it.
    """

    taxon: str
    direction: Literal["high", "low"]
    share: float
    usual_low: float
    usual_high: float
    found_in: int
    references: int


@dataclass(frozen=True)
class GenusCount:
    """A sample's spectrum by genus.

    Attributes:
        profile: The sample.
        spectrum: One of its counts.
        classes: The genera of the model that made the count, or None for a manual count.
        family_counts: The grains of each family that were named to a genus.
    """

    profile: SampleProfile
    spectrum: Spectrum
    classes: frozenset[str] | None
    family_counts: Counter[str]

    def can_name(self, taxon: str) -> bool:
        """Return whether the count is evidence on `taxon`."""
        return self.classes is None or taxon in self.classes or taxon in self.spectrum.counts

    def compute_possible_share(self, taxon: str, family: str | None) -> float:
        """Return the share of `taxon`, with the grains that were named at another rank."""
        counts = self.spectrum.counts
        count = counts[taxon] + self.family_counts[taxon] + (counts[family] if family else 0)
        return count / self.spectrum.total


def find_unusual_taxa(
    count: GenusCount, references: Sequence[GenusCount], names: TaxonNames
) -> tuple[list[UnusualTaxon], list[str]]:
    """Return the unusual taxa of `count`, and those that too few `references` could have named."""
    reference_taxa = sorted({taxon for r in references for taxon in r.spectrum.counts})
    counted_taxa = [taxon for taxon, _ in count.spectrum.counts.most_common()]
    taxa = list(filter(count.can_name, dict.fromkeys([*counted_taxa, *reference_taxa])))
    tail_probability = _FALSE_FLAG_RATE / 2 / len(taxa)
    margin_factor = _calibrate_margin(references, taxa, tail_probability)
    unusual, unchecked = [], []
    for taxon in taxa:
        informative = [reference for reference in references if reference.can_name(taxon)]
        if len(informative) >= MIN_REFERENCE_COUNT:
            family = names.get_family(taxon)
            if row := _check_taxon(
                count, informative, taxon, family, tail_probability, margin_factor
            ):
                unusual.append(row)
        elif count.spectrum.counts[taxon] >= _MIN_UNUSUAL_GRAINS:
            unchecked.append(taxon)
    return unusual, unchecked


def _calibrate_margin(
    references: Sequence[GenusCount], taxa: Sequence[str], tail_probability: float
) -> float:
    """Return the factor on the upper margin under which few `references` have a high taxon."""
    totals = np.array([reference.spectrum.total for reference in references])
    max_factors = np.ones(len(references))
    for taxon in taxa:
        indices = [index for index, other in enumerate(references) if other.can_name(taxon)]
        if (size := len(indices)) < MIN_REFERENCE_COUNT:
            continue
        counts = np.array([references[index].spectrum.counts[taxon] for index in indices])
        angles = np.arcsin(np.sqrt(counts / totals[indices]))
        residuals = angles - angles.mean()
        # Each reference's distance from the mean of the others, and their sum of squares.
        distances = residuals * size / (size - 1)
        square_sums = np.maximum(0, residuals @ residuals - residuals * distances)
        deviations = np.sqrt(square_sums / (size - 2))
        margins = _compute_margin(deviations, size - 1, totals[indices], tail_probability)
        factors = np.where(counts >= _MIN_UNUSUAL_GRAINS, distances / margins, 0)
        max_factors[indices] = np.maximum(max_factors[indices], factors)
    rank = min(len(references), math.ceil(_CALIBRATION_QUANTILE * (len(references) + 1)))
    return min(_MAX_MARGIN_FACTOR, float(np.sort(max_factors)[rank - 1]))


def _check_taxon(
    count: GenusCount,
    references: Sequence[GenusCount],
    taxon: str,
    family: str | None,
    tail_probability: float,
    margin_factor: float,
) -> UnusualTaxon | None:
    spectrum, share = count.spectrum, count.spectrum.get_share(taxon)
    shares = [reference.spectrum.get_share(taxon) for reference in references]
    possible_shares = [reference.compute_possible_share(taxon, family) for reference in references]
    usual_low = float(np.quantile(shares, _RANGE_TAIL_FRACTION, method="lower"))
    usual_high = float(np.quantile(possible_shares, 1 - _RANGE_TAIL_FRACTION, method="higher"))
    low_limit, _ = _compute_prediction_interval(shares, spectrum.total, tail_probability)
    _, high_limit = _compute_prediction_interval(
        possible_shares, spectrum.total, tail_probability, margin_factor
    )
    is_high = (
        spectrum.counts[taxon] >= _MIN_UNUSUAL_GRAINS
        and share > high_limit
        and compute_wilson_interval(spectrum.counts[taxon], spectrum.total)[0] > usual_high
    )
    max_share = (
        count.compute_possible_share(taxon, family) + spectrum.unknown_count / spectrum.total
    )
    if not is_high and max_share >= min(usual_low, low_limit):
        return None
    return UnusualTaxon(
        taxon=taxon,
        direction="high" if is_high else "low",
        share=share,
        usual_low=usual_low,
        usual_high=usual_high,
        found_in=int(np.count_nonzero(shares)),
        references=len(references),
    )


def _compute_prediction_interval(
    shares: Sequence[float], grain_count: int, tail_probability: float, margin_factor: float = 1
) -> tuple[float, float]:
    """Return the limits for a further honey's share, in a count of `grain_count` grains."""
    angles = np.arcsin(np.sqrt(shares))
    margin = margin_factor * _compute_margin(
        angles.std(ddof=1), len(shares), grain_count, tail_probability
    )
    limits = np.clip([angles.mean() - margin, angles.mean() + margin], 0, math.pi / 2)
    low, high = (np.sin(limits) ** 2).tolist()
    return low, high


def _compute_margin(
    deviation: float | FloatArray,
    reference_count: int,
    grain_count: int | IntArray,
    tail_probability: float,
) -> FloatArray:
    """Return the half-width of a prediction interval, given the references' standard `deviation`.

    Both are on the arcsine scale, on which counting has the variance 1 / (4 grain_count).
    """
    quantile = stdtrit(reference_count - 1, tail_probability) * math.sqrt(1 + 1 / reference_count)
    counting_margin = ndtri(tail_probability) / (2 * np.sqrt(grain_count))
    return np.asarray(np.hypot(quantile * deviation, counting_margin))
