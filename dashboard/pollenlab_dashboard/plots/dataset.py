"""Figures of a dataset's class balance, slide balance and embeddings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import plotly.graph_objects as go

from pollenlab.analysis import EmbeddingProjection
from pollenlab.catalog import DatasetSummary
from pollenlab.evaluation import PLOT_COLORS, PLOT_MARGIN, escape_plot_label
from pollenlab_dashboard.plots.layout import LEGEND_ABOVE, MARKER_SYMBOLS

_SUBSET_LABELS = {"train": "Training", "val": "Validation", "test": "Test"}
_SLIDE_COLORS = (PLOT_COLORS[0], PLOT_COLORS[4])
_MAX_LEGEND_ENTRIES = 12
_MAX_TALL_BAR_COUNT = 20
_DENSE_POINT_COUNT = 500


def plot_class_balance(summary: DatasetSummary) -> go.Figure:
    """Plot the grain count of each class by subset. The smallest class is at the top."""
    inspection, taxa = summary.inspection, _sort_classes_by_size(summary)
    if inspection.split:
        counts_by_label = {
            label: [inspection.split.get(taxon, {}).get(subset, 0) for taxon in taxa]
            for subset, label in _SUBSET_LABELS.items()
        }
    else:
        counts_by_label = {"Images": [inspection.classes[taxon] for taxon in taxa]}
    figure = go.Figure()
    for color, (label, counts) in zip(PLOT_COLORS, counts_by_label.items(), strict=False):
        figure.add_bar(
            x=counts,
            y=[escape_plot_label(taxon) for taxon in taxa],
            name=label,
            orientation="h",
            marker_color=color,
            hovertemplate="%{y}: %{x}",
        )
    figure.update_xaxes(title="Distinct grains" if inspection.split else "Images", showgrid=True)
    figure.update_yaxes(type="category", autorange="reversed", dtick=1)
    return figure.update_layout(
        barmode="stack",
        height=_compute_height(len(taxa)),
        margin=PLOT_MARGIN,
        legend=LEGEND_ABOVE | {"traceorder": "normal"},
    )


def plot_slide_balance(summary: DatasetSummary) -> go.Figure:
    """Plot a bar for each class, ordered as in `plot_class_balance`, with a segment per slide."""
    taxa = _sort_classes_by_size(summary)
    segments = summary.slide_counts.most_common()
    segment_counts, colors = Counter[str](), []
    for (taxon, _), _ in segments:
        colors.append(_SLIDE_COLORS[segment_counts[taxon] % len(_SLIDE_COLORS)])
        segment_counts[taxon] += 1
    figure = go.Figure(
        go.Bar(
            x=[image_count for _, image_count in segments],
            y=[escape_plot_label(taxon) for (taxon, _), _ in segments],
            customdata=[escape_plot_label(slide) for (_, slide), _ in segments],
            orientation="h",
            marker_color=colors,
            hovertemplate="%{y}: %{x} on slide %{customdata}<extra></extra>",
        )
    )
    figure.update_xaxes(title="Images (one segment per slide)", showgrid=True)
    labels = [escape_plot_label(taxon) for taxon in taxa]
    figure.update_yaxes(type="category", categoryarray=labels, autorange="reversed", dtick=1)
    return figure.update_layout(height=_compute_height(len(taxa)), margin=PLOT_MARGIN | {"t": 40})


def plot_embedding_projection(
    projection: EmbeddingProjection,
    group_by: Literal["label", "slide"] = "label",
    highlighted_groups: Sequence[str] = (),
) -> go.Figure:
    """Plot one point per grain. Its `customdata` starts with the index in `projection.grains`.

    Args:
        projection: The grains and their 2D coordinates.
        group_by: The grain attribute that determines a point's colour and symbol.
        highlighted_groups: If given, all other groups are grey.
    """
    groups = np.array([getattr(grain, group_by) or "none" for grain in projection.grains])
    names = list(highlighted_groups) or sorted(set(groups))
    marker_size = 9 if len(groups) < _DENSE_POINT_COUNT else 6
    figure = go.Figure()

    def add_group(name: str, indices: Sequence[int], marker: Mapping[str, str]) -> None:
        if not indices:
            return
        grains = [projection.grains[index] for index in indices]
        figure.add_scatter(
            x=projection.points[indices, 0],
            y=projection.points[indices, 1],
            name=escape_plot_label(name),
            mode="markers",
            marker={**marker, "size": marker_size},
            customdata=[
                [index, escape_plot_label(grain.label), escape_plot_label(grain.path.name)]
                for index, grain in zip(indices, grains, strict=True)
            ],
            hovertemplate="%{customdata[1]}<br>%{customdata[2]}<extra></extra>",
        )

    other_indices = np.flatnonzero(~np.isin(groups, names)).tolist()
    add_group("Others", other_indices, {"color": "rgba(128, 128, 128, 0.3)"})
    for index, name in enumerate(names):
        # Six colours and seven symbols give 42 distinct combinations.
        color = PLOT_COLORS[index % len(PLOT_COLORS)]
        symbol = MARKER_SYMBOLS[index % len(MARKER_SYMBOLS)]
        add_group(name, np.flatnonzero(groups == name).tolist(), {"color": color, "symbol": symbol})
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    return figure.update_layout(
        height=560,
        margin=PLOT_MARGIN,
        legend={"orientation": "h", "y": 0, "yanchor": "top"},
        showlegend=len(names) <= _MAX_LEGEND_ENTRIES,
    )


def _sort_classes_by_size(summary: DatasetSummary) -> list[str]:
    image_counts = summary.inspection.classes
    return sorted(image_counts, key=image_counts.__getitem__)


def _compute_height(bar_count: int) -> int:
    bar_height = 30 if bar_count <= _MAX_TALL_BAR_COUNT else 18
    return 120 + bar_height * bar_count
