"""The "Lineage and settings" tab."""

import streamlit as st

from pollenlab.tracking import RunDetails
from pollenlab_dashboard.components.run_metadata import show_lineage, show_note_form
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.escaping import escape_markdown


def show_metadata_tab(details: RunDetails) -> None:
    """Show the lineage, notes and settings of a run."""
    left, right = st.columns(2, gap="large")
    with left:
        show_lineage(details)
        for note in details.notes:
            st.caption(escape_markdown(note))
        show_note_form(details.run)
    if rows := [{"Setting": name, "Value": value} for name, value in details.run.settings.items()]:
        with right:
            show_table(rows, max_visible_rows=12)
            show_table_download(rows, "settings")
