"""The "Compare" tab: similar samples, and taxa that are unusual for what the sample declares."""

import streamlit as st

from pollenlab.honey import Assessment, DeclarationCheck, DetailKey, Sample, SampleComparison
from pollenlab.system import Role
from pollenlab_dashboard.components.tables import show_table
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors, queue_success, show_errors
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab

_ENTRY_HINTS = {
    DetailKey.ORIGIN: ' Enter it in the "Report" tab.',
    DetailKey.DECLARED_TYPE: " Choose it at the top of the page.",
}


def show_comparison_tab(sample: Sample, assessment: Assessment) -> None:
    """Compare the count in `assessment` with the laboratory's other samples."""
    with show_errors():
        with st.spinner("Reading the other samples", show_time=True):
            comparison = get_lab().compare_sample(sample.name, manual=assessment.audit is None)
        left, right = st.columns([3, 2], gap="large")
        with left:
            _show_similar_samples(comparison)
        with right:
            for check in comparison.checks:
                _show_check(check)
    _show_replicate_form(sample, assessment)


def _show_similar_samples(comparison: SampleComparison) -> None:
    st.caption(comparison.describe_references())
    rows = [
        {
            "Most similar": row.sample,
            "Pollen in common": row.similarity,
            "Date": row.date,
            "Origin": row.origin,
            "Type": row.declared_type,
            "Differs most in": row.largest_difference,
        }
        for row in comparison.similar
    ]
    if rows:
        show_table(rows, percent_columns=("Pollen in common",))


def _show_check(check: DeclarationCheck) -> None:
    hint = "" if check.value else _ENTRY_HINTS[DetailKey(check.detail)]
    show_message = st.warning if check.unusual else st.info
    show_message(escape_markdown(check.describe_result() + hint))
    rows = [
        {
            "Taxon": row.taxon,
            "Share": row.share,
            "Usual range": f"{row.usual_low:.1%} to {row.usual_high:.1%}",
            "Found in": f"{row.found_in} of {row.references}",
        }
        for row in check.unusual
    ]
    if rows:
        show_table(rows, percent_columns=("Share",))


def _show_replicate_form(sample: Sample, assessment: Assessment) -> None:
    stored_text = assessment.details.get(DetailKey.REPLICATE_GROUP, "")
    key = f"replicate-group-{sample.id}={stored_text}"

    def save_group() -> None:
        with queue_errors():
            sample.describe({DetailKey.REPLICATE_GROUP: st.session_state[key]}, previous=assessment)
            queue_success("Saved.")

    with (
        st.expander("Is this one of several slides of one honey?"),
        st.form("replicates", border=False),
    ):
        st.text_input("Replicate group", stored_text, key=key)
        st.caption(
            "Give each slide's sample the same text. They are then not compared with each other, "
            "and the season's table computes the repeatability from them."
        )
        st.form_submit_button("Save the group", on_click=save_group, **require_role(Role.ANALYZE))
