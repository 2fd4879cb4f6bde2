"""Rewrite the frozen recipe's file of simulated debris: run this module as a program.

The images are stored because drawing them needs OpenCV, which may not load on a bare server.
"""

import numpy as np
from PIL import Image

from pollenlab.serving import crop_to_grain
from pollenlab_trainers.detector.artifacts import draw_artifact, draw_specks
from pollenlab_trainers.frozen.debris import DEBRIS_COUNT, DEBRIS_PATH

_GRAIN_SIZE = 120
_STAIN_DENSITY = np.array([0.5, 1.5, 0.8], np.float32)
_SPECK_PROBABILITY = 0.3
_BACKGROUND_LEVEL, _NOISE_LEVEL = 220, 1.5


def draw_debris(seed: int) -> Image.Image:
    """Return a crop of one shard, aggregate, fibre, bubble, droplet or shadow."""
    rng = np.random.default_rng(seed)
    density, _ = draw_artifact(rng, _GRAIN_SIZE, _STAIN_DENSITY)
    size = len(density)
    if rng.random() < _SPECK_PROBABILITY:
        density = density + draw_specks(rng, size, size)
    pixels = _BACKGROUND_LEVEL * np.exp(-density) + rng.normal(0, _NOISE_LEVEL, (size, size, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def main() -> None:
    """Write one grey, cropped page for each piece."""
    first, *others = (crop_to_grain(draw_debris(seed).convert("L")) for seed in range(DEBRIS_COUNT))
    first.save(DEBRIS_PATH, save_all=True, append_images=others, compression="tiff_adobe_deflate")


if __name__ == "__main__":
    main()
