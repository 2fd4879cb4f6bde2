"""Preview the augmentation of the frozen and stack recipes. See `Recipe.preview`."""

from numpy.random import Generator
from PIL import Image

from pollenlab.data import Volume
from pollenlab.recipes import AugmentationPreviews
from pollenlab.serving import BrightFieldPreprocessor, ImagePreprocessor, StackPreprocessor
from pollenlab_trainers.augmentation import augment_stack
from pollenlab_trainers.frozen.settings import FrozenSettings, StackSettings
from pollenlab_trainers.preview import create_preview_image, render_view_previews

# Indices into the planes that `StackPreprocessor` selects.
_SHARPEST_WALL_PLANE, _WHOLE_GRAIN_PLANE = 1, -2


def render_image_previews(
    grain: Image.Image, settings: FrozenSettings, augmentation_count: int, rng: Generator
) -> AugmentationPreviews:
    """Return a row for the grey view, and one for the colour view if it is enabled."""
    gray = BrightFieldPreprocessor("grey", settings.size)
    previews = dict(render_view_previews(grain, gray, augmentation_count, rng))
    if settings.colour:
        color = ImagePreprocessor("colour", settings.colour_size)
        previews.update(render_view_previews(grain, color, augmentation_count, rng))
    return previews


def render_stack_previews(
    grain: Volume, settings: StackSettings, augmentation_count: int, rng: Generator
) -> AugmentationPreviews:
    """Return a row for the wall in the sharpest plane, and one for a plane of the whole grain."""
    preprocessor = StackPreprocessor.from_size(settings.size)
    planes = preprocessor.prepare_grain(grain)
    inputs = [preprocessor.transform(planes)]
    inputs += [augment_stack(planes, preprocessor, rng) for _ in range(augmentation_count)]
    plane_indices = {
        "The wall, in the sharpest plane": _SHARPEST_WALL_PLANE,
        "The whole grain, at one of two depths": _WHOLE_GRAIN_PLANE,
    }
    return {
        title: [create_preview_image(pixels[index]) for pixels in inputs]
        for title, index in plane_indices.items()
    }
