"""The cache directory that all workspaces of a user share."""

import os
from pathlib import Path

import platformdirs


def get_user_cache_directory() -> Path:
    """Return `POLLENLAB_CACHE`, or the operating system's cache directory for pollenlab."""
    return Path(os.environ.get("POLLENLAB_CACHE") or platformdirs.user_cache_dir("pollenlab"))
