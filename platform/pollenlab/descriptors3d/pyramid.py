"""The Gaussian pyramid and its gradient differential vectors (section 2.1, steps 1 and 2)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from pollenlab.array_types import IntArray
from pollenlab.descriptors3d.filters import apply_separable_filter, compute_filter_weights
from pollenlab.descriptors3d.jit import compile_kernel, run_in_threads

SIGMAS = (0.6, 0.85, 1.2)
"""Each layer's Gaussian sigma, in blocks. They span one octave, so all layers share one grid."""

# The gradient magnitude of a ramp with a slope of 1 per block.
_GRADIENT_GAIN = 18


@dataclass(frozen=True, eq=False)
class PyramidLayer:
    """The sampling points at one smoothing scale.

    Attributes:
        values: The smoothed points (z, y, x), padded by one point at each face.
        gradients: Shape (3, z, y, x) in the finest layer, and empty in the others.
        energy: The squared magnitude of each point's gradient.
        mean_energy: The mean of `energy`.
    """

    values: IntArray
    gradients: IntArray
    energy: IntArray
    mean_energy: float

    @property
    def rms_slope(self) -> float:
        """The RMS change of value per block, which is the unit of all contrasts."""
        return math.sqrt(self.mean_energy) / _GRADIENT_GAIN


def compute_layer(points: IntArray, sigma: float) -> PyramidLayer:
    """Smooth the sampling `points` with a Gaussian of `sigma` blocks, and compute gradients."""
    matrices = [
        compute_filter_weights(
            np.arange(length + 2) - (length + 1) / 2, length, lambda x: erf(x / sigma / 2**0.5) / 2
        )
        for length in points.shape
    ]
    values = apply_separable_filter(points, matrices)
    # Coarser gradients are needed at few points, where recomputing is faster than storing all.
    gradients = np.empty((3 if sigma == SIGMAS[0] else 0, *points.shape), np.int32)
    energy = np.empty(points.shape, np.int64)
    run_in_threads(_compute_gradients, len(points), points.size, values, gradients, energy)
    total_energy = sum(energy.sum(axis=(1, 2)).tolist())
    return PyramidLayer(values, gradients, energy, total_energy / points.size)


@compile_kernel
def _compute_gradients(
    start: int, stop: int, values: IntArray, gradients: IntArray, energy: IntArray
) -> None:
    """Compute the positive minus the negative differential vector. The centre value cancels."""
    height, width = energy.shape[1:]
    # For each x: the sum of the 3 by 3 window in z and y, and its first moments.
    sums = np.empty(width + 2, np.int32)
    z_moments, y_moments = np.empty_like(sums), np.empty_like(sums)
    for z in range(start, stop):
        for y in range(height):
            for x in range(width + 2):
                a, b, c = values[z, y, x], values[z, y + 1, x], values[z, y + 2, x]
                d, e, f = values[z + 1, y, x], values[z + 1, y + 1, x], values[z + 1, y + 2, x]
                g, h, i = values[z + 2, y, x], values[z + 2, y + 1, x], values[z + 2, y + 2, x]
                sums[x] = a + b + c + d + e + f + g + h + i
                z_moments[x], y_moments[x] = g + h + i - a - b - c, c + f + i - a - d - g
            for x in range(width):
                gz = z_moments[x] + z_moments[x + 1] + z_moments[x + 2]
                gy = y_moments[x] + y_moments[x + 1] + y_moments[x + 2]
                gx = sums[x + 2] - sums[x]
                if len(gradients):
                    gradients[0, z, y, x], gradients[1, z, y, x], gradients[2, z, y, x] = gz, gy, gx
                energy[z, y, x] = gz * gz + gy * gy + gx * gx
