"""The environment variables that configure the MLflow client. Importing this changes nothing."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_MAX_RETRIES_VARIABLE = "MLFLOW_HTTP_REQUEST_MAX_RETRIES"
_DEFAULTS = {
    # At lower levels MLflow logs the traceback of each database error that it raises.
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # Otherwise the working directory's uv.lock is copied into each model.
    "MLFLOW_UV_AUTO_DETECT": "false",
    # MLflow's defaults retry an unreachable server for four minutes.
    _MAX_RETRIES_VARIABLE: "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
}
_EXTENDED_RETRY_COUNT = 9

_extension_lock = threading.Lock()
_open_extension_count = 0
_base_retry_count = 0


def configure_mlflow() -> None:
    """Disable MLflow's telemetry, and set defaults for the variables that the user has not set.

    MLflow reads some of them on import, so call this first.
    """
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


def get_http_retry_count() -> int:
    """Return how often MLflow currently retries a failed HTTP request."""
    return int(os.environ.get(_MAX_RETRIES_VARIABLE, _DEFAULTS[_MAX_RETRIES_VARIABLE]))


@contextmanager
def extend_http_retries() -> Iterator[None]:
    """Retry requests for minutes instead of seconds, so that a run survives a server restart.

    MLflow reads the retry count from the environment on each request and has no per-client
    setting, so the extension applies to the whole process. Blocks may overlap across threads: the
    count is restored when the last one exits.
    """
    global _open_extension_count, _base_retry_count
    with _extension_lock:
        if _open_extension_count == 0:
            _base_retry_count = get_http_retry_count()
            os.environ[_MAX_RETRIES_VARIABLE] = str(max(_EXTENDED_RETRY_COUNT, _base_retry_count))
        _open_extension_count += 1
    try:
        yield
    finally:
        with _extension_lock:
            _open_extension_count -= 1
            if _open_extension_count == 0:
                os.environ[_MAX_RETRIES_VARIABLE] = str(_base_retry_count)
