"""Splitting a detected clump into grains, and undoing that."""

import pytest

from helpers.records import EMPTY_BOX, get_box, get_digest
from pollenlab import PollenlabError

PARTS = [((0, 0, 15, 30), "ok"), ((15, 0, 15, 30), "Citrus")]
"""The halves of grain 1, which is predicted as Thymbra."""


def get_counts(sample):
    return {row.taxon: row.count for row in sample.assess().taxa}


def test_parts_replace_the_clump(stored_sample):
    assert stored_sample.split_clump(1, PARTS) == [5, 6]
    assert get_counts(stored_sample) == {"Thymbra": 2, "Erica": 2, "Citrus": 1}
    assert stored_sample.assess().not_pollen == 0


def test_repeated_split_stores_nothing(stored_sample):
    stored_sample.split_clump(1, PARTS)
    state = stored_sample.assess().state
    assert stored_sample.split_clump(1, PARTS[::-1]) == [6, 5]
    assert stored_sample.assess().state == state


@pytest.mark.parametrize("answers", [{}, {1: "Salvia"}], ids=["unreviewed", "reviewed"])
def test_undo_restores_the_clump_with_its_answer(stored_sample, answers):
    stored_sample.review(answers)
    expected = stored_sample.grains()
    stored_sample.split_clump(1, PARTS)
    for number in (6, 1):
        stored_sample.undo_split(number)
    assert stored_sample.grains() == expected


def test_each_split_and_undo_is_a_correction(stored_sample):
    stored_sample.split_clump(1, PARTS)
    stored_sample.undo_split(1)
    assert stored_sample.split_clump(1, PARTS) == [7, 8]
    answers = [c.answer for c in stored_sample.corrections() if c.grain == 1]
    assert answers == ["split", "split undone", "split"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (PARTS[:1], "not 1"),
        ([PARTS[0], PARTS[0]], "outline one grain"),
        ([PARTS[0], (EMPTY_BOX, "ok")], "outside grain 1"),
        ([PARTS[0], ((15, 0, 40, 30), "ok")], "outlines grain 5"),
        ([PARTS[0], (PARTS[1][0], "withdrawn")], "not a mark"),
    ],
)
def test_invalid_parts_store_nothing(stored_sample, parts, message):
    stored_sample.split_clump(2, [((30, 0, 20, 30), "ok"), ((55, 0, 15, 30), "ok")])
    state = stored_sample.assess().state
    with pytest.raises(PollenlabError, match=message):
        stored_sample.split_clump(1, parts)
    assert stored_sample.assess().state == state


@pytest.mark.parametrize("answers", [{1: "Erica"}, {5: "withdrawn"}], ids=["clump", "part"])
def test_review_cannot_break_a_split(stored_sample, answers):
    stored_sample.split_clump(1, PARTS)
    with pytest.raises(PollenlabError, match=r"(?i)undo th"):
        stored_sample.review(answers)


def test_split_clump_does_not_train_a_classifier(repository, stored_sample):
    stored_sample.review({1: "ok"})
    stored_sample.split_clump(1, PARTS)
    assert len(repository.list_reviewed_examples("a", 2)) == 2
    assert get_digest("a", 1) in repository.list_withdrawn_digests()


def test_corrected_field_holds_parts_debris_and_unreviewed_grains(repository, stored_sample):
    assert repository.list_corrected_fields("a") == []
    stored_sample.split_clump(1, PARTS)
    stored_sample.review({2: "debris"})
    [field] = repository.list_corrected_fields("a")
    assert field.grain_boxes == [list(box) for box, _ in PARTS]
    assert field.debris_boxes == [get_box(1), get_box(2)]
    assert field.unreviewed_boxes == [get_box(3), get_box(4)]
    stored_sample.confirm_fields(1)
    [field] = repository.list_corrected_fields("a")
    assert field.is_checked
    assert len(field.grain_boxes) == 4
