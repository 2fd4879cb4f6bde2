"""List NVIDIA GPUs through the driver, without importing a training library."""

import os
from dataclasses import dataclass, replace

_BFLOAT16_COMPUTE_CAPABILITY = 8


@dataclass(frozen=True)
class Gpu:
    """One GPU. `id` is its entry in `CUDA_VISIBLE_DEVICES`."""

    id: str
    name: str
    has_bfloat16: bool
    memory_bytes: int


def list_visible_gpus() -> list[Gpu]:
    """Return the GPUs that `CUDA_VISIBLE_DEVICES` selects, or none if there is no driver."""
    gpus = _list_installed_gpus()
    selection = os.environ.get("CUDA_VISIBLE_DEVICES")
    if selection is None or not gpus:
        return gpus
    device_ids = [device_id.strip() for device_id in selection.split(",")]
    # An id that is a UUID or a MIG instance takes the properties of the first GPU.
    return [
        replace(gpus[int(device_id) % len(gpus) if device_id.isdecimal() else 0], id=device_id)
        for device_id in device_ids
        if device_id not in ("", "-1")
    ]


def _list_installed_gpus() -> list[Gpu]:
    import pynvml

    try:
        pynvml.nvmlInit()
        gpus = []
        for index in range(pynvml.nvmlDeviceGetCount()):
            handle = pynvml.nvmlDeviceGetHandleByIndex(index)
            major_version, _ = pynvml.nvmlDeviceGetCudaComputeCapability(handle)
            gpus.append(
                Gpu(
                    id=str(index),
                    name=pynvml.nvmlDeviceGetName(handle),
                    has_bfloat16=major_version >= _BFLOAT16_COMPUTE_CAPABILITY,
                    memory_bytes=pynvml.nvmlDeviceGetMemoryInfo(handle).total,
                )
            )
    except pynvml.NVMLError:
        return []
    return gpus
