"""Encode a scene's grains as dense targets, and compute the loss against them.

The network's channels are those that `pollenlab.segmentation.decoding` decodes: the score logit,
the x and y offsets of the visible box's centre, the logarithms of its width and height, and the
depth of the grain's centre in the view. Targets append a weight for the score and for the box.
"""

import cv2
import numpy as np
from keras import ops

from pollenlab.array_types import FloatArray
from pollenlab_trainers.detector.scene import SCENE_SIZE, Scene
from pollenlab_trainers.tensor_types import Tensor

STRIDE = 8
REFERENCE_SIZE = 32

_CELL_COUNT = SCENE_SIZE // STRIDE
_CELL_CENTERS = (np.arange(_CELL_COUNT, dtype=np.float32) + 0.5) * STRIDE
# Grains outside the positive range belong to another pyramid level. Up to _MAX_IGNORED_SIZE they
# have no label; larger ones are background, so that their pores are not detected as grains.
_MIN_POSITIVE_SIZE, _MAX_POSITIVE_SIZE, _MAX_IGNORED_SIZE = 9, 112, 170
# Distances from a box's centre, in half sizes.
_POSITIVE_RADIUS, _REGRESSION_RADIUS = 0.36, 0.7
_MAX_FULL_WEIGHT_COUNT = 4
_SCORE_LOSS_FACTOR = 2.5
_MIN_VISIBLE_DEPTH = -0.6
# A thick-walled grain can resemble a bubble. This score has bubbles listed as debris, for review.
_BUBBLE_SCORE = 0.25
_NEGATIVE_BOX_WEIGHT, _UNCHECKED_BACKGROUND_WEIGHT = 2.0, 0.1
_SCORE, _DEPTH, _SCORE_WEIGHT, _BOX_WEIGHT = 0, 5, 6, 7


def encode_targets(scene: Scene) -> FloatArray:
    """Return the targets of `scene`, of shape (SCENE_SIZE / 8, SCENE_SIZE / 8, 8)."""
    targets = np.zeros((_CELL_COUNT, _CELL_COUNT, 8), np.float32)
    targets[..., _SCORE_WEIGHT] = 1 if scene.is_complete else _UNCHECKED_BACKGROUND_WEIGHT
    for outline in scene.negatives:
        distances = _compute_distances(outline.min(axis=0), outline.max(axis=0))
        targets[distances < _REGRESSION_RADIUS, _SCORE_WEIGHT] = _NEGATIVE_BOX_WEIGHT
    for outline in scene.ignored:
        distances = _compute_distances(outline.min(axis=0), outline.max(axis=0))
        targets[distances < 1, _SCORE_WEIGHT] = 0
    is_visible = np.pad(scene.view > 0.5, 1)
    depths = cv2.distanceTransform(is_visible.astype(np.uint8), cv2.DIST_L2, 3)
    nearest_distances = np.full((_CELL_COUNT, _CELL_COUNT), np.inf)
    labels = [_BUBBLE_SCORE] * len(scene.bubbles) + [1.0] * len(scene.grains)
    for outline, label in zip([*scene.bubbles, *scene.grains], labels, strict=True):
        low, high = outline.min(axis=0), outline.max(axis=0)
        center, size = (low + high) / 2, float((high - low).sum()) / 2
        if depths[_find_pixel(center[1]), _find_pixel(center[0])] > 0.6 * size:
            _encode_object(targets, nearest_distances, (low, high), size, 1, label)
            continue
        points = center + (outline - center) * np.linspace(0, 1, 12)[:, None, None]
        columns, rows = np.clip(points.reshape(-1, 2) + 1, 0, SCENE_SIZE + 1).astype(int).T
        visible_points = points.reshape(-1, 2)[is_visible[rows, columns]]
        if len(visible_points) < 2:
            continue
        depth = float(depths[rows[0], columns[0]])
        if not depth:
            depth = -float(np.linalg.norm(visible_points - center, axis=1).min())
        low, high = visible_points.min(axis=0), visible_points.max(axis=0)
        _encode_object(
            targets, nearest_distances, (low, high), size, min(1, 2 * depth / size), label
        )
    # Otherwise the boxes of crowded synthetic scenes would dominate the gradient.
    targets[..., _BOX_WEIGHT] *= min(1, _MAX_FULL_WEIGHT_COUNT / max(1, len(labels))) ** 0.75
    return targets


def _find_pixel(coordinate: float) -> int:
    """Return the index of `coordinate` in a scene that is padded by one pixel."""
    return min(max(int(coordinate + 1), 0), SCENE_SIZE + 1)


def _compute_distances(low: FloatArray, high: FloatArray) -> FloatArray:
    """Return each cell's distance from the centre of a box, in half sizes."""
    center, half_size = (low + high) / 2, np.maximum((high - low) / 2, STRIDE * 1.1)
    x, y = (_CELL_CENTERS - center[0]) / half_size[0], (_CELL_CENTERS - center[1]) / half_size[1]
    return np.asarray(np.hypot(x, y[:, None]), np.float32)


def _encode_object(
    targets: FloatArray,
    nearest_distances: FloatArray,
    corners: tuple[FloatArray, FloatArray],
    size: float,
    depth: float,
    label: float,
) -> None:
    if size > _MAX_IGNORED_SIZE:
        return
    low, high = corners
    distances = _compute_distances(low, high)
    is_core = distances <= max(_POSITIVE_RADIUS, float(distances.min()))
    is_assigned = (is_core | (distances < _REGRESSION_RADIUS)) & (distances < nearest_distances)
    nearest_distances[is_assigned] = distances[is_assigned]
    rows, columns = np.nonzero(is_assigned)
    if not len(rows):
        return
    center, box_size = (low + high) / 2, np.maximum(high - low, 2)
    is_positive = _MIN_POSITIVE_SIZE <= size <= _MAX_POSITIVE_SIZE and depth > _MIN_VISIBLE_DEPTH
    values = np.zeros((len(rows), 8), np.float32)
    values[:, _SCORE] = label
    values[:, 1] = (center[0] - _CELL_CENTERS[columns]) / REFERENCE_SIZE
    values[:, 2] = (center[1] - _CELL_CENTERS[rows]) / REFERENCE_SIZE
    values[:, 3:5] = np.log(box_size / REFERENCE_SIZE)
    values[:, _DEPTH] = depth
    # The weights keep a large grain, which covers many cells, from outweighing small ones.
    if is_positive:
        values[:, _SCORE_WEIGHT] = is_core[rows, columns] * 2 / np.sqrt(is_core.sum())
    box_weights = np.where(is_core[rows, columns], 1, 0.3)
    values[:, _BOX_WEIGHT] = box_weights / box_weights.sum() ** 0.7 * (1 if is_positive else 0.3)
    targets[rows, columns] = values


def compute_loss(targets: Tensor, outputs: Tensor) -> Tensor:
    """Return each image's focal loss on the score plus its L1 loss on the box and the depth."""
    logits, labels = outputs[..., _SCORE], targets[..., _SCORE]
    cross_entropy = ops.softplus(logits) - labels * logits
    focal_factor = 0.1 + ops.abs(labels - ops.sigmoid(logits))
    score_loss = _SCORE_LOSS_FACTOR * targets[..., _SCORE_WEIGHT] * focal_factor * cross_entropy
    errors = ops.abs(outputs[..., 1:] - targets[..., 1:_SCORE_WEIGHT])
    offset_loss = ops.sum(errors[..., :2] * ops.exp(-ops.maximum(targets[..., 3:5], -1)), axis=-1)
    box_loss = 1.5 * offset_loss + ops.sum(errors[..., 2:4], axis=-1) + 0.5 * errors[..., 4]
    return ops.sum(score_loss + targets[..., _BOX_WEIGHT] * box_loss, axis=(1, 2)) / 10
