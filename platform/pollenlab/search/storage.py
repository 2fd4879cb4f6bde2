"""The Optuna database: `optuna.db` in the workspace, or the server at `POLLENLAB_OPTUNA_URI`."""

import hashlib
import os
import time
from collections.abc import Callable
from pathlib import Path

import optuna
from filelock import BaseFileLock
from sqlalchemy.exc import OperationalError

from pollenlab.storage import (
    Workspace,
    build_sqlite_url,
    check_database,
    enable_connection_retries,
    stage_database,
)

_URL_VARIABLE = "POLLENLAB_OPTUNA_URI"
_SQLITE_TIMEOUT_SECONDS = 60
_RESTART_TIMEOUT_SECONDS = 120


def create_storage_lock(workspace: Workspace) -> BaseFileLock:
    """Return the lock that serialises the creation of tables and the claiming of trials."""
    return workspace.create_lock("studies")


def create_study_lock(workspace: Workspace, project: str, study_name: str) -> BaseFileLock:
    """Return the lock that a search holds for as long as it runs the study."""
    digest = hashlib.sha256(f"{project}/{study_name}".encode()).hexdigest()
    return workspace.create_lock(f"study-{digest[:16]}")


def get_storage_url(workspace: Workspace, only_existing: bool = False) -> str:
    """Return the URL of the study database.

    Args:
        workspace: Holds `optuna.db`.
        only_existing: Return an empty string if that file is missing, instead of creating it.

    Raises:
        DamagedDatabaseError: If the file is corrupt.
    """
    if url := os.environ.get(_URL_VARIABLE):
        return url
    path = workspace.root_directory / "optuna.db"
    if not path.exists():
        if only_existing:
            return ""
        _create_database(workspace, path)
    check_database(path, "studies")
    return build_sqlite_url(path)


def open_storage(url: str) -> optuna.storages.RDBStorage:
    """Connect to the database at `url`, and create Optuna's tables if they are missing."""
    if url.startswith("sqlite"):
        engine_options = {"connect_args": {"timeout": _SQLITE_TIMEOUT_SECONDS}}
        return optuna.storages.RDBStorage(url, engine_options)
    storage = optuna.storages.RDBStorage(url, {"pool_pre_ping": True})
    enable_connection_retries(storage.engine)
    return storage


def retry_during_restart[T](operation: Callable[[], T]) -> T:
    """Return the result of the idempotent `operation`, repeating it while a database restarts.

    `enable_connection_retries` covers new connections of an engine that has connected before.
    This also covers a first connection, and one that breaks in the middle of a transaction.
    """
    has_server = not os.environ.get(_URL_VARIABLE, "sqlite").startswith("sqlite")
    deadline = time.monotonic() + _RESTART_TIMEOUT_SECONDS
    while True:
        try:
            return operation()
        except optuna.exceptions.StorageInternalError, OperationalError:
            if not has_server or time.monotonic() >= deadline:
                raise
            time.sleep(1)


def _create_database(workspace: Workspace, path: Path) -> None:
    with workspace.create_lock("optuna"):
        if path.exists():
            return
        with stage_database(path) as staging_path:
            storage = open_storage(build_sqlite_url(staging_path))
            storage.remove_session()
            storage.engine.dispose()
