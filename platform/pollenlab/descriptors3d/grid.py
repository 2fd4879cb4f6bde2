"""Resample a stack to an isotropic grid, and average it in blocks (section 2)."""

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.data import Volume
from pollenlab.descriptors3d.filters import apply_separable_filter, compute_filter_weights

STEPS_PER_GRAY_LEVEL = 64
"""The fixed-point scale of block means. Rounding them to whole grey levels would create ties."""


def get_voxel_size(volume: Volume) -> FloatArray:
    """Return the voxel size (z, y, x): `volume.spacing`, or else an estimate from the shape.

    The estimate makes the axis with the fewest voxels as long as the next shortest. In practice
    that axis is z, so a stack is assumed to be about as deep as its grain is wide.
    """
    if volume.spacing:
        return np.array(volume.spacing, float)
    shape = np.array(volume.voxels.shape)
    return np.asarray(np.maximum(1, np.median(shape) / shape))


def compute_sampling_points(volume: Volume, grid_size: int, block_size: int) -> IntArray:
    """Return the mean of each block (z, y, x), in grey levels times `STEPS_PER_GRAY_LEVEL`.

    Args:
        volume: The stack.
        grid_size: Voxel count along the longest axis of the isotropic grid.
        block_size: The edge length of a block, in voxels of that grid.
    """
    voxel_size = get_voxel_size(volume)
    steps = (voxel_size * volume.voxels.shape).max() / grid_size / voxel_size
    matrices = []
    for voxel_count, step in zip(volume.voxels.shape, steps, strict=True):
        block_count = max(1, round(voxel_count / (step * block_size)))
        matrices.append(_compute_block_weights(voxel_count, step, block_count, block_size))
    return apply_separable_filter(volume.voxels, matrices, STEPS_PER_GRAY_LEVEL)


def resize_volume(volume: Volume, shape: tuple[int, int, int]) -> IntArray:
    """Resample to `shape`, ignoring proportions. Values are scaled by `STEPS_PER_GRAY_LEVEL`."""
    matrices = [
        _compute_block_weights(source_length, source_length / target_length, target_length, 1)
        for source_length, target_length in zip(volume.voxels.shape, shape, strict=True)
    ]
    return apply_separable_filter(volume.voxels, matrices, STEPS_PER_GRAY_LEVEL)


def _compute_block_weights(
    voxel_count: int, step: float, block_count: int, block_size: int
) -> FloatArray:
    """Return interpolation and block sums as one matrix, so that the fine grid is never stored.

    The grid is centred, because one aligned to a corner would shift when the stack is rotated. A
    box filter as wide as the coarser voxel upsamples linearly and downsamples by averaging.
    """
    grid_length = block_count * block_size
    centers = (np.arange(grid_length) - (grid_length - 1) / 2) * step
    weights = compute_filter_weights(
        centers, voxel_count, lambda offset: np.clip(offset / max(1, step), -0.5, 0.5)
    )
    return np.asarray(weights.reshape(block_count, block_size, voxel_count).sum(axis=1))
