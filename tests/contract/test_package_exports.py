"""Each package of the platform is used through the names in its `__init__.pyi`."""

import ast
import importlib
from pathlib import Path

import pytest

import pollenlab

ROOT = Path(pollenlab.__file__).parent
PACKAGES = sorted(path.parent.name for path in ROOT.glob("*/__init__.pyi"))


@pytest.mark.parametrize("package_name", PACKAGES)
def test_every_export_resolves(package_name):
    package = importlib.import_module(f"pollenlab.{package_name}")
    assert package.__all__
    assert [name for name in package.__all__ if not hasattr(package, name)] == []


def test_packages_import_only_each_others_exports():
    deep_imports = []
    for path in ROOT.rglob("*.py"):
        # A released migration is never edited.
        if "migrations" in path.parts:
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("pollenlab."):
                _, package_name, *submodules = node.module.split(".")
                is_foreign = package_name != path.relative_to(ROOT).parts[0]
                if submodules and is_foreign and package_name in PACKAGES:
                    deep_imports.append(f"{path.relative_to(ROOT)}: {node.module}")
    assert deep_imports == []
