"""The assessment of a sample: its spectrum, its verdicts and the result of its audit."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import numpy as np

from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.field_audit_summary import FieldAuditSummary
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.spectrum import (
    CountSummary,
    TaxonShare,
    build_uncorrected_share,
    compute_spectrum,
)
from pollenlab.honey.verdicts.reasons import (
    describe_audit_requirement,
    describe_field_audit_requirement,
    describe_unrecognized_name,
)
from pollenlab.honey.verdicts.rule_evaluation import evaluate_rules
from pollenlab.honey.verdicts.verdict import Verdict
from pollenlab.io import SkippedFile, encode_csv
from pollenlab.segmentation import format_overlap_notice

_TABLE_DECIMALS = 4
_UNVERIFIED_STATUS = "unverified model output"


@dataclass(frozen=True, kw_only=True)
class AuditSummary:
    """The result of a sample's random audit.

    Attributes:
        grains: The number of audited grains.
        due: How many more a complete audit requires.
        named: The audited grains for which the model predicted a class.
        wrong: How many of those predictions were wrong.
        low: The lower end of the 95% interval of that error rate.
        high: Its upper end.
        failed: Whether the audit shows that the model's counts are wrong.
        corrected: Whether the counts are estimates from randomly reviewed grains. That is so after
            a failed audit, or if the review queue shows that a class is often wrong.
    """

    grains: int
    due: int
    named: int
    wrong: int
    low: float
    high: float
    failed: bool = False
    corrected: bool = False

    def describe_correction(self) -> str:
        """Return a notice that the counts are corrected, or "" if they are not."""
        if not self.corrected:
            return ""
        if not self.failed:
            return (
                "Randomly reviewed grains show that the model often misnames a taxon. Its count "
                "is corrected with their labels, so the spectrum is an estimate."
            )
        return (
            f"The model failed its random audit of {self.grains} objects. The number of grains "
            "and the spectrum are corrected with the audited labels, so they are estimates."
        )


@dataclass(frozen=True)
class UnrecognizedName:
    """A counted name that the table of taxa lacks, or that may be a misspelling of `suggestion`."""

    name: str
    count: int
    suggestion: str | None

    def format_message(self) -> str:
        """Return a sentence on the name, and one with the suggestion."""
        return describe_unrecognized_name(self.name, self.suggestion)


@dataclass(frozen=True)
class ShareComparison:
    """A taxon's share of all pollen in the manual count and in the model's count.

    Attributes:
        taxon: The taxon.
        manual: Its share in the manual count.
        model: Its share in the model's count.
        agree: Whether the 95% interval of the difference contains 0.
    """

    taxon: str
    manual: float
    model: float
    agree: bool


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """The spectrum and the verdicts of a sample, from the model's count or a manual count.

    Attributes:
        grains: The number of pollen grains, unknown ones included.
        unknown: The number of pollen grains without a taxon.
        taxa: The spectrum, most frequent taxon first.
        verdicts: One for each selected rule.
        nectariferous: The number of pollen grains that are not known to be nectarless.
        not_pollen: The number of other objects, such as debris.
        flagged: Whether the sample as a whole differs from the model's training data.
        reviewed: The number of reviewed predictions.
        audit: The random audit, or None for a manual count.
        measurements: The entered measurements by key.
        sample: The sample's name.
        details: The entered text for the report, by key.
        version: The model's version, or None for a manual count or an exported model.
        simulated: Whether the model was trained on simulated images.
        comparison: Both shares of each taxon, if there is a manual and a model count.
        other_verdicts: In that case, each rule's outcome for the count that is not assessed here.
        state: A digest of all inputs of a report.
        duplicates: Files that repeat an earlier image, and were not counted again.
        skipped: Files that could not be read.
        rule_sets: The names of the selected rule sets and single rules.
        unrecognised: Counted names that are not in the table of taxa.
        signing_error: Why no report on this count can be signed yet. Empty if one can.
        spectrum_unverified: Whether the model's predictions await their audit. Until then `taxa`
            and the shares of `verdicts` are model output, and must not be shown as a result.
        field_audit: The checked fields, or None if the count did not come from fields.
        detectors: The detectors or box files that located the grains in the sample's fields.
        overlaps: For each field that overlaps others, their names.
        repeated: The number of detections that were dropped because another field counts them.
        focus_warning: A notice if many grains are out of focus, and otherwise empty.
    """

    grains: int
    unknown: int
    taxa: list[TaxonShare]
    verdicts: list[Verdict]
    nectariferous: int
    not_pollen: int
    flagged: bool
    reviewed: int
    audit: AuditSummary | None
    measurements: dict[str, float]
    sample: str = ""
    details: dict[str, str] = field(default_factory=dict)
    version: int | None = None
    simulated: bool = False
    comparison: list[ShareComparison] = field(default_factory=list)
    other_verdicts: dict[str, str] = field(default_factory=dict)
    state: str = ""
    duplicates: list[str] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)
    rule_sets: list[str] = field(default_factory=list)
    unrecognised: list[UnrecognizedName] = field(default_factory=list)
    signing_error: str = ""
    spectrum_unverified: bool = False
    field_audit: FieldAuditSummary | None = None
    detectors: list[str] = field(default_factory=list)
    overlaps: dict[str, list[str]] = field(default_factory=dict)
    repeated: int = 0
    focus_warning: str = ""

    def describe_overlaps(self) -> str:
        """Return a notice that names the overlapping photographs. It is empty without any."""
        return format_overlap_notice(self.overlaps, self.repeated) or ""

    @property
    def needs_field_audit(self) -> bool:
        """Whether `signing_error` refers to the field audit, and not to the audit of grains."""
        return self.field_audit is not None and self.field_audit.is_required

    def describe_unverified_spectrum(self) -> str:
        """Return the notice that replaces an unverified spectrum, or "" for any other."""
        if not self.spectrum_unverified:
            return ""
        return (
            "The spectrum is withheld until the audit is complete. The counts below are unverified "
            "model output, not a result, and may be mostly wrong."
        )

    def list_spectrum_rows(self) -> list[TaxonShare]:
        """Return `taxa`, then a row for the unknown grains."""
        return [*self.taxa, build_uncorrected_share("(unknown)", self.unknown, self.grains)]

    def build_table(self) -> tuple[list[str], list[list[object]]]:
        """Return the header and the rows of the spectrum, with shares rounded to 4 decimals.

        An unverified spectrum has a last column `status` that says so.
        """
        status = {"status": _UNVERIFIED_STATUS} if self.spectrum_unverified else {}
        records = [asdict(row) | status for row in self.list_spectrum_rows()]
        rows = [
            [round(v, _TABLE_DECIMALS) if isinstance(v, float) else v for v in record.values()]
            for record in records
        ]
        return list(records[0]), rows

    def csv(self) -> bytes:
        """Return the spectrum as a CSV file."""
        return encode_csv(*self.build_table())

    def verdict(self, rule: str) -> Verdict:
        """Return the verdict of `rule`. Raise `KeyError` if that rule is not selected."""
        return {verdict.rule: verdict for verdict in self.verdicts}[rule]

    def get_outcomes(self) -> dict[str, str]:
        """Return the outcome of each rule, by its name."""
        return {verdict.rule: verdict.verdict for verdict in self.verdicts}


def assess_observations(
    observations: Observations, rule_catalog: RuleCatalog, measurements: Mapping[str, float]
) -> Assessment:
    """Compute the spectrum, and the verdicts of the selected rules of `rule_catalog`."""
    summary = CountSummary(observations)
    field_audit, requirement, signing_error = observations.field_audit, "", ""
    if field_audit.is_required:
        requirement = describe_field_audit_requirement(field_audit)
    elif observations.needs_audit:
        requirement = describe_audit_requirement(observations)
    if requirement:
        signing_error = (
            f"{requirement} Until the audit is complete, it has no pass or fail and cannot be "
            "signed."
        )
    return Assessment(
        grains=summary.pollen_count,
        unknown=summary.unknown_count,
        taxa=compute_spectrum(summary, rule_catalog.least_grains),
        verdicts=evaluate_rules(summary, rule_catalog, measurements),
        nectariferous=summary.nectariferous_count,
        not_pollen=summary.sum_counts(summary.non_pollen_names),
        flagged=observations.is_out_of_domain,
        reviewed=int(observations.is_reviewed.sum()),
        audit=_summarize_audit(summary) if observations.classes else None,
        measurements=dict(measurements),
        rule_sets=list(rule_catalog.selection),
        unrecognised=[
            UnrecognizedName(name, summary.counts[name], suggestion)
            for name, suggestion in summary.unresolved_names.items()
        ],
        signing_error=signing_error,
        spectrum_unverified=observations.needs_audit,
        field_audit=FieldAuditSummary.from_audit(field_audit) if field_audit.regions else None,
    )


def compare_assessments(
    manual: Assessment, model: Assessment, observations: Observations
) -> list[ShareComparison]:
    """Compare the share of each taxon, largest first. Synonyms of one taxon are matched."""
    get_key = observations.taxa.key
    manual_rows = {get_key(row.taxon): row for row in manual.list_spectrum_rows()}
    model_rows = {get_key(row.taxon): row for row in model.list_spectrum_rows()}
    comparisons = []
    for key, row in (model_rows | manual_rows).items():
        manual_row = manual_rows.get(key) or build_uncorrected_share("", 0, manual.grains)
        model_row = model_rows.get(key) or build_uncorrected_share("", 0, model.grains)
        lower, upper = sorted((manual_row, model_row), key=lambda row: row.share)
        # Newcombe's interval for the difference of two proportions.
        max_difference = np.hypot(lower.high - lower.share, upper.share - upper.low)
        is_consistent = bool(upper.share - lower.share <= max_difference)
        comparisons.append(
            ShareComparison(row.taxon, manual_row.share, model_row.share, is_consistent)
        )
    return sorted(comparisons, key=lambda comparison: -max(comparison.manual, comparison.model))


def _summarize_audit(summary: CountSummary) -> AuditSummary:
    observations = summary.observations
    classified_count = int((observations.is_audited & observations.is_classified).sum())
    error_count = int(observations.is_audit_error.sum())
    low, high = 0.0, 1.0
    if classified_count:
        low, high = compute_wilson_interval(error_count, classified_count)
    return AuditSummary(
        grains=int(observations.is_audited.sum()),
        due=len(observations.pending_audit_indices),
        named=classified_count,
        wrong=error_count,
        low=low,
        high=high,
        failed=observations.has_failed_audit,
        corrected=summary.estimator.is_corrected,
    )
