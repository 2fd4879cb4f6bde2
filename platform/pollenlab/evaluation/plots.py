"""Plotly figures of metrics. The Okabe-Ito colours are distinguishable with colour blindness."""

import html
from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.lib.stride_tricks import sliding_window_view

from pollenlab.array_types import FloatArray
from pollenlab.evaluation.metrics import ConfidenceBin, Scores

PLOT_COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
PLOT_MARGIN = {"l": 10, "r": 10, "t": 10, "b": 10}

_DASH_STYLES = ("solid", "dash", "dot")
_PLOT_HEIGHT = 440
_PERCENT_AXIS = {"range": [-0.02, 1.02], "tickformat": ".0%"}
_DIAGONAL = {"x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": "grey", "dash": "dot"}}
_CORRECT_COLOR_SCALE, _ERROR_COLOR_SCALE = ("#9ecae1", "#0072B2"), ("#fdb863", "#b34700")
_MAX_LARGE_CELL_CLASS_COUNT = 30
_DARK_CELL_FRACTION = 0.55

type _Curves = Mapping[str, tuple[FloatArray, FloatArray]]


def escape_plot_label(text: str) -> str:
    """Escape the HTML and TeX that Plotly would interpret in a label."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def get_line_style(index: int) -> dict[str, str]:
    """Return the colour and dash style of a trace. The dash changes when the colours repeat."""
    cycle, color_index = divmod(index, len(PLOT_COLORS))
    return {"color": PLOT_COLORS[color_index], "dash": _DASH_STYLES[cycle % len(_DASH_STYLES)]}


def make_error_bars(intervals: Sequence[tuple[float, float, float]]) -> dict[str, object]:
    """Return Plotly error bars from each point's lower limit, value and upper limit."""
    return {
        "array": [high - value for _, value, high in intervals],
        "arrayminus": [value - low for low, value, _ in intervals],
        "color": "rgba(128, 128, 128, 0.55)",
        "thickness": 1,
        "width": 0,
    }


def render_figure_html(figure: go.Figure) -> bytes:
    """Return a self-contained HTML page that shows `figure` offline."""
    styled_figure = go.Figure(figure).update_layout(template="plotly_white")
    return str(styled_figure.to_html(config={"displaylogo": False})).encode()


def plot_roc_curves(curves: _Curves, zoom_to_corner: bool = False) -> go.Figure:
    """Plot ROC curves.

    Args:
        curves: The false and true positive rates, by legend entry.
        zoom_to_corner: Whether to show only the top left, where good curves of many classes differ.
    """
    hover_template = "sensitivity %{y:.1%}, false positive rate %{x:.2%}"
    figure = _plot_curves(curves, hover_template, line_shape="linear", legend_x=0.98)
    figure.add_shape(type="line", **_DIAGONAL)
    figure.update_xaxes(title="False positive rate")
    if zoom_to_corner:
        figure.update_xaxes(range=[-0.001, 0.05], tickformat=".1~%")
        figure.update_yaxes(range=[0.5, 1.01])
    return figure.update_yaxes(title="Sensitivity")


def plot_precision_recall_curves(curves: _Curves) -> go.Figure:
    """Plot step curves from the recall and precision of each legend entry."""
    extended_curves = {
        name: (np.append(0, recall), np.append(precision[:1], precision))
        for name, (recall, precision) in curves.items()
    }
    hover_template = "recall %{x:.1%}, precision %{y:.1%}"
    figure = _plot_curves(extended_curves, hover_template, line_shape="vh", legend_x=0.03)
    figure.update_xaxes(title="Recall (sensitivity)")
    return figure.update_yaxes(title="Precision")


def plot_reliability(bins: Sequence[ConfidenceBin]) -> go.Figure:
    """Plot a reliability diagram: accuracy against confidence."""
    marker_sizes = [7 + 2 * np.log(row.grain_count) for row in bins]
    figure = go.Figure(
        go.Scatter(
            x=[row.confidence for row in bins],
            y=[row.accuracy for row in bins],
            mode="markers",
            marker={"color": PLOT_COLORS[0], "size": marker_sizes},
            error_y=make_error_bars([(row.low, row.accuracy, row.high) for row in bins]),
            customdata=[row.grain_count for row in bins],
            hovertemplate=(
                "%{customdata} grains, confidence %{x:.0%}, accuracy %{y:.0%}<extra></extra>"
            ),
        )
    )
    figure.add_shape(type="line", **_DIAGONAL)
    figure.update_xaxes(title="Confidence", **_PERCENT_AXIS)
    figure.update_yaxes(title="Accuracy", **_PERCENT_AXIS)
    return figure.update_layout(height=_PLOT_HEIGHT, margin=PLOT_MARGIN)


def plot_confusion_matrix(scores: Scores, class_names: Sequence[str] = ()) -> go.Figure:
    """Plot correct predictions in blue and errors in orange, so that a single error is visible.

    A click on a cell selects a point whose `customdata` are its row and column in the full matrix.

    Args:
        scores: Supplies the matrix.
        class_names: The classes to show, in order. Default: all.
    """
    class_indices = np.array([scores.classes.index(name) for name in class_names or scores.classes])
    class_count = len(class_indices)
    full_counts = np.array(scores.confusion)
    counts = full_counts[np.ix_(class_indices, class_indices)]
    fractions = counts / np.maximum(1, full_counts[class_indices].sum(axis=1, keepdims=True))
    labels = [escape_plot_label(scores.classes[index]) for index in class_indices]
    has_large_cells = class_count <= _MAX_LARGE_CELL_CLASS_COUNT
    figure = go.Figure()
    diagonal = np.eye(class_count, dtype=bool)
    for mask, color_scale in ((diagonal, _CORRECT_COLOR_SCALE), (~diagonal, _ERROR_COLOR_SCALE)):
        figure.add_heatmap(
            z=np.where(mask & (counts > 0), fractions, np.nan),
            hoverinfo="skip",
            colorscale=color_scale,
            zmin=0,
            zmax=1,
            showscale=False,
            xgap=1,
            ygap=1,
        )
    # Plotly cannot select cells of a heat map, so the counts are transparent points above it.
    cells = np.argwhere(counts)
    # A click selects the nearest point, so the empty cells around a count need points too.
    padded_mask = np.pad(counts > 0, 1)
    is_near_count = sliding_window_view(padded_mask, (3, 3)).any(axis=(2, 3))
    empty_rows, empty_columns = np.nonzero(is_near_count & (counts == 0))
    text_colors = [
        "white" if fractions[row, column] > _DARK_CELL_FRACTION else "black"
        for row, column in cells
    ]
    marker_size, font_size = (18, 12) if has_large_cells else (11, 9)
    marker = {"symbol": "square", "size": marker_size, "color": "rgba(0, 0, 0, 0)"}
    figure.add_scatter(
        x=empty_columns, y=empty_rows, mode="markers", marker=marker, hoverinfo="none"
    )
    figure.add_scatter(
        x=cells[:, 1],
        y=cells[:, 0],
        customdata=class_indices[cells].tolist(),
        mode="markers+text",
        marker=marker,
        text=[str(counts[row, column]) for row, column in cells],
        textfont={"color": text_colors, "size": font_size},
        hovertext=[
            f"{counts[row, column]} of {labels[row]} ({fractions[row, column]:.0%})"
            f"<br>predicted as {labels[column]}"
            for row, column in cells
        ],
        hoverinfo="text",
    )
    return _apply_matrix_layout(figure, labels, has_large_cells)


def _apply_matrix_layout(figure: go.Figure, labels: list[str], has_large_cells: bool) -> go.Figure:
    font_size, tick_angle, row_height = (12, -45, 22) if has_large_cells else (10, -90, 14)
    axis = {
        "tickvals": np.arange(len(labels)),
        "ticktext": labels,
        "tickfont": {"size": font_size},
        "zeroline": False,
        "showgrid": True,
        "gridcolor": "rgba(128, 128, 128, 0.15)",
    }
    axis_range = [-0.5, len(labels) - 0.5]
    figure.update_xaxes(title="Predicted", range=axis_range, tickangle=tick_angle, **axis)
    figure.update_yaxes(title="True label", range=axis_range[::-1], **axis)
    return figure.update_layout(
        height=max(_PLOT_HEIGHT, 170 + row_height * len(labels)),
        margin=PLOT_MARGIN,
        showlegend=False,
        hoverdistance=max(6, 260 // len(labels)),  # Pixels from a count to the edge of its cell.
    )


def _plot_curves(
    curves: _Curves, hover_template: str, line_shape: str, legend_x: float
) -> go.Figure:
    figure = go.Figure()
    for index, (name, (x, y)) in enumerate(curves.items()):
        figure.add_scatter(
            x=x,
            y=y,
            name=escape_plot_label(name),
            mode="lines",
            line=get_line_style(index) | {"shape": line_shape},
            hovertemplate=hover_template,
        )
    return figure.update_layout(
        xaxis=_PERCENT_AXIS,
        yaxis=_PERCENT_AXIS,
        height=_PLOT_HEIGHT,
        margin=PLOT_MARGIN,
        showlegend=True,
        legend={"x": legend_x, "y": 0.03, "xanchor": "auto", "yanchor": "bottom"},
    )
