"""The "Season" page: all samples of a period as one table, and the accuracy of the model."""

from functools import partial

import streamlit as st

from pollenlab.honey import ACCURACY_DEFINITIONS, SEASON_FILE_NAMES, Season
from pollenlab_dashboard.components.tables import show_table
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.session import get_lab

_ACCURACY_COLUMNS = ("Bias (95% interval)", "Repeatability SD", "Split-half SD")
_PREVIEW_COLUMNS = ("sample", "date", "count", "origin", "declared_type", "grains", "report")


def show_season_page() -> None:
    """Show the period's inputs, the downloads, the accuracy and the samples."""
    st.title(PageTitle.SEASON)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    since, until = (
        controls.text_input(
            label, key=key, placeholder="Year or YYYY-MM-DD", width=180, bind="query-params"
        )
        for key, label in (("since", "Analysed from"), ("until", "Until"))
    )
    with st.spinner("Reading the samples", show_time=True):
        season = get_lab().season(since.strip(), until.strip())
    if not season.samples:
        st.info("No sample was analysed in this period.")
        show_page_link(PageTitle.HONEY, "Test a sample")
        return
    for file_name in SEASON_FILE_NAMES:
        controls.download_button(
            file_name,
            partial(season.encode_file, file_name),
            file_name,
            icon=":material/download:",
            on_click="ignore",
        )
    st.caption(season.describe_samples())
    if season.accuracy:
        _show_accuracy(season)
    st.subheader("Samples")
    st.caption("The files also hold every detail, measurement and taxon.")
    indices = {
        name: season.columns.index(name) for name in _PREVIEW_COLUMNS if name in season.columns
    }
    show_table(
        [
            {name.replace("_", " ").capitalize(): row[index] for name, index in indices.items()}
            for row in season.rows
        ]
    )


def _show_accuracy(season: Season) -> None:
    st.subheader("The model against the manual counts")
    st.caption("In percentage points of all pollen. SD is the standard deviation.")
    rows = [
        {
            "Count": row.method,
            "Taxon": row.taxon,
            **dict(zip(_ACCURACY_COLUMNS, row.format_figures(), strict=True)),
        }
        for row in season.accuracy
    ]
    show_table(rows, max_visible_rows=6)
    with st.expander("How each figure is computed (ISO 5725)"):
        for name, text in ACCURACY_DEFINITIONS.items():
            st.markdown(f"`{name}`: {escape_markdown(text)}")
