"""Draw simulated objects that are not pollen: dust, shards, fibres, bubbles and scale bars."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray

BUBBLE_RADIUS = 0.85
"""A bubble's radius, in half sizes of its array."""

_MAX_SIZE = 200


def sample_log_uniform(rng: Generator, low: float, high: float) -> float:
    """Return a value between `low` and `high` whose logarithm is uniformly distributed."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_noise(rng: Generator, size: int, cell_count: int, channel_count: int = 1) -> FloatArray:
    """Return smooth noise of about unit variance, of shape (size, size, channel_count)."""
    coarse = rng.standard_normal((cell_count, cell_count, channel_count), np.float32)
    noise = cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)
    return np.asarray(noise, np.float32).reshape(size, size, channel_count)


def blur_image(image: FloatArray, sigma: float) -> FloatArray:
    """Return `image` after a Gaussian blur of `sigma` pixels."""
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32).reshape(image.shape)


def draw_artifact(rng: Generator, grain_size: float, stain: FloatArray) -> tuple[FloatArray, bool]:
    """Return a random object's optical density, (size, size, 3), and whether it is a bubble.

    Args:
        rng: The source of randomness.
        grain_size: The typical grain diameter in pixels, which sets the object's size.
        stain: The relative RGB density of the scene's stain, which some debris takes up.
    """
    draw, _, low, high = _ARTIFACTS[rng.choice(len(_ARTIFACTS), p=_PROBABILITIES)]
    size = int(np.clip(grain_size * sample_log_uniform(rng, low, high), 6, _MAX_SIZE))
    color = np.array([1, rng.uniform(1, 1.3), rng.uniform(0.9, 1.9)], np.float32)
    if draw in (_draw_fragment, _draw_fiber, _draw_shard) and rng.random() < 0.35:
        color = stain
    density = blur_image(draw(rng, size), sample_log_uniform(rng, 0.4, 0.8 + size / 40))
    return density.reshape(size, size, 1) * color, draw is _draw_bubble


def draw_specks(rng: Generator, size: int, grain_size: float) -> FloatArray:
    """Return the optical density, of shape (size, size, 1), of fine dust over a whole scene."""
    density: FloatArray = np.zeros((size, size), np.float32)
    count = int(sample_log_uniform(rng, 3, 150))
    max_radius = np.clip(grain_size * rng.uniform(0.03, 0.13), 1.2, 7)
    for x, y, length, ratio, angle, depth in rng.random((count, 6)).tolist():
        axes = 1 + 2 * max_radius * length**2, 1 + 2 * max_radius * length**2 * ratio
        cv2.ellipse(density, ((x * size, y * size), axes, angle * 180), (depth**2 * 1.3,), -1)
    density = blur_image(density, rng.uniform(0.5, 1.2))
    if rng.random() < 0.5:
        density = 1.5 * (density - blur_image(density, 2) * rng.uniform(0.5, 1.2))
    return density[..., None]


def draw_scale_bar(rng: Generator, image: FloatArray) -> None:
    """Draw a scale bar and its label into an RGB `image` of values from 0 to 1."""
    size = len(image)
    x, y = (int(value) for value in rng.integers(0, size, 2))
    font_scale = sample_log_uniform(rng, 0.3, 2)
    length, thickness = int(110 * font_scale), int(1 + font_scale * rng.uniform(0, 8))
    ink = [(0, 0, 0), (0, 0, 0), (255, 255, 255), (255, 0, 0)][rng.integers(4)]
    canvas = (np.clip(image, 0, 1) * 255).astype(np.uint8)
    cv2.rectangle(canvas, (x, y), (x + length, y + thickness), ink, -1)
    label = f"{rng.choice([10, 20, 50, 60, 80, 100, 200, 500])} um"
    stroke = max(1, round(font_scale * rng.uniform(1, 3)))
    font = int(rng.choice([cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_COMPLEX]))
    cv2.putText(canvas, label, (x, y - 4), font, font_scale, ink, stroke, cv2.LINE_AA)
    image[:] = canvas / np.float32(255)


def _compute_radii(rng: Generator, size: int, max_elongation: float = 1.0) -> FloatArray:
    axis = np.linspace(-1, 1, size, dtype=np.float32)
    elongation, angle = rng.uniform(1, max_elongation), rng.uniform(0, np.pi)
    along = axis * float(np.cos(angle)) + axis[:, None] * float(np.sin(angle))
    across = axis * float(np.sin(angle)) - axis[:, None] * float(np.cos(angle))
    return np.asarray(np.hypot(along, across * elongation), np.float32)


def _add_refraction(rng: Generator, mask: FloatArray) -> FloatArray:
    """Return the density of a transparent object: dark and bright fringes along its edge."""
    sigma = rng.uniform(0.7, 1 + len(mask) / 40)
    fringe = blur_image(mask, sigma) - blur_image(mask, 2 * sigma)
    return fringe * rng.uniform(-3, 3) + mask * rng.uniform(-0.1, 0.25)


def _draw_shard(rng: Generator, size: int) -> FloatArray:
    corner_count = int(rng.integers(3, 11))
    angles = (np.arange(corner_count) + rng.uniform(-0.5, 0.5, corner_count)) / corner_count
    radii = rng.uniform(0.25, 1, corner_count) * size * 0.42
    points = radii * np.exp(2j * np.pi * (angles + rng.random())) + size / 2 * (1 + 1j)
    mask = np.zeros((size, size), np.float32)
    cv2.fillPoly(mask, [np.stack([points.real, points.imag], axis=1).astype(np.int32)], (1,))
    if rng.random() < 0.4:
        return _add_refraction(rng, mask)
    return np.asarray(mask * rng.uniform(0.3, 2.5) * (1 + 0.2 * draw_noise(rng, size, 6)[..., 0]))


def _draw_fragment(rng: Generator, size: int) -> FloatArray:
    """Return an amorphous, textured aggregate."""
    radii = _compute_radii(rng, size, 1.8)
    texture = draw_noise(rng, size, int(rng.integers(8, 24)))[..., 0]
    relief = 0.22 * draw_noise(rng, size, int(rng.integers(4, 9)))[..., 0] + 0.1 * texture
    mask = np.clip((0.55 - radii + relief) * rng.uniform(3, 20), 0, 1)
    mask *= np.clip((1 - radii) * 6, 0, 1)
    if rng.random() < 0.3:
        return np.asarray(_add_refraction(rng, mask) + 0.1 * mask * texture)
    return np.asarray(
        mask * sample_log_uniform(rng, 0.15, 2) * (1 + rng.uniform(0.2, 0.7) * texture)
    )


def _draw_fiber(rng: Generator, size: int) -> FloatArray:
    angles = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, rng.uniform(0, 0.3), 20))
    path = np.cumsum(np.stack([np.cos(angles), np.sin(angles)], axis=1), axis=0) * size / 25
    path += size / 2 - (path.max(axis=0) + path.min(axis=0)) / 2
    mask = np.zeros((size, size), np.float32)
    thickness = 1 + int(size * sample_log_uniform(rng, 0.01, 0.13))
    cv2.polylines(mask, [path.astype(np.int32)], False, (1,), thickness)
    if rng.random() < 0.5:
        return _add_refraction(rng, mask)
    return mask * rng.uniform(0.2, 1.5)


def _draw_bubble(rng: Generator, size: int) -> FloatArray:
    """Return an air bubble: a thick, dark, exactly round rim with a clear centre."""
    radii = _compute_radii(rng, size) / BUBBLE_RADIUS
    inner_radius = rng.uniform(0.2, 0.9)
    rim = np.clip((radii - inner_radius) * rng.uniform(4, 30), 0, 1) * (radii < 1)
    return np.asarray(rim * rng.uniform(0.9, 3.5), np.float32)


def _draw_droplet(rng: Generator, size: int) -> FloatArray:
    """Return an oil droplet or a yeast cell: a thin fringe round a featureless interior."""
    mask = (_compute_radii(rng, size, 1.25) < 0.7).astype(np.float32)
    return _add_refraction(rng, mask) * rng.uniform(0.2, 0.8)


def _draw_shadow(rng: Generator, size: int) -> FloatArray:
    """Return the defocused shadow of dust on the sensor, with or without diffraction rings."""
    radii = _compute_radii(rng, size, 1.4)
    shadow = np.exp(-((radii / 0.5) ** rng.uniform(2, 3.5)))
    if rng.random() < 0.4:
        shadow = np.cos(radii * rng.uniform(5, 14) + rng.uniform(0, 6)) * shadow**0.5 * 0.4
    return np.asarray(shadow * np.clip((1 - radii) * 4, 0, 1) * rng.uniform(0.08, 0.7))


# Per kind: the function, its probability, and the range of its size in grain diameters.
_ARTIFACTS: tuple[tuple[Callable[[Generator, int], FloatArray], float, float, float], ...] = (
    (_draw_shard, 0.2, 0.25, 1.6),
    (_draw_fragment, 0.32, 0.3, 3.0),
    (_draw_fiber, 0.12, 1.0, 5.0),
    (_draw_bubble, 0.09, 0.4, 2.5),
    (_draw_droplet, 0.12, 0.2, 0.9),
    (_draw_shadow, 0.15, 0.3, 2.0),
)
_PROBABILITIES = [probability for _, probability, _, _ in _ARTIFACTS]
