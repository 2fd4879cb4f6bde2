"""A timeout for library calls that have none of their own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future


def call_with_timeout[Result](timeout_seconds: float, function: Callable[[], Result]) -> Result:
    """Call `function` in a daemon thread, and return its result.

    Raises:
        TimeoutError: After `timeout_seconds`. The thread is not cancelled.
    """
    future: Future[Result] = Future()

    def resolve_future() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=resolve_future, daemon=True).start()
    return future.result(timeout_seconds)
