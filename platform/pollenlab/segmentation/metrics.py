"""Score a detector against annotated boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.segmentation.boxes import compute_extents, compute_intersections, compute_iou

MIN_MATCH_IOU = 0.5
"""The lowest intersection over union of a match, as in PASCAL VOC."""

_MIN_IGNORED_AREA_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class FieldMatches:
    """The outcome of each detection in one field, without those in ignored regions.

    Attributes:
        scores: The confidence of each detection.
        is_matched: Whether each detection matches an annotated box.
        annotated_count: The number of annotated boxes.
    """

    scores: FloatArray
    is_matched: BoolArray
    annotated_count: int


@dataclass(frozen=True, kw_only=True)
class DetectorScore:
    """A detector's accuracy at `MIN_MATCH_IOU`.

    Attributes:
        fields: The number of fields.
        marked: The number of annotated boxes.
        found: The number of detections at the threshold.
        matched: The number of those that match an annotated box.
        precision: `matched` over `found`.
        recall: `matched` over `marked`.
        f1: The harmonic mean of the two.
        average_precision: The area under the interpolated precision-recall curve.
    """

    fields: int
    marked: int
    found: int
    matched: int
    precision: float
    recall: float
    f1: float
    average_precision: float


def match_boxes(
    boxes: ArrayLike, scores: ArrayLike, annotated_boxes: ArrayLike, ignore_boxes: ArrayLike = ()
) -> FieldMatches:
    """Match each detection, in descending score order, to the best annotated box that is free.

    Args:
        boxes: Left, top, right and bottom of each detection.
        scores: The confidence of each detection.
        annotated_boxes: The true grains.
        ignore_boxes: An unmatched detection that lies mostly in one of these is not counted.
    """
    detected, annotated, ignored = (
        np.asarray(values, float).reshape(-1, 4)
        for values in (boxes, annotated_boxes, ignore_boxes)
    )
    confidences = np.asarray(scores, float)
    overlaps = compute_iou(detected[:, None], annotated)
    is_matched = np.zeros(len(detected), bool)
    for index in np.argsort(-confidences, kind="stable"):
        if overlaps[index].max(initial=0) >= MIN_MATCH_IOU:
            is_matched[index] = True
            overlaps[:, overlaps[index].argmax()] = 0
    ignored_areas = compute_intersections(detected[:, None], ignored).max(axis=1, initial=0)
    is_ignored = ignored_areas > _MIN_IGNORED_AREA_SHARE * compute_extents(detected).prod(axis=1)
    is_counted = is_matched | ~is_ignored
    return FieldMatches(confidences[is_counted], is_matched[is_counted], len(annotated))


def compute_detector_score(matches: Sequence[FieldMatches], threshold: float) -> DetectorScore:
    """Return the score over all fields. `threshold` does not affect the average precision."""
    scores = np.array([score for field in matches for score in field.scores])
    is_matched = np.array([flag for field in matches for flag in field.is_matched], bool)
    annotated_count = sum(field.annotated_count for field in matches)
    detected_count = int(np.count_nonzero(scores >= threshold))
    matched_count = int(np.count_nonzero(is_matched[scores >= threshold]))
    ranked = is_matched[np.argsort(-scores, kind="stable")]
    precisions = np.cumsum(ranked) / np.arange(1, len(ranked) + 1)
    interpolated = np.maximum.accumulate(precisions[::-1])[::-1]
    return DetectorScore(
        fields=len(matches),
        marked=annotated_count,
        found=detected_count,
        matched=matched_count,
        precision=matched_count / max(1, detected_count),
        recall=matched_count / max(1, annotated_count),
        f1=2 * matched_count / max(1, annotated_count + detected_count),
        average_precision=float(interpolated[ranked].sum() / max(1, annotated_count)),
    )
