"""The layout of the "Honey" page. `?sample=NAME` selects a sample."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pollenlab.honey import (
    Assessment,
    RulesError,
    SampleSnapshot,
    assess_sources,
    describe_upload_effects,
    format_duplicate_warnings,
)
from pollenlab_dashboard.components.tabs import show_lazy_tabs
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.honey.count_sources import select_assessment
from pollenlab_dashboard.views.honey.declared_type import show_declared_type
from pollenlab_dashboard.views.honey.fields import show_fields_tab
from pollenlab_dashboard.views.honey.history import show_archive_button, show_history_tab
from pollenlab_dashboard.views.honey.overview import show_sample_overview
from pollenlab_dashboard.views.honey.quantitative import show_quantitative_tab
from pollenlab_dashboard.views.honey.report import show_report_tab, show_signed_reports
from pollenlab_dashboard.views.honey.review import show_review_tab
from pollenlab_dashboard.views.honey.similar_samples import show_comparison_tab
from pollenlab_dashboard.views.honey.taxonomy import show_rules_error, show_taxonomy_tab
from pollenlab_dashboard.views.honey.upload import show_upload_form
from pollenlab_dashboard.views.honey.verdicts import show_counts, show_spectrum_tab


def show_honey_page() -> None:
    """Show the sample that the URL names, or else the overview of all samples."""
    if name := st.query_params.get("sample"):
        _show_sample(name)
    else:
        show_sample_overview()


def _show_sample(name: str) -> None:
    title_column, type_column, link_column = st.columns([4, 3, 1], vertical_alignment="center")
    with link_column:
        show_page_link(PageTitle.HONEY, "← All samples")
    sample = get_lab().sample(name)
    title_column.title(escape_markdown(sample.name), anchor=False)
    try:
        snapshot = sample.load_snapshot()
    except RulesError as error:
        show_rules_error(sample, error)
        show_signed_reports(sample.reports())
        return
    assessments, titles = assess_sources(snapshot), snapshot.rule_catalog.list_type_titles()
    with st.container():  # A single element, so that the tabs below keep their position.
        if snapshot.sample.is_archived:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.badge("This sample is archived", color="orange")
                show_archive_button(sample, "Restore the sample", is_archived=False)
        is_image_tab = (
            st.query_params.get("tab") in ("Review", "Fields") and "images" in assessments
        )
        assessment = (
            assessments["images"] if is_image_tab else select_assessment(assessments, titles)
        )
        for warning in format_duplicate_warnings(snapshot):
            st.warning(warning)
    with type_column:
        show_declared_type(sample, assessment, titles)
    tabs: dict[str, Callable[[], None]] = {
        "Spectrum": partial(show_spectrum_tab, assessment, titles)
    }
    if snapshot.inference_run:
        tabs["Review"] = partial(show_review_tab, sample)
    if snapshot.regions:
        tabs["Fields"] = partial(show_fields_tab, sample, snapshot, assessment)
    is_manual = assessment.audit is None
    tabs["Grains per 10 g"] = partial(show_quantitative_tab, sample, snapshot, is_manual)
    tabs["Compare"] = partial(show_comparison_tab, sample, assessment)
    tabs["Add data"] = partial(_show_upload_tab, snapshot)
    tabs["Rules and taxa"] = partial(show_taxonomy_tab, sample, snapshot, assessment)
    tabs["Report"] = partial(show_report_tab, sample, snapshot, assessment)
    tabs["History"] = partial(show_history_tab, sample, snapshot)
    # The review shows its own counts, since an answer does not rerun the page.
    for label in tabs.keys() - {"Review"}:
        tabs[label] = partial(_show_below_counts, assessment, tabs[label])
    show_lazy_tabs("tab", tabs)


def _show_below_counts(assessment: Assessment, show_content: Callable[[], None]) -> None:
    show_counts(assessment)
    show_content()


def _show_upload_tab(snapshot: SampleSnapshot) -> None:
    st.caption(describe_upload_effects(snapshot, get_lab().champion()))
    show_upload_form(snapshot.sample.name)
