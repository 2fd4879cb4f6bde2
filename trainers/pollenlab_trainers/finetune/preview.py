"""Preview the augmentation of the finetune recipe. See `Recipe.preview`."""

from numpy.random import Generator
from PIL import Image

from pollenlab.recipes import AugmentationPreviews
from pollenlab.serving import ImagePreprocessor
from pollenlab_trainers.finetune.augmentation import FinetuneAugmentation
from pollenlab_trainers.finetune.settings import FinetuneSettings
from pollenlab_trainers.preview import create_preview_image


def render_previews(
    grain: Image.Image, settings: FinetuneSettings, augmentation_count: int, rng: Generator
) -> AugmentationPreviews:
    """Return one row, for the view that `settings` selects."""
    preprocessor = ImagePreprocessor(settings.view, settings.size)
    augmentation = FinetuneAugmentation(preprocessor, unaugmented_probability=0)
    prepared = preprocessor.prepare_grain(grain)
    inputs = [preprocessor.transform(prepared)]
    inputs += [augmentation.augment_grain(prepared, rng) for _ in range(augmentation_count)]
    return {f"{settings.view.capitalize()} view": list(map(create_preview_image, inputs))}
