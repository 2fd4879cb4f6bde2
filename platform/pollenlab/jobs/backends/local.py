"""The backend that runs a job as a detached process on this machine."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from pollenlab.errors import PollenlabError
from pollenlab.jobs.job_files import LOG_FILE, JobRequest
from pollenlab.jobs.subprocesses import JOB_MODULE
from pollenlab.system import DETACHED_FLAGS, UTF8_ENVIRONMENT

# This intermediate process exits at once. The orphaned job then survives the termination of the
# submitter's process tree, and leaves the submitter no zombie.
_DETACH_SCRIPT = (
    "import subprocess, sys;"
    "print(subprocess.Popen(sys.argv[1:], stdout=2, start_new_session=True).pid)"
)
_TEMP_DIRECTORY_NAME = "scratch"
_EXEC_TIMEOUT_SECONDS = 1
_KILL_TIMEOUT_SECONDS = 5
_MAX_START_DELAY_SECONDS = 30


def launch_job(directory: Path, environment: Mapping[str, str]) -> int:
    """Start the job of `directory` with extra `environment` variables, and return its process id.

    Raises:
        PollenlabError: If the process cannot be created.
    """
    (temp_directory := directory / _TEMP_DIRECTORY_NAME).mkdir()
    command = [sys.executable, "-P", "-u", "-m", JOB_MODULE, str(directory)]
    with (directory / LOG_FILE).open("ab") as log:
        launcher = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _DETACH_SCRIPT, *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**os.environ, **environment, "TMPDIR": str(temp_directory), **UTF8_ENVIRONMENT},
            creationflags=DETACHED_FLAGS,
        )
    if launcher.returncode:
        raise PollenlabError(f"The job could not be started. See {directory / LOG_FILE}.")
    process_id = int(launcher.stdout)
    # The command line, which identifies the process, is empty for an instant after the start.
    deadline = time.monotonic() + _EXEC_TIMEOUT_SECONDS
    while not is_job_alive(directory, process_id) and time.monotonic() < deadline:
        time.sleep(0.005)
    return process_id


def is_job_alive(directory: Path, handle: int) -> bool:
    """Return whether the process `handle` exists and runs the job of `directory`."""
    return _find_process(directory, handle) is not None


def kill_job(directory: Path, handle: int) -> None:
    """Kill the job's process tree. Its runs, studies and checkpoints remain valid.

    Raises:
        PollenlabError: If the process belongs to another account.
    """
    process_tree = []
    if process := _find_process(directory, handle):
        try:
            process.suspend()  # It must not start another child after the children are listed.
            process_tree = [process, *process.children(recursive=True)]
        except psutil.NoSuchProcess:
            pass
        except psutil.AccessDenied as error:
            raise PollenlabError(
                f"Job {directory.name} runs under another account. Cancel it from that account."
            ) from error
    for member in process_tree:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    deadline = time.monotonic() + _KILL_TIMEOUT_SECONDS
    while not all(map(_has_exited, process_tree)) and time.monotonic() < deadline:
        time.sleep(0.02)
    delete_temp_directory(directory)


def delete_temp_directory(directory: Path) -> None:
    """Delete the temporary files of the job of `directory`."""
    shutil.rmtree(directory / _TEMP_DIRECTORY_NAME, ignore_errors=True)


def _find_process(directory: Path, process_id: int) -> psutil.Process | None:
    """Check the command line too, since process ids are reused and a workspace may be a copy."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(process_id)
        try:
            is_job = process.cmdline()[-1:] == [str(directory)]
        except psutil.AccessDenied:
            is_job = _has_matching_start_time(process, directory)
        if is_job:
            return process
    return None


def _has_matching_start_time(process: psutil.Process, directory: Path) -> bool:
    """Windows and macOS hide the command line of another user's process, but not its start time."""
    delay_seconds = process.create_time() - (directory / JobRequest.file_name).stat().st_mtime
    return bool(abs(delay_seconds) < _MAX_START_DELAY_SECONDS)


def _has_exited(process: psutil.Process) -> bool:
    """A zombie keeps its file locks until its last thread has exited."""
    try:
        return bool(process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1)
    except psutil.NoSuchProcess:
        return True
