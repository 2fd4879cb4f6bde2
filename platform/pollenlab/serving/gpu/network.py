"""Compile an OpenVINO graph with JAX, and run it in single precision."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import jax
import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.serving.gpu.graph import Graph
from pollenlab.serving.gpu.operations import OPERATIONS, Array

# Each input shape is compiled separately, so every batch of grains is padded to this size.
_BATCH_SIZE = 16
# Smaller constants, such as shapes and axes, are part of the compiled program.
_MIN_WEIGHT_SIZE = 64
# Selecting kernels by their timing is slow, and would make the outputs differ between runs.
# Without it, cuBLAS multiplies matrices faster than Triton does.
_COMPILER_OPTIONS = {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}


class JaxNetwork:
    """An OpenVINO graph on JAX's default device. It is thread-safe.

    Args:
        graph_path: The `.xml` file. The weights are in the `.bin` file of the same stem.

    Raises:
        NotImplementedError: The graph has an operation that is not in `OPERATIONS`.
    """

    def __init__(self, graph_path: Path) -> None:
        self._graph = graph = Graph.load(graph_path)
        if missing := {node.operation for node in graph.nodes} - OPERATIONS.keys():
            raise NotImplementedError(f"unsupported operations: {', '.join(sorted(missing))}")
        batch_size, *item_shape = graph.input_shape
        # A graph with a dynamic image size takes whole fields, which are too large to pad.
        self._batch_size = batch_size or (1 if None in item_shape else _BATCH_SIZE)
        self._weights = jax.device_put(
            {key: value for key, value in graph.constants.items() if value.size >= _MIN_WEIGHT_SIZE}
        )
        self._run_batch = jax.jit(self._evaluate_graph, compiler_options=_COMPILER_OPTIONS)
        self._lock = threading.Lock()

    def __call__(self, inputs: Sequence[FloatArray]) -> FloatArray:
        """Return the outputs, of shape (input, output), for preprocessed `inputs` of one shape."""
        batch_count = -(-len(inputs) // self._batch_size)
        padded = np.zeros((batch_count * self._batch_size, *inputs[0].shape), np.float32)
        np.stack(inputs, out=padded[: len(inputs)])
        # The lock makes one thread compile. JAX's default precision on a GPU has 10 mantissa bits.
        with self._lock, jax.default_matmul_precision("float32"):
            outputs = [
                self._run_batch(self._weights, batch) for batch in np.split(padded, batch_count)
            ]
        return np.concatenate(outputs)[: len(inputs)]

    def _evaluate_graph(self, weights: Mapping[str, Array], batch: Array) -> Array:
        graph = self._graph
        values = {**graph.constants, **weights, graph.input_id: batch}
        for node in graph.nodes:
            inputs = [values[input_id] for input_id in node.input_ids]
            values[node.id] = OPERATIONS[node.operation](node, *inputs)
        return values[graph.output_id]
