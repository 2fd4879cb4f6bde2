"""Separate the errors that a user can correct from defects, and describe the former."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from pollenlab.errors import PollenlabError
from pollenlab.text import redact_credentials

DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PERMISSION_ERRNOS = (errno.EACCES, errno.EROFS)
_STORE_PACKAGES = ("mlflow", "optuna", "psycopg2", "requests", "sqlalchemy", "sqlite3")
_DENIAL = re.compile(r'PERMISSION_DENIED(?:: |", "message": ")([^"\n]+)')
"""MLflow's client parses a refusal of its REST API, and quotes the JSON of a refused upload."""


def is_store_failure(error: BaseException) -> bool:
    """Return whether a database or tracking library raised `error`, without importing any."""
    return type(error).__module__.partition(".")[0] in _STORE_PACKAGES


def to_user_error(error: Exception) -> PollenlabError:
    """Convert a failure of a store or of the file system to a `PollenlabError`.

    Raises:
        Exception: `error` itself, if it is none of these and so indicates a defect.
    """
    if isinstance(error, PollenlabError):
        return error
    if is_store_failure(error):
        if denial := _DENIAL.search(str(error)):
            return PollenlabError(f"The tracking server refused the request. {denial[1]}")
        reason = redact_credentials(str(error).partition("\n")[0]).rstrip(".")
        return PollenlabError(
            f"The store failed: {reason}. Check that it is reachable, writable and not full."
        )
    if isinstance(error, OSError):
        return _convert_os_error(error)
    raise error


def format_error(error: Exception) -> str:
    """Return the message of `to_user_error(error)`."""
    return str(to_user_error(error))


def _convert_os_error(error: OSError) -> PollenlabError:
    if not error.strerror:
        return PollenlabError(str(error))
    location = f"{error.filename2 or error.filename}: " if error.filename else ""
    cause = f"{location}{error.strerror}."
    if error.errno in DISK_FULL_ERRNOS:
        return PollenlabError(f"{cause} Free some disk space and try again.", operation="clean")
    if error.errno in _PERMISSION_ERRNOS:
        return PollenlabError(
            f"{cause} If it is open in another program, close it there. "
            "If it is read-only, work on a copy in a writable directory."
        )
    return PollenlabError(cause)


@contextmanager
def propagate_import_interrupt() -> Iterator[None]:
    """Raise `KeyboardInterrupt` where a compiled module reports Ctrl-C as an `ImportError`."""
    try:
        yield
    except ImportError as error:
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise
