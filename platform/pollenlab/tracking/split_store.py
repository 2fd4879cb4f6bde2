"""Store one split per dataset version with the project, so that a whole team shares it."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pollenlab.data import (
    Dataset,
    Split,
    SplitAssignments,
    SplitDocument,
    describe_leaks,
    divide_slides,
    split_dataset,
)
from pollenlab.errors import PollenlabError
from pollenlab.tracking.project import Project

_ARTIFACT_DIRECTORY_NAME = "datasets"


def resolve_split(project: Project | None, dataset: Dataset) -> Split:
    """Return the stored split of `dataset`, or else a new one that extends the stored splits.

    Raises:
        PollenlabError: If a stored split is damaged.
    """
    subsets_by_grain_id: dict[str, str] = {}
    subsets_by_group_key: dict[str, str] = {}
    documents = _load_split_documents(project) if project else {}
    for artifact_path, document in documents.items():
        if artifact_path.endswith(_get_file_suffix(dataset)):
            dataset = divide_slides(dataset, document.divided_slide_keys)
            subsets = np.array([document.subsets_by_grain_id[grain.id] for grain in dataset.grains])
            notes = dict.fromkeys([*document.notes, *describe_leaks(Split(dataset, subsets))])
            return Split(dataset, subsets, tuple(notes))
        subsets_by_grain_id |= document.subsets_by_grain_id
        subsets_by_group_key |= document.subsets_by_group_key
    return split_dataset(dataset, SplitAssignments(subsets_by_grain_id, subsets_by_group_key))


def store_split(project: Project, dataset: Dataset) -> Split:
    """Return `resolve_split(project, dataset)`, and store it if it is new."""
    suffix = _get_file_suffix(dataset)
    with project.workspace.create_lock("splits"), TemporaryDirectory() as temp_directory:
        split = resolve_split(project, dataset)
        if not any(path.endswith(suffix) for path in _list_artifact_paths(project)):
            path = Path(temp_directory, f"{time.time_ns()}{suffix}")
            content = SplitDocument.from_split(split).model_dump(mode="json", by_alias=True)
            path.write_text(json.dumps(content), encoding="utf-8")
            repository = project.get_artifact_repository(project.artifact_uri)
            repository.log_artifact(str(path), _ARTIFACT_DIRECTORY_NAME)
    return split


def _get_file_suffix(dataset: Dataset) -> str:
    return f"-{dataset.version}.json"


def _list_artifact_paths(project: Project) -> list[str]:
    """Return the paths oldest first, so that later assignments override earlier ones."""
    repository = project.get_artifact_repository(project.artifact_uri)
    return sorted(entry.path for entry in repository.list_artifacts(_ARTIFACT_DIRECTORY_NAME))


def _load_split_documents(project: Project) -> dict[str, SplitDocument]:
    documents = {}
    for artifact_path in _list_artifact_paths(project):
        path = project.fetch_artifact(f"{project.artifact_uri}/{artifact_path}")
        try:
            # Pydantic's JSON parser rejects the surrogates of undecodable file names.
            documents[artifact_path] = SplitDocument.model_validate(json.loads(path.read_bytes()))
        except ValueError as error:
            raise PollenlabError(f"The stored split {path} is damaged. Restore it.") from error
    return documents
