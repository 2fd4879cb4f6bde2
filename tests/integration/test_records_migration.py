"""Open the records that release 0.1.0 wrote. `fixtures/make_records.py` describes them."""

import lzma
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from helpers.postgres import run_postgres
from helpers.records import get_digest, open_repository
from pollenlab import PollenlabError
from pollenlab.honey.db.models import RecordsBase
from pollenlab.honey.review.marks import format_duplicate_warnings

FIXTURE_PATH = Path(__file__).with_name("fixtures") / "records-0.1.0.db.xz"


def write_release_records(directory):
    (path := directory / "records.db").write_bytes(lzma.decompress(FIXTURE_PATH.read_bytes()))
    return path


def copy_to_postgres(path, url):
    metadata, engines = sa.MetaData(), [sa.create_engine(u) for u in (f"sqlite:///{path}", url)]
    with engines[0].connect() as source, engines[1].begin() as target:
        metadata.reflect(source)
        for table in metadata.sorted_tables:
            for column in table.c:
                column.type = column.type.as_generic()
            table.create(target)
            target.execute(table.insert(), source.execute(table.select()).mappings().all())
            if "id" in table.c:
                target.exec_driver_sql(f"SELECT setval('{table.name}_id_seq', 100000)")
    for engine in engines:
        engine.dispose()


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def repository(request, tmp_path_factory):
    path = write_release_records(directory := tmp_path_factory.mktemp("records"))
    if request.param == "sqlite":
        yield open_repository(directory)
        return
    with run_postgres() as url:
        copy_to_postgres(path, url)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("POLLENLAB_RECORDS_URI", url)
            repository = open_repository(directory)
        yield repository


def test_migration_detects_exactly_the_samples_changed_after_signing(repository):
    names = [summary.name for summary in repository.list_samples()]
    statuses = {name: repository.get_sample(name).check_report() for name in names}
    assert len(names) == 17
    assert {name: status.sample_changed for name, status in statuses.items()} == {
        name: name.startswith("changed") for name in names
    }
    assert not any(status.rules_changed for status in statuses.values())


def test_migrated_state_equals_current_state(repository):
    sample = repository.get_sample("same")
    assert sample.reports()[-1].state == sample.assess().state


def test_migration_gives_declared_schema(repository):
    with repository.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "records_version"})
        assert compare_metadata(context, RecordsBase.metadata) == []


def test_migration_keeps_report_files_and_backup(tmp_path):
    query = "SELECT html, csv, xlsx, sha256, signer, time FROM reports ORDER BY id"
    with closing(sqlite3.connect(write_release_records(tmp_path))) as database:
        expected = database.execute(query).fetchall()
    open_repository(tmp_path)
    for name in ("records.db", "records-0001.db.backup"):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            assert database.execute(query).fetchall() == expected


def test_change_after_migration_is_detected(tmp_path):
    write_release_records(tmp_path)
    sample = open_repository(tmp_path).get_sample("same")
    sample.review({4: "ok"})
    assert sample.check_report().sample_changed


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("rules.toml", "[rules.greek-thyme]\nat_least = 25\n", True),
        ("rules.toml", "[rules.greek-thyme]\nat_least = 18\n", False),
        ("taxa.csv", "taxon,nectar\nErica,no\n", True),
        ("taxa.csv", "taxon,nectar\nRosa,no\n", False),
    ],
)
def test_migration_detects_custom_rules_edited_after_signing(
    tmp_path, file_name, content, expected
):
    write_release_records(tmp_path)
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / file_name).write_text(content)
    status = open_repository(tmp_path).get_sample("same count").check_report()
    assert status.rules_changed is expected
    assert not status.sample_changed


def test_altered_report_does_not_block_migration(tmp_path):
    with closing(sqlite3.connect(write_release_records(tmp_path))) as database, database:
        database.execute("UPDATE reports SET xlsx = x'00' WHERE id = 1")
    repository = open_repository(tmp_path)
    assert not repository.get_sample("same count").check_report().changed
    with pytest.raises(PollenlabError, match="was altered"):
        repository.get_sample("same").reports()


def test_debris_that_undid_a_mark_is_not_a_training_example(repository):
    """Mark 5 lies on grain 2 and was answered debris. Grain 4 was, and lies under mark 6."""
    examples = repository.list_reviewed_examples("changed marks", 2)
    debris_ids = [example.id for example in examples if example.label == "debris"]
    assert debris_ids == [get_digest("changed marks", 3)]
    assert get_digest("changed marks", 4) in repository.list_withdrawn_digests()


def test_stored_duplicate_mark_is_reported(tmp_path):
    with closing(sqlite3.connect(write_release_records(tmp_path))) as database, database:
        database.execute("DELETE FROM reviews WHERE call = 'missed' AND answer = 'debris'")
    [warning] = format_duplicate_warnings(
        open_repository(tmp_path).get_sample("changed marks").load_snapshot()
    )
    assert warning.startswith("Mark 5 overlaps grain 2")


def test_concurrent_signatures_supersede_a_migrated_report_once(repository):
    sample = repository.get_sample("same manual")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: sample.sign("B", reason="Reissued", manual=True), range(3)))
    assert [report.signature.signer for report in sample.reports()] == ["Analyst", "B"]


def test_concurrent_signatures_of_different_samples_get_different_numbers(repository):
    counts = {f"concurrent {index}": {"Thymbra": 400} for index in range(4)}
    samples = repository.add_counts(counts, "new", False)
    with ThreadPoolExecutor(len(samples)) as pool:
        reports = list(pool.map(lambda sample: sample.sign("A"), samples))
    assert len({report.signature.laboratory_number for report in reports}) == len(samples)


def test_missing_table_is_refused(repository, monkeypatch):
    def rename_table(old_name, new_name):
        with repository.database.engine.begin() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old_name} RENAME TO {new_name}")

    monkeypatch.setenv("POLLENLAB_RECORDS_URI", str(repository.database.engine.url))
    rename_table("reviews", "hidden")
    try:
        with pytest.raises(PollenlabError, match=r"is damaged \(missing tables: reviews\)"):
            open_repository(repository.rules_directory.parent)
    finally:
        rename_table("hidden", "reviews")


def test_migrated_changes_can_be_taken_back(repository):
    sample = repository.get_sample("changed marks")
    expected = sample.assess()
    upload = next(change for change in sample.list_changes() if change.kind == "upload")
    withdrawal = sample.undo_change(upload.number)
    assert sample.grains() == []
    sample.undo_change(withdrawal.number)
    assert sample.assess() == expected
