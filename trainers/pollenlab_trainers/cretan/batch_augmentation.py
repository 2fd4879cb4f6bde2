"""The augmentation of Table 1 in Keras operations. Tests compare it with `augmentation.py`."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from keras import ops
from numpy.random import Generator

from pollenlab.array_types import FloatArray, IntArray
from pollenlab_trainers.cretan.settings import CretanSettings
from pollenlab_trainers.tensor_types import Tensor

# imgaug scales contrast about this value, and cuts its Gaussian kernel at this many sigmas.
_CONTRAST_CENTER, _BLUR_RADIUS_SIGMAS = 127.0, 1.65


class AugmentationParameters(NamedTuple):
    """The columns of a parameter vector. The defaults change no pixel.

    Sizes and shifts are in pixels, `angle` is in radians, and -1 flips an axis.
    """

    width: Tensor
    height: Tensor
    sigma: Tensor = 0.0
    contrast: Tensor = 1.0
    brightness: Tensor = 1.0
    angle: Tensor = 0.0
    shift_x: Tensor = 0.0
    shift_y: Tensor = 0.0
    flip_x: Tensor = 1.0
    flip_y: Tensor = 1.0


@dataclass(frozen=True)
class CretanBatchAugmentation:
    """A `BatchAugmentation` that changes each grain's rectangle, and leaves the padding black."""

    settings: CretanSettings

    def sample_parameters(self, grain_size: IntArray, rng: Generator | None) -> FloatArray:
        """Return `AugmentationParameters` as a vector. With no `rng`, they change no pixel."""
        width, height = grain_size.tolist()
        if rng is None:
            return np.array(AugmentationParameters(width, height), np.float32)
        settings = self.settings

        def sample_value(bounds: tuple[float, float], probability: float, default: float) -> float:
            return rng.uniform(*bounds) if rng.random() < probability else default

        parameters = AugmentationParameters(
            width=width,
            height=height,
            sigma=sample_value(settings.blur, settings.blur_chance, 0.0),
            contrast=sample_value(settings.contrast, settings.contrast_chance, 1.0),
            brightness=sample_value(settings.brightness, settings.brightness_chance, 1.0),
            angle=math.radians(rng.uniform(*settings.rotation)),
            shift_x=width * rng.uniform(*settings.shift_x),
            shift_y=height * rng.uniform(*settings.shift_y),
            flip_x=-1.0 if rng.random() < settings.flip_horizontal else 1.0,
            flip_y=-1.0 if rng.random() < settings.flip_vertical else 1.0,
        )
        return np.array(parameters, np.float32)

    def transform_batch(self, images: Tensor, parameters: Tensor) -> Tensor:
        """Augment, then standardise each image as `LetterboxPreprocessor.transform` does."""
        pixels = self.augment_pixels(images, parameters)
        centered = pixels - ops.mean(pixels, axis=(1, 2, 3), keepdims=True)
        variance = ops.mean(ops.square(centered), axis=(1, 2, 3), keepdims=True)
        return centered / (ops.sqrt(variance) + 1e-6)

    def augment_pixels(self, images: Tensor, parameters: Tensor) -> Tensor:
        """Return float32 images (batch, y, x, 3) with values from 0 to 255."""
        columns = AugmentationParameters(
            *ops.unstack(
                parameters[:, :, None, None, None], len(AugmentationParameters._fields), axis=1
            )
        )
        size = images.shape[1]
        axis = np.arange(size, dtype=np.float32)
        # Coordinates have their origin at the grain's centre, which may be half a pixel off the
        # padded image's.
        center_x = ops.floor((size - columns.width) / 2) + (columns.width - 1) / 2
        center_y = ops.floor((size - columns.height) / 2) + (columns.height - 1) / 2
        x, y = axis[None, None, :, None] - center_x, axis[None, :, None, None] - center_y
        mask_x = ops.cast(ops.abs(x) < columns.width / 2, "float32")
        mask_y = ops.cast(ops.abs(y) < columns.height / 2, "float32")

        pixels = ops.cast(images, "float32")
        if self.settings.blur_chance:
            radius = math.ceil(_BLUR_RADIUS_SIGMAS * self.settings.blur[1])
            for index, mask in ((1, mask_y), (2, mask_x)):
                # Dividing by the blurred mask keeps the padding from darkening the grain's edge.
                coverage = ops.maximum(_blur_axis(mask, columns.sigma, radius, index), 1e-6)
                pixels = _blur_axis(pixels, columns.sigma, radius, index) / coverage
        pixels = _CONTRAST_CENTER + columns.contrast * (pixels - _CONTRAST_CENTER)
        pixels = ops.clip(ops.clip(pixels, 0, 255) * columns.brightness, 0, 255) * mask_x * mask_y

        # Invert the flips, the shift and the rotation, to find where each output pixel comes from.
        x, y = x * columns.flip_x - columns.shift_x, y * columns.flip_y - columns.shift_y
        cos, sin = ops.cos(columns.angle), ops.sin(columns.angle)
        source_x, source_y = center_x + cos * x + sin * y, center_y - sin * x + cos * y
        return _sample_bilinear(pixels, source_x, source_y) * mask_x * mask_y


def _blur_axis(values: Tensor, sigma: Tensor, radius: int, axis: int) -> Tensor:
    """Convolve `axis` (1 or 2) with an unnormalised Gaussian, whose `sigma` differs by image."""
    padding = [(radius, radius) if index == axis else (0, 0) for index in range(4)]
    padded, size = ops.pad(values, padding), values.shape[axis]
    total = values
    for offset in (*range(-radius, 0), *range(1, radius + 1)):
        window = slice(radius + offset, radius + offset + size)
        shifted = padded[:, window] if axis == 1 else padded[:, :, window]
        total = total + shifted * ops.exp(-0.5 * offset**2 / (ops.square(sigma) + 1e-6))
    return total


def _sample_bilinear(images: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Interpolate square `images` at coordinates of shape (batch, size, size, 1). Outside is 0.

    `keras.ops.image.affine_transform` is not used, because XLA cannot compile it on TensorFlow.
    """
    size = images.shape[1]
    flat_pixels = ops.reshape(images, (-1, 3))
    first_rows = ops.reshape(ops.arange(ops.shape(images)[0], dtype="int32") * size, (-1, 1, 1))
    total = 0.0
    for row in (ops.floor(y), ops.floor(y) + 1):
        for column in (ops.floor(x), ops.floor(x) + 1):
            clipped_row, clipped_column = ops.clip(row, 0, size - 1), ops.clip(column, 0, size - 1)
            is_inside = ops.logical_and(row == clipped_row, column == clipped_column)
            weight = (1 - ops.abs(y - row)) * (1 - ops.abs(x - column))
            rows = first_rows + ops.cast(clipped_row[..., 0], "int32")
            indices = rows * size + ops.cast(clipped_column[..., 0], "int32")
            total = total + ops.take(flat_pixels, indices, axis=0) * ops.where(
                is_inside, weight, 0.0
            )
    return total
