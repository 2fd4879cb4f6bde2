"""Draw batches of augmented grains, with the targets of the encoder's classification loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pollenlab.array_types import FloatArray, IntArray, PixelArray
from pollenlab.serving import BrightFieldPreprocessor
from pollenlab_trainers.backbones.dinov2 import compute_cell_radii
from pollenlab_trainers.backbones.dinov2_checkpoint import PATCH_SIZE
from pollenlab_trainers.pretraining.augmentation import simulate_preparation

PREPROCESSOR = BrightFieldPreprocessor("grey", 140)

_LABEL_SMOOTHING = 0.1
_CORNER_PATCH_WEIGHT = 0.3


@dataclass(frozen=True)
class GrainSampler:
    """The training grains.

    Attributes:
        images: Shape (grain, y, x), from `PREPROCESSOR.resize_grain`.
        labels: The class index of each grain.
        domains: The index of each grain's kind of preparation and microscope.
        patch_count: The number of random patches that the encoder sees of each grain.
    """

    images: PixelArray
    labels: IntArray
    domains: IntArray
    patch_count: int

    @property
    def class_count(self) -> int:
        """The number of classes."""
        return int(self.labels.max()) + 1

    def draw_batch(self, seed: Sequence[int], batch_size: int) -> tuple[list[Any], FloatArray]:
        """Return the encoder's inputs and the targets. The same `seed` gives the same batch.

        The target is exactly 0 for the classes that a grain's domain lacks, and the loss ignores
        them. Telling domains apart would reward features of the microscope.
        """
        rng = np.random.default_rng(seed)
        indices = rng.integers(len(self.images), size=batch_size)
        labels = self.labels[indices]
        has_class = np.zeros((self.domains.max() + 1, self.class_count), bool)
        has_class[self.domains, self.labels] = True
        is_competitor = has_class[self.domains[indices]]
        targets = _LABEL_SMOOTHING * is_competitor / is_competitor.sum(axis=1, keepdims=True)
        targets[np.arange(batch_size), labels] += 1 - _LABEL_SMOOTHING
        return self.create_inputs(indices, rng), targets.astype(np.float32)

    def create_inputs(self, indices: IntArray, rng: np.random.Generator) -> list[Any]:
        """Return the pixels and the token indices of a random view of each grain of `indices`."""
        views = [simulate_preparation(self.images[index], self.images, rng) for index in indices]
        pixels = np.stack([PREPROCESSOR.normalize_pixels(view)[..., :1] for view in views])
        is_corner = compute_cell_radii(PREPROCESSOR.size // PATCH_SIZE) > 1
        weights = np.where(is_corner, _CORNER_PATCH_WEIGHT, 1)
        tokens = [
            [0, *1 + rng.choice(len(weights), self.patch_count, False, weights / weights.sum())]
            for _ in indices
        ]
        return [pixels, np.array(tokens, np.int32)[..., None]]
