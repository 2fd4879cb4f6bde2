"""Small ONNX image encoders whose outputs NumPy can compute too."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

PATCH_SIZE, WIDTH = 8, 6
KERNEL = np.random.default_rng(0).normal(size=(WIDTH, 3, PATCH_SIZE, PATCH_SIZE)).astype("f")


def compute_patches(pixels, kernel=KERNEL):
    """Return the (patch, channel) activations of one normalised (y, x, 3) image."""
    count = len(pixels) // PATCH_SIZE
    patches = pixels.reshape(count, PATCH_SIZE, count, PATCH_SIZE, 3)
    return np.maximum(0, np.einsum("yixjc,ocij->yxo", patches, kernel)).reshape(-1, WIDTH)


def write_encoder(path, shape=("n", 3, 32, 32), outputs=("map",), kernel=KERNEL, **save_options):
    """Write a convolution with `outputs` among map, last_hidden_state, pooled and logits.

    The class token is each channel's maximum. The tokens' batch size is fixed at 1.
    """
    is_channels_last = shape[-1] == 3
    nodes = [
        helper.make_node(
            "Transpose", ["image"], ["nchw"], perm=[0, 3, 1, 2] if is_channels_last else range(4)
        ),
        helper.make_node("Conv", ["nchw", "kernel"], ["conv"], strides=[PATCH_SIZE] * 2),
        helper.make_node("Relu", ["conv"], ["map"]),
        helper.make_node("GlobalMaxPool", ["map"], ["maximum"]),
        helper.make_node("Flatten", ["maximum"], ["pooled"]),
        helper.make_node("Softmax", ["pooled"], ["logits"]),
        helper.make_node("Reshape", ["maximum", "cells"], ["class_token"]),
        helper.make_node("Reshape", ["map", "cells"], ["patches"]),
        helper.make_node("Concat", ["class_token", "patches"], ["sequence"], axis=2),
        helper.make_node("Transpose", ["sequence"], ["last_hidden_state"], perm=[0, 2, 1]),
    ]
    graph = helper.make_graph(
        nodes,
        "encoder",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [
            numpy_helper.from_array(kernel, "kernel"),
            numpy_helper.from_array(np.array([1, WIDTH, -1]), "cells"),
        ],
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, path, **save_options)
    return path
