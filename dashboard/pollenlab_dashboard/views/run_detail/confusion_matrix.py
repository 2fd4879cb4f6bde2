"""The "Confusion matrix" tab: the matrix, and the grains of the selected cell."""

import streamlit as st

from pollenlab.evaluation import (
    Predictions,
    Scores,
    list_confusion_cells,
    list_most_confused_classes,
    plot_confusion_matrix,
)
from pollenlab.tracking import RunSummary
from pollenlab_dashboard.components.figures import get_clicked_point, show_figure
from pollenlab_dashboard.components.query_params import remove_query_params, select_by_id
from pollenlab_dashboard.views.run_detail.error_gallery import GRAIN_PARAMETER, show_cell_grains
from pollenlab_dashboard.views.run_detail.grain_detail import show_grain_detail

CELL_PARAMETER = "cell"
"""The query parameter that stores the selected cell, as "row-column"."""

_CHART_KEY = "confusion"
_MAX_COMPACT_CLASS_COUNT = 20


def show_confusion_tab(run: RunSummary, predictions: Predictions, scores: Scores) -> None:
    """Show the matrix. With many classes, it starts with those that have the most errors."""
    classes = scores.classes
    has_many_classes = len(classes) > _MAX_COMPACT_CLASS_COUNT
    caption, class_subset = "Click a cell to see its grains.", []
    if has_many_classes and st.toggle(
        f"Show all {len(classes)} classes", key="all", bind="query-params"
    ):
        matrix_area, grain_area = st.container(), st.container()
    else:
        matrix_area, grain_area = st.columns([4, 3], gap="large")
        if has_many_classes:
            class_subset = list_most_confused_classes(scores, _MAX_COMPACT_CLASS_COUNT)
            caption = f"The {len(class_subset)} classes with the most errors. {caption}"
    cells = {
        f"{classes.index(cell.label)}-{classes.index(cell.predicted_label)}": cell
        for cell in list_confusion_cells(scores)
    }
    with matrix_area:
        st.caption(caption)
        rows = [
            {
                "True label": cell.label,
                "Predicted": cell.predicted_label,
                "Grains": cell.grain_count,
            }
            for cell in cells.values()
        ]
        figure = plot_confusion_matrix(scores, class_subset)
        show_figure(
            figure, _CHART_KEY, rows, on_select=_select_clicked_cell, selection_mode="points"
        )
    with grain_area:
        options = {
            cell_id: f"{cell.label} predicted as {cell.predicted_label} ({cell.grain_count})"
            for cell_id, cell in cells.items()
        }
        cell_id = select_by_id("Cell", CELL_PARAMETER, options, on_select=_select_cell)
        selection = show_cell_grains(run, predictions, cells[cell_id])
    if selection:
        show_grain_detail(run, *selection, is_perturbed=bool(predictions.is_perturbed.any()))


def _select_clicked_cell() -> None:
    if point := get_clicked_point(_CHART_KEY):
        _select_cell(f"{point[0]}-{point[1]}")


def _select_cell(cell_id: str) -> None:
    remove_query_params(GRAIN_PARAMETER)
    st.query_params[CELL_PARAMETER] = cell_id
