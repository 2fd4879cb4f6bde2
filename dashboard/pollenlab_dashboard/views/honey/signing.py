"""One form for details, measurements and the signature, so that signing submits all of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pollenlab.honey import (
    DATE_KEYS,
    DETAIL_LABELS,
    Assessment,
    DetailKey,
    Sample,
    SampleSnapshot,
    VerdictsChangedError,
    allows_conclusion,
    describe_unconfirmed_declaration,
)
from pollenlab.system import Role, get_authenticated_user
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_error, queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.views.honey.verdicts import show_verdict_summary

type _EntryKind = Literal["details", "measurements"]

_COLUMN_COUNT = 3
_MAX_TEXT_LENGTH = 2000
_MAX_NAME_LENGTH = 200
_SIGNATURE_LABELS = {
    "signer": "Analyst's name",
    "approver": "Second approver (optional)",
    "conclusion": "Your own conclusion (optional)",
    "conclusion_reason": "Reason for your conclusion",
}
_CONFIRMATION_LABEL = "I have checked the new verdicts"
_UNCONFIRMED_SAMPLE_KEY = "needs-verdict-confirmation"


@dataclass(frozen=True)
class _FormState:
    """What the form displayed. Its callbacks compare the submitted values with it.

    Attributes:
        sample: The sample to sign.
        assessment: The assessment that was displayed.
        report_count: The number of reports that were signed before.
        language: The selected language of the report.
        stored_texts: The text of each stored value, by entry kind and name.
    """

    sample: Sample
    assessment: Assessment
    report_count: int
    language: str
    stored_texts: dict[_EntryKind, dict[str, str]]

    @property
    def reason_label(self) -> str:
        return f"Reason for superseding report {self.report_count}"

    @property
    def confirmation_key(self) -> str:
        return f"confirmed-{self.assessment.state}"

    @property
    def needs_confirmation(self) -> bool:
        return bool(st.session_state.get(_UNCONFIRMED_SAMPLE_KEY) == self.sample.id)

    def get_entry_key(self, kind: _EntryKind, name: str) -> str:
        """Return a widget key that contains the stored text, so a concurrent edit resets it."""
        return f"{kind}-{self.sample.id}-{name}={self.stored_texts[kind][name]}"

    def get_signature_key(self, name: str) -> str:
        """Return a widget key that contains the report count, so signing resets the widget."""
        return f"{name}-{self.sample.id}-{self.report_count}"

    def read_signature_text(self, name: str) -> str:
        """Return the submitted text of a signature field, or "" if it was not displayed."""
        return str(st.session_state.get(self.get_signature_key(name), ""))

    def read_edits(self, kind: _EntryKind) -> dict[str, str]:
        """Return the submitted texts that differ from the stored ones."""
        return {
            name: text
            for name, stored_text in self.stored_texts[kind].items()
            if (text := st.session_state.get(self.get_entry_key(kind, name), stored_text))
            != stored_text
        }


def show_signing_form(
    sample: Sample,
    snapshot: SampleSnapshot,
    assessment: Assessment,
    report_count: int,
    language: str,
) -> None:
    """Show the form.

    Args:
        sample: The sample to sign.
        snapshot: Its current records.
        assessment: The count to sign, from the images or the manual count.
        report_count: The number of reports that are already signed.
        language: The code of the report's language.
    """
    stored_texts: dict[_EntryKind, dict[str, str]] = {
        "details": {key.value: "" for key in DetailKey} | snapshot.details,
        "measurements": {
            name: _format_measurement(snapshot.measurements.get(name), measurement.yes_no)
            for name, measurement in snapshot.rule_catalog.measurements.items()
        },
    }
    form = _FormState(sample, assessment, report_count, language, stored_texts)
    with st.container():  # A single element, so that the form below keeps its position.
        if form.needs_confirmation:
            show_verdict_summary(assessment, snapshot.rule_catalog.list_type_titles())
    with st.form(f"report-{sample.id}", border=False):
        left, right = st.columns([3, 2], gap="large")
        with left:
            _show_entry_fields(form, snapshot)
        with right:
            _show_signature_fields(form, snapshot)


def _format_measurement(value: float | None, is_boolean: bool) -> str:
    if value is None:
        return ""
    if is_boolean:
        return "yes" if value else "no"
    return f"{value:g}"


def _iterate_grid_cells(column_count: int = _COLUMN_COUNT) -> Iterator[DeltaGenerator]:
    """Yield the cells of a grid row by row, so that the Tab key follows the reading order."""
    while True:
        yield from st.columns(column_count, vertical_alignment="bottom")


def _show_entry_fields(form: _FormState, snapshot: SampleSnapshot) -> None:
    st.markdown("**Sample**")
    texts = dict(form.stored_texts["details"])
    del texts[DetailKey.REPLICATE_GROUP], texts[DetailKey.DECLARED_TYPE]
    columns = _iterate_grid_cells()
    for name, text in texts.items():
        label = DETAIL_LABELS[DetailKey(name)] if name in DetailKey else name.capitalize()
        next(columns).text_input(
            escape_markdown(label),
            text,
            _MAX_TEXT_LENGTH,
            form.get_entry_key("details", name),
            placeholder="YYYY-MM-DD" if name in DATE_KEYS else None,
        )
    st.markdown("**Measurements**")
    columns = _iterate_grid_cells()
    for name, text in form.stored_texts["measurements"].items():
        measurement = snapshot.rule_catalog.measurements[name]
        key = form.get_entry_key("measurements", name)
        unit = f" ({measurement.unit})" if measurement.unit else ""
        label = escape_markdown(measurement.label + unit)
        if measurement.yes_no:
            options = ["", "yes", "no"]
            next(columns).selectbox(label, options, options.index(text), key=key)
        else:
            next(columns).text_input(label, text, key=key)
    # The Enter key triggers a form's first button, so it saves and never signs.
    st.form_submit_button(
        "Save", on_click=_save_entries, args=(form,), **require_role(Role.ANALYZE)
    )


def _show_signature_fields(form: _FormState, snapshot: SampleSnapshot) -> None:
    st.markdown("**Signature**")
    user, assessment, labels = get_authenticated_user(), form.assessment, _SIGNATURE_LABELS
    columns = st.columns(2, vertical_alignment="bottom")
    columns[0].text_input(
        labels["signer"], user or "", _MAX_NAME_LENGTH, key="signer", disabled=bool(user)
    )
    if not user:  # Behind a login, the approver approves the signed report under their own.
        key = form.get_signature_key("approver")
        columns[1].text_input(labels["approver"], max_chars=_MAX_NAME_LENGTH, key=key)
    text_labels = {}
    if allows_conclusion(assessment):
        text_labels = {name: labels[name] for name in ("conclusion", "conclusion_reason")}
    if form.report_count:
        text_labels["reason"] = form.reason_label
    for (name, label), cell in zip(text_labels.items(), _iterate_grid_cells(2), strict=False):
        cell.text_input(label, max_chars=_MAX_TEXT_LENGTH, key=form.get_signature_key(name))
    if assessment.other_verdicts:
        count_name = "count from the images" if assessment.audit else "manual count"
        st.markdown(f"You are signing the **{count_name}**, as chosen above.")
    if form.needs_confirmation:
        st.checkbox(_CONFIRMATION_LABEL, key=form.confirmation_key)
    obstacle = assessment.signing_error or describe_unconfirmed_declaration(snapshot, assessment)
    st.form_submit_button(
        "Sign the report",
        type="primary",
        on_click=_sign_report,
        args=(form,),
        **require_role(Role.SIGN, disabled=bool(obstacle)),
    )
    if obstacle:
        st.warning(escape_markdown(obstacle))
    st.caption(
        "Signing also saves the details and measurements. "
        "A signed report cannot be edited, only superseded by a new one."
    )


def _save_entries(form: _FormState) -> None:
    with queue_errors():
        details, measurements = form.read_edits("details"), form.read_edits("measurements")
        form.sample.describe(details, measurements, previous=form.assessment)
        queue_success("Saved.")


def _sign_report(form: _FormState) -> None:
    state = st.session_state
    # Otherwise a repeated click would sign verdicts that nobody has seen.
    if form.needs_confirmation and not state.get(form.confirmation_key):
        queue_error(
            "The entries changed a verdict. Check the verdicts, then select the checkbox "
            "above the button."
        )
        return
    with queue_errors(_SIGNATURE_LABELS | {"reason": form.reason_label}):
        try:
            report = form.sample.sign(
                state.get("signer", ""),
                form.read_signature_text("conclusion"),
                form.read_signature_text("reason"),
                conclusion_reason=form.read_signature_text("conclusion_reason"),
                approver=form.read_signature_text("approver"),
                language=form.language,
                manual=form.assessment.audit is None,
                state=form.assessment.state,
                report_count=form.report_count,
                details=form.read_edits("details"),
                measurements=form.read_edits("measurements"),
            )
        except VerdictsChangedError:
            state[_UNCONFIRMED_SAMPLE_KEY] = form.sample.id
            raise
        state.pop(_UNCONFIRMED_SAMPLE_KEY, None)
        assert report.signature
        queue_success(f"Report {report.signature.number} is signed. Download it above this form.")
