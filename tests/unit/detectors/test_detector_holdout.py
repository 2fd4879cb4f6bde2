"""The split of boxed fields, their scores, and the promotion rule for detectors."""

from dataclasses import replace

import numpy as np
import pytest

from helpers.fields import DISCS, draw_discs, get_disc_boxes, simulate_camera
from pollenlab import PollenlabError
from pollenlab.detectors.comparison import DetectorComparison
from pollenlab.detectors.fields import BoxedField
from pollenlab.detectors.holdout import split_fields
from pollenlab.detectors.scoring import score_detector
from pollenlab.segmentation.grain_detector import load_pretrained_detector
from pollenlab.segmentation.metrics import FieldMatches, compute_detector_score

FIELD = BoxedField(
    digest="",
    slide="",
    size=(700, 520),
    read_image=lambda: simulate_camera(draw_discs(DISCS)),
    grain_boxes=get_disc_boxes(DISCS),
)


def create_fields(slides):
    return [replace(FIELD, digest=f"{index:02}", slide=slide) for index, slide in enumerate(slides)]


def create_score(matched_count, false_count):
    is_matched = np.arange(matched_count + false_count) < matched_count
    return compute_detector_score([FieldMatches(np.ones(len(is_matched)), is_matched, 100)], 0.5)


def test_split_holds_out_whole_slides():
    split = split_fields(create_fields("abcabcabc"), ())
    assert [field.slide for field in split.holdout] == ["a"] * 3
    assert {field.slide for field in split.training} == {"b", "c"}
    assert split.has_unseen_slides


@pytest.mark.parametrize("slide", ["", "a"])
def test_split_of_one_slide_holds_out_a_fifth_of_the_fields(slide):
    split = split_fields(create_fields([slide] * 10), ())
    assert (len(split.training), len(split.holdout)) == (8, 2)
    assert not split.has_unseen_slides


def test_split_does_not_hold_out_training_fields_of_the_base():
    split = split_fields(create_fields("abcd"), {"00", "01"})
    assert [field.digest for field in split.holdout] == ["02"]


def test_split_refuses_copies_of_one_field():
    with pytest.raises(PollenlabError, match="at least two"):
        split_fields([FIELD, replace(FIELD, slide="copy")], ())


@pytest.mark.parametrize("is_complete", [True, False])
def test_incomplete_field_counts_only_answered_debris_as_false(is_complete):
    boxes = FIELD.grain_boxes
    field = replace(FIELD, grain_boxes=boxes[:2], debris_boxes=boxes[2:3], is_complete=is_complete)
    score = score_detector(load_pretrained_detector(), [field])
    assert score.matched == 2
    assert (score.found == 3) != is_complete


@pytest.mark.parametrize(
    ("matched_count", "false_count", "is_worse"), [(95, 0, False), (90, 0, True), (95, 70, True)]
)
def test_loss_of_recall_or_f1_is_a_regression(matched_count, false_count, is_worse):
    comparison = DetectorComparison(create_score(matched_count, false_count), create_score(95, 50))
    assert bool(comparison.describe_regression()) == is_worse
