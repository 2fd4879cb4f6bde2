"""Measure how well a grain is in focus."""

import functools
import math

import numpy as np
from PIL import Image
from scipy import ndimage

from pollenlab.array_types import FloatArray, IntArray

_WORKING_SIZE = 96  # pixels; a smaller grain is not enlarged, since that would blur it
_MARGIN = 0.1  # of the longer side
_FINE_SIGMA, _MIN_FINE_SIGMA, _SIGMA_RATIO = 1.0, 0.7, 3
_EDGE_FRACTION = 0.05
_NOISE_GRADIENT = 0.3  # grey levels per pixel; without it, a vanished grain's noise looks sharp


def measure_sharpness(image: Image.Image, box: IntArray) -> float:
    """Return the fraction of the steepest gradients in `box` that further blurring removes.

    It is about 0.6 for a sharp grain and tends to 0 with defocus. As a ratio at a fixed grain
    size, it depends on neither contrast nor magnification.

    Args:
        image: One focal plane.
        box: The grain's left, top, right and bottom.
    """
    margin = round(_MARGIN * (box[2:] - box[:2]).max()) + 1
    window = np.clip(box + margin * np.array([-1, -1, 1, 1]), 0, image.size * 2)
    crop = image.crop(window.tolist()).convert("F")
    crop.thumbnail((_WORKING_SIZE, _WORKING_SIZE), Image.Resampling.LANCZOS)
    sigma = max(_MIN_FINE_SIGMA, _FINE_SIGMA * max(crop.size) / _WORKING_SIZE)
    pixels = np.asarray(crop)
    fine, coarse = (
        _measure_edge_gradient(pixels, scale) for scale in (sigma, _SIGMA_RATIO * sigma)
    )
    return round(max(0, fine - coarse) / (fine + _NOISE_GRADIENT), 3)


def _measure_edge_gradient(pixels: FloatArray, sigma: float) -> float:
    """Return the Gaussian gradient magnitude that `_EDGE_FRACTION` of `pixels` exceed."""
    (smooth_y, derive_y), (smooth_x, derive_x) = (
        _build_filter_matrices(length, sigma) for length in pixels.shape
    )
    squares = (smooth_y @ pixels @ derive_x.T) ** 2 + (derive_y @ pixels @ smooth_x.T) ** 2
    rank = round((1 - _EDGE_FRACTION) * (squares.size - 1))
    return math.sqrt(np.partition(squares, rank, axis=None)[rank])


@functools.lru_cache(maxsize=256)
def _build_filter_matrices(length: int, sigma: float) -> tuple[FloatArray, FloatArray]:
    """Return a Gaussian and its derivative as matrices, which filter small crops much faster."""
    identity = np.eye(length, dtype=np.float32)
    return (
        ndimage.gaussian_filter1d(identity, sigma, axis=0),
        ndimage.gaussian_filter1d(identity, sigma, axis=0, order=1),
    )
