"""Detect images of pure noise, whose network features resemble those of a textured wall."""

import numpy as np
from PIL import Image

_THUMBNAIL_SIZE = 32
_MIN_NEIGHBOR_CORRELATION = 0.1  # Noise has under 0.05, and real crops at least 0.15.


def is_noise(image: Image.Image) -> bool:
    """Return whether adjacent pixels are uncorrelated in a grey thumbnail, or all are equal."""
    size = max(2, min(_THUMBNAIL_SIZE, *image.size))
    thumbnail = image.convert("L").resize((size, size), Image.Resampling.BOX)
    pixels = np.asarray(thumbnail, float)
    pixels = pixels - pixels.mean()
    covariance = (pixels[1:] * pixels[:-1]).mean() + (pixels[:, 1:] * pixels[:, :-1]).mean()
    return bool(covariance / (2 * pixels.var() + 1e-9) < _MIN_NEIGHBOR_CORRELATION)
