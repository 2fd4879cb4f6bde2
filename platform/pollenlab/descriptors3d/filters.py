"""Separable filters with integer weights, whose result does not depend on the axis order."""

from collections.abc import Callable, Sequence

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.descriptors3d.jit import compile_kernel, run_in_threads

_WEIGHT_SUM = 256


def compute_filter_weights(
    centers: FloatArray, voxel_count: int, integral: Callable[[FloatArray], FloatArray]
) -> FloatArray:
    """Return a 1D filter as a matrix of integer weights. The end voxels extend to infinity.

    Args:
        centers: The position of each output, in voxels from the middle of the axis.
        voxel_count: The length of the input axis.
        integral: The filter's integral from 0 to an offset. It must be an odd function. Rounding
            preserves that, so a mirrored axis gives a mirrored result.

    Returns:
        Weights of shape (len(centers), voxel_count).
    """
    edges = np.arange(voxel_count + 1) - voxel_count / 2
    edges[[0, -1]] = -np.inf, np.inf
    return np.diff(np.rint(_WEIGHT_SUM * integral(edges - centers[:, None])))


def apply_separable_filter(
    values: IntArray, matrices: Sequence[FloatArray], gain: int = 1
) -> IntArray:
    """Return the weighted means of `values` (z, y, x) times `gain`, rounded once to int32.

    Args:
        values: Non-negative integers.
        matrices: The result of `compute_filter_weights` for each of the three axes.
        gain: The factor applied before rounding.
    """
    output = np.empty([len(matrix) for matrix in matrices], np.int32)
    scale = gain / float(np.prod([matrix[0].sum() for matrix in matrices]))
    source = np.require(values, requirements=["C", "W"]).reshape(len(values), -1)
    point_count = max(values.size, output.size)
    run_in_threads(_filter_planes, len(output), point_count, source, *matrices, scale, output)
    return output


@compile_kernel
def _filter_planes(
    start: int,
    stop: int,
    source: IntArray,
    z_weights: FloatArray,
    y_weights: FloatArray,
    x_weights: FloatArray,
    scale: float,
    output: IntArray,
) -> None:
    (row_count, height), (column_count, width) = y_weights.shape, x_weights.shape
    z_filtered, y_filtered = np.empty((1, height * width)), np.empty((row_count, width))
    transposed, x_filtered = np.empty((width, row_count)), np.empty((column_count, row_count))
    y_ranges, x_ranges = _find_nonzero_ranges(y_weights), _find_nonzero_ranges(x_weights)
    for z in range(start, stop):
        plane_weights = z_weights[z : z + 1]
        _multiply_banded(source, plane_weights, _find_nonzero_ranges(plane_weights), z_filtered)
        _multiply_banded(z_filtered.reshape(height, width), y_weights, y_ranges, y_filtered)
        # Only operations on whole rows are vectorised, so x becomes the first axis.
        for x in range(width):
            for y in range(row_count):
                transposed[x, y] = y_filtered[y, x]
        _multiply_banded(transposed, x_weights, x_ranges, x_filtered)
        for y in range(row_count):
            for x in range(column_count):
                output[z, y, x] = np.int32(x_filtered[x, y] * scale + 0.5)


@compile_kernel
def _find_nonzero_ranges(matrix: FloatArray) -> IntArray:
    """Return the start and stop column of each row's non-zero weights."""
    ranges = np.empty((len(matrix), 2), np.int64)
    for row in range(len(matrix)):
        start, stop = 0, matrix.shape[1]
        while matrix[row, start] == 0:
            start += 1
        while matrix[row, stop - 1] == 0:
            stop -= 1
        ranges[row, 0], ranges[row, 1] = start, stop
    return ranges


@compile_kernel
def _multiply_banded(
    values: IntArray | FloatArray, matrix: FloatArray, ranges: IntArray, output: FloatArray
) -> None:
    """Write `matrix @ values` to `output`, reading only the columns of `matrix` in `ranges`."""
    for row in range(len(output)):
        for column in range(output.shape[1]):
            output[row, column] = 0
        for tap in range(ranges[row, 0], ranges[row, 1]):
            weight = matrix[row, tap]
            for column in range(output.shape[1]):
                output[row, column] += weight * values[tap, column]
