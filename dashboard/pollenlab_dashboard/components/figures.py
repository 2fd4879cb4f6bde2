"""Show a Plotly figure with download buttons."""

from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from pollenlab.evaluation import render_figure_html
from pollenlab_dashboard.components.tables import Rows, show_download_button, show_table_download


def show_figure(figure: go.Figure, key: str, rows: Rows = (), **options: Any) -> None:
    """Show `figure`, with buttons that download it as HTML and its data as CSV.

    Args:
        figure: The figure.
        key: The widget key, and the stem of the downloaded files' names.
        rows: The data of the figure. If it is empty, there is no CSV download.
        **options: Passed to `st.plotly_chart`.
    """
    config = {"toImageButtonOptions": {"filename": key, "scale": 3}}
    st.plotly_chart(figure, key=key, config=config, **options)
    with st.container(horizontal=True, horizontal_alignment="right"):
        render_html = partial(render_figure_html, figure)
        show_download_button("Download figure", render_html, f"{key}.html", "text/html")
        if rows:
            show_table_download(rows, key)


def get_clicked_point(key: str) -> list[Any] | None:
    """Return the `customdata` of the point that is selected in the chart `key`, if any."""
    points = st.session_state[key].selection.points
    custom_data = points[0].get("customdata") if points else None
    return list(custom_data.values()) if isinstance(custom_data, dict) else custom_data
