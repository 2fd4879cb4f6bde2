"""The formulas of docs/explanation/slkp-olbp.md in vectorised NumPy, as a test oracle.

It shares no code with the kernels. Arrays hold integers, so both must agree exactly.
"""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
from scipy.special import erf

STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)])
NORMALS = [step for step in STEPS[13:] if np.abs(step).sum() < 3]


def create_neighbor_lookup(values, padding):
    """Return a function from a step to each point's neighbour. Edge values are repeated."""
    padded = np.pad(values, padding, "edge")
    return lambda step: padded[
        tuple(slice(padding + s, padding + s + n) for s, n in zip(step, values.shape, strict=True))
    ]


def _compute_weights(centers, count, integral):
    edges = np.r_[-np.inf, np.arange(1, count) - count / 2, np.inf]
    return np.diff(np.rint(256 * integral(edges - centers[:, None])))


def _apply_filter(values, matrices, gain):
    for matrix in matrices:
        values = np.tensordot(values, matrix, (0, 1))
    return np.floor(values * gain + 0.5).astype(np.int32)


def compute_sampling_points(voxels, spacing, grid_size, block_size):
    matrices = []
    for count, voxel_size in zip(voxels.shape, spacing, strict=True):
        step = max(np.multiply(spacing, voxels.shape)) / grid_size / voxel_size
        grid_length = block_size * max(1, round(count / (step * block_size)))
        centers = (np.arange(grid_length) - (grid_length - 1) / 2) * step
        weights = _compute_weights(
            centers, count, lambda x, s=step: np.clip(x / max(1, s), -0.5, 0.5)
        )
        matrices.append(sum(weights[first::block_size] for first in range(block_size)))
    return _apply_filter(voxels, matrices, 64 / (256 * block_size) ** 3)


def compute_layer(points, sigma):
    """The gradient g and the second orientation h, with their components first."""
    matrices = [
        _compute_weights(
            np.arange(-1, n + 1) - (n - 1) / 2, n, lambda x: erf(x / sigma / 2**0.5) / 2
        )
        for n in points.shape
    ]
    smoothed = _apply_filter(points, matrices, 256.0**-3)

    def get_values(step):
        return smoothed[
            tuple(slice(1 + s, 1 + s + n) for s, n in zip(step, points.shape, strict=True))
        ]

    positive, negative = np.zeros((2, 3, *points.shape), np.int32)
    for step in STEPS:
        delta = get_values(step) - get_values((0, 0, 0))
        up, down = np.maximum(delta, 0), np.maximum(-delta, 0)
        for axis in np.flatnonzero(step):
            positive[axis] += int(step[axis]) * up
            negative[axis] += int(step[axis]) * down
    return (positive - negative).astype(np.int64), (positive + negative).astype(np.int64)


def compute_pyramid(points):
    return [compute_layer(points, sigma) for sigma in (0.6, 0.85, 1.2)]


def _compute_dot(first, second):
    return (first * second).sum(axis=0)


def compute_rms_slope(gradients):
    return np.sqrt(_compute_dot(gradients, gradients).mean()) / 18


def detect_key_points(pyramid, threshold, min_cosine, radius):
    """Return their coordinates, and the direction histogram of each."""
    g, h = pyramid[0]
    energies = [_compute_dot(gradients, gradients) for gradients, _ in pyramid]
    coordinates = np.array(
        np.nonzero(np.all([e > threshold**2 * e.mean() for e in energies], axis=0))
    )

    def get_values(values, step=0):
        return values[..., *np.clip(coordinates + step, 0, np.array(g.shape[1:])[:, None] - 1)]

    gradient_step = np.sign(get_values(g)) * (
        2 * np.abs(get_values(g)) > np.abs(get_values(g)).max(axis=0)
    )
    is_key_point = get_values(energies[0]) >= np.maximum(
        get_values(energies[0], gradient_step), get_values(energies[0], -gradient_step)
    )
    for finer, coarser in pairwise(get_values(gradients).astype(float) for gradients, _ in pyramid):
        is_key_point &= _compute_dot(finer, coarser) >= min_cosine * np.sqrt(
            _compute_dot(finer, finer) * _compute_dot(coarser, coarser)
        )
    coordinates = coordinates[
        :, is_key_point & np.cross(get_values(g), get_values(h), axis=0).any(axis=0)
    ]

    first, third = get_values(g), np.cross(get_values(g), get_values(h), axis=0)
    first, third = (v / np.linalg.norm(v.astype(float), axis=0) for v in (first, third))
    frame = np.array([first, np.cross(third, first, axis=0), third])
    directions = np.zeros((coordinates.shape[1], 16), int)
    for step in STEPS:
        a, b, c = np.einsum("ijn,jn->in", frame, get_values(g, radius * step[:, None]))
        length = np.sqrt(a * a + b * b + c * c)
        band = sum(a < cosine * length for cosine in (0.9, 0.5, -0.3))
        # A gradient on the frame's axis is in quadrant 0, regardless of rounding.
        tolerance = -1e-12 * length
        directions[np.arange(len(a)), 4 * band + 2 * (b + c < tolerance) + (b - c < tolerance)] += (
            length > 0
        )
    has_frame = directions.any(axis=1)
    return coordinates.T[has_frame], directions[has_frame]


def list_ring_steps(normal):
    """The eight steps in a plane, in circular order."""
    steps = STEPS[STEPS @ normal == 0]
    return steps[np.argsort(np.arctan2(steps @ np.cross(normal, steps[0]), steps @ steps[0]))]


def compute_texture(points, tolerance, key_point_coordinates, radius):
    """The pattern and the contrast of every point."""
    get_values = create_neighbor_lookup(points, radius)
    high, low = np.zeros((2, 3, *points.shape), np.int16)
    for step in STEPS:
        delta = get_values(step) - points
        above, below = delta > tolerance, delta < -tolerance
        for axis in np.flatnonzero(step):
            high[axis] += np.int16(step[axis]) * above
            low[axis] += np.int16(step[axis]) * below
    direction, ranks = (high - low).astype(np.int64), []
    for normal in NORMALS:
        deltas = np.array([get_values(step) for step in list_ring_steps(normal)])
        deltas[:, *key_point_coordinates.T] = [
            get_values(radius * step)[*key_point_coordinates.T] for step in list_ring_steps(normal)
        ]
        deltas -= points
        bits = deltas >= 0
        is_uniform = (bits != np.roll(bits, 1, axis=0)).sum(axis=0) <= 2
        alignment = sum(n * d for n, d in zip(normal, direction, strict=True) if n) ** 2
        alignment *= 2 // (normal @ normal)
        pattern = np.where(is_uniform, bits.sum(axis=0), 9)
        ranks.append(alignment << 32 | np.abs(deltas).sum(axis=0) << 4 | pattern)
    best = np.max(ranks, axis=0)
    patterns = best & 15
    patterns[*key_point_coordinates.T] += 10
    return patterns, (best & 0xFFFFFFFF) >> 4


def compute_decimal_patterns(points, slope):
    get_values = create_neighbor_lookup(points, 1)
    slopes = np.array(
        [np.abs(get_values(step) - get_values(-step)) / 2 for step in np.eye(3, dtype=int)]
    )
    digits = np.searchsorted(slope * 2.0 ** ((np.arange(9) - 5) * 2 / 3), slopes)
    low, middle, high = np.sort(digits, axis=0)
    return 100 * high + 10 * middle + low


def pool_descriptor(pyramid, coordinates, directions, patterns, contrasts):
    g = pyramid[0][0]
    energy = _compute_dot(g, g)
    grain_indices = np.nonzero(energy >= energy.mean())
    squared_offsets = []
    for indices, count in zip(grain_indices, energy.shape, strict=True):
        eighths = 8 * np.arange(count) - 4 * (count - 1)
        squared_offsets.append(
            (eighths - round(Fraction(int(eighths[indices].sum()), len(indices)))) ** 2
        )
    distances = sum(np.ix_(*squared_offsets))
    shell = np.searchsorted(
        (0.1 * np.arange(1, 19)) ** 2 * distances[grain_indices].mean(), distances
    )
    powers = np.arange(-8, 9)
    contrast_bin = np.searchsorted(4 * compute_rms_slope(g) * 2 ** (powers / 2), contrasts)
    counts = np.bincount(
        ((shell * 18 + contrast_bin) * 20 + patterns).ravel(), minlength=19 * 18 * 20
    )
    counts, direction_counts = counts.reshape(19, 18, 20), np.zeros((19, 18, 16), int)
    energy_bin = np.searchsorted(8 * energy.mean() * 2 ** (powers / 3), energy[*coordinates.T])
    np.add.at(direction_counts, (shell[*coordinates.T], energy_bin), directions)
    histograms = counts[:18, :, :10], counts[:18, :, 10:], direction_counts[:18]
    return np.concatenate([np.sqrt(p * p.size / max(1, p.sum())) for p in histograms], axis=2)


def compute_descriptor(voxels, spacing, parameters):
    points = compute_sampling_points(voxels, spacing, parameters.grid_size, parameters.block_size)
    pyramid = compute_pyramid(points)
    coordinates, directions = detect_key_points(
        pyramid,
        parameters.gradient_threshold,
        parameters.min_gradient_cosine,
        parameters.key_point_radius,
    )
    tolerance = int(parameters.slope_tolerance * compute_rms_slope(pyramid[0][0]))
    return pool_descriptor(
        pyramid,
        coordinates,
        directions,
        *compute_texture(points, tolerance, coordinates, parameters.key_point_radius),
    )
