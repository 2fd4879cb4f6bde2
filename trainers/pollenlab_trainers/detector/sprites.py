"""Cut grains and debris out of their background, as optical densities that paste without seams."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import FloatArray, PixelArray

SPRITE_SIZE = 112
_ANGLE_COUNT, _RADIUS_COUNT = 64, 56
_MAX_BORDER_SHARE = 0.25


@dataclass(frozen=True)
class Sprite:
    """An object without its background.

    Attributes:
        layers: Shape (height, width, 4): the optical density of R, G and B, then the coverage.
        outline: Shape (n, 2): x and y of the object's outline, relative to the array's centre.
    """

    layers: NDArray[np.float16]
    outline: FloatArray

    @cached_property
    def half_size_layers(self) -> FloatArray:
        """`layers` at half the resolution, from which small copies are drawn faster."""
        return np.asarray(cv2.pyrDown(self.layers.astype(np.float32)), np.float32)


def cut_grains(crops: Iterable[PixelArray], is_dark_field: bool = False) -> list[Sprite]:
    """Return the central grain of each RGB crop in which it has a reliable outline."""
    sprites = (_cut_grain(crop, is_dark_field) for crop in crops)
    return [sprite for sprite in sprites if sprite is not None]


def _cut_grain(crop: PixelArray, is_dark_field: bool) -> Sprite | None:
    density = _compute_density(crop, is_dark_field)
    outline = _trace_outline(density)
    mask = np.zeros(density.shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.round(outline).astype(np.int32)], (1,))
    outside = cv2.dilate(mask, np.ones((7, 7), np.uint8)) == 0
    strength = np.abs(density).max(axis=2)
    if outside.sum() < 50 or strength[outside].mean() > 0.3 * strength[mask > 0].mean():
        return None
    if np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() > _MAX_BORDER_SHARE:
        return None
    # The halo of a grain lies just outside its wall, so the density fades beyond the outline.
    distance = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3)
    fade = np.clip(1.2 - distance / 5, 0, 1) * _fade_border(mask.shape, 2)
    coverage = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1)
    layers = np.dstack([density * fade[..., None], coverage]).astype(np.float16)
    return Sprite(layers, outline - (np.array(mask.shape[::-1], np.float32) - 1) / 2)


def cut_debris(crop: PixelArray) -> Sprite:
    """Return the content of an RGB crop, faded to nothing towards its inscribed ellipse."""
    density = _compute_density(crop, is_dark_field=False)
    fade = np.clip((1 - _compute_radii(density.shape)) / 0.2, 0, 1)
    layers = np.dstack([density * fade[..., None], np.zeros_like(fade)]).astype(np.float16)
    corners = np.array([[-1, 0], [0, 1], [1, 0], [0, -1]]) * density.shape[1::-1] * 0.4
    return Sprite(layers, corners.astype(np.float32))


def _compute_radii(shape: tuple[int, ...]) -> FloatArray:
    y, x = np.linspace(-1, 1, shape[0])[:, None], np.linspace(-1, 1, shape[1])
    return np.hypot(x, y).astype(np.float32)


def _fade_border(shape: tuple[int, ...], width: int) -> FloatArray:
    y, x = (np.minimum(np.arange(side), np.arange(side)[::-1]) for side in shape)
    return np.clip(np.minimum(y[:, None], x) / width, 0, 1).astype(np.float32)


def _compute_density(crop: PixelArray, is_dark_field: bool) -> FloatArray:
    """Return the optical density relative to the crop's corners, at `SPRITE_SIZE`."""
    # Many crops have a white outermost row or column.
    crop = crop[1:-2, 1:-2]
    scale = SPRITE_SIZE / max(crop.shape[:2])
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    resized = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=interpolation)
    pixels = (255 - resized if is_dark_field else resized).astype(np.float32) + 4
    background = np.median(pixels[_compute_radii(pixels.shape) > 1.1], axis=0)
    return np.asarray(np.log(background / pixels), np.float32)


def _trace_outline(density: FloatArray) -> FloatArray:
    """Return the closed path round the centre where the contrast to the background ends.

    The path is found by dynamic programming in polar coordinates.
    """
    height, width = density.shape[:2]
    magnitude = np.abs(density).max(axis=2)
    smooth = cv2.GaussianBlur(density, (0, 0), 1)
    gradient = np.hypot(*np.gradient(smooth, axis=(0, 1))).max(axis=2)
    evidence = magnitude + 3 * gradient
    interior_level = np.percentile(evidence[_compute_radii(density.shape) < 0.9], 70)
    background_level = np.median(evidence[_compute_radii(density.shape) > 1.1])
    evidence = np.clip((evidence - background_level) / (interior_level + 1e-3), 0, 1)
    angles = np.linspace(0, 2 * np.pi, _ANGLE_COUNT, endpoint=False)[:, None]
    radii = np.linspace(0.3, 1.3, _RADIUS_COUNT)
    x = ((1 + radii * np.cos(angles)) * (width - 1) / 2).astype(np.float32)
    y = ((1 + radii * np.sin(angles)) * (height - 1) / 2).astype(np.float32)
    polar = cv2.remap(evidence.astype(np.float32), x, y, cv2.INTER_LINEAR)
    # A step down in the evidence scores, and evidence that remains further out is penalised.
    padded = np.pad(polar, ((0, 0), (3, 3)), mode="edge")
    remaining = np.cumsum(polar[:, ::-1], axis=1)[:, ::-1]
    gain = padded[:, :-6] - padded[:, 6:] - 0.08 * remaining
    steps = np.subtract.outer(np.arange(_RADIUS_COUNT), np.arange(_RADIUS_COUNT))
    step_cost = 0.04 * steps**2
    total, choices = np.zeros(_RADIUS_COUNT), []
    # Two turns make the path close on itself; the middle turn's worth of it is kept.
    for angle_gain in np.concatenate([gain, gain]):
        candidates = total - step_cost
        choices.append(candidates.argmax(axis=1))
        total = candidates.max(axis=1) + angle_gain
    path = [int(total.argmax())]
    for choice in choices[:0:-1]:
        path.append(int(choice[path[-1]]))
    half = _ANGLE_COUNT // 2
    indices = np.roll(path[::-1][half : half + _ANGLE_COUNT], half)
    rows = np.arange(_ANGLE_COUNT)
    return np.stack([x[rows, indices], y[rows, indices]], axis=1)
