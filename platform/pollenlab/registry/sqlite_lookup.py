"""Find a version's directory in an embedded store without importing MLflow, which takes seconds.

This reads three of MLflow's tables and writes nothing, so a read-only workspace can predict. If
it finds nothing, the caller falls back to the MLflow client, which also reports the errors.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from pollenlab.mlflow_plugin import resolve_workspace_artifact_path
from pollenlab.storage import Workspace

_VERSION_QUERY = """
SELECT v.source, v.version FROM model_versions v JOIN experiments e USING (name)
WHERE name = :project AND e.lifecycle_stage = 'active' AND v.current_stage != 'Deleted_Internal'
AND v.version = coalesce(
    :number, (SELECT version FROM registered_model_aliases WHERE name = :project AND alias = :alias)
)
"""
_ALIAS_QUERY = "SELECT 1 FROM registered_model_aliases WHERE name = ? AND alias = ?"


def parse_version_reference(reference: int | str) -> tuple[int | None, str]:
    """Return `reference` as a version number (from `3` or `v3`, or else None), and as an alias."""
    alias = str(reference).strip().removeprefix("@")
    digits = alias.lower().removeprefix("v")
    number = int(digits) if digits.isdecimal() else None
    return number, alias


def find_local_version(
    workspace: Workspace, project: str, reference: int | str
) -> tuple[Path, int] | None:
    """Return the artifact directory and the number of a version, or None if it is not found.

    Args:
        workspace: The workspace. If it uses a server, the result is None.
        project: The project name.
        reference: A version number or an alias.
    """
    if workspace.server_uri or not workspace.database_path.exists():
        return None
    number, alias = parse_version_reference(reference)
    parameters = {"project": project, "number": number, "alias": alias}
    database_uri = _build_connection_uri(workspace)
    with (
        suppress(sqlite3.Error, OverflowError),
        closing(sqlite3.connect(database_uri, uri=True)) as connection,
    ):
        for source, version in connection.execute(_VERSION_QUERY, parameters):
            if directory := resolve_workspace_artifact_path(source, workspace.root_directory):
                return directory, version
    return None


def may_have_alias(workspace: Workspace, project: str, alias: str) -> bool:
    """Return False if `project` certainly lacks `alias`. A server or a damaged store gives True."""
    if not workspace.has_store:
        return False
    if not workspace.server_uri:
        database_uri = _build_connection_uri(workspace)
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(database_uri, uri=True)) as connection,
        ):
            return bool(connection.execute(_ALIAS_QUERY, (project, alias)).fetchone())
    return True


def _build_connection_uri(workspace: Workspace) -> str:
    # To read a database in WAL mode, SQLite creates files beside it unless they already exist.
    path = workspace.database_path
    write_ahead_log = path.with_name(f"{path.name}-wal")
    is_immutable = not os.access(workspace.root_directory, os.W_OK) and (
        not write_ahead_log.exists() or write_ahead_log.stat().st_size == 0
    )
    return f"{path.absolute().as_uri()}?{'immutable=1' if is_immutable else 'mode=rw'}"
