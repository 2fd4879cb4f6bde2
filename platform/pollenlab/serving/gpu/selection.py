"""Decide whether networks run on a GPU. JAX is imported only if it has a plug-in and a GPU."""

import functools
import os
from dataclasses import dataclass
from importlib.util import find_spec

from pollenlab.system import get_user_cache_directory, list_visible_gpus


@dataclass(frozen=True)
class InferenceDevice:
    """Where stored networks run. `reason` says why, as a sentence for the user."""

    is_gpu: bool
    reason: str


@functools.cache
def find_inference_device() -> InferenceDevice:
    """Return the first visible GPU if JAX can use it, or else the CPU."""
    if not find_spec("jax_plugins"):
        return InferenceDevice(False, "The extra cuda is not installed.")
    if not (gpus := list_visible_gpus()):
        return InferenceDevice(False, "No NVIDIA GPU is visible.")
    # By default JAX reserves three quarters of the GPU's memory for this process.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        import jax

        jax.devices("gpu")
    except (ImportError, RuntimeError) as error:
        return InferenceDevice(False, f"JAX cannot use the {gpus[0].name}: {error}")
    if not jax.config.jax_compilation_cache_dir:
        jax.config.update("jax_compilation_cache_dir", str(get_user_cache_directory() / "xla"))
    return InferenceDevice(True, f"JAX found {gpus[0].name}.")
