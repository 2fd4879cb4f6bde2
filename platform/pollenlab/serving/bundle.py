"""The inference code and the requirements that are stored with every model."""

import shutil
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from pollenlab.serving.classifiers.kinds import find_plugin_distribution

BUNDLED_MODULES = (
    "array_types.py",
    "error_reporting.py",
    "errors.py",
    "data",
    "descriptors3d",
    "io",
    "serving",
    "system",
    "text",
)
"""The modules and packages of `pollenlab` that inference imports."""

_REQUIREMENTS = (
    "beautifulsoup4",
    "click",
    "filelock",
    "imagecodecs",
    "lazy-loader",
    "mlflow",
    "numba",
    "numpy",
    "nvidia-ml-py",
    "openvino",
    "openvino-telemetry",
    "pandas",
    "pillow",
    "platformdirs",
    "pydantic",
    "python-calamine",
    "pyyaml",
    "safetensors",
    "scipy",
    "tabulate",
    "threadpoolctl",
    "tifffile",
    "tqdm",
)
_PACKAGE_DOCSTRING = '"""The inference code of pollenlab, as stored with a model."""\n'


def write_code_bundle(directory: Path) -> Path:
    """Copy `BUNDLED_MODULES` to a new package `pollenlab` in `directory`, and return its path."""
    source_directory, package_directory = Path(__file__).parents[1], directory / "pollenlab"
    package_directory.mkdir()
    # The installed `__init__.py` exports `Lab`, which is not bundled.
    (package_directory / "__init__.py").write_text(_PACKAGE_DOCSTRING, encoding="utf-8")
    # `shutil.copytree` would hide the errno of a full disk in a list of messages.
    for name in BUNDLED_MODULES:
        for source in _list_source_files(source_directory / name):
            destination = package_directory / source.relative_to(source_directory)
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, destination)
    return package_directory


def list_requirements(classifier_kinds: Iterable[str] = ()) -> list[str]:
    """Return the pinned requirements of the bundle and of the plug-ins for `classifier_kinds`."""
    plugins = {name for name in map(find_plugin_distribution, classifier_kinds) if name}
    return [f"{name}=={version(name)}" for name in (*_REQUIREMENTS, *sorted(plugins))]


def _list_source_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        file for file in path.rglob("*") if file.is_file() and file.parent.name != "__pycache__"
    ]
