"""A field image with the bounding boxes of its detected objects."""

import base64
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from pollenlab.evaluation import PLOT_COLORS, escape_plot_label
from pollenlab.honey import DEBRIS, UNKNOWN, SampleGrain, StoredField

_CLASSIFIED = "grain"
_LINE_STYLES = {
    _CLASSIFIED: {"color": PLOT_COLORS[0], "dash": "solid", "width": 2},
    UNKNOWN: {"color": PLOT_COLORS[1], "dash": "solid", "width": 2},
    DEBRIS: {"color": PLOT_COLORS[5], "dash": "dot", "width": 2},
}
_SHARED, _DRAFT = "belongs to another field", "unsaved part"
_OTHER_LINE_STYLES = {
    _SHARED: {"color": "gray", "dash": "dash", "width": 2},
    _DRAFT: {"color": PLOT_COLORS[2], "dash": "solid", "width": 3},
}
_REGION_MARGIN_FRACTION = 0.05


def plot_field_overlay(
    field: StoredField,
    grains: Sequence[SampleGrain],
    region_box: Sequence[int],
    shared_boxes: Sequence[Sequence[float]],
    draft_boxes: Sequence[Sequence[float]],
) -> go.Figure:
    """Plot `field` with those of `grains` that are in it, in the field's pixel coordinates.

    Each box has a point at its centre, whose `customdata` holds the grain's number.

    Args:
        field: The field.
        grains: The sample's objects.
        region_box: The part of the field to frame and zoom to.
        shared_boxes: Grains that belong to another field.
        draft_boxes: The unsaved parts of a clump.
    """
    grains_by_category: dict[str, list[SampleGrain]] = {name: [] for name in _LINE_STYLES}
    for grain in grains:
        if grain.field == field.id:
            category = grain.label if grain.label in _LINE_STYLES else _CLASSIFIED
            grains_by_category[category].append(grain)
    figure = go.Figure()
    for category, category_grains in grains_by_category.items():
        _add_boxes(figure, category, category_grains)
    for name, boxes in ((_SHARED, shared_boxes), (_DRAFT, draft_boxes)):
        if boxes:
            _add_outlines(figure, name, boxes, _OTHER_LINE_STYLES[name])
    x, y, width, height = region_box
    margin = 0.0
    if (width, height) != (field.width, field.height):
        margin = _REGION_MARGIN_FRACTION * max(width, height)
        figure.add_shape(type="rect", x0=x, y0=y, x1=x + width, y1=y + height, line_width=2)
    figure.add_layout_image(
        source="data:image/jpeg;base64," + base64.b64encode(field.jpeg).decode(),
        layer="below",
        sizing="stretch",
        xref="x",
        yref="y",
        x=0,
        y=0,
        sizex=field.width,
        sizey=field.height,
    )
    figure.update_xaxes(range=[x - margin, x + width + margin], visible=False, constrain="domain")
    figure.update_yaxes(
        range=[y + height + margin, y - margin], visible=False, scaleanchor="x", constrain="domain"
    )
    return figure.update_layout(
        height=470,
        margin={"l": 0, "r": 0, "t": 36, "b": 0},
        legend={"orientation": "h", "y": 1.01, "yanchor": "bottom"},
    )


def _add_outlines(
    figure: go.Figure, name: str, boxes: Sequence[Sequence[float]], line_style: Mapping[str, object]
) -> None:
    outline_x: list[float | None] = []
    outline_y: list[float | None] = []
    for x, y, width, height in boxes:  # None separates the outlines within one trace.
        outline_x += [x, x + width, x + width, x, x, None]
        outline_y += [y, y, y + height, y + height, y, None]
    figure.add_scatter(
        x=outline_x,
        y=outline_y,
        mode="lines",
        line=line_style,
        name=f"{name} ({len(boxes)})",
        hoverinfo="skip",
    )


def _add_boxes(figure: go.Figure, category: str, grains: Sequence[SampleGrain]) -> None:
    boxes = [grain.box for grain in grains if grain.box]
    _add_outlines(figure, category, boxes, _LINE_STYLES[category])
    figure.add_scatter(
        x=[x + width / 2 for x, _, width, _ in boxes],
        y=[y + height / 2 for _, y, _, height in boxes],
        customdata=[[grain.number] for grain in grains],
        hovertext=[escape_plot_label(f"{grain.number}: {grain.label}") for grain in grains],
        hoverinfo="text",
        mode="markers",
        marker={"color": _LINE_STYLES[category]["color"], "size": 7},
        showlegend=False,
    )
