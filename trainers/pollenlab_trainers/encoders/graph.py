"""Wrap an encoder in a graph from one RGB image (NHWC, 0 to 255) to one feature vector."""

import math
from typing import Any

import numpy as np
import openvino
import openvino.opset13 as ops

from pollenlab.errors import PollenlabError
from pollenlab.text import format_names
from pollenlab_trainers.encoders.input_format import InputFormat
from pollenlab_trainers.encoders.reader import format_openvino_error

_PREFERRED_OUTPUT_NAMES = ("last_hidden_state", "image_embeds", "embedding", "features")
_CLASS_SCORE_NAMES = frozenset({"logits", "probabilities"})
_FEATURE_RANKS = (2, 3, 4)
_MIN_FEATURE_COUNT = 2
_VARIANCE_FLOOR = 1e-12
_LUMA_WEIGHTS = (0.299, 0.587, 0.114)


def build_encoder_graph(
    network: Any, input_format: InputFormat, output_name: str, size: int
) -> Any:
    """Return an `openvino.Model` with the input shape (1, `size`, `size`, 3).

    The batch size is fixed, because many exported models work only for a single image.

    Args:
        network: The encoder's `openvino.Model`. It is not changed.
        input_format: Its input.
        output_name: The setting `encoder_output`.
        size: The width and height of the images, which are resized to `input_format`.

    Raises:
        PollenlabError: The encoder fails on such an input, or its output has no usable features.
    """
    network = network.clone()
    output_index = _select_output(network, output_name)
    try:
        network.reshape(input_format.shape)
        pixels = ops.parameter([1, size, size, 3], np.float32, name="pixels")
        encoder_input = network.get_parameters()[0]
        prepared = ops.convert(_prepare_input(pixels, input_format), encoder_input.element_type)
        for consumer in encoder_input.output(0).get_target_inputs():
            consumer.replace_source_output(prepared.output(0))
        output = ops.convert(network.get_results()[output_index].input_value(0), np.float32)
        sample_output = _run_on_noise(output, pixels)
    except RuntimeError as error:
        raise PollenlabError(
            f"The encoder fails on an input of shape {input_format.shape} "
            f"({format_openvino_error(error)}). Check encoder_size and encoder_layout.",
            parameter="encoder_size",
        ) from error
    _check_output(sample_output)
    # Features are cached as float16, so their magnitude must be moderate.
    gain = 1 / np.sqrt(np.mean(np.square(sample_output, dtype=float)))
    output = ops.multiply(output, np.float32(gain))
    features = _pool_output(output, sample_output.shape, input_format.is_channels_first)
    return openvino.Model([features], [pixels], "encoder")


def _select_output(network: Any, requested_name: str) -> int:
    names = [port.get_names() for port in network.outputs]
    if requested_name:
        for index, output_names in enumerate(names):
            if requested_name in (*output_names, str(index + 1)):
                return index
        labels = [f"{n} ({min(texts, default='unnamed')})" for n, texts in enumerate(names, 1)]
        raise PollenlabError(
            f"The encoder has no output '{requested_name}'. It has {format_names(labels)}.",
            parameter="encoder_output",
        )
    indices = [i for name in _PREFERRED_OUTPUT_NAMES for i, own in enumerate(names) if name in own]
    indices += [index for index, own in enumerate(names) if _CLASS_SCORE_NAMES.isdisjoint(own)]
    return indices[0] if indices else 0


def _prepare_input(pixels: Any, input_format: InputFormat) -> Any:
    image, size = pixels, [input_format.height, input_format.width]
    if list(pixels.shape)[1:3] != size:
        image = ops.interpolate(image, np.array(size), "linear", "sizes", axes=np.array([1, 2]))
    mean, std = np.array(input_format.mean), np.array(input_format.std)
    if input_format.channel_count == 1:
        image = ops.matmul(image, np.array(_LUMA_WEIGHTS, np.float32)[:, None], False, False)
        mean, std = mean.mean(keepdims=True), std.mean(keepdims=True)
    image = ops.multiply(image, (input_format.scale / std).astype(np.float32))
    image = ops.subtract(image, (mean / std).astype(np.float32))
    return ops.transpose(image, np.array([0, 3, 1, 2])) if input_format.is_channels_first else image


def _run_on_noise(output: Any, pixels: Any) -> Any:
    compiled_model = openvino.compile_model(openvino.Model([output], [pixels]), "CPU")
    noise = np.random.default_rng(0).uniform(0, 255, list(pixels.shape)).astype(np.float32)
    return np.array(compiled_model(noise)[0])


def _check_output(output: Any) -> None:
    is_vector = output.ndim == 1  # An export may have squeezed the batch axis.
    has_batch_axis = output.ndim in _FEATURE_RANKS and len(output) == 1
    if not (is_vector or has_batch_axis) or output.size < _MIN_FEATURE_COUNT:
        raise PollenlabError(
            f"The encoder's output has the shape {list(output.shape)} for one image. It must be a "
            "vector, a sequence of tokens or a feature map.",
            parameter="encoder_output",
        )
    if not np.isfinite(output).all() or not output.any():
        raise PollenlabError(
            "The encoder's output is zero or not finite. Check its weights and encoder_scale.",
            parameter="encoder",
        )


def _pool_output(output: Any, shape: tuple[int, ...], is_channels_first: bool) -> Any:
    """Return a vector as it is, or else any class token and each channel's mean and deviation."""
    if sum(length > 1 for length in shape) == 1:
        return ops.reshape(output, np.array([1, -1]), False)
    class_tokens = []
    if len(shape) == 3:
        cells = ops.reshape(output, np.array(shape), False)
        # Class and register tokens precede a square grid of patches.
        if prefix_count := shape[1] - math.isqrt(shape[1]) ** 2:
            class_tokens = [ops.gather(cells, np.int64(0), np.int64(1))]
            cells = ops.gather(cells, np.arange(prefix_count, shape[1]), np.int64(1))
    else:
        # The two axes of equal length are the spatial ones, even if the input's layout differs.
        if (shape[2] == shape[3]) != (shape[1] == shape[2]):
            is_channels_first = shape[2] == shape[3]
        if is_channels_first:
            cells = ops.reshape(output, np.array([1, shape[1], -1]), False)
            cells = ops.transpose(cells, np.array([0, 2, 1]))
        else:
            cells = ops.reshape(output, np.array([1, -1, shape[3]]), False)
    cell_axis = np.array([1])
    centered = ops.subtract(cells, ops.reduce_mean(cells, cell_axis, True))
    variance = ops.reduce_mean(ops.multiply(centered, centered), cell_axis)
    deviation = ops.sqrt(ops.add(variance, np.float32(_VARIANCE_FLOOR)))
    return ops.concat([*class_tokens, ops.reduce_mean(cells, cell_axis), deviation], 1)
