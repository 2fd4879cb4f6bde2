"""The pagination component, in Streamlit's headless test runner."""

import pytest
from streamlit.testing.v1 import AppTest


def show_page(item_count, initial_index):
    import streamlit as st

    from pollenlab_dashboard.components.pagination import paginate_items

    st.text(list(paginate_items(range(item_count), 2, "page", initial_index=initial_index)))


@pytest.mark.parametrize(
    ("item_count", "initial_index", "page_number", "expected"),
    [
        (0, None, None, []),
        (5, None, None, [0, 1]),
        (5, None, 2, [2, 3]),
        (5, None, 9, [4]),
        (5, 3, None, [2, 3]),
    ],
)
def test_paginate_items(item_count, initial_index, page_number, expected):
    app = AppTest.from_function(show_page, args=(item_count, initial_index), default_timeout=60)
    if page_number:
        app.session_state["page"] = page_number
    assert app.run().text[0].value == str(expected)
