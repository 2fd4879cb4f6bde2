"""Load checkpoints of timm (PyTorch Image Models) into `keras.applications` architectures."""

import re
from collections.abc import Callable, Iterator, Set
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers
from safetensors.numpy import load_file

from pollenlab_trainers.tensor_types import Tensor

LayerMatcher = Callable[[list[str], Set[str]], dict[str, str]]
"""Takes Keras's layer names in execution order and timm's module names, and maps the former."""

_RESNET_LAYER_PATTERN = re.compile(r"conv(\d)_block(\d)_(\d)_(conv|bn)")
_SQUEEZE_MODULES = ("se.conv_reduce", "se.conv_expand")
_PLAIN_BLOCK_MODULES = ("conv", "conv_dw", "bn1", *_SQUEEZE_MODULES, "conv_pw", "bn2")
_EXPANSION_MODULES = ("conv_pw", "bn1", "conv_dw", "bn2", *_SQUEEZE_MODULES, "conv_pwl", "bn3")
_INCEPTION_RESNET_SECTIONS = (
    *("conv2d_1a", "conv2d_2a", "conv2d_2b", "conv2d_3b", "conv2d_4a"),
    *("mixed_5b", "repeat", "mixed_6a", "repeat_1", "mixed_7a", "repeat_2", "block8"),
)
_BATCH_NORM_TENSORS = ("bias", "running_mean", "running_var")


def clone_with_torch_conventions(
    model: keras.Model, pixels: Tensor, normalized: Tensor
) -> keras.Model:
    """Return a copy of `model` with PyTorch's padding, strides and batch normalisation epsilon.

    Args:
        model: A model from `keras.applications`. Its own input normalisation is dropped.
        pixels: The input of the copy.
        normalized: The tensor, computed from `pixels`, that its first layer receives.
    """
    original_layers = {layer.name: layer for layer in model.layers}

    def clone_layer(layer: Any) -> Any:
        if not isinstance(layer, layers.Layer):
            return layer
        config = layer.get_config()
        if isinstance(layer, layers.BatchNormalization):
            # With MobileNet's momentum of 0.999, statistics do not converge on small datasets.
            config |= {"epsilon": 1e-5, "momentum": 0.99}
        elif isinstance(layer, layers.ZeroPadding2D):
            config["padding"] = max(layer.padding[0])
        elif isinstance(layer, layers.GlobalAveragePooling2D):
            # This replaces a Reshape, which the OpenVINO backend would fix at a batch size of 1.
            config["keepdims"] = True
        elif isinstance(layer, layers.Conv2D):
            if model.name == "resnet50":
                config["use_bias"] = False
                # ResNet v1.5 strides in a block's 3 by 3 convolution, not in its first.
                if match := re.fullmatch(r"conv[345]_block1_([12])_conv", layer.name):
                    config["strides"] = (int(match[1]),) * 2
            if config["strides"][0] > 1:
                config["padding"] = "valid"
        return type(layer).from_config(config)

    def call_layer(layer: Any, inputs: Any, *args: Any, **kwargs: Any) -> Tensor:
        if inputs is pixels:
            inputs = normalized
        if isinstance(layer, layers.Rescaling | layers.Normalization | layers.Reshape):
            return inputs
        if (
            isinstance(layer, layers.Conv2D)
            and layer.padding != original_layers[layer.name].padding
        ):
            # Keras's "same" pads a strided convolution on one side only.
            padding = layers.ZeroPadding2D(layer.kernel_size[0] // 2, name=f"{layer.name}_pad")
            inputs = padding(inputs)
        return layer(inputs, *args, **kwargs)

    input_tensors = keras.tree.pack_sequence_as(model.input, [pixels])
    return keras.models.clone_model(
        model, input_tensors, clone_function=clone_layer, call_function=call_layer
    )


def load_timm_weights(model: keras.Model, directory: Path, match_layers: LayerMatcher) -> None:
    """Set the weights of every layer from `model.safetensors` in `directory`.

    Raises:
        KeyError: The checkpoint has no tensor for a layer.
        ValueError: A tensor does not fit its layer.
    """
    tensors = load_file(directory / "model.safetensors")
    weighted_layers = [layer for layer in model.layers if layer.weights]
    module_names = {key.rpartition(".")[0] for key in tensors}
    modules_by_layer = match_layers([layer.name for layer in weighted_layers], module_names)
    for layer in weighted_layers:
        module = modules_by_layer[layer.name]
        weight = tensors[f"{module}.weight"]
        if isinstance(layer, layers.BatchNormalization):
            if not layer.scale and not np.all(weight == 1):
                raise ValueError(f"{module} has a gain, which this network lacks")
            values = [weight] if layer.scale else []
            values += [tensors[f"{module}.{name}"] for name in _BATCH_NORM_TENSORS]
        else:
            is_depthwise = isinstance(layer, layers.DepthwiseConv2D)
            values = [weight.transpose((2, 3, 0, 1) if is_depthwise else (2, 3, 1, 0))]
            if layer.use_bias:
                values.append(tensors[f"{module}.bias"])
        layer.set_weights(values)


def match_resnet_layers(layer_names: list[str], module_names: Set[str]) -> dict[str, str]:
    """Map ResNet-50's layers by the stage, block and position in their names."""
    modules_by_layer = {"conv1_conv": "conv1", "conv1_bn": "bn1"}
    for match in filter(None, map(_RESNET_LAYER_PATTERN.fullmatch, layer_names)):
        stage, block, position, kind = match.groups()
        module = f"downsample.{int(kind == 'bn')}" if position == "0" else kind + position
        modules_by_layer[match[0]] = f"layer{int(stage) - 1}.{int(block) - 1}.{module}"
    return modules_by_layer


def match_mobile_layers(layer_names: list[str], module_names: Set[str]) -> dict[str, str]:
    """Map EfficientNet's or MobileNet's layers by execution order: they have no parallel paths."""

    def iterate_modules() -> Iterator[str]:
        yield from ("conv_stem", "bn1")
        blocks = {
            ".".join(name.split(".")[:3]) for name in module_names if name.startswith("blocks.")
        }
        for block in sorted(blocks, key=_parse_numbers):
            has_expansion = f"{block}.conv_pwl" in module_names
            for module in _EXPANSION_MODULES if has_expansion else _PLAIN_BLOCK_MODULES:
                if f"{block}.{module}" in module_names:
                    yield f"{block}.{module}"
        # In MobileNet these follow the pooling, so they have no layer and stay unmatched.
        yield from ("conv_head", "bn2")

    return dict(zip(layer_names, iterate_modules(), strict=False))


def match_inception_resnet_layers(layer_names: list[str], module_names: Set[str]) -> dict[str, str]:
    """Map Inception-ResNet-v2's layers. Keras numbers unnamed ones in timm's branch order."""
    modules_by_layer = {"conv_7b": "conv2d_7b.conv", "conv_7b_bn": "conv2d_7b.bn"}
    repeated_blocks = (("35", "repeat", 10), ("17", "repeat_1", 20), ("8", "repeat_2", 9))
    for block, section, block_count in repeated_blocks:
        for index in range(block_count):
            modules_by_layer[f"block{block}_{index + 1}_conv"] = f"{section}.{index}.conv2d"
    modules_by_layer["block8_10_conv"] = "block8.conv2d"
    sorted_modules = sorted(module_names, key=_parse_numbers)
    for prefix, suffix in (("conv2d", ".conv"), ("batch_normalization", ".bn")):
        keras_names = [name for name in layer_names if name.startswith(prefix)]
        timm_names = [
            name
            for section in _INCEPTION_RESNET_SECTIONS
            for name in sorted_modules
            if name.startswith(f"{section}.") and name.endswith(suffix)
        ]
        modules_by_layer |= zip(sorted(keras_names, key=_parse_numbers), timm_names, strict=True)
    return modules_by_layer


def _parse_numbers(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]
