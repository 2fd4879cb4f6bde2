"""The counting rule at the edge of a field: a grain counts if its centre is in view.

Every grain has one centre, whatever its size, so the rule favours none. Counting only whole
grains would lose more large grains than small ones.
"""

import numpy as np
from PIL import Image
from scipy.spatial import ConvexHull

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.data import find_field_stop
from pollenlab.segmentation.boxes import compute_centers, compute_extents, compute_sizes
from pollenlab.segmentation.decoding import DetectedBoxes

_THUMBNAIL_SIZE = 192
_MAX_BORDER_GAP, _MAX_TOUCHING_GAP = 0.15, 0.05  # of the box's size
_MAX_CUT_DEPTH = 0.9  # in radii


def apply_edge_rule(objects: DetectedBoxes, image: Image.Image) -> tuple[BoolArray, BoolArray]:
    """Return whether each object's centre is in view, and whether the edge cuts the object.

    The edge is the border of `image` or a field stop. The network's depth is used only there, so
    that dark debris beside a grain cannot remove it.
    """
    boxes, sizes = objects.boxes, compute_sizes(objects.boxes)
    gaps = np.minimum(boxes[:, :2], image.size - boxes[:, 2:])
    is_at_border = gaps <= _MAX_BORDER_GAP * sizes[:, None]
    is_at_stop = _compute_stop_distances(compute_centers(boxes), image) < sizes / 2
    depths = np.where(is_at_border.any(axis=1) | is_at_stop, objects.depths, 1)
    # On one straight border, the box of a cut circle gives a second estimate of the depth.
    extents = compute_extents(boxes)
    aspect_ratios = extents / np.maximum(extents[:, ::-1], 1)
    is_touching = gaps.min(axis=1) <= _MAX_TOUCHING_GAP * sizes
    is_on_one_side = (is_at_border.sum(axis=1) == 1) & is_touching & ~is_at_stop
    box_depths = np.minimum(2 * (aspect_ratios * is_at_border).sum(axis=1) - 1, 1)
    depths = np.where(is_on_one_side, (depths + box_depths) / 2, depths)
    return depths >= 0, (depths < _MAX_CUT_DEPTH) | is_at_stop | (gaps.min(axis=1) < 1)


def _compute_stop_distances(points: FloatArray, image: Image.Image) -> FloatArray:
    """Return each point's distance inside the field stop, or infinity if there is no stop."""
    factor = max(1, max(image.size) // _THUMBNAIL_SIZE)
    corners = find_field_stop(np.asarray(image.reduce(factor), np.float32))
    if corners is None:
        return np.full(len(points), np.inf)
    equations = ConvexHull(corners * factor, qhull_options="QJ").equations
    return np.asarray(-(points @ equations[:, :2].T + equations[:, 2]).max(axis=1))
