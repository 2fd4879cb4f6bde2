"""Both verdicts of a sample that has images and a manual count, and the choice between them."""

from collections.abc import Mapping

import streamlit as st

from pollenlab.honey import Assessment, CountSource, DetailKey
from pollenlab_dashboard.escaping import escape_markdown

_LABELS: dict[CountSource, str] = {"images": "Count from images", "manual": "Manual count"}
_LISTED_OUTCOMES = ("pass", "inconclusive", "fail")
_MAX_LISTED_RULE_COUNT = 2


def select_assessment(
    assessments: Mapping[CountSource, Assessment], titles: Mapping[str, str]
) -> Assessment:
    """Show each count with its verdicts, and return the chosen one. A single one shows nothing."""
    if len(assessments) == 1:
        return next(iter(assessments.values()))
    by_label = {_LABELS[source]: assessment for source, assessment in assessments.items()}
    label = st.radio(
        "This sample has two counts. Choose the one to show and sign.",
        list(by_label),
        captions=[_format_outcomes(assessment, titles) for assessment in by_label.values()],
        horizontal=True,
        key="count",
        bind="query-params",
    )
    return by_label[label]


def _format_outcomes(assessment: Assessment, titles: Mapping[str, str]) -> str:
    """Return the grain count and the declared type's verdict, or else a summary of all verdicts."""
    parts = [f"{assessment.grains} grains"]
    declared_type = assessment.details.get(DetailKey.DECLARED_TYPE, "")
    if outcome := assessment.get_outcomes().get(declared_type):
        return f"{parts[0]} · **{outcome}:** {escape_markdown(titles[declared_type])}"
    for outcome in _LISTED_OUTCOMES:
        rules = [titles[v.rule] for v in assessment.verdicts if v.verdict == outcome]
        if len(rules) > _MAX_LISTED_RULE_COUNT:
            parts.append(f"**{outcome}:** {len(rules)} rules")
        elif rules:
            parts.append(f"**{outcome}:** {escape_markdown(', '.join(rules))}")
    return " · ".join(parts)
