"""Crop an image to its grain, so that a model cannot learn from the margin or the border."""

import numpy as np
import scipy
from PIL import Image

from pollenlab.array_types import FloatArray, IntArray, PixelArray

PixelBounds = tuple[int, int, int, int]
"""Left, top, right and bottom, as `Image.crop` takes them."""

MAX_WORKING_SIZE = 448
"""`crop_to_grain` first reduces the longer edge to this number of pixels."""

_SEARCH_SIZE = 72
_MARGIN_FRACTION = 0.025
# Below these fractions of the image area, a first crop is trimmed again, or searched again.
_RETRIM_AREA_FRACTION, _RECROP_AREA_FRACTION = 0.8, 0.4
_MIN_BORDERED_SIZE = 16
_MIN_BORDER_STEP = 4  # grey levels
_MIN_BORDER_COVERAGE = 0.85
_MIN_CENTER_WEIGHT = 0.3
_MIN_PROFILE_FRACTION = 0.2  # of the upper quartile


def crop_to_grain(image: Image.Image) -> Image.Image:
    """Return the grain near the centre of `image`, with a thin, even margin."""
    if max(image.size) > MAX_WORKING_SIZE:
        image = image.resize(_scale_size(image, MAX_WORKING_SIZE), Image.Resampling.BICUBIC)
    image = _trim_border(image)
    crop = image.crop(find_grain_bounds(image))
    area_fraction = crop.width * crop.height / (image.width * image.height)
    # Search again if the grain was small, or if the edge of a padded area may have been found.
    trimmed = _trim_border(crop) if area_fraction < _RETRIM_AREA_FRACTION else crop
    if area_fraction < _RECROP_AREA_FRACTION or trimmed.size != crop.size:
        return trimmed.crop(find_grain_bounds(trimmed))
    return crop


def measure_diameter(image: Image.Image) -> float:
    """Return the geometric mean of the cropped grain's width and height, in pixels of `image`."""
    width, height = crop_to_grain(image).size
    return float((width * height) ** 0.5 * max(1, max(image.size) / MAX_WORKING_SIZE))


def find_grain_bounds(image: Image.Image, margin_fraction: float = _MARGIN_FRACTION) -> PixelBounds:
    """Return the bounds of the connected component of edges that covers most of the centre.

    Args:
        image: A crop of one grain. Its colour is ignored.
        margin_fraction: The margin to add, as a fraction of the grain's longer extent.
    """
    width, height = _scale_size(image, _SEARCH_SIZE)
    reduced = image.convert("L").convert("F").resize((width, height), Image.Resampling.BILINEAR)
    smoothed = scipy.ndimage.gaussian_filter(np.asarray(reduced), 0.7, mode="nearest")
    gradient_y, gradient_x = np.abs(np.gradient(smoothed))
    magnitudes = np.hypot(gradient_y, gradient_x)
    y, x = np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width)
    center_weights = np.exp(-2 * x * x) * np.exp(-2 * y * y)
    threshold = _compute_edge_threshold(magnitudes, center_weights)
    components, component_count = scipy.ndimage.label(
        scipy.ndimage.binary_fill_holes(scipy.ndimage.maximum_filter(magnitudes > threshold, 3))
    )
    if not component_count:
        return 0, 0, *image.size
    coverages = np.bincount(components.ravel(), center_weights.ravel())[1:]
    grain_mask = components == coverages.argmax() + 1
    # Each axis is bounded by the edges normal to it, so streaks along that axis are ignored.
    left, right = image.width * _find_extent(((gradient_x > threshold) & grain_mask).sum(axis=0))
    top, bottom = image.height * _find_extent(((gradient_y > threshold) & grain_mask).sum(axis=1))
    margin = margin_fraction * max(right - left, bottom - top)
    return (
        max(0, int(left - margin)),
        max(0, int(top - margin)),
        min(image.width, int(right + margin + 1)),
        min(image.height, int(bottom + margin + 1)),
    )


def _compute_edge_threshold(magnitudes: FloatArray, center_weights: FloatArray) -> float:
    """Return three times the perimeter's noise, clipped to 25-60% of the strong central edges."""
    strong_edge = _compute_quantile(magnitudes[center_weights > _MIN_CENTER_WEIGHT], 0.9)
    perimeter = [magnitudes[0], magnitudes[-1], magnitudes[:, 0], magnitudes[:, -1]]
    noise = _compute_quantile(np.concatenate(perimeter), 0.4)
    return min(max(3 * noise, 0.25 * strong_edge), 0.6 * strong_edge)


def _scale_size(image: Image.Image, longer_edge: int) -> tuple[int, int]:
    width, height = (max(8, round(size * longer_edge / max(image.size))) for size in image.size)
    return width, height


def _trim_border(image: Image.Image) -> Image.Image:
    """Remove straight borders. A white border identifies many taxa of POLLEN73S."""
    if min(image.size) < _MIN_BORDERED_SIZE:
        return image
    gray = np.asarray(image.convert("L"))
    top, bottom, left, right = map(_measure_top_border, (gray, gray[::-1], gray.T, gray.T[::-1]))
    return image.crop((left, top, image.width - right, image.height - bottom))


def _measure_top_border(gray: PixelArray) -> int:
    """Return the number of rows up to the last intensity step that spans most of the width."""
    height, width = gray.shape
    columns = slice(width // 10, width - width // 10, max(1, width // 48))
    band = gray[: max(3, height // 10) + 2, columns].astype(np.int16)
    steps = band[2:] - band[:-2]
    coverages = np.maximum(
        (steps >= _MIN_BORDER_STEP).mean(axis=1), (steps <= -_MIN_BORDER_STEP).mean(axis=1)
    )
    rows = np.flatnonzero(coverages >= _MIN_BORDER_COVERAGE)
    return int(rows[-1]) + 2 if len(rows) else 0


def _find_extent(profile: IntArray) -> FloatArray:
    """Return the start and end of `profile` as fractions of its length, ignoring low values."""
    if not profile.any():
        return np.array([0.0, 1.0])
    threshold = _MIN_PROFILE_FRACTION * _compute_quantile(profile[profile > 0], 0.75)
    indices = np.flatnonzero(profile >= threshold)
    return np.array([indices[0] / len(profile), (indices[-1] + 1) / len(profile)])


def _compute_quantile(values: FloatArray | IntArray, fraction: float) -> float:
    """Return the nearest-rank quantile. `np.quantile` would double the cost of cropping."""
    return float(np.sort(values)[round(fraction * (len(values) - 1))])
