"""The selected runs. The URL stores them; the tables, the select box and the chart set them.

A request that the browser sends during a rerun, such as a poll, has the previous URL and the
previous widget values. So a new selection takes precedence over the URL until a request confirms
it, and the callbacks of replaced widgets are ignored.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum

import streamlit as st

from pollenlab.tracking import RunSummary
from pollenlab_dashboard.leaderboard.filters import Leaderboard

_QUERY_PARAMETER = "compare"
_PENDING_KEY = "pending-selection"
_MAX_SELECTION_COUNT = 6


class SelectionWidget(StrEnum):
    """A widget that shows the selection. The value is the session state key of its generation."""

    TABLE = "table-generation"
    SELECT_BOX = "select-box-generation"


def get_selected_references() -> list[str]:
    """Return the `reference` of each selected run, in the order of selection."""
    url_references = st.query_params.get_all(_QUERY_PARAMETER)
    return _normalize_selection(st.session_state.get(_PENDING_KEY, url_references))


def get_generation(widget: SelectionWidget) -> int:
    """Return a counter for the key of `widget`, which increases when another widget selects."""
    return int(st.session_state.get(widget.value, 0))


def store_selection(references: Iterable[str], source: SelectionWidget | None = None) -> None:
    """Replace the selection, and recreate every widget except `source` to show it."""
    st.session_state[_PENDING_KEY] = _normalize_selection(references)
    for widget in SelectionWidget:
        if widget != source:
            st.session_state[widget.value] = get_generation(widget) + 1


def confirm_pending_selection() -> None:
    """Make the URL authoritative again if the request's URL contains the pending selection."""
    if st.session_state.get(_PENDING_KEY) == st.query_params.get_all(_QUERY_PARAMETER):
        del st.session_state[_PENDING_KEY]


def write_pending_selection() -> None:
    """Write a pending selection to the URL. Call this after `confirm_pending_selection`."""
    if _PENDING_KEY in st.session_state:
        st.query_params[_QUERY_PARAMETER] = st.session_state[_PENDING_KEY]


def store_table_selection(table_key: str, generation: int, row_references: Sequence[str]) -> None:
    """Apply the selected rows of one table. Runs that are not in that table stay selected."""
    if generation != get_generation(SelectionWidget.TABLE):
        return
    selected = [row_references[row] for row in st.session_state[table_key].selection.rows]
    retained = [
        reference
        for reference in get_selected_references()
        if reference in selected or reference not in row_references
    ]
    store_selection([*retained, *selected], SelectionWidget.TABLE)


def select_runs(leaderboard: Leaderboard) -> list[RunSummary]:
    """Show a select box of all runs, and return the selected ones."""
    runs = leaderboard.runs_by_reference
    references = [reference for reference in get_selected_references() if reference in runs]
    generation = get_generation(SelectionWidget.SELECT_BOX)
    key = f"select-compare-{generation}"
    st.session_state[key] = references

    def store_options() -> None:
        if generation == get_generation(SelectionWidget.SELECT_BOX):
            store_selection(st.session_state[key], SelectionWidget.SELECT_BOX)

    titles = {reference: run.title for reference, run in runs.items()}
    st.multiselect(
        "Runs to compare",
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        on_change=store_options,
        max_selections=_MAX_SELECTION_COUNT,
        placeholder="Select rows above, or type a name. Select one run to edit its note",
    )
    return [runs[reference] for reference in references]


def _normalize_selection(references: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(references))[:_MAX_SELECTION_COUNT]
