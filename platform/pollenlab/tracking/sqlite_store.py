"""A project's store through a direct connection to the embedded database.

Importing MLflow takes seconds, and so does listing a few thousand runs through it. These statements
are valid for one schema revision, `VERIFIED_SCHEMA_REVISION`, and a test holds their results to the
client's. A database at any other revision is opened with `ClientStore`.
"""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pollenlab.storage import StoreError, connect_database, has_verified_revision
from pollenlab.tracking.records import (
    ExperimentRecord,
    RegisteredModelRecord,
    RunRecord,
    VersionRecord,
)

# An MLflow "workspace" is a tenant of a server. The client of an embedded store uses the default.
_IN_PROJECT = "workspace = 'default' AND name = :name"
_IS_LIVE_VERSION = f"{_IN_PROJECT} AND current_stage != 'Deleted_Internal'"
_RUN_QUERY = """
SELECT run_uuid, name, status, start_time, end_time, experiment_id, artifact_uri, lifecycle_stage
FROM runs WHERE {condition} ORDER BY start_time DESC, run_uuid
"""


class SqliteStore:
    """The `ProjectStore` of an embedded database. Each call is one transaction, in any thread.

    Args:
        database_path: An MLflow database for which `Workspace.has_verified_database` is true.
        name: The project's name.
    """

    def __init__(self, database_path: Path, name: str) -> None:
        self._database_path, self._name = database_path, name

    def get_modification_time(self) -> float:
        """Return the Unix time of the last write to the database or to its write-ahead log."""
        # The log is read first, because a checkpoint moves its content to the database.
        log_time = 0.0
        with suppress(FileNotFoundError):
            log_status = Path(f"{self._database_path}-wal").stat()
            log_time = log_status.st_mtime if log_status.st_size else 0.0
        return max(log_time, self._database_path.stat().st_mtime)

    def find_experiment(self) -> ExperimentRecord | None:
        """See `ProjectStore`."""
        columns = "experiment_id, artifact_location, lifecycle_stage"
        with self._begin_transaction() as connection:
            query = f"SELECT {columns} FROM experiments WHERE {_IN_PROJECT}"
            if not (row := connection.execute(query, {"name": self._name}).fetchone()):
                return None
            experiment_id, artifact_uri, lifecycle_stage = row
            query = "SELECT key, value FROM experiment_tags WHERE experiment_id = ?"
            return ExperimentRecord(
                experiment_id=str(experiment_id),
                name=self._name,
                artifact_uri=artifact_uri,
                is_active=lifecycle_stage == "active",
                tags=dict(connection.execute(query, (experiment_id,))),
            )

    def find_run(self, run_id: str) -> RunRecord | None:
        """See `ProjectStore`."""
        return next(iter(self._select_runs("run_uuid = :run_id", run_id=run_id)), None)

    def list_runs(self, *, status: str | None = None, is_active: bool = True) -> list[RunRecord]:
        """See `ProjectStore`."""
        return self._select_runs(
            f"experiment_id = (SELECT experiment_id FROM experiments WHERE {_IN_PROJECT}) "
            "AND lifecycle_stage = :stage AND (:status IS NULL OR status = :status)",
            stage="active" if is_active else "deleted",
            status=status,
        )

    def find_registered_model(self) -> RegisteredModelRecord | None:
        """See `ProjectStore`."""
        with self._begin_transaction() as connection:
            models, tags, aliases = (
                connection.execute(f"{query} WHERE {_IN_PROJECT}", {"name": self._name}).fetchall()
                for query in (
                    "SELECT name FROM registered_models",
                    "SELECT key, value FROM registered_model_tags",
                    "SELECT alias, version FROM registered_model_aliases",
                )
            )
        return RegisteredModelRecord(dict(tags), dict(aliases)) if models else None

    def find_version(self, number: int) -> VersionRecord | None:
        """See `ProjectStore`."""
        return next(iter(self._select_versions("version = :number", number=number)), None)

    def find_aliased_number(self, alias: str) -> int | None:
        """See `ProjectStore`."""
        model = self.find_registered_model()
        return model.aliases.get(alias) if model else None

    def list_versions(self, run_id: str | None = None) -> list[VersionRecord]:
        """See `ProjectStore`."""
        return self._select_versions("(:run_id IS NULL OR run_id = :run_id)", run_id=run_id)

    def set_alias(self, alias: str, number: int) -> None:
        """See `ProjectStore`."""
        statement = (
            "REPLACE INTO registered_model_aliases (workspace, name, alias, version) "
            "SELECT workspace, name, :alias, version FROM model_versions "
            f"WHERE {_IS_LIVE_VERSION} AND version = :number"
        )
        if not self._write_rows(statement, alias=alias, number=number):
            raise StoreError(f"The project '{self._name}' has no version {number}.")

    def delete_alias(self, alias: str) -> None:
        """See `ProjectStore`."""
        statement = f"DELETE FROM registered_model_aliases WHERE {_IN_PROJECT} AND alias = :alias"
        self._write_rows(statement, alias=alias)

    def set_model_tag(self, key: str, value: str) -> None:
        """See `ProjectStore`."""
        statement = (
            "REPLACE INTO registered_model_tags (workspace, name, key, value) "
            f"SELECT workspace, name, :key, :value FROM registered_models WHERE {_IN_PROJECT}"
        )
        if not self._write_rows(statement, key=key, value=value):
            raise StoreError(f"The project '{self._name}' has no registered model.")

    def delete_model_tag(self, key: str) -> None:
        """See `ProjectStore`."""
        statement = f"DELETE FROM registered_model_tags WHERE {_IN_PROJECT} AND key = :key"
        self._write_rows(statement, key=key)

    def _select_runs(self, condition: str, **parameters: object) -> list[RunRecord]:
        query = _RUN_QUERY.format(condition=condition)
        with self._begin_transaction() as connection:
            rows = connection.execute(query, {"name": self._name, **parameters}).fetchall()
            return [_read_run(connection, *row) for row in rows]

    def _select_versions(self, condition: str, **parameters: object) -> list[VersionRecord]:
        query = (
            "SELECT version, run_id, source FROM model_versions "
            f"WHERE {_IS_LIVE_VERSION} AND {condition} ORDER BY version DESC"
        )
        with self._begin_transaction() as connection:
            rows = connection.execute(query, {"name": self._name, **parameters})
            return [VersionRecord(*row) for row in rows]

    def _write_rows(self, statement: str, **parameters: object) -> int:
        """Execute `statement` and return the number of rows that it changed."""
        with self._begin_transaction("IMMEDIATE") as connection:
            return connection.execute(statement, {"name": self._name, **parameters}).rowcount

    @contextmanager
    def _begin_transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        # SQLite would create an empty file in place of a database that was moved away.
        if not self._database_path.exists():
            raise StoreError(f"{self._database_path} was moved or deleted while it was in use.")
        with connect_database(self._database_path) as connection, connection:
            connection.execute(f"BEGIN {mode}")
            if not has_verified_revision(connection):
                raise StoreError(
                    f"Another program changed the schema of {self._database_path}. Try again."
                )
            yield connection


def _read_run(
    connection: sqlite3.Connection,
    run_id: str,
    name: str,
    status: str,
    start_time_ms: int,
    end_time_ms: int | None,
    experiment_id: int,
    artifact_uri: str,
    lifecycle_stage: str,
) -> RunRecord:
    tags, params, metrics = (
        connection.execute(f"{query} WHERE run_uuid = ?", (run_id,))
        for query in (
            "SELECT key, value FROM tags",
            "SELECT key, value FROM params",
            "SELECT key, value, is_nan FROM latest_metrics",
        )
    )
    return RunRecord(
        run_id=run_id,
        name=name,
        status=status,
        start_time_ms=start_time_ms,
        tags=dict(tags),
        metrics={key: math.nan if is_nan else value for key, value, is_nan in metrics},
        params=dict(params),
        end_time_ms=end_time_ms,
        experiment_id=str(experiment_id),
        artifact_uri=artifact_uri,
        is_active=lifecycle_stage == "active",
    )
