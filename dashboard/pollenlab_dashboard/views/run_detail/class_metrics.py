"""The "Class metrics" tab: the curves and scores of each class."""

import streamlit as st

from pollenlab.evaluation import (
    PLOT_COLORS,
    Predictions,
    Scores,
    compute_average_precision,
    plot_precision_recall_curves,
    plot_roc_curves,
)
from pollenlab_dashboard.components.figures import show_figure
from pollenlab_dashboard.components.tables import show_table, show_table_download

_ROC_HELP = "Grains found against false alarms, at every confidence threshold. AUC is the area."
_PRECISION_RECALL_HELP = "Precision at each share of grains found. AP is the average precision."


def show_class_metrics_tab(predictions: Predictions, scores: Scores) -> None:
    """Show ROC and precision-recall curves, and a table with the lowest F1 first."""
    if predictions.has_probabilities:
        _show_curves(predictions, scores)
    else:
        st.info("Hard voting gives no probabilities, so this run has no curves.")
    rows = [
        {
            "Class": row.taxon,
            "Grains": row.n,
            "Sensitivity": row.sensitivity,
            "Specificity": row.specificity,
            "Precision": row.precision,
            "F1": row.f1,
            "AUC": row.auc,
        }
        for row in sorted(scores.per_class, key=lambda row: row.f1)
    ]
    show_table(
        rows,
        percent_columns=("Sensitivity", "Specificity", "Precision", "F1"),
        max_visible_rows=12,
        column_config={"AUC": st.column_config.NumberColumn(format="%.3f")},
    )
    show_table_download(rows, "classes")


def _show_curves(predictions: Predictions, scores: Scores) -> None:
    aucs = {row.taxon: row.auc for row in scores.per_class if row.auc is not None}
    classes = sorted(aucs, key=aucs.__getitem__)
    default_classes = classes[: len(PLOT_COLORS)]
    class_column, zoom_column = st.columns([4, 1], vertical_alignment="bottom")
    is_zoomed = zoom_column.toggle("Zoom the ROC curves", key="zoom", bind="query-params")
    selected_classes = class_column.multiselect(
        "Classes, lowest AUC first",
        classes,
        key="classes",
        bind="query-params",
        placeholder=f"The {len(default_classes)} with the lowest AUC",
    )
    roc_curves, precision_curves = {}, {}
    for name in selected_classes or default_classes:
        roc_curves[f"{name} (AUC {aucs[name]:.3f})"] = predictions.compute_roc_curve(name)
        curve = predictions.compute_precision_recall_curve(name)
        precision_curves[f"{name} (AP {compute_average_precision(*curve):.3f})"] = curve
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("##### ROC", help=_ROC_HELP)
        show_figure(plot_roc_curves(roc_curves, is_zoomed), "roc")
    with right:
        st.markdown("##### Precision and recall", help=_PRECISION_RECALL_HELP)
        show_figure(plot_precision_recall_curves(precision_curves), "precision-recall")
