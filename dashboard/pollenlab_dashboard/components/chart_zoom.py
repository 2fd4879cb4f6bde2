"""Keep a Plotly chart's zoom when its figure changes, which makes Streamlit replace the chart."""

import plotly.graph_objects as go
import streamlit as st

from pollenlab_dashboard.assets import read_asset

_TRACKER_KEY = "zoom-tracker"
_APPLIED_KEY = "applied-zoom"


def restore_zoom(figure: go.Figure, view_id: str, chart_key: str) -> None:
    """Give `figure` the axis ranges that the user last chose for this view.

    Args:
        figure: The figure, with its default ranges.
        view_id: Identifies what is shown. Another view starts with the default ranges.
        chart_key: The chart's key, which must change whenever its data does. The ranges change
            only with it, because any change of the figure clears the chart's selection.
    """
    chart_id, zoom = st.session_state.get(_APPLIED_KEY, (None, None))
    if chart_id != (view_id, chart_key):
        zoom = st.session_state.get(_TRACKER_KEY, {}).get("zoom")
        st.session_state[_APPLIED_KEY] = (view_id, chart_key), zoom
    figure.update_layout(meta=view_id)
    if zoom and zoom["view"] == view_id:
        figure.update_layout(xaxis_range=zoom["x"], yaxis_range=zoom["y"])
    _mount_zoom_tracker(view_id)


@st.fragment
def _mount_zoom_tracker(view_id: str) -> None:
    """Receive the ranges in a fragment, so that zooming does not rerun the page."""
    tracker = st.components.v2.component("chart_zoom", js=read_asset("chart_zoom.js"))
    tracker(key=_TRACKER_KEY, data=view_id, on_zoom_change=lambda: None)
