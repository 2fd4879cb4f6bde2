"""Fragments of error messages."""

import difflib
import re
from collections.abc import Iterable, Sequence


def format_suggestion(name: str, known_names: Iterable[str]) -> str:
    """Return a sentence that offers the known name closest to `name`, or all if none is close."""
    choices = sorted(known_names)
    if matches := difflib.get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean '{matches[0]}'?"
    return f"Choose from: {', '.join(choices)}."


def format_names(names: Sequence[str], limit: int = 8) -> str:
    """Join the first `limit` of `names` with commas, and count the rest."""
    remainder = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + remainder


def redact_credentials(text: str) -> str:
    """Remove the user name and password from each URL in `text`.

    Libraries repeat a server's whole URL in their error messages.
    """
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
