"""Opening a workspace whose databases are outdated, newer or damaged."""

import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from helpers.fault_injection import inject_after, run_cli_with_fault
from helpers.mlflow_schema import (
    OLD_REVISION,
    downgrade_schema,
    execute_sql,
    get_revision,
    has_upgraded_column,
)
from pollenlab import Lab
from pollenlab.search.storage import get_storage_url
from pollenlab.storage.mlflow_schema import NewerSchemaError, get_head_revision
from pollenlab.storage.sqlite_files import DamagedDatabaseError
from pollenlab.storage.workspace import Workspace, build_sqlite_url

BACKUP_NAME = f"mlflow-{OLD_REVISION}.db.backup"


def copy_database(source_directory, directory):
    """Return a workspace with the database and the metadata of `source_directory`."""
    directory.mkdir(exist_ok=True)
    shutil.copy(source_directory / "workspace.json", directory)
    with (
        closing(sqlite3.connect(source_directory / "mlflow.db")) as source,
        closing(sqlite3.connect(directory / "mlflow.db")) as copy,
    ):
        source.backup(copy)
    return Workspace(directory, None)


def list_studies(lab):
    return lab.search_service.list_studies()


def dump_database(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


@pytest.fixture
def workspace(trained, tmp_path):
    return copy_database(trained.workspace, tmp_path / "mlruns")


@pytest.fixture
def old_workspace(workspace):
    """Its metadata names the installed MLflow, so only the revision shows that it is outdated."""
    downgrade_schema(workspace.tracking_uri)
    return workspace


def test_outdated_schema_is_backed_up_and_upgraded(old_workspace, trained):
    original = dump_database(old_workspace.database_path)
    assert Lab(old_workspace.root_directory).runs() == trained.runs()
    assert get_revision(old_workspace.tracking_uri) == get_head_revision()
    assert has_upgraded_column(old_workspace.tracking_uri)
    assert dump_database(old_workspace.root_directory / BACKUP_NAME) == original


def test_current_schema_is_not_backed_up(workspace):
    workspace.prepare_database()
    assert list(workspace.root_directory.glob("*.backup")) == []


def test_killed_upgrade_changes_nothing_and_is_repeated(old_workspace):
    original = dump_database(old_workspace.database_path)
    kill_after_first_migration = inject_after(
        "alembic.runtime.migration:HeadMaintainer.update_to_step",
        partial(signal.raise_signal, signal.SIGKILL),
    )
    exit_code, _ = run_cli_with_fault(
        kill_after_first_migration, "runs", "--workspace", old_workspace.root_directory
    )
    assert exit_code == -signal.SIGKILL
    assert dump_database(old_workspace.database_path) == original
    old_workspace.prepare_database()
    assert get_revision(old_workspace.tracking_uri) == get_head_revision()


def test_concurrent_upgrades_keep_backup_of_original(old_workspace):
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(Workspace.prepare_database, [old_workspace] * 4))
    assert get_revision(old_workspace.tracking_uri) == get_head_revision()
    assert (
        get_revision(build_sqlite_url(old_workspace.root_directory / BACKUP_NAME)) == OLD_REVISION
    )


def test_failed_backup_prevents_upgrade(old_workspace):
    (old_workspace.root_directory / BACKUP_NAME).mkdir()
    with pytest.raises(IsADirectoryError):
        old_workspace.prepare_database()
    assert get_revision(old_workspace.tracking_uri) == OLD_REVISION


def test_newer_schema_is_refused_unchanged(workspace):
    execute_sql(workspace.tracking_uri, "UPDATE alembic_version SET version_num = 'ffffffffffff'")
    (workspace.root_directory / "workspace.json").write_text('{"format": 1, "mlflow": "99.0"}')
    original = {path: path.read_bytes() for path in workspace.root_directory.iterdir()}
    with pytest.raises(NewerSchemaError, match="ffffffffffff"):
        Lab(workspace.root_directory).runs()
    assert {path: path.read_bytes() for path in workspace.root_directory.iterdir()} == original


@pytest.mark.parametrize("byte_count", [0, 8192])
@pytest.mark.parametrize(("name", "read"), [("mlflow.db", Lab.runs), ("optuna.db", list_studies)])
def test_truncated_database_is_not_treated_as_new(workspace, name, read, byte_count):
    get_storage_url(workspace)
    path = workspace.root_directory / name
    path.write_bytes(path.read_bytes()[:byte_count])
    with pytest.raises(DamagedDatabaseError, match=name):
        read(Lab(workspace.root_directory))
    assert path.stat().st_size == byte_count
