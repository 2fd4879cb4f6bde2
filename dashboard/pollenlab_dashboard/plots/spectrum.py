"""The bar chart of a sample's pollen spectrum."""

import plotly.graph_objects as go

from pollenlab.evaluation import PLOT_COLORS, PLOT_MARGIN, escape_plot_label
from pollenlab.honey import Assessment


def plot_spectrum(assessment: Assessment) -> go.Figure:
    """Plot each taxon's share of all pollen grains with its interval. Unknown grains are grey."""
    rows = assessment.list_spectrum_rows()
    figure = go.Figure(
        go.Bar(
            x=[row.share for row in rows],
            y=[escape_plot_label(row.taxon) for row in rows],
            orientation="h",
            marker_color=[PLOT_COLORS[0]] * len(assessment.taxa) + ["grey"],
            error_x={
                "array": [row.high - row.share for row in rows],
                "arrayminus": [row.share - row.low for row in rows],
                "color": PLOT_COLORS[1],
            },
            hovertemplate="%{y}: %{x:.1%}<extra></extra>",
        )
    )
    figure.update_xaxes(title="Share of all grains, with 95% interval", tickformat=".0%")
    figure.update_yaxes(type="category", autorange="reversed", dtick=1)
    return figure.update_layout(height=110 + 30 * len(rows), margin=PLOT_MARGIN)
