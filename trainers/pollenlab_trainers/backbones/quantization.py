"""Dense layers with 8-bit inputs and 7-bit weights, as OpenVINO operations.

Each is a 1 by 1 convolution, because without VNNI instructions OpenVINO's int8 matrix product is
no faster than its float32 one.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import openvino
import openvino.opset13 as ops
from numpy.typing import ArrayLike

from pollenlab.array_types import FloatArray
from pollenlab_trainers.backbones.dinov2_checkpoint import LayerWeights

type Node = Any
type DenseBuilder = Callable[[Node, Sequence[LayerWeights]], list[Node]]
"""Applies each layer to one input of shape (batch, channel, 1, token)."""
type GraphBuilder = Callable[[DenseBuilder], tuple[Node, Node]]
"""Returns a graph's parameter and output. It must add the same layers in each call."""

_MAX_ACTIVATION = 255
# AVX2 adds two products in 16 bits. With this limit the sum cannot saturate, so it is exact.
_MAX_WEIGHT = 63
# How much of the channels' unequal ranges moves into the weights (SmoothQuant, Xiao et al. 2023).
_SMOOTHING_EXPONENT = 0.35
_RANGE_HEADROOM = 1.15
_CALIBRATION_BATCH_SIZE = 4


class _ChannelStatistics(NamedTuple):
    minimum: FloatArray
    maximum: FloatArray
    mean: FloatArray


def build_quantized_model(build_graph: GraphBuilder, calibration_inputs: FloatArray) -> Any:
    """Return an `openvino.Model` whose activation ranges cover those of `calibration_inputs`."""
    statistics = _measure_activations(build_graph, calibration_inputs)
    parameter, output = build_graph(
        lambda inputs, layers: _apply_quantized_layers(inputs, layers, next(statistics))
    )
    return openvino.Model([output], [parameter])


def create_constant(values: ArrayLike) -> Node:
    """Return `values` as a float32 constant."""
    return ops.constant(np.ascontiguousarray(values, np.float32))


def apply_convolution(inputs: Node, kernel: Node, bias: FloatArray, stride: int = 1) -> Node:
    """Convolve `inputs` of shape (batch, channel, y, x) without padding, and add `bias`."""
    outputs = ops.convolution(inputs, kernel, [stride, stride], [0, 0], [0, 0], [1, 1])
    return ops.add(outputs, _create_channel_constant(bias))


def _create_channel_constant(values: FloatArray) -> Node:
    return create_constant(values[None, :, None, None])


def _measure_activations(
    build_graph: GraphBuilder, calibration_inputs: FloatArray
) -> Iterator[_ChannelStatistics]:
    """Run the graph in float32, and yield the statistics of each dense input in order."""
    probes: list[Node] = []

    def apply_float_layers(inputs: Node, layers: Sequence[LayerWeights]) -> list[Node]:
        reductions = ops.reduce_min, ops.reduce_max, ops.reduce_mean
        probes.extend(reduce(inputs, [0, 2, 3]) for reduce in reductions)
        return [
            apply_convolution(inputs, create_constant(kernel[:, :, None, None]), bias)
            for kernel, bias in layers
        ]

    parameter, _ = build_graph(apply_float_layers)
    options = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    model = openvino.Core().compile_model(openvino.Model(probes, [parameter]), "CPU", options)
    batches = np.split(calibration_inputs, len(calibration_inputs) // _CALIBRATION_BATCH_SIZE)
    results = map(np.array, zip(*(model(batch).to_tuple() for batch in batches), strict=True))
    for minima, maxima, means in zip(results, results, results, strict=True):
        yield _ChannelStatistics(minima.min(axis=0), maxima.max(axis=0), means.mean(axis=0))


def _apply_quantized_layers(
    inputs: Node, layers: Sequence[LayerWeights], statistics: _ChannelStatistics
) -> list[Node]:
    """Map each input channel to the integers 0 to 255, and undo that map in the weights."""
    observed_ranges = _RANGE_HEADROOM * (statistics.maximum - statistics.minimum) + 1e-6
    kernel_norms = np.linalg.norm(np.concatenate([layer.kernel for layer in layers]), axis=0) + 1e-9
    ranges = observed_ranges**_SMOOTHING_EXPONENT / kernel_norms ** (1 - _SMOOTHING_EXPONENT)
    ranges *= (observed_ranges / ranges).max()
    lows, steps = (statistics.minimum + statistics.maximum - ranges) / 2, ranges / _MAX_ACTIVATION
    integers = ops.fake_quantize(
        inputs,
        _create_channel_constant(lows),
        _create_channel_constant(lows + ranges),
        create_constant([0]),
        create_constant([_MAX_ACTIVATION]),
        _MAX_ACTIVATION + 1,
    )
    outputs = []
    for kernel, bias in layers:
        scales = np.abs(kernel * steps).max(axis=1, keepdims=True) / _MAX_WEIGHT + 1e-20
        rounded = np.round(kernel * steps / scales)
        # This bias makes the output exact for the mean input.
        mean_output = (rounded * scales) @ ((statistics.mean - lows) / steps)
        corrected_bias = bias + kernel @ statistics.mean - mean_output
        stored_kernel = ops.constant(np.ascontiguousarray(rounded[:, :, None, None], np.int8))
        scaled_kernel = ops.multiply(
            ops.convert(stored_kernel, "f32"), create_constant(scales[:, :, None, None])
        )
        outputs.append(apply_convolution(integers, scaled_kernel, corrected_bias))
    return outputs
