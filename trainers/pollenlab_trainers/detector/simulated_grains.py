"""Sprites of simulated grains, which need no data set."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from pollenlab.array_types import PixelArray
from pollenlab.demo import MORPHOLOGIES, STAINS, draw_grain
from pollenlab_trainers.detector.sprites import Sprite, cut_grains

_DISC_GROUP_COUNT, _DISC_COUNT = 9, 8
_COPIES_PER_STAIN = 4


def draw_simulated_grains() -> list[list[Sprite]]:
    """Return groups of sprites: schematic discs, and the demo's grains in its stains."""
    rng = np.random.default_rng(0)
    groups = [
        cut_grains(_draw_disc(rng) for _ in range(_DISC_COUNT)) for _ in range(_DISC_GROUP_COUNT)
    ]
    for stains in (STAINS[:2], STAINS[2:]):
        groups.append(
            cut_grains(
                np.asarray(draw_grain(morphology, stain, rng))
                for morphology in MORPHOLOGIES.values()
                for stain in stains * _COPIES_PER_STAIN
            )
        )
    return groups


def _draw_disc(rng: np.random.Generator) -> PixelArray:
    """Return a disc with a darker wall and up to five pores."""
    image = Image.new("RGB", (128, 128), (225, 225, 225))
    draw = ImageDraw.Draw(image)
    transmission = rng.uniform((0.65, 0.4, 0.5), (0.95, 0.85, 0.9))
    body, wall = (
        tuple(int(225 * value**power) for value in transmission) for power in (1, rng.uniform(2, 6))
    )
    draw.circle((64, 64), 52, body, wall, int(rng.integers(4, 9)))
    for angle in np.linspace(0, 2 * np.pi, rng.choice([0, 2, 3, 3, 3, 4, 5]), endpoint=False):
        draw.circle((64 + 26 * np.cos(angle), 64 + 26 * np.sin(angle)), 7, wall)
    return np.asarray(image.filter(ImageFilter.GaussianBlur(rng.uniform(0, 1.2))))
