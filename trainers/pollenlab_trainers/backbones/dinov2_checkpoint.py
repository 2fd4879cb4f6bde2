"""Read a Hugging Face checkpoint of DINOv2, with its per-channel gains folded into dense layers."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from pollenlab.array_types import FloatArray

PATCH_SIZE = 14
ATTENTION_HEAD_SIZE = 64

_HIDDEN_SIZES = {"dinov2-small": 384, "dinov2-base": 768}
_BLOCK_COUNT = 12
_NATIVE_GRID_SIZE = 37  # Patches along each axis at 518 px.


class LayerWeights(NamedTuple):
    """A kernel of shape (output, input, ...), and a bias of shape (output,)."""

    kernel: FloatArray
    bias: FloatArray


class BlockWeights(NamedTuple):
    """The dense layers of one block. Its layer norms then need neither gain nor offset."""

    query: LayerWeights
    key: LayerWeights
    value: LayerWeights
    attention_output: LayerWeights
    expansion: LayerWeights
    contraction: LayerWeights


@dataclass(frozen=True)
class Checkpoint:
    """The weights of DINOv2 for one input size.

    Attributes:
        patch_embedding: Its kernel has the shape (channel, RGB, y, x).
        positions: Shape (1 + patch, channel). The first row includes the constant class token.
        blocks: The transformer blocks, in order.
        epsilon: Added to the variance in each layer norm.
    """

    patch_embedding: LayerWeights
    positions: FloatArray
    blocks: list[BlockWeights]
    epsilon: float


def read_published_checkpoint(name: str, weights_path: Path | None, size: int) -> Checkpoint:
    """Return the published weights of the backbone `name`, for inputs of `size` pixels.

    Args:
        name: The backbone's name.
        weights_path: A checkpoint directory, or None for random weights.
        size: The input size, in pixels.

    Raises:
        ValueError: The checkpoint has another hidden size.
    """
    hidden_size = _HIDDEN_SIZES[name]
    if weights_path is None:
        weights, epsilon = _create_random_weights(hidden_size), 1e-6
    else:
        config = json.loads((weights_path / "config.json").read_text(encoding="utf-8"))
        if (stored_size := config.get("hidden_size")) != hidden_size:
            raise ValueError(f"its hidden_size is {stored_size}, not {hidden_size}")
        weights, epsilon = load_file(weights_path / "model.safetensors"), config["layer_norm_eps"]
    return Checkpoint(
        _get_layer(weights, "embeddings.patch_embeddings.projection"),
        _resize_positions(weights, size // PATCH_SIZE),
        [_fold_block(weights, f"encoder.layer.{index}") for index in range(_BLOCK_COUNT)],
        epsilon,
    )


def _get_layer(weights: dict[str, FloatArray], name: str) -> LayerWeights:
    return LayerWeights(weights[f"{name}.weight"], weights[f"{name}.bias"])


def _fold_block(weights: dict[str, FloatArray], block_name: str) -> BlockWeights:
    def fold_norm(name: str, norm_name: str) -> LayerWeights:
        kernel, bias = _get_layer(weights, f"{block_name}.{name}")
        gain, offset = _get_layer(weights, f"{block_name}.{norm_name}")
        return LayerWeights(kernel * gain, bias + kernel @ offset)

    def fold_scale(name: str, scale_name: str) -> LayerWeights:
        kernel, bias = _get_layer(weights, f"{block_name}.{name}")
        gain = weights[f"{block_name}.{scale_name}.lambda1"]
        return LayerWeights(kernel * gain[:, None], bias * gain)

    return BlockWeights(
        query=fold_norm("attention.attention.query", "norm1"),
        key=fold_norm("attention.attention.key", "norm1"),
        value=fold_norm("attention.attention.value", "norm1"),
        attention_output=fold_scale("attention.output.dense", "layer_scale1"),
        expansion=fold_norm("mlp.fc1", "norm2"),
        contraction=fold_scale("mlp.fc2", "layer_scale2"),
    )


def _resize_positions(weights: dict[str, FloatArray], grid_size: int) -> FloatArray:
    stored_positions = weights["embeddings.position_embeddings"][0]
    stored_grid_size = round((len(stored_positions) - 1) ** 0.5)
    stored_grid = stored_positions[1:].reshape(stored_grid_size, stored_grid_size, -1)
    resampling = _compute_bicubic_matrix(stored_grid_size, grid_size)
    resized_grid = np.einsum("ay,bx,yxc->abc", resampling, resampling, stored_grid, optimize=True)
    class_token = stored_positions[:1] + weights["embeddings.cls_token"][0]
    return np.concatenate([class_token, resized_grid.reshape(grid_size**2, -1)])


def _compute_bicubic_matrix(source_size: int, target_size: int) -> FloatArray:
    """Return the reference's bicubic resampling (a = -0.75, no antialiasing) as a matrix.

    Keras and Pillow both use a = -0.5, which changes the features measurably.
    """
    matrix = np.zeros((target_size, source_size), np.float32)
    for row, center in enumerate((np.arange(target_size) + 0.5) * source_size / target_size - 0.5):
        for tap in range(int(np.floor(center)) - 1, int(np.floor(center)) + 3):
            distance = abs(center - tap)
            if distance <= 1:
                weight = (1.25 * distance - 2.25) * distance * distance + 1
            else:
                weight = -0.75 * (((distance - 5) * distance + 8) * distance - 4)
            matrix[row, min(max(tap, 0), source_size - 1)] += weight
    return matrix


def _create_random_weights(hidden_size: int) -> dict[str, FloatArray]:
    """Return an untrained checkpoint. `keras.utils.set_random_seed` seeds it through `random`."""
    rng = np.random.default_rng(random.getrandbits(64))

    def sample_normal(*shape: int) -> FloatArray:
        return rng.standard_normal(shape, np.float32) * np.float32(0.02)

    weights = {
        "embeddings.cls_token": sample_normal(1, 1, hidden_size),
        "embeddings.position_embeddings": sample_normal(1, 1 + _NATIVE_GRID_SIZE**2, hidden_size),
    }
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings.patch_embeddings.projection": (hidden_size, 3, PATCH_SIZE, PATCH_SIZE)
    }
    for block in (f"encoder.layer.{index}" for index in range(_BLOCK_COUNT)):
        for module in ("attention.query", "attention.key", "attention.value", "output.dense"):
            shapes[f"{block}.attention.{module}"] = (hidden_size, hidden_size)
        shapes[f"{block}.mlp.fc1"] = (4 * hidden_size, hidden_size)
        shapes[f"{block}.mlp.fc2"] = (hidden_size, 4 * hidden_size)
        for sublayer in (1, 2):
            shapes[f"{block}.norm{sublayer}"] = (hidden_size,)
            weights[f"{block}.layer_scale{sublayer}.lambda1"] = np.ones(hidden_size, np.float32)
    for name, shape in shapes.items():
        is_gain = len(shape) == 1
        weights[f"{name}.weight"] = np.ones(shape, np.float32) if is_gain else sample_normal(*shape)
        weights[f"{name}.bias"] = np.zeros(shape[0], np.float32)
    return weights
