"""The "Label issues" tab: grains whose label differs from a model's held-out prediction."""

import streamlit as st

from pollenlab.analysis import LabelIssue, LabelIssueReport
from pollenlab.catalog import DatasetSummary
from pollenlab.system import Role
from pollenlab_dashboard.components.image_grid import show_image_grid
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.data.model_selector import (
    select_model_version,
    show_missing_model_notice,
)
from pollenlab_dashboard.views.data.relabeling import relabel_grain

_PAGE_SIZE = 6
_IMAGE_WIDTH = 150


def show_label_issues_tab(summary: DatasetSummary) -> None:
    """Show one card for each grain that is probably mislabelled."""
    if not (models := get_lab().analysis_service.list_dataset_models(summary)):
        show_missing_model_notice(summary, "A trained model can find labels that look wrong.")
        return
    left, right = st.columns([1, 2], vertical_alignment="bottom")
    with left:
        version = select_model_version(models)
    report = _find_label_issues(summary.inspection.version, summary.record.name, version, summary)
    if not report.issues:
        st.success(f"The model agrees with all {report.checked_count:,} labels that it checked.")
        return
    right.markdown(
        f"The model disagrees with **{len(report.issues):,}** of {report.checked_count:,} labels. "
        "Each grain was predicted while it was not in the training set. The most likely label "
        "errors come first; many of the others are errors of the model."
    )
    columns = st.columns(2)
    for index, issue in enumerate(paginate_items(report.issues, _PAGE_SIZE, "issues-page")):
        with columns[index % 2].container(border=True, gap="xsmall"):
            _show_issue(summary, issue)
    caption = "Correcting only the labels that a model disagrees with inflates its score."
    if not summary.record.uploaded:
        caption = f"To correct a label, move the file or edit its table row. {caption}"
    st.caption(caption)


def _show_issue(summary: DatasetSummary, issue: LabelIssue) -> None:
    grain, predicted_label = issue.grain, escape_markdown(issue.predicted_label)
    confidence = "over 99%" if issue.confidence > 0.99 else f"{issue.confidence:.0%}"
    label = escape_markdown(grain.label)
    st.markdown(f"Labelled **{label}**, predicted **{predicted_label}** ({confidence})")
    examples = [example for example in (issue.label_example, issue.predicted_example) if example]
    captions = ["This grain", *(example.label for example in examples)]
    show_image_grid([grain, *examples], captions, _IMAGE_WIDTH)
    caption = summary.format_file_name(grain.path)
    if neighbors := issue.neighbor_labels:
        same_label_count = neighbors.count(grain.label)
        caption += (
            f" · {same_label_count} of its {len(neighbors)} nearest neighbours have its label"
        )
    st.caption(escape_markdown(caption))
    if not summary.record.uploaded:
        return
    # The next issue moves to this position. Without the popover, a second click would change it.
    with st.popover("Change", key=f"correct-{grain.id}"):
        st.button(
            f"Relabel as {predicted_label}",
            f"relabel-{grain.id}",
            on_click=relabel_grain,
            args=(summary, grain, issue.predicted_label),
            **require_role(Role.TRAIN),
        )
        st.button(
            "Exclude",
            f"exclude-{grain.id}",
            on_click=relabel_grain,
            args=(summary, grain, None),
            **require_role(Role.TRAIN),
        )


@st.cache_resource(max_entries=6, show_spinner="Comparing labels with predictions")
def _find_label_issues(
    dataset_version: str, dataset_name: str, model_version: int, _summary: DatasetSummary
) -> LabelIssueReport:
    return get_lab().analysis_service.find_label_issues(_summary, model_version)
