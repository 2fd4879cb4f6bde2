"""Make a key that is pressed twice act once. repeated_clicks.js does that for the mouse."""

import time
from collections.abc import Callable
from functools import wraps

import streamlit as st

DOUBLE_CLICK_SECONDS = 0.5


def ignore_second_click[**Parameters](
    callback: Callable[Parameters, None],
) -> Callable[Parameters, None]:
    """Return `callback`, skipped for `DOUBLE_CLICK_SECONDS` after the start of a finished call.

    The second press may reach the next grain's button, so the arguments do not show a repeat.
    """
    key = f"click-time-{callback.__name__}"

    @wraps(callback)
    def call_once(*args: Parameters.args, **kwargs: Parameters.kwargs) -> None:
        start_time, previous_time = time.monotonic(), st.session_state.get(key)
        if previous_time is None or start_time - previous_time >= DOUBLE_CLICK_SECONDS:
            callback(*args, **kwargs)
            # Stored last: the second press may interrupt the first call, and must then run.
            st.session_state[key] = start_time

    return call_once
