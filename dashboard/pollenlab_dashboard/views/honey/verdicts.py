"""A sample's verdict summary, and its "Spectrum" tab."""

from collections.abc import Mapping

import streamlit as st

from pollenlab.honey import Assessment, DetailKey, Verdict
from pollenlab_dashboard.components.tables import show_table
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_interval
from pollenlab_dashboard.plots.spectrum import plot_spectrum

# In display order.
_OUTCOME_BADGES = {
    "pass": ":blue-badge[:material/check: pass]",
    "inconclusive": ":orange-badge[:material/help: inconclusive]",
    "not-assessed": ":gray-badge[not assessed]",
    "fail": ":gray-badge[:material/close: fail]",
}
_COUNTS_HELP = (
    "**Unknown** grains resemble no taxon of the model. **Nectariferous** grains are from plants "
    "that yield nectar, and most limits apply to their share. In brackets: 95% intervals."
)
_CARD_COUNT = 3
_MAX_UNRECOGNIZED_NAME_COUNT = 3


def show_counts(assessment: Assessment) -> None:
    """Show one line with the numbers of grains, and how they were counted."""
    st.caption(_format_counts(assessment), help=_COUNTS_HELP, width="content")


def show_verdict_summary(assessment: Assessment, titles: Mapping[str, str]) -> None:
    """Show warnings and the most relevant verdicts. `titles` has each rule's title by name."""
    with st.container():  # A single element, so that the cards below keep their position.
        _show_warnings(assessment)
    declared_type = assessment.details.get(DetailKey.DECLARED_TYPE)
    verdicts = sorted(
        (v for v in assessment.verdicts if _is_relevant(v, assessment)),
        key=lambda v: (v.rule != declared_type, _rank_outcome(v), -(v.share or 0) / (v.limit or 1)),
    )
    for index, (column, verdict) in enumerate(zip(st.columns(_CARD_COUNT), verdicts, strict=False)):
        with column.container(border=True, gap=None, key=f"verdict-{index}"):
            footnote = escape_markdown(_format_footnote(verdict))
            badge = " :gray-badge[declared]" if verdict.rule == declared_type else ""
            st.markdown(_format_verdict_title(verdict, titles) + badge, help=footnote or None)
            st.caption(_format_share_and_limit(verdict, assessment))
            st.caption(escape_markdown(verdict.describe_coverage()))


def _format_counts(assessment: Assessment) -> str:
    parts = [
        f"{assessment.grains} pollen grains",
        f"{assessment.unknown} unknown",
        f"{assessment.nectariferous} nectariferous",
    ]
    if assessment.audit:
        parts.append(f"{assessment.reviewed} reviewed")
    if field_audit := assessment.field_audit:
        parts.append(f"{field_audit.checked} of {field_audit.fields} fields checked")
    if assessment.version:
        parts.append(f"classified by version {assessment.version}")
    else:
        parts.append("classified by an exported model" if assessment.audit else "manual count")
    if assessment.simulated:
        parts.append(":orange-badge[trained on simulated images: not valid for real honey]")
    return " · ".join(parts)


def _show_warnings(assessment: Assessment) -> None:
    if assessment.signing_error:
        tab = "Fields" if assessment.needs_field_audit else "Review"
        st.warning(escape_markdown(f'{assessment.signing_error} Open the "{tab}" tab.'))
    elif assessment.field_audit and (notice := assessment.field_audit.describe_failure()):
        st.warning(notice)
    if assessment.audit and assessment.audit.corrected:
        st.warning(assessment.audit.describe_correction())
    if assessment.focus_warning:
        st.warning(assessment.focus_warning)
    if assessment.overlaps:
        st.info(escape_markdown(assessment.describe_overlaps()))
    if names := assessment.unrecognised[:_MAX_UNRECOGNIZED_NAME_COUNT]:
        messages = " ".join(name.format_message() for name in names)
        advice = 'Set a nectar status or add a synonym in the "Rules and taxa" tab.'
        st.warning(escape_markdown(f"{messages} {advice}"))


def show_spectrum_tab(assessment: Assessment, titles: Mapping[str, str]) -> None:
    """Show the spectrum as a chart and a table, beside every verdict and its reasons."""
    show_verdict_summary(assessment, titles)
    left, right = st.columns([3, 2], gap="large")
    with left:
        if assessment.spectrum_unverified:
            _show_unverified_counts(assessment)
        else:
            st.plotly_chart(plot_spectrum(assessment), key="chart")
            _show_spectrum_table(assessment)
        _show_count_comparison(assessment)
    with right:
        verdicts = sorted(assessment.verdicts, key=_rank_outcome)
        other_verdicts = [v for v in verdicts if not _is_relevant(v, assessment)]
        for verdict in verdicts:
            if verdict not in other_verdicts:
                _show_verdict(verdict, assessment, titles)
        if other_verdicts:
            with st.expander(f"Honey types that cannot be assessed: {len(other_verdicts)}"):
                for verdict in other_verdicts:
                    _show_verdict(verdict, assessment, titles)
        st.caption(
            "A verdict covers only the criteria listed as assessed. It is not a certificate."
        )


def _show_unverified_counts(assessment: Assessment) -> None:
    st.error(assessment.describe_unverified_spectrum())
    rows = assessment.list_spectrum_rows()
    show_table([{"Model label": row.taxon, "Unverified count": row.count} for row in rows])


def _show_spectrum_table(assessment: Assessment) -> None:
    rows = [
        {
            "Taxon": row.taxon,
            "Count": row.count,
            "Of all": row.share,
            "95% low": row.low,
            "95% high": row.high,
            "Of nectariferous": row.nectar_share,
            "Frequency class": "nectarless" if row.nectar == "no" else row.frequency_class,
        }
        for row in assessment.list_spectrum_rows()
    ]
    percent_columns = ("Of all", "95% low", "95% high", "Of nectariferous")
    show_table(rows, percent_columns=percent_columns, max_visible_rows=20)
    st.download_button(
        "Download CSV", assessment.csv(), "spectrum.csv", "text/csv", on_click="ignore"
    )


def _show_count_comparison(assessment: Assessment) -> None:
    if not assessment.comparison:
        return
    st.subheader("Manual count versus model")
    rows = [
        {"Taxon": row.taxon, "Manual": row.manual, "Model": row.model, "Agree": row.agree}
        for row in assessment.comparison
    ]
    agree_column = st.column_config.CheckboxColumn(
        help="Whether they agree within their intervals."
    )
    show_table(rows, percent_columns=("Manual", "Model"), column_config={"Agree": agree_column})


def _show_verdict(verdict: Verdict, assessment: Assessment, titles: Mapping[str, str]) -> None:
    sentences = [*verdict.reasons, verdict.describe_coverage(), _format_footnote(verdict)]
    with st.container(gap=None):
        share_text = _format_share_and_limit(verdict, assessment)
        st.markdown(f"{_format_verdict_title(verdict, titles)}  \n{share_text}")
        st.caption(escape_markdown(" ".join([*sentences, f"Source: {verdict.source}."])))


def _is_relevant(verdict: Verdict, assessment: Assessment) -> bool:
    """Return whether the verdict's taxon was counted, or its rule is the declared type."""
    declared_type = assessment.details.get(DetailKey.DECLARED_TYPE)
    return verdict.share is not None or verdict.rule == declared_type


def _rank_outcome(verdict: Verdict) -> int:
    return list(_OUTCOME_BADGES).index(verdict.verdict)


def _format_footnote(verdict: Verdict) -> str:
    return f"† Not verified: {'; '.join(verdict.unverified)}." if verdict.unverified else ""


def _format_verdict_title(verdict: Verdict, titles: Mapping[str, str]) -> str:
    footnote = " †" if verdict.unverified else ""
    title = escape_markdown(titles[verdict.rule])
    return f"{_OUTCOME_BADGES[verdict.verdict]}{footnote} **{title}**"


def _format_share_and_limit(verdict: Verdict, assessment: Assessment) -> str:
    if verdict.share is None or verdict.low is None or verdict.high is None:
        return ""
    share = format_interval(verdict.share, verdict.low, verdict.high)
    if assessment.spectrum_unverified:
        share = "share withheld"
    return escape_markdown(f"{verdict.taxon} {share}; limit: {verdict.wanted}")
