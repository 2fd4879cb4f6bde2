"""The learning curves of one or more runs."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.tracking import RunSummary
from pollenlab_dashboard.components.figures import show_figure
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.plots.runs import plot_learning_curves
from pollenlab_dashboard.session import get_lab

_METRIC_LABELS = {
    "epoch_val_accuracy": "Validation accuracy",
    "epoch_val_loss": "Validation loss",
    "epoch_accuracy": "Training accuracy",
    "epoch_loss": "Training loss",
    "folds_clean": "Accuracy over completed folds",
    "folds_stress": "Perturbed accuracy over completed folds",
}


def show_learning_curves(runs: Sequence[RunSummary]) -> None:
    """Show one figure for each metric that any of `runs` logged per epoch or fold."""
    service = get_lab().run_service
    curves_by_run = {run.title: service.get_learning_curves(run.run_id) for run in runs}
    if missing_titles := [title for title, curves in curves_by_run.items() if not curves]:
        message = f"No epochs or folds were logged by {', '.join(missing_titles)}."
        st.caption(escape_markdown(message))
    logged_metrics = {metric for curves in curves_by_run.values() for metric in curves}
    metrics = [metric for metric in _METRIC_LABELS if metric in logged_metrics]
    for index, metric in enumerate(metrics):
        if index % 2 == 0:
            columns = st.columns(2, gap="large")
        metric_curves = {
            title: curves[metric] for title, curves in curves_by_run.items() if metric in curves
        }
        figure = plot_learning_curves(metric_curves, _METRIC_LABELS[metric], list(curves_by_run))
        with columns[index % 2]:
            show_figure(figure, f"learning-{metric}")
