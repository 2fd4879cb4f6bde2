"""The output of the commands that store, review and report on samples."""

from pathlib import Path

from pydantic import Field

from pollenlab.cli.results.assessment import AssessmentOutput
from pollenlab.cli.results.base import JsonOutput


class ColumnLayoutOutput(JsonOutput):
    """The role of one column of a count sheet."""

    column: str
    heading: str
    role: str


class TableLayoutOutput(JsonOutput):
    """One table of a count sheet."""

    worksheet: str | None
    rows: str
    taxa_in: str
    columns: list[ColumnLayoutOutput]


class UnusedCellOutput(JsonOutput):
    """A cell of a count sheet that was not counted."""

    cell: str
    text: str


class SheetLayoutOutput(JsonOutput):
    """How a count sheet was read."""

    tables: list[TableLayoutOutput]
    decisions: list[str]
    totals: list[str]
    unused: list[UnusedCellOutput]


class SheetPreviewOutput(JsonOutput):
    """The output of `honey --preview`."""

    sheet: SheetLayoutOutput
    counts: dict[str, dict[str, int]]


class HoneyOutput(AssessmentOutput):
    """The output of `honey` for one sample. `sheet` is present with `--counts`."""

    sheet: SheetLayoutOutput | None = None
    files: list[Path]


class HoneyBatchOutput(JsonOutput):
    """The output of `honey` for several samples. `sheet` is present with `--counts`."""

    samples: list[AssessmentOutput]
    failures: dict[str, str]
    stray_images: list[Path]
    sheet: SheetLayoutOutput | None = None
    files: list[Path]


class SampleSummaryOutput(JsonOutput):
    """One stored sample."""

    name: str
    time: str
    user: str = Field(alias="who")
    images: int
    reviewed: int
    version: int | None
    reports: int
    manual: bool
    archived: bool


class SampleListOutput(JsonOutput):
    """The output of `samples`."""

    samples: list[SampleSummaryOutput]


class VerdictChangeOutput(JsonOutput):
    """A verdict that differs from the signed one."""

    rule: str
    signed: str
    current: str | None


class ReportStatusOutput(JsonOutput):
    """What has changed since the latest signed report."""

    number: int
    sample_changed: bool
    rules_changed: bool
    verdict_changes: list[VerdictChangeOutput]
    needs_audit: bool


class SampleOutput(AssessmentOutput):
    """The output of `sample`."""

    report_status: ReportStatusOutput | None


class SampleGrainOutput(JsonOutput):
    """One grain to review."""

    number: int
    file: str
    predicted_label: str = Field(alias="call")
    top: str
    confidence: float
    reviewed_label: str | None = Field(alias="answer")
    field: int | None
    box: list[int] | None


class FieldRegionOutput(JsonOutput):
    """One field, or one region of a crowded field, to check."""

    name: str
    field: int
    file: str
    box: list[int]
    detections: int
    checked: bool


class ReviewListOutput(JsonOutput):
    """The output of `review` without answers. `fields` is present with `--show fields`."""

    grains: dict[str, list[SampleGrainOutput]]
    fields: list[FieldRegionOutput] | None = None
    files: list[Path]


class SignatureOutput(JsonOutput):
    """The signature of a report."""

    signer: str
    user: str = Field(alias="who")
    conclusion: str
    reason: str
    number: int
    time: str
    conclusion_reason: str
    laboratory_number: str
    language: str
    approver: str
    approval_time: str


class LaboratoryOutput(JsonOutput):
    """The output of `laboratory`."""

    name: str
    address: str
    method: str
    language: str
    has_logo: bool


class ReportOutput(JsonOutput):
    """The output of `report`."""

    sample: str
    signature: SignatureOutput | None
    superseded: bool
    files: list[Path]
