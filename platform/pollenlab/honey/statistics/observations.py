"""The predictions and reviewed labels of a sample's grains, and the state of its random audit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.labels import UNKNOWN
from pollenlab.honey.statistics.field_audit import FieldAudit
from pollenlab.honey.taxonomy.table import TaxonTable

AUDIT_SIZE = 50
"""The number of grains in a random audit."""
EXTENDED_AUDIT_SIZE = 300
"""The audit size if most audited predictions are wrong. The counts then rest on the audit alone."""

_MIN_AUDITED_TO_FAIL = 10
_MAX_ERROR_RATE = 0.1
_MAX_CLASS_ERROR_RATE = 0.5

# A grain is labelled with its look-alike group if only the group's probability is high.
_MIN_TAXON_PROBABILITY = 0.6
_MIN_GROUP_PROBABILITY = 0.85

# A class is clearly present if this many of its grains, and this fraction, have a margin >= 0.
_MIN_INLIER_COUNT = 3
_MIN_INLIER_FRACTION = 0.4
_IN_DOMAIN_MEDIAN_MARGIN = 0.85
# The threshold offset's weight rises from 0 to 1 with the fraction of grains in such classes.
_OFFSET_RAMP_START = 0.2
_OFFSET_RAMP_WIDTH = 0.25

# A sample beyond any of these limits is out of domain.
_MAX_UNKNOWN_FRACTION = 0.5
_MAX_THRESHOLD_OFFSET = 0.3
_MIN_DOMAIN_CONFIDENCE = 0.6


@dataclass(frozen=True, eq=False)
class Observations:
    """The inputs of a sample's spectrum and verdicts.

    Each array has one row for each grain that has a prediction, in the sample's random order.

    Attributes:
        taxa: Resolves names, nectar statuses and look-alike groups.
        classes: The model's classes. Empty for a manual count.
        probabilities: Shape (grains, classes).
        margins: Inlier scores, scaled so that 0 is the model's unknown threshold and 1 is typical.
        domain_confidence: From 0 (out of domain) to 1.
        reviewed_labels: The analyst's labels, with "" for an unreviewed grain.
        in_training_set: Grains that the model was trained on. They do not measure its error.
        manual_counts: Counts by label of objects without a prediction: a manual count, or marks
            and the detector's debris.
        size_filtered_count: Unreviewed objects that the detector excluded only for their size.
        was_out_of_domain: Whether the sample was out of domain for a previous model. Changing the
            model measures no error, so it does not remove the need for an audit.
        field_audit: The detection errors in the sample's fields.
    """

    taxa: TaxonTable
    classes: tuple[str, ...] = ()
    probabilities: FloatArray = field(default_factory=lambda: np.zeros((0, 1)))
    margins: FloatArray = field(default_factory=lambda: np.zeros(0))
    domain_confidence: FloatArray = field(default_factory=lambda: np.zeros(0))
    reviewed_labels: NDArray[np.str_] = field(default_factory=lambda: np.zeros(0, str))
    in_training_set: BoolArray = field(default_factory=lambda: np.zeros(0, bool))
    manual_counts: Mapping[str, int] = field(default_factory=dict)
    size_filtered_count: int = 0
    was_out_of_domain: bool = False
    field_audit: FieldAudit = field(default_factory=FieldAudit)

    @cached_property
    def top_class_indices(self) -> IntArray:
        """The index of each grain's most probable class."""
        return np.asarray(self.probabilities.argmax(axis=1))

    @cached_property
    def threshold_offset(self) -> float:
        """How far the unknown threshold is lowered for this sample, in margin units.

        Another slide or camera lowers every grain's margin, which does not indicate an unseen
        taxon. The offset is the drop in the median margin of the clearly present classes. It is
        0 if too few grains are in such classes to estimate that.
        """
        top_indices = self.top_class_indices
        class_sizes = np.bincount(top_indices)
        inlier_counts = np.bincount(top_indices, self.margins >= 0)
        min_counts = np.maximum(_MIN_INLIER_COUNT, _MIN_INLIER_FRACTION * class_sizes)
        is_reference = (inlier_counts >= min_counts)[top_indices] & ~self.in_training_set
        if not is_reference.any():
            return 0.0
        weight = np.clip((is_reference.mean() - _OFFSET_RAMP_START) / _OFFSET_RAMP_WIDTH, 0, 1)
        median_margin = float(np.median(self.margins[is_reference]))
        return float(weight * max(0, _IN_DOMAIN_MEDIAN_MARGIN - median_margin))

    @cached_property
    def is_unknown(self) -> BoolArray:
        """Grains below the sample's unknown threshold."""
        return np.asarray(self.margins < -self.threshold_offset)

    @cached_property
    def is_reviewed(self) -> BoolArray:
        """Grains that have a reviewed label."""
        return np.asarray(self.reviewed_labels != "")

    @cached_property
    def class_groups(self) -> NDArray[np.str_]:
        """The look-alike group of each class."""
        return np.array([self.taxa.get_group(name) for name in self.classes] or [""])

    @cached_property
    def is_group_only(self) -> BoolArray:
        """Grains whose taxon is uncertain, but whose look-alike group is not."""
        _, group_indices = np.unique(self.class_groups, return_inverse=True)
        in_top_group = group_indices[self.top_class_indices, None] == group_indices
        is_group_certain = (self.probabilities * in_top_group).sum(axis=1) >= _MIN_GROUP_PROBABILITY
        is_taxon_uncertain = self.probabilities.max(axis=1) < _MIN_TAXON_PROBABILITY
        return np.asarray(is_taxon_uncertain & is_group_certain & ~self.is_unknown)

    @cached_property
    def is_classified(self) -> BoolArray:
        """Grains whose predicted label is one of `classes`."""
        return ~self.is_unknown & ~self.is_group_only

    @cached_property
    def predicted_labels(self) -> list[str]:
        """The prediction for each grain: a class, a look-alike group, or unknown."""
        labels = [self.classes[index] for index in self.top_class_indices.tolist()]
        for row in np.flatnonzero(self.is_group_only):
            labels[row] = f"{self.class_groups[self.top_class_indices[row]]} group"
        for row in np.flatnonzero(self.is_unknown):
            labels[row] = UNKNOWN
        return labels

    @cached_property
    def label_counts(self) -> Counter[str]:
        """All objects by their reviewed label, or else their predicted label."""
        pairs = zip(self.reviewed_labels.tolist(), self.predicted_labels, strict=True)
        counts = Counter(reviewed or predicted for reviewed, predicted in pairs)
        return counts + Counter(self.manual_counts)

    @cached_property
    def is_audited(self) -> BoolArray:
        """The longest prefix of the random order that is reviewed, without training grains.

        An analyst cannot choose its members, because a skipped grain ends it.
        """
        in_prefix = np.logical_and.accumulate(self.is_reviewed | self.in_training_set)
        return np.asarray(in_prefix & ~self.in_training_set)

    def find_random_sample(self, group_indices: IntArray) -> BoolArray:
        """Return the reviewed grains that are a random sample of their group.

        These are the audited grains, and each group's longest reviewed suffix of the random order.
        The review queue draws from that end, so that it leaves the audit's grains for last.

        Args:
            group_indices: The group of each grain, from 0. It must not depend on any review.
        """
        unreviewed_rows = np.flatnonzero(~self.is_reviewed)
        last_unreviewed_rows = np.full(group_indices.max(initial=0) + 1, -1)
        np.maximum.at(last_unreviewed_rows, group_indices[unreviewed_rows], unreviewed_rows)
        in_suffix = np.arange(len(group_indices)) > last_unreviewed_rows[group_indices]
        return np.asarray(self.is_audited | in_suffix)

    @cached_property
    def is_audit_error(self) -> BoolArray:
        """Audited, classified grains that do not belong to the predicted taxon."""
        is_error = self.is_audited & self.is_classified
        for row in np.flatnonzero(is_error):
            reviewed_label = str(self.reviewed_labels[row])
            is_error[row] = not self.taxa.belongs_to(reviewed_label, self.predicted_labels[row])
        return is_error

    @cached_property
    def _audited_non_pollen_count(self) -> int:
        """Audited objects that were predicted as pollen, and are not pollen."""
        return sum(
            self.taxa.status(str(self.reviewed_labels[row])) == "not pollen"
            and self.taxa.status(self.predicted_labels[row]) != "not pollen"
            for row in np.flatnonzero(self.is_audited)
        )

    @cached_property
    def has_failed_audit(self) -> bool:
        """Whether the audit shows, at 95% confidence, that the predicted counts are wrong.

        That is so if over 10% of the classified grains are misclassified, over 10% of the objects
        are not pollen, or over half of one class is misclassified.
        """
        audited_count = int(self.is_audited.sum())
        if audited_count < _MIN_AUDITED_TO_FAIL:
            return False
        is_checked = self.is_audited & self.is_classified
        tests = [
            (int(self.is_audit_error.sum()), int(is_checked.sum()), _MAX_ERROR_RATE),
            (self._audited_non_pollen_count, audited_count, _MAX_ERROR_RATE),
        ]
        for class_index in np.unique(self.top_class_indices[is_checked]):
            is_error = self.is_audit_error[is_checked & (self.top_class_indices == class_index)]
            tests.append((int(is_error.sum()), len(is_error), _MAX_CLASS_ERROR_RATE))
        return any(
            error_count > 0 and compute_wilson_interval(error_count, total)[0] > max_rate
            for error_count, total, max_rate in tests
        )

    @cached_property
    def audit_size(self) -> int:
        """The number of grains in a complete audit of this sample."""
        classified_count = (self.is_audited & self.is_classified).sum()
        is_mostly_wrong = (
            2 * self.is_audit_error.sum() > classified_count >= _MIN_AUDITED_TO_FAIL
            or 2 * self._audited_non_pollen_count > self.is_audited.sum()
        )
        return EXTENDED_AUDIT_SIZE if self.has_failed_audit and is_mostly_wrong else AUDIT_SIZE

    @property
    def pending_audit_indices(self) -> IntArray:
        """The rows of the audit's grains that are not reviewed yet."""
        audit_indices = np.flatnonzero(~self.in_training_set)[: self.audit_size]
        return np.asarray(audit_indices[~self.is_reviewed[audit_indices]])

    @property
    def has_complete_audit(self) -> bool:
        """Whether `audit_size` grains are audited, or all grains are reviewed."""
        return bool(self.is_audited.sum() >= self.audit_size or self.is_reviewed.all())

    @property
    def needs_audit(self) -> bool:
        """Whether pending audit grains block verdicts and signing."""
        return self.is_unreliable and len(self.pending_audit_indices) > 0

    @property
    def is_unreliable(self) -> bool:
        """Whether the error of the predictions must be measured, and cannot be assumed."""
        has_unchecked_false_grains = (
            self.field_audit.has_many_false_grains and self.field_audit.has_unchecked_regions
        )
        return self.is_out_of_domain or self.has_failed_audit or has_unchecked_false_grains

    @property
    def is_out_of_domain(self) -> bool:
        """Whether the sample as a whole differs from the model's training data."""
        is_unseen = ~self.in_training_set
        if self.was_out_of_domain or not is_unseen.any():
            return self.was_out_of_domain
        return bool(
            self.is_unknown[is_unseen].mean() > _MAX_UNKNOWN_FRACTION
            or self.threshold_offset > _MAX_THRESHOLD_OFFSET
            or self.domain_confidence[is_unseen & ~self.is_unknown].mean() < _MIN_DOMAIN_CONFIDENCE
        )
