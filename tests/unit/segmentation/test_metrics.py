"""Matching of detections to annotated boxes, and the scores."""

import pytest

from pollenlab.segmentation.metrics import compute_detector_score, match_boxes

FIRST, SECOND, ELSEWHERE = (0, 0, 10, 10), (20, 0, 30, 10), (50, 50, 60, 60)


@pytest.mark.parametrize(("height", "expected"), [(5, True), (4.9, False)])
def test_match_requires_iou_of_one_half(height, expected):
    assert match_boxes([(0, 0, 10, height)], [1], [FIRST]).is_matched.tolist() == [expected]


def test_duplicate_with_lower_score_is_false_positive():
    assert match_boxes([FIRST, FIRST], [0.6, 0.9], [FIRST]).is_matched.tolist() == [False, True]


def test_ignore_box_removes_only_unmatched_detections():
    matches = match_boxes([FIRST, SECOND, ELSEWHERE], [0.9, 0.8, 0.7], [FIRST], [(0, 0, 30, 10)])
    assert matches.scores.tolist() == [0.9, 0.7]


def test_score_matches_hand_calculation():
    matches = [
        match_boxes([FIRST, ELSEWHERE], [0.9, 0.8], [FIRST, SECOND]),
        match_boxes([FIRST], [0.3], [FIRST]),
    ]
    score = compute_detector_score(matches, threshold=0.5)
    assert (score.precision, score.recall, score.f1) == pytest.approx((1 / 2, 1 / 3, 2 / 5))
    assert score.average_precision == pytest.approx((1 + 2 / 3) / 3)


def test_field_without_detections_scores_zero():
    score = compute_detector_score([match_boxes([], [], [FIRST])], threshold=0.5)
    assert (score.marked, score.f1, score.average_precision) == (1, 0, 0)
