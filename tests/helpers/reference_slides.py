"""Simulated reference slides, with one slide for each taxon."""

import numpy as np
from PIL import Image

from pollenlab.demo.synthetic_fields import _compute_transmittance
from pollenlab.demo.synthetic_grains import MORPHOLOGIES, STAINS, draw_grain

TAXA = ("simulated spiny", "simulated triangular")
FIELD_COUNT, GRAINS_PER_FIELD = 4, 4
STRAY_FILE_STEM = "S0_3"
"""The field of `TAXA[0]` whose first grain is of `TAXA[1]`."""

_CELL_SIZE, _COLUMN_COUNT, _ROW_COUNT = 190, 3, 2


def write_reference_slides(root):
    rng = np.random.default_rng(0)
    for index, taxon in enumerate(TAXA):
        (root / taxon).mkdir(parents=True)
        for number in range(FIELD_COUNT):
            stem, names = f"S{index}_{number}", [taxon] * GRAINS_PER_FIELD
            if stem == STRAY_FILE_STEM:
                names[0] = TAXA[1]
            _draw_field(names, rng).save(root / taxon / f"{stem}.png", compress_level=1)
    return root


def _draw_field(taxa, rng):
    light = np.full((_ROW_COUNT * _CELL_SIZE, _COLUMN_COUNT * _CELL_SIZE, 3), 230.0)
    for taxon, cell in zip(taxa, rng.permutation(_ROW_COUNT * _COLUMN_COUNT), strict=False):
        grain = _compute_transmittance(draw_grain(MORPHOLOGIES[taxon], STAINS[0], rng))
        offset = rng.integers(0, _CELL_SIZE - len(grain), 2)
        top, left = np.multiply(divmod(cell, _COLUMN_COUNT), _CELL_SIZE) + offset
        light[top : top + len(grain), left : left + len(grain)] *= grain
    return Image.fromarray(np.clip(light + rng.normal(0, 2, light.shape), 0, 255).astype("u1"))
