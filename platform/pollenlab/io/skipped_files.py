"""The record of an input file that was excluded from processing."""

from collections.abc import Iterable
from dataclasses import dataclass

from pollenlab.text import format_names


@dataclass(frozen=True)
class SkippedFile:
    """An input file that was excluded.

    Attributes:
        file: Its path, or the name under which it was uploaded.
        reason: The cause, as a lower-case phrase without a final full stop.
    """

    file: str
    reason: str


def format_skipped_files(skipped_files: Iterable[SkippedFile], limit: int = 3) -> str:
    """Return the first `limit` of `skipped_files` with their reasons, for use in a message."""
    return format_names([f"{entry.file} ({entry.reason})" for entry in skipped_files], limit)
