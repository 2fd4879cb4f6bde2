"""Encode the laboratory's own record of a report as an xlsx workbook, always in English."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from pollenlab.honey.assessment import Assessment
from pollenlab.honey.db.models import get_timestamp
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.io import encode_worksheets

type _Rows = Sequence[Sequence[object]]


def encode_report_workbook(inputs: ReportInputs) -> bytes:
    """Return a workbook with the spectrum, the metadata, and each table that is not empty."""
    snapshot, assessment = inputs.snapshot, inputs.assessment
    signature_rows = asdict(inputs.signature).items() if inputs.signature else ()
    metadata_rows = [*_list_metadata(inputs), *signature_rows]
    header, spectrum_rows = assessment.build_table()
    worksheets: dict[str, _Rows] = {"Spectrum": [header, *spectrum_rows], "Sample": metadata_rows}
    tables: dict[str, list[dict[str, Any]]] = {
        "Verdicts": [
            {key: value for key, value in vars(verdict).items() if key != "notes"}
            | {"criteria": [f"{c.name}: {c.found} ({c.verdict})" for c in verdict.criteria]}
            for verdict in assessment.verdicts
        ],
        "Comparison": list(map(asdict, assessment.comparison)),
        "Grains": sorted(map(asdict, snapshot.grains), key=lambda grain: grain["number"]),
        "Corrections": list(map(asdict, snapshot.corrections)),
    }
    for title, records in tables.items():
        if records:
            worksheets[title] = [list(records[0]), *(list(record.values()) for record in records)]
    return encode_worksheets(worksheets)


def _list_metadata(inputs: ReportInputs) -> list[tuple[str, str]]:
    """Return the labels and values of the worksheet "Sample"."""
    snapshot, assessment, signature = inputs.snapshot, inputs.assessment, inputs.signature
    grain_text = f"{assessment.grains}, of which {assessment.unknown} unknown"
    if assessment.audit and assessment.audit.corrected:
        grain_text += " (estimated from the audit)"
    field_audit = assessment.field_audit
    status = f"Draft, {get_timestamp()}"
    if signature:
        status = f"Signed by {signature.signer}, {signature.time}"
    specs, skipped_files = (
        snapshot.rule_catalog.measurements,
        snapshot.records.entries.skipped_files,
    )
    return [
        ("Sample", assessment.sample),
        *((key.replace("_", " ").capitalize(), text) for key, text in assessment.details.items()),
        ("Entered", f"{snapshot.sample.created_at[:10]} by {snapshot.sample.user}"),
        ("Counted", _describe_counting_method(snapshot, assessment)),
        *(("Detector", name) for name in assessment.detectors),
        *([("Field audit", field_audit.describe_result())] if field_audit else []),
        *([("Overlap", assessment.describe_overlaps())] if assessment.overlaps else []),
        ("Pollen grains", grain_text),
        ("Nectariferous", f"{assessment.nectariferous}, unknown grains included"),
        ("Rules", ", ".join(assessment.rule_sets)),
        *(
            (specs[key].label, specs[key].format_value(value))
            for key, value in assessment.measurements.items()
            if key in specs
        ),
        *((f"Not counted: {file}", reason) for file, reason in skipped_files.items()),
        ("Status", status),
    ]


def _describe_counting_method(snapshot: SampleSnapshot, assessment: Assessment) -> str:
    if not assessment.audit or not (run := snapshot.inference_run):
        return "Manually"
    model = f"model version {run.version}" if run.version else "an exported model"
    text = f"By {model} of project {snapshot.sample.project}, run {run.run_id[:12]}"
    return f"{text} (trained on simulated images)" if assessment.simulated else text
