"""The schema upgrade that Compose runs before the tracking server, on a real PostgreSQL."""

import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from alembic import command
from mlflow.store.db.utils import InitialBase, _get_alembic_config
from sqlalchemy import NullPool, create_engine, make_url, text
from sqlalchemy.exc import OperationalError

from helpers.mlflow_schema import OLD_REVISION, execute_sql, get_revision, has_upgraded_column
from helpers.postgres import run_postgres
from helpers.servers import wait_until
from pollenlab import PollenlabError
from pollenlab.storage.mlflow_schema import NewerSchemaError, get_head_revision, upgrade_schema
from pollenlab.storage.server_upgrade import dump_database


def create_database(server_url, name, template):
    engine = create_engine(server_url, poolclass=NullPool, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name} TEMPLATE {template}"))
    return make_url(server_url).set(database=name)


@pytest.fixture(scope="module")
def server_url():
    """A server whose database `outdated` was migrated to `OLD_REVISION`, and has one experiment."""
    with run_postgres() as url:
        old_url = create_database(url, "outdated", "template0")
        InitialBase.metadata.create_all(create_engine(old_url, poolclass=NullPool))
        command.upgrade(_get_alembic_config(str(old_url)), OLD_REVISION)
        execute_sql(old_url, "INSERT INTO experiments (experiment_id, name) VALUES (7, 'pollen')")
        yield url


@pytest.fixture
def url(server_url):
    return create_database(server_url, f"mlflow_{uuid.uuid4().hex}", "outdated")


def upgrade_database(url, backup_directory):
    upgrade_schema(url, "The database", partial(dump_database, url, backup_directory))


def test_concurrent_upgrades_make_one_restorable_backup(url, server_url, tmp_path):
    backup_directories = [tmp_path / "first", tmp_path / "second"]
    with ThreadPoolExecutor() as executor:
        list(executor.map(partial(upgrade_database, url), backup_directories))
    assert get_revision(url) == get_head_revision()
    assert has_upgraded_column(url)
    [dump_path] = tmp_path.rglob("*.dump")
    restored_url = create_database(server_url, "restored", "template0")
    libpq_url = str(restored_url.set(drivername="postgresql"))
    subprocess.run(["pg_restore", f"--dbname={libpq_url}", dump_path], check=True)
    assert get_revision(restored_url) == OLD_REVISION
    assert execute_sql(restored_url, "SELECT name FROM experiments") == "pollen"


def test_connection_lost_during_second_migration_rolls_back_first(url, tmp_path):
    """A lock on `scorers` blocks the second migration, whose session is then terminated."""
    terminate_blocked_session = (
        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
        "WHERE wait_event = 'relation' AND query LIKE '%CREATE TABLE scorer_tags%'"
    )
    with ThreadPoolExecutor() as executor, create_engine(url, poolclass=NullPool).begin() as other:
        other.execute(text("LOCK TABLE scorers IN EXCLUSIVE MODE"))
        upgrade = executor.submit(upgrade_database, url, tmp_path)
        wait_until(lambda: execute_sql(url, terminate_blocked_session))
    with pytest.raises(OperationalError):
        upgrade.result()
    assert get_revision(url) == OLD_REVISION
    assert not has_upgraded_column(url)


def test_failed_backup_prevents_upgrade(url, tmp_path):
    with pytest.raises(PollenlabError, match="pg_dump exited"):
        upgrade_schema(url, "", partial(dump_database, url.set(database="missing"), tmp_path))
    assert get_revision(url) == OLD_REVISION
    assert list(tmp_path.iterdir()) == []


def test_newer_schema_is_refused_unchanged(url, tmp_path):
    execute_sql(url, "UPDATE alembic_version SET version_num = 'ffffffffffff'")
    with pytest.raises(NewerSchemaError, match="ffffffffffff"):
        upgrade_database(url, tmp_path)
    assert get_revision(url) == "ffffffffffff"


def test_new_database_needs_no_backup(server_url, tmp_path):
    upgrade_database(server_url, tmp_path)
    assert list(tmp_path.iterdir()) == []
