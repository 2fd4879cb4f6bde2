"""The workspace directory: an embedded MLflow store, caches and locks."""

import logging
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Self

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from pollenlab.errors import PollenlabError
from pollenlab.storage.sqlite_files import (
    back_up_database,
    check_database,
    connect_database,
    has_verified_revision,
    stage_database,
)
from pollenlab.system import read_json, write_json

WORKSPACE_FORMAT = 1

_METADATA_FILE_NAME = "workspace.json"
_BUSY_CHECK_TIMEOUT_SECONDS = 0.5

_log = logging.getLogger(__name__)


class _WorkspaceMetadata(BaseModel, frozen=True, strict=True, validate_by_name=True):
    """The schema of `workspace.json`."""

    format_version: Annotated[int, Field(alias="format")]
    mlflow_version: Annotated[str | None, Field(alias="mlflow")] = None


@dataclass(frozen=True)
class Workspace:
    """The paths and locks of one workspace directory, which need not exist yet.

    Attributes:
        root_directory: The workspace directory.
        server_uri: The URI of a shared tracking server. If it is set, runs and models are stored
            on the server instead of in `root_directory`.
    """

    root_directory: Path
    server_uri: str | None

    @classmethod
    def from_directory(cls, root_directory: Path) -> Self:
        """Return the workspace in `root_directory`, with the server in `MLFLOW_TRACKING_URI`.

        Raises:
            PollenlabError: If `root_directory` is a file, or has a newer workspace format.
        """
        if root_directory.exists() and not root_directory.is_dir():
            raise PollenlabError(
                f"The workspace {root_directory} is a file. It must be a directory.",
                parameter="workspace",
            )
        embedded = cls(root_directory, None)
        format_version = embedded._read_metadata().format_version
        if format_version > WORKSPACE_FORMAT:
            raise PollenlabError(
                f"The workspace {root_directory} was written by a newer pollenlab (format "
                f"{format_version}; this release reads up to {WORKSPACE_FORMAT}). Upgrade it."
            )
        uri = os.environ.get("MLFLOW_TRACKING_URI")
        # `mlflow.set_tracking_uri` exports its argument, which may be this workspace's own store.
        is_embedded = not uri or (uri.startswith("sqlite:") and uri == embedded.tracking_uri)
        return embedded if is_embedded else cls(root_directory, uri)

    @property
    def database_path(self) -> Path:
        """The embedded MLflow database."""
        return self.root_directory / "mlflow.db"

    @property
    def cache_directory(self) -> Path:
        """The directory of features, downloads and checkpoints."""
        return self.root_directory / "cache"

    @property
    def pending_models_directory(self) -> Path:
        """The directory of trained models that are not in the store yet."""
        return self.root_directory / "unsent"

    @property
    def tracking_uri(self) -> str:
        """The URI of the server, or else of the embedded database."""
        return self.server_uri or build_sqlite_url(self.database_path)

    @property
    def has_store(self) -> bool:
        """Whether a server is configured or the embedded database exists."""
        return bool(self.server_uri) or self.database_path.exists()

    def create_lock(self, name: str) -> BaseFileLock:
        """Return an unacquired file lock, which the operating system releases on process exit."""
        return FileLock(self.root_directory / "locks" / f"{name}.lock")

    @contextmanager
    def acquire_activity_lock(self) -> Iterator[str]:
        """Hold a new lock, which shows that this process is running. Yield its name."""
        name = uuid.uuid4().hex
        with self.create_lock(name) as lock:
            yield name
        with suppress(OSError):
            Path(lock.lock_file).unlink()

    def is_busy(self) -> bool:
        """Return whether any process holds a lock of this workspace."""
        try:
            for path in (self.root_directory / "locks").glob("*.lock"):
                with self.create_lock(path.stem).acquire(timeout=_BUSY_CHECK_TIMEOUT_SECONDS):
                    pass
        except Timeout:
            return True
        return False

    def has_verified_database(self) -> bool:
        """Return whether the embedded database needs no preparation, and may be opened directly.

        Raises:
            DamagedDatabaseError: If the database file is empty, truncated or corrupt.
        """
        if self.server_uri or not self.database_path.exists():
            return False
        check_database(self.database_path, "alembic_version")
        if self._read_metadata() != _build_current_metadata():
            return False
        with connect_database(self.database_path) as connection:
            return has_verified_revision(connection)

    def prepare_database(self) -> None:
        """Create the embedded MLflow database, or back it up and upgrade its schema if outdated.

        Raises:
            DamagedDatabaseError: If the database file is empty, truncated or corrupt.
            NewerSchemaError: If a newer MLflow has migrated it.
        """
        if self.server_uri:
            return

        from pollenlab.storage.mlflow_schema import upgrade_schema

        current_metadata = _build_current_metadata()
        if not self.database_path.exists():
            with self.create_lock("workspace"):
                if not self.database_path.exists():
                    self._create_database()
                    self._write_metadata(current_metadata)
        check_database(self.database_path, "alembic_version")
        was_upgraded = upgrade_schema(
            self.tracking_uri, str(self.database_path), self._back_up_database
        )
        if self._read_metadata() == current_metadata:
            return
        with self.create_lock("workspace"):
            stored_metadata = self._read_metadata()
            # Another MLflow version may store rows differently, even under the same schema.
            if stored_metadata != current_metadata and not was_upgraded:
                self._back_up_database(stored_metadata.mlflow_version or "earlier")
            self._write_metadata(current_metadata)

    def _read_metadata(self) -> _WorkspaceMetadata:
        path = self.root_directory / _METADATA_FILE_NAME
        if not (content := read_json(path)):
            return _WorkspaceMetadata(format_version=0)
        try:
            return _WorkspaceMetadata.model_validate(content)
        except ValidationError as error:
            raise PollenlabError(f"{path} is damaged. Restore it, or delete it.") from error

    def _write_metadata(self, metadata: _WorkspaceMetadata) -> None:
        write_json(self.root_directory / _METADATA_FILE_NAME, metadata.model_dump(by_alias=True))

    def _create_database(self) -> None:
        """Create the database at a staging path, so that an interruption leaves no partial one."""
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        _log.info("Creating the workspace %s", self.root_directory)
        with stage_database(self.database_path) as staging_path:
            with closing(sqlite3.connect(staging_path)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            SqlAlchemyStore(build_sqlite_url(staging_path), "mlflow-artifacts:/").engine.dispose()

    def _back_up_database(self, label: str) -> None:
        backup_path = self.root_directory / f"mlflow-{label}.db.backup"
        back_up_database(self.database_path, backup_path)
        _log.info("Backed up %s to %s", self.database_path.name, backup_path)


@cache
def _build_current_metadata() -> _WorkspaceMetadata:
    return _WorkspaceMetadata(format_version=WORKSPACE_FORMAT, mlflow_version=version("mlflow"))


def build_sqlite_url(database_path: Path) -> str:
    """Return the SQLAlchemy URL of the SQLite file `database_path`."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database_path)).render_as_string()
