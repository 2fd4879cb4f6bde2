"""Geometry of boxes, given as arrays whose last axis is left, top, right and bottom in pixels."""

import numpy as np
from scipy.spatial import KDTree

from pollenlab.array_types import FloatArray, IntArray


def compute_centers(boxes: FloatArray) -> FloatArray:
    """Return x and y of each box's centre."""
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def compute_extents(boxes: FloatArray) -> FloatArray:
    """Return each box's width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def compute_sizes(boxes: FloatArray) -> FloatArray:
    """Return the longer side of each box."""
    return np.asarray(compute_extents(boxes).max(axis=-1))


def compute_intersections(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the shared area of corresponding boxes. The arrays are broadcast."""
    extents = np.minimum(first, second)[..., 2:] - np.maximum(first, second)[..., :2]
    return np.asarray(np.maximum(extents, 0).prod(axis=-1))


def compute_iou(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the intersection over union of corresponding boxes. The arrays are broadcast."""
    intersections = compute_intersections(first, second)
    areas = compute_extents(first).prod(axis=-1) + compute_extents(second).prod(axis=-1)
    return np.asarray(intersections / np.maximum(areas - intersections, 1e-9))


def find_close_pairs(boxes: FloatArray, max_distance: float) -> tuple[IntArray, IntArray]:
    """Return index pairs (i, j), with i < j and sorted by i, of boxes with close centres.

    Args:
        boxes: Shape (n, 4).
        max_distance: The limit on the distance, as a multiple of the larger box's size.
    """
    if not len(boxes):
        return np.zeros(0, int), np.zeros(0, int)
    centers = compute_centers(boxes)
    neighbors = KDTree(centers).query_ball_point(centers, max_distance * compute_sizes(boxes))
    first = np.repeat(np.arange(len(boxes)), [len(indices) for indices in neighbors])
    second = np.concatenate(neighbors).astype(int)
    keys = (np.minimum(first, second) * len(boxes) + np.maximum(first, second))[first != second]
    return np.divmod(np.unique(keys), len(boxes))
