"""DINOv2 (Oquab et al. 2023) in backend-neutral Keras, loaded from a Hugging Face checkpoint.

keras-hub has this network too, but it needs TensorFlow to load, and at sizes other than the native
518 px its features differ from those of the reference implementation.
"""

from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import NDArray

from pollenlab.array_types import FloatArray
from pollenlab_trainers.backbones.dinov2_checkpoint import (
    ATTENTION_HEAD_SIZE,
    PATCH_SIZE,
    BlockWeights,
    Checkpoint,
    LayerWeights,
)
from pollenlab_trainers.backbones.dinov2_update import read_checkpoint
from pollenlab_trainers.tensor_types import Tensor

IMAGENET_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_STD = 255 * np.array([0.229, 0.224, 0.225], np.float32)


def load_dinov2(
    name: str, weights_path: Path | None, size: int, raw_pixels: bool, corners: bool = True
) -> keras.Model:
    """Return a model from images (batch, size, size, 3) to the tokens after each block.

    Under a mixed precision policy the tokens stay float32, like the position embeddings.

    Args:
        name: The backbone's name.
        weights_path: A checkpoint directory, or None for random weights.
        size: The input size, in pixels.
        raw_pixels: Whether the model normalises RGB values from 0 to 255 itself.
        corners: Whether patches outside the inscribed circle get tokens.

    Raises:
        ValueError: The checkpoint has another hidden size.
    """
    checkpoint = read_checkpoint(name, weights_path, size)
    pixels = keras.Input((size, size, 3), name="pixels")
    normalized = (pixels - IMAGENET_MEAN) / IMAGENET_STD if raw_pixels else pixels
    tokens = embed_patches(normalized, checkpoint)
    if not corners:
        token_indices = np.append(0, 1 + get_circle_patch_indices(size))
        tokens = ops.take(tokens, token_indices.astype(np.int32), axis=1)
    outputs = []
    for block in checkpoint.blocks:
        tokens = apply_block(tokens, block, checkpoint.epsilon)
        outputs.append(tokens)
    return keras.Model(pixels, outputs, name="dinov2")


def compute_cell_radii(grid_size: int) -> NDArray[np.float64]:
    """Return each cell's distance from the centre of a square grid, where an edge is at 1."""
    centers = (np.arange(grid_size) + 0.5) * 2 / grid_size - 1
    return np.hypot(centers[:, None], centers).ravel()


def get_circle_patch_indices(size: int) -> NDArray[np.intp]:
    """Return the patches in the inscribed circle of a `size` px image: about four fifths."""
    return np.flatnonzero(compute_cell_radii(size // PATCH_SIZE) <= 1)


def standardize_tokens(tokens: Tensor, epsilon: float = 1e-6) -> Tensor:
    """Apply layer normalisation without gain, in the form that runtimes fuse into one kernel."""
    if keras.backend.standardize_dtype(tokens.dtype) != "float32":
        tokens = ops.cast(tokens, "float32")  # Squares overflow in half precision.
    centered = tokens - ops.mean(tokens, axis=-1, keepdims=True)
    variance = ops.mean(ops.power(centered, 2.0), axis=-1, keepdims=True)
    return centered / ops.sqrt(variance + epsilon)


def _apply_layer(layer: layers.Layer, inputs: Tensor, *weights: FloatArray) -> Tensor:
    outputs = layer(inputs)
    layer.set_weights(weights)
    return outputs


def _apply_dense(inputs: Tensor, weights: LayerWeights) -> Tensor:
    layer = layers.Dense(len(weights.bias), kernel_initializer="zeros")
    return _apply_layer(layer, inputs, weights.kernel.T, weights.bias)


def embed_patches(pixels: Tensor, checkpoint: Checkpoint) -> Tensor:
    """Return the class token and a token for each patch of the normalised `pixels`."""
    kernel, bias = checkpoint.patch_embedding
    token_count, hidden_size = checkpoint.positions.shape
    layer = layers.Conv2D(hidden_size, PATCH_SIZE, strides=PATCH_SIZE, kernel_initializer="zeros")
    patches = _apply_layer(layer, pixels, kernel.transpose(2, 3, 1, 0), bias)
    tokens = ops.reshape(patches, (-1, token_count - 1, hidden_size))
    return ops.pad(tokens, [[0, 0], [1, 0], [0, 0]]) + checkpoint.positions[None]


def apply_block(
    tokens: Tensor,
    block: BlockWeights,
    epsilon: float,
    apply_dense: Callable[[Tensor, LayerWeights], Tensor] = _apply_dense,
) -> Tensor:
    """Return `tokens` after one block. `apply_dense` is called in the order of `BlockWeights`."""
    token_count, hidden_size = tokens.shape[1:]
    head_shape = -1, token_count, hidden_size // ATTENTION_HEAD_SIZE, ATTENTION_HEAD_SIZE
    normalized = standardize_tokens(tokens, epsilon)
    query, key, value = (
        ops.reshape(apply_dense(normalized, weights), head_shape)
        for weights in (block.query, block.key, block.value)
    )
    attended = ops.dot_product_attention(query, key, value)
    attended = ops.reshape(attended, (-1, token_count, hidden_size))
    tokens = tokens + apply_dense(attended, block.attention_output)
    hidden = apply_dense(standardize_tokens(tokens, epsilon), block.expansion)
    return tokens + apply_dense(ops.gelu(hidden, approximate=False), block.contraction)
