"""The convolutional backbones: `keras.applications` architectures, divided into stages."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py  # type: ignore[import-untyped, unused-ignore]
import keras
from keras import applications, layers

from pollenlab_trainers.backbones import timm_weights
from pollenlab_trainers.backbones.dinov2 import IMAGENET_MEAN, IMAGENET_STD
from pollenlab_trainers.tensor_types import Tensor


@dataclass(frozen=True)
class _Architecture:
    """How to build one backbone.

    Attributes:
        application: The constructor in `keras.applications`.
        stage_end_layers: The name of the last layer of each stage but the final one.
        match_layers: Pairs its layers with the modules of a timm checkpoint.
        uses_torch_conventions: Whether its weights were trained on PyTorch's variant of the
            architecture, whose padding, strides and input normalisation differ.
    """

    application: Callable[..., keras.Model]
    stage_end_layers: tuple[str, ...]
    match_layers: timm_weights.LayerMatcher | None = None
    uses_torch_conventions: bool = False


_ARCHITECTURES = {
    "resnet50": _Architecture(
        applications.ResNet50,
        ("conv2_block3_out", "conv3_block4_out", "conv4_block6_out"),
        timm_weights.match_resnet_layers,
        uses_torch_conventions=True,
    ),
    "inception-resnet-v2": _Architecture(
        applications.InceptionResNetV2,
        ("block35_10_ac", "block17_10_ac", "block17_20_ac"),
        timm_weights.match_inception_resnet_layers,
    ),
    "inception-v3": _Architecture(applications.InceptionV3, ("mixed2", "mixed4", "mixed7")),
    "xception": _Architecture(
        applications.Xception, ("block3_pool", "block8_sepconv3_bn", "block12_sepconv3_bn")
    ),
    "efficientnet-b0": _Architecture(
        applications.EfficientNetB0,
        ("block3b_add", "block4c_add", "block5c_add", "block6d_add"),
        timm_weights.match_mobile_layers,
        uses_torch_conventions=True,
    ),
    "mobilenet-v3": _Architecture(
        partial(applications.MobileNetV3Large, include_preprocessing=False),
        tuple(f"expanded_conv_{block}_add" for block in (5, 9, 11, 14)),
        timm_weights.match_mobile_layers,
        uses_torch_conventions=True,
    ),
}


def load_convnet(name: str, weights_path: Path | None, size: int, raw_pixels: bool) -> keras.Model:
    """Return a model from images (batch, size, size, 3) to the feature map after each stage.

    Args:
        name: The backbone's name.
        weights_path: A timm checkpoint directory, a Keras weights file, or None for random weights.
        size: The input size, in pixels.
        raw_pixels: Whether the model normalises RGB values from 0 to 255 itself.
    """
    architecture = _ARCHITECTURES[name]
    is_torch = architecture.uses_torch_conventions
    build_application = partial(architecture.application, include_top=False, weights=None)
    pixels = keras.Input((size, size, 3), name="pixels")
    normalized = _normalize_pixels(pixels, is_torch) if raw_pixels else pixels
    if is_torch:
        keras_model = build_application(input_shape=(size, size, 3))
        model = timm_weights.clone_with_torch_conventions(keras_model, pixels, normalized)
    else:
        model = build_application(input_tensor=normalized)
    if weights_path and weights_path.is_dir() and architecture.match_layers:
        timm_weights.load_timm_weights(model, weights_path, architecture.match_layers)
    elif weights_path:
        if is_torch:
            _check_model_name(weights_path, name)
        model.load_weights(weights_path)
    stage_outputs = [_get_stage_output(model, layer) for layer in architecture.stage_end_layers]
    return keras.Model(pixels, [*stage_outputs, model.outputs[0]], name=name)


def _normalize_pixels(pixels: Tensor, uses_torch_conventions: bool) -> Tensor:
    if uses_torch_conventions:
        scale, offset = (1 / IMAGENET_STD).tolist(), (-IMAGENET_MEAN / IMAGENET_STD).tolist()
        return layers.Rescaling(scale, offset, name="normalise")(pixels)
    return layers.Rescaling(1 / 127.5, -1.0, name="normalise")(pixels)


def _get_stage_output(model: keras.Model, layer_name: str) -> Tensor:
    output = model.get_layer(layer_name).output
    if model.name == "xception":
        # Its residual additions have no fixed names, so each is found from one of its inputs.
        additions = (layer for layer in model.layers if isinstance(layer, layers.Add))
        return next(add.output for add in additions if any(x is output for x in add.input))
    return output


def _check_model_name(weights_path: Path, name: str) -> None:
    """Reject weights of Keras's variant, which have equal shapes but need other padding."""
    with h5py.File(weights_path) as file:
        if "vars" not in file or file["vars"].attrs.get("name") != name:
            raise ValueError(f"it was not saved from pollenlab's {name}, which follows timm's")
