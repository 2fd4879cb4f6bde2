"""Write a model in MLflow's documented storage format.

`mlflow.pyfunc.save_model` writes the same files, but importing it takes seconds. A test holds the
two to each other.
"""

import platform
import shutil
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import yaml

from pollenlab.serving.bundle import list_requirements, write_code_bundle
from pollenlab.serving.model_io import PYFUNC_PATH, read_model_file

_LOADER_MODULE = "pollenlab.serving.pyfunc"
_CODE_DIRECTORY_NAME = "code"
_REQUIREMENTS_FILE_NAME = "requirements.txt"
_ENVIRONMENT_FILE_NAMES = {"conda": "conda.yaml", "virtualenv": "python_env.yaml"}


def write_pyfunc_model(
    model_directory: Path | None, destination: Path, classifier_kinds: Iterable[str] = ()
) -> None:
    """Write an MLflow model with the inference code and its requirements.

    Args:
        model_directory: The model to copy into it, or None if the caller adds the model's files.
        destination: A new or empty directory.
        classifier_kinds: The kinds whose plug-ins are required, besides that of `model_directory`.
    """
    python_version = platform.python_version()
    flavor = {
        "loader_module": _LOADER_MODULE,
        "code": _CODE_DIRECTORY_NAME,
        "env": _ENVIRONMENT_FILE_NAMES,
        "python_version": python_version,
        "streamable": False,
    }
    (destination / _CODE_DIRECTORY_NAME).mkdir(parents=True)
    write_code_bundle(destination / _CODE_DIRECTORY_NAME)
    if model_directory:
        classifier_kinds = [*classifier_kinds, read_model_file(model_directory).kind]
        shutil.copytree(model_directory, destination / PYFUNC_PATH)
        flavor["data"] = PYFUNC_PATH.as_posix()
    requirements = list_requirements(classifier_kinds)
    documents = {
        "MLmodel": {
            "flavors": {"python_function": flavor},
            "mlflow_version": version("mlflow"),
            "model_uuid": uuid.uuid4().hex,
            "utc_time_created": str(datetime.now(UTC).replace(tzinfo=None)),
        },
        _ENVIRONMENT_FILE_NAMES["conda"]: {
            "name": "mlflow-env",
            "channels": ["conda-forge"],
            "dependencies": [f"python={python_version}", "pip", {"pip": requirements}],
        },
        _ENVIRONMENT_FILE_NAMES["virtualenv"]: {
            "python": python_version,
            "build_dependencies": ["pip", "setuptools", "wheel"],
            "dependencies": [f"-r {_REQUIREMENTS_FILE_NAME}"],
        },
    }
    for file_name, document in documents.items():
        (destination / file_name).write_text(yaml.safe_dump(document), encoding="utf-8")
    (destination / _REQUIREMENTS_FILE_NAME).write_text("\n".join(requirements), encoding="utf-8")
