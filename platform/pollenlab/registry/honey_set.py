"""Store a project's honey set: held-out labelled honey grains, which every version is ranked on."""

import hashlib
import json
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from pydantic import TypeAdapter

from pollenlab.data import Dataset, Volume, encode_ome_tiff
from pollenlab.errors import PollenlabError
from pollenlab.io import encode_csv
from pollenlab.serving import find_grain_scales
from pollenlab.text import casefold_name
from pollenlab.tracking import HONEY_SET_TAG, Project, get_honey_set_name

HONEY_SET_LOCK_NAME = "honey-set"

_ARTIFACT_DIRECTORY_NAME = "honey-sets"
_MANIFEST_COLUMNS = ("file", "label", "slide", "field", "um_per_px")
_HOLDOUT_KEYS_FILE_NAME = "grains.json"
_HOLDOUT_KEYS_SCHEMA = TypeAdapter(set[str])


class _TaxonEntry(Protocol):
    @property
    def synonyms(self) -> Collection[str]: ...


class TaxonResolver(Protocol):
    """The part of a taxon table that matches a honey set's labels with a model's classes."""

    @property
    def entries(self) -> Mapping[str, _TaxonEntry]:
        """The taxa by key."""

    def key(self, name: str, /) -> str:
        """Return a key that is equal for all names of one taxon."""


def attach_honey_set(
    project: Project, dataset: Dataset, taxa: TaxonResolver, expected: str | None = None
) -> str | None:
    """Store a copy of `dataset`, with its scales, as the honey set. It replaces an earlier set.

    Args:
        project: The project.
        dataset: The labelled grains.
        taxa: The synonyms, on which the scores depend.
        expected: The name of the set to replace, or None to replace any. With a name, attaching
            the same grains with the same synonyms again does nothing.

    Returns:
        The name of the new set, or None if nothing was changed.

    Raises:
        PollenlabError: If another set than `expected` is attached.
    """
    scales = find_grain_scales(dataset)
    synonyms = sorted((key, sorted(taxon.synonyms)) for key, taxon in taxa.entries.items())
    content = f"{dataset.version} {scales} {synonyms}"
    content_hash = hashlib.sha256(content.encode()).hexdigest()[:16]
    with project.workspace.create_lock(HONEY_SET_LOCK_NAME):
        if expected is not None and get_honey_set_name(project).endswith(content_hash):
            return None
        _check_attached_set(project, expected)
        set_name = f"{time.time_ns()}-{content_hash}"
        with TemporaryDirectory(prefix="pollenlab-") as temp_directory:
            _write_grains(dataset, scales, Path(temp_directory))
            _write_holdout_keys(dataset, Path(temp_directory))
            repository = project.get_artifact_repository(project.artifact_uri)
            repository.log_artifacts(temp_directory, f"{_ARTIFACT_DIRECTORY_NAME}/{set_name}")
        project.client.set_experiment_tag(project.experiment_id, HONEY_SET_TAG, set_name)
    return set_name


def detach_honey_set(project: Project, expected: str | None = None) -> str:
    """Detach the honey set, and return its name, which is empty if none was attached.

    Raises:
        PollenlabError: If `expected` is not None, and a set of another name is attached.
    """
    with project.workspace.create_lock(HONEY_SET_LOCK_NAME):
        if set_name := get_honey_set_name(project):
            _check_attached_set(project, expected)
            project.client.set_experiment_tag(project.experiment_id, HONEY_SET_TAG, "")
    return set_name


def fetch_honey_set(project: Project, set_name: str) -> Path:
    """Return a local directory with the stored set, which `load_dataset` can read."""
    return project.fetch_artifact(f"{project.artifact_uri}/{_ARTIFACT_DIRECTORY_NAME}/{set_name}")


def load_holdout_keys(project: Project) -> set[str]:
    """Return the attached set's grain ids and the case-folded names of its slides and fields."""
    if not (set_name := get_honey_set_name(project)):
        return set()
    path = fetch_honey_set(project, set_name) / _HOLDOUT_KEYS_FILE_NAME
    return _HOLDOUT_KEYS_SCHEMA.validate_python(json.loads(path.read_bytes()))


def _check_attached_set(project: Project, expected: str | None) -> None:
    if expected not in (None, get_honey_set_name(project)):
        raise PollenlabError(
            "Nothing was changed, because someone has just changed the honey set. "
            "Review it, then try again."
        )


def _write_grains(dataset: Dataset, scales: Sequence[float | None], directory: Path) -> None:
    rows = []
    for index, (grain, scale) in enumerate(zip(dataset.grains, scales, strict=True)):
        image = grain.read_image_or_volume()
        if isinstance(image, Volume):
            path = directory / f"{index}.tif"
            path.write_bytes(encode_ome_tiff(image))
        else:
            path = directory / f"{index}.png"
            image.save(path, compress_level=1)
        rows.append((path.name, grain.label, grain.slide or "", grain.field_id or "", scale or ""))
    manifest = encode_csv(_MANIFEST_COLUMNS, rows, escape_formulas=False)
    (directory / "labels.csv").write_bytes(manifest)


def _write_holdout_keys(dataset: Dataset, directory: Path) -> None:
    grain_ids = {grain.id for grain in dataset.grains}
    group_keys = {casefold_name(grain.group_name or "") for grain in dataset.grains} - {""}
    (directory / _HOLDOUT_KEYS_FILE_NAME).write_text(json.dumps(sorted(grain_ids | group_keys)))
