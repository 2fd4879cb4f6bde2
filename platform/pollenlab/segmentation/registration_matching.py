"""Pair the detections of two photographs, given the transform between them."""

import numpy as np
from scipy.spatial import KDTree

from pollenlab.array_types import IntArray
from pollenlab.segmentation.registration_features import FieldFeatures, to_coordinates
from pollenlab.segmentation.transform import Transform

MIN_FIT_COUNT = 3
_MAX_MATCH_DISTANCE, _MAX_CUT_MATCH_DISTANCE = 0.35, 0.5  # of the larger object's size
_MAX_SIZE_RATIO = 1.5
_MIN_MATCHED_FRACTION = 0.4


def match_objects(first: FieldFeatures, second: FieldFeatures, transform: Transform) -> IntArray:
    """Return one-to-one index pairs, of shape (n, 2), of the objects that coincide."""
    if not len(first.boxes) or not len(second.boxes):
        return np.zeros((0, 2), int)
    distances, columns = KDTree(to_coordinates(second.centers)).query(
        to_coordinates(transform.apply(first.centers)), [1, 2, 3][: len(second.boxes)]
    )
    sizes, other_sizes = abs(transform.rotation) * first.sizes[:, None], second.sizes[columns]
    is_cut, is_other_cut = first.is_cut[:, None], second.is_cut[columns]
    distances /= np.maximum(sizes, other_sizes)
    is_close = (
        (distances < np.where(is_cut | is_other_cut, _MAX_CUT_MATCH_DISTANCE, _MAX_MATCH_DISTANCE))
        & (is_cut | (other_sizes < _MAX_SIZE_RATIO * sizes))
        & (is_other_cut | (sizes < _MAX_SIZE_RATIO * other_sizes))
    )
    # Grains are paired before debris.
    costs = distances + ~first.is_grain[:, None] + ~second.is_grain[columns]
    candidates = np.column_stack([np.nonzero(is_close)[0], columns[is_close]])
    matches: dict[int, int] = {}
    matched_columns = set()
    for row, column in candidates[np.argsort(costs[is_close])].tolist():
        if row not in matches and column not in matched_columns:
            matches[row] = column
            matched_columns.add(column)
    return np.array(list(matches.items()), int).reshape(-1, 2)


def find_conflicts(
    first: FieldFeatures, second: FieldFeatures, transform: Transform, matches: IntArray
) -> IntArray:
    """Return index pairs of unmatched grains, of which one lies in the middle of the other."""
    rows = np.setdiff1d(np.flatnonzero(first.is_grain), matches[:, 0])
    points = transform.apply(first.centers[rows])
    rows, points = rows[second.contains(points)], points[second.contains(points)]
    columns = np.setdiff1d(np.flatnonzero(second.is_grain), matches[:, 1])
    sizes = np.maximum.outer(abs(transform.rotation) * first.sizes[rows], second.sizes[columns])
    distances = np.abs(points[:, None] - second.centers[columns])
    close_rows, close_columns = np.nonzero(distances < _MAX_MATCH_DISTANCE * sizes)
    return np.column_stack([rows[close_rows], columns[close_columns]])


def fit_to_grains(
    first: FieldFeatures, second: FieldFeatures, transform: Transform
) -> Transform | None:
    """Refit `transform` to the grains that it pairs, or return None if it pairs too few."""
    for _ in range(2):
        matches = match_objects(first, second, transform)
        rows, columns = select_whole_grains(first, second, matches).T
        if len(rows) < MIN_FIT_COUNT:
            break
        scale = abs(transform.rotation)
        transform = Transform.fit(first.centers[rows], second.centers[columns], scale)
    # A blurred photograph has fewer detections, so the smaller number is expected.
    expected_count = min(
        (field.is_whole_grain & other.contains(mapping.apply(field.centers), field.radii)).sum()
        for field, other, mapping in (
            (first, second, transform),
            (second, first, transform.invert()),
        )
    )
    return transform if len(matches) >= _MIN_MATCHED_FRACTION * expected_count else None


def select_whole_grains(first: FieldFeatures, second: FieldFeatures, matches: IntArray) -> IntArray:
    """Return the rows of `matches` that pair two uncut grains."""
    return matches[first.is_whole_grain[matches[:, 0]] & second.is_whole_grain[matches[:, 1]]]
