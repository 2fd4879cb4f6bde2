"""Write Keras models as OpenVINO graphs. `run_converter` runs this module as a program."""

import json
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras
import numpy as np

from pollenlab.errors import PollenlabError
from pollenlab_trainers.backbones.catalog import BACKBONES, Backbone
from pollenlab_trainers.backbones.dinov2 import (
    compute_cell_radii,
    get_circle_patch_indices,
)
from pollenlab_trainers.backbones.dinov2_checkpoint import PATCH_SIZE
from pollenlab_trainers.backbones.factory import load_network
from pollenlab_trainers.backbones.graph_cache import USER_ERROR_EXIT_CODE, GraphSpec, run_converter
from pollenlab_trainers.backbones.pooling import pool_stage
from pollenlab_trainers.backbones.weights import BackboneWeights
from pollenlab_trainers.tensor_types import Tensor


def write_graph(model: keras.Model, graph_path: Path) -> None:
    """Write `model` to `graph_path` (`.xml`), and its weights to a `.bin` file beside it.

    The weights are float16, which halves the file and is more precise than bfloat16 inference.
    """
    import openvino  # Imported here, so that the fit loop runs on a GPU host without it.

    with _use_float32_policy(model):
        if keras.backend.backend() == "tensorflow":
            converted = _convert_from_tensorflow(model)
        elif keras.backend.backend() == "openvino":
            model.export(str(graph_path), format="openvino", verbose=False)
            core = openvino.Core()
            core.set_property({"ENABLE_MMAP": False})
            converted = core.read_model(graph_path)
        else:
            # Keras exports from JAX only through TensorFlow, which a JAX host may lack.
            model_path = graph_path.with_suffix(".keras")
            model.save(model_path)
            request = {"model_path": str(model_path), "graph_path": str(graph_path)}
            run_converter(request, model.name)
            model_path.unlink()
            return
    openvino.save_model(converted, graph_path, compress_to_fp16=True)


def build_feature_network(
    backbone: Backbone, weights: BackboneWeights, spec: GraphSpec
) -> keras.Model:
    """Return a model from RGB images (0 to 255) to the concatenated pooled features of `spec`."""
    size, stages, region, _ = spec
    network = load_network(backbone, weights, size, corners=region != "round")
    if weights.path is None and not backbone.is_transformer:
        _reinitialize_kernels(network)
    patch_radii = None
    if region == "round":
        patch_radii = compute_cell_radii(size // PATCH_SIZE)[get_circle_patch_indices(size)]
    pooled = [
        pool_stage(network.outputs[stage - 1], region == "wall", patch_radii) for stage in stages
    ]
    return keras.Model(network.input, keras.ops.concatenate(pooled, axis=1))


def _write_feature_graph(
    backbone: Backbone, weights: BackboneWeights, spec: GraphSpec, graph_path: Path
) -> None:
    # Graphs are cached by name, so random weights must be the same in every conversion.
    random.seed(0)
    if spec.is_quantized:
        from pollenlab_trainers.backbones.dinov2_int8 import write_int8_graph  # Needs OpenVINO.

        write_int8_graph(backbone, weights, spec, graph_path)
    else:
        write_graph(build_feature_network(backbone, weights, spec), graph_path)


def _convert_from_tensorflow(model: keras.Model) -> Any:
    """Return an `openvino.Model`, traced with the weights as constants.

    `model.export` captures them as variables, which OpenVINO looks up in quadratic time.
    """
    import openvino
    import tensorflow as tf

    weights = [(variable, variable.numpy()) for variable in model.weights]

    def run_inference(inputs: Tensor) -> Tensor:
        with keras.StatelessScope(weights):
            return model(inputs, training=False)

    signature = tf.TensorSpec(model.inputs[0].shape, model.inputs[0].dtype)
    converted = openvino.convert_model(
        tf.function(run_inference, autograph=False).get_concrete_function(signature)
    )
    # TensorFlow's swish leaves an unconsumed tensor for its gradient, which OpenVINO treats as an
    # output. Real outputs have a name outside every layer's scope.
    for result in converted.get_results():
        names = result.output(0).get_names()
        if all("/" in name for name in names) and any("/IdentityN" in name for name in names):
            converted.remove_result(result)
    return converted


@contextmanager
def _use_float32_policy(model: keras.Model) -> Iterator[None]:
    """Disable mixed precision: OpenVINO cannot read TensorFlow's bfloat16, and picks its own."""
    mixed_policies = {
        layer: layer.dtype_policy
        for layer in model._flatten_layers()
        if layer.compute_dtype in ("float16", "bfloat16")
    }
    for layer in mixed_policies:
        layer.dtype_policy = "float32"
    try:
        yield
    finally:
        for layer, policy in mixed_policies.items():
            layer.dtype_policy = policy


def _reinitialize_kernels(network: keras.Model) -> None:
    """Use fan-in scaling: with Keras's kernels and no batch statistics, activations vanish."""
    rng = np.random.default_rng(0)
    for layer in network.layers:
        for kernel in layer.weights:
            if len(kernel.shape) != 4:
                continue
            if kernel.shape[-1] == 1:  # Depthwise.
                variance = 1 / np.prod(kernel.shape[:2])
            else:
                variance = 2 / np.prod(kernel.shape[:3])
            kernel.assign(rng.standard_normal(kernel.shape, np.float32) * float(variance**0.5))


def load_saved_model(path: str) -> keras.Model:
    """Load a model in safe mode, which refuses the Python code of Lambda layers."""
    try:
        model = keras.saving.load_model(path, compile=False, safe_mode=True)
    except (ValueError, TypeError, ImportError) as error:
        raise PollenlabError(
            f"Keras cannot load {path} in safe mode: it is damaged, or has Lambda or custom "
            "layers. Export such a model to ONNX.",
            parameter="encoder",
        ) from error
    if len(getattr(model, "inputs", None) or ()) != 1:
        raise PollenlabError(
            f"{path} must be a functional or sequential model with one input, for an image.",
            parameter="encoder",
        )
    return model


def main() -> None:
    """Convert a saved model or a frozen backbone, as the JSON request in `sys.argv[1]` says."""
    request = json.loads(sys.argv[1])
    try:
        if "model_path" in request:
            write_graph(load_saved_model(request["model_path"]), Path(request["graph_path"]))
            return
        backbone = BACKBONES[request["backbone"]]
        weights_path = Path(request["weights_path"]) if request["weights_path"] else None
        weights = BackboneWeights(weights_path, request["weights_digest"])
        for path, spec in request["specs_by_path"].items():
            _write_feature_graph(backbone, weights, GraphSpec(*spec), Path(path))
    except PollenlabError as error:
        print(json.dumps({"message": str(error), "parameter": error.parameter}))
        sys.exit(USER_ERROR_EXIT_CODE)


if __name__ == "__main__":
    main()
