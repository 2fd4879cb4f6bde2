"""The methods of `Sample` that draft, sign, approve and check its reports."""

from collections.abc import Mapping
from dataclasses import dataclass

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.queries import find_latest_report
from pollenlab.honey.reports import signing
from pollenlab.honey.reports.confirmation import describe_unconfirmed_declaration
from pollenlab.honey.reports.report import HoneyReport
from pollenlab.honey.reports.signature import parse_signature
from pollenlab.honey.reports.status import ReportStatus, check_report
from pollenlab.honey.samples.entries import insert_entries, parse_entries
from pollenlab.honey.samples.handle import SampleHandle
from pollenlab.system import get_authenticated_user


@dataclass(frozen=True, kw_only=True)
class SampleReports(SampleHandle):
    """A base of `Sample`."""

    def draft(self, manual: bool = False, *, language: str | None = None) -> HoneyReport:
        """Render an unsigned report. The arguments are those of `sign`."""
        with self.database.open_session() as session:
            inputs = signing.read_report_inputs(
                session, self._read_snapshot(session), self.load_thumbnail, manual, language
            )
        return signing.render_report(inputs)

    def sign(
        self,
        signer: str,
        conclusion: str = "",
        reason: str = "",
        *,
        conclusion_reason: str | None = None,
        approver: str = "",
        language: str | None = None,
        manual: bool = False,
        state: str | None = None,
        report_count: int | None = None,
        details: Mapping[str, str] | None = None,
        measurements: Mapping[str, object] | None = None,
    ) -> HoneyReport:
        """Sign and store the report. A repeated call returns the first one's report.

        Args:
            signer: The analyst's name. A login overrides it.
            conclusion: The analyst's own conclusion, if a verdict is inconclusive.
            reason: The reason for superseding a report.
            conclusion_reason: The reason for `conclusion`. The default is `reason`.
            approver: A second person who approves the report. Behind a login, use `approve_report`.
            language: "en", "el", "de" or "es". The default is the laboratory's.
            manual: Report the manual count, if the sample also has a model's count.
            state: Sign only if this is still the sample's state.
            report_count: Sign only if this is still the number of signed reports.
            details: Details to save in the same transaction, before signing.
            measurements: Measurements to save likewise.

        Raises:
            VerdictsChangedError: If the entries changed a verdict. They are saved.
            PollenlabError: If the report cannot be signed. The entries are saved only if the cause
                is a declared type whose pass the review has not settled.
        """
        signature = parse_signature(
            signer,
            self.user,
            conclusion=conclusion,
            reason=reason,
            conclusion_reason=conclusion_reason,
            approver=approver,
            language=language,
        )
        with self.database.begin_transaction(self.id) as session:
            before = self._read_snapshot(session)
            entries = parse_entries(before.rule_catalog, details, measurements)
            has_edits = insert_entries(session, self.id, entries, self.user)
            if not has_edits and signing.is_repeated_request(session, before, manual, signature):
                return signing.list_signed_reports(session, self.id, self.name)[-1]
            if state and state != before.state:
                raise PollenlabError(
                    "The sample has changed since it was loaded. Check the results, then sign."
                )
            after = self._read_snapshot(session) if has_edits else before
            inputs = signing.read_report_inputs(
                session, after, self.load_thumbnail, manual, language
            )
            previous = before.compute_assessment(manual) if has_edits else inputs.assessment
            obstacle = describe_unconfirmed_declaration(after, inputs.assessment)
            if not obstacle and previous.get_outcomes() == inputs.assessment.get_outcomes():
                return signing.insert_signed_report(session, inputs, signature, report_count)
        # The declared type is committed first, so that the review queue tests it.
        if obstacle:
            raise PollenlabError(obstacle, operation="review")
        raise signing.VerdictsChangedError(
            "The entries were saved and changed a verdict, so the report was not signed. "
            "Check the verdicts, then sign."
        )

    def approve_report(self, approver: str, *, number: int | None = None) -> HoneyReport:
        """Issue the latest signed report again, under a new number, with a second approver.

        Args:
            approver: Another person than the signer. A login overrides it.
            number: Approve only if this is still the number of the sample's latest report.

        Raises:
            PollenlabError: If there is no report, somebody else has approved it, or its inputs or
                results have changed. A repeated call returns the first one's report.
        """
        approver = get_authenticated_user() or approver
        with self.database.begin_transaction(self.id) as session:
            snapshot = self._read_snapshot(session)
            return signing.insert_approved_report(
                session, snapshot, self.load_thumbnail, approver, self.user, number
            )

    def reports(self) -> list[HoneyReport]:
        """Return the signed reports, oldest first. All but the last are superseded."""
        with self.database.open_session() as session:
            return signing.list_signed_reports(session, self.id, self.name)

    def check_report(self) -> ReportStatus | None:
        """Return what differs from the latest signed report, or None if none is signed."""
        with self.database.open_session() as session:
            report = find_latest_report(session, self.id)
            return check_report(self._read_snapshot(session), report) if report else None
