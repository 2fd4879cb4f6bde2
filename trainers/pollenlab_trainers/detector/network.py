"""The detector network: MobileNetV4-Conv-Small, a top-down feature pyramid and a dense head.

Every operation is local (there is no global pooling), so a tile gives the same output as the
whole image. The backbone follows Qin et al. 2024, arXiv 2404.10518.
"""

from pathlib import Path

import keras
import numpy as np
from keras import layers
from safetensors.numpy import load_file

from pollenlab_trainers.tensor_types import Tensor

BACKBONE_REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
OUTPUT_CHANNEL_COUNT = 6

# Per block: first depthwise kernel, middle depthwise kernel (0 for none), expansion ratio.
_STRIDE_16_BLOCKS = ((5, 5, 3), (0, 3, 2), (0, 3, 2), (0, 3, 2), (0, 3, 2), (3, 0, 4))
_STRIDE_32_BLOCKS = ((3, 3, 6), (5, 5, 4), (0, 5, 4), (0, 5, 3), (0, 3, 4), (0, 3, 4))
_HEAD_WIDTH = 64
_PIXEL_MEAN = np.array([123.675, 116.28, 103.53])
_PIXEL_STD = np.array([58.395, 57.12, 57.375])
_INITIAL_SCORE_LOGIT = -4.0


class _LayerFactory:
    """Create convolutions with either a batch normalisation or a bias."""

    def __init__(self, has_batch_norm: bool) -> None:
        self._has_batch_norm = has_batch_norm

    def apply_convolution(
        self,
        x: Tensor,
        name: str,
        filters: int | None,
        kernel_size: int = 1,
        stride: int = 1,
        *,
        has_relu: bool = True,
    ) -> Tensor:
        """Apply a convolution, which is depthwise if `filters` is None."""
        options = {"padding": "same", "use_bias": not self._has_batch_norm, "name": name}
        if filters is None:
            x = layers.DepthwiseConv2D(kernel_size, stride, **options)(x)
        else:
            x = layers.Conv2D(filters, kernel_size, stride, **options)(x)
        if self._has_batch_norm:
            x = layers.BatchNormalization(momentum=0.98, epsilon=1e-5, name=f"{name}_bn")(x)
        return layers.ReLU()(x) if has_relu else x

    def apply_stage(
        self, x: Tensor, name: str, width: int, blocks: tuple[tuple[int, int, int], ...]
    ) -> Tensor:
        """Apply inverted bottleneck blocks, the first of which halves the resolution."""
        for index, (start_kernel, middle_kernel, expansion) in enumerate(blocks):
            prefix, y = f"{name}_{index}", x
            if start_kernel:
                y = self.apply_convolution(
                    y, f"{prefix}_dw_start", None, start_kernel, has_relu=False
                )
            y = self.apply_convolution(y, f"{prefix}_pw_exp", x.shape[-1] * expansion)
            if middle_kernel:
                y = self.apply_convolution(
                    y, f"{prefix}_dw_mid", None, middle_kernel, 1 if index else 2
                )
            y = self.apply_convolution(y, f"{prefix}_pw_proj", width, has_relu=False)
            x = layers.Add()([x, y]) if index else y
        return x

    def merge_levels(self, coarse: Tensor, fine: Tensor, name: str, width: int) -> Tensor:
        """Add the upsampled `coarse` feature map to `fine`, and mix neighbouring cells."""
        coarse = self.apply_convolution(coarse, f"{name}_coarse", width, has_relu=False)
        fine = self.apply_convolution(fine, f"{name}_fine", width, has_relu=False)
        x = layers.ReLU()(layers.Add()([layers.UpSampling2D()(coarse), fine]))
        return self.apply_convolution(x, f"{name}_mix", width, 3)


def build_network(*, has_batch_norm: bool) -> keras.Model:
    """Build the network with random weights.

    Args:
        has_batch_norm: True for training from the ImageNet weights. False gives the folded form,
            which is exported and fine-tuned.

    Returns:
        A model from RGB values of 0 to 255, of shape (batch, height, width, 3) with sides that
        are multiples of 32, to (batch, height / 8, width / 8, 6). `targets` defines the channels.
    """
    factory = _LayerFactory(has_batch_norm)
    pixels = keras.Input((None, None, 3), name="pixels")
    x = layers.Rescaling((1 / _PIXEL_STD).tolist(), (-_PIXEL_MEAN / _PIXEL_STD).tolist())(pixels)
    x = factory.apply_convolution(x, "stem", 32, 3, 2)
    x = factory.apply_convolution(x, "blocks_0_0", 32, 3, 2)
    x = factory.apply_convolution(x, "blocks_0_1", 32)
    x = factory.apply_convolution(x, "blocks_1_0", 96, 3, 2)
    stride_8 = factory.apply_convolution(x, "blocks_1_1", 64)
    stride_16 = factory.apply_stage(stride_8, "blocks_2", 96, _STRIDE_16_BLOCKS)
    stride_32 = factory.apply_stage(stride_16, "blocks_3", 128, _STRIDE_32_BLOCKS)
    x = factory.merge_levels(stride_32, stride_16, "merge_16", 96)
    x = factory.merge_levels(x, stride_8, "merge_8", _HEAD_WIDTH)
    x = factory.apply_convolution(x, "head_depthwise", None, 3, has_relu=False)
    x = factory.apply_convolution(x, "head_pointwise", _HEAD_WIDTH)
    output_layer = layers.Conv2D(
        OUTPUT_CHANNEL_COUNT,
        1,
        kernel_initializer=keras.initializers.RandomNormal(stddev=0.01),
        name="head_output",
    )
    network = keras.Model(pixels, output_layer(x), name="grain_detector")
    output_layer.bias.assign(np.array([_INITIAL_SCORE_LOGIT, 0, 0, 0, 0, 1], np.float32))
    return network


def list_convolutions(network: keras.Model) -> list[layers.Layer]:
    """Return the ordinary and depthwise convolution layers."""
    convolution_types = layers.Conv2D | layers.DepthwiseConv2D
    return [layer for layer in network.layers if isinstance(layer, convolution_types)]


def freeze_stem(network: keras.Model) -> None:
    """Stop training the layers above stride 8, which take a third of a step's time on a CPU."""
    for layer in network.layers:
        if layer.name.startswith(("stem", "blocks_0")):
            layer.trainable = False


def load_backbone_weights(network: keras.Model, weights_file: Path) -> None:
    """Load timm's `model.safetensors` into a network that has batch normalisation."""
    tensors = {key.replace(".", "_"): value for key, value in load_file(weights_file).items()}
    for layer in list_convolutions(network):
        if layer.name == "stem":
            kernel_key, norm_key = "conv_stem", "bn1"
        elif layer.name.startswith(("blocks_0", "blocks_1")):
            kernel_key, norm_key = f"{layer.name}_conv", f"{layer.name}_bn1"
        elif layer.name.startswith("blocks"):
            kernel_key, norm_key = f"{layer.name}_conv", f"{layer.name}_bn"
        else:
            continue
        axes = (2, 3, 0, 1) if isinstance(layer, layers.DepthwiseConv2D) else (2, 3, 1, 0)
        layer.set_weights([tensors[f"{kernel_key}_weight"].transpose(axes)])
        statistics = ("weight", "bias", "running_mean", "running_var")
        network.get_layer(f"{layer.name}_bn").set_weights(
            [tensors[f"{norm_key}_{statistic}"] for statistic in statistics]
        )


def fold_batch_norm(network: keras.Model) -> keras.Model:
    """Return the equivalent network whose convolutions absorb the batch normalisations."""
    folded = build_network(has_batch_norm=False)
    for layer in list_convolutions(network):
        weights = layer.get_weights()
        if not layer.use_bias:
            norm = network.get_layer(f"{layer.name}_bn")
            gamma, beta, mean, variance = norm.get_weights()
            gain = gamma / np.sqrt(variance + norm.epsilon)
            is_depthwise = isinstance(layer, layers.DepthwiseConv2D)
            weights = [weights[0] * (gain[:, None] if is_depthwise else gain), beta - mean * gain]
        folded.get_layer(layer.name).set_weights(weights)
    return folded
