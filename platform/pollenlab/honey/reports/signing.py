"""Draft, sign and read reports. A signed report is stored whole, and can only be superseded."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.models import ReportRow, get_timestamp
from pollenlab.honey.db.queries import find_latest_report
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.reports.laboratory import read_laboratory
from pollenlab.honey.reports.languages import SOURCE_LANGUAGE, parse_language
from pollenlab.honey.reports.numbering import reserve_laboratory_number
from pollenlab.honey.reports.rendering import render_report_files
from pollenlab.honey.reports.report import HoneyReport
from pollenlab.honey.reports.signature import Signature, check_signature, parse_approver
from pollenlab.honey.reports.status import check_report
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.text import casefold_name

REPORT_FORMATS = ("html", "csv", "xlsx", "pdf")
"""In the order of the stored checksum. A report of release 0.1.0 has no PDF."""


class VerdictsChangedError(PollenlabError):
    """Entries that came with a signature changed a verdict, so they were saved unsigned."""


def read_report_inputs(
    session: Session,
    snapshot: SampleSnapshot,
    load_thumbnail: Callable[[int], bytes],
    manual: bool,
    language: str | None,
) -> ReportInputs:
    """Return the inputs of an unsigned report. An empty `language` is the laboratory's default."""
    laboratory = read_laboratory(session)
    return ReportInputs(
        snapshot=snapshot,
        assessment=snapshot.compute_assessment(manual),
        laboratory=laboratory,
        language=parse_language(language) if language else laboratory.language,
        load_thumbnail=load_thumbnail,
    )


def render_report(inputs: ReportInputs) -> HoneyReport:
    """Render all files of a report."""
    assessment, files = inputs.assessment, render_report_files(inputs)
    return HoneyReport(assessment.sample, inputs.signature, files, assessment.state)


def insert_signed_report(
    session: Session, inputs: ReportInputs, signature: Signature, report_count: int | None
) -> HoneyReport:
    """Render and insert the next report. `Sample.sign` describes the arguments and the errors."""
    snapshot = inputs.snapshot
    if not snapshot.inference_run and not snapshot.records.entries.manual_counts:
        raise PollenlabError(f"{snapshot.sample.name} has no images and no manual count to sign.")
    latest = find_latest_report(session, snapshot.sample.id)
    check_signature(signature, inputs.assessment, latest, report_count)
    return _insert_report(session, inputs, replace(signature, time=get_timestamp()), signature.who)


def insert_approved_report(
    session: Session,
    snapshot: SampleSnapshot,
    load_thumbnail: Callable[[int], bytes],
    approver: str,
    user: str,
    number: int | None,
) -> HoneyReport:
    """Issue the latest report again with `approver`. See `Sample.approve_report` for errors."""
    name = snapshot.sample.name
    if not (rows := _list_report_rows(session, snapshot.sample.id)):
        raise PollenlabError(f"{name} has no signed report to approve.")
    latest, signature = rows[-1], _read_signatures(rows)[-1]
    approver = parse_approver(approver, signature.signer)
    if casefold_name(approver) == casefold_name(signature.approver):
        return list_signed_reports(session, snapshot.sample.id, name)[-1]
    if signature.approver:
        raise PollenlabError(f"Report {latest.number} is already approved by {signature.approver}.")
    if number not in (None, latest.number):
        raise PollenlabError(
            f"The latest report is {latest.number}, not {number}. Read it before you approve it."
        )
    manual = bool(latest.is_manual)
    inputs = read_report_inputs(session, snapshot, load_thumbnail, manual, signature.language)
    status = check_report(snapshot, latest)
    has_same_results = not status.verdict_changes and inputs.assessment.csv() == latest.csv
    if status.changed or status.needs_audit or not has_same_results:
        raise PollenlabError(
            f"The inputs or results of report {latest.number} have changed since it was signed. "
            "Sign a new report, then approve that."
        )
    # The analyst signed for the procedure of that time. The letterhead may be newer.
    method = read_laboratory(session, signature.time).method
    inputs = replace(inputs, laboratory=replace(inputs.laboratory, method=method))
    signature = replace(signature, approver=approver, approval_time=get_timestamp())
    return _insert_report(session, inputs, signature, user)


def _insert_report(
    session: Session, inputs: ReportInputs, signature: Signature, user: str
) -> HoneyReport:
    """Number, render and insert a report, which the account `user` issues."""
    snapshot, assessment = inputs.snapshot, inputs.assessment
    previous_signatures = _read_signatures(_list_report_rows(session, snapshot.sample.id))
    issue_time = signature.approval_time or signature.time
    signature = replace(
        signature,
        number=len(previous_signatures) + 1,
        laboratory_number=reserve_laboratory_number(session, issue_time),
        language=inputs.language,
    )
    previous_numbers = [previous.printed_number for previous in previous_signatures]
    report = render_report(replace(inputs, signature=signature, previous_numbers=previous_numbers))
    session.add(
        ReportRow(
            sample_id=snapshot.sample.id,
            number=signature.number,
            laboratory_number=signature.laboratory_number,
            language=signature.language,
            signer=signature.signer,
            approver=signature.approver,
            user=user,
            created_at=issue_time,
            signed_at=signature.time if signature.approval_time else None,
            conclusion=signature.conclusion,
            conclusion_reason=signature.conclusion_reason,
            reason=signature.reason,
            state=assessment.state,
            version=assessment.version,
            is_manual=assessment.audit is None,
            verdicts=assessment.get_outcomes(),
            rule_files=snapshot.rule_files,
            sha256=_compute_checksum(report.files),
            **report.files,
        )
    )
    return report


def is_repeated_request(
    session: Session, snapshot: SampleSnapshot, manual: bool, signature: Signature
) -> bool:
    """Return whether the latest report is what signing with these arguments would give."""
    if not (rows := _list_report_rows(session, snapshot.sample.id)):
        return False
    latest, stored = rows[-1], _read_signatures(rows)[-1]
    texts = (signature.conclusion, signature.conclusion_reason, signature.reason)
    return (
        (latest.state, latest.signer) == (snapshot.state, signature.signer)
        and latest.is_manual == (manual or not snapshot.inference_run)
        and signature.language in (stored.language, "")
        # A form is empty again after it was submitted.
        and signature.approver in (stored.approver, "")
        and texts in ((stored.conclusion, stored.conclusion_reason, stored.reason), ("", "", ""))
        and latest.verdicts == snapshot.compute_assessment(manual).get_outcomes()
    )


def list_signed_reports(session: Session, sample_id: int, sample_name: str) -> list[HoneyReport]:
    """Return the sample's signed reports, oldest first.

    Raises:
        PollenlabError: If the files of a report differ from their checksum.
    """
    rows, reports = _list_report_rows(session, sample_id), []
    for row, signature in zip(rows, _read_signatures(rows), strict=True):
        files = {suffix: content for suffix in REPORT_FORMATS if (content := getattr(row, suffix))}
        if _compute_checksum(files) != row.sha256:
            raise PollenlabError(
                f"Report {row.number} of {sample_name} was altered: it differs from its checksum. "
                "Restore the records from a backup."
            )
        is_superseded = row is not rows[-1]
        reports.append(
            HoneyReport(sample_name, signature, files, row.state, superseded=is_superseded)
        )
    return reports


def _list_report_rows(session: Session, sample_id: int) -> Sequence[ReportRow]:
    query = select(ReportRow).filter_by(sample_id=sample_id).order_by(ReportRow.number)
    return session.scalars(query).all()


def _read_signatures(rows: Sequence[ReportRow]) -> list[Signature]:
    """Return the signature of each of a sample's reports, which are given oldest first."""
    return [
        Signature(
            signer=row.signer,
            # The row of an approved issue has the approver's account.
            who=rows[index - 1].user if row.signed_at else row.user,
            conclusion=row.conclusion,
            reason=row.reason,
            number=row.number,
            time=row.signed_at or row.created_at,
            conclusion_reason=row.conclusion_reason or (row.reason if row.conclusion else ""),
            laboratory_number=row.laboratory_number or "",
            language=row.language or SOURCE_LANGUAGE,
            approver=row.approver or "",
            approval_time=row.created_at if row.signed_at else "",
        )
        for index, row in enumerate(rows)
    ]


def _compute_checksum(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(files.get(suffix, b"") for suffix in REPORT_FORMATS)).hexdigest()
