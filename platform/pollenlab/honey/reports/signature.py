"""The sign-off of a report, and the conditions for it."""

from dataclasses import dataclass

from pollenlab.errors import PollenlabError
from pollenlab.honey.assessment import Assessment
from pollenlab.honey.db.models import ReportRow
from pollenlab.honey.reports.languages import parse_language
from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.samples.entries import MAX_NAME_LENGTH, parse_optional_text
from pollenlab.system import get_authenticated_user
from pollenlab.text import casefold_name, validate_name


@dataclass(frozen=True, kw_only=True)
class Signature:
    """The sign-off of a report.

    Attributes:
        signer: The analyst's name.
        who: The account that signed.
        conclusion: The analyst's own conclusion on an inconclusive sample, or "".
        reason: The reason for superseding the previous report.
        number: The report's number within the sample, from 1.
        time: The UTC time of signing, in ISO 8601 format.
        conclusion_reason: The reason for `conclusion`.
        laboratory_number: The number that the report shows, such as "2027-0012". It is unique in
            the records, and empty for a report of release 0.1.0.
        language: The code of the report's language.
        approver: The second person who approved the report, or "".
        approval_time: The time of an approval after signing, which issued the report again.
    """

    signer: str
    who: str
    conclusion: str = ""
    reason: str = ""
    number: int = 0
    time: str = ""
    conclusion_reason: str = ""
    laboratory_number: str = ""
    language: str = ""
    approver: str = ""
    approval_time: str = ""

    @property
    def printed_number(self) -> str:
        """The number that the report's pages show."""
        return self.laboratory_number or str(self.number)


def parse_signature(
    signer: str,
    user: str,
    *,
    conclusion: str,
    reason: str,
    conclusion_reason: str | None,
    approver: str,
    language: str | None,
) -> Signature:
    """Return an unnumbered signature. `Sample.sign` describes the arguments.

    Raises:
        PollenlabError: If a text is invalid, or `approver` is the signer or lacks their own login.
    """
    signer = validate_name(get_authenticated_user() or signer, "signer", MAX_NAME_LENGTH)
    if approver.strip() and get_authenticated_user():
        raise PollenlabError(
            "The approver must approve the signed report under their own login.",
            parameter="approver",
        )
    conclusion = parse_optional_text(conclusion, "conclusion")
    if conclusion_reason is None:
        conclusion_reason = reason if conclusion else ""
    return Signature(
        signer=signer,
        who=user,
        conclusion=conclusion,
        reason=parse_optional_text(reason, "reason"),
        conclusion_reason=parse_optional_text(conclusion_reason, "conclusion_reason"),
        approver=parse_approver(approver, signer) if approver.strip() else "",
        language=parse_language(language) if language else "",
    )


def parse_approver(approver: str, signer: str) -> str:
    """Return the normalised name `approver`. Raise `PollenlabError` if it is that of `signer`."""
    approver = validate_name(approver, "approver", MAX_NAME_LENGTH)
    if casefold_name(approver) == casefold_name(signer):
        raise PollenlabError(
            f"The approver must be another person than the signer, {signer}.", parameter="approver"
        )
    return approver


def allows_conclusion(assessment: Assessment) -> bool:
    """Return whether the declared type's verdict is inconclusive or, without one, any verdict."""
    outcomes = assessment.get_outcomes()
    if declared_outcome := outcomes.get(assessment.details.get(DetailKey.DECLARED_TYPE, "")):
        return declared_outcome == "inconclusive"
    return "inconclusive" in outcomes.values()


def check_signature(
    signature: Signature, assessment: Assessment, latest: ReportRow | None, report_count: int | None
) -> None:
    """Raise `PollenlabError` unless `signature` may follow `latest`, the sample's last report."""
    if assessment.signing_error:
        raise PollenlabError(assessment.signing_error)
    if latest and report_count not in (None, latest.number):
        raise PollenlabError(
            f"Report {latest.number} was signed by {latest.signer} in the meantime. "
            "Read it before you supersede it."
        )
    if signature.conclusion and not allows_conclusion(assessment):
        raise PollenlabError(
            "A conclusion is allowed only if a verdict is inconclusive. With a declared type, that "
            "must be its verdict.",
            parameter="conclusion",
        )
    if signature.conclusion and not signature.conclusion_reason:
        raise PollenlabError("A conclusion requires a reason.", parameter="conclusion_reason")
    if signature.conclusion_reason and not signature.conclusion:
        raise PollenlabError("A reason for a conclusion requires one.", parameter="conclusion")
    if latest and not signature.reason:
        raise PollenlabError(
            f"Report {latest.number} is signed and cannot be edited. Superseding it requires a "
            "reason.",
            parameter="reason",
        )
