"""The "Review" tab: the progress of the claim under test, above the queue, the audit or a grid."""

from collections.abc import Mapping

import streamlit as st

from pollenlab.honey import ReviewProgress, Sample, SampleSnapshot
from pollenlab_dashboard.assets import read_asset
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import show_queued_messages
from pollenlab_dashboard.views.honey.review_card import show_review_card, show_undo_button
from pollenlab_dashboard.views.honey.review_grid import show_grain_browser

_QUEUE, _AUDIT, _BROWSE = "Queue", "Audit", "Browse"
_NEXT_STEP = 'Check the boxes in the "Fields" tab, then sign in the "Report" tab.'
_MODE_HELP = (
    "**Queue:** the grains that settle the verdict fastest. **Audit:** a random sample, shown "
    "without its predictions, which measures the model's error. **Browse:** many grains at once."
)


def show_review_tab(sample: Sample) -> None:
    """Show the review. An answer reruns only this tab, and assesses only the claim under test."""
    st.components.v2.component("review_keys", js=read_asset("review_keys.js"))(key="review-keys")
    _show_review(sample)


@st.fragment
@show_queued_messages("review")
def _show_review(sample: Sample) -> None:
    snapshot = sample.load_snapshot()
    progress = snapshot.review_plan.progress
    mode_column, progress_column = st.columns([1, 3], vertical_alignment="center")
    mode = mode_column.segmented_control(
        "Grains to review",
        (_QUEUE, _AUDIT, _BROWSE),
        default=_QUEUE,
        required=True,
        key="mode",
        bind="query-params",
        help=_MODE_HELP,
    )
    with progress_column.container(gap=None, key="review-progress"):
        if mode == _AUDIT:
            _show_audit_progress(progress)
        else:
            _show_claim_progress(progress, snapshot.rule_catalog.list_type_titles())
        st.caption(_format_counts(snapshot))
    if mode == _BROWSE:
        show_grain_browser(sample, snapshot)
    elif mode == _AUDIT:
        _show_audit(sample, snapshot)
    else:
        _show_queue(sample, snapshot, progress)


def _show_claim_progress(progress: ReviewProgress, titles: Mapping[str, str]) -> None:
    st.markdown(escape_markdown(progress.describe_claim(titles)))
    st.markdown(f"**{escape_markdown(progress.describe_next_step())}**")


def _show_audit_progress(progress: ReviewProgress) -> None:
    st.progress(progress.audit_answers / max(1, progress.audit_size), progress.describe_audit())


def _format_counts(snapshot: SampleSnapshot) -> str:
    reviewed_count = snapshot.observations.is_reviewed.sum()
    parts = [f"{snapshot.review_plan.pollen_count} pollen grains", f"{reviewed_count} reviewed"]
    if snapshot.inference_run and snapshot.inference_run.is_simulated:
        parts.append(":orange-badge[trained on simulated images: not valid for real honey]")
    return " · ".join(parts)


def _show_audit(sample: Sample, snapshot: SampleSnapshot) -> None:
    if grains := snapshot.list_pending_audit_grains():
        show_review_card(sample, snapshot, grains[0])
        return
    # The errors are shown only now, since a running count would reveal each prediction.
    audit = snapshot.compute_assessment().audit
    errors = f" Wrong predictions: {audit.wrong} of {audit.named}." if audit and audit.named else ""
    next_step = (
        _NEXT_STEP if snapshot.review_plan.progress.is_settled else f'Go on with "{_QUEUE}".'
    )
    st.success(f"The audit is complete.{errors} {next_step}")
    show_undo_button(sample)


def _show_queue(sample: Sample, snapshot: SampleSnapshot, progress: ReviewProgress) -> None:
    grains, continue_key = snapshot.build_review_queue(1), f"continue-review-{sample.id}"
    if grains and (not progress.is_settled or st.session_state.get(continue_key)):
        show_review_card(sample, snapshot, grains[0])
        return
    if not grains:
        st.success(f"Every grain is reviewed. {_NEXT_STEP}")
    elif progress.outcome == "inconclusive" and snapshot.pending_audit_numbers:
        st.info(
            'Add images in the "Add data" tab, or choose "Audit" to check the model on random '
            'grains. An inconclusive result can also be signed, in the "Report" tab.'
        )
    else:
        st.success(f"No more answers are needed. {_NEXT_STEP}")
    with st.container(horizontal=True):
        show_undo_button(sample)
        st.button(
            "Review more grains",
            disabled=not grains,
            on_click=lambda: st.session_state.update({continue_key: True}),
        )
