"""Score a detector on boxed fields."""

from collections.abc import Sequence

import numpy as np

from pollenlab.detectors.fields import BoxedField
from pollenlab.segmentation import (
    DetectorScore,
    FieldMatches,
    GrainDetector,
    apply_edge_rule,
    compute_detector_score,
    compute_intersections,
    match_boxes,
)
from pollenlab.system import track_progress


def score_detector(detector: GrainDetector, fields: Sequence[BoxedField]) -> DetectorScore:
    """Return the score of `detector` at its own threshold."""
    progress = track_progress(fields, "Scoring the detector", "fields")
    matches = [_match_field(detector, field) for field in progress]
    return compute_detector_score(matches, detector.settings.grain_threshold)


def _match_field(detector: GrainDetector, field: BoxedField) -> FieldMatches:
    """An unmatched detection is false only if it is in view, and the annotations contradict it."""
    image = field.read_image()
    objects = detector.detect(image)
    matches = match_boxes(objects.boxes, objects.scores, field.grain_boxes)
    is_false, _ = apply_edge_rule(objects, image)
    if not field.is_complete:
        known_boxes = np.concatenate([field.grain_boxes, field.debris_boxes])
        is_false &= compute_intersections(objects.boxes[:, None], known_boxes).any(axis=1)
    is_counted = matches.is_matched | is_false
    return FieldMatches(
        matches.scores[is_counted], matches.is_matched[is_counted], matches.annotated_count
    )
