"""Compose training scenes: paste grains and debris onto real or simulated backgrounds."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray
from pollenlab_trainers.detector.artifacts import (
    BUBBLE_RADIUS,
    blur_image,
    draw_artifact,
    draw_noise,
    draw_specks,
    sample_log_uniform,
)
from pollenlab_trainers.detector.scene import SCENE_SIZE, UNIT_CIRCLE, Scene
from pollenlab_trainers.detector.sprites import Sprite

_PLACEMENT_ATTEMPTS = 6
_DARK_RIM_PROBABILITY = 0.15
_DEFOCUS_PROBABILITY = 0.22
# The standard deviation of the blur, relative to the grain's size.
_DEFOCUS_RANGE = (0.01, 0.07)
# A darker grain would be a black blob, like soot.
_MAX_MEAN_DENSITY = 1.7
_MAX_HALVING_SCALE = 0.55
# Relative RGB densities of fuchsin, safranin, crystal violet, iodine, no stain and a blue stain.
_STAINS = np.array(
    [(0.4, 1.9, 0.7), (0.2, 1.5, 1.3), (0.9, 1.7, 0.4), (0.5, 0.8, 1.7), (1, 1, 1), (1.6, 1, 0.4)],
    np.float32,
)


@dataclass(frozen=True)
class SpriteLibrary:
    """Objects to paste.

    Attributes:
        grains: The sprites of each taxon.
        debris: Sprites of real objects that are not pollen.
    """

    grains: Sequence[Sequence[Sprite]]
    debris: Sequence[Sprite]


def create_blank_scene(rng: Generator) -> Scene:
    """Return an empty slide under light of a random colour."""
    saturation = rng.choice([0.03, 0.1, 0.25])
    illumination = np.exp(rng.normal(0, saturation, 3))
    illumination *= rng.uniform(0.55, 1.02) / illumination.max()
    texture = draw_noise(rng, SCENE_SIZE, int(rng.integers(2, 14)), 3)
    texture += 2 * texture[..., :1]
    image = illumination.astype(np.float32) * (1 + sample_log_uniform(rng, 0.001, 0.02) * texture)
    return Scene(image, np.ones((SCENE_SIZE, SCENE_SIZE), np.float32))


def paste_objects(rng: Generator, scene: Scene, library: SpriteLibrary, grain_size: float) -> None:
    """Paste grains of about `grain_size` pixels, singly and in clumps, and debris into `scene`."""
    stain = _STAINS[int(rng.integers(len(_STAINS)))] * rng.uniform(0.8, 1.2, 3).astype(np.float32)
    density = np.zeros_like(scene.image)
    if rng.random() < 0.92:
        _paste_grains(rng, scene, density, library, grain_size, stain)
    if rng.random() < 0.8:
        _paste_debris(rng, scene, density, library, grain_size, stain)
    if rng.random() < 0.6:
        density += draw_specks(rng, SCENE_SIZE, grain_size)
    scene.image *= cv2.exp(-density)


def _paste_grains(
    rng: Generator,
    scene: Scene,
    density: FloatArray,
    library: SpriteLibrary,
    grain_size: float,
    stain: FloatArray,
) -> None:
    capacity = min(45, 0.9 * (SCENE_SIZE / grain_size) ** 2 + 1)
    grain_count = round(sample_log_uniform(rng, max(1, capacity / 10), capacity))
    taxon_count = rng.choice([1, 2, 6])
    taxa = rng.integers(len(library.grains), size=taxon_count)
    sizes = grain_size * np.exp(rng.normal(0, 0.35 if taxon_count > 1 else 0, taxon_count))
    contact_probability = float(rng.choice([0, 0.4, 0.9]))
    restain = rng.choice([0, rng.random()])
    gain = sample_log_uniform(rng, 0.5, 1.6) if rng.random() < 0.8 else rng.uniform(1.6, 4)
    has_dark_rim = rng.random(taxon_count) < _DARK_RIM_PROBABILITY
    circles = _fit_circles(scene.grains)
    for index in rng.integers(taxon_count, size=grain_count):
        sprites = library.grains[taxa[index]]
        size = max(7, sizes[index] * rng.uniform(0.88, 1.12))
        center = _find_position(rng, circles, size / 2, contact_probability)
        if center is None:
            continue
        circles = np.vstack([circles, (*center, size / 2)])
        layers, outline = _transform_sprite(rng, sprites[int(rng.integers(len(sprites)))], size)
        if has_dark_rim[index]:
            layers[..., :3] += _draw_rim(rng, layers[..., 3:], size) / gain
        if rng.random() < _DEFOCUS_PROBABILITY:
            layers = blur_image(layers, size * sample_log_uniform(rng, *_DEFOCUS_RANGE))
        grain, coverage = layers[..., :3], layers[..., 3:]
        if restain:
            stained = (
                grain @ np.full((3, 1), 1 / 3, np.float32) + 0.4 * restain * coverage
            ) * stain
            grain = grain + float(restain) * (stained - grain)
        # A high gain makes the grain opaque, and must not overexpose its halo.
        grain = np.maximum(grain, -0.3 / gain)
        opacity = coverage * rng.uniform(0.3, 1)
        max_gain = _MAX_MEAN_DENSITY * 3 * float(coverage.sum()) / max(float(grain.sum()), 1e-3)
        _add_density(density, grain * min(gain * rng.uniform(0.8, 1.25), max_gain), center, opacity)
        scene.grains.append((outline + center).astype(np.float32))


def _draw_rim(rng: Generator, coverage: FloatArray, size: float) -> FloatArray:
    """Return the density of the dark, uneven rim that a thick wall shows in a watery medium."""
    interior = blur_image(coverage, size * rng.uniform(0.04, 0.11))
    rim = coverage * np.clip((0.95 - interior) * 8, 0, 1)
    unevenness = np.clip(1 + 0.5 * draw_noise(rng, len(coverage), 7), 0, 2)
    return np.asarray(rim * unevenness * rng.uniform(0.5, 1.4), np.float32)


def _paste_debris(
    rng: Generator,
    scene: Scene,
    density: FloatArray,
    library: SpriteLibrary,
    grain_size: float,
    stain: FloatArray,
) -> None:
    circles = _fit_circles(scene.grains)
    for _ in range(int(sample_log_uniform(rng, 1, 4 + 400 / grain_size))):
        is_bubble = False
        if library.debris and rng.random() < 0.35:
            sprite = library.debris[int(rng.integers(len(library.debris)))]
            size = np.clip(grain_size * sample_log_uniform(rng, 0.3, 1.5), 6, 120)
            debris = _transform_sprite(rng, sprite, size)[0][..., :3] * rng.uniform(0.5, 1.5)
            if rng.random() < 0.3:
                debris = debris[..., 1:2] * stain
        else:
            debris, is_bubble = draw_artifact(rng, grain_size, stain)
        center = rng.uniform(0, SCENE_SIZE, 2)
        clearances = np.hypot(*(circles[:, :2] - center).T) - 0.8 * circles[:, 2]
        if (clearances > 0.25 * len(debris)).all():
            _add_density(density, debris, center)
            if is_bubble:
                scene.bubbles.append(center + UNIT_CIRCLE * BUBBLE_RADIUS * len(debris) / 2)


def _transform_sprite(rng: Generator, sprite: Sprite, size: float) -> tuple[FloatArray, FloatArray]:
    """Return the layers and outline of `sprite`, rotated, stretched and scaled to `size`."""
    scale = size / float(np.ptp(sprite.outline, axis=0).mean())
    angle, stretch = rng.uniform(0, 2 * np.pi), np.exp(rng.normal(0, 0.06))
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = rotation * (scale * stretch, scale / stretch * rng.choice([-1, 1]))
    outline = sprite.outline @ matrix.T
    array_size = 2 * int(1.15 * np.abs(outline).max()) + 4
    source_center = (np.array(sprite.layers.shape[1::-1]) - 1) / 2
    offset = (array_size - 1) / 2 - matrix @ source_center
    if scale > _MAX_HALVING_SCALE:
        layers = sprite.layers.astype(np.float32)
    else:
        layers, matrix, scale = sprite.half_size_layers, matrix * 2, scale * 2
    while scale <= _MAX_HALVING_SCALE:
        layers, matrix, scale = np.asarray(cv2.pyrDown(layers)), matrix * 2, scale * 2
    warped = cv2.warpAffine(layers, np.column_stack([matrix, offset]), (array_size, array_size))
    return np.asarray(warped, np.float32), outline.astype(np.float32)


def _fit_circles(outlines: list[FloatArray]) -> FloatArray:
    """Return x, y and the mean radius of each outline, as an array of shape (n, 3)."""
    lows = np.array([outline.min(axis=0) for outline in outlines], np.float32).reshape(-1, 2)
    highs = np.array([outline.max(axis=0) for outline in outlines], np.float32).reshape(-1, 2)
    return np.column_stack([(lows + highs) / 2, (highs - lows).mean(axis=1) / 2])


def _find_position(
    rng: Generator, circles: FloatArray, radius: float, contact_probability: float
) -> FloatArray | None:
    """Return a centre at which a grain of `radius` at most slightly overlaps `circles`."""
    centers, radii = circles[:, :2], circles[:, 2]
    min_distances = np.maximum(0.74 * (radius + radii), np.maximum(radius, radii))
    for _ in range(_PLACEMENT_ATTEMPTS):
        center = rng.uniform(-0.5 * radius, SCENE_SIZE + 0.5 * radius, 2)
        if len(centers) and rng.random() < contact_probability:
            index, angle = rng.integers(len(centers)), rng.uniform(0, 2 * np.pi)
            distance = (radius + radii[index]) * rng.uniform(0.75, 1.05)
            center = centers[index] + distance * np.array([np.cos(angle), np.sin(angle)])
        if (np.hypot(*(centers - center).T) >= min_distances).all():
            return np.asarray(np.round(center), np.float32)
    return None


def _add_density(
    density: FloatArray, addition: FloatArray, center: FloatArray, opacity: FloatArray | None = None
) -> None:
    """Add `addition` at `center`. `opacity` hides the corresponding share of what lies below."""
    left, top = (int(value) - len(addition) // 2 for value in center)
    target = density[
        max(0, top) : max(0, top + len(addition)), max(0, left) : max(0, left + len(addition))
    ]
    row, column = max(0, -top), max(0, -left)
    window = np.s_[row : row + target.shape[0], column : column + target.shape[1]]
    if opacity is not None:
        target *= 1 - opacity[window]
    target += addition[window]
