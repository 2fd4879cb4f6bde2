"""Grains that an analyst marks in a field, and their withdrawal."""

import pytest

from helpers.records import EMPTY_BOX, get_box, get_digest
from pollenlab import PollenlabError
from pollenlab.honey.review.marks import is_same_object


def add_mark(sample, box, answer="Citrus"):
    return sample.add_grain(min(sample.list_field_names()), box, answer)


@pytest.mark.parametrize(
    ("box", "expected"),
    [
        pytest.param((100, 100, 60, 60), True, id="equal"),
        pytest.param((112, 90, 60, 60), True, id="shifted"),
        pytest.param((60, 70, 150, 140), True, id="loose"),
        pytest.param((108, 120, 15, 15), True, id="inside"),
        pytest.param((142, 142, 60, 60), False, id="touching diagonally"),
        pytest.param((145, 100, 60, 60), False, id="overlapping by a quarter"),
        pytest.param((98, 98, 12, 12), False, id="small grain in a corner"),
    ],
)
def test_is_same_object(box, expected):
    assert is_same_object((100, 100, 60, 60), box) is expected
    assert is_same_object(box, (100, 100, 60, 60)) is expected


def test_mark_on_detected_grain_is_refused(stored_sample):
    with pytest.raises(PollenlabError, match="outlines grain 2"):
        add_mark(stored_sample, get_box(2))
    assert len(stored_sample.grains()) == 4


def test_mark_on_another_mark_is_refused(stored_sample):
    add_mark(stored_sample, EMPTY_BOX)
    with pytest.raises(PollenlabError, match="outlines grain 5"):
        add_mark(stored_sample, (103, 318, 33, 29))


def test_repeated_mark_is_counted_once(stored_sample):
    assert [add_mark(stored_sample, EMPTY_BOX) for _ in range(2)] == [5, 5]
    assert stored_sample.assess().grains == 5


def test_debris_under_a_mark_cannot_be_restored(stored_sample):
    stored_sample.review({2: "debris"})
    number = add_mark(stored_sample, get_box(2))
    with pytest.raises(PollenlabError, match="already counted as grain 5"):
        stored_sample.review({2: "Erica"})
    assert stored_sample.review({2: "Erica", number: "withdrawn"}).grains == 4


def test_withdrawal_restores_the_count_and_is_recorded_once(repository, stored_sample):
    expected = stored_sample.assess()
    number = add_mark(stored_sample, EMPTY_BOX)
    for _ in range(2):
        result = stored_sample.withdraw_marks([number])
    assert result.taxa == expected.taxa
    assert result.not_pollen == 0
    assert [correction.answer for correction in stored_sample.corrections()] == [
        "Citrus",
        "withdrawn",
    ]
    assert b"withdrawn" not in stored_sample.draft().files["html"]
    assert repository.list_samples()[0].reviewed == 0


def test_withdrawn_mark_can_be_marked_again(stored_sample):
    stored_sample.withdraw_marks([add_mark(stored_sample, EMPTY_BOX)])
    with pytest.raises(PollenlabError, match="was withdrawn"):
        stored_sample.review({5: "Erica"})
    assert add_mark(stored_sample, EMPTY_BOX) == 6


def test_detected_grain_cannot_be_withdrawn(stored_sample):
    with pytest.raises(PollenlabError, match="Grain 1 is not a mark"):
        stored_sample.withdraw_marks([add_mark(stored_sample, EMPTY_BOX), 1])
    assert stored_sample.assess().grains == 5


@pytest.mark.parametrize("answer", ["withdrawn", "Debris"])
def test_undone_mark_is_not_a_training_example(repository, stored_sample, answer):
    stored_sample.review({add_mark(stored_sample, EMPTY_BOX): answer, 1: "debris"})
    assert [example.id for example in repository.list_reviewed_examples("a", 2)] == [
        get_digest("a", 1)
    ]


def test_box_that_is_marked_again_is_not_dropped_from_adapted_models(repository, stored_sample):
    stored_sample.withdraw_marks([add_mark(stored_sample, EMPTY_BOX)])
    assert len(repository.list_withdrawn_digests()) == 1
    add_mark(stored_sample, EMPTY_BOX, "Erica")
    assert repository.list_withdrawn_digests() == set()
