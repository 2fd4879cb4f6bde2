"""Rotate or scale a stack in physical coordinates, whatever its voxel size."""

import numpy as np
from scipy import ndimage

from pollenlab.array_types import FloatArray
from pollenlab.data import Volume
from pollenlab.descriptors3d.grid import get_voxel_size


def warp_volume(volume: Volume, matrix: FloatArray) -> Volume:
    """Apply the 3 by 3 `matrix` (z, y, x) about the centre. Edge voxels fill exposed regions."""
    voxel_size, center = get_voxel_size(volume), (np.array(volume.voxels.shape) - 1) / 2
    inverse = np.linalg.inv(matrix) * voxel_size / voxel_size[:, None]
    voxels = ndimage.affine_transform(
        volume.voxels, inverse, center - inverse @ center, order=1, mode="nearest"
    )
    return Volume(voxels, volume.spacing)


def create_z_rotation(angle_radians: float) -> FloatArray:
    """Return the matrix of a rotation about the optical axis."""
    cosine, sine = np.cos(angle_radians), np.sin(angle_radians)
    return np.array([[1, 0, 0], [0, cosine, -sine], [0, sine, cosine]])
