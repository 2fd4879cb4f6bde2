"""The history of a sample, and taking its changes back."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from helpers.records import EMPTY_BOX, add_empty_fields, add_sample, get_box, get_digest
from pollenlab import PollenlabError
from pollenlab.honey import assess_sources
from pollenlab.honey.db.models import ReportRow

PARTS = [((0, 0, 14, 14), "Erica"), ((16, 16, 14, 14), "Citrus")]
OVERLAP = {"transforms": {"a": {"rotation": (1, 0), "shift": (0, 0)}}}
CHANGES = {
    "answers": lambda sample, _: sample.review({1: "Citrus", 2: "debris"}),
    "mark": lambda sample, _: sample.add_grain(1, EMPTY_BOX, "Citrus"),
    "split": lambda sample, _: sample.split_clump(1, PARTS),
    "field check": lambda sample, _: sample.confirm_fields("1"),
    "entry": lambda sample, _: sample.describe({"origin": "Crete"}),
    "manual count": lambda _, repo: repo.add_counts({"a": {"Erica": 700}}, "chosen", False),
    "withdrawal": lambda sample, _: sample.withdraw_fields(1),
}


def undo_latest_change(sample):
    return sample.undo_change(sample.list_changes()[-1].number)


def get_labels(sample):
    return [grain.label for grain in sample.grains()]


@pytest.mark.parametrize("kind", CHANGES)
def test_undo_restores_the_assessment_and_the_report_status(repository, stored_sample, kind):
    stored_sample.sign("A")
    before = stored_sample.assess()
    CHANGES[kind](stored_sample, repository)
    after, change = stored_sample.assess(), stored_sample.list_changes()[-1]
    assert change.kind == kind
    assert stored_sample.check_report().sample_changed
    undo_latest_change(stored_sample)
    assert stored_sample.assess() == before
    assert not stored_sample.check_report().sample_changed
    assert stored_sample.undo_change(change.number) is None
    undo_latest_change(stored_sample)
    assert stored_sample.assess() == after


def test_history_records_user_and_description(stored_sample):
    stored_sample.review({1: "Citrus", 2: "Citrus"})
    replace(stored_sample, user="B").withdraw_answers([1, 2])
    answer, withdrawal = stored_sample.list_changes()[-2:]
    assert answer.description == "Answered grain 1, 2 as Citrus."
    assert answer.undone
    assert (withdrawal.who, withdrawal.description) == ("B", "Withdrew the answer of grain 1, 2.")


def test_last_answer_is_per_user_and_returns_to_the_earlier_one(stored_sample):
    stored_sample.review({1: "Citrus"})
    stored_sample.review({1: "Olea"})
    replace(stored_sample, user="B").review({2: "Olea"})
    number = stored_sample.find_last_answer().number
    assert stored_sample.undo_last_answer(number).grains == [1]
    assert stored_sample.undo_last_answer(number) is None
    assert get_labels(stored_sample)[:2] == ["Citrus", "Olea"]
    stored_sample.undo_last_answer()
    assert stored_sample.find_last_answer() is None


def test_withdrawn_answer_feeds_neither_training_nor_the_audit(repository, stored_sample):
    stored_sample.review({1: "Citrus"})
    stored_sample.undo_last_answer()
    assert repository.list_reviewed_examples("a", 2) == []
    assert repository.list_corrected_fields("a") == []
    assert repository.list_withdrawn_digests() == {get_digest("a", 1)}
    assert repository.list_samples()[0].reviewed == 0
    assert stored_sample.assess().audit.grains == 0


def test_withdrawn_mark_and_undone_split_leave_the_report_current(stored_sample):
    stored_sample.sign("A")
    stored_sample.withdraw_marks([stored_sample.add_grain(1, EMPTY_BOX, "Citrus")])
    stored_sample.split_clump(1, PARTS)
    stored_sample.undo_split(1)
    assert not stored_sample.check_report().sample_changed


def test_earlier_report_with_a_withdrawn_mark_stays_current(stored_sample):
    stored_sample.withdraw_marks([stored_sample.add_grain(1, EMPTY_BOX, "Citrus")])
    stored_sample.sign("A")
    digest = stored_sample.load_snapshot().records.complete_digest
    with stored_sample.database.begin_transaction() as session:
        session.execute(update(ReportRow).values(state=digest))
    assert not stored_sample.check_report().sample_changed


def test_undo_that_would_count_a_grain_twice_is_refused(stored_sample):
    stored_sample.review({2: "debris"})
    stored_sample.add_grain(1, get_box(2), "Erica")
    with pytest.raises(PollenlabError, match="already counted as grain 5"):
        stored_sample.undo_last_answer()
    assert stored_sample.assess().grains == 4


def test_answer_of_a_withdrawn_field_cannot_be_restored(stored_sample):
    stored_sample.review({1: "Citrus"})
    number = stored_sample.withdraw_answers([1]).number
    stored_sample.withdraw_fields(1)
    with pytest.raises(PollenlabError, match="Restore that first"):
        stored_sample.undo_change(number)


def test_signed_report_cannot_be_taken_back(stored_sample):
    stored_sample.sign("A")
    with pytest.raises(PollenlabError, match="cannot be taken back"):
        undo_latest_change(stored_sample)


def test_remaining_field_keeps_its_number_and_check(repository, stored_sample):
    add_empty_fields(stored_sample, 1)
    stored_sample.confirm_fields("2")
    stored_sample.withdraw_fields(1)
    regions = stored_sample.load_snapshot().regions
    assert [(region.name, region.checked) for region in regions] == [("2", True)]
    assert repository.list_samples()[0].images == 0
    assert stored_sample.add_grain(regions[0].field, EMPTY_BOX, "Erica") == 5


def test_overlapping_field_keeps_the_grains_of_a_withdrawn_one(stored_sample):
    add_empty_fields(stored_sample, 1, [get_box(1), get_box(2)], OVERLAP)
    stored_sample.review({2: "Citrus"})
    stored_sample.withdraw_fields(1)
    assert get_labels(stored_sample) == ["Thymbra", "Citrus"]
    undo_latest_change(stored_sample)
    assert [grain.number for grain in stored_sample.grains()] == [1, 2, 3, 4]


def test_field_cannot_be_restored_after_a_later_upload(stored_sample):
    number = stored_sample.withdraw_fields(1).number
    add_empty_fields(stored_sample, 1)
    with pytest.raises(PollenlabError, match="Upload the withdrawn images again"):
        stored_sample.undo_change(number)


def test_each_count_has_its_own_assessment(repository, stored_sample):
    repository.add_counts({"a": {"Erica": 700}}, "chosen", False)
    stored_sample.sign("A", manual=True)
    assessments = assess_sources(stored_sample.load_snapshot())
    assert {name: item.grains for name, item in assessments.items()} == {"images": 4, "manual": 700}
    stored_sample.withdraw_manual_count()
    assert list(assess_sources(stored_sample.load_snapshot())) == ["images"]
    assert not repository.list_samples()[0].manual
    assert stored_sample.check_report().sample_changed


def test_rename_keeps_the_signed_report(repository, stored_sample):
    files = stored_sample.sign("A").files
    renamed = stored_sample.change_name("Θυμάρι 7")
    assert repository.get_sample("θυμάρι 7").reports()[0].files == files
    assert renamed.check_report().sample_changed
    with pytest.raises(PollenlabError, match="was renamed to 'Θυμάρι 7'"):
        repository.get_sample("a")
    assert not renamed.change_name("a").check_report().sample_changed


def test_rename_to_a_taken_name_is_refused(repository, stored_sample):
    add_sample(repository, "b")
    with pytest.raises(PollenlabError, match="There is a sample 'b'"):
        stored_sample.change_name("B")


def test_archived_sample_is_listed_separately_and_takes_no_data(repository, stored_sample):
    stored_sample.move_to_archive()
    assert repository.list_samples() == []
    assert [summary.name for summary in repository.list_samples(archived=True)] == ["a"]
    with pytest.raises(PollenlabError, match="is archived"):
        repository.add_counts({"a": {"Erica": 1}}, "chosen", False)
    stored_sample.restore_from_archive()
    assert [summary.archived for summary in repository.list_samples()] == [False]
