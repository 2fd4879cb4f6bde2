"""Tabs whose content is computed only while they are open."""

from collections.abc import Callable, Mapping

import streamlit as st


def show_lazy_tabs[**Parameters](
    key: str,
    contents: Mapping[str, Callable[Parameters, None]],
    *args: Parameters.args,
    **kwargs: Parameters.kwargs,
) -> None:
    """Show a tab bar and the content of the open tab.

    Args:
        key: The query parameter that stores the label of the open tab.
        contents: Maps each tab's label to the function that shows its content.
        *args: Passed to that function.
        **kwargs: Passed to that function.
    """
    tabs = st.tabs(list(contents), key=key, bind="query-params")
    for tab, show_content in zip(tabs, contents.values(), strict=True):
        if tab.open:
            with tab:
                show_content(*args, **kwargs)
