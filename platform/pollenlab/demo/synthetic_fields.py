"""Render the demo's sample as simulated microscope fields."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from pollenlab.array_types import FloatArray
from pollenlab.demo.synthetic_grains import (
    MORPHOLOGIES,
    SAMPLE_COUNTS,
    STAINS,
    draw_grain,
    save_simulated_image,
)

_CELL_SIZE, _COLUMN_COUNT, _ROW_COUNT = 190, 7, 5
_GRAINS_PER_FIELD = 25


def write_sample_fields(directory: Path) -> None:
    """Write fields with the grains of `SAMPLE_COUNTS`, among bubbles, fibres and specks."""
    rng = np.random.default_rng(2)
    names = rng.permutation([name for name, count in SAMPLE_COUNTS.items() for _ in range(count)])
    for number, start in enumerate(range(0, len(names), _GRAINS_PER_FIELD), start=1):
        objects = [
            _compute_transmittance(draw_grain(MORPHOLOGIES[name], STAINS[-1], rng))
            for name in names[start : start + _GRAINS_PER_FIELD]
        ]
        objects += [
            draw(rng)
            for draw in (
                _draw_bubble,
                _draw_fiber,
                _draw_fiber,
                _draw_specks,
                _draw_specks,
                _draw_specks,
            )
        ]
        save_simulated_image(
            _compose_field(objects, rng), directory / f"simulated_field_{number}.png"
        )


def _compose_field(objects: list[FloatArray], rng: np.random.Generator) -> Image.Image:
    y, x = (
        np.linspace(-1, 1, _ROW_COUNT * _CELL_SIZE)[:, None],
        np.linspace(-1, 1, _COLUMN_COUNT * _CELL_SIZE),
    )
    illumination = 232 - 14 * (x - 0.2) ** 2 - 10 * y**2
    light = np.repeat(illumination[..., None], 3, axis=2)
    for transmittance, cell in zip(
        objects, rng.permutation(_ROW_COUNT * _COLUMN_COUNT), strict=False
    ):
        size = len(transmittance)
        top, left = np.multiply(divmod(cell, _COLUMN_COUNT), _CELL_SIZE) + rng.integers(
            0, _CELL_SIZE - size, 2
        )
        light[top : top + size, left : left + size] *= transmittance
    return Image.fromarray(np.clip(light + rng.normal(0, 2, light.shape), 0, 255).astype("u1"))


def _compute_transmittance(grain: Image.Image) -> FloatArray:
    """Return the fraction of light that `grain` transmits, fading to 1 around it."""
    pixels = np.asarray(grain, float)
    radius = np.abs(_create_complex_grid(grain.width)) / (grain.width / 2)
    transmittance = pixels / pixels[radius > 1.1].mean(axis=0)
    return np.asarray(1 + (transmittance - 1) * np.clip((1 - radius) / 0.08, 0, 1)[..., None])


def _create_complex_grid(size: int) -> np.ndarray:
    axis = np.arange(size) - (size - 1) / 2
    return np.asarray(axis + 1j * axis[:, None])


def _convert_mask_to_transmittance(
    mask: np.ndarray, absorbance: tuple[float, float, float]
) -> FloatArray:
    return np.asarray(1 - ndimage.gaussian_filter(mask.astype(float), 1)[..., None] * absorbance)


def _draw_bubble(rng: np.random.Generator) -> FloatArray:
    radius = np.abs(_create_complex_grid(150)) / rng.uniform(35, 65)
    return _convert_mask_to_transmittance((radius > 0.72) & (radius < 1), (0.8, 0.8, 0.8))


def _draw_fiber(rng: np.random.Generator) -> FloatArray:
    coordinates = _create_complex_grid(180) * np.exp(1j * rng.uniform(0, np.pi))
    offsets = coordinates.imag - rng.uniform(-0.003, 0.003) * coordinates.real**2
    return _convert_mask_to_transmittance(
        (np.abs(offsets) < 3.5) & (np.abs(coordinates.real) < 80), (0.35, 0.45, 0.55)
    )


def _draw_specks(rng: np.random.Generator) -> FloatArray:
    centers = rng.uniform(-70, 70, (4, 2)) @ [1, 1j]
    is_inside = np.abs(_create_complex_grid(160)[..., None] - centers) < rng.uniform(2, 6, 4)
    return _convert_mask_to_transmittance(is_inside.any(axis=2), (0.5, 0.6, 0.7))
