"""Select boxes whose value is stored in the URL."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st


def select_by_id(
    label: str,
    parameter: str,
    options: Mapping[str, str],
    *,
    selected_id: str | None = None,
    on_select: Callable[[str], None] | None = None,
) -> str:
    """Show a select box that stores an option's id in the URL, and return that id.

    A widget with `bind="query-params"` stores the option's label. A short id, as in `version=3`,
    can also be set by a link or by a click on a chart.

    Args:
        label: The widget's label.
        parameter: The name of the query parameter.
        options: Maps each id to its label. The first is the default.
        selected_id: Replaces the value of the query parameter.
        on_select: Replaces the writing of the query parameter, and receives the new id.
    """
    key = f"select-{parameter}"
    selected_id = selected_id or st.query_params.get(parameter)
    if selected_id is None or selected_id not in options:
        selected_id = next(iter(options))
    st.session_state[key] = selected_id

    def store_selection() -> None:
        if on_select:
            on_select(st.session_state[key])
        else:
            st.query_params[parameter] = st.session_state[key]

    st.selectbox(
        label, list(options), format_func=options.__getitem__, key=key, on_change=store_selection
    )
    return selected_id


def select_pinned_option(label: str, options: Sequence[str], key: str) -> str:
    """Show a select box that stores even its default, the first option, in the URL.

    Streamlit omits a default from the URL, but the first option changes as the list grows.
    """
    selected = st.session_state.get(key, st.query_params.get(key))
    st.session_state[key] = selected if selected in options else options[0]
    return st.selectbox(label, options, None, key=key, bind="query-params") or options[0]


def remove_query_params(*names: str) -> None:
    """Remove the query parameters `names` from the URL, if they are present."""
    for name in names:
        st.query_params.pop(name, None)
