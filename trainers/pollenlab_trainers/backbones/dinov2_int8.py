"""DINOv2 and its pooling as an int8 OpenVINO graph, which approximates `build_feature_network`.

Tokens have the shape (batch, channel, 1, token) throughout, so that no convolution needs a
transposition. Every layer that adds to them is centred, which reduces a layer norm to an L2 norm.
"""

from functools import partial
from pathlib import Path

import numpy as np
import openvino
import openvino.opset13 as ops
from scipy import ndimage

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.serving import compute_pixel_radii
from pollenlab_trainers.backbones.catalog import Backbone
from pollenlab_trainers.backbones.dinov2 import (
    IMAGENET_MEAN,
    IMAGENET_STD,
    compute_cell_radii,
    get_circle_patch_indices,
)
from pollenlab_trainers.backbones.dinov2_checkpoint import (
    ATTENTION_HEAD_SIZE,
    PATCH_SIZE,
    BlockWeights,
    Checkpoint,
    LayerWeights,
)
from pollenlab_trainers.backbones.dinov2_update import read_checkpoint
from pollenlab_trainers.backbones.factory import translate_loading_errors
from pollenlab_trainers.backbones.graph_cache import GraphSpec
from pollenlab_trainers.backbones.pooling import compute_token_weights
from pollenlab_trainers.backbones.quantization import (
    DenseBuilder,
    Node,
    apply_convolution,
    build_quantized_model,
    create_constant,
)
from pollenlab_trainers.backbones.weights import BackboneWeights

_CALIBRATION_IMAGE_COUNT = 24


def write_int8_graph(
    backbone: Backbone, weights: BackboneWeights, spec: GraphSpec, graph_path: Path
) -> None:
    """Write the graph of `spec` to `graph_path` (`.xml`), and its weights to a `.bin` file.

    It is calibrated on simulated images, so that one graph serves every dataset.

    Raises:
        PollenlabError: The weights cannot be loaded.
    """
    with translate_loading_errors(backbone, weights):
        checkpoint = read_checkpoint(backbone.name, weights.path, spec.size)
    images = [_draw_calibration_image(spec.size, seed) for seed in range(_CALIBRATION_IMAGE_COUNT)]
    model = build_quantized_model(partial(_build_graph, checkpoint, spec), np.stack(images))
    openvino.save_model(model, graph_path, compress_to_fp16=False)


def _draw_calibration_image(size: int, seed: int) -> FloatArray:
    """Return a textured disc with a rim, as RGB from 0 to 255. An even `seed` makes it grey."""
    rng = np.random.default_rng(seed)

    def draw_texture(min_scale: float, max_scale: float) -> FloatArray:
        sigma = size * rng.uniform(min_scale, max_scale)
        texture = ndimage.gaussian_filter(rng.standard_normal((size, size)), sigma)
        return np.asarray(texture / texture.std())[..., None]

    radii = compute_pixel_radii(size)[..., None] + 0.08 * rng.random() * draw_texture(0.02, 0.1)
    distances = radii - rng.uniform(0.6, 1)
    rim = np.exp(-((distances / rng.uniform(0.02, 0.08)) ** 2))
    interior = rng.uniform(30, 220, 3) + rng.uniform(5, 40) * draw_texture(0.004, 0.04)
    pixels = np.where(distances < 0, interior, rng.uniform(0, 255) + rng.normal(0, 20, 3))
    pixels += rng.uniform(-120, 60) * rim + rng.uniform(0, 5) * draw_texture(0, 0.01)
    if seed % 2 == 0:
        pixels = pixels.mean(axis=2, keepdims=True).repeat(3, axis=2)
    return np.asarray(pixels.clip(0, 255), np.float32)


def _build_graph(
    checkpoint: Checkpoint, spec: GraphSpec, apply_dense: DenseBuilder
) -> tuple[Node, Node]:
    radii = compute_cell_radii(spec.size // PATCH_SIZE)
    is_round = spec.pooling_region == "round"
    patch_indices = get_circle_patch_indices(spec.size) if is_round else np.arange(len(radii))
    pixels = ops.parameter([-1, spec.size, spec.size, 3], np.float32)
    tokens = _embed_patches(pixels, checkpoint, patch_indices)
    pooled = {}
    for stage, block in enumerate(checkpoint.blocks[: max(spec.stages)], start=1):
        tokens = _apply_block(tokens, block, checkpoint.epsilon, apply_dense)
        if stage in spec.stages:
            normalized = _normalize_tokens(tokens, checkpoint.epsilon)
            token_weights = compute_token_weights(radii[patch_indices])
            pooled[stage] = _pool_tokens(normalized, token_weights, spec.pooling_region == "wall")
    features = ops.concat([pooled[stage] for stage in spec.stages], 1)
    return pixels, ops.reshape(features, [0, -1], True)


def _center_outputs(layer: LayerWeights) -> LayerWeights:
    return LayerWeights(layer.kernel - layer.kernel.mean(axis=0), layer.bias - layer.bias.mean())


def _embed_patches(pixels: Node, checkpoint: Checkpoint, patch_indices: IntArray) -> Node:
    centered = ops.subtract(pixels, create_constant(IMAGENET_MEAN))
    channels = ops.transpose(ops.divide(centered, create_constant(IMAGENET_STD)), [0, 3, 1, 2])
    kernel, bias = _center_outputs(checkpoint.patch_embedding)
    grid = apply_convolution(channels, create_constant(kernel), bias, PATCH_SIZE)
    patches = ops.reshape(grid, [0, 0, 1, len(checkpoint.positions) - 1], True)
    tokens = ops.pad(ops.gather(patches, patch_indices, 3), [0, 0, 0, 1], [0, 0, 0, 0], "constant")
    positions = checkpoint.positions[np.append(0, 1 + patch_indices)].T
    return ops.add(tokens, create_constant((positions - positions.mean(axis=0))[None, :, None]))


def _get_token_shape(tokens: Node) -> tuple[int, int]:
    """Return the number of channels and the number of tokens."""
    shape = tokens.get_output_partial_shape(0)
    return shape[1].get_length(), shape[3].get_length()


def _normalize_tokens(tokens: Node, epsilon: float) -> Node:
    """Return the layer norm of centred `tokens`, divided by the root of the channel count."""
    channel_count, _ = _get_token_shape(tokens)
    return ops.normalize_l2(tokens, [1], channel_count * epsilon, "add")


def _apply_block(
    tokens: Node, block: BlockWeights, epsilon: float, apply_dense: DenseBuilder
) -> Node:
    channel_count, token_count = _get_token_shape(tokens)

    def apply_after_norm(inputs: Node, *layers: LayerWeights) -> list[Node]:
        rescaled = [LayerWeights(kernel * channel_count**0.5, bias) for kernel, bias in layers]
        return apply_dense(_normalize_tokens(inputs, epsilon), rescaled)

    scaled_query = LayerWeights(*(array / ATTENTION_HEAD_SIZE**0.5 for array in block.query))
    head_shape = [0, channel_count // ATTENTION_HEAD_SIZE, ATTENTION_HEAD_SIZE, token_count]
    query, key, value = (
        ops.reshape(projected, head_shape, True)
        for projected in apply_after_norm(tokens, scaled_query, block.key, block.value)
    )
    attention = ops.softmax(ops.matmul(query, key, True, False), 3)
    attended = ops.matmul(value, attention, False, True)
    attended = ops.reshape(attended, [0, channel_count, 1, token_count], True)
    tokens = ops.add(*apply_dense(attended, [_center_outputs(block.attention_output)]), tokens)
    hidden = ops.gelu(*apply_after_norm(tokens, block.expansion), "erf")
    return ops.add(*apply_dense(hidden, [_center_outputs(block.contraction)]), tokens)


def _pool_tokens(normalized: Node, token_weights: FloatArray, wall_only: bool) -> Node:
    """Return the features of `pool_stage`, with the shape (batch, statistic, channel)."""
    channel_count, token_count = _get_token_shape(normalized)
    rows = ops.transpose(ops.reshape(normalized, [0, 0, token_count], True), [0, 2, 1])
    rows = ops.multiply(rows, create_constant([channel_count**0.5]))

    def average_rows(values: Node, weight_indices: list[int]) -> Node:
        weights = create_constant(token_weights[weight_indices][None])
        return ops.matmul(weights, values, False, False)

    class_token, center, wall, all_patches = range(len(token_weights))
    if wall_only:
        return average_rows(rows, [class_token, wall])
    centered = ops.subtract(rows, average_rows(rows, [all_patches]))
    deviation = ops.sqrt(average_rows(ops.multiply(centered, centered), [all_patches]))
    return ops.concat([average_rows(rows, [class_token, center, wall]), deviation], 1)
