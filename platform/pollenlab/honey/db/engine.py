"""Open the records database: SQLite in the workspace, or the one at `POLLENLAB_RECORDS_URI`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    Engine,
    ExceptionContext,
    NullPool,
    create_engine,
    event,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.change_log import RecordsSession, log_changes
from pollenlab.honey.db.models import RecordsBase, SampleRow
from pollenlab.storage import (
    DamagedDatabaseError,
    Workspace,
    back_up_database,
    build_sqlite_url,
    check_database,
    enable_connection_retries,
    stage_database,
)
from pollenlab.text import format_names

_MIGRATIONS_DIRECTORY = Path(__file__).with_name("migrations")
_REVISIONS = sorted(
    path.name.partition("_")[0] for path in _MIGRATIONS_DIRECTORY.glob("versions/[0-9]*.py")
)
"""Oldest first. Taken from the file names, so that opening a current database needs no Alembic."""
_VERSION_TABLE = "records_version"
_LOCK_TIMEOUT_SECONDS = 60


class RecordsDatabase:
    """The database of samples, reviews and reports, at the current schema revision.

    Attributes:
        engine: Connects to SQLite or PostgreSQL.
        workspace: The workspace that it was opened for.
    """

    def __init__(self, engine: Engine, workspace: Workspace) -> None:
        self.engine = engine
        self.workspace = workspace

    @classmethod
    def find(cls, workspace: Workspace) -> Self | None:
        """Open the database as `open` does, but return None if its SQLite file does not exist."""
        path = _get_sqlite_path(_get_url(workspace))
        return None if path and not path.exists() else cls.open(workspace)

    @classmethod
    def open(cls, workspace: Workspace) -> Self:
        """Open the database, and create or migrate it if necessary.

        Raises:
            PollenlabError: If the database is damaged, or was written by a newer release.
        """
        url = _get_url(workspace)
        if path := _get_sqlite_path(url):
            if not path.exists():
                _create_sqlite_file(path, workspace)
            check_database(path, _VERSION_TABLE)
        engine = _create_sqlite_engine(path) if path else _get_server_engine(url)
        if _read_revision(engine, path) != _REVISIONS[-1]:
            with workspace.create_lock("records"):
                if (revision := _read_revision(engine, path)) != _REVISIONS[-1]:
                    if path:
                        back_up_database(path, path.with_name(f"{path.stem}-{revision}.db.backup"))
                    _upgrade_schema(engine, workspace)
        return cls(engine, workspace)

    def open_session(self) -> Session:
        """Return a session for reading."""
        return RecordsSession(self.engine)

    @contextmanager
    def begin_transaction(self, sample_id: int | None = None) -> Iterator[Session]:
        """Yield a write transaction that locks the sample, and is one change in its history.

        SQLite locks the whole database.
        """
        engine = self.engine.execution_options(writes=True)
        with RecordsSession(engine, expire_on_commit=False) as session, session.begin():
            session.execute(select(SampleRow.id).filter_by(id=sample_id).with_for_update())
            with log_changes(session):
                yield session


def _get_url(workspace: Workspace) -> URL:
    default_url = build_sqlite_url(workspace.root_directory / "records.db")
    return make_url(os.environ.get("POLLENLAB_RECORDS_URI") or default_url)


def _get_sqlite_path(url: URL) -> Path | None:
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


@cache
def _get_server_engine(url: URL) -> Engine:
    engine = create_engine(url, pool_pre_ping=True)
    enable_connection_retries(engine)
    return engine


def _create_sqlite_engine(path: Path) -> Engine:
    engine = create_engine(
        build_sqlite_url(path), poolclass=NullPool, connect_args={"timeout": _LOCK_TIMEOUT_SECONDS}
    )

    # Python's sqlite3 begins no transaction for reads or schema changes. These two listeners are
    # the workaround in SQLAlchemy's documentation.
    @event.listens_for(engine, "connect")
    def configure_connection(connection: Any, record: Any) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def emit_begin(connection: Any) -> None:
        is_write = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if is_write else "BEGIN")

    # A corrupt page is found only by the query that reads it.
    @event.listens_for(engine, "handle_error")
    def raise_if_corrupt(context: ExceptionContext) -> None:
        error = context.original_exception
        if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT:
            raise DamagedDatabaseError(path, str(error))

    return engine


def _create_sqlite_file(path: Path, workspace: Workspace) -> None:
    """Create the file atomically with its schema, so that one without a schema is damaged."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with workspace.create_lock("records"):
        if path.exists():
            return
        with stage_database(path) as staging_path:
            with closing(sqlite3.connect(staging_path)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            _upgrade_schema(_create_sqlite_engine(staging_path), workspace)


def _read_revision(engine: Engine, path: Path | None) -> str | None:
    """Return the schema's revision, or None for a new database on a server."""
    expected_tables = {_VERSION_TABLE, *RecordsBase.metadata.tables}
    with engine.connect() as connection:
        tables = expected_tables.intersection(inspect(connection).get_table_names())
        if not tables:
            return None
        revision: str | None = None
        if _VERSION_TABLE in tables:
            revision = connection.scalar(text(f"SELECT version_num FROM {_VERSION_TABLE}"))
    if revision and revision not in _REVISIONS:
        raise PollenlabError(
            f"The records database has schema revision {revision}, from a newer pollenlab. "
            f"This release supports up to {_REVISIONS[-1]}. Upgrade pollenlab."
        )
    later_tables = {
        name
        for name, table in RecordsBase.metadata.tables.items()
        if table.info.get("revision", "") > (revision or _REVISIONS[0])
    }
    missing_tables = sorted(expected_tables - later_tables - tables)
    if revision and not missing_tables:
        return revision
    reason = (
        f"missing tables: {format_names(missing_tables)}" if missing_tables else "no schema version"
    )
    if path:
        raise DamagedDatabaseError(path, reason)
    raise PollenlabError(
        f"The database in POLLENLAB_RECORDS_URI is damaged ({reason}), and was not changed. "
        "Restore it from a backup."
    )


def _upgrade_schema(engine: Engine, workspace: Workspace) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS_DIRECTORY).replace("%", "%%"))
    with engine.execution_options(writes=True).begin() as connection:
        config.attributes.update(
            connection=connection, rules_directory=workspace.root_directory / "rules"
        )
        command.upgrade(config, "head")
