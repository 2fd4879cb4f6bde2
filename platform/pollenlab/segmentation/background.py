"""Remove the illumination from a reduced field, so that fields can be compared by content."""

import numpy as np
from numpy.polynomial.legendre import legvander2d
from PIL import Image, ImageDraw
from scipy import ndimage

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.data import find_field_stop

_MIN_BRIGHTNESS = 60.0  # grey levels; keeps the noise of a dark field from becoming contrast
_TILES_PER_SIDE = 32


def subtract_background(image: Image.Image) -> FloatArray:
    """Return `image` minus its background, as a fraction of the background's brightness.

    The result has the shape (3, height, width), and is 0 beyond a field stop.
    """
    tiles = image.reduce(max(2, round((image.width * image.height) ** 0.5 / _TILES_PER_SIDE)))
    colors = np.asarray(tiles, np.float32)
    is_in_view, is_illuminated = _find_view(colors, image.size)
    background = _fit_background(colors, is_illuminated)
    brightness = np.maximum(background.mean(axis=2), _MIN_BRIGHTNESS)
    gain = is_in_view / _resize_array(brightness, image.size)
    differences = (
        np.asarray(band) - _resize_array(background[..., channel], image.size)
        for channel, band in enumerate(image.split())
    )
    return np.stack([_smooth_in_place(difference * gain) for difference in differences])


def _find_view(colors: FloatArray, size: tuple[int, int]) -> tuple[BoolArray, BoolArray]:
    """Return the mask of what is inside the field stop, for pixels and for tiles."""
    height, width = colors.shape[:2]
    if (corners := find_field_stop(colors)) is None:
        return np.ones(size[::-1], bool), np.ones((height, width), bool)
    inside = Image.new("L", (width, height))
    ImageDraw.Draw(inside).polygon((corners - 0.5).ravel().tolist(), fill=1)
    # The stop is out of focus, and its shadow is no object.
    depth = ndimage.distance_transform_edt(np.asarray(inside))
    margin = _measure_shadow_width(colors.mean(axis=2), depth)
    return _resize_array(ndimage.gaussian_filter(depth, 1), size) > margin, depth > margin


def _measure_shadow_width(gray: FloatArray, depth: FloatArray) -> int:
    """Return the number of tiles from the stop to where the light no longer rises steeply."""
    rings = np.rint(depth)
    levels = [np.quantile(gray[rings == k], 0.75) for k in range(1, 10) if (rings == k).any()]
    is_steep = np.diff(levels) > 0.025 * max(levels)
    return int(np.argmin([*is_steep, False])) + 1


def _fit_background(colors: FloatArray, is_illuminated: BoolArray) -> FloatArray:
    """Return the colour of the background at each tile."""
    is_smooth = _find_smooth_tiles(colors, is_illuminated)
    # An opaque grain is smooth too, but the slide is the largest smooth region.
    patches, _ = ndimage.label(is_smooth)
    is_background = is_largest = patches == np.bincount(patches.ravel())[1:].argmax() + 1
    y, x = np.meshgrid(
        *(np.linspace(-1, 1, length) for length in is_illuminated.shape), indexing="ij"
    )
    for degree, tolerance in ((1, 0.15), (2, 0.1), (2, 0.06), (4, 0.06), (6, 0.04)):
        orders = np.add.outer(np.arange(degree + 1), np.arange(degree + 1)).ravel()
        terms = legvander2d(y, x, [degree, degree])[..., orders <= degree]
        background_terms = terms[is_background]
        # A small penalty holds the surface level where no slide shows.
        penalty = np.diag(orders[orders <= degree] * 1e-4 * len(background_terms))
        surface = terms @ np.linalg.solve(
            background_terms.T @ background_terms + penalty,
            background_terms.T @ colors[is_background],
        )
        brightness = np.maximum(surface.mean(axis=2), _MIN_BRIGHTNESS)
        is_close = is_smooth & (np.abs(colors - surface).mean(axis=2) < tolerance * brightness)
        is_background = is_close | is_largest
    # No polynomial fits every illumination. The slide is also whatever joins it without a step.
    for sigma in (8, 4, 4, 4):
        residual = colors - surface
        joined, _ = ndimage.label(
            (is_smooth | _find_smooth_tiles(residual, is_illuminated))
            & (np.abs(residual).mean(axis=2) < 0.15 * brightness)
        )
        is_close = (joined > 0) & (np.abs(residual).mean(axis=2) < 0.03 * brightness)
        if is_close.any():
            fraction = np.bincount(joined.ravel(), is_close.ravel()) / (
                np.bincount(joined.ravel()) + 1
            )
            is_background = is_close | (fraction > 0.4)[joined]
        weight = ndimage.gaussian_filter(is_background.astype(np.float32), sigma)[..., None]
        surface = surface + ndimage.gaussian_filter(
            residual * is_background[..., None], (sigma, sigma, 0)
        ) / (weight + 0.03)
    return np.asarray(surface, np.float32)


def _find_smooth_tiles(colors: FloatArray, is_illuminated: BoolArray) -> BoolArray:
    """Return the tiles that differ little from their neighbours."""
    padded = np.pad(colors, ((1, 1), (1, 1), (0, 0)), mode="edge")
    neighbors = [padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:], colors]
    local_range = np.ptp(neighbors, axis=0).mean(axis=2)
    return np.asarray(
        is_illuminated & (local_range <= 2 * np.quantile(local_range[is_illuminated], 0.25) + 1.5)
    )


def _resize_array(values: FloatArray, size: tuple[int, int]) -> FloatArray:
    image = Image.fromarray(values.astype(np.float32))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR))


def _smooth_in_place(values: FloatArray) -> FloatArray:
    """Apply a 3 x 3 binomial filter, in a fifth of the time of SciPy's."""
    for view in (values, values.T):
        pairs = view[1:] + view[:-1]
        view[1:-1] = (pairs[1:] + pairs[:-1]) * 0.25
    return values
