"""Sample circular patches of a field at any position and angle, and correlate them.

A point is the complex number x + iy, in pixels of the original field. A patch has the shape
(ring, angle), and is NaN where the field does not show it.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image, ImageDraw
from scipy import linalg, ndimage

from pollenlab.array_types import ComplexArray, FloatArray, IntArray, PixelArray
from pollenlab.data import find_field_stop
from pollenlab.segmentation.transform import Transform

RING_COUNT, ANGLE_COUNT = 10, 48
_RING_RADII = (np.arange(RING_COUNT) + 1) / RING_COUNT
POLAR_GRID = np.outer(_RING_RADII, np.exp(2j * np.pi * np.arange(ANGLE_COUNT) / ANGLE_COUNT))
_AREA_WEIGHTS = _RING_RADII[:, None]
_ANGLE_OFFSETS = np.abs(np.fft.fftfreq(ANGLE_COUNT, 1 / 360))
_ANGULAR_SMOOTHING = linalg.circulant(np.exp(-0.5 * (_ANGLE_OFFSETS / 30) ** 2))

_MIN_PATCH_RADIUS = 8  # pixels of the pyramid level that is sampled
_MAX_REDUCED_SIZE = 1600
_THUMBNAIL_SIZE = 96
_STOP_MARGIN = 2  # thumbnail pixels; a field stop is out of focus


@dataclass(frozen=True, eq=False)
class ReducedField:
    """A grey field, reduced by the power of two `factor`. It is 0 beyond a field stop."""

    pixels: PixelArray
    factor: int

    @classmethod
    def from_image(cls, image: Image.Image, size: tuple[int, int]) -> Self:
        """Reduce `image`, which shows a field whose original width and height are `size`.

        A JPEG that is not loaded yet is decoded in grey and at a reduced size, in place.
        """
        factor = 2 ** max(0, math.ceil(math.log2(max(size) / _MAX_REDUCED_SIZE)))
        reduced_size = math.ceil(size[0] / factor), math.ceil(size[1] / factor)
        image.draft("L", reduced_size)
        gray = image.convert("L").resize(reduced_size, Image.Resampling.BILINEAR)
        pixels = np.maximum(np.asarray(gray), 1)
        thumbnail = gray.reduce(max(1, max(gray.size) // _THUMBNAIL_SIZE))
        corners = find_field_stop(np.asarray(thumbnail, np.float32)[..., None])
        if corners is not None:
            mask = Image.new("L", thumbnail.size)
            ImageDraw.Draw(mask).polygon((corners - 0.5).ravel().tolist(), fill=1)
            is_lit = ndimage.binary_erosion(mask, iterations=_STOP_MARGIN, border_value=1)
            pixels *= np.asarray(Image.fromarray(is_lit).resize(gray.size))
        return cls(pixels, factor)


class FieldPyramid:
    """A field at successive halvings, so that a patch of any size is sampled without aliasing."""

    def __init__(self, field: ReducedField) -> None:
        self.factor = field.factor
        self._levels: list[FloatArray] = [
            np.where(field.pixels > 0, field.pixels, np.float32(np.nan))
        ]

    def get_level(self, index: int) -> FloatArray:
        """Return the field reduced by `factor * 2**index`."""
        while len(self._levels) <= index:
            self._levels.append(np.asarray(Image.fromarray(self._levels[-1]).reduce(2)))
        return self._levels[index]

    def sample(
        self, centers: ComplexArray, radii: FloatArray, transform: Transform | None = None
    ) -> FloatArray:
        """Return a patch for each circle. `transform` maps the circles into this field."""
        points = centers[:, None, None] + radii[:, None, None] * POLAR_GRID
        if transform:
            points, radii = transform.apply(points), radii * abs(transform.rotation)
        octaves = np.log2(radii / (_MIN_PATCH_RADIUS * self.factor))
        indices: IntArray = np.maximum(octaves + 1e-6, 0).astype(int)
        patches = np.empty(points.shape, np.float32)
        for index in np.unique(indices).tolist():
            scaled = points[indices == index] / (self.factor * 2**index) - (0.5 + 0.5j)
            patches[indices == index] = ndimage.map_coordinates(
                self.get_level(index), [scaled.imag, scaled.real], order=1, cval=np.nan
            )
        return patches


def measure_visibility(patches: FloatArray) -> FloatArray:
    """Return the fraction of each patch that is in view."""
    return np.asarray(np.isfinite(patches).mean(axis=(1, 2)))


def center_patches(patches: FloatArray) -> FloatArray:
    """Return `patches` with a mean of 0, weighted by area, and with 0 in place of NaN."""
    weights = np.isfinite(patches) * _AREA_WEIGHTS[-patches.shape[1] :]
    values = np.where(weights > 0, patches, 0)
    totals = np.maximum(weights.sum(axis=(1, 2), keepdims=True), 1e-9)
    means = (values * weights).sum(axis=(1, 2), keepdims=True) / totals
    return np.asarray((values - means) * np.sqrt(weights))


def extract_texture(patches: FloatArray) -> FloatArray:
    """Return the detail along each ring. The radial profile, which grains share, is removed."""
    is_visible = np.isfinite(patches)
    smooth = np.where(is_visible, patches, 0) @ _ANGULAR_SMOOTHING
    return np.asarray(patches - smooth / np.maximum(is_visible @ _ANGULAR_SMOOTHING, 1e-9))


def mask_jointly(first: FloatArray, second: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return both sets of patches with NaN wherever either has it."""
    is_hidden = np.isnan(first + second)
    return np.where(is_hidden, np.nan, first), np.where(is_hidden, np.nan, second)


def measure_norms(patches: FloatArray) -> FloatArray:
    """Return the Euclidean norm of each patch, which is never 0."""
    return np.asarray(np.sqrt(np.square(patches).sum(axis=(1, 2))) + 1e-3)


def correlate_patches(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the correlation of corresponding patches, over what both show."""
    first, second = map(center_patches, mask_jointly(first, second))
    products = (first * second).sum(axis=(1, 2))
    return np.asarray(products / (measure_norms(first) * measure_norms(second)))


def correlate_textures(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the correlation of the textures of corresponding patches."""
    return correlate_patches(*map(extract_texture, mask_jointly(first, second)))


def correlate_outlines(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the correlation of the radial gradients, which a small shift destroys."""
    return correlate_patches(np.diff(first, axis=1), np.diff(second, axis=1))


def refine_transform(
    first: FieldPyramid,
    second: FieldPyramid,
    transform: Transform,
    centers: ComplexArray,
    radii: FloatArray,
    iteration_count: int = 4,
) -> Transform:
    """Align the patches of `first` with `second`, by inverse compositional Lucas-Kanade steps."""
    pivot, step = complex(centers.mean()), float(radii.min()) / (2 * RING_COUNT)
    template = first.sample(centers, radii)
    dx, dy = (
        (first.sample(centers + offset, radii) - first.sample(centers - offset, radii)) / (2 * step)
        for offset in (step, 1j * step)
    )
    arms = (centers - pivot)[:, None, None] + radii[:, None, None] * POLAR_GRID
    layers = np.stack([dx, dy, arms.real * dy - arms.imag * dx, template])
    for _ in range(iteration_count):
        warped = second.sample(centers, radii, transform)
        is_hidden = np.isnan(warped + layers[2] + template)
        *derivatives, expected, actual = (
            center_patches(np.where(is_hidden, np.nan, layer)) for layer in (*layers, warped)
        )
        norms = measure_norms(expected)[:, None, None]
        errors = actual / measure_norms(actual)[:, None, None] - expected / norms
        jacobian = (np.array(derivatives) / norms).reshape(3, -1)
        x, y, angle = np.linalg.lstsq(jacobian @ jacobian.T, jacobian @ errors.ravel())[0]
        rotation = complex(np.exp(1j * angle))
        update = Transform(rotation, pivot * (1 - rotation) + complex(x, y))
        transform = transform.compose(update.invert())
    return transform
