"""The "Overview" tab: a dataset's size, and its balance of taxa and slides."""

from collections import Counter

import streamlit as st

from pollenlab.catalog import DatasetSummary
from pollenlab_dashboard.components.dataset_selector import show_training_problem
from pollenlab_dashboard.components.tables import show_table
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.plots.dataset import plot_class_balance, plot_slide_balance
from pollenlab_dashboard.views.data.model_selector import show_training_link

_MAX_NOTE_COUNT = 20


def show_overview_tab(summary: DatasetSummary) -> None:
    """Show the counts, balance charts, notes and skipped files of a dataset."""
    inspection = summary.inspection
    counts = {
        "Stacks" if inspection.dimensions == 3 else "Images": f"{inspection.n:,}",
        "Taxa": len(inspection.classes),
        "Slides": len(inspection.slides) or "Unknown",
        "Duplicate groups": len(inspection.duplicates),
        "Skipped files": len(inspection.unreadable),
    }
    for column, (label, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(label, count, border=True)
    st.caption(escape_markdown(_format_properties(summary)))
    if summary.record.simulated:
        st.warning("These images are simulated. Scores on them do not apply to real pollen.")
    if inspection.problem:
        show_training_problem(summary)
    else:
        show_training_link(summary)
    left, right = st.columns(2, gap="large")
    left.subheader("Grains per taxon")
    left.plotly_chart(plot_class_balance(summary), key="class-balance")
    with right:
        _show_slide_balance(summary)
        _show_notes(summary.inspection.notes)
        _show_skipped_files(summary)


def _format_properties(summary: DatasetSummary) -> str:
    inspection = summary.inspection
    sizes, planes = inspection.sizes, inspection.planes
    parts = [f"Longer side {sizes['min']} to {sizes['max']} px, median {sizes['median']}"]
    if inspection.dimensions == 3:
        [(voxel_size, _)] = Counter(inspection.voxel_sizes).most_common(1)
        plane_range = " to ".join(map(str, sorted({planes["min"], planes["max"]})))
        parts += [f"{plane_range} planes", f"Most common voxel size in µm: {voxel_size}"]
    return " · ".join([*parts, f"Dataset revision {inspection.version[:6]}"])


def _show_slide_balance(summary: DatasetSummary) -> None:
    st.subheader("Slides per taxon")
    if not summary.inspection.slides:
        st.info(
            "The slides are unknown. Training and test grains may come from the same slide, so "
            "accuracy is probably too high. Add a slide column to labels.csv, or fill in "
            '"Slide" when you upload images.'
        )
        return
    st.plotly_chart(plot_slide_balance(summary), key="slide-balance")
    st.caption(
        "For a score on unseen slides, a taxon needs three: one each for training, validation and "
        "testing."
    )


def _show_notes(notes: list[str]) -> None:
    if not notes:
        return
    lines = notes[:_MAX_NOTE_COUNT]
    if omitted_count := len(notes) - len(lines):
        lines.append(f"And {omitted_count} more.")
    st.subheader("Notes")
    st.markdown("\n".join(f"- {escape_markdown(line)}" for line in lines))


def _show_skipped_files(summary: DatasetSummary) -> None:
    rows = [
        {"File": summary.format_file_name(skipped.file), "Reason": skipped.reason}
        for skipped in summary.inspection.unreadable
    ]
    if rows:
        st.subheader("Skipped files")
        show_table(rows)
