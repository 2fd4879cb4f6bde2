"""Figures that compare runs."""

from collections.abc import Collection, Mapping, Sequence

import plotly.graph_objects as go

from pollenlab.evaluation import (
    PLOT_COLORS,
    PLOT_MARGIN,
    ClassChange,
    ScoreDifference,
    escape_plot_label,
    get_line_style,
    make_error_bars,
)
from pollenlab.tracking import RUN_KINDS, LearningCurve, RunSummary
from pollenlab_dashboard.plots.layout import LEGEND_ABOVE, MARKER_SYMBOLS

_MAX_ERROR_BAR_COUNT = 12
_MAX_LABELED_STEP_COUNT = 12
_MAX_CHANGED_CLASS_COUNT = 8
_VERDICT_COLORS = {"better": PLOT_COLORS[0], "worse": PLOT_COLORS[5], "unclear": "grey"}
_ZERO_LINE = {"zeroline": True, "zerolinecolor": "grey", "zerolinewidth": 1.5, "showgrid": True}


def plot_accuracy_and_transfer(
    runs: Sequence[RunSummary], selected_references: Collection[str] = ()
) -> go.Figure:
    """Plot transfer score against accuracy. A point's `customdata` holds its run's `reference`.

    With many runs, only the champion and the runs in `selected_references` have error bars.
    """
    scored_runs = [run for run in runs if "val_transfer" in run.metrics]

    def is_highlighted(run: RunSummary) -> bool:
        has_few_runs = len(scored_runs) <= _MAX_ERROR_BAR_COUNT
        return has_few_runs or run.champion or run.reference in selected_references

    figure = go.Figure()
    for kind, color, symbol in zip(RUN_KINDS, PLOT_COLORS, MARKER_SYMBOLS, strict=False):
        for has_error_bars in (False, True):  # The highlighted points are drawn on top.
            trace_runs = [
                run
                for run in scored_runs
                if run.kind == kind and is_highlighted(run) == has_error_bars
            ]
            if trace_runs:
                is_first_of_kind = all(trace.name != kind for trace in figure.data)
                trace = _build_run_trace(trace_runs, color, symbol, has_error_bars)
                figure.add_trace(trace.update(showlegend=is_first_of_kind))
    if champion := next((run for run in scored_runs if run.champion), None):
        x, y = champion.metrics["val_accuracy"], champion.metrics["val_transfer"]
        figure.add_annotation(x=x, y=y, text="champion", arrowcolor="grey", standoff=7, ax=-45)
    figure.update_xaxes(title="Validation accuracy", tickformat=".1~%", showgrid=True)
    figure.update_yaxes(title="Simulated transfer", tickformat=".1~%")
    return figure.update_layout(
        height=400, margin=PLOT_MARGIN, legend=LEGEND_ABOVE, showlegend=True
    )


def _build_run_trace(
    runs: Sequence[RunSummary], color: str, symbol: str, has_error_bars: bool
) -> go.Scatter:
    def build_error_bars(name: str) -> dict[str, object] | None:
        if not has_error_bars:
            return None
        return make_error_bars(
            [
                (run.metrics[f"{name}_low"], run.metrics[name], run.metrics[f"{name}_high"])
                for run in runs
            ]
        )

    size, opacity = (11, 1) if has_error_bars else (8, 0.75)
    return go.Scatter(
        x=[run.metrics["val_accuracy"] for run in runs],
        y=[run.metrics["val_transfer"] for run in runs],
        error_x=build_error_bars("val_accuracy"),
        error_y=build_error_bars("val_transfer"),
        name=runs[0].kind,
        legendgroup=runs[0].kind,
        mode="markers",
        marker={"color": color, "symbol": symbol, "size": size, "opacity": opacity},
        text=[escape_plot_label(run.title) for run in runs],
        customdata=[[run.reference] for run in runs],
        hovertemplate="%{text}<br>accuracy %{x:.1%}, simulated transfer %{y:.1%}<extra></extra>",
    )


def plot_learning_curves(
    curves: Mapping[str, LearningCurve], metric_label: str, run_titles: Sequence[str]
) -> go.Figure:
    """Plot one metric of several runs.

    Args:
        curves: The curve of each run, by run title.
        metric_label: The title of the y axis.
        run_titles: All runs on the page. A run's index sets its colour in every figure.
    """
    figure = go.Figure()
    for run_title, curve in curves.items():
        figure.add_scatter(
            x=curve.steps,
            y=curve.values,
            name=escape_plot_label(run_title),
            mode="lines+markers",
            line=get_line_style(run_titles.index(run_title)),
        )
    step_count = max((len(curve.steps) for curve in curves.values()), default=0)
    step_units = " or ".join(dict.fromkeys(curve.step_unit for curve in curves.values()))
    figure.update_xaxes(
        title=step_units, dtick=1 if step_count <= _MAX_LABELED_STEP_COUNT else None
    )
    figure.update_yaxes(title=escape_plot_label(metric_label))
    if "accuracy" in metric_label.lower():
        figure.update_yaxes(tickformat=".1~%", maxallowed=1.005)
    return figure.update_layout(
        height=320, margin=PLOT_MARGIN, legend=LEGEND_ABOVE, showlegend=True
    )


def plot_score_differences(differences: Mapping[str, ScoreDifference]) -> go.Figure:
    """Plot each of `differences`, by score name, with its confidence interval."""
    scores = list(differences.values())
    error_bars = make_error_bars([(score.low, score.difference, score.high) for score in scores])
    figure = go.Figure(
        go.Scatter(
            x=[score.difference for score in scores],
            y=[escape_plot_label(name) for name in differences],
            mode="markers",
            marker={"size": 12, "color": [_VERDICT_COLORS[score.verdict] for score in scores]},
            error_x=error_bars | {"thickness": 2, "width": 5},
            hovertemplate="%{y}: %{x:+.1%}<extra></extra>",
        )
    )
    magnitudes = [abs(bound) for score in scores for bound in (score.low, score.high)]
    axis_limit = 1.15 * max([0.01, *magnitudes])
    figure.update_xaxes(
        title="Difference, with 95% interval",
        tickformat="+.1~%",
        range=[-axis_limit, axis_limit],
        **_ZERO_LINE,
    )
    figure.update_yaxes(type="category", range=[len(scores) - 0.5, -0.5])
    return figure.update_layout(height=90 + 40 * len(scores), margin=PLOT_MARGIN)


def plot_class_changes(changes: Sequence[ClassChange]) -> go.Figure:
    """Plot the largest losses and gains in sensitivity. `changes` must be in ascending order."""
    losses = [change for change in changes if change.challenger < change.champion]
    gains = [change for change in changes if change.challenger > change.champion]
    largest = losses[:_MAX_CHANGED_CLASS_COUNT] + gains[-_MAX_CHANGED_CLASS_COUNT:]
    differences = [change.challenger - change.champion for change in largest]
    figure = go.Figure(
        go.Bar(
            x=differences,
            y=[escape_plot_label(change.taxon) for change in largest],
            orientation="h",
            marker_color=[_VERDICT_COLORS["better" if x > 0 else "worse"] for x in differences],
            customdata=[(change.champion, change.challenger) for change in largest],
            hovertemplate="%{y}: from %{customdata[0]:.0%} to %{customdata[1]:.0%}<extra></extra>",
        )
    )
    figure.update_xaxes(title="Change in sensitivity", tickformat="+.0%", **_ZERO_LINE)
    figure.update_yaxes(type="category", dtick=1)
    return figure.update_layout(height=100 + 22 * len(largest), margin=PLOT_MARGIN)
