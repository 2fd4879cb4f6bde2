"""Small JSON files that one process writes while others read."""

import json
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from pollenlab.errors import PollenlabError
from pollenlab.system.atomic_io import retry_sharing_violation, stage_file


def write_bytes_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path` atomically, so that no reader or crash sees a partial file."""
    try:
        with stage_file(path) as staging_path:
            staging_path.write_bytes(content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_json(path: Path, content: object) -> None:
    """Write `content` atomically. Dataclasses become objects, and other types strings."""
    write_bytes_atomically(path, json.dumps(content, indent=1, default=_encode_value).encode())


def read_json(path: Path) -> Any:
    """Return the parsed content of `path`, or None if the file does not exist.

    Raises:
        PollenlabError: If the file is not valid JSON.
    """
    try:
        return json.loads(retry_sharing_violation(path.read_bytes))
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise PollenlabError(f"{path} is damaged. Restore it, or delete it.") from error


def _encode_value(value: object) -> object:
    return vars(value) if is_dataclass(value) else str(value)
