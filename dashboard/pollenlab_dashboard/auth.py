"""Authentication behind the reverse proxy, which identifies itself with a shared secret."""

import hmac
import os

from pollenlab import PollenlabError
from pollenlab.io import DATA_DIRECTORIES_VARIABLE, list_data_directories
from pollenlab.system import set_user_provider

SECRET_VARIABLE = "POLLENLAB_PROXY_SECRET"
LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")

_MIN_SECRET_LENGTH = 32


def is_behind_proxy() -> bool:
    """Return whether a reverse proxy is configured to authenticate users."""
    return SECRET_VARIABLE in os.environ


def validate_deployment(host: str) -> None:
    """Check that it is safe to listen on `host`.

    Raises:
        PollenlabError: Without a proxy, if `host` is not a loopback address. With one, if its
            secret is too short or no data directories are configured.
    """
    if not is_behind_proxy():
        if host not in LOOPBACK_HOSTS:
            raise PollenlabError(
                f"The dashboard has no login of its own, so host must be a loopback address, not "
                f"{host}. To share the dashboard, use the services in docker-compose.yml.",
                parameter="host",
            )
    elif len(os.environ[SECRET_VARIABLE]) < _MIN_SECRET_LENGTH:
        raise PollenlabError(
            f"{SECRET_VARIABLE} needs at least {_MIN_SECRET_LENGTH} random characters."
        )
    elif not list_data_directories():
        raise PollenlabError(
            f"Set {DATA_DIRECTORIES_VARIABLE} to the directories that users may read."
        )


def enable_login() -> None:
    """Take each request's user from the proxy, and enforce that user's roles."""
    from pollenlab.lab import enforce_roles

    set_user_provider(read_proxy_user)
    enforce_roles()


def read_proxy_user() -> str:
    """Return the user name from the headers of the current request.

    Raises:
        PollenlabError: If the request has no user name or lacks the proxy's secret.
    """
    import streamlit as st

    headers = st.context.headers
    received_secret = headers.get("X-Pollenlab-Secret", "").encode()
    user = headers.get("X-Pollenlab-User", "")
    if not hmac.compare_digest(received_secret, os.environ[SECRET_VARIABLE].encode()) or not user:
        raise PollenlabError("You have not signed in. Open the dashboard at your team's URL.")
    return user
