"""Spatial local key points (SLKP, section 2.1, steps 3 and 4)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import BoolArray, IntArray
from pollenlab.descriptors3d.jit import compile_kernel, run_in_threads
from pollenlab.descriptors3d.pyramid import PyramidLayer

DIRECTION_COUNT = 16
"""Four bands of the polar angle to the first orientation, times four azimuth quadrants."""

_BAND_COSINES = (0.9, 0.5, -0.3)

_Vector = tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class KeyPoints:
    """The key points of one stack.

    Attributes:
        coordinates: The z, y and x of each, of shape (key point, 3).
        direction_counts: A histogram of the neighbours' gradient directions in each key point's
            local frame, of shape (key point, `DIRECTION_COUNT`).
    """

    coordinates: IntArray
    direction_counts: IntArray


def detect_key_points(
    layers: Sequence[PyramidLayer], gradient_threshold: float, min_cosine: float, radius: int
) -> KeyPoints:
    """Return the gradient maxima that are strong in every layer and keep their direction.

    Args:
        layers: The pyramid, finest layer first.
        gradient_threshold: The gradient must exceed this multiple of each layer's RMS gradient.
        min_cosine: Minimum cosine between a point's gradients in adjacent layers.
        radius: The distance to the neighbours that describe a key point, in blocks.
    """
    finest = layers[0]
    shape, point_count = finest.energy.shape, finest.energy.size
    mask = np.ones(shape, bool)
    for layer in layers:
        mask &= layer.energy > math.floor(gradient_threshold**2 * layer.mean_energy)
    run_in_threads(
        _suppress_non_maxima, len(mask), point_count, finest.gradients, finest.energy, mask
    )
    candidates = np.stack(np.unravel_index(np.flatnonzero(mask), shape), axis=1)

    is_stable, values = np.ones(len(candidates), bool), tuple(layer.values for layer in layers)
    run_in_threads(
        _suppress_unstable, len(candidates), point_count, candidates, values, min_cosine, is_stable
    )
    coordinates = candidates[is_stable]

    counts = np.zeros((len(coordinates), DIRECTION_COUNT), np.uint8)
    arguments = coordinates, finest.values, finest.gradients, radius, counts
    run_in_threads(_count_directions, len(coordinates), point_count, *arguments)
    has_frame = counts.any(axis=1)
    return KeyPoints(coordinates[has_frame], counts[has_frame])


@compile_kernel
def _suppress_non_maxima(
    start: int, stop: int, gradients: IntArray, energy: IntArray, mask: BoolArray
) -> None:
    """Clear `mask` where a neighbour along the gradient direction has more energy."""
    for z in range(start, stop):
        for y in range(mask.shape[1]):
            for x in range(mask.shape[2]):
                if not mask[z, y, x]:
                    continue
                gz, gy, gx = _get_gradient(gradients, z, y, x)
                limit = max(abs(gz), abs(gy), abs(gx)) // 2
                dz, dy, dx = _get_sign(gz, limit), _get_sign(gy, limit), _get_sign(gx, limit)
                forward = energy[_clamp_index(energy.shape, z + dz, y + dy, x + dx)]
                backward = energy[_clamp_index(energy.shape, z - dz, y - dy, x - dx)]
                mask[z, y, x] = energy[z, y, x] >= max(forward, backward)


@compile_kernel
def _suppress_unstable(
    start: int,
    stop: int,
    coordinates: IntArray,
    layers: tuple[IntArray, ...],
    min_cosine: float,
    is_stable: BoolArray,
) -> None:
    """Clear `is_stable` where the gradients of two adjacent layers differ too much in direction."""
    for index in range(start, stop):
        z, y, x = coordinates[index, 0], coordinates[index, 1], coordinates[index, 2]
        finer, _ = _compute_orientations(layers[0], z, y, x)
        for layer_index in range(1, len(layers)):
            coarser, _ = _compute_orientations(layers[layer_index], z, y, x)
            norm_product = math.sqrt(_compute_dot(finer, finer) * _compute_dot(coarser, coarser))
            is_stable[index] &= _compute_dot(finer, coarser) >= min_cosine * norm_product
            finer = coarser


@compile_kernel
def _count_directions(
    start: int,
    stop: int,
    coordinates: IntArray,
    values: IntArray,
    gradients: IntArray,
    radius: int,
    counts: IntArray,
) -> None:
    """Histogram the neighbours' gradients v in the frame of each point's orientations g and h.

    A point whose orientations are parallel has no frame, and its row stays 0. Frame coordinates
    come from dot and triple products of integers, which are exactly invariant under rotation. A
    matrix from Euler angles gives the same rotation, but its rounding depends on the orientation.
    """
    for index in range(start, stop):
        z, y, x = coordinates[index, 0], coordinates[index, 1], coordinates[index, 2]
        g, h = _compute_orientations(values, z, y, x)
        normal = g[1] * h[2] - g[2] * h[1], g[2] * h[0] - g[0] * h[2], g[0] * h[1] - g[1] * h[0]
        if normal == (0, 0, 0):
            continue
        g_dot_g, g_dot_h = _compute_dot(g, g), _compute_dot(g, h)
        g_norm = math.sqrt(g_dot_g)
        for dz in range(-radius, radius + 1, radius):
            for dy in range(-radius, radius + 1, radius):
                for dx in range(-radius, radius + 1, radius):
                    neighbor = _clamp_index(gradients.shape[1:], z + dz, y + dy, x + dx)
                    v = _get_gradient(gradients, *neighbor)
                    v_dot_g = _compute_dot(v, g)
                    norm_product = g_norm * math.sqrt(_compute_dot(v, v))
                    band = 0
                    for cosine in _BAND_COSINES:
                        band += v_dot_g < cosine * norm_product
                    # The second and third frame coordinates, both times |g| |g x h|.
                    second = _compute_dot(v, h) * g_dot_g - v_dot_g * g_dot_h
                    third = _compute_dot(v, normal) * g_norm
                    quadrant = 2 * (second + third < 0) + (second - third < 0)
                    is_counted = (dz, dy, dx) != (0, 0, 0) and norm_product > 0
                    counts[index, 4 * band + quadrant] += is_counted


@compile_kernel
def _compute_orientations(values: IntArray, z: int, y: int, x: int) -> tuple[_Vector, _Vector]:
    """Return the difference g and the sum h of the positive and negative differential vectors."""
    gz = gy = gx = hz = hy = hx = 0
    for dz in range(-1, 2):
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                delta = values[z + 1 + dz, y + 1 + dy, x + 1 + dx] - values[z + 1, y + 1, x + 1]
                gz, gy, gx = gz + delta * dz, gy + delta * dy, gx + delta * dx
                hz, hy, hx = hz + abs(delta) * dz, hy + abs(delta) * dy, hx + abs(delta) * dx
    return (gz, gy, gx), (hz, hy, hx)


@compile_kernel
def _get_gradient(gradients: IntArray, z: int, y: int, x: int) -> _Vector:
    # Adding 0 widens to 64 bits, because products of gradients overflow 32.
    return gradients[0, z, y, x] + 0, gradients[1, z, y, x] + 0, gradients[2, z, y, x] + 0


@compile_kernel
def _compute_dot(first: _Vector, second: _Vector) -> float:
    return float(first[0] * second[0] + first[1] * second[1] + first[2] * second[2])


@compile_kernel
def _get_sign(value: int, dead_band: int) -> int:
    return int(value > dead_band) - int(value < -dead_band)


@compile_kernel
def _clamp_index(shape: tuple[int, ...], z: int, y: int, x: int) -> _Vector:
    return min(max(z, 0), shape[0] - 1), min(max(y, 0), shape[1] - 1), min(max(x, 0), shape[2] - 1)
