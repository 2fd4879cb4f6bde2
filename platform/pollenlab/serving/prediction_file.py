"""Write the prediction CSV, without overwriting a file that a person has written or edited.

A hidden file beside the CSV has the SHA-256 of the written content. The CSV cannot hold the
checksum itself, because scripts read its rows.
"""

import hashlib
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.io import is_image
from pollenlab.serving.predict import PREDICTION_COLUMNS
from pollenlab.system import write_bytes_atomically

_HEADER = ",".join(PREDICTION_COLUMNS).encode()
_MAX_HEADER_BYTES = 200


def check_output_path(path: Path) -> None:
    """Raise `PollenlabError` unless `path` is new, has no data, or is an unedited output."""
    if path.is_dir() or is_image(path) or path.suffix.lower() == ".xlsx":
        raise PollenlabError(f"The output must be a CSV file, not {path}.", parameter="out")
    if not path.is_file():
        return
    with path.open("rb") as stream:
        prefix = stream.read(_MAX_HEADER_BYTES)
    if len(prefix) < _MAX_HEADER_BYTES and prefix.strip() in (b"", _HEADER):
        return
    if _hash_file(path) in _read_checksums(path):
        return
    if _HEADER in prefix or _get_checksum_path(path).exists():
        reason = "may have been edited since the predictions were written"
    else:
        reason = "exists and does not contain predictions"
    raise PollenlabError(
        f"{path} {reason}. Choose another name, or delete the file.", parameter="out"
    )


def write_predictions(path: Path, content: bytes) -> None:
    """Write `content` to `path`. Raise `PollenlabError` as `check_output_path` does."""
    check_output_path(path)
    if path.exists() and not path.is_file():  # A device or a pipe, such as /dev/stdout.
        path.write_bytes(content)
        return
    # The checksums are written first and cover both contents, in case the second write fails.
    checksums = [hashlib.sha256(content).hexdigest()]
    if path.exists():
        checksums.append(_hash_file(path))
    write_bytes_atomically(_get_checksum_path(path), "\n".join(checksums).encode())
    write_bytes_atomically(path.resolve(), content)


def _get_checksum_path(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.sha256")


def _read_checksums(path: Path) -> list[str]:
    try:
        return _get_checksum_path(path).read_text(encoding="ascii", errors="replace").split()
    except FileNotFoundError:
        return []


def _hash_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
