"""The augmentation of Table 1, on the host with imgaug."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from PIL import Image

from pollenlab.errors import PollenlabError
from pollenlab_trainers.cretan.settings import CretanSettings


def create_augmenter(settings: CretanSettings) -> Callable[[Image.Image, Generator], Image.Image]:
    """Return a thread-safe function that randomly augments one grain image.

    Raises:
        PollenlabError: imgaug cannot be imported.
    """
    try:
        from imgaug import augmenters as iaa
    except ImportError as error:
        raise PollenlabError(
            f"The cretan recipe needs imgaug's OpenCV, which does not load ({error}). On Debian "
            "or Ubuntu: apt-get install libgl1 libglib2.0-0. Or: pip install --force-reinstall "
            "--no-deps opencv-python-headless"
        ) from error

    shift = {"x": settings.shift_x, "y": settings.shift_y}
    steps = (
        (settings.blur_chance, iaa.GaussianBlur, {"sigma": settings.blur}),
        (settings.contrast_chance, iaa.LinearContrast, {"alpha": settings.contrast}),
        (settings.brightness_chance, iaa.Multiply, {"mul": settings.brightness}),
        (1, iaa.Affine, {"rotate": settings.rotation, "translate_percent": shift}),
        (settings.flip_vertical, iaa.Flipud, {"p": 1}),
        (settings.flip_horizontal, iaa.Fliplr, {"p": 1}),
    )

    def augment_grain(grain: Image.Image, rng: Generator) -> Image.Image:
        # Each call creates and seeds its own augmenters, since threads must not share a generator.
        seeds = iter(rng.integers(2**31 - 1, size=len(steps)).tolist())
        pixels = np.array(grain)
        for probability, augmenter_class, arguments in steps:
            if rng.random() < probability:
                pixels = augmenter_class(**arguments, seed=next(seeds))(image=pixels)
        return Image.fromarray(pixels)

    return augment_grain
