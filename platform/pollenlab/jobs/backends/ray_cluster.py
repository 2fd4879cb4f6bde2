"""The backend that runs a job on the Ray cluster at `RAY_ADDRESS`."""

import os
import shlex
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pollenlab.errors import PollenlabError
from pollenlab.jobs.job_files import JobReport
from pollenlab.jobs.subprocesses import JOB_MODULE, RAY_DRIVER_FLAG
from pollenlab.system import call_with_timeout

_TIMEOUT_SECONDS = 30


def get_ray_address() -> str:
    """Return the URL of Ray's job server, or an empty string if none is configured."""
    return os.environ.get("RAY_ADDRESS", "")


def launch_job(directory: Path, environment: Mapping[str, str]) -> str:
    """Submit the job of `directory`, and return Ray's submission id.

    The cluster's machines must see `directory` and the data under the same paths.
    """
    command = shlex.join(["python", "-P", "-u", "-m", JOB_MODULE, RAY_DRIVER_FLAG, str(directory)])
    runtime_env = {"env_vars": dict(environment)}
    return str(_call_ray(lambda ray: ray.submit_job(entrypoint=command, runtime_env=runtime_env)))


def is_job_alive(directory: Path, handle: str) -> bool:
    """Return whether the job is pending or running. A restarted cluster knows no earlier job."""

    def query_status(client: Any) -> bool:
        try:
            return not client.get_job_status(handle).is_terminal()
        except RuntimeError:
            # Ray's client raises RuntimeError for every HTTP status, 404 included.
            if any(job.submission_id == handle for job in client.list_jobs()):
                raise
            return False

    if not get_ray_address() or JobReport.load(directory).end_time is not None:
        return False
    return _call_ray(query_status)


def kill_job(directory: Path, handle: str) -> None:
    """Stop the job, and wait until Ray reports that it has ended."""
    _call_ray(lambda client: client.stop_job(handle))
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while is_job_alive(directory, handle) and time.monotonic() < deadline:
        time.sleep(0.2)


def _call_ray[Result](request: Callable[[Any], Result]) -> Result:
    address = get_ray_address()
    if not address.startswith(("http://", "https://")):
        raise PollenlabError("Set RAY_ADDRESS to Ray's job server, such as http://ray-head:8265.")
    try:
        return call_with_timeout(_TIMEOUT_SECONDS, lambda: request(_create_client(address)))
    except ImportError as error:
        raise PollenlabError(
            "RAY_ADDRESS is set, but Ray is not installed. Install pollenlab with the `ray` extra."
        ) from error
    except Exception as error:  # Ray's client raises its own errors and those of `requests`.
        raise PollenlabError(
            f"Ray at RAY_ADDRESS does not answer ({type(error).__name__}). Check that it is up and "
            "that RAY_AUTH_TOKEN is its token, or unset the address to run jobs on this machine."
        ) from error


@cache
def _create_client(address: str) -> Any:
    from ray.job_submission import JobSubmissionClient

    return JobSubmissionClient(address)
