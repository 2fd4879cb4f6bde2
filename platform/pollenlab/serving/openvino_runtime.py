"""Run a stored OpenVINO graph: on an NVIDIA GPU if there is one, and otherwise on the CPU."""

import logging
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.errors import PollenlabError
from pollenlab.serving.gpu.selection import find_inference_device
from pollenlab.system import get_core_count

# OpenVINO's Python bindings can deadlock when two threads convert their first array at once.
_BINDINGS_LOCK = threading.Lock()
_GPU_LOADING_LOCK = threading.Lock()
_is_cpu_forced = ContextVar("is_cpu_forced", default=False)

_logger = logging.getLogger(__name__)


def is_gpu_selected() -> bool:
    """Return whether the networks that this thread calls use a GPU."""
    return not _is_cpu_forced.get() and find_inference_device().is_gpu


@contextmanager
def force_cpu() -> Iterator[None]:
    """Run on the CPU the networks that this thread calls in the block."""
    token = _is_cpu_forced.set(True)
    try:
        yield
    finally:
        _is_cpu_forced.reset(token)


class OpenVinoNetwork:
    """An OpenVINO graph, compiled on first use. It is thread-safe.

    Args:
        graph_path: The `.xml` file. The weights are in the `.bin` file of the same stem.
        allow_gpu: Whether to use a GPU if there is one. It is cleared if the graph fails there.
    """

    def __init__(self, graph_path: Path, *, allow_gpu: bool = True) -> None:
        self.graph_path, self.allow_gpu = graph_path, allow_gpu
        self._gpu_network: Callable[[Sequence[FloatArray]], FloatArray] | None = None
        self._compiled_model: Any = None

    def __call__(self, inputs: Sequence[FloatArray]) -> FloatArray:
        """Return the outputs, of shape (input, output), for preprocessed `inputs` of one shape.

        Raises:
            PollenlabError: The graph cannot be compiled.
        """
        if self.allow_gpu and is_gpu_selected():
            try:
                return self._run_on_gpu(inputs)
            except Exception as error:  # An unsupported operation, a full GPU or a driver fault.
                reason = str(error).partition("\n")[0]
                _logger.warning("%s runs on the CPU instead: %s", self.graph_path.name, reason)
                self.allow_gpu = False
        return self._run_on_cpu(inputs)

    def _run_on_gpu(self, inputs: Sequence[FloatArray]) -> FloatArray:
        with _GPU_LOADING_LOCK:
            if self._gpu_network is None:
                from pollenlab.serving.gpu.network import JaxNetwork

                self._gpu_network = JaxNetwork(self.graph_path)
        return self._gpu_network(inputs)

    def _run_on_cpu(self, inputs: Sequence[FloatArray]) -> FloatArray:
        with _BINDINGS_LOCK:
            if self._compiled_model is None:
                self._compiled_model = self._compile_graph()
            has_fixed_batch = self._compiled_model.input().partial_shape[0].is_static
        if has_fixed_batch:  # The graph of a user's encoder takes one image at a time.
            return np.concatenate([self._run_batch(np.stack([item])) for item in inputs])
        return self._run_batch(np.stack(inputs))

    def _run_batch(self, batch: FloatArray) -> FloatArray:
        with _BINDINGS_LOCK:
            request = self._compiled_model.create_infer_request()
            # Only asynchronous requests are distributed over the streams.
            request.start_async(batch, share_inputs=True)
        request.wait()
        with _BINDINGS_LOCK:
            return np.array(request.get_output_tensor().data)

    def copy_graph(self, destination: Path) -> None:
        """Copy the `.xml` file to `destination`, and the `.bin` file beside it."""
        for suffix in (".xml", ".bin"):
            shutil.copyfile(self.graph_path.with_suffix(suffix), destination.with_suffix(suffix))

    def _compile_graph(self) -> Any:
        import openvino

        # One stream for each core is a sixth faster than one stream on all cores.
        options = {"NUM_STREAMS": str(get_core_count()), "ENABLE_CPU_PINNING": False}
        core = openvino.Core()
        # Windows cannot delete or replace a memory-mapped weights file.
        core.set_property({"ENABLE_MMAP": False})
        try:
            graph = core.read_model(self.graph_path)
            # Otherwise the float parts of an int8 graph run in half precision on some processors.
            if any(node.get_type_name() == "FakeQuantize" for node in graph.get_ops()):
                options["INFERENCE_PRECISION_HINT"] = "f32"
            return core.compile_model(graph, "CPU", options)
        except RuntimeError as error:
            raise PollenlabError(f"The network {self.graph_path} is damaged: {error}") from error
