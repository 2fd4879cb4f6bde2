"""Make a network's input from an image: `prepare_grain`, then `transform`.

The field names of the preprocessors are keys in model files.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.serving.preprocessing.grain_crop import crop_to_grain

_GRAY_MEAN, _GRAY_STANDARD_DEVIATION = 128, 50
_MAX_DARK_FIELD_LEVEL = 64
# Pixels beyond this radius are background. The image edge is at 1.
_BACKGROUND_RADIUS = 1.15


@dataclass(frozen=True)
class LetterboxPreprocessor:
    """The Cretan paper's input: the unscaled crop on black, with zero mean and unit variance.

    Attributes:
        size: The width and height of the input, in pixels.
        kind: Identifies the preprocessor in a model file.
    """

    size: int
    kind: Literal["canvas"] = "canvas"

    def prepare_grain(self, image: Image.Image) -> Image.Image:
        """Return `image`, scaled down if it exceeds `size`. It is never cropped."""
        scale = min(1, self.size / max(image.size))
        width, height = (max(1, round(length * scale)) for length in image.size)
        return image.resize((width, height), Image.Resampling.BICUBIC)

    def pad_grain(self, grain: Image.Image) -> Image.Image:
        """Return the prepared `grain`, centred on a black square."""
        padded = Image.new("RGB", (self.size, self.size))
        padded.paste(grain, ((self.size - grain.width) // 2, (self.size - grain.height) // 2))
        return padded

    def transform(self, grain: Image.Image) -> FloatArray:
        """Return the input, of shape (size, size, 3), for a prepared `grain`."""
        pixels = np.asarray(self.pad_grain(grain), np.float32)
        return np.asarray((pixels - pixels.mean()) / (pixels.std() + 1e-6))


@dataclass(frozen=True)
class ImagePreprocessor:
    """Crops an image to its grain, and resizes it to a square.

    Attributes:
        kind: "colour", or "grey" for greyscale at a fixed contrast.
        size: The width and height of the input, in pixels.
    """

    kind: Literal["grey", "colour"]
    size: int

    def prepare_grain(self, image: Image.Image) -> Image.Image:
        """Return `image` cropped to its grain."""
        return crop_to_grain(image)

    def transform(self, grain: Image.Image) -> FloatArray:
        """Return the input, of shape (size, size, 3), for a prepared `grain`."""
        return self.normalize_pixels(self.resize_grain(grain))

    def resize_grain(
        self, grain: Image.Image, box: tuple[float, float, float, float] | None = None
    ) -> FloatArray:
        """Return the pixels that augmentation starts from, of shape (size, size, 1 or 3).

        Args:
            grain: A prepared grain.
            box: The region to resize, as left, top, right and bottom. Default: all of it.
        """
        source = grain.convert("L").convert("F") if self.kind == "grey" else grain
        resized = source.resize((self.size, self.size), Image.Resampling.BICUBIC, box)
        return np.atleast_3d(np.asarray(resized, np.float32))

    def normalize_pixels(self, pixels: FloatArray) -> FloatArray:
        """Return resized `pixels` as three channels from 0 to 255, with grey contrast fixed."""
        if self.kind == "grey":
            gain = _GRAY_STANDARD_DEVIATION / (pixels.std() + 1e-3)
            pixels = (pixels - pixels.mean()) * gain + _GRAY_MEAN
        clipped = np.clip(pixels, 0, 255).astype(np.float32, copy=False)
        return np.broadcast_to(clipped, (self.size, self.size, 3))


@dataclass(frozen=True)
class BrightFieldPreprocessor(ImagePreprocessor):
    """The grey preprocessor, which also inverts a dark-field image to resemble bright field."""

    def resize_grain(
        self, grain: Image.Image, box: tuple[float, float, float, float] | None = None
    ) -> FloatArray:
        """Return the resized pixels, inverted if the corners are dark and the grain is brighter."""
        pixels = super().resize_grain(grain, box)
        background = np.median(pixels[compute_pixel_radii(self.size) > _BACKGROUND_RADIUS])
        is_dark_field = background < _MAX_DARK_FIELD_LEVEL and background < pixels.mean()
        return 255 - pixels if is_dark_field else pixels


def compute_pixel_radii(size: int) -> FloatArray:
    """Return each pixel's distance from the centre of a square image, whose edge is at 1."""
    axis = np.linspace(-1, 1, size, dtype=np.float32)
    return np.asarray(np.hypot(axis, axis[:, None]))
