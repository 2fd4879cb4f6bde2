"""Draw confocal-like stacks in known poses. They are simulated, and are no measure of accuracy."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage, spatial, special
from scipy.spatial.transform import Rotation

from pollenlab.array_types import FloatArray
from pollenlab.data import Volume, VoxelSpacing

_CUBE_SIZE_UM = 38.4
_GRAIN_RADIUS_UM = 13.5
_BODY_VOLUME_FRACTION = 0.09  # Equal for all taxa, so that brightness is no feature.


@dataclass(frozen=True)
class Anatomy:
    """The 3D structure of a simulated taxon.

    Attributes:
        length: The ratio of the polar axis to the equatorial diameter.
        spines: The number of spines.
        pores: The number of equatorial pores.
        bodies: The number of bright bodies in the interior.
    """

    length: float = 1.0
    spines: int = 0
    pores: int = 0
    bodies: int = 0


@dataclass(frozen=True)
class Optics:
    """The imaging parameters that the grains of one slide share."""

    gain: float = 200.0
    background: float = 8.0
    noise: float = 3.0
    blur: float = 0.4
    """The lateral sigma of the point spread function, in micrometres. Along z it is doubled."""
    fading: float = 0.2
    """The share of the light that is lost from the first plane to the last."""
    spacing: VoxelSpacing = (1.6, 0.8, 0.8)


SIMULATED_TAXA = {
    "simulated cored": Anatomy(bodies=1),
    "simulated granular": Anatomy(bodies=24),
    "simulated pored": Anatomy(length=0.72, pores=3),
    "simulated spiny": Anatomy(spines=30),
}
"""The first two have the same wall, and differ only inside."""


def draw_stack(
    anatomy: Anatomy, pose: Rotation, optics: Optics, rng: np.random.Generator
) -> Volume:
    """Render one grain, rotated by `pose` about the axes z, y and x, with variation from `rng`."""
    axes = [
        (np.arange(n := round(_CUBE_SIZE_UM / step)) - (n - 1) / 2) * step
        for step in optics.spacing
    ]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    size = _GRAIN_RADIUS_UM * rng.uniform(0.93, 1.07) * np.array([anatomy.length, 1, 1])
    coordinates = pose.apply(grid.reshape(-1, 3), inverse=True) / size + rng.uniform(-0.06, 0.06, 3)
    # Each grain has its own small deformation, and uneven staining.
    coordinates *= 1 + 0.025 * _sample_smooth_noise(coordinates, 2, rng)[:, None]
    density = _compute_wall_density(anatomy, coordinates) + _compute_interior_density(
        anatomy, coordinates, rng
    )
    density = (density * np.exp(0.3 * _sample_smooth_noise(coordinates, 7, rng))).reshape(
        grid.shape[:3]
    )
    blur_sigmas = optics.blur * np.array([2, 1, 1]) / optics.spacing
    depth = np.linspace(1, 1 - optics.fading, len(density))[:, None, None]
    light = optics.background + optics.gain * depth * ndimage.gaussian_filter(density, blur_sigmas)
    # Shot noise is proportional to the square root of the intensity.
    light += optics.noise * np.sqrt(light / 50) * rng.standard_normal(light.shape)
    return Volume(np.clip(light + 0.5, 0, 255).astype(np.uint8), optics.spacing)


def _compute_wall_density(anatomy: Anatomy, coordinates: FloatArray) -> FloatArray:
    radius = np.linalg.norm(coordinates, axis=1)
    directions = coordinates / radius[:, None].clip(1e-9)
    wall = np.exp(-(((radius - 1) / 0.08) ** 2))
    if anatomy.pores:
        angles = 2 * np.pi * np.arange(anatomy.pores) / anatomy.pores
        distances = _compute_nearest_distances(
            np.c_[0 * angles, np.sin(angles), np.cos(angles)], directions
        )
        wall *= special.expit((distances - 0.35) * 25)
    if anatomy.spines:
        distances = _compute_nearest_distances(
            _create_sphere_directions(anatomy.spines), directions
        )
        wall = np.maximum(wall, np.exp(-((distances / 0.11) ** 2) - ((radius - 1.14) / 0.17) ** 4))
    return np.asarray(wall)


def _compute_interior_density(
    anatomy: Anatomy, coordinates: FloatArray, rng: np.random.Generator
) -> FloatArray:
    contents = 0.2 * special.expit((1 - np.linalg.norm(coordinates, axis=1)) * 25)
    if anatomy.bodies:
        size = (_BODY_VOLUME_FRACTION / anatomy.bodies) ** (1 / 3)
        offsets = (0.8 - size) * rng.uniform(0.5, 1, (anatomy.bodies, 1))
        centers = (
            Rotation.random(None, rng).apply(_create_sphere_directions(anatomy.bodies)) * offsets
        )
        contents += 0.6 * special.expit(
            (size - _compute_nearest_distances(centers, coordinates)) * 40
        )
    return np.asarray(contents)


def _sample_smooth_noise(
    coordinates: FloatArray, frequency: float, rng: np.random.Generator
) -> FloatArray:
    """Return smooth noise of unit variance that rotates with the grain."""
    z, y, x = np.ascontiguousarray(coordinates.T, np.float32)
    waves = np.c_[rng.normal(0, frequency, (18, 3)), rng.uniform(0, 2 * np.pi, 18)].tolist()
    return np.asarray(sum(np.sin(a * z + b * y + c * x + phase) for a, b, c, phase in waves) / 3)


def _create_sphere_directions(count: int) -> FloatArray:
    """Return `count` unit vectors on a Fibonacci spiral."""
    height, angle = 1 - (2 * np.arange(count) + 1) / count, 2.39996 * np.arange(count)
    ring = np.sqrt(1 - height**2)
    return np.stack([height, ring * np.sin(angle), ring * np.cos(angle)], axis=1)


def _compute_nearest_distances(points: FloatArray, coordinates: FloatArray) -> FloatArray:
    return np.asarray(spatial.distance.cdist(points, coordinates).min(axis=0))


def write_stacks(
    folder: Path,
    per_slide: int = 4,
    *,
    slides: int = 5,
    taxa: Mapping[str, Anatomy] = SIMULATED_TAXA,
    seed: int = 3,
) -> None:
    """Write simulated ImageJ stacks with their voxel size, `labels.csv` and `poses.csv`.

    A pose is a rotation vector about z, y and x, in radians.

    Args:
        folder: The output directory. It gets one subdirectory for each taxon.
        per_slide: The number of stacks on each slide.
        slides: The number of slides of each taxon.
        taxa: The structure of each taxon, by name.
        seed: The seed of all random variation.
    """
    rng = np.random.default_rng(seed)
    labels: list[tuple[object, ...]] = [("file", "label", "slide")]
    poses: list[tuple[object, ...]] = [("stack", "z", "y", "x")]
    for name, anatomy in taxa.items():
        for slide in range(1, slides + 1):
            optics = Optics(*rng.uniform([150, 4, 2, 0.3, 0.05], [230, 20, 4, 0.5, 0.35]))
            for number in range(per_slide):
                file, pose = f"{name}/slide{slide}_{number}.tif", Rotation.random(None, rng)
                _save_stack(draw_stack(anatomy, pose, optics, rng), optics.spacing, folder / file)
                labels.append((file, name, f"{name} {slide}"))
                poses.append((file, *pose.as_rotvec().round(6)))
    for table, rows in (("labels.csv", labels), ("poses.csv", poses)):
        with (folder / table).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows(rows)


def _save_stack(volume: Volume, spacing: VoxelSpacing, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    description = "Simulated by pollenlab. Not real pollen."
    tifffile.imwrite(
        path,
        volume.voxels,
        imagej=True,
        resolution=(1 / spacing[2], 1 / spacing[1]),
        metadata={"axes": "ZYX", "spacing": spacing[0], "unit": "um", "Info": description},
    )
