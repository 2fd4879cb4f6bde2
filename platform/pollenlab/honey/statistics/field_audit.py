"""The detection errors that an analyst found in each region, and the state of the field audit.

"Field" stands for a region throughout: a whole field, or a part of a crowded one.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.evaluation import compute_wilson_interval

MAX_ERROR_RATE = 0.1
"""Checked fields fail the audit if they show a higher rate of missed or false grains."""

# Errors cluster by field. Before any is checked, the variance of a field's error count is assumed
# to be its mean times (base + slope * mean). That assumption weighs as much as a few fields.
_BASE_DISPERSION = 1.3
_DISPERSION_SLOPE = 0.5
_DISPERSION_PRIOR_FIELD_COUNT = 3
_TYPICAL_ERROR_RATIO = 0.07


@dataclass(frozen=True, kw_only=True)
class _AuditSize:
    """An audit ends at both minima, or at `max_field_count` if the fields hold few grains."""

    min_field_count: int
    min_detection_count: int
    max_field_count: int


_NORMAL_SIZE = _AuditSize(min_field_count=3, min_detection_count=75, max_field_count=20)
_EXTENDED_SIZE = _AuditSize(min_field_count=8, min_detection_count=200, max_field_count=60)


@dataclass(frozen=True, kw_only=True)
class RegionCounts:
    """The grains of one region, after review.

    Attributes:
        is_checked: Whether an analyst has checked it completely.
        detection_count: The objects that the detector reported as grains.
        detected: The pollen grains among them, by label. A split clump is one of these.
        missed: The other pollen grains, by label: marks, restored debris and the rest of a clump.
        false_count: Objects that were predicted as pollen, and reviewed as not pollen.
    """

    is_checked: bool
    detection_count: int
    detected: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)
    false_count: int = 0


@dataclass(frozen=True)
class FieldAudit:
    """A sample's `regions`, in the audit's random order. A sample without fields has none."""

    regions: Sequence[RegionCounts] = ()

    @cached_property
    def checked(self) -> list[RegionCounts]:
        """All checked regions, including those that an analyst chose."""
        return [region for region in self.regions if region.is_checked]

    @cached_property
    def audited(self) -> list[RegionCounts]:
        """The longest checked prefix of the random order. Only this is a random sample."""
        return list(takewhile(lambda region: region.is_checked, self.regions))

    @property
    def has_unchecked_regions(self) -> bool:
        """Whether there may be missed grains that nobody has marked."""
        return len(self.audited) < len(self.regions)

    @cached_property
    def has_many_misses(self) -> bool:
        """Whether checked regions show, at 95% confidence, that over 10% of grains are missed.

        Regions that an analyst chose can fail the audit too, so skipping one does not avoid it.
        """
        samples = self.audited, self.checked
        return any(compute_miss_interval(regions)[0] > MAX_ERROR_RATE for regions in samples)

    @cached_property
    def has_many_false_grains(self) -> bool:
        """Whether checked regions show likewise that over 10% of the detections are not pollen."""
        false_counts = np.array([region.false_count for region in self.checked], float)
        true_counts = np.array([region.detected.total() for region in self.checked], float)
        return _compute_rate_interval(false_counts, true_counts)[0] > MAX_ERROR_RATE

    @cached_property
    def size(self) -> int:
        """The number of leading regions in a complete audit."""
        limits = _EXTENDED_SIZE if self.has_many_misses else _NORMAL_SIZE
        detection_counts = np.cumsum([region.detection_count for region in self.regions])
        required_count = int(np.searchsorted(detection_counts, limits.min_detection_count)) + 1
        required_count = max(required_count, limits.min_field_count)
        return min(required_count, limits.max_field_count, len(self.regions))

    @property
    def pending_indices(self) -> list[int]:
        """The indices of the audit's regions that are not checked yet."""
        return [index for index in range(self.size) if not self.regions[index].is_checked]

    @property
    def is_required(self) -> bool:
        """Whether pending regions block verdicts and signing."""
        return self.has_many_misses and bool(self.pending_indices)


def compute_miss_interval(regions: Sequence[RegionCounts]) -> tuple[float, float]:
    """Return the 95% interval of the fraction of all pollen grains that the detector misses."""
    missed_counts = np.array([region.missed.total() for region in regions], float)
    detected_counts = np.array([region.detected.total() for region in regions], float)
    return _compute_rate_interval(missed_counts, detected_counts)


def estimate_dispersion(error_counts: FloatArray, grain_counts: FloatArray) -> float:
    """Return the design effect: how many times the variance of errors exceeds Poisson's.

    It is Pearson's estimate, shrunk towards an assumed value, and at least 1.

    Args:
        error_counts: The errors in each region.
        grain_counts: The correctly detected grains in each region.
    """
    if not len(error_counts):
        return _BASE_DISPERSION
    exposures = np.maximum(grain_counts, 1)
    ratio = max(_TYPICAL_ERROR_RATIO, error_counts.sum() / exposures.sum())
    expected_counts = ratio * exposures
    assumed = _BASE_DISPERSION + _DISPERSION_SLOPE * expected_counts.mean()
    chi_square = ((error_counts - expected_counts) ** 2 / expected_counts).sum()
    degrees_of_freedom = _DISPERSION_PRIOR_FIELD_COUNT + len(error_counts) - 1
    return max(1, float(_DISPERSION_PRIOR_FIELD_COUNT * assumed + chi_square) / degrees_of_freedom)


def _compute_rate_interval(
    error_counts: FloatArray, grain_counts: FloatArray
) -> tuple[float, float]:
    """Return Wilson's interval of errors over errors plus grains, at the effective sample size."""
    if not (total := float(error_counts.sum() + grain_counts.sum())):
        return 0.0, 1.0
    dispersion = estimate_dispersion(error_counts, grain_counts)
    return compute_wilson_interval(float(error_counts.sum()) / dispersion, total / dispersion)
