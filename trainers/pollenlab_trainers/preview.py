"""Helpers for each recipe's `preview` module. None of those imports a training library."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.recipes import AugmentationPreviews
from pollenlab.serving import ImagePreprocessor
from pollenlab_trainers.augmentation import augment_image


def render_view_previews(
    grain: Image.Image, preprocessor: ImagePreprocessor, augmentation_count: int, rng: Generator
) -> AugmentationPreviews:
    """Return one titled row: the network input for `grain`, then its augmented versions."""
    prepared = preprocessor.prepare_grain(grain)
    inputs = [preprocessor.transform(prepared)]
    inputs += [augment_image(prepared, preprocessor, rng) for _ in range(augmentation_count)]
    return {f"{preprocessor.kind.capitalize()} view": list(map(create_preview_image, inputs))}


def create_preview_image(pixels: FloatArray) -> Image.Image:
    """Convert pixels (y, x, 3) from 0 to 255 to an image."""
    return Image.fromarray(pixels.astype(np.uint8))
