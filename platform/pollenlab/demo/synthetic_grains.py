"""Draw pollen-like grains. They are simulated, and say nothing about real accuracy."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin
from scipy import ndimage, spatial

from pollenlab.array_types import FloatArray


@dataclass(frozen=True)
class GrainMorphology:
    """The 2D appearance of a simulated taxon.

    Attributes:
        lobes: The number of lobes of the outline.
        depth: Their amplitude, as a fraction of the radius.
        length: The ratio of length to width.
        spines: The number of spines.
        pores: The number of pores.
        cells: The number of cells of the surface reticulum.
    """

    lobes: int = 0
    depth: float = 0.0
    length: float = 1.0
    spines: int = 0
    pores: int = 0
    cells: int = 0


MORPHOLOGIES = {
    "simulated netted": GrainMorphology(cells=70),
    "simulated oval": GrainMorphology(length=1.45, pores=1),
    "simulated pored": GrainMorphology(pores=9),
    "simulated six-lobed": GrainMorphology(lobes=6, depth=0.045, cells=150),
    "simulated spiny": GrainMorphology(spines=22),
    "simulated triangular": GrainMorphology(lobes=3, depth=0.11),
}
SIMILAR_MORPHOLOGIES = {
    "simulated square": GrainMorphology(lobes=4, depth=0.1, length=1.2),
    "simulated squarish": GrainMorphology(lobes=4, depth=0.07, length=1.2),
}
"""Two further taxa that are hard to distinguish."""
SAMPLE_COUNTS = dict(zip(MORPHOLOGIES, (12, 6, 18, 36, 3, 25), strict=True))
STAINS = ((0.25, 1.0, 0.45), (0.3, 0.6, 1.0), (0.55, 0.95, 0.3), (0.2, 0.9, 0.8))


def draw_grain(
    morphology: GrainMorphology, stain: tuple[float, ...], rng: np.random.Generator
) -> Image.Image:
    """Render one grain. `stain` is the absorbance of red, green and blue."""
    size = int(rng.integers(96, 144))
    axis = np.linspace(-1, 1, size) * rng.uniform(1.25, 1.45)
    rotated = (axis + 1j * axis[:, None]) * np.exp(1j * rng.uniform(0, 2 * np.pi))
    coordinates = rotated.real + 1j * rotated.imag * morphology.length * rng.uniform(0.94, 1.06)
    angle = np.angle(coordinates)
    outline = 1 + morphology.depth * rng.uniform(0.6, 1.3) * np.cos(morphology.lobes * angle)
    if morphology.spines:
        outline += 0.16 * np.maximum(0, np.cos(morphology.spines * angle)) ** 3 - 0.06
    radius = np.abs(coordinates) / outline
    density = (
        0.55
        + 0.6 * np.exp(-(((radius - 0.94) / 0.06) ** 2))
        + _compute_surface_density(morphology, coordinates, rng)
    )
    density *= 1 / (1 + np.exp(np.minimum((radius - 1) * 60, 50)))
    density += 0.25 * ndimage.gaussian_filter(rng.normal(size=density.shape), 2)
    density = ndimage.gaussian_filter(density, rng.uniform(0.4, 1.3))
    light = rng.uniform(215, 240) * np.exp(-density[..., None] * stain)
    return Image.fromarray(np.clip(light + rng.normal(0, 3, light.shape), 0, 255).astype("u1"))


def _compute_surface_density(
    morphology: GrainMorphology, coordinates: np.ndarray, rng: np.random.Generator
) -> FloatArray:
    count = morphology.cells or morphology.pores or 2 * morphology.spines
    if not count:
        return np.zeros(coordinates.shape)
    indices = np.arange(count)
    spiral = 0.85 * np.sqrt((indices + 0.5) / count) * np.exp(2.39996j * indices)
    centers = np.c_[spiral.real, spiral.imag] + rng.normal(0, 0.2 / count**0.5, (count, 2))
    distances, _ = spatial.KDTree(centers).query(
        np.stack([coordinates.real, coordinates.imag], -1), k=2
    )
    nearest, second = distances[..., 0], distances[..., 1]
    if morphology.cells:
        return np.asarray(0.45 * np.exp(-(((second - nearest) / 0.04) ** 2)) - 0.15)
    if morphology.spines:
        return np.asarray(0.5 * np.exp(-((nearest / 0.05) ** 2)))
    ring, hole = np.exp(-(((nearest - 0.13) / 0.04) ** 2)), np.exp(-((nearest / 0.09) ** 2))
    return np.asarray(0.4 * (ring - hole))


def write_reference_dataset(
    directory: Path,
    grains_per_slide: int = 6,
    morphologies: Mapping[str, GrainMorphology] = MORPHOLOGIES,
) -> None:
    """Write a dataset with five slides of each of `morphologies`, and its `labels.csv`."""
    rng, rows = np.random.default_rng(1), [("file", "label", "slide")]
    for name, morphology in morphologies.items():
        for slide in range(1, 6):
            stain = STAINS[rng.integers(len(STAINS) - 1)]
            for number in range(grains_per_slide):
                file = f"{name}/slide{slide}_{number}.png"
                save_simulated_image(draw_grain(morphology, stain, rng), directory / file)
                rows.append((file, name, f"{name} {slide}"))
    with (directory / "labels.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


def save_simulated_image(image: Image.Image, path: Path) -> None:
    """Save `image` as a PNG whose metadata says that it is simulated."""
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Description", "Simulated by pollenlab. Not real pollen.")
    image.save(path, pnginfo=metadata, compress_level=1)
