"""Orientational local binary patterns (OLBP, section 2.2)."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from pollenlab.array_types import IntArray
from pollenlab.descriptors3d.jit import compile_kernel, run_in_threads

PATTERN_COUNT = 10
"""Ojala's uniform patterns: 0 to 8 set bits in one arc, and 9 for every non-uniform code."""

# Two basis vectors for each feature plane: three axial planes, then six diagonal ones.
_PLANE_BASES = np.array(
    [
        [[0, 1, 0], [0, 0, 1]],
        [[1, 0, 0], [0, 0, 1]],
        [[1, 0, 0], [0, 1, 0]],
        [[1, 0, 0], [0, 1, 1]],
        [[1, 0, 0], [0, 1, -1]],
        [[0, 1, 0], [1, 0, 1]],
        [[0, 1, 0], [1, 0, -1]],
        [[0, 0, 1], [1, 1, 0]],
        [[0, 0, 1], [1, -1, 0]],
    ]
)
_RING_STEPS = (
    np.array([[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]]) @ _PLANE_BASES
)
_NEIGHBOR_STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)])
# A direction vector's components lie in [-18, 18], so it is encoded as one number in base 37.
_MAX_COMPONENT = 18
_POSITIONAL_WEIGHTS = (2 * _MAX_COMPONENT + 1) ** np.arange(2, -1, -1)


@dataclass(frozen=True, eq=False)
class TextureMaps:
    """The OLBP result at each sampling point (z, y, x).

    Attributes:
        patterns: The uniform pattern, plus `PATTERN_COUNT` at key points.
        contrasts: The sum of the absolute differences between the ring and its centre.
    """

    patterns: IntArray
    contrasts: IntArray


def compute_texture(
    points: IntArray, tolerance: int, key_point_coordinates: IntArray, key_point_radius: int
) -> TextureMaps:
    """Return the pattern and the contrast of each point, in its optimal feature plane.

    Args:
        points: The sampling points (z, y, x).
        tolerance: Differences up to this value do not contribute to the direction vector.
        key_point_coordinates: Shape (key point, 3).
        key_point_radius: The ring radius at key points, in blocks. It is 1 elsewhere.
    """
    padded = np.pad(points, key_point_radius, "edge")
    strides = np.array(padded.strides) // padded.itemsize
    radii = np.ones(points.shape, np.uint8)
    radii[*key_point_coordinates.T] = key_point_radius
    patterns, contrasts = np.empty(points.shape, np.uint8), np.empty(points.shape, np.int32)
    run_in_threads(
        _compute_patterns,
        len(points),
        points.size,
        padded.ravel(),
        key_point_radius,
        np.int32(tolerance),
        radii,
        _NEIGHBOR_STEPS @ strides,
        (_NEIGHBOR_STEPS @ _POSITIONAL_WEIGHTS).astype(np.int32),
        _RING_STEPS @ strides,
        _build_optimal_plane_table(),
        _build_uniform_pattern_table(),
        patterns,
        contrasts,
    )
    patterns[*key_point_coordinates.T] += PATTERN_COUNT
    return TextureMaps(patterns, contrasts)


@cache
def _build_optimal_plane_table() -> IntArray:
    """Return a row for each direction: the count of planes with the nearest normal, then those."""
    vectors = np.indices([2 * _MAX_COMPONENT + 1] * 3).reshape(3, -1).T - _MAX_COMPONENT
    normals = np.cross(_PLANE_BASES[:, 0], _PLANE_BASES[:, 1])
    alignment = (vectors @ normals.T) ** 2 * (2 // (normals**2).sum(axis=1))
    is_optimal = alignment == alignment.max(axis=1, keepdims=True)
    table = np.c_[is_optimal.sum(axis=1), np.argsort(~is_optimal, axis=1)]
    return np.ascontiguousarray(table, np.uint8)


@cache
def _build_uniform_pattern_table() -> IntArray:
    """Map each 8-bit code to a pattern that ignores the ring's starting point and direction."""
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    transition_counts = (bits != np.roll(bits, 1, axis=1)).sum(axis=1)
    return np.where(transition_counts <= 2, bits.sum(axis=1), PATTERN_COUNT - 1).astype(np.uint8)


@compile_kernel
def _compute_patterns(
    start: int,
    stop: int,
    flat_points: IntArray,
    padding: int,
    tolerance: int,
    radii: IntArray,
    neighbor_offsets: IntArray,
    neighbor_codes: IntArray,
    ring_offsets: IntArray,
    plane_table: IntArray,
    pattern_table: IntArray,
    patterns: IntArray,
    contrasts: IntArray,
) -> None:
    height, width = radii.shape[1:]
    row_stride = width + 2 * padding
    directions = np.empty((height - 1) * row_stride + width, np.int32)
    for z in range(start, stop):
        origin = ((z + padding) * (height + 2 * padding) + padding) * row_stride + padding
        # One loop over the whole plane, padding included, so that it is vectorised.
        centers = flat_points[origin : origin + len(directions)]
        directions[:] = len(plane_table) // 2
        for step in range(len(neighbor_offsets)):
            neighbors = flat_points[origin + neighbor_offsets[step] :]
            step_code = neighbor_codes[step]
            for index in range(len(directions)):
                delta = np.int32(neighbors[index] - centers[index])
                is_higher, is_lower = delta > tolerance, delta < -tolerance
                directions[index] += step_code * is_higher - step_code * is_lower
        for y in range(height):
            for x in range(width):
                offset, radius = origin + y * row_stride + x, radii[z, y, x]
                direction = np.uint64(directions[y * row_stride + x])
                center, best_packed = flat_points[offset], 0
                # Ties go to the plane with the highest contrast: the first depends on orientation.
                for column in range(1, plane_table[direction, 0] + 1):
                    plane, code, contrast = plane_table[direction, column], 0, 0
                    for bit in range(8):
                        ring_offset = np.uint64(offset + radius * ring_offsets[plane, bit])
                        delta = flat_points[ring_offset] - center
                        code, contrast = code | (delta >= 0) << bit, contrast + abs(delta)
                    # The contrast is packed above the four bits of the pattern.
                    best_packed = max(best_packed, contrast << 4 | pattern_table[code])
                patterns[z, y, x], contrasts[z, y, x] = best_packed & 15, best_packed >> 4
