"""Integrity checks and backups of SQLite files."""

import sqlite3
from contextlib import closing

import pytest

from pollenlab.storage.sqlite_files import (
    DamagedDatabaseError,
    back_up_database,
    check_database,
    stage_database,
)

PAGE_BYTES = 4096


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "store.db")) as connection, connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("CREATE TABLE items (name TEXT)")
        connection.executemany("INSERT INTO items VALUES (?)", [("x" * 100,)] * 200)
    return path


def count_rows(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(*) FROM items").fetchone()[0]


def erase_last_page(path):
    path.write_bytes(path.read_bytes()[:-PAGE_BYTES] + bytes(PAGE_BYTES))


@pytest.mark.parametrize("byte_count", [0, 1, 100, PAGE_BYTES, -PAGE_BYTES, -512, -1])
def test_truncated_database_is_refused_unchanged(database, byte_count):
    database.write_bytes(content := database.read_bytes()[:byte_count])
    with pytest.raises(DamagedDatabaseError, match=r"store\.db is damaged"):
        check_database(database, "items")
    assert database.read_bytes() == content


def test_zero_filled_database_is_refused(database):
    database.write_bytes(bytes(database.stat().st_size))
    with pytest.raises(DamagedDatabaseError):
        check_database(database, "items")


def test_database_without_required_table_is_refused(database):
    with pytest.raises(DamagedDatabaseError, match="studies is missing"):
        check_database(database, "studies")


def test_read_all_pages_detects_corrupt_page(database):
    check_database(database, "items", read_all_pages=True)
    erase_last_page(database)
    with pytest.raises(DamagedDatabaseError):
        check_database(database, "items", read_all_pages=True)


def test_backup_includes_rows_in_write_ahead_log(database, tmp_path):
    with closing(sqlite3.connect(database, autocommit=True)) as writer:
        writer.execute("INSERT INTO items VALUES ('new')")
        back_up_database(database, tmp_path / "backup")
    assert count_rows(tmp_path / "backup") == 201


def test_corrupt_database_does_not_replace_backup(database, tmp_path):
    back_up_database(database, tmp_path / "backup")
    erase_last_page(database)
    with pytest.raises(DamagedDatabaseError):
        back_up_database(database, tmp_path / "backup")
    assert count_rows(tmp_path / "backup") == 200


def test_new_database_ignores_write_ahead_log_of_previous_file(database, tmp_path):
    with closing(sqlite3.connect(database, autocommit=True)) as writer:
        writer.execute("INSERT INTO items VALUES ('new')")
        (tmp_path / "new.db-wal").write_bytes((tmp_path / "store.db-wal").read_bytes())
    with stage_database(tmp_path / "new.db") as path, closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE items (name TEXT)")
    assert count_rows(tmp_path / "new.db") == 0
