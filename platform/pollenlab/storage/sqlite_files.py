"""Check and back up the SQLite files of a workspace."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pollenlab.storage.errors import StoreError
from pollenlab.system import stage_file

BUSY_TIMEOUT_SECONDS = 60
VERIFIED_SCHEMA_REVISION = "a8f7c2d654e9"
"""The revision of MLflow's schema for which the statements of `tracking.sqlite_store` are valid."""


class DamagedDatabaseError(StoreError):
    """A database file that exists but is empty, truncated or corrupt."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(reason)
        self.args = path, reason

    def __str__(self) -> str:
        path, reason = self.args
        return (
            f"{path} is damaged ({reason}), and was not changed. Move it out of the workspace, "
            f"with any {path.name}-wal and {path.name}-shm, and restore it from a backup. "
            "Without one, a new and empty database is then created."
        )


def check_database(path: Path, required_table: str, *, read_all_pages: bool = False) -> None:
    """Check an existing SQLite file. SQLite itself would treat an empty one as a new database.

    Args:
        path: The database file. Create it with `stage_database`, so that it is never seen empty.
        required_table: A table that every complete database of this kind has.
        read_all_pages: Also verify every page, which takes time in proportion to the file size.

    Raises:
        DamagedDatabaseError: If the file is empty, truncated or corrupt, or lacks the table.
    """
    byte_count = path.stat().st_size
    has_write_ahead_log = path.with_name(f"{path.name}-wal").exists()
    # Checked before connecting, because SQLite deletes the write-ahead log of an empty file.
    if byte_count == 0:
        raise DamagedDatabaseError(path, "the file is empty")
    with connect_database(path) as connection:
        # SQLite detects missing pages, but pads a partial one with zeros. A log may complete it.
        [page_bytes] = connection.execute("PRAGMA page_size").fetchone()
        if byte_count % page_bytes and not has_write_ahead_log:
            raise DamagedDatabaseError(path, f"the file is truncated at {byte_count} bytes")
        query = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?"
        if not connection.execute(query, (required_table,)).fetchone():
            raise DamagedDatabaseError(path, f"the table {required_table} is missing")
        if read_all_pages and not _passes_quick_check(connection):
            raise DamagedDatabaseError(path, "it fails SQLite's integrity check")


@contextmanager
def connect_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Connect to `path` for the block, and raise `DamagedDatabaseError` on corruption."""
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedDatabaseError(path, str(error)) from error
        raise


def has_verified_revision(connection: sqlite3.Connection) -> bool:
    """Return whether the MLflow database of `connection` is at `VERIFIED_SCHEMA_REVISION`."""
    rows = connection.execute("SELECT version_num FROM alembic_version").fetchall()
    return rows == [(VERIFIED_SCHEMA_REVISION,)]


@contextmanager
def stage_database(path: Path) -> Iterator[Path]:
    """Yield a path at which to build a database that then appears, complete, at `path`.

    The block must close its connections. The caller must hold a lock against other creators, and
    no process may have `path` open.
    """
    with stage_file(path) as staging_path:
        yield staging_path
        with closing(sqlite3.connect(staging_path)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # SQLite would apply the journal of a previous file of this name to the new one.
        for suffix in ("-wal", "-shm", "-journal"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)


def back_up_database(path: Path, backup_path: Path) -> None:
    """Copy the database at `path`, which may be in use, to `backup_path` and verify the copy.

    Raises:
        DamagedDatabaseError: If the copy fails the integrity check. `backup_path` is unchanged.
    """
    with (
        stage_database(backup_path) as staging_path,
        connect_database(path) as source,
        closing(sqlite3.connect(staging_path)) as backup,
    ):
        source.backup(backup)
        if not _passes_quick_check(backup):
            raise DamagedDatabaseError(path, "it fails SQLite's integrity check")


def _passes_quick_check(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
