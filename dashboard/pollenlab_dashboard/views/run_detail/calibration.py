"""The "Calibration" tab: confidence versus accuracy."""

import streamlit as st

from pollenlab.evaluation import Predictions, Scores, plot_reliability
from pollenlab_dashboard.components.figures import show_figure
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.score_help import get_score_help


def show_calibration_tab(predictions: Predictions, scores: Scores) -> None:
    """Show the reliability diagram, its bins and the calibration error."""
    bins = predictions.compute_reliability_bins()
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_figure(plot_reliability(bins), "calibration")
    with right:
        st.metric(
            "Calibration error",
            f"{scores.calibration_error:.1%}",
            help=get_score_help("Calibration error"),
        )
        st.caption(
            "Below the dotted line the model is overconfident. Error bars are 95% intervals."
        )
        rows = [
            {"Confidence": row.confidence, "Accuracy": row.accuracy, "Grains": row.grain_count}
            for row in reversed(bins)
        ]
        show_table(rows, percent_columns=("Confidence", "Accuracy"), max_visible_rows=7)
        show_table_download(rows, "calibration")
