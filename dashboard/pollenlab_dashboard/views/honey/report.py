"""The "Report" tab: sign, approve and download reports."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial

import streamlit as st

from pollenlab.honey import (
    REPORT_FORMATS,
    Assessment,
    HoneyReport,
    Sample,
    SampleSnapshot,
    Signature,
    describe_result,
)
from pollenlab.system import Role, get_authenticated_user
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_date
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.honey.laboratory import select_language, show_laboratory_form
from pollenlab_dashboard.views.honey.signing import show_signing_form

_APPROVER_LABEL = "Approver of this report (optional)"


def show_report_tab(sample: Sample, snapshot: SampleSnapshot, assessment: Assessment) -> None:
    """Show the letterhead, the form that signs the count of `assessment`, and the reports."""
    reports, laboratory = sample.reports(), get_lab().laboratory()
    left, right = st.columns([3, 2], gap="large")
    with right:
        key = f"report-language-{laboratory.language}"
        language = select_language("Language of the report", laboratory.language, key)
    opening_sentence = escape_markdown(describe_result(snapshot, assessment))
    left.markdown(f"The report opens with: **{opening_sentence}**")
    show_laboratory_form(laboratory)
    with st.container():  # A single element, so that the form below keeps its position.
        if reports:
            _show_latest_report(sample, reports[-1])
    show_signing_form(sample, snapshot, assessment, len(reports), language)
    st.markdown("**Unsigned draft**, with the saved details and measurements")
    render_draft = cache(partial(sample.draft, assessment.audit is None, language=language))
    file_stem = HoneyReport(sample.name, None, {}, "").file_stem
    _show_downloads(
        "Draft", file_stem, REPORT_FORMATS, lambda extension: render_draft().files[extension]
    )
    show_signed_reports(reports[:-1])


def _show_latest_report(sample: Sample, report: HoneyReport) -> None:
    left, right = st.container(border=True).columns([3, 2], gap="large")
    with left:
        show_signed_reports([report])
        if status := sample.check_report():
            for warning in status.format_warnings():
                st.warning(escape_markdown(warning))
    if report.signature and not report.signature.approver:
        with right:
            _show_approval_form(sample, report.signature)


def show_signed_reports(reports: Sequence[HoneyReport]) -> None:
    """Show the download buttons of the signed `reports`, newest first."""
    for report in reversed(reports):
        signature = report.signature
        assert signature
        date = format_date(signature.time)
        title = f"Report {signature.number}, signed by {signature.signer} on {date}"
        if signature.approver:
            title += f", approved by {signature.approver}"
        badges = f" :blue-badge[no. {signature.printed_number}]"
        badges += " :gray-badge[superseded]" if report.superseded else ""
        st.markdown(f"**{escape_markdown(title)}**{badges}")
        label = "Superseded" if report.superseded else "Report"
        _show_downloads(label, report.file_stem, report.files, report.files.__getitem__)


def _show_approval_form(sample: Sample, signature: Signature) -> None:
    user, key = get_authenticated_user(), f"approval-{sample.id}"
    if user == signature.signer:
        st.caption("A second person can approve the report here, under their own login.")
        return

    def approve_report() -> None:
        with queue_errors({"approver": _APPROVER_LABEL}):
            sample.approve_report(st.session_state.get(key, ""), number=signature.number)
            queue_success("The report is approved, and issued again under a new number.")

    with (
        st.form(f"approval-form-{sample.id}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input(_APPROVER_LABEL, user or "", key=key, disabled=bool(user))
        st.form_submit_button(
            f"Approve report {signature.number}",
            on_click=approve_report,
            **require_role(Role.SIGN),
        )


def _show_downloads(
    label: str, file_stem: str, extensions: Collection[str], load_file: Callable[[str], bytes]
) -> None:
    """Show a button for each format, the PDF first. A click calls `load_file` with it."""
    with st.container(horizontal=True):
        for extension in sorted(extensions, key=lambda extension: extension != "pdf"):
            file_name = f"{file_stem}.{extension}"
            st.download_button(
                f"{label} ({extension})",
                partial(load_file, extension),
                file_name,
                key=file_name,
                on_click="ignore",
                type="primary" if (label, extension) == ("Report", "pdf") else "secondary",
            )
