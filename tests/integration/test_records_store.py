"""Open a records database that is damaged, newer, or being created concurrently."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from helpers.cli import cli
from helpers.records import add_sample, open_repository
from pollenlab import Lab, PollenlabError
from pollenlab.storage.sqlite_files import DamagedDatabaseError


@pytest.fixture
def database_path(tmp_path):
    add_sample(open_repository(tmp_path), "a")
    return tmp_path / "records.db"


def execute_sql(database_path, statement):
    with closing(sqlite3.connect(database_path)) as database, database:
        return database.execute(statement).fetchall()


def corrupt_table(database_path):
    [[page_number]] = execute_sql(
        database_path, "SELECT rootpage FROM sqlite_master WHERE name = 'samples'"
    )
    [[page_bytes]] = execute_sql(database_path, "PRAGMA page_size")
    with database_path.open("r+b") as stream:
        stream.seek((page_number - 1) * page_bytes)
        stream.write(b"\xff" * page_bytes)


CORRUPTIONS = {
    "empty": lambda database_path: database_path.write_bytes(b""),
    "truncated": lambda database_path: database_path.write_bytes(database_path.read_bytes()[:8192]),
    "zeros": lambda database_path: database_path.write_bytes(bytes(8192)),
    "corrupt page": corrupt_table,
    "missing table": lambda database_path: execute_sql(database_path, "DROP TABLE reports"),
    "missing version table": lambda database_path: execute_sql(
        database_path, "DROP TABLE records_version"
    ),
    "missing version": lambda database_path: execute_sql(
        database_path, "DELETE FROM records_version"
    ),
}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_damaged_file_is_named_and_unchanged(database_path, corrupt):
    corrupt(database_path)
    expected = database_path.read_bytes()
    with pytest.raises(DamagedDatabaseError, match=r"records\.db is damaged.*restore"):
        Lab(database_path.parent).samples()
    with pytest.raises(DamagedDatabaseError):
        open_repository(database_path.parent).add_counts({"a": {"Erica": 1}}, "chosen", False)
    assert database_path.read_bytes() == expected


def test_samples_command_fails_on_empty_file(database_path):
    database_path.write_bytes(b"")
    assert (
        str(database_path)
        in cli("samples", "--workspace", database_path.parent, exit_code=2).stderr
    )


def test_concurrent_creation_sees_no_damage(tmp_path):
    def add_count(name):
        open_repository(tmp_path).add_counts({name: {"Erica": 1}}, "new", False)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_count, "abcd"))
    assert len(Lab(tmp_path).samples()) == 4


def test_newer_revision_is_refused(database_path):
    execute_sql(database_path, "UPDATE records_version SET version_num = '9999'")
    with pytest.raises(PollenlabError, match="newer pollenlab"):
        Lab(database_path.parent).samples()


def test_current_database_opens_without_importing_alembic(database_path):
    code = (
        "import sys; from pollenlab import Lab; "
        "print(len(Lab(sys.argv[1]).samples()), 'alembic' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code, database_path.parent], text=True)
    assert output.split() == ["1", "False"]
