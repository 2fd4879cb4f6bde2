"""Build a file or directory under a temporary name, then rename it to its destination.

Staging paths are on the destination's file system and inherit its permissions. `tempfile.mkdtemp`
does not: on Windows it sets an owner-only ACL, which renamed files keep.
"""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pollenlab.errors import PollenlabError

STAGING_PREFIX = ".staging-"

# Windows raises PermissionError while another process, such as a reader or a virus scanner, has
# the file open. On other systems the error is permanent.
SHARING_TIMEOUT_SECONDS = 10.0 if sys.platform == "win32" else 0.0

_RETRY_INTERVAL_SECONDS = 0.02
_TOKEN_BYTES = 6
_STAGING_PATTERN = STAGING_PREFIX + "[0-9a-f]" * (2 * _TOKEN_BYTES)


def retry_sharing_violation[T](operation: Callable[[], T]) -> T:
    """Call `operation` and return its result. On Windows, retry while its file is in use.

    Raises:
        PermissionError: If it still occurs after `SHARING_TIMEOUT_SECONDS`.
    """
    deadline = time.monotonic() + SHARING_TIMEOUT_SECONDS
    while True:
        try:
            return operation()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(_RETRY_INTERVAL_SECONDS)


def replace_path(source: Path, destination: Path) -> None:
    """Rename `source` to `destination` like `os.replace`, waiting for readers on Windows."""
    retry_sharing_violation(lambda: os.replace(source, destination))


@contextmanager
def create_staging_directory(parent_directory: Path) -> Iterator[Path]:
    """Yield a new hidden directory in `parent_directory`, and delete what remains of it on exit.

    `parent_directory` is created if necessary. Staging directories that killed processes left in
    it are deleted first. A file lock marks those that are still in use.
    """
    from filelock import FileLock

    parent_directory.mkdir(parents=True, exist_ok=True)
    _delete_stale_staging_directories(parent_directory)
    directory = parent_directory / f"{STAGING_PREFIX}{secrets.token_hex(_TOKEN_BYTES)}"
    try:
        with FileLock(directory.with_suffix(".lock")):
            directory.mkdir()
            yield directory
    finally:
        _delete_staging_directory(directory)


@contextmanager
def stage_file(destination: Path) -> Iterator[Path]:
    """Yield a path to write. If the block succeeds, that file atomically replaces `destination`."""
    with create_staging_directory(destination.parent) as directory:
        staging_path = directory / destination.name
        yield staging_path
        with staging_path.open("r+b") as stream:
            os.fsync(stream.fileno())
        replace_path(staging_path, destination)


@contextmanager
def stage_directory(destination: Path, last_entry: str | None = None) -> Iterator[Path]:
    """Yield an empty directory to fill. If the block succeeds, its entries move to `destination`.

    Args:
        destination: A new directory, which appears in one rename, or an empty one. An empty one
            may be a mount point or a working directory, so its entries are renamed one by one.
        last_entry: The name of the entry that marks the result as complete. It is renamed last.

    Raises:
        PollenlabError: If `destination` is a file or is not empty, before or after the block.
    """
    check_new_or_empty(destination)
    parent_directory = destination if destination.exists() else destination.parent
    with create_staging_directory(parent_directory) as directory:
        yield directory
        check_new_or_empty(destination)
        if not destination.exists():
            replace_path(directory, destination)
            return
        for entry in sorted(directory.iterdir(), key=lambda entry: entry.name == last_entry):
            replace_path(entry, destination / entry.name)


def check_new_or_empty(directory: Path) -> None:
    """Raise `PollenlabError` if `directory` is a file or has entries other than staging paths."""
    if not directory.exists():
        return
    if directory.is_file() or any(
        not entry.name.startswith(STAGING_PREFIX) for entry in directory.iterdir()
    ):
        raise PollenlabError(
            f"{directory} already exists. The output directory must be new or empty."
        )


def _delete_stale_staging_directories(parent_directory: Path) -> None:
    from filelock import FileLock

    for directory in parent_directory.glob(_STAGING_PATTERN):
        # filelock.Timeout is an OSError. It means that the directory is in use.
        with suppress(OSError):
            FileLock(directory.with_suffix(".lock")).acquire(blocking=False).lock.release()
            _delete_staging_directory(directory)


def _delete_staging_directory(directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    with suppress(OSError):
        directory.with_suffix(".lock").unlink()
