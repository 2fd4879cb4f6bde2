"""The output that describes a sample's spectrum and verdicts."""

from pydantic import Field

from pollenlab.cli.results.base import JsonOutput, SkippedFileOutput


class TaxonShareOutput(JsonOutput):
    """One row of the spectrum."""

    taxon: str
    count: int
    share: float
    low: float
    high: float
    estimate: float
    nectar: str | None
    nectar_share: float | None
    nectar_low: float | None
    nectar_high: float | None
    frequency_class: str | None


class CriterionOutput(JsonOutput):
    """One criterion of a rule."""

    name: str
    verdict: str
    observed: str = Field(alias="found")
    requirement: str = Field(alias="wanted")
    label: str
    required: bool


class VerdictOutput(JsonOutput):
    """The result of one rule."""

    rule: str
    verdict: str
    limit: float
    requirement: str = Field(alias="wanted")
    source: str
    taxon: str | None
    count: int | None
    share: float | None
    low: float | None
    high: float | None
    more_grains: int | None
    criteria: list[CriterionOutput]
    reasons: list[str]
    unverified: list[str]
    denominator: str
    assessed: list[str]
    not_assessed: list[str]


class AuditOutput(JsonOutput):
    """The state of the random audit."""

    grains: int
    due: int
    named: int
    wrong: int
    low: float
    high: float
    failed: bool
    corrected: bool


class FieldAuditOutput(JsonOutput):
    """The state of the field audit."""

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


class ShareComparisonOutput(JsonOutput):
    """One taxon's share in the manual count and in the model's."""

    taxon: str
    manual: float
    model: float
    agree: bool


class UnrecognizedNameOutput(JsonOutput):
    """A counted name that is not in the table of taxa."""

    name: str
    count: int
    suggestion: str | None


class AssessmentOutput(JsonOutput):
    """The output of `review` with answers, and the shared part of `honey` and `sample`."""

    grains: int
    unknown: int
    taxa: list[TaxonShareOutput]
    verdicts: list[VerdictOutput]
    nectariferous: int
    not_pollen: int
    flagged: bool
    reviewed: int
    audit: AuditOutput | None
    measurements: dict[str, float]
    sample: str
    details: dict[str, str]
    version: int | None
    simulated: bool
    comparison: list[ShareComparisonOutput]
    other_verdicts: dict[str, str]
    state: str
    duplicates: list[str]
    skipped: list[SkippedFileOutput]
    rule_sets: list[str]
    unrecognised: list[UnrecognizedNameOutput]
    signing_error: str
    spectrum_unverified: bool
    field_audit: FieldAuditOutput | None
    detectors: list[str]
    overlaps: dict[str, list[str]]
    repeated: int
    focus_warning: str
