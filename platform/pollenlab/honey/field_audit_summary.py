"""What a sample's checked fields showed, as the assessment reports it."""

from dataclasses import dataclass
from typing import Self

from pollenlab.honey.statistics.field_audit import FieldAudit, compute_miss_interval


@dataclass(frozen=True, kw_only=True)
class FieldAuditSummary:
    """The result of a sample's field audit. Each region of a crowded field counts as one field.

    Attributes:
        fields: The number of fields.
        checked: How many an analyst has checked completely.
        audited: How many of those are a random sample, and so update the intervals.
        due: How many more a complete audit requires.
        grains: The pollen grains in the checked fields.
        missed: How many of those the detector missed.
        false: The detections in the checked fields that were not pollen.
        low: The lower end of the 95% interval of `missed` over `grains`.
        high: Its upper end.
        failed: Whether the checked fields show that over 10% of the grains are missed.
    """

    fields: int
    checked: int
    audited: int
    due: int
    grains: int
    missed: int
    false: int
    low: float
    high: float
    failed: bool

    @classmethod
    def from_audit(cls, audit: FieldAudit) -> Self:
        """Summarise `audit`."""
        missed_count = sum(region.missed.total() for region in audit.checked)
        low, high = compute_miss_interval(audit.checked)
        return cls(
            fields=len(audit.regions),
            checked=len(audit.checked),
            audited=len(audit.audited),
            due=len(audit.pending_indices),
            grains=missed_count + sum(region.detected.total() for region in audit.checked),
            missed=missed_count,
            false=sum(region.false_count for region in audit.checked),
            low=low,
            high=high,
            failed=audit.has_many_misses,
        )

    @property
    def is_required(self) -> bool:
        """Whether the due fields block verdicts and signing."""
        return self.failed and self.due > 0

    def describe_result(self) -> str:
        """Return how many fields were checked, and what they showed."""
        text = f"Fields checked: {self.checked} of {self.fields}."
        if self.checked:
            text += f" Missed grains: {self.missed} of {self.grains}"
            if self.checked < self.fields:
                text += f" (95% interval {self.low:.1%} to {self.high:.1%})"
            text += f". False detections: {self.false}."
        if not self.audited:
            text += " The intervals assume that the detector misses about 7% of the grains."
        if self.audited < self.checked:
            text += (
                f" Checked out of the random order: {self.checked - self.audited}. These do not "
                "narrow the intervals."
            )
        return text

    def describe_failure(self) -> str:
        """Return a notice that the counts lack many grains, or "" if the audit shows none."""
        if not self.failed or self.checked == self.fields:
            return ""
        return (
            "The detector missed many grains in the checked fields, so the counts are too low. The "
            "intervals allow for those in the other fields. Checking more fields narrows them; a "
            "detector trained on the corrections misses fewer."
        )
