"""Simulate the changes that the paper claims robustness to. No model is trained on them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from pollenlab.array_types import FloatArray
from pollenlab.data import Volume
from pollenlab.descriptors3d import create_z_rotation, get_voxel_size, warp_volume

# In units of the stack's longest edge. The disc covers about an eighth of a plane.
_OCCLUSION_OFFSET, _OCCLUSION_RADIUS = 0.3, 0.2
_DIRT_RADIUS_RANGE = (0.02, 0.04)
_DIRT_PARTICLE_COUNT = 10


def _rotate_about_z(stack: Volume, rng: Generator) -> Volume:
    return warp_volume(stack, create_z_rotation(rng.uniform(0, 2 * np.pi)))


def _rotate_in_3d(stack: Volume, rng: Generator) -> Volume:
    return warp_volume(stack, Rotation.random(None, rng).as_matrix())


def _change_scale(stack: Volume, rng: Generator) -> Volume:
    return warp_volume(stack, np.eye(3) * rng.uniform(0.8, 1.2))


def _change_lighting(stack: Volume, rng: Generator) -> Volume:
    """Change the exposure and the gamma, and add an illumination gradient."""
    tone_curve = 255 * rng.uniform(0.6, 1.1) * np.linspace(0, 1, 256) ** rng.uniform(0.7, 1.4)
    _, y, x = _compute_coordinates(stack)
    gradient = 1 + rng.uniform(-0.2, 0.2) * y + rng.uniform(-0.2, 0.2) * x
    voxels = np.clip(tone_curve[stack.voxels] * gradient + 0.5, 0, 255)
    return replace(stack, voxels=voxels.astype(np.uint8))


def _add_occlusion(stack: Volume, rng: Generator) -> Volume:
    """Fill one disc in every plane with the background value."""
    _, y, x = _compute_coordinates(stack)
    angle = rng.uniform(0, 2 * np.pi)
    center_y, center_x = _OCCLUSION_OFFSET * np.sin(angle), _OCCLUSION_OFFSET * np.cos(angle)
    is_occluded = np.hypot(y - center_y, x - center_x) < _OCCLUSION_RADIUS
    return replace(stack, voxels=np.where(is_occluded, _estimate_background(stack), stack.voxels))


def _add_dirt(stack: Volume, rng: Generator) -> Volume:
    """Add spheres of the stack's minimum or maximum value, whichever has more contrast."""
    voxels, (z, y, x) = stack.voxels.copy(), _compute_coordinates(stack)
    background = int(_estimate_background(stack))
    dirt_value = max(
        int(voxels.min()), int(voxels.max()), key=lambda value: abs(value - background)
    )
    for _ in range(_DIRT_PARTICLE_COUNT):
        center_z, center_y, center_x = (rng.choice(axis.ravel()) for axis in (z, y, x))
        squared_disc_radii = rng.uniform(*_DIRT_RADIUS_RANGE) ** 2 - (z - center_z) ** 2
        voxels[(y - center_y) ** 2 + (x - center_x) ** 2 < squared_disc_radii] = dirt_value
    return replace(stack, voxels=voxels)


def _compute_coordinates(stack: Volume) -> tuple[FloatArray, ...]:
    """Return an open grid (z, y, x) about the centre, in units of the stack's longest edge."""
    shape, voxel_size = stack.voxels.shape, get_voxel_size(stack)
    steps = voxel_size / (voxel_size * shape).max()
    axes = [
        (np.arange(length) - (length - 1) / 2) * step
        for length, step in zip(shape, steps, strict=True)
    ]
    return np.ix_(*axes)


def _estimate_background(stack: Volume) -> np.uint8:
    return np.uint8(np.median(stack.voxels[:, [0, -1]]))


PERTURBATIONS: dict[str, Callable[[Volume, Generator], Volume]] = {
    "rotation": _rotate_about_z,
    "rotation_3d": _rotate_in_3d,
    "scale": _change_scale,
    "lighting": _change_lighting,
    "occlusion": _add_occlusion,
    "dirt": _add_dirt,
}
"""By their column names in the robustness table. Each one's index is part of its seed."""


def apply_perturbation(stack: Volume, name: str, grain_id: str) -> Volume:
    """Return a copy of `stack` under the perturbation `name`, seeded by `grain_id`."""
    rng = np.random.default_rng([list(PERTURBATIONS).index(name), int(grain_id, 16)])
    return PERTURBATIONS[name](stack, rng)
