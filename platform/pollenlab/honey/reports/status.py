"""Compare a signed report with the current records, rules and verdicts of its sample."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.honey.assessment import Assessment
from pollenlab.honey.db.input_hash import get_sample_digest, write_rule_files
from pollenlab.honey.db.models import ReportRow
from pollenlab.honey.samples.snapshot import SampleSnapshot


@dataclass(frozen=True)
class VerdictChange:
    """A rule's signed and current outcome. `current` is None if the rule is no longer selected."""

    rule: str
    signed: str
    current: str | None


@dataclass(frozen=True, kw_only=True)
class ReportStatus:
    """What differs from the time of signing. The report itself never changes.

    Attributes:
        number: The report's number.
        sample_changed: Whether the sample's grains, reviews, model or entries changed.
        rules_changed: Whether the laboratory's own rules or taxa changed in a way that affects
            the sample.
        verdict_changes: The outcomes that differ. If no input changed, the cause is a release
            that corrected the built-in rules or the intervals.
        needs_audit: Whether the report could not be signed now, because an audit is due.
    """

    number: int
    sample_changed: bool
    rules_changed: bool
    verdict_changes: list[VerdictChange]
    needs_audit: bool

    @property
    def changed(self) -> bool:
        """Whether any input of the report changed after it was signed."""
        return self.sample_changed or self.rules_changed

    def format_warnings(self) -> list[str]:
        """Return one message for each kind of difference."""
        warnings = []
        if self.sample_changed:
            warnings.append(f"The sample has changed since report {self.number} was signed.")
        if self.rules_changed:
            warnings.append(
                f"The laboratory's rules or taxa have changed since report {self.number} "
                "was signed."
            )
        if self.verdict_changes:
            cause = (
                f"The current verdicts differ from report {self.number}"
                if self.changed
                else f"The inputs of report {self.number} are the same, but this release's "
                "built-in rules or intervals give other verdicts"
            )
            changes = "; ".join(
                f"{change.rule} was {change.signed} and is now {change.current or 'not selected'}"
                for change in self.verdict_changes
            )
            warnings.append(f"{cause}: {changes}. Sign a new report to supersede it.")
        if self.needs_audit:
            warnings.append(
                f"The count in report {self.number} requires an audit. Complete it, then sign a "
                "new report."
            )
        return warnings


def check_report(snapshot: SampleSnapshot, report: ReportRow) -> ReportStatus:
    """Compare `report` with `snapshot`, the current state of its sample."""
    records = snapshot.records
    # The manual count may have been withdrawn since.
    is_manual = bool(report.is_manual) and records.entries.manual_counts is not None
    assessment = snapshot.compute_assessment(is_manual)
    digests = (records.digest, records.complete_digest)
    outcomes = assessment.get_outcomes()
    return ReportStatus(
        number=report.number,
        sample_changed=get_sample_digest(report.state) not in digests,
        rules_changed=not _has_equivalent_rules(snapshot, report, assessment),
        verdict_changes=[
            VerdictChange(rule, signed_outcome, outcomes.get(rule))
            for rule, signed_outcome in (report.verdicts or {}).items()
            if signed_outcome != outcomes.get(rule)
        ],
        needs_audit=bool(assessment.signing_error),
    )


def _has_equivalent_rules(
    snapshot: SampleSnapshot, report: ReportRow, assessment: Assessment
) -> bool:
    """Assess the sample again under the signed files, so that unrelated edits do not count."""
    if report.rule_files is None:
        return False
    if report.rule_files == snapshot.rule_files:
        return True
    with tempfile.TemporaryDirectory() as directory:
        write_rule_files(report.rule_files, Path(directory))
        try:
            signed_snapshot = SampleSnapshot(snapshot.records, Path(directory))
            signed_assessment = signed_snapshot.compute_assessment(assessment.audit is None)
        except PollenlabError:
            return False
    has_other_classes = signed_snapshot.rule_catalog.maurizio != snapshot.rule_catalog.maurizio
    if has_other_classes and snapshot.records.entries.quantitative:
        return False
    return replace(signed_assessment, state=assessment.state) == assessment
