"""Upgrade an MLflow database to the Alembic revision of the installed MLflow.

MLflow migrates a database on opening only when a table is missing, without a backup, and refuses
every other outdated schema.
"""

import logging
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from alembic.config import Config
from alembic.runtime.environment import EnvironmentContext
from alembic.runtime.migration import MigrationContext, MigrationStep
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, NullPool, create_engine, text

from pollenlab.storage.errors import StoreError

_ADVISORY_LOCK_KEY = 0x706F6C6C656E
_SQLITE_LOCK_TIMEOUT_SECONDS = 600

_log = logging.getLogger(__name__)


class NewerSchemaError(StoreError):
    """The database has an Alembic revision that the installed MLflow does not know."""


@cache
def get_head_revision() -> str:
    """Return the Alembic revision that the installed MLflow requires."""
    return str(_load_migrations().get_current_head())


def upgrade_schema(url: str | URL, description: str, back_up: Callable[[str], object]) -> bool:
    """Back up and upgrade the SQLite or PostgreSQL database at `url`, if its schema is outdated.

    All migrations run in one transaction, so an interruption leaves the database unchanged.
    Concurrent callers wait for the first. A database without a revision is left to MLflow.

    Args:
        url: The SQLAlchemy URL of the database.
        description: How messages name the database.
        back_up: Called with the current revision before any change. If it raises, nothing changes.

    Returns:
        Whether the schema was outdated when the call began.

    Raises:
        NewerSchemaError: If a newer MLflow has migrated the database.
    """
    engine = create_engine(url, poolclass=NullPool)
    with engine.connect() as connection:
        if _get_outdated_revision(connection, description) is None:
            return False
    with engine.begin() as connection:
        _lock_database(connection)
        if revision := _get_outdated_revision(connection, description):
            back_up(revision)
            _log.info("%s has MLflow schema revision %s. Upgrading it.", description, revision)
            _run_migrations(connection, revision)
    return True


@cache
def _load_migrations() -> ScriptDirectory:
    return ScriptDirectory(str(files("mlflow") / "store" / "db_migrations"))


def _get_outdated_revision(connection: Connection, description: str) -> str | None:
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision in (None, get_head_revision()):
        return None
    if revision not in {script.revision for script in _load_migrations().walk_revisions()}:
        raise NewerSchemaError(
            f"{description} has the schema of a newer MLflow (revision {revision}) than the "
            f"installed {version('mlflow')}, and was not changed. Upgrade pollenlab, or restore "
            "the backup that was made before the database was upgraded."
        )
    return revision


def _lock_database(connection: Connection) -> None:
    """Exclude other upgraders until the transaction ends."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * _SQLITE_LOCK_TIMEOUT_SECONDS}")
        # Python's sqlite3 begins no transaction of its own before a schema change.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _ADVISORY_LOCK_KEY})


def _run_migrations(connection: Connection, revision: str) -> None:
    """Migrate on `connection`. MLflow's env.py would open another, outside the transaction."""
    migrations = _load_migrations()

    def list_steps(*_: Any) -> list[MigrationStep]:
        scripts = reversed(list(migrations.iterate_revisions("heads", revision)))
        return [
            MigrationStep.upgrade_from_script(migrations.revision_map, script) for script in scripts
        ]

    with EnvironmentContext(Config(), migrations, fn=list_steps) as environment:
        environment.configure(connection=connection, render_as_batch=True)
        environment.run_migrations()
