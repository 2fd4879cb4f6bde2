"""Repeated and concurrent writes to a sample."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from helpers.records import add_sample, review_audit
from pollenlab import PollenlabError
from pollenlab.honey.db.models import EntryRow
from pollenlab.honey.reports.signing import VerdictsChangedError

MANUAL_COUNTS = {"Thymbra": 250, "Erica": 250}


def count_entries(sample):
    with sample.database.open_session() as session:
        return session.scalar(select(func.count()).select_from(EntryRow))


def test_concurrent_identical_signatures_store_one_report(stored_sample):
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: stored_sample.sign("A", reason="Final"), range(3)))
    assert [report.files for report in reports] == [stored_sample.reports()[0].files] * 3
    assert len(stored_sample.reports()) == 1


def test_repeated_superseding_signature_stores_one_report(stored_sample):
    stored_sample.sign("A")
    request = {
        "reason": "Origin",
        "state": stored_sample.assess().state,
        "details": {"origin": "Crete"},
    }
    numbers = [
        stored_sample.sign("A", **request, report_count=1).signature.number for _ in range(2)
    ]
    assert numbers == [2, 2]
    assert stored_sample.sign("A").signature.number == 2


@pytest.mark.parametrize(("signer", "reason"), [("B", "First"), ("A", "Second")])
def test_different_signature_supersedes(stored_sample, signer, reason):
    stored_sample.sign("A", reason="First")
    assert stored_sample.sign(signer, reason=reason).signature.number == 2


def test_unseen_report_is_not_superseded(stored_sample):
    stored_sample.sign("A")
    with pytest.raises(PollenlabError, match="Report 1 was signed by A"):
        stored_sample.sign("B", reason="Mine", report_count=0)


def test_signing_includes_given_entries(stored_sample):
    report = stored_sample.sign(
        "A", details={"producer": "Hive 9"}, measurements={"other_chemistry": "yes"}
    )
    assert b"Hive 9" in report.files["html"]
    assert b">yes</td>" in report.files["html"]
    assert not stored_sample.check_report().changed


def test_refused_signature_saves_no_entries(stored_sample):
    with pytest.raises(PollenlabError, match="conclusion") as error:
        stored_sample.sign("A", "Polyfloral", details={"producer": "Hive 9"})
    assert error.value.parameter == "conclusion_reason"
    assert stored_sample.assess().details == {}


def test_measurement_that_changes_verdict_is_saved_but_not_signed(repository):
    sample = repository.add_counts({"a": MANUAL_COUNTS}, "new", False)[0]
    with pytest.raises(VerdictsChangedError):
        sample.sign("A", measurements={"conductivity": 0.1})
    assert sample.assess().measurements == {"conductivity": 0.1}
    assert sample.reports() == []


def test_repeated_entries_insert_no_rows(stored_sample):
    for _ in range(2):
        stored_sample.describe({"producer": "P", "note": ""}, {"coleosporium_spores": 0})
    assert count_entries(stored_sample) == 2
    assert stored_sample.assess().measurements == {"coleosporium_spores": 0}


def test_stale_writer_keeps_other_keys(stored_sample):
    previous = stored_sample.assess()
    stored_sample.describe({"producer": "P"}, previous=previous)
    stored_sample.describe({"producer": "P", "origin": "O"}, previous=previous)
    assert stored_sample.assess().details == {"producer": "P", "origin": "O"}


def test_stale_writer_cannot_overwrite_a_key(stored_sample):
    previous = stored_sample.assess()
    stored_sample.describe(measurements={"conductivity": 0.8})
    with pytest.raises(PollenlabError, match=r"conductivity was set to '0.8'.*'0.3'"):
        stored_sample.describe({"origin": "O"}, {"conductivity": 0.3}, previous=previous)
    assert count_entries(stored_sample) == 1


def test_stale_reviewer_cannot_overwrite_an_answer(stored_sample):
    for _ in range(2):
        stored_sample.review({1: "debris"}, previous={1: None})
    with pytest.raises(PollenlabError, match="Grain 1 was answered as 'debris'"):
        stored_sample.review({2: "ok", 1: "ok"}, previous={1: None, 2: None})
    assert [review.reviewed_label for review in stored_sample.load_snapshot().reviews] == ["debris"]


def test_concurrent_reviews_are_all_stored(repository, stored_sample):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: stored_sample.review({number: "Citrus"}), range(1, 5)))
    assert repository.list_samples()[0].reviewed == 4


def test_counts_are_stored_in_one_transaction(repository):
    repository.add_counts({"b": MANUAL_COUNTS}, "new", False)
    with pytest.raises(PollenlabError, match="There is a sample 'b'"):
        repository.add_counts({"a": MANUAL_COUNTS, "b": {"Erica": 1}}, "new", False)
    assert [summary.name for summary in repository.list_samples()] == ["b"]


def test_repeated_new_count_returns_the_sample(repository):
    [first], [second] = (
        repository.add_counts({"a": MANUAL_COUNTS}, "new", False) for _ in range(2)
    )
    assert second.id == first.id
    assert count_entries(first) == 1


def test_flagged_sample_is_signed_only_after_its_audit(repository):
    sample = add_sample(repository, "a", domain_confidence=0.1)
    with pytest.raises(PollenlabError, match="cannot be signed"):
        sample.sign("A", "Thyme honey", "My own judgement")
    review_audit(sample, "ok")
    assert sample.sign("A").signature.number == 1


def test_failed_audit_blocks_signing_until_it_is_extended(repository):
    sample = add_sample(repository, "a", 60)
    sample.sign("A")
    review_audit(sample, "Citrus")
    assert sample.check_report().needs_audit
    with pytest.raises(PollenlabError, match="cannot be signed"):
        sample.sign("A", reason="Audited")
    review_audit(sample, "Citrus")
    assert sample.sign("A", reason="Audited").signature.number == 2


def test_rule_selection_is_stored_and_can_be_reset(stored_sample):
    expected = stored_sample.assess()
    for _ in range(2):
        stored_sample.describe(rules="Greek Thyme")
    assert [verdict.rule for verdict in stored_sample.assess().verdicts] == ["greek-thyme"]
    assert count_entries(stored_sample) == 1
    stored_sample.describe(rules=[])
    assert stored_sample.assess() == expected


def test_signed_report_is_readable_under_invalid_rules(stored_sample):
    expected = stored_sample.sign("A")
    stored_sample.rules_directory.mkdir()
    (stored_sample.rules_directory / "rules.toml").write_text("[")
    assert stored_sample.reports() == [expected]


def test_reading_an_empty_workspace_creates_no_database(repository, tmp_path):
    assert repository.list_samples() == []
    assert repository.list_withdrawn_digests() == set()
    assert repository.list_inference_run_ids() == set()
    with pytest.raises(PollenlabError, match="no sample 'a'"):
        repository.get_sample("a")
    assert list(tmp_path.iterdir()) == []


def test_integer_measurement_stays_an_integer(stored_sample):
    stored_sample.describe(measurements={"coleosporium_spores": 3, "conductivity": 1})
    assert repr(stored_sample.assess().measurements) == (
        "{'coleosporium_spores': 3, 'conductivity': 1.0}"
    )


def test_undecodable_file_name_in_an_entry_is_readable(stored_sample):
    values = {"a.png": "cannot open \udcff.png"}
    with stored_sample.database.begin_transaction() as session:
        session.add(EntryRow(sample_id=stored_sample.id, kind="left out", values=values, user="A"))
    assert stored_sample.load_snapshot().records.entries.skipped_files == values
