"""Use an earlier detector to label fields without boxes and to find hard negatives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab.segmentation import (
    GrainDetector,
    compute_extents,
    compute_intersections,
    compute_iou,
    compute_sizes,
)
from pollenlab_trainers.detector.scene import AnnotatedField
from pollenlab_trainers.detector.sprites import Sprite, cut_debris, cut_grains

_CERTAIN_SCORE, _CONFIDENT_SCORE = 0.85, 0.72
_TYPICAL_GRAIN_SCORE = 0.5
_MIN_IGNORED_SCORE = 0.2
# Relative to the median size of the field's confident grains.
_TYPICAL_SIZE_RANGE = (0.7, 1.4)
_MAX_DUST_SIZE = 0.45
_MAX_CERTAIN_SMALL_COUNT = 3
_MIN_PART_SHARE = 0.6
_MAX_FALSE_IOU = 0.2
_BOX_INSET = 0.04
_SPRITE_MARGIN = 0.15
_MIN_GRAIN_SIZE, _MIN_DEBRIS_SIZE = 40, 24


def label_field(detector: GrainDetector, pixels: PixelArray) -> AnnotatedField | None:
    """Model-label a field of one taxon, or return None if it seems to have none, or several.

    The grains of one taxon have one size. So a much smaller object is dust, and an object inside a
    grain is a part of it. Other doubtful objects are left without a label.
    """
    objects = detector.detect(Image.fromarray(pixels))
    sizes, is_confident = compute_sizes(objects.boxes), objects.scores >= _CONFIDENT_SCORE
    if not is_confident.any():
        return None
    # Weighting by area keeps a few false detections of dust from setting the typical size.
    confident_sizes = sizes[is_confident]
    sizes /= np.quantile(confident_sizes, 0.5, weights=confident_sizes**2, method="inverted_cdf")
    is_typical = (sizes > _TYPICAL_SIZE_RANGE[0]) & (sizes < _TYPICAL_SIZE_RANGE[1])
    is_grain = is_typical & (objects.scores >= _TYPICAL_GRAIN_SCORE)
    is_small = (sizes < _MAX_DUST_SIZE) & (objects.depths > 0.5)
    if np.count_nonzero(is_small & (objects.scores >= _CERTAIN_SCORE)) > _MAX_CERTAIN_SMALL_COUNT:
        return None
    boxes = objects.boxes.astype(np.float32)
    shared_areas = compute_intersections(boxes[:, None], boxes[is_grain]).max(axis=1, initial=0)
    is_part = shared_areas > _MIN_PART_SHARE * compute_extents(boxes).prod(axis=1)
    is_ignored = ~is_grain & ~is_small & ~is_part & (objects.scores >= _MIN_IGNORED_SCORE)
    # A briefly trained detector draws loose boxes. Sides at the image border stay there.
    insets = _BOX_INSET * np.tile(compute_extents(boxes), 2) * np.array([1, 1, -1, -1])
    is_at_border = (boxes <= 1) | (boxes >= np.tile(pixels.shape[1::-1], 2) - 1)
    boxes = np.where(is_at_border, boxes, boxes + insets).astype(np.float32)
    dust_boxes = boxes[is_small & ~is_part & (objects.scores >= _MIN_IGNORED_SCORE)]
    return AnnotatedField(
        pixels,
        boxes[is_grain],
        negative_boxes=dust_boxes[: 1 + np.count_nonzero(is_grain) // 3],
        ignore_boxes=boxes[is_ignored],
    )


def add_hard_negatives(detector: GrainDetector, field: AnnotatedField) -> AnnotatedField:
    """Return `field` with the detector's strongest false detections as negative boxes.

    Training then samples and weights them like grains. Cut objects and certain ones are passed
    over, because annotators miss such grains.
    """
    objects = detector.detect(Image.fromarray(field.pixels))
    annotated = np.concatenate([field.boxes, field.ignore_boxes])
    is_false = (
        compute_iou(objects.boxes[:, None], annotated).max(axis=1, initial=0) < _MAX_FALSE_IOU
    )
    is_hard = (objects.scores >= _MIN_IGNORED_SCORE) & (objects.scores < _CERTAIN_SCORE)
    boxes = objects.boxes[is_false & is_hard & (objects.depths > 0.5)].astype(np.float32)
    boxes = np.concatenate([field.negative_boxes, boxes[: 1 + len(field.boxes) // 3]])
    return replace(field, negative_boxes=boxes)


def cut_negatives(fields: Sequence[AnnotatedField]) -> list[Sprite]:
    """Return sprites of the negative boxes that touch no grain."""
    return [
        cut_debris(crop)
        for field in fields
        for crop in _crop_isolated(field, field.negative_boxes, 0, _MIN_DEBRIS_SIZE)
    ]


def cut_isolated_grains(fields: Sequence[AnnotatedField], max_count: int) -> list[Sprite]:
    """Return up to `max_count` evenly spread sprites of whole grains that touch no other."""
    crops = [
        crop for field in fields for crop in _crop_isolated(field, field.boxes, 1, _MIN_GRAIN_SIZE)
    ]
    return cut_grains(crops[:: len(crops) // max_count + 1])


def _crop_isolated(
    field: AnnotatedField, boxes: FloatArray, grain_count: int, min_size: int
) -> Iterator[PixelArray]:
    """Yield each of `boxes`, with a margin, that overlaps exactly `grain_count` grains."""
    height, width = field.pixels.shape[:2]
    grains = np.concatenate([field.boxes, field.ignore_boxes])
    for box in boxes[compute_extents(boxes).min(axis=1) >= min_size]:
        window = box + _SPRITE_MARGIN * compute_sizes(box) * np.array([-1, -1, 1, 1])
        left, top, right, bottom = window.astype(int).tolist()
        is_inside = min(left, top, width - right, height - bottom) >= 0
        if is_inside and np.count_nonzero(compute_intersections(box, grains)) == grain_count:
            yield field.pixels[top:bottom, left:right]
