"""Pool a stage's output into one vector that is invariant to quarter turns and flips."""

import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy.linalg import block_diag

from pollenlab_trainers.backbones.dinov2 import compute_cell_radii, standardize_tokens
from pollenlab_trainers.tensor_types import Tensor

# Radius ranges, where the image edge is at 1: the centre with the surface pattern, the wall with
# the outline, and the whole image.
_ZONES = ((0.0, 0.5), (0.5, 0.95), (0.0, 2.0))


def pool_stage(
    stage_output: Tensor, wall_only: bool = False, patch_radii: NDArray[np.float64] | None = None
) -> Tensor:
    """Concatenate any class token, the centre's and the wall's mean, and the standard deviation.

    Args:
        stage_output: Tokens (batch, 1 + patch, channel) or square maps (batch, y, x, channel).
        wall_only: Omit the centre's mean and the standard deviation.
        patch_radii: Each patch's distance from the centre, if the patches do not fill a square.

    Returns:
        Features of shape (batch, feature).
    """
    is_map, channel_count = len(stage_output.shape) == 4, stage_output.shape[-1]
    if is_map:
        grid_size = stage_output.shape[1]
        tokens = standardize_tokens(ops.reshape(stage_output, (-1, grid_size**2, channel_count)))
        zone_weights = _compute_zone_weights(compute_cell_radii(grid_size))
        # A 1 by 1 or 2 by 2 map has an empty zone, which the whole map replaces.
        weights = np.where(zone_weights.any(axis=1, keepdims=True), zone_weights, zone_weights[-1])
    else:
        tokens = standardize_tokens(stage_output)
        if patch_radii is None:
            patch_radii = compute_cell_radii(round((stage_output.shape[1] - 1) ** 0.5))
        weights = compute_token_weights(patch_radii)
    # One matrix product selects the class token and averages each zone.
    means = ops.matmul(weights[None], tokens)
    if wall_only:
        selected = [means[:, -2]] if is_map else [means[:, 0], means[:, -2]]
        return ops.concatenate(selected, axis=1)
    centered = tokens - means[:, -1:]
    variance = ops.matmul(weights[None, -1:], centered * centered)
    # A 1 by 1 map has zero variance, where the square root has no gradient.
    deviation = ops.sqrt(variance + 1e-6 if is_map else variance)
    features = ops.concatenate([means[:, :-1], deviation], axis=1)
    return ops.reshape(features, (-1, len(weights) * channel_count))


def compute_token_weights(patch_radii: NDArray[np.float64]) -> NDArray[np.float32]:
    """Return weights (4, 1 + patch) for the class token, the centre, the wall and all patches."""
    return np.asarray(block_diag(1, _compute_zone_weights(patch_radii)), np.float32)


def _compute_zone_weights(radii: NDArray[np.float64]) -> NDArray[np.float32]:
    """Return averaging weights of shape (zone, cell)."""
    masks = np.stack([(radii >= inner) & (radii < outer) for inner, outer in _ZONES])
    return np.asarray(masks / np.maximum(1, masks.sum(axis=1, keepdims=True)), np.float32)
