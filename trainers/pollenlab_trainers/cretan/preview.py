"""Preview the augmentation of the cretan recipe. See `Recipe.preview`."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from pollenlab.recipes import AugmentationPreviews
from pollenlab.serving import LetterboxPreprocessor
from pollenlab_trainers.cretan.augmentation import create_augmenter
from pollenlab_trainers.cretan.settings import CretanSettings
from pollenlab_trainers.preview import create_preview_image


def render_previews(
    grain: Image.Image, settings: CretanSettings, augmentation_count: int, rng: Generator
) -> AugmentationPreviews:
    """Return one row of standardised network inputs, each rescaled to the range 0 to 255."""
    preprocessor, augment_grain = LetterboxPreprocessor(settings.size), create_augmenter(settings)
    prepared = preprocessor.prepare_grain(grain)
    grains = [prepared, *(augment_grain(prepared, rng) for _ in range(augmentation_count))]
    images = [
        create_preview_image(255 * (pixels - pixels.min()) / (np.ptp(pixels) + 1e-6))
        for pixels in map(preprocessor.transform, grains)
    ]
    return {"Padded network input": images}
