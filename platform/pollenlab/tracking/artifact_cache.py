"""Local copies of a server's artifacts. A copy that was modified is downloaded again."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from pollenlab.system import create_staging_directory, replace_path, write_bytes_atomically


def download_if_changed(path: Path, download: Callable[[str], str]) -> Path:
    """Download to `path`, unless it is unmodified since the last download, and return `path`.

    Args:
        path: The location of the cached file or directory.
        download: Downloads into the directory that it is given, and returns the resulting path.
    """
    fingerprint_path = path.with_name(f".{path.name}.seal")

    def is_intact() -> bool:
        with suppress(OSError):
            return fingerprint_path.read_bytes() == _compute_fingerprint(path)
        return False

    if is_intact():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(f"{fingerprint_path}.lock"),
        create_staging_directory(path.parent) as staging_directory,
    ):
        if not is_intact():
            downloaded_path = Path(download(str(staging_directory)))
            shutil.rmtree(path, ignore_errors=True)
            replace_path(downloaded_path, path)
            write_bytes_atomically(fingerprint_path, _compute_fingerprint(path))
    return path


def _compute_fingerprint(path: Path) -> bytes:
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    entries = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return json.dumps(entries).encode()
