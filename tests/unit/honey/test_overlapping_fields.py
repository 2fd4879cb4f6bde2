"""Reviews of a sample whose second photograph is shifted by 20 pixels from the first."""

import pytest

from helpers.records import EMPTY_BOX, add_empty_fields
from pollenlab import PollenlabError
from pollenlab.honey import list_shared_boxes

SHIFTED_EMPTY_BOX = (80, 320, 30, 30)


@pytest.fixture
def sample(stored_sample):
    transform = {"rotation": (1, 0), "shift": (20, 0)}
    add_empty_fields(stored_sample, 1, overlap={"transforms": {stored_sample.name: transform}})
    return stored_sample


@pytest.mark.parametrize("field_ids", [(1, 2), (2, 1)])
def test_missed_grain_cannot_be_marked_in_both_photographs(sample, field_ids):
    boxes = {1: EMPTY_BOX, 2: SHIFTED_EMPTY_BOX}
    first_id, second_id = field_ids
    sample.add_grain(first_id, boxes[first_id], "Citrus")
    with pytest.raises(PollenlabError, match=r"grain 5 .* overlapping photograph"):
        sample.add_grain(second_id, boxes[second_id], "Citrus")


def test_grains_of_other_photograph_are_shared_boxes(sample):
    sample.review({3: "debris"})
    boxes = list_shared_boxes(sample.load_snapshot(), sample.load_field(2))
    assert boxes == [[20, 0, 30, 30], [100, 0, 30, 30]]


def test_debris_that_other_photograph_counts_cannot_be_restored(sample):
    sample.review({2: "debris"})
    sample.add_grain(2, (20, 0, 30, 30), "Citrus")
    with pytest.raises(PollenlabError, match="already counted as grain 5"):
        sample.review({2: "Erica"})
