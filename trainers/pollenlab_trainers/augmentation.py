"""Training augmentation that simulates other slides, cameras and illumination.

It shares no code or parameter with the perturbation behind the transfer score. Cached features
depend on the order of the random draws: see `frozen.features`.
"""

import io

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage
from scipy.special import expit

from pollenlab.array_types import FloatArray
from pollenlab.serving import (
    BrightFieldPreprocessor,
    ImagePreprocessor,
    StackPreprocessor,
    compute_pixel_radii,
)
from pollenlab_trainers import pixel_effects

_GRAIN_RADIUS = 0.93


def augment_image(
    grain: Image.Image, preprocessor: ImagePreprocessor, rng: Generator
) -> FloatArray:
    """Return a random network input (y, x, 3) for a `grain` that `preprocessor` has prepared.

    The view of a `BrightFieldPreprocessor` simulates another stain density and condenser. A colour
    view simulates another slide's background and another lamp.
    """
    if isinstance(preprocessor, BrightFieldPreprocessor):
        pixels = _crop_and_rotate(grain, preprocessor, rng, max_crop=0.06)
        pixels = remix_frequency_bands(degrade_pixels(pixels, rng, rng.random()), rng)
    else:
        pixels = _crop_and_rotate(_reduce_resolution(grain, rng), preprocessor, rng, max_crop=0.05)
        pixels = _change_colors(pixels, rng)
    return preprocessor.normalize_pixels(pixels)


def augment_stack(
    planes: list[Image.Image], preprocessor: StackPreprocessor, rng: Generator
) -> FloatArray:
    """Return a random network input (plane, y, x, 3) for the `planes` that `preprocessor` chose.

    Each plane is augmented independently, and pooling over planes averages the differences.
    """
    strength = rng.uniform(0.2, 1)
    augmented_planes = []
    for plane in planes:
        pixels = _crop_and_rotate(plane, preprocessor.plane_preprocessor, rng, max_crop=0.05)
        augmented_planes.append(degrade_pixels(pixels, rng, strength))
    return preprocessor.normalize_pixels(augmented_planes)


def _reduce_resolution(grain: Image.Image, rng: Generator) -> Image.Image:
    """Simulate a lower magnification and JPEG compression."""
    scale = rng.uniform(0.4, 0.95)
    width, height = (max(4, round(length * scale)) for length in grain.size)
    stream = io.BytesIO()
    resized = grain.resize((width, height), Image.Resampling.BICUBIC)
    resized.save(stream, "JPEG", quality=int(rng.integers(70, 98)))
    return Image.open(stream)


def _crop_and_rotate(
    grain: Image.Image, preprocessor: ImagePreprocessor, rng: Generator, max_crop: float
) -> FloatArray:
    """Crop up to the fraction `max_crop` from each edge, then apply a quarter turn and a flip.

    Arbitrary angles reduce accuracy, because they blur the image and need filled corners.
    """
    left, top, right, bottom = rng.uniform(0, max_crop, 4) * rng.random()
    width, height = grain.size
    box = (left * width, top * height, (1 - right) * width, (1 - bottom) * height)
    pixels = np.rot90(preprocessor.resize_grain(grain, box), int(rng.integers(4)))
    return pixels[::-1] if rng.random() < 0.5 else pixels


def degrade_pixels(pixels: FloatArray, rng: Generator, strength: float) -> FloatArray:
    """Apply a gamma curve, dust spots, defocus and sensor noise to a grey image (y, x, 1)."""
    parameters = pixel_effects.sample_degradation(rng, len(pixels), strength)
    noise = rng.standard_normal(pixels.shape, np.float32)
    return np.asarray(pixel_effects.degrade_images(pixels[None], parameters[None], noise)[0])


def remix_frequency_bands(pixels: FloatArray, rng: Generator) -> FloatArray:
    """Keep the detail of a grey image (y, x, 1), and randomise its shading and local contrast.

    Between real preparations, the darkness of the grain and of its contents changes the most.
    """
    gray, size = pixels[..., 0], len(pixels)
    shading = ndimage.gaussian_filter(gray, size * rng.uniform(0.02, 0.08), mode="nearest")
    detail = gray - shading
    energy = ndimage.gaussian_filter(detail**2, size * rng.uniform(0.04, 0.12), mode="nearest")
    local_contrast = np.sqrt(energy)
    detail /= (local_contrast + 0.5 * local_contrast.mean() + 1e-3) ** rng.random()
    disk = expit((_GRAIN_RADIUS - compute_pixel_radii(size)) / 0.03)
    shading_gain, darkening = rng.uniform(-0.3, 1), rng.uniform(-0.45, 1.5) * rng.random()
    bands = ((detail, 1.0), (shading, shading_gain), (disk, -darkening))
    return np.asarray(sum(gain * band / (band.std() + 1e-6) for band, gain in bands))[..., None]


def _change_colors(pixels: FloatArray, rng: Generator) -> FloatArray:
    """Randomise the background and the illumination of a colour image (y, x, 3)."""
    images = pixels[None]
    if rng.random() < pixel_effects.BACKGROUND_PROBABILITY:
        parameters = pixel_effects.sample_background(rng)
        noise = rng.standard_normal(pixels.shape, np.float32)
        images = pixel_effects.replace_backgrounds(images, parameters[None], noise)
    if rng.random() < pixel_effects.ILLUMINATION_PROBABILITY:
        parameters = pixel_effects.sample_illumination(rng)
        images = pixel_effects.change_illumination(images, parameters[None])
    return np.asarray(images[0])
