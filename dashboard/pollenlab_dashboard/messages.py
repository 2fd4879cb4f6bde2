"""Success and error messages, shown in place or queued for the next script run.

A callback runs before the page is drawn, and `st.rerun` discards what was drawn, so both must
queue their messages. The browser shows those beside the control that was activated last. The
`field_labels` parameters are those of `format_error_with_hint`.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.hints import FieldLabels, format_error_with_hint

# A rerun that follows an action at once, such as that of a poll, must not remove its result.
_MIN_DISPLAY_SECONDS = 1.5
# An action that takes longer, such as scoring every version, must not block the other pages.
_ACTION_TIMEOUT_SECONDS = 5


@dataclass
class _MessageBatch:
    """The messages of one action.

    Attributes:
        id: Identifies the batch in the browser.
        messages: Maps each text to the function that shows it.
        scope: The scope that shows the batch, once one has started to.
        display_time: The monotonic time at which a script run first ended with the batch shown.
    """

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    messages: dict[str, Callable[[str], object]] = field(default_factory=dict)
    scope: str | None = None
    display_time: float | None = None


@dataclass
class _MessageQueue:
    """A session's last messages. `action_end` is set when its last action has ended."""

    batch: _MessageBatch = field(default_factory=_MessageBatch)
    action_end: threading.Event | None = None


@st.cache_resource(scope="session", show_spinner=False)
def _get_queue() -> _MessageQueue:
    """Return the session's queue.

    It is not in `st.session_state`, where any access stops a script run that a newer one has
    replaced. Such a run would complete its write, and lose the confirmation.
    """
    return _MessageQueue()


def queue_success(message: str) -> None:
    """Queue a confirmation, to be shown beside the control that caused it."""
    _queue_message(message, st.success)


def queue_error(message: str) -> None:
    """Queue an error message, to be shown beside the control that caused it."""
    _queue_message(message, st.error)


def _queue_message(message: str, show_message: Callable[[str], object]) -> None:
    queue = _get_queue()
    if queue.batch.scope:
        queue.batch = _MessageBatch()
    queue.batch.messages[message] = show_message


@contextmanager
def show_queued_messages(scope: str = "page") -> Iterator[None]:
    """Show the queued messages, and then the block's content or error, as `show_errors` does.

    The app does this for every page. A fragment that queues messages without rerunning the app
    needs it as a decorator, with a `scope` of its own. If a rerun interrupts the block, that rerun
    shows the messages again.
    """
    queue = _get_queue()
    # Streamlit starts a rerun in a new thread, while the replaced run may still be writing.
    if action_end := queue.action_end:
        action_end.wait(_ACTION_TIMEOUT_SECONDS)
        action_end.set()
    batch = queue.batch
    batch.scope = batch.scope or scope
    is_expired = batch.display_time and time.monotonic() - batch.display_time > _MIN_DISPLAY_SECONDS
    if batch.messages and batch.scope == scope and not is_expired:
        with st.container(key=f"messages-{batch.id}"):
            for message, show_message in batch.messages.items():
                show_message(escape_markdown(message))
    else:
        st.container(key=f"messages-none-{scope}")  # Keeps the index of the following elements.
    with show_errors():
        yield
    batch.display_time = batch.display_time or time.monotonic()


def show_error(error: Exception, field_labels: FieldLabels | None = None) -> None:
    """Show `error` and its hint at the current position."""
    st.error(escape_markdown(format_error_with_hint(error, field_labels)))


def show_error_as_warning(error: Exception) -> None:
    """Show `error` and its hint where the rest of the page remains usable."""
    st.warning(escape_markdown(format_error_with_hint(error)))


@contextmanager
def queue_errors(field_labels: FieldLabels | None = None) -> Iterator[None]:
    """Run an action, and queue the message of invalid input or a store failure.

    Defects propagate. A rerun that starts during the action waits for it, to show its result.
    """
    action_end = _get_queue().action_end = threading.Event()
    try:
        yield
    except Exception as error:
        queue_error(format_error_with_hint(error, field_labels))
    finally:
        action_end.set()


@contextmanager
def show_errors(field_labels: FieldLabels | None = None) -> Iterator[None]:
    """Catch invalid input or a store failure, and show its message. Defects propagate.

    A fragment reruns outside the page's handler, so it needs this as a decorator.
    """
    try:
        yield
    except Exception as error:
        show_error(error, field_labels)
