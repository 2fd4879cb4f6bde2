"""Split a list into pages."""

import math
from collections.abc import Callable, Sequence

import streamlit as st


def paginate_items[Item](
    items: Sequence[Item],
    page_size: int,
    key: str,
    *,
    initial_index: int | None = None,
    on_change: Callable[[], None] | None = None,
) -> Sequence[Item]:
    """Show a page selector if there are several pages, and return the current page's items.

    Args:
        items: All items.
        page_size: The number of items on a page.
        key: The widget key, and the query parameter that stores the page number.
        initial_index: The index of an item that the first page shown must contain. If it is
            given, the page number is not stored in the URL.
        on_change: Called when the user selects another page.
    """
    page_count = math.ceil(len(items) / page_size)
    if page_count <= 1:
        return items
    # When the list shrinks below the current page, Streamlit would jump to the first page.
    if st.session_state.get(key, 1) > page_count:
        st.session_state[key] = page_count
    page_number = st.pagination(
        page_count,
        default=1 + (initial_index or 0) // page_size,
        key=key,
        on_change=on_change,
        bind="query-params" if initial_index is None else None,
    )
    return items[(page_number - 1) * page_size : page_number * page_size]
