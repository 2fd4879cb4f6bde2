"""The stored field audit: regions, confirmations, and what the assessment and report say."""

import pytest

from helpers.records import EMPTY_BOX, add_empty_fields, add_sample
from pollenlab import PollenlabError


def test_crowded_field_is_partitioned(repository):
    regions = add_sample(repository, "a", grain_count=80).load_snapshot().regions
    assert {region.name: region.box for region in regions} == {
        "1.1": [0, 0, 200, 400],
        "1.2": [200, 0, 200, 400],
    }
    assert [region.detections for region in regions] == [40, 40]


def test_audit_includes_fields_without_detections(stored_sample):
    add_empty_fields(stored_sample, 30)
    names = [region.name for region in stored_sample.list_pending_fields()]
    assert len(names) == 20
    assert names != sorted(names, key=int)


def test_only_the_leading_fields_are_a_random_sample(stored_sample):
    add_empty_fields(stored_sample, 4)
    first, second, third, *_ = (region.name for region in stored_sample.list_pending_fields())
    summary = stored_sample.confirm_fields(first, third).field_audit
    assert summary.checked == 2
    assert summary.audited == 1
    assert stored_sample.confirm_fields(second).field_audit.audited == 3


def test_checked_field_reports_marks_parts_and_false_grains(stored_sample):
    stored_sample.add_grain(1, EMPTY_BOX, "Citrus")
    stored_sample.split_clump(1, [((0, 0, 15, 30), "ok"), ((15, 0, 15, 30), "ok")])
    stored_sample.review({2: "debris"})
    stored_sample.confirm_fields(1)
    expected = b"Fields checked: 1 of 1. Missed grains: 2 of 5. False detections: 1."
    assert expected in stored_sample.draft().files["html"]


def test_confirmation_changes_a_signed_sample_until_it_is_taken_back(stored_sample):
    stored_sample.sign("A")
    stored_sample.confirm_fields(1)
    assert stored_sample.check_report().sample_changed
    assert stored_sample.confirm_fields(1, checked=False).field_audit.checked == 0
    assert not stored_sample.check_report().sample_changed


@pytest.mark.parametrize(("name", "message"), [("1", r"1\.1, 1\.2"), ("2", "no field '2'")])
def test_invalid_name_confirms_nothing(repository, name, message):
    sample = add_sample(repository, "a", grain_count=80)
    with pytest.raises(PollenlabError, match=message):
        sample.confirm_fields("1.1", name)
    assert sample.assess().field_audit.checked == 0


def test_mark_on_grain_of_another_field_is_refused(stored_sample):
    add_empty_fields(stored_sample, 1, shared_boxes=[list(EMPTY_BOX)])
    with pytest.raises(PollenlabError, match="neighbouring field"):
        stored_sample.add_grain(2, EMPTY_BOX, "Citrus")
