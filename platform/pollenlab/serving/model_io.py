"""Read and write a model directory: data files, and a JSON file with metadata and checksums."""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

from pydantic import Field, ValidationError

from pollenlab.errors import DamagedModelError, PollenlabError
from pollenlab.serving.classifiers.base import Classifier, MemberClassifier
from pollenlab.serving.classifiers.kinds import find_classifier_type
from pollenlab.serving.model import Model, ModelMetadata
from pollenlab.serving.prediction_sets import SetCalibration
from pollenlab.serving.schema import ModelDocument

MODEL_FORMAT_VERSION = 2
MODEL_FILE_NAME = "pollenlab-model.json"
PYFUNC_PATH = Path("data", "model")
"""The model directory, relative to the MLflow model that contains it."""
MEMBERS_DIRECTORY_NAME = "members"
"""An export's subdirectory with its members, numbered from 1."""
RUN_DIRECTORY_NAME = "run"
"""An export's subdirectory with the scores and settings of its run."""

_CHECKSUM_BLOCK_BYTES = 1 << 20


class ModelFile(ModelDocument):
    """The schema of `pollenlab-model.json`.

    Attributes:
        format_version: The version of the directory format.
        kind: The registered name of the classifier type.
        metadata: The model's classes, threshold and origin.
        checksums: The CRC-32 of every other file, by name.
    """

    format_version: int = Field(alias="format")
    kind: str
    metadata: ModelMetadata = Field(alias="card")
    checksums: dict[str, int] = Field(alias="files")

    @property
    def file_names(self) -> list[str]:
        """The names of the other files, with any directory part removed."""
        return [Path(name).name for name in self.checksums]


class ModelPart(Protocol):
    """Auxiliary data of a model, such as a `TrainingSetIndex`, `EmbeddingStore` or `SizePrior`."""

    def save(self, directory: Path, /) -> None:
        """Write the data to the model in `directory`."""


def find_model_directory(path: Path) -> Path | None:
    """Return the model directory of the export or MLflow model at `path`, or None."""
    for directory in (path, path / PYFUNC_PATH):
        if (directory / MODEL_FILE_NAME).exists():
            return directory
    return None


def load_model(
    directory: Path, fetch_member: Callable[[str], Path], version: int | None = None
) -> Model:
    """Load a model and its members, after verifying the checksum of every file.

    Args:
        directory: The model directory.
        fetch_member: Returns the local path of the MLflow model with an artifact URI. It is not
            called for an export, which contains its members.
        version: The model's registry version, if it has one.

    Raises:
        DamagedModelError: A file is missing or was modified.
        PollenlabError: The format version or the classifier kind is not supported.
    """
    model_file = read_model_file(directory)
    _verify_checksums(directory, model_file.checksums)
    classifier_type = find_classifier_type(model_file.kind)
    members = _load_members(directory, model_file.metadata, fetch_member)
    member_classifiers = [
        MemberClassifier(member.classifier, member.metadata.unknown_threshold) for member in members
    ]
    return Model(
        metadata=model_file.metadata,
        classifier=classifier_type.load(directory, member_classifiers),
        directory=directory,
        version=version,
        members=members,
        set_calibration=SetCalibration.find(directory),
    )


def save_model(
    directory: Path, metadata: ModelMetadata, classifier: Classifier[Any], *parts: ModelPart | None
) -> None:
    """Write a model to the new `directory`. Those of `parts` that are None are omitted.

    Raises:
        PollenlabError: The classifier's kind is not registered, so it could not be loaded again.
    """
    if not isinstance(classifier, registered_type := find_classifier_type(classifier.kind)):
        raise PollenlabError(
            f"{type(classifier).__name__} has kind={classifier.kind!r}, which is registered for "
            f"{registered_type.__name__}. Give it a kind of its own."
        )
    directory.mkdir(parents=True)
    classifier.save(directory)
    for part in parts:
        if part is not None:
            part.save(directory)
    file_names = [path.name for path in directory.iterdir()]
    write_model_file(directory, classifier.kind, metadata, file_names)


def read_model_file(directory: Path) -> ModelFile:
    """Return the parsed `pollenlab-model.json` of `directory`.

    Raises:
        DamagedModelError: The file is missing or invalid.
        PollenlabError: It has another format version.
    """
    try:
        content = json.loads((directory / MODEL_FILE_NAME).read_bytes())
        # Other format versions have other schemas, so the version is checked first.
        _check_format_version(directory, content["format"])
        return ModelFile.model_validate(content, by_name=False)
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise _make_damage_error(directory, f"{MODEL_FILE_NAME} has no valid {key}") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _make_damage_error(directory, str(error)) from error


def write_model_file(
    directory: Path, kind: str, metadata: ModelMetadata, file_names: Iterable[str]
) -> None:
    """Write `pollenlab-model.json`, with a checksum for each of `file_names` in `directory`."""
    checksums = {name: compute_crc32(directory / name) for name in sorted(file_names)}
    model_file = ModelFile(
        format_version=MODEL_FORMAT_VERSION, kind=kind, metadata=metadata, checksums=checksums
    )
    model_file.save(directory / MODEL_FILE_NAME)


def compute_crc32(path: Path) -> int:
    """Return the CRC-32 of the file at `path`."""
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(_CHECKSUM_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _load_members(
    directory: Path, metadata: ModelMetadata, fetch_member: Callable[[str], Path]
) -> tuple[Model, ...]:
    members_directory = directory / MEMBERS_DIRECTORY_NAME
    uris = metadata.member_uris
    if members_directory.exists() or any(uri.startswith(MEMBERS_DIRECTORY_NAME) for uri in uris):
        directories = [members_directory / str(number) for number in range(1, len(uris) + 1)]
    else:
        directories = [fetch_member(uri) / PYFUNC_PATH for uri in uris]
    return tuple(load_model(member_directory, fetch_member) for member_directory in directories)


def _verify_checksums(directory: Path, checksums: Mapping[str, int]) -> None:
    try:
        modified_names = [
            name
            for name, checksum in checksums.items()
            if compute_crc32(directory / name) != checksum
        ]
    except (OSError, ValueError) as error:
        raise _make_damage_error(directory, str(error)) from error
    if modified_names:
        reason = f"{', '.join(modified_names)} changed after it was saved"
        raise _make_damage_error(directory, reason)


def _check_format_version(directory: Path, format_version: object) -> None:
    if format_version == MODEL_FORMAT_VERSION:
        return
    if isinstance(format_version, int) and format_version > MODEL_FORMAT_VERSION:
        raise PollenlabError(
            f"The model in {directory} has format {format_version}, so a newer pollenlab wrote "
            "it. Upgrade pollenlab."
        )
    raise PollenlabError(
        f"The model in {directory} has format {format_version!r}, but pollenlab reads only format "
        f"{MODEL_FORMAT_VERSION}. Train it again.",
        operation="train",
    )


def _make_damage_error(directory: Path, reason: str) -> DamagedModelError:
    return DamagedModelError(
        f"The model in {directory} is damaged ({reason}). Restore it from a backup, import an "
        "export of it, or train it again.",
        operation="import",
    )
