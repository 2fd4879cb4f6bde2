"""The program of a background job: `python -m pollenlab.job_main [--ray-driver] DIRECTORY`."""

import os
import sys
from pathlib import Path

from pollenlab.jobs import (
    JOB_DIRECTORY_VARIABLE,
    JOB_MODULE,
    LOG_FILE,
    RAY_DRIVER_FLAG,
    RAY_LOG_VARIABLE,
    JobRequest,
    RayProcess,
    exit_with_parent,
    is_running_on_ray,
    run_job,
)
from pollenlab.lab import Lab

_RAY_MAX_RETRIES = 2


def _execute_request(request: JobRequest) -> object:
    return getattr(Lab(**request.lab_arguments), request.kind)(**request.arguments)


def _run_ray_driver(directory: Path) -> None:
    """Run on Ray's head node, and dispatch the job to a worker."""
    import ray

    from pollenlab.recipes import find_recipe

    os.environ[RAY_LOG_VARIABLE] = str(directory / LOG_FILE)
    os.environ[JOB_DIRECTORY_VARIABLE] = str(directory)
    with (directory / LOG_FILE).open("ab") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    ray.init(logging_level="error", log_to_driver=False)
    request = JobRequest.load(directory)
    # A search stays on the head node, so that it survives the loss of any of its workers.
    if request.kind == "search":
        run_job(directory, _execute_request)
        return
    is_detector = request.kind == "train_detector"
    process = RayProcess(
        [JOB_MODULE, str(directory)],
        b"",
        uses_gpu=is_detector or find_recipe(request.arguments.get("recipe")).requires_subprocess,
        max_retries=_RAY_MAX_RETRIES,
    )
    process.wait_for_exit(None)


def main() -> None:
    """Run the job whose directory is the last command-line argument."""
    directory = Path(sys.argv[-1])
    if RAY_DRIVER_FLAG in sys.argv:
        _run_ray_driver(directory)
        return
    if is_running_on_ray():
        exit_with_parent()
    run_job(directory, _execute_request)


if __name__ == "__main__":
    main()
