"""Histogram patterns by distance from the grain's centre and by contrast: both ignore rotation."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.descriptors3d.jit import compile_kernel, run_in_threads
from pollenlab.descriptors3d.pyramid import PyramidLayer

SHELL_COUNT = 18
CONTRAST_BIN_COUNT = 18

_OUTER_RADIUS = 1.8  # In multiples of the grain's radius.
_STEPS_PER_BLOCK = 8  # The fixed-point scale of coordinates.


@dataclass(frozen=True, eq=False)
class RadialShells:
    """Concentric shells about a grain's centre, in fixed-point coordinates.

    Attributes:
        squared_offsets: Along z, y and x, the squared offset of each index from the centre.
        edges: The squared outer radius of each shell.
    """

    squared_offsets: tuple[IntArray, IntArray, IntArray]
    edges: IntArray


def compute_shells(layer: PyramidLayer) -> RadialShells:
    """Return shells scaled to the grain: the points whose gradient energy is at least the mean.

    This finds dark and bright grains alike. The centre is the mean of those points, and the radius
    is their RMS distance from it.
    """
    grain_mask = layer.energy >= math.ceil(layer.mean_energy)
    z_projection = grain_mask.sum(axis=0, dtype=np.int32)
    z_profile = np.array([np.count_nonzero(plane) for plane in grain_mask])
    point_count, squared_offsets, squared_distance_sum = int(z_projection.sum()), [], 0
    for profile in (z_profile, z_projection.sum(1), z_projection.sum(0)):
        axis_middle = _STEPS_PER_BLOCK * (len(profile) - 1) // 2
        coordinates = _STEPS_PER_BLOCK * np.arange(len(profile)) - axis_middle
        # Rounding half to even is symmetric under mirroring.
        center = round(Fraction(int(profile @ coordinates), point_count))
        squared_offsets.append((coordinates - center) ** 2)
        squared_distance_sum += int(profile @ squared_offsets[-1])
    relative_radii = _OUTER_RADIUS * np.arange(1, SHELL_COUNT + 1) / SHELL_COUNT
    edges = relative_radii**2 * squared_distance_sum / point_count
    z_squares, y_squares, x_squares = squared_offsets
    return RadialShells((z_squares, y_squares, x_squares), edges.astype(np.int64))


def compute_contrast_edges(middle_edge: float, ratio: float) -> IntArray:
    """Return the inner edges of the contrast bins: a geometric series centred on `middle_edge`."""
    exponents = np.arange(1.0 - CONTRAST_BIN_COUNT // 2, CONTRAST_BIN_COUNT // 2)
    return np.asarray(middle_edge * ratio**exponents).astype(np.int64)


def pool_map(
    shells: RadialShells,
    contrast_edges: IntArray,
    contrasts: IntArray,
    patterns: IntArray,
    pattern_count: int,
) -> IntArray:
    """Histogram the maps `contrasts` and `patterns`, without the points beyond the last shell.

    Returns:
        Counts of shape (shell, contrast bin, pattern).
    """
    partial_counts: list[IntArray] = []
    tables = _build_bin_table(shells.edges), _build_bin_table(contrast_edges)

    def count_planes(start: int, stop: int) -> None:
        counts = np.zeros((SHELL_COUNT + 1, CONTRAST_BIN_COUNT, pattern_count), np.int64)
        _count_patterns(start, stop, *shells.squared_offsets, *tables, contrasts, patterns, counts)
        partial_counts.append(counts[:SHELL_COUNT])

    run_in_threads(count_planes, len(patterns), patterns.size)
    return np.asarray(np.sum(partial_counts, axis=0))


def pool_rows(
    shells: RadialShells,
    contrast_edges: IntArray,
    contrasts: IntArray,
    coordinates: IntArray,
    rows: IntArray,
) -> IntArray:
    """Sum the histograms of a few points by shell and contrast bin, as `pool_map` does for maps.

    Args:
        shells: The grain's shells.
        contrast_edges: The result of `compute_contrast_edges`.
        contrasts: Shape (point,).
        coordinates: Shape (point, 3).
        rows: Each point's histogram, of shape (point, channel).

    Returns:
        Counts of shape (shell, contrast bin, channel).
    """
    (z_squares, y_squares, x_squares), (z, y, x) = shells.squared_offsets, coordinates.T
    shell_indices = np.searchsorted(shells.edges, z_squares[z] + y_squares[y] + x_squares[x])
    counts = np.zeros((SHELL_COUNT + 1, CONTRAST_BIN_COUNT, rows.shape[1]), np.int64)
    _add_rows(shell_indices, contrast_edges.searchsorted(contrasts), rows, counts)
    return counts[:SHELL_COUNT]


def normalize_counts(counts: IntArray) -> FloatArray:
    """Return the square roots of the relative frequencies, scaled to a mean square of 1.

    The root gives rare bins more weight, and relative frequencies ignore the grain's size.
    """
    return np.asarray(np.sqrt(counts * (counts.size / max(1, int(counts.sum())))), np.float32)


def _build_bin_table(edges: IntArray) -> IntArray:
    """Return `edges.searchsorted(value)` for each integer from 0 to one past the last edge."""
    bin_widths = np.diff(edges, prepend=-1, append=edges[-1] + 1)
    return np.repeat(np.arange(len(bin_widths), dtype=np.uint8), bin_widths)


@compile_kernel
def _count_patterns(
    start: int,
    stop: int,
    z_squares: IntArray,
    y_squares: IntArray,
    x_squares: IntArray,
    shell_table: IntArray,
    contrast_table: IntArray,
    contrasts: IntArray,
    patterns: IntArray,
    counts: IntArray,
) -> None:
    for z in range(start, stop):
        for y in range(len(y_squares)):
            for x in range(len(x_squares)):
                squared_distance = z_squares[z] + y_squares[y] + x_squares[x]
                shell = shell_table[min(squared_distance, len(shell_table) - 1)]
                contrast_bin = contrast_table[min(contrasts[z, y, x], len(contrast_table) - 1)]
                counts[shell, contrast_bin, patterns[z, y, x]] += 1


@compile_kernel
def _add_rows(
    shell_indices: IntArray, contrast_bins: IntArray, rows: IntArray, counts: IntArray
) -> None:
    for index in range(len(rows)):
        for channel in range(rows.shape[1]):
            counts[shell_indices[index], contrast_bins[index], channel] += rows[index, channel]
