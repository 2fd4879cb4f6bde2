"""Test data that is built once for all xdist workers."""

import os
import shutil
from pathlib import Path

from filelock import FileLock


def get_shared_root(tmp_path_factory):
    """A directory of this test run, or POLLENLAB_TEST_FIXTURES, which outlasts the run."""
    if directory := os.environ.get("POLLENLAB_TEST_FIXTURES"):
        return Path(directory).absolute()
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "shared"


def build_once(root, name, build):
    """Return `root / name`, which the first caller creates and fills by `build(directory)`."""
    directory, marker = root / name, root / f"{name}.complete"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / f"{name}.lock"):
        if not marker.exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            build(directory)
            marker.touch()
    return directory
