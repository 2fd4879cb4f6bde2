"""Write a model as a directory for another machine: an MLflow model and a prediction script."""

import shutil
from dataclasses import replace
from pathlib import Path

from pollenlab.serving.mlflow_model import write_pyfunc_model
from pollenlab.serving.model import Model
from pollenlab.serving.model_io import MEMBERS_DIRECTORY_NAME, read_model_file, write_model_file
from pollenlab.serving.reference_images import REFERENCES_FILE_NAME, ReferenceImages
from pollenlab.serving.training_index import TRAINING_INDEX_FILE_NAME, TrainingSetIndex

REDACTED_FILE_NAMES = (TRAINING_INDEX_FILE_NAME, REFERENCES_FILE_NAME)
"""The model files from which an export removes data."""


def write_runtime(directory: Path, model: Model) -> None:
    """Write the MLflow metadata, code and `predict.py` for `model` to the empty `directory`."""
    write_pyfunc_model(None, directory, _collect_model_kinds(model))
    shutil.copyfile(Path(__file__).with_name("predict_script.py"), directory / "predict.py")


def write_redacted_model(model: Model, directory: Path, include_images: bool) -> None:
    """Copy the files of `model`, without slide names or artifact URIs.

    Args:
        model: The model to copy. Its members are not copied.
        directory: Created if necessary. The copy expects member N in `members/N` below it.
        include_images: Whether to keep the thumbnails and reference images of training grains.
    """
    directory.mkdir(parents=True, exist_ok=True)
    file_names = read_model_file(model.directory).file_names
    for name in file_names:
        if name == TRAINING_INDEX_FILE_NAME:
            TrainingSetIndex.load(model.directory).to_redacted(include_images).save(directory)
        elif name == REFERENCES_FILE_NAME:
            ReferenceImages.load(model.directory).to_redacted(include_images).save(directory)
        else:
            shutil.copyfile(model.directory / name, directory / name)
    member_paths = tuple(
        f"{MEMBERS_DIRECTORY_NAME}/{number}" for number in range(1, len(model.members) + 1)
    )
    metadata = replace(model.metadata, member_uris=member_paths)
    write_model_file(directory, model.classifier.kind, metadata, file_names)


def _collect_model_kinds(model: Model) -> list[str]:
    member_kinds = (kind for member in model.members for kind in _collect_model_kinds(member))
    return [model.classifier.kind, *member_kinds]
