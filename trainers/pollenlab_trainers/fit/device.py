"""Select the training device, and configure Keras for it."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import keras

from pollenlab.errors import UnrecoverableTrainingError
from pollenlab.system import list_visible_gpus


@dataclass(frozen=True)
class TrainingDevice:
    """Where training runs.

    Attributes:
        gpu_count: The number of GPUs in use, or 0 for the CPU.
        dtype_policy: The name of the Keras dtype policy.
        reason: Why this device was selected, as a sentence for the user.
        memory_bytes: The memory of the smallest GPU in use.
    """

    gpu_count: int
    dtype_policy: str
    reason: str
    memory_bytes: int = 0

    @property
    def uses_xla(self) -> bool:
        """Whether steps are compiled. TensorFlow cannot compile one with mirrored variables."""
        backend = keras.backend.backend()
        can_compile = backend == "jax" or (backend == "tensorflow" and self.gpu_count == 1)
        return can_compile and self.dtype_policy != "float32"

    def __str__(self) -> str:
        hardware = {0: "CPU", 1: "1 GPU"}.get(self.gpu_count, f"{self.gpu_count} GPUs")
        description = f"{hardware}, {keras.backend.backend()}, {self.dtype_policy}"
        return f"{description}, XLA" if self.uses_xla else description


def find_device(precision: str = "auto") -> TrainingDevice:
    """Return all GPUs that the Keras backend can use, or else the CPU.

    Args:
        precision: The dtype policy on a GPU. "auto" selects the best mixed policy that it supports.
    """
    gpus, backend = list_visible_gpus(), keras.backend.backend()
    if not gpus:
        return TrainingDevice(0, "float32", "No NVIDIA GPU is visible.")
    usable_count = _count_usable_gpus(backend)
    if not usable_count:
        reason = f"{backend} cannot use the {gpus[0].name}."
        if backend == "tensorflow":
            reason += f" {get_cuda_hint(sys.platform)}"
        return TrainingDevice(0, "float32", reason)
    mixed_policy = "mixed_bfloat16" if all(gpu.has_bfloat16 for gpu in gpus) else "mixed_float16"
    usable_gpus = gpus[:usable_count]
    return TrainingDevice(
        gpu_count=usable_count,
        dtype_policy=mixed_policy if precision == "auto" else precision,
        reason=f"{backend} found {', '.join(gpu.name for gpu in usable_gpus)}.",
        memory_bytes=min(gpu.memory_bytes for gpu in usable_gpus),
    )


def get_cuda_hint(platform: str) -> str:
    """Return how to give TensorFlow a GPU on `platform`, a value of `sys.platform`."""
    if platform == "linux":
        return 'Install the extra: pip install ".[cuda]".'
    return "TensorFlow supports NVIDIA GPUs on Linux only. On Windows, use WSL 2."


@contextlib.contextmanager
def use_device(device: TrainingDevice, batch_size: int) -> Iterator[None]:
    """Give models created in the block the device's dtype policy, and mirror them over its GPUs.

    Raises:
        UnrecoverableTrainingError: The block ran out of memory. The message quotes `batch_size`.
    """
    with contextlib.ExitStack() as stack:
        stack.callback(keras.config.set_dtype_policy, keras.config.dtype_policy())
        keras.config.set_dtype_policy(device.dtype_policy)
        if device.gpu_count > 1:
            stack.enter_context(_create_mirrored_scope(device.gpu_count))
        try:
            yield
        except Exception as error:
            if not _is_out_of_memory(error):
                raise
            raise UnrecoverableTrainingError(
                f"Training ran out of memory on the {'GPU' if device.gpu_count else 'CPU'}. "
                f"Reduce batch_size from {batch_size} to {max(1, batch_size // 2)}, "
                "or reduce size or trained_stages.",
                parameter="batch_size",
            ) from error


def _count_usable_gpus(backend: str) -> int:
    if backend == "torch":  # Keras uses only one GPU through PyTorch.
        import torch

        return int(torch.cuda.is_available())
    if backend == "jax":
        import jax

        return sum(device.platform == "gpu" for device in jax.devices())
    import tensorflow

    return len(tensorflow.config.list_physical_devices("GPU"))


def _create_mirrored_scope(device_count: int) -> contextlib.AbstractContextManager[object]:
    scope: contextlib.AbstractContextManager[object]
    if keras.backend.backend() == "jax":
        scope = keras.distribution.DataParallel().scope()
    else:
        import tensorflow

        device_type = "GPU" if tensorflow.config.list_logical_devices("GPU") else "CPU"
        device_names = [f"{device_type}:{index}" for index in range(device_count)]
        scope = tensorflow.distribute.MirroredStrategy(device_names).scope()
    return scope


def _is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, MemoryError):
        return True
    if keras.backend.backend() == "tensorflow":
        import tensorflow

        return isinstance(error, tensorflow.errors.ResourceExhaustedError)
    if keras.backend.backend() == "torch":
        import torch

        return isinstance(error, torch.cuda.OutOfMemoryError)
    # JAX has no type for this. It puts XLA's status code in a RuntimeError or a ValueError.
    return "RESOURCE_EXHAUSTED" in str(error)
