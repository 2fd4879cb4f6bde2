"""Turn the network's dense outputs at several pyramid levels into one box for each object.

The network predicts six channels for each cell of `STRIDE` pixels: the score logit; the x and y
offsets of the box's centre and the logarithms of its width and height, all in units of
`REFERENCE_SIZE`; and the depth of the grain's centre in the view (see `DetectedBoxes`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.segmentation.boxes import (
    compute_centers,
    compute_extents,
    compute_intersections,
    compute_iou,
    compute_sizes,
    find_close_pairs,
)

STRIDE = 8
REFERENCE_SIZE = 32
MIN_SCORE = 0.05

# The weight of a pyramid level's score, by the object's size in pixels at that level.
_LEVEL_SIZES = (6, 12, 24, 40, 88, 112, 140)
_LEVEL_WEIGHTS = (0.01, 0.2, 0.7, 1, 1, 0.3, 0.001)
_MIN_CLUSTER_IOU = 0.5
_CERTAIN_SCORE = 0.8
_SIZE_RATIOS, _SIZE_PENALTIES = (0.1, 0.25, 0.5, 2, 5), (1.6, 1, 0, 0, 1)
_MAX_APPENDAGE_SIZE, _MIN_APPENDAGE_SHARE, _APPENDAGE_PENALTY = 0.65, 0.4, 1.0
# A box is a part of a larger one if its centre is within this many half sizes of the latter's.
_PART_SIZE_RATIOS, _MAX_PART_RADII = (0.4, 0.9), (0.95, 0.7)
_MIN_SIZE_BONUS_SCORE, _BONUS_PER_OCTAVE = 0.5, 0.1


@dataclass(frozen=True, eq=False)
class DetectedBoxes:
    """Objects that may be grains.

    Attributes:
        boxes: Shape (n, 4): left, top, right and bottom of the visible part, in pixels.
        scores: The confidence, from 0 to 1, that each object is one pollen grain.
        depths: The distance of each object's centre from the image border or the field stop, in
            radii. It is negative if the centre is out of view, and 1 for an uncut grain.
    """

    boxes: FloatArray
    scores: FloatArray
    depths: FloatArray

    def __len__(self) -> int:
        return len(self.scores)

    def select(self, selection: BoolArray | IntArray) -> Self:
        """Return the objects at a mask or at indices."""
        return type(self)(self.boxes[selection], self.scores[selection], self.depths[selection])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Return the objects of all `parts`, of which there must be at least one."""
        return cls(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.depths for part in parts]),
        )


def rotate_outputs(outputs: FloatArray) -> FloatArray:
    """Return `outputs`, of shape (rows, columns, 6), for the image rotated by 180 degrees."""
    return outputs[::-1, ::-1] * np.array([1, -1, -1, 1, 1, 1], np.float32)


def decode_outputs(outputs: FloatArray, origin: tuple[int, int], factor: float) -> DetectedBoxes:
    """Return the boxes of the cells that lie at an object's centre, a few for each object.

    Args:
        outputs: Shape (rows, columns, 6).
        origin: x and y of the first cell's corner, in pixels of the pyramid level.
        factor: Image pixels per pixel of the pyramid level.
    """
    rows, columns = np.nonzero(outputs[..., 0] > logit(MIN_SCORE))
    cells = outputs[rows, columns].astype(float)
    offsets = cells[:, 1:3] * REFERENCE_SIZE
    centers = origin + (np.stack([columns, rows], axis=1) + 0.5) * STRIDE + offsets
    half_extents = np.exp(np.clip(cells[:, 3:5], -3, 3)) * REFERENCE_SIZE / 2
    boxes = np.concatenate([centers - half_extents, centers + half_extents], axis=1) * factor
    candidates = DetectedBoxes(boxes, expit(cells[:, 0]), np.clip(cells[:, 5], -1, 1))
    return candidates.select(np.abs(offsets).max(axis=1) <= STRIDE)


def fuse_levels(levels: Mapping[float, DetectedBoxes]) -> DetectedBoxes:
    """Merge the candidates of pyramid levels, keyed by their factor, in descending score order.

    An object's score is the weighted mean over the levels, where a level that missed it counts
    as 0. So an object must look like a grain at every resolution that shows it well.
    """
    factors = np.array(list(levels))
    level_indices = np.repeat(np.arange(len(levels)), [len(level) for level in levels.values()])
    candidates = DetectedBoxes.concatenate(list(levels.values()))
    level_sizes = compute_sizes(candidates.boxes) / factors[level_indices]
    votes = candidates.scores * np.interp(level_sizes, _LEVEL_SIZES, _LEVEL_WEIGHTS)
    order = np.argsort(-votes, kind="stable")
    candidates, level_indices, votes = candidates.select(order), level_indices[order], votes[order]

    first, second = find_close_pairs(candidates.boxes, 0.35)
    is_same = compute_iou(candidates.boxes[first], candidates.boxes[second]) >= _MIN_CLUSTER_IOU
    leaders = _assign_leaders(len(candidates), first[is_same], second[is_same])
    unique_leaders, clusters = np.unique(leaders, return_inverse=True)
    sums = np.zeros((len(unique_leaders), 6))
    values = np.column_stack([candidates.boxes, candidates.depths, np.ones(len(candidates))])
    np.add.at(sums, clusters, values * votes[:, None] ** 2)
    boxes, depths = sums[:, :4] / sums[:, 5:], sums[:, 4] / sums[:, 5]

    level_scores = np.zeros((len(boxes), len(factors)))
    np.maximum.at(level_scores, (clusters, level_indices), candidates.scores)
    weights = np.interp(compute_sizes(boxes)[:, None] / factors, _LEVEL_SIZES, _LEVEL_WEIGHTS)
    scores = (level_scores * weights).sum(axis=1) / weights.sum(axis=1)
    penalties = _compute_size_penalties(boxes, scores) + _compute_appendage_penalties(boxes, scores)
    fused = DetectedBoxes(boxes, expit(logit(scores) - penalties), depths)
    return _suppress_nested(fused.select(fused.scores >= MIN_SCORE))


def _compute_size_penalties(boxes: FloatArray, scores: FloatArray) -> FloatArray:
    """Return logit penalties for objects that are far from the size of the certain grains.

    At some pyramid level, dust or a bubble has the size and the look of a grain. The penalty is
    bounded, so a clear grain of any size still counts.
    """
    sizes = compute_sizes(boxes)
    certain_sizes = sizes[scores >= _CERTAIN_SCORE]
    if not len(certain_sizes):
        return np.zeros(len(scores))
    typical_size = np.quantile(certain_sizes, 0.5, weights=certain_sizes, method="inverted_cdf")
    return np.asarray(np.interp(sizes / typical_size, _SIZE_RATIOS, _SIZE_PENALTIES))


def _compute_appendage_penalties(boxes: FloatArray, scores: FloatArray) -> FloatArray:
    """Return logit penalties for small objects on a certain grain, such as protruding pores."""
    first, second = find_close_pairs(boxes, 0.75)
    inner, outer = np.concatenate([first, second]), np.concatenate([second, first])
    sizes, areas = compute_sizes(boxes), compute_extents(boxes).prod(axis=1)
    is_appendage = (
        (scores[outer] >= _CERTAIN_SCORE)
        & (sizes[inner] < _MAX_APPENDAGE_SIZE * sizes[outer])
        & (compute_intersections(boxes[inner], boxes[outer]) > _MIN_APPENDAGE_SHARE * areas[inner])
    )
    penalties = np.zeros(len(scores))
    penalties[inner[is_appendage]] = _APPENDAGE_PENALTY
    return penalties


def _assign_leaders(count: int, first: IntArray, second: IntArray) -> IntArray:
    """Return each item's leader under greedy suppression of `second` by `first`."""
    leaders = list(range(count))
    for stronger, weaker in zip(first.tolist(), second.tolist(), strict=True):
        if leaders[stronger] == stronger and leaders[weaker] == weaker:
            leaders[weaker] = stronger
    return np.array(leaders, int)


def _suppress_nested(objects: DetectedBoxes) -> DetectedBoxes:
    """Of a grain and its part, or of a clump and its grain, keep the more probable one."""
    # A pore or a cell of a polyad can look more like a grain than the whole does.
    size_bonus = _BONUS_PER_OCTAVE * np.log2(compute_sizes(objects.boxes))
    priorities = objects.scores + np.where(objects.scores >= _MIN_SIZE_BONUS_SCORE, size_bonus, 0)
    objects = objects.select(np.argsort(-priorities, kind="stable"))
    first, second = find_close_pairs(objects.boxes, 0.5)
    centers, extents = compute_centers(objects.boxes), compute_extents(objects.boxes)
    outer_extents = np.maximum(extents[first], extents[second])
    size_ratios = (np.minimum(extents[first], extents[second]) / outer_extents).mean(axis=1)
    radii = np.linalg.norm(2 * (centers[first] - centers[second]) / outer_extents, axis=1)
    is_nested = radii < np.interp(size_ratios, _PART_SIZE_RATIOS, _MAX_PART_RADII)
    leaders = _assign_leaders(len(objects), first[is_nested], second[is_nested])
    objects = objects.select(leaders == np.arange(len(objects)))
    return objects.select(np.argsort(-objects.scores, kind="stable"))
