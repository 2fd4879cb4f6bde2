"""File names derived from user-supplied text, valid on Linux, macOS and Windows."""

import itertools
import ntpath
import re
from collections.abc import Iterator

from pollenlab.text.names import normalize_text

# File systems allow 255 bytes. The remainder is reserved for prefixes and suffixes.
_MAX_NAME_BYTES = 120


def sanitize_file_name(name: str) -> str:
    """Return the valid file name that is closest to `name`.

    Forbidden characters become `_`. A long name is truncated at the start, to keep its suffix.
    """
    cleaned = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", normalize_text(name)).strip(" .")
    truncated = cleaned.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore").strip(" .") or "_"
    # Windows reserves device names such as NUL and aux.png.
    return f"_{truncated}" if ntpath.isreserved(truncated) else truncated


def sanitize_file_stem(text: str) -> str:
    """Return `text` reduced to letters, digits, spaces, hyphens, underscores and parentheses.

    The result is a prefix for generated file names. It is truncated at the end, and may be empty.
    """
    cleaned = re.sub(r"[^\w() -]+", "-", text).strip("- ")
    return cleaned.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")


def generate_numbered_names(name: str) -> Iterator[str]:
    """Yield `name`, `name (2)`, `name (3)` and so on, as candidates for a unique name."""
    yield name
    for number in itertools.count(2):
        yield f"{name} ({number})"
