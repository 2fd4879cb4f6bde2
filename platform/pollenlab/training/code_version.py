"""Identify the source code that trained a model."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def compute_code_version(recipe_package: str) -> str:
    """Return the release and a hash of the source files, which distinguishes edited checkouts.

    Args:
        recipe_package: An imported package that is hashed in addition to `pollenlab`.
    """
    source_hash = hashlib.sha256()
    for package in ("pollenlab", recipe_package):
        for directory in getattr(sys.modules.get(package), "__path__", []):
            for path in sorted(Path(directory).rglob("*.py")):
                source_hash.update(path.read_bytes())
    return f"{version('pollenlab')}+{source_hash.hexdigest()[:10]}"
