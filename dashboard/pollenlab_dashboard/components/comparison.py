"""Show whether one run scores significantly higher than another."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.evaluation import MIN_GROUP_COUNT, ClassChange, Comparison, ScoreDifference
from pollenlab_dashboard.components.figures import show_figure
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.plots.runs import plot_class_changes, plot_score_differences
from pollenlab_dashboard.score_help import get_score_help

_VERDICT_BADGES = {
    "better": ":blue-badge[:material/arrow_upward: Significantly better]",
    "worse": ":orange-badge[:material/arrow_downward: Significantly worse]",
    "unclear": ":gray-badge[:material/equal: Not significant]",
}


def show_comparison(comparison: Comparison, changes: Sequence[ClassChange], key: str) -> None:
    """Show the score differences and the changes by class. `key` must be unique on the page."""
    left, right = st.columns(2, gap="large")
    differences = comparison.get_scores()
    with left:
        for title, difference in differences.items():
            text = escape_markdown(_format_difference(difference))
            st.markdown(
                f"{_VERDICT_BADGES[difference.verdict]} **{title}** {text}",
                help=get_score_help(title),
            )
            st.caption(escape_markdown(_format_evidence(difference)))
        show_figure(plot_score_differences(differences), f"difference-{key}")
        subset = "honey set" if comparison.on_honey else "validation"
        st.caption(
            f"Computed on the {subset} grains that both runs were scored on. A group is a slide, "
            "or else a grain and its duplicates. A difference is significant if its interval "
            "excludes zero. The score of the best of many runs is slightly too high."
        )
    with right:
        _show_class_changes(changes, comparison.grains, key)


def _format_difference(score: ScoreDifference) -> str:
    return (
        f"{score.challenger:.1%} versus {score.champion:.1%}: {100 * score.difference:+.1f} points "
        f"({100 * score.low:+.1f} to {100 * score.high:+.1f})"
    )


def _format_evidence(score: ScoreDifference) -> str:
    groups = "one group" if score.group_count == 1 else f"{score.group_count:,} groups"
    text = f"On {score.format_counts()} in {groups}, {score.format_p_value()}."
    if score.group_count < MIN_GROUP_COUNT:
        return f"{text} A significant difference needs at least {MIN_GROUP_COUNT} groups."
    return text


def _show_class_changes(changes: Sequence[ClassChange], grain_count: int, key: str) -> None:
    better_count = sum(change.challenger > change.champion for change in changes)
    worse_count = sum(change.challenger < change.champion for change in changes)
    equal_count = len(changes) - better_count - worse_count
    st.markdown(f"**By class** {better_count} better, {worse_count} worse, {equal_count} equal")
    st.caption(
        f"Sensitivity on the {grain_count:,} unperturbed grains that both runs were scored on.",
        help=get_score_help("Sensitivity"),
    )
    if better_count or worse_count:
        rows = [
            {
                "Class": change.taxon,
                "Grains": change.grain_count,
                "Before": change.champion,
                "After": change.challenger,
            }
            for change in changes
        ]
        show_figure(plot_class_changes(changes), f"class-changes-{key}", rows)
