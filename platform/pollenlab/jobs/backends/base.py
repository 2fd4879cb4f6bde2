"""The interface of a job backend, and the choice of one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from pollenlab.jobs.backends import local, ray_cluster


class JobBackend(Protocol):
    """Launches, polls and cancels jobs. Each backend is a module with these functions."""

    def launch_job(self, directory: Path, environment: Mapping[str, str]) -> int | str:
        """Start the job of `directory` with extra `environment` variables, and return a handle."""

    def is_job_alive(self, directory: Path, handle: Any) -> bool:
        """Return whether the job is waiting or running."""

    def kill_job(self, directory: Path, handle: Any) -> None:
        """End the job and all processes that it started."""


def select_backend() -> JobBackend:
    """Return the backend for a new job: Ray if `RAY_ADDRESS` is set, else this machine."""
    return ray_cluster if ray_cluster.get_ray_address() else local


def get_backend(handle: int | str) -> JobBackend:
    """Return the backend that issued `handle`, which is a process id or a Ray submission id."""
    return ray_cluster if isinstance(handle, str) else local
