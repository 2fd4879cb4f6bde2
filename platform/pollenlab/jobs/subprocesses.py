"""Run a Python module as a child process, locally or on Ray. It exits with its parent."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from pollenlab.jobs.progress_recorder import JOB_DIRECTORY_VARIABLE
from pollenlab.system import NEW_GROUP_FLAGS, UTF8_ENVIRONMENT

JOB_MODULE = "pollenlab.job_main"
"""The program of a job. Its last argument is the job's directory."""
RAY_DRIVER_FLAG = "--ray-driver"
RAY_LOG_VARIABLE = "POLLENLAB_RAY_LOG"
"""Set in a job on Ray, to the log file that all its processes append to."""

_POLL_INTERVAL_SECONDS = 0.2
_STDERR_DESCRIPTOR = 2


def is_running_on_ray() -> bool:
    """Return whether this process belongs to a job on Ray."""
    return RAY_LOG_VARIABLE in os.environ


def count_ray_gpus() -> int:
    """Return the number of GPUs in the Ray cluster that this process is connected to."""
    import ray

    return int(ray.cluster_resources().get("GPU", 0))


class LocalProcess:
    """A child process on this machine.

    Args:
        arguments: The module to run, then its arguments.
        input_bytes: Written to its standard input, which then stays open.
        environment: Variables to add to this process's.
        log: The destination of its standard output and standard error.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        input_bytes: bytes,
        environment: Mapping[str, str],
        log: IO[bytes] | int = _STDERR_DESCRIPTOR,
    ) -> None:
        # In a new session it does not receive Ctrl-C. It exits when its standard input closes.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", *arguments],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env={**os.environ, **UTF8_ENVIRONMENT, **environment},
            start_new_session=True,
            creationflags=NEW_GROUP_FLAGS,
        )
        assert self._process.stdin
        # The pipe of a process that has exited raises EPIPE, or EINVAL on Windows.
        with suppress(OSError):
            self._process.stdin.write(input_bytes)
            self._process.stdin.flush()

    def wait_for_exit(self, timeout_seconds: float | None = 0) -> int | None:
        """Return the exit code, or None if it is still running after `timeout_seconds`."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(timeout_seconds)
        return None

    def kill(self) -> None:
        """Kill the process, and release its pipe."""
        with suppress(OSError), self._process:
            self._process.kill()


class RayProcess:
    """A child process on a Ray worker. Ray queues it until a worker has a free CPU.

    Args:
        arguments: The module to run, then its arguments.
        input_bytes: Written to its standard input.
        uses_gpu: Whether it also waits for a GPU, if the cluster has any.
        max_retries: How often Ray restarts it after the loss of a worker.
    """

    def __init__(
        self, arguments: Sequence[str], input_bytes: bytes, *, uses_gpu: bool, max_retries: int = 0
    ) -> None:
        import ray

        gpu_count = 1 if uses_gpu and count_ray_gpus() else 0
        decorator = ray.remote(num_cpus=1, num_gpus=gpu_count, max_retries=max_retries, max_calls=1)
        environment = {
            name: os.environ[name] for name in (RAY_LOG_VARIABLE, JOB_DIRECTORY_VARIABLE)
        }
        self._task: Any = decorator(_run_on_worker).remote(
            list(arguments), input_bytes, environment
        )

    def wait_for_exit(self, timeout_seconds: float | None = 0) -> int | None:
        """Return the exit code, or None if it is still running after `timeout_seconds`."""
        import ray

        finished_tasks, _ = ray.wait([self._task], timeout=timeout_seconds)
        if not finished_tasks:
            return None
        try:
            return int(ray.get(self._task))
        except ray.exceptions.RayError as error:
            print(f"A Ray worker was lost: {type(error).__name__}", file=sys.stderr)
            return 1

    def kill(self) -> None:
        """Cancel the task, and kill its worker process."""
        import ray

        ray.cancel(self._task, force=True)


def _run_on_worker(
    arguments: Sequence[str], input_bytes: bytes, environment: Mapping[str, str]
) -> int | None:
    # Ray sets this to the task's CPU count. Here one Ray CPU is a slot for a job, not one core.
    os.environ.pop("OMP_NUM_THREADS", None)
    with open(environment[RAY_LOG_VARIABLE], "ab") as log:
        return LocalProcess(arguments, input_bytes, environment, log).wait_for_exit(None)


def exit_with_parent() -> None:
    """Exit when the parent closes standard input. Call this after reading all input.

    The pipe is polled. On Windows a thread blocked in reading it would also block the loading of
    DLLs, and so the import of any compiled module (NumPy issue 24290).
    """
    descriptor = sys.stdin.fileno()
    os.set_blocking(descriptor, False)

    def exit_at_end_of_input() -> None:
        while True:
            try:
                os.read(descriptor, 1)
            except BlockingIOError:
                time.sleep(_POLL_INTERVAL_SECONDS)
            else:
                os._exit(1)

    threading.Thread(target=exit_at_end_of_input, daemon=True).start()
