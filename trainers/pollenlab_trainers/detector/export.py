"""Write a detector as an OpenVINO graph, and read its weights back for fine-tuning.

The graph is assembled layer by layer. That needs no particular Keras backend, keeps the image
size dynamic, and names each node after its layer, so the graph is the only copy of the weights.
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import openvino
from keras import layers
from openvino import opset15 as opset

from pollenlab.segmentation import (
    GRAPH_FILE_NAME,
    SETTINGS_FILE_NAME,
    DetectorSettings,
)
from pollenlab_trainers.detector.network import build_network, list_convolutions

type Node = Any


def save_detector(network: keras.Model, settings: DetectorSettings, directory: Path) -> None:
    """Write a network without batch normalisation, in half precision, and its settings."""
    pixels = opset.parameter([-1, -1, -1, 3], np.float32, name="pixels")
    nodes = {id(network.input): opset.transpose(pixels, np.array([0, 3, 1, 2]))}
    for layer in network.layers[1:]:
        inputs = [nodes[id(tensor)] for tensor in keras.tree.flatten(layer.input)]
        nodes[id(layer.output)] = _convert_layer(layer, inputs)
    outputs = opset.transpose(nodes[id(network.output)], np.array([0, 2, 3, 1]))
    directory.mkdir(parents=True, exist_ok=True)
    graph = openvino.Model([outputs], [pixels], network.name)
    openvino.save_model(graph, directory / GRAPH_FILE_NAME, compress_to_fp16=True)
    (directory / SETTINGS_FILE_NAME).write_text(settings.model_dump_json(indent=2) + "\n", "utf-8")


def load_network(directory: Path) -> keras.Model:
    """Return the Keras network of the detector that `save_detector` wrote to `directory`."""
    core = openvino.Core()
    core.set_property({"ENABLE_MMAP": False})
    graph = core.read_model(directory / GRAPH_FILE_NAME)
    nodes = {node.get_friendly_name(): node for node in graph.get_ops()}
    network = build_network(has_batch_norm=False)
    for layer in list_convolutions(network):
        kernel, bias = (_read_constant(nodes[name]) for name in (layer.name, f"{layer.name}/bias"))
        if isinstance(layer, layers.DepthwiseConv2D):
            kernel = kernel[:, 0].swapaxes(0, 1)
        layer.set_weights([kernel.transpose(2, 3, 1, 0), bias.ravel()])
    return network


def _read_constant(node: Node) -> np.ndarray:
    """Return the second input of `node`, which may be stored in half precision."""
    source = node.input_value(1).get_node()
    if source.get_type_name() == "Convert":
        source = source.input_value(0).get_node()
    return np.array(source.data, np.float32)


def _create_channel_constant(values: Any) -> Node:
    return opset.constant(np.array(values, np.float32).reshape(1, -1, 1, 1))


def _convert_layer(layer: layers.Layer, inputs: list[Node]) -> Node:
    match layer:
        case layers.Conv2D() | layers.DepthwiseConv2D():
            return _convert_convolution(layer, inputs[0])
        case layers.ReLU():
            return opset.relu(inputs[0])
        case layers.Add():
            return opset.add(*inputs)
        case layers.Rescaling():
            scaled = opset.multiply(inputs[0], _create_channel_constant(layer.scale))
            return opset.add(scaled, _create_channel_constant(layer.offset))
        case layers.UpSampling2D():
            scales, axes = np.array(layer.size, np.float32), np.array([2, 3])
            return opset.interpolate(inputs[0], scales, "nearest", "scales", axes=axes)
    raise TypeError(f"Layer {layer.name} of type {type(layer).__name__} cannot be exported.")


def _convert_convolution(layer: layers.Layer, source: Node) -> Node:
    kernel, bias = layer.get_weights()
    kernel = kernel.transpose(3, 2, 0, 1)
    convolve = opset.convolution
    if isinstance(layer, layers.DepthwiseConv2D):
        kernel, convolve = kernel.swapaxes(0, 1)[:, None], opset.group_convolution
    # Keras's "same" padding of an even-sized input puts the odd pixel at the end.
    padding = layer.kernel_size[0] - layer.strides[0]
    convolved = convolve(
        source,
        opset.constant(np.ascontiguousarray(kernel)),
        strides=list(layer.strides),
        pads_begin=[padding // 2] * 2,
        pads_end=[padding - padding // 2] * 2,
        dilations=[1, 1],
        name=layer.name,
    )
    return opset.add(convolved, _create_channel_constant(bias), name=f"{layer.name}/bias")
