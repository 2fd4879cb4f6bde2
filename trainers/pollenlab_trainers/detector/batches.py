"""Sample batches of training scenes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab_trainers.detector.artifacts import sample_log_uniform
from pollenlab_trainers.detector.imaging import add_field_stop, change_colors, photograph_scene
from pollenlab_trainers.detector.scene import AnnotatedField, Scene, sample_overview, sample_window
from pollenlab_trainers.detector.synthesis import SpriteLibrary, create_blank_scene, paste_objects
from pollenlab_trainers.detector.targets import encode_targets

# Grain sizes in scene pixels. Inference sees each grain at every pyramid level, so some scenes
# have grains that are too large to be detected at that level.
_SIZE_RANGE = (12, 100)
_OVERSIZE_RANGE = (100, 330)
_OVERSIZE_PROBABILITY = 0.08
_OVERVIEW_PROBABILITY = 0.04


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """The material of the training scenes.

    Attributes:
        field_groups: Real fields, by source.
        group_weights: The relative sampling frequency of each group.
        sprites: Objects to paste.
        blank_probability: The share of scenes with a simulated background.
        paste_probability: The share of the other scenes into which objects are pasted.
        recolor_probability: The share of scenes whose colours are changed.
    """

    field_groups: Sequence[Sequence[AnnotatedField]]
    group_weights: Sequence[float]
    sprites: SpriteLibrary
    blank_probability: float = 0.3
    paste_probability: float = 0.38
    recolor_probability: float = 0.8


def sample_batch(
    data: TrainingData, seed: Sequence[int], batch_size: int
) -> tuple[PixelArray, FloatArray]:
    """Return images and their targets. The same `seed` gives the same batch."""
    rng = np.random.default_rng(seed)
    scenes = [_sample_scene(rng, data) for _ in range(batch_size)]
    images = np.stack([photograph_scene(rng, scene) for scene in scenes])
    return images, np.stack([encode_targets(scene) for scene in scenes])


def _sample_scene(rng: Generator, data: TrainingData) -> Scene:
    size_range = _OVERSIZE_RANGE if rng.random() < _OVERSIZE_PROBABILITY else _SIZE_RANGE
    is_real = bool(data.field_groups) and rng.random() >= data.blank_probability
    if is_real:
        probabilities = np.divide(data.group_weights, sum(data.group_weights))
        fields = data.field_groups[rng.choice(len(probabilities), p=probabilities)]
        if rng.random() < _OVERVIEW_PROBABILITY:
            return sample_overview(rng, fields[int(rng.integers(len(fields)))])
        scene = sample_window(rng, fields[int(rng.integers(len(fields)))], size_range)
    else:
        scene = create_blank_scene(rng)
    if not is_real or rng.random() < data.paste_probability:
        grain_size = sample_log_uniform(rng, *size_range)
        if scene.grains:
            # Grains that are far smaller than the real ones would resemble the field's dust.
            real_size = float(np.ptp(scene.grains[0], axis=0).mean())
            grain_size = float(np.clip(grain_size, 0.45 * real_size, max(12, 3 * real_size)))
        paste_objects(rng, scene, data.sprites, grain_size)
    if rng.random() < data.recolor_probability:
        change_colors(rng, scene)
    if rng.random() < 0.12:
        add_field_stop(rng, scene)
    return scene
