"""The life cycle of a job's process: wait in the queue, execute, and record the outcome."""

import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from pollenlab.error_reporting import to_user_error
from pollenlab.errors import PollenlabError
from pollenlab.jobs.backends.local import delete_temp_directory
from pollenlab.jobs.job_files import JobReport, JobRequest, list_job_directories
from pollenlab.jobs.progress_recorder import JOB_DIRECTORY_VARIABLE, start_progress_recording
from pollenlab.jobs.status import read_job_status
from pollenlab.jobs.subprocesses import is_running_on_ray
from pollenlab.text import redact_credentials

_POLL_INTERVAL_SECONDS = 0.25


def run_job(directory: Path, execute_request: Callable[[JobRequest], object]) -> None:
    """Run the job of `directory` in this process, and write its result or error to its report."""
    request, report = JobRequest.load(directory), JobReport()
    os.environ[JOB_DIRECTORY_VARIABLE] = str(directory)
    start_progress_recording(report)
    try:
        with nullcontext() if is_running_on_ray() else _acquire_machine_lock(directory):
            report.start_time = time.time()
            report.save(directory)
            report.result = execute_request(request)
    except Exception as exception:
        error = _convert_exception(exception)
        report.error = redact_credentials(str(error))
        report.error_parameter, report.error_operation = error.parameter, error.operation
    delete_temp_directory(directory)
    report.end_time = time.time()
    report.save(directory)


def _convert_exception(exception: Exception) -> PollenlabError:
    try:
        return to_user_error(exception)
    except Exception:
        print(redact_credentials(traceback.format_exc()), file=sys.stderr)
        return PollenlabError(
            f"The job failed with an unexpected {type(exception).__name__}. See its log."
        )


def _acquire_machine_lock(directory: Path) -> AbstractContextManager[object]:
    """Allow one job at a time on a machine, in any workspace, since each may need all memory."""
    # A file lock is not granted in order of arrival, so earlier jobs are awaited first.
    for other_directory in list_job_directories(directory.parent):
        is_earlier = int(other_directory.name) < int(directory.name)
        while is_earlier and read_job_status(other_directory).state == "waiting":
            time.sleep(_POLL_INTERVAL_SECONDS)
    path = os.environ.get("POLLENLAB_JOB_LOCK") or user_cache_path("pollenlab") / "jobs.lock"
    return FileLock(path).acquire(poll_interval=_POLL_INTERVAL_SECONDS)
