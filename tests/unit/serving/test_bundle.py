"""The code that is stored with a model imports only itself and its listed requirements."""

import ast
import sys
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pollenlab.serving.bundle import list_requirements, write_code_bundle

# JAX is imported only if it is installed. Inference writes no workbook and reads no slide scan.
UNUSED_IMPORTS = {"jax", "xlsxwriter", "zarr"}


@pytest.fixture(scope="module")
def package_directory(tmp_path_factory):
    return write_code_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture(scope="module")
def imported_modules(package_directory):
    """The absolute imports of the bundle, including those inside functions."""
    names = set()
    for path in package_directory.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return names


def test_every_imported_pollenlab_module_is_bundled(package_directory, imported_modules):
    bundled_names = {f"pollenlab.{path.stem}" for path in package_directory.iterdir()}
    prefixes = {".".join(name.split(".")[:2]) for name in imported_modules}
    assert {name for name in prefixes if name.startswith("pollenlab")} <= bundled_names


def test_every_imported_library_is_a_requirement(imported_modules):
    libraries = {name.partition(".")[0] for name in imported_modules}
    libraries -= {"pollenlab", *sys.stdlib_module_names, *UNUSED_IMPORTS}
    required = {canonicalize_name(Requirement(line).name) for line in list_requirements()}
    distributions = packages_distributions()
    missing = [
        library
        for library in libraries
        if required.isdisjoint(map(canonicalize_name, distributions[library]))
    ]
    assert missing == []
