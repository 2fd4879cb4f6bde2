"""Errors of the databases and the tracking server."""

from pollenlab.errors import PollenlabError


class StoreError(PollenlabError):
    """A database or tracking server is unreachable, not writable, damaged or too new."""
