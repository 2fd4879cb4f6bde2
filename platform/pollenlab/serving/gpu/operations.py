"""The OpenVINO operations that pollenlab's graphs contain, in JAX.

Each function takes the node and its inputs. An operation on NumPy arrays alone stays in NumPy, so
that shapes and axes are known while the graph is traced.
"""

import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import jax
import numpy as np
from jax import lax, numpy as jnp

from pollenlab.serving.gpu.graph import DTYPES, Node

type Array = Any
type Operation = Callable[..., Array]


def _get_namespace(*arrays: Array) -> ModuleType:
    return np if all(isinstance(array, np.ndarray | np.generic) for array in arrays) else jnp


def _to_axes(array: Array) -> tuple[int, ...]:
    return tuple(np.ravel(array).tolist())


def _create_elementwise(function_name: str) -> Operation:
    def apply_function(node: Node, *inputs: Array) -> Array:
        node.check_attributes(auto_broadcast="numpy")
        return getattr(_get_namespace(*inputs), function_name)(*inputs)

    return apply_function


def _create_reduction(method_name: str) -> Operation:
    return lambda node, values, axes: getattr(values, method_name)(
        _to_axes(axes), keepdims=node.get_flag("keep_dims")
    )


def _convert_dtype(node: Node, values: Array) -> Array:
    # JAX computes in at most 32 bits.
    return values.astype(jax.dtypes.canonicalize_dtype(DTYPES[node.attributes["destination_type"]]))


def _divide_values(node: Node, dividend: Array, divisor: Array) -> Array:
    if not np.issubdtype(dividend.dtype, np.integer):
        return dividend / divisor
    node.check_attributes(m_pythondiv="true")
    return dividend // divisor


def _quantize_values(node: Node, values: Array, *limits: Array) -> Array:
    input_low, input_high, output_low, output_high = limits
    step_count = int(node.attributes["levels"]) - 1
    fractions = jnp.clip((values - input_low) / (input_high - input_low), 0, 1)
    # A channel of zero weights has an empty input range.
    steps = jnp.round(jnp.nan_to_num(fractions) * step_count)
    return output_low + steps * ((output_high - output_low) / step_count)


def _reshape_array(node: Node, values: Array, shape: Array) -> Array:
    copies_zeros = node.get_flag("special_zero")
    sizes = [
        values.shape[axis] if copies_zeros and size == 0 else size
        for axis, size in enumerate(_to_axes(shape))
    ]
    return values.reshape(sizes)


def _broadcast_array(node: Node, values: Array, shape: Array, *axes: Array) -> Array:
    node.check_attributes(mode="numpy")
    return _get_namespace(values).broadcast_to(values, _to_axes(shape))


def _gather_slices(node: Node, values: Array, indices: Array, axis: Array) -> Array:
    node.check_attributes(batch_dims="0")
    return _get_namespace(values, indices).take(values, indices, axis=axis.item())


def _slice_array(node: Node, values: Array, *bounds: Array) -> Array:
    starts, stops, steps, *axes = map(_to_axes, bounds)
    key = [slice(None)] * values.ndim
    for index, axis in enumerate(axes[0] if axes else range(len(starts))):
        key[axis] = slice(starts[index], stops[index], steps[index])
    return values[tuple(key)]


def _slice_with_masks(
    node: Node, values: Array, starts: Array, stops: Array, steps: Array
) -> Array:
    def is_masked(name: str, index: int) -> bool:
        return any(node.get_integers(f"{name}_mask")[index : index + 1])

    key: list[Any] = []
    bounds = zip(starts.tolist(), stops.tolist(), steps.tolist(), strict=True)
    for index, (start, stop, step) in enumerate(bounds):
        if is_masked("ellipsis", index):
            key.append(...)
        elif is_masked("new_axis", index):
            key.append(None)
        elif is_masked("shrink_axis", index):
            key.append(start)
        else:
            start = None if is_masked("begin", index) else start
            key.append(slice(start, None if is_masked("end", index) else stop, step))
    return values[tuple(key)]


def _pad_array(node: Node, values: Array, before: Array, after: Array, fill: Array = 0) -> Array:
    node.check_attributes(pad_mode="constant")
    widths = list(zip(before.tolist(), after.tolist(), strict=True))
    return jnp.pad(values, widths, constant_values=fill)


def _upsample_nearest(node: Node, values: Array, scales: Array, axes: Array) -> Array:
    node.check_attributes(
        mode="nearest",
        shape_calculation_mode="scales",
        coordinate_transformation_mode="half_pixel",
        nearest_mode="round_prefer_floor",
    )
    if np.any(scales % 1) or any(node.get_integers("pads_begin") + node.get_integers("pads_end")):
        raise NotImplementedError(f"{node.operation} needs whole scales and no padding")
    for scale, axis in zip(scales.tolist(), axes.tolist(), strict=True):
        values = jnp.repeat(values, int(scale), axis)
    return values


def _get_padding(node: Node) -> str | list[tuple[int, int]]:
    mode = node.attributes["auto_pad"]
    if mode in ("explicit", "notset"):
        return list(
            zip(node.get_integers("pads_begin"), node.get_integers("pads_end"), strict=True)
        )
    return {"valid": "VALID", "same_upper": "SAME", "same_lower": "SAME_LOWER"}[mode]


def _convolve_images(node: Node, images: Array, kernel: Array) -> Array:
    # A grouped kernel has the shape (group, output, input, y, x).
    group_count = len(kernel) if node.operation.startswith("Group") else 1
    return lax.conv_general_dilated(
        images,
        kernel.reshape(-1, *kernel.shape[1 - images.ndim :]),
        node.get_integers("strides"),
        _get_padding(node),
        rhs_dilation=node.get_integers("dilations"),
        feature_group_count=group_count,
    )


def _reduce_windows(node: Node, images: Array, initial: float, combine: Operation) -> Array:
    node.check_attributes(rounding_type="floor", dilations="1, 1")
    window, strides = ((1, 1, *node.get_integers(name)) for name in ("kernel", "strides"))
    padding = _get_padding(node)
    if isinstance(padding, list):
        padding = [(0, 0), (0, 0), *padding]
    return lax.reduce_window(images, initial, combine, window, strides, padding)


def _pool_average(node: Node, images: Array) -> Array:
    sums = _reduce_windows(node, images, 0.0, lax.add)
    if node.get_flag("exclude-pad"):
        return sums / _reduce_windows(node, jnp.ones_like(images[:1, :1]), 0.0, lax.add)
    return sums / math.prod(node.get_integers("kernel"))


def _normalize_batch(node: Node, images: Array, *statistics: Array) -> Array:
    gain, offset, mean, variance = (
        values.reshape(-1, *[1] * (images.ndim - 2)) for values in statistics
    )
    return (images - mean) * gain * lax.rsqrt(variance + float(node.attributes["epsilon"])) + offset


def _standardize_values(node: Node, values: Array, axes: Array) -> Array:
    node.check_attributes(normalize_variance="true", eps_mode="inside_sqrt")
    epsilon = float(node.attributes["eps"])
    return jax.nn.standardize(values, _to_axes(axes), epsilon=epsilon, algorithm="stable")


def _normalize_length(node: Node, values: Array, axes: Array) -> Array:
    node.check_attributes(eps_mode="add")
    squared_length = jnp.square(values).sum(_to_axes(axes), keepdims=True)
    return values * lax.rsqrt(squared_length + float(node.attributes["eps"]))


def _multiply_matrices(node: Node, left: Array, right: Array) -> Array:
    return jnp.matmul(
        left.mT if node.get_flag("transpose_a") else left,
        right.mT if node.get_flag("transpose_b") else right,
    )


def _apply_attention(
    node: Node, query: Array, key: Array, value: Array, mask: Array = 0.0, scale: Array = None
) -> Array:
    node.check_attributes(causal="false")
    scores = query @ key.mT * (query.shape[-1] ** -0.5 if scale is None else scale)
    is_boolean = jnp.result_type(mask) == jnp.bool_
    scores = jnp.where(mask, scores, -jnp.inf) if is_boolean else scores + mask
    return jax.nn.softmax(scores) @ value


OPERATIONS: dict[str, Operation] = {
    "Add-1": _create_elementwise("add"),
    "AvgPool-1": _pool_average,
    "AvgPool-14": _pool_average,
    "AvgPool-16": _pool_average,
    "BatchNormInference-5": _normalize_batch,
    "Broadcast-3": _broadcast_array,
    "Clamp-1": lambda node, x: x.clip(float(node.attributes["min"]), float(node.attributes["max"])),
    "Concat-1": lambda node, *arrays: _get_namespace(*arrays).concatenate(
        arrays, int(node.attributes["axis"])
    ),
    "Convert-1": _convert_dtype,
    "Convolution-1": _convolve_images,
    "Divide-1": _divide_values,
    "Einsum-7": lambda node, *operands: jnp.einsum(node.attributes["equation"], *operands),
    "Erf-1": lambda node, x: lax.erf(x),
    "FakeQuantize-1": _quantize_values,
    "Gather-8": _gather_slices,
    "Gelu-7": lambda node, x: jax.nn.gelu(x, node.attributes["approximation_mode"] == "TANH"),
    "GroupConvolution-1": _convolve_images,
    "HSigmoid-5": lambda node, x: jax.nn.hard_sigmoid(x),
    "HSwish-4": lambda node, x: jax.nn.hard_swish(x),
    "Interpolate-11": _upsample_nearest,
    "Less-1": _create_elementwise("less"),
    "MVN-6": _standardize_values,
    "MatMul-1": _multiply_matrices,
    "MaxPool-8": lambda node, images: _reduce_windows(node, images, -math.inf, lax.max),
    "MaxPool-14": lambda node, images: _reduce_windows(node, images, -math.inf, lax.max),
    "Maximum-1": _create_elementwise("maximum"),
    "Minimum-1": _create_elementwise("minimum"),
    "Multiply-1": _create_elementwise("multiply"),
    "NormalizeL2-1": _normalize_length,
    "Pad-1": _pad_array,
    "Pad-12": _pad_array,
    "Power-1": _create_elementwise("power"),
    "ReLU-1": lambda node, x: jax.nn.relu(x),
    "ReduceMean-1": _create_reduction("mean"),
    "ReduceSum-1": _create_reduction("sum"),
    "Reshape-1": _reshape_array,
    "ScaledDotProductAttention-13": _apply_attention,
    "Select-1": _create_elementwise("where"),
    "ShapeOf-3": lambda node, x: np.array(x.shape, np.int32),
    "Sigmoid-1": lambda node, x: jax.nn.sigmoid(x),
    "Slice-8": _slice_array,
    "SoftMax-8": lambda node, x: jax.nn.softmax(x, int(node.attributes["axis"])),
    "Sqrt-1": _create_elementwise("sqrt"),
    "Squeeze-1": lambda node, x, axes: x.squeeze(_to_axes(axes)),
    "StridedSlice-1": _slice_with_masks,
    "Subtract-1": _create_elementwise("subtract"),
    "Swish-4": lambda node, x, beta=1.0: x * jax.nn.sigmoid(beta * x),
    "Tanh-1": _create_elementwise("tanh"),
    "Transpose-1": lambda node, x, axes: x.transpose(_to_axes(axes)),
    "Unsqueeze-1": lambda node, x, axes: _get_namespace(x).expand_dims(x, _to_axes(axes)),
}
"""The implementation of each `Node.operation`."""
