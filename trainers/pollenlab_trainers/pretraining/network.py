"""DINOv2 with a trainable low-rank update of each dense layer (LoRA; Hu et al. 2021)."""

from typing import Any

import keras
from keras import layers, ops

from pollenlab.array_types import FloatArray
from pollenlab_trainers.backbones.dinov2 import (
    IMAGENET_MEAN,
    IMAGENET_STD,
    apply_block,
    embed_patches,
    standardize_tokens,
)
from pollenlab_trainers.backbones.dinov2_checkpoint import Checkpoint, LayerWeights
from pollenlab_trainers.backbones.dinov2_update import Factors, compute_row_norms
from pollenlab_trainers.tensor_types import Tensor

_POOLED_STAGES = (8, 10, 12)


class LowRankDense(layers.Layer):  # type: ignore[misc]
    """A frozen dense layer plus the product of two thin matrices, which starts at zero.

    Keras's own LoRA adds that product to the kernel first, so its gradient costs as much as
    training the whole layer.
    """

    def __init__(self, weights: LayerWeights, rank: int) -> None:
        super().__init__()
        output_count, input_count = weights.kernel.shape
        self._row_norms = compute_row_norms(weights)
        self._kernel = self._add_constant(weights.kernel.T)
        self._bias = self._add_constant(weights.bias)
        initializer = keras.initializers.RandomNormal(stddev=input_count**-0.5)
        self._down = self.add_weight(shape=(input_count, rank), initializer=initializer)
        self._up = self.add_weight(shape=(rank, output_count), initializer="zeros")

    def call(self, inputs: Tensor) -> Tensor:
        """Apply the layer to the last axis of `inputs`."""
        rows = ops.reshape(inputs, (-1, inputs.shape[-1]))
        update = ops.matmul(ops.matmul(rows, self._down), self._up * self._row_norms)
        outputs = ops.matmul(rows, self._kernel) + update + self._bias
        return ops.reshape(outputs, (-1, inputs.shape[1], outputs.shape[-1]))

    def get_factors(self) -> Factors:
        """Return the trained update."""
        return self._up.numpy().T, self._down.numpy().T

    def _add_constant(self, array: FloatArray) -> Any:
        variable = self.add_weight(shape=array.shape, initializer="zeros", trainable=False)
        variable.assign(array)
        return variable


def build_encoder(checkpoint: Checkpoint, size: int, token_count: int, rank: int) -> keras.Model:
    """Return a model from grey pixels and token indices to features of shape (batch, feature).

    Args:
        checkpoint: The pretrained weights, which stay frozen.
        size: The width and height of the pixels, which range from 0 to 255.
        token_count: The number of tokens that the blocks see. The first is the class token.
        rank: The rank of each update.
    """
    pixels = keras.Input((size, size, 1))
    token_indices = keras.Input((token_count, 1), dtype="int32")
    tokens = embed_patches((pixels - IMAGENET_MEAN) / IMAGENET_STD, checkpoint)
    tokens = ops.take_along_axis(tokens, token_indices, axis=1)
    pooled = []
    for stage, block in enumerate(checkpoint.blocks, start=1):
        tokens = apply_block(
            tokens,
            block,
            checkpoint.epsilon,
            lambda inputs, weights: LowRankDense(weights, rank)(inputs),
        )
        if stage in _POOLED_STAGES:
            normalized = standardize_tokens(tokens)
            pooled += [normalized[:, 0], ops.mean(normalized[:, 1:], axis=1)]
    encoder = keras.Model([pixels, token_indices], ops.concatenate(pooled, axis=1))
    for layer in encoder.layers:
        layer.trainable = isinstance(layer, LowRankDense)
    return encoder
