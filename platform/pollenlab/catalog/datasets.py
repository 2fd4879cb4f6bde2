"""The list of a project's datasets, with the name, path and read options of each."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import BaseFileLock
from pydantic import ValidationError

from pollenlab.catalog.schema import StoredDatasetRecord
from pollenlab.errors import PollenlabError
from pollenlab.storage import Workspace
from pollenlab.system import get_user_name, read_json, write_json
from pollenlab.text import (
    MAX_NAME_LENGTH,
    casefold_name,
    format_names,
    generate_numbered_names,
    normalize_text,
    validate_name,
)

_MAX_GENERATED_NAME_LENGTH = MAX_NAME_LENGTH - len(" (999)")


@dataclass(frozen=True, kw_only=True)
class DatasetRecord:
    """A dataset in the catalogue.

    Attributes:
        name: Unique within the project, ignoring letter case.
        path: The dataset's directory or table.
        who: The user who added it.
        added: The time when it was added, in ISO 8601 format.
        uploaded: Whether its files are copies in the workspace. Only then can images be added and
            labels be corrected.
        simulated: Whether its images are simulated.
        axes: The axis order of its stacks, if the user specified one.
        voxel_size: The voxel size of its stacks, if the user specified one.
        trained_as: Its dataset versions that were used for training, oldest first.
    """

    name: str
    path: Path
    who: str
    added: str
    uploaded: bool = False
    simulated: bool = False
    axes: str | None = None
    voxel_size: str | Sequence[float] | None = None
    trained_as: Sequence[str] = ()


@dataclass(frozen=True)
class DatasetCatalog:
    """The dataset list of `project`, stored in the directory `workspace`."""

    workspace: Path
    project: str

    @property
    def directory(self) -> Path:
        """The directory of the list and of the project's uploads."""
        return self.workspace / "datasets" / self.project

    @property
    def _list_path(self) -> Path:
        return self.directory / "list.json"

    def list_records(self) -> list[DatasetRecord]:
        """Return all records, newest first.

        Raises:
            PollenlabError: The stored list is damaged.
        """
        elements = read_json(self._list_path) or []
        try:
            stored_records = [StoredDatasetRecord.model_validate(element) for element in elements]
        except (TypeError, ValidationError) as error:
            raise PollenlabError(
                f"{self._list_path} is damaged. Restore it, or delete it."
            ) from error
        return [self._convert_from_stored(stored) for stored in stored_records]

    def get_record(self, name: str) -> DatasetRecord:
        """Return the record called `name`, or raise `PollenlabError` if there is none."""
        records = self.list_records()
        if record := find_record(records, name):
            return record
        available_names = format_names([record.name for record in records]) or "none"
        raise PollenlabError(f"There is no dataset '{name}'. Available: {available_names}.")

    def upsert_record(
        self,
        path: Path,
        name: str | None = None,
        version: str | None = None,
        *,
        uploaded: bool = False,
        simulated: bool = False,
        axes: str | None = None,
        voxel_size: str | Sequence[float] | None = None,
    ) -> DatasetRecord:
        """Add or update the record of `path`. An argument at its default changes no stored value.

        Args:
            path: The resolved path of the dataset.
            name: Its name. For a new record, the default is derived from `path`.
            version: A dataset version to append to `trained_as`.
            uploaded: As in `DatasetRecord`.
            simulated: As in `DatasetRecord`.
            axes: As in `DatasetRecord`.
            voxel_size: As in `DatasetRecord`.

        Raises:
            PollenlabError: `name` is empty or too long, or another dataset has it.
        """
        if name is not None:
            name = validate_name(name)
        with self._edit_records() as records:
            other_records = [record for record in records if record.path != path]
            if name and find_record(other_records, name):
                raise PollenlabError(
                    f"There is a dataset called '{name}' already. Choose another name.",
                    parameter="name",
                )
            if len(other_records) == len(records):
                records.insert(0, _create_record(path, other_records))
            index = [record.path for record in records].index(path)
            previous = records[index]
            records[index] = replace(
                previous,
                name=name or previous.name,
                uploaded=uploaded or previous.uploaded,
                simulated=simulated or previous.simulated,
                axes=axes or previous.axes,
                voxel_size=voxel_size or previous.voxel_size,
                trained_as=list(dict.fromkeys(filter(None, (*previous.trained_as, version)))),
            )
        return records[index]

    def remove_record(self, path: Path) -> None:
        """Remove the record of `path`, if there is one. No file of the dataset is deleted."""
        with self._edit_records() as records:
            records[:] = [record for record in records if record.path != path]

    def get_lock(self, name: str) -> BaseFileLock:
        """Return the workspace's inter-process lock called `name`."""
        return Workspace.from_directory(self.workspace).create_lock(name)

    @contextmanager
    def _edit_records(self) -> Iterator[list[DatasetRecord]]:
        """Yield the records under the lock, and store the modified list."""
        with self.get_lock("datasets"):
            records = self.list_records()
            yield records
            elements = [self._convert_to_stored(record).model_dump() for record in records]
            write_json(self._list_path, elements)

    def _convert_to_stored(self, record: DatasetRecord) -> StoredDatasetRecord:
        if record.path.anchor == self.workspace.anchor:
            relative_path = Path(os.path.relpath(record.path, self.workspace)).as_posix()
        else:  # Another Windows drive.
            relative_path = str(record.path)
        voxel_size = record.voxel_size
        return StoredDatasetRecord(
            name=record.name,
            absolute_path=str(record.path),
            user_name=record.who,
            added_at=record.added,
            is_uploaded=record.uploaded,
            is_simulated=record.simulated,
            axes=record.axes,
            voxel_size=voxel_size if isinstance(voxel_size, str | None) else list(voxel_size),
            trained_versions=list(record.trained_as),
            relative_path=relative_path,
        )

    def _convert_from_stored(self, stored: StoredDatasetRecord) -> DatasetRecord:
        relocated_path = (self.workspace / stored.relative_path).resolve()
        is_relocated = not os.path.exists(stored.absolute_path) and os.path.exists(relocated_path)
        is_in_workspace = not stored.relative_path.startswith("../")
        return DatasetRecord(
            name=stored.name,
            path=relocated_path if is_in_workspace or is_relocated else Path(stored.absolute_path),
            who=stored.user_name,
            added=stored.added_at,
            uploaded=stored.is_uploaded,
            simulated=stored.is_simulated,
            axes=stored.axes,
            voxel_size=stored.voxel_size,
            trained_as=stored.trained_versions,
        )


def find_record(records: Sequence[DatasetRecord], name: str) -> DatasetRecord | None:
    """Return the one of `records` called `name`, ignoring letter case, or None."""
    key = casefold_name(name)
    return next((record for record in records if casefold_name(record.name) == key), None)


def generate_dataset_name(path: Path, records: Sequence[DatasetRecord]) -> str:
    """Return a name that none of `records` has. A labels table is named after its directory."""
    file_name = path.parent.name if path.stem.lower() == "labels" else path.name
    base_name = normalize_text(file_name)[:_MAX_GENERATED_NAME_LENGTH] or "data"
    candidates = generate_numbered_names(base_name)
    return next(name for name in candidates if not find_record(records, name))


def _create_record(path: Path, other_records: Sequence[DatasetRecord]) -> DatasetRecord:
    return DatasetRecord(
        name=generate_dataset_name(path, other_records),
        path=path,
        who=get_user_name(),
        added=datetime.now(UTC).isoformat(timespec="seconds"),
    )
