"""The augmentation of the finetune recipe. It runs in the training step, and in NumPy."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.serving import ImagePreprocessor
from pollenlab_trainers import pixel_effects
from pollenlab_trainers.fit.decoded_images import convert_to_pixels
from pollenlab_trainers.tensor_types import Tensor

_POOR_SLIDE_PROBABILITY = 2 / 3
_MAX_DUST_COUNT = 12
_DEGRADATION_LENGTH = (
    len(pixel_effects.NO_DEGRADATION) + _MAX_DUST_COUNT * pixel_effects.DUST_PARAMETER_COUNT
)
# The blur that resembles resampling, in pixels of the coarser grid.
_RESAMPLING_SIGMA = 0.4
# Each image's noise is a window into one table, so that it is the same on every backend.
_NOISE_OFFSET_COUNT = 2**18
# As in `ImagePreprocessor.normalize_pixels`.
_GRAY_MEAN, _GRAY_STANDARD_DEVIATION = 128, 50


class _CommonParameters(NamedTuple):
    """The first columns of a parameter vector. The defaults change no pixel.

    The crop's edges are fractions of the image. An axis whose edges are swapped is flipped.
    """

    top: Tensor = 0.0
    bottom: Tensor = 1.0
    left: Tensor = 0.0
    right: Tensor = 1.0
    is_transposed: Tensor = 0.0
    sigma: Tensor = 0.0
    noise_offset: Tensor = 0.0


@dataclass(frozen=True)
class FinetuneAugmentation:
    """A `BatchAugmentation`: a crop, a quarter turn and a flip, followed by `pixel_effects`.

    A grey view simulates a poor slide or, one time in three, a poor camera. A colour view
    simulates another slide's background and another lamp.

    Attributes:
        preprocessor: The view.
        unaugmented_probability: How often a training image is left as it is.
    """

    preprocessor: ImagePreprocessor
    unaugmented_probability: float = 0.25

    def augment_grain(self, grain: Image.Image, rng: Generator | None) -> FloatArray:
        """Return the network input for a prepared `grain` in NumPy, augmented if `rng` is given."""
        pixels = convert_to_pixels(grain, self.preprocessor)
        parameters = self.sample_parameters(np.array(grain.size), rng)
        return np.asarray(self.transform_batch(pixels[None], parameters[None])[0])

    def sample_parameters(self, grain_size: IntArray, rng: Generator | None) -> FloatArray:
        """Return `_CommonParameters`, followed by the parameters of the view's effects."""
        if rng and rng.random() < self.unaugmented_probability:
            rng = None
        sample_view = self._sample_gray if self.preprocessor.kind == "grey" else self._sample_color
        return np.concatenate(sample_view(grain_size, rng), dtype=np.float32)

    def transform_batch(self, images: Tensor, parameters: Tensor) -> Tensor:
        """Augment, then normalise each image as `ImagePreprocessor.transform` does."""
        ops, common_count = pixel_effects.get_namespace(images), len(_CommonParameters._fields)
        common = _CommonParameters(*(parameters[:, index] for index in range(common_count)))
        effects = parameters[:, common_count:]
        pixels = pixel_effects.blur_images(ops.array(images, "float32"), common.sigma)
        pixels = _crop_and_rotate(pixels, common)
        noise = _get_noise(common.noise_offset, tuple(images.shape[1:]))
        if self.preprocessor.kind == "grey":
            pixels = pixel_effects.degrade_images(pixels, effects, noise)
            pixels = pixels - ops.mean(pixels, axis=(1, 2), keepdims=True)
            gain = _GRAY_STANDARD_DEVIATION / (ops.std(pixels, axis=(1, 2), keepdims=True) + 1e-3)
            pixels = ops.concatenate([pixels * gain + _GRAY_MEAN] * 3, axis=3)
        else:
            background_count = len(pixel_effects.NO_BACKGROUND_CHANGE)
            pixels = pixel_effects.replace_backgrounds(pixels, effects[:, :background_count], noise)
            pixels = pixel_effects.change_illumination(pixels, effects[:, background_count:])
        return ops.clip(pixels, 0, 255)

    def _sample_gray(self, grain_size: IntArray, rng: Generator | None) -> list[Tensor]:
        size = self.preprocessor.size
        if rng is None:
            common, degradation = _CommonParameters(), np.array(pixel_effects.NO_DEGRADATION)
        elif rng.random() < _POOR_SLIDE_PROBABILITY:
            common = _sample_common_parameters(rng, max_crop=0.07, sigma=0.0)
            degradation = pixel_effects.sample_degradation(rng, size, strength=1.0)
        else:
            sigma = self._sample_resolution_loss(grain_size, rng)
            common = _sample_common_parameters(rng, max_crop=0.03, sigma=sigma)
            degradation = pixel_effects.sample_degradation(rng, size, strength=0.4)
        # A compiled step needs a fixed number of dust spots. Those of zeros are transparent.
        padding = np.zeros(max(0, _DEGRADATION_LENGTH - len(degradation)))
        return [common, degradation[:_DEGRADATION_LENGTH], padding]

    def _sample_color(self, grain_size: IntArray, rng: Generator | None) -> list[Tensor]:
        background: Tensor = pixel_effects.NO_BACKGROUND_CHANGE
        illumination: Tensor = pixel_effects.NO_ILLUMINATION_CHANGE
        if rng is None:
            return [_CommonParameters(), background, illumination]
        sigma = self._sample_resolution_loss(grain_size, rng)
        common = _sample_common_parameters(rng, max_crop=0.05, sigma=sigma)
        if rng.random() < pixel_effects.BACKGROUND_PROBABILITY:
            background = pixel_effects.sample_background(rng)
        if rng.random() < pixel_effects.ILLUMINATION_PROBABILITY:
            illumination = pixel_effects.sample_illumination(rng)
        return [common, background, illumination]

    def _sample_resolution_loss(self, grain_size: IntArray, rng: Generator) -> float:
        """Return the blur's sigma, in input pixels, that simulates a lower magnification."""
        pixel_width = self.preprocessor.size / grain_size.mean()
        coarser_width = pixel_width / rng.uniform(0.4, 0.95)
        return _RESAMPLING_SIGMA * math.sqrt(coarser_width**2 - pixel_width**2)


def _sample_common_parameters(rng: Generator, max_crop: float, sigma: float) -> _CommonParameters:
    """Crop up to the fraction `max_crop` from each edge, in any of the eight orientations."""
    top, bottom, left, right = rng.uniform(0, max_crop, 4) * rng.random()
    top, bottom = rng.permutation([top, 1 - bottom])
    left, right = rng.permutation([left, 1 - right])
    return _CommonParameters(
        top, bottom, left, right, rng.integers(2), sigma, rng.integers(_NOISE_OFFSET_COUNT)
    )


def _crop_and_rotate(images: Tensor, parameters: _CommonParameters) -> Tensor:
    ops, size = pixel_effects.get_namespace(images), images.shape[1]
    centers = np.arange(size, dtype=np.float32) + 0.5

    def compute_bicubic_weights(start: Tensor, stop: Tensor) -> Tensor:
        sources = size * start[:, None] + (stop - start)[:, None] * centers
        distances = ops.minimum(ops.abs(sources[:, :, None] - centers), 2.0)
        inner = (1.5 * distances - 2.5) * distances * distances + 1
        outer = -0.5 * (((distances - 5) * distances + 8) * distances - 4)
        return ops.where(distances < 1, inner, outer)

    images = pixel_effects.filter_images(
        images,
        compute_bicubic_weights(parameters.top, parameters.bottom),
        compute_bicubic_weights(parameters.left, parameters.right),
    )
    is_transposed = parameters.is_transposed[:, None, None, None] > 0
    return ops.where(is_transposed, ops.swapaxes(images, 1, 2), images)


def _get_noise(offsets: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Return standard normal noise of `shape` for each of `offsets`."""
    ops, value_count = pixel_effects.get_namespace(offsets), math.prod(shape)
    indices = ops.array(offsets, "int32")[:, None] + ops.arange(value_count, dtype="int32")
    table = _create_noise_table(_NOISE_OFFSET_COUNT + value_count)
    return ops.reshape(ops.take(table, indices, axis=0), (-1, *shape))


@functools.cache
def _create_noise_table(value_count: int) -> FloatArray:
    return np.random.default_rng(0).standard_normal(value_count, np.float32)
