"""The user name that is recorded with runs, promotions, reviews and reports."""

import getpass
import os
from collections.abc import Callable

USER_VARIABLE = "POLLENLAB_USER"
"""The environment variable that passes the submitter's name to a job and its workers."""

_user_provider: Callable[[], str] | None = None


def set_user_provider(provider: Callable[[], str]) -> None:
    """Take user names from `provider`, for a server on which each request has its own user."""
    global _user_provider
    _user_provider = provider


def get_authenticated_user() -> str | None:
    """Return the name from the provider, or None if no provider is set."""
    return _user_provider() if _user_provider else None


def get_user_name() -> str:
    """Return the authenticated user, else the one in the environment, else the account name."""
    configured_name = os.environ.get("MLFLOW_TRACKING_USERNAME") or os.environ.get(USER_VARIABLE)
    try:
        return get_authenticated_user() or configured_name or getpass.getuser()
    except KeyError, OSError:  # A container's user id may have no account.
        return "unknown"
