"""Simulated faults of slides, cameras and lamps, on batches in NumPy or inside a Keras step.

Each effect is a function that samples one image's parameter vector on the host, and a function
that applies such vectors, of shape (batch, parameter), to images of shape (batch, y, x, channel).
Cached features depend on the order of the random draws: see `frozen.features`.
"""

from types import ModuleType

import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray
from pollenlab.serving import compute_pixel_radii
from pollenlab_trainers.tensor_types import Tensor

BACKGROUND_PROBABILITY = 0.8
ILLUMINATION_PROBABILITY = 0.6
DUST_PARAMETER_COUNT = 5
# These parameter vectors change no pixel, apart from the contrast stretch of `degrade_images`.
NO_DEGRADATION = (1.0, 0.0, 0.0)
NO_BACKGROUND_CHANGE = (0.0, 0.0, 0.0, 0.0, 2.0, 0.0)
NO_ILLUMINATION_CHANGE = (1.0, 1.0, 1.0, 0.0)

_WHITE_BALANCE_PROBABILITY = 0.7
# Pixels beyond this radius are background. The image edge is at 1.
_BACKGROUND_RADIUS = 1.25
_BLUR_RADIUS_SIGMAS = 4


def get_namespace(array: Tensor) -> ModuleType:
    """Return `numpy` for a NumPy array, and otherwise `keras.ops`, which has the same functions."""
    if isinstance(array, np.ndarray):
        return np
    import keras

    namespace: ModuleType = keras.ops
    return namespace


def split_columns(parameters: Tensor) -> list[Tensor]:
    """Return each column of `parameters` with the shape (batch, 1, 1, 1)."""
    return [parameters[:, index, None, None, None] for index in range(parameters.shape[1])]


def filter_images(images: Tensor, row_weights: Tensor, column_weights: Tensor) -> Tensor:
    """Apply a linear filter to each axis. The weights have the shape (batch, output, input)."""
    ops = get_namespace(images)
    row_filter, column_filter = (
        (weights / ops.sum(weights, axis=2, keepdims=True))[:, None]
        for weights in (row_weights, column_weights)
    )
    planes = ops.matmul(row_filter, ops.transpose(images, (0, 3, 1, 2)))
    return ops.transpose(ops.matmul(planes, ops.swapaxes(column_filter, 2, 3)), (0, 2, 3, 1))


def blur_images(images: Tensor, sigmas: Tensor) -> Tensor:
    """Apply a Gaussian filter with reflected edges. `sigmas` has the shape (batch,), in pixels."""
    ops, size = get_namespace(images), images.shape[1]
    distances, sigmas = np.arange(size + 1, dtype=np.float32), sigmas[:, None]
    gaussian = ops.exp(-0.5 * distances**2 / (sigmas * sigmas + 1e-6))
    kernels = ops.where(_BLUR_RADIUS_SIGMAS * sigmas + 0.5 >= distances, gaussian, 0.0)
    rows, columns = np.indices((size, size), np.int32, sparse=True)
    # The distance to each input pixel, and to its reflection in the nearer edge.
    direct, reflected = abs(rows - columns), size - abs(rows + columns + 1 - size)
    weights = ops.take(kernels, direct, axis=1) + ops.take(kernels, reflected, axis=1)
    return filter_images(images, weights, weights)


def sample_degradation(rng: Generator, size: int, strength: float) -> FloatArray:
    """Return the gamma, the blur's sigma, the noise level, and five values for each dust spot."""
    gamma = np.exp(rng.uniform(-0.3, 0.3) * strength)
    dust = []
    for _ in range(rng.poisson(4 * strength)):
        y, x = rng.uniform(0, size, 2)
        radius = size * 0.004 * 7.5 ** rng.random()  # Log-uniform, from 0.4% to 3% of the size.
        intensity, opacity = rng.uniform(-0.6, 0.4), rng.uniform(0.5, 1)
        dust += [y, x, radius, intensity, opacity]
    sigma, noise_level = size * rng.uniform(0, 0.01) * strength, rng.uniform(0, 0.025) * strength
    return np.array([gamma, sigma, noise_level, *dust], np.float32)


def degrade_images(images: Tensor, parameters: Tensor, noise: Tensor) -> Tensor:
    """Apply a gamma curve, dust spots, defocus and standard normal `noise` to grey `images`."""
    ops, axis = get_namespace(images), np.arange(images.shape[1], dtype=np.float32)
    gamma, sigma, noise_level, *dust = split_columns(parameters)
    gray = images - ops.min(images, axis=(1, 2), keepdims=True)
    gray = ops.power(gray / (ops.max(gray, axis=(1, 2), keepdims=True) + 1e-3), gamma)
    for start in range(0, len(dust), DUST_PARAMETER_COUNT):
        y, x, radius, intensity, opacity = dust[start : start + DUST_PARAMETER_COUNT]
        distances = ops.sqrt(ops.square(y - axis[:, None, None]) + ops.square(x - axis[:, None]))
        gray = gray + ops.clip(radius + 0.5 - distances, 0, 1) * opacity * (intensity - gray)
    return 255 * (blur_images(gray, sigma[:, 0, 0, 0]) + noise_level * noise)


def sample_background(rng: Generator) -> FloatArray:
    """Return an RGB colour, whether to balance white to it, its radius, and a noise level."""
    color = rng.uniform(185, 240) * np.exp(rng.normal(0, 0.05, 3))
    is_balanced = rng.random() < _WHITE_BALANCE_PROBABILITY
    radius, noise_level = rng.uniform(1, _BACKGROUND_RADIUS), rng.uniform(0, 3)
    return np.array([*color, is_balanced, radius, noise_level], np.float32)


def replace_backgrounds(images: Tensor, parameters: Tensor, noise: Tensor) -> Tensor:
    """Randomise the background, which identifies the taxon where each has a single slide."""
    ops, radii = get_namespace(images), compute_pixel_radii(images.shape[1])[..., None]
    color = parameters[:, None, None, :3]
    is_balanced, radius, noise_level = split_columns(parameters[:, 3:])
    corner_indices = np.flatnonzero(radii > _BACKGROUND_RADIUS)
    corners = ops.take(ops.reshape(images, (-1, radii.size, 3)), corner_indices, axis=1)
    original_color = ops.median(corners, axis=1)[:, None, None]
    images = images * ops.where(is_balanced > 0, color / ops.maximum(original_color, 20), 1.0)
    opacity = ops.clip((-radius + radii) / 0.08, 0, 1)
    return images + opacity * (color - images) + noise_level * noise


def sample_illumination(rng: Generator) -> FloatArray:
    """Return the gain of each channel, and the stray light that is added before it."""
    stray_fraction = rng.uniform(0, 0.15)
    warmth = rng.normal(0, 0.08) * np.array([1, 0, -1])
    gains = np.exp(warmth + rng.normal(0, 0.06) + rng.normal(0, 0.025, 3))
    stray_light = rng.uniform(170, 255) * stray_fraction / (1 - stray_fraction)
    return np.array([*gains * (1 - stray_fraction), stray_light], np.float32)


def change_illumination(images: Tensor, parameters: Tensor) -> Tensor:
    """Change the colour temperature and the brightness, and add stray light."""
    return (images + parameters[:, None, None, 3:]) * parameters[:, None, None, :3]
