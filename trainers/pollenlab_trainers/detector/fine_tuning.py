"""Adapt a trained detector to one laboratory's annotated fields."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from pollenlab.errors import PollenlabError
from pollenlab.segmentation import (
    DetectorSettings,
    GrainDetector,
    compute_detector_score,
    compute_iou,
    load_pretrained_detector,
    match_boxes,
)
from pollenlab_trainers.detector.batches import TrainingData
from pollenlab_trainers.detector.export import load_network, save_detector
from pollenlab_trainers.detector.labeling import add_hard_negatives, cut_isolated_grains
from pollenlab_trainers.detector.loop import train_network
from pollenlab_trainers.detector.network import freeze_stem
from pollenlab_trainers.detector.scene import AnnotatedField
from pollenlab_trainers.detector.simulated_grains import draw_simulated_grains
from pollenlab_trainers.detector.synthesis import SpriteLibrary
from pollenlab_trainers.fit.steps import Schedule

DEFAULT_STEP_COUNT = 600
_BATCH_SIZE = 8
_LEARNING_RATE = 1.5e-3
_MAX_SPRITE_COUNT = 60
_MIN_ANSWERED_IOU = 0.3
_THRESHOLDS = (0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7)
_MIN_CALIBRATION_BOX_COUNT, _MAX_CALIBRATION_FIELD_COUNT = 50, 50


def fine_tune_detector(
    fields: Sequence[AnnotatedField],
    output_directory: Path,
    base_detector: GrainDetector | None = None,
    step_count: int = DEFAULT_STEP_COUNT,
) -> GrainDetector:
    """Train a copy of `base_detector` on `fields`, and save it to `output_directory`.

    Where a field is incomplete, the base detector's grains stay grains unless an annotation
    contradicts them. So corrections that name only debris do not teach it to drop pollen.

    Args:
        fields: Fields with complete boxes, or with the corrections of a review.
        output_directory: Receives the graph and the settings.
        base_detector: By default, the detector that ships with the package.
        step_count: The number of optimiser steps.

    Raises:
        PollenlabError: If no field has a box.
    """
    if not any(len(field.boxes) or len(field.negative_boxes) for field in fields):
        raise PollenlabError(
            "A detector needs at least one box to learn from, but no field has any.",
            parameter="boxes",
        )
    base_detector = base_detector or load_pretrained_detector()
    fields = [complete_annotations(field, base_detector) for field in fields]
    grains = [*draw_simulated_grains(), cut_isolated_grains(fields, _MAX_SPRITE_COUNT)]
    data = TrainingData(
        field_groups=[fields],
        group_weights=[1],
        sprites=SpriteLibrary([sprites for sprites in grains if sprites], debris=[]),
        blank_probability=0.12,
        paste_probability=0.12,
        recolor_probability=0.4,
    )
    network = load_network(base_detector.directory)
    freeze_stem(network)
    schedule = Schedule(step_count=step_count, batch_size=_BATCH_SIZE, learning_rate=_LEARNING_RATE)
    with tempfile.TemporaryDirectory() as checkpoint_directory:
        train_network(network, data, schedule, Path(checkpoint_directory))
    save_detector(network, base_detector.settings, output_directory)
    settings = _calibrate_threshold(GrainDetector.load(output_directory), fields)
    save_detector(network, settings, output_directory)
    return GrainDetector.load(output_directory)


def _calibrate_threshold(
    detector: GrainDetector, fields: Sequence[AnnotatedField]
) -> DetectorSettings:
    """Return the settings with the best F1 on the complete fields, as tuning shifts the scores."""
    fields = [field for field in fields if field.is_complete][:_MAX_CALIBRATION_FIELD_COUNT]
    if sum(len(field.boxes) for field in fields) < _MIN_CALIBRATION_BOX_COUNT:
        return detector.settings
    matches = []
    for field in fields:
        objects = detector.detect(Image.fromarray(field.pixels))
        matches.append(match_boxes(objects.boxes, objects.scores, field.boxes, field.ignore_boxes))
    f1_scores = np.array([compute_detector_score(matches, value).f1 for value in _THRESHOLDS])
    threshold = np.median(np.compress(f1_scores == f1_scores.max(), _THRESHOLDS))
    return detector.settings.model_copy(update={"grain_threshold": round(float(threshold), 3)})


def complete_annotations(field: AnnotatedField, detector: GrainDetector) -> AnnotatedField:
    """Add the detector's unanswered objects to an incomplete field: as grains, or as ignored.

    In a complete field, they are hard negatives.
    """
    if field.is_complete:
        return add_hard_negatives(detector, field)
    objects = detector.detect(Image.fromarray(field.pixels))
    answered = np.concatenate([field.boxes, field.negative_boxes, field.ignore_boxes])
    overlaps = compute_iou(objects.boxes[:, None], answered).max(axis=1, initial=0)
    objects = objects.select(overlaps < _MIN_ANSWERED_IOU)
    is_grain = objects.scores >= detector.settings.grain_threshold
    is_doubtful = ~is_grain & (objects.scores >= detector.settings.debris_threshold)
    boxes = objects.boxes.astype(np.float32)
    return replace(
        field,
        boxes=np.concatenate([field.boxes, boxes[is_grain]]),
        ignore_boxes=np.concatenate([field.ignore_boxes, boxes[is_doubtful]]),
    )
