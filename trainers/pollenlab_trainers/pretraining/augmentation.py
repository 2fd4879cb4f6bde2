"""Show one grain as another laboratory might prepare, photograph and crop it.

These changes are stronger than those of `pollenlab_trainers.augmentation`: an encoder sees each
grain many times, where a head sees one copy.
"""

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import fft, ndimage
from scipy.special import expit

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab.serving import compute_pixel_radii
from pollenlab_trainers.augmentation import degrade_pixels, remix_frequency_bands

_ROTATION_PROBABILITY = 0.7
_NEIGHBOR_PROBABILITY = 0.15
_CYTOPLASM_PROBABILITY = 0.4
_BACKGROUND_PROBABILITY = 0.4
_REMIX_PROBABILITY = 0.6
_REFRACTION_PROBABILITY = 0.4
_LOW_RESOLUTION_PROBABILITY = 0.4
_CYTOPLASM_RADIUS_RANGE = (0.5, 0.75)  # The image edge is at 1.


def simulate_preparation(image: PixelArray, neighbors: PixelArray, rng: Generator) -> FloatArray:
    """Return a random view of shape (y, x, 1), with an arbitrary brightness and contrast.

    Args:
        image: A square bright-field image of shape (y, x), cropped to its grain.
        neighbors: Images like `image`. One of them may touch the grain.
        rng: The source of all randomness.
    """
    gray = _warp_grain(_standardize_contrast(image), rng)
    radii = compute_pixel_radii(len(gray))
    if rng.random() < _NEIGHBOR_PROBABILITY:
        gray = gray + _shift_to_edge(neighbors[rng.integers(len(neighbors))], rng)
    if rng.random() < _CYTOPLASM_PROBABILITY:
        mask = expit((rng.uniform(*_CYTOPLASM_RADIUS_RANGE) - radii) / 0.06)
        texture = rng.uniform(0, 0.7) * _draw_texture(len(gray), rng) + rng.normal(0, 0.5)
        gray = gray + mask * texture
    if rng.random() < _BACKGROUND_PROBABILITY:
        mask = expit((radii - 1) / 0.05)
        gray = gray + mask * rng.uniform(0, 0.5) * _draw_texture(len(gray), rng)
    if rng.random() < _REMIX_PROBABILITY:
        gray = remix_frequency_bands(gray[..., None], rng)[..., 0]
    if rng.random() < _REFRACTION_PROBABILITY:
        gray = _add_refraction(gray, rng)
    if rng.random() < _LOW_RESOLUTION_PROBABILITY:
        gray = _reduce_resolution(gray, rng)
    return degrade_pixels(gray[..., None].astype(np.float32), rng, rng.random())


def _standardize_contrast(gray: PixelArray) -> FloatArray:
    """Return `gray` with a background of 0 and a standard deviation of 1."""
    corners = gray[compute_pixel_radii(len(gray)) > 1.15]
    return np.asarray((gray - np.median(corners)) / (gray.std() + 1e-3), np.float32)


def _warp_grain(gray: FloatArray, rng: Generator) -> FloatArray:
    """Rotate, flip, stretch and shift the grain, as its pose and a loose or tight crop do."""
    gray = np.rot90(gray[:: rng.choice([-1, 1])], int(rng.integers(4)))
    angle = rng.uniform(-np.pi, np.pi) / 4 * (rng.random() < _ROTATION_PROBABILITY)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = rotation * np.exp(rng.uniform(-0.08, 0.18) + rng.normal(0, 0.04, 2))
    center = np.full(2, (len(gray) - 1) / 2)
    offset = center - matrix @ center + rng.normal(0, 0.02 * len(gray), 2)
    return np.asarray(ndimage.affine_transform(gray, matrix, offset, order=1, mode="grid-constant"))


def _shift_to_edge(neighbor: PixelArray, rng: Generator) -> FloatArray:
    angle, distance = rng.uniform(0, 2 * np.pi), len(neighbor) * rng.uniform(0.8, 1)
    disk = expit((1 - compute_pixel_radii(len(neighbor))) / 0.03)
    shift = distance * np.array([np.sin(angle), np.cos(angle)])
    return np.asarray(ndimage.shift(disk * _standardize_contrast(neighbor), shift, order=0))


def _draw_texture(size: int, rng: Generator) -> FloatArray:
    """Return granules of one random scale, with a standard deviation of 1."""
    sigma = size * 0.007 * 6 ** rng.random()
    texture = ndimage.gaussian_filter(rng.standard_normal((size, size), np.float32), sigma)
    return np.asarray(texture / texture.std())


def _add_refraction(gray: FloatArray, rng: Generator) -> FloatArray:
    """Add the fringes of a transparent grain that is out of focus under a narrow condenser.

    The darkness of the stained grain stands in for its optical thickness. A weak phase object's
    contrast is then that thickness, filtered by the sine of the defocus phase.
    """
    size = len(gray)
    squared_frequencies = (fft.fftfreq(size)[:, None] ** 2 + fft.rfftfreq(size) ** 2) * size**2
    peak_frequency = 6 * 4 ** rng.random()  # Cycles per image.
    phases = np.pi / 2 * squared_frequencies / peak_frequency**2
    transfer = np.sin(phases) * np.exp(-phases / rng.uniform(2, 6))
    fringes = fft.irfft2(fft.rfft2(gray) * transfer, gray.shape)
    gain = rng.choice([-1, 1]) * rng.uniform(0.2, 1.2)
    return np.asarray(gray / gray.std() + gain * fringes / (fringes.std() + 1e-6))


def _reduce_resolution(gray: FloatArray, rng: Generator) -> FloatArray:
    """Simulate a camera that has fewer pixels across the grain, with its noise."""
    size = round(len(gray) * rng.uniform(0.3, 0.8))
    small = Image.fromarray(gray.astype(np.float32)).resize((size, size), Image.Resampling.BICUBIC)
    noise = rng.uniform(0, 0.12) * gray.std() * rng.standard_normal((size, size))
    noisy = Image.fromarray((np.asarray(small) + noise).astype(np.float32))
    return np.asarray(noisy.resize(gray.shape, Image.Resampling.BICUBIC))
