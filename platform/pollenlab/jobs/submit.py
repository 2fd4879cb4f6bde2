"""Submit, find and cancel jobs."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pollenlab.jobs.backends.base import get_backend, select_backend
from pollenlab.jobs.job_files import CANCEL_FILE, HANDLE_FILE, JobRequest, list_job_directories
from pollenlab.jobs.status import JobStatus, read_job_status
from pollenlab.system import USER_VARIABLE, get_user_name, read_json, write_json
from pollenlab.text import format_names

JOB_KINDS = ("train", "search", "ensemble", "adapt", "train_detector", "build_library")
"""The `Lab` methods that can run as a job."""


def submit_job(
    root_directory: Path,
    kind: str,
    arguments: Mapping[str, Any],
    lab_arguments: Mapping[str, object],
    dataset_name: str,
) -> Path:
    """Store a job's request and launch it.

    Args:
        root_directory: The directory of the project's jobs.
        kind: One of `JOB_KINDS`.
        arguments: The keyword arguments of that `Lab` method, as JSON data.
        lab_arguments: The keyword arguments of the `Lab`, as JSON data.
        dataset_name: The name of the dataset, for the job's title.

    Returns:
        The job's directory.
    """
    directory, user_name = _create_job_directory(root_directory), get_user_name()
    JobRequest(
        kind=kind,
        arguments=dict(arguments),
        lab_arguments=dict(lab_arguments),
        user_name=user_name,
        created_at=datetime.now(UTC).isoformat(timespec="seconds"),
        title=_format_title(kind, arguments, dataset_name),
    ).save(directory)
    handle = select_backend().launch_job(directory, {USER_VARIABLE: user_name})
    write_json(directory / HANDLE_FILE, handle)
    return directory


def find_active_job(
    root_directory: Path,
    kind: str,
    arguments: Mapping[str, Any],
    lab_arguments: Mapping[str, object],
) -> JobStatus | None:
    """Return a waiting or running job that `submit_job` started with the same values, if any."""
    for directory in list_job_directories(root_directory):
        request = JobRequest.load(directory)
        is_same = (
            request.kind == kind
            and request.arguments == arguments
            and request.lab_arguments == lab_arguments
        )
        if is_same and (status := read_job_status(directory)).active:
            return status
    return None


def cancel_job(directory: Path) -> None:
    """Kill the job of `directory`, and record who did. A job that has ended is not changed."""
    if read_job_status(directory).active:
        write_json(directory / CANCEL_FILE, get_user_name())
        handle = read_json(directory / HANDLE_FILE)
        get_backend(handle).kill_job(directory, handle)


def _format_title(kind: str, arguments: Mapping[str, Any], dataset_name: str) -> str:
    if kind == "ensemble":
        versions = ", ".join(map(str, arguments.get("versions", ())))
        return f"Ensembles of {f'versions {versions}' if versions else 'the newest versions'}"
    if kind == "build_library":
        return f"Build a library from {arguments.get('name') or dataset_name}"
    sources = [name for name in (dataset_name, *arguments.get("samples", ())) if name]
    if kind == "train_detector":
        return f"Train a detector on {format_names(sources, limit=3) or 'all reviewed fields'}"
    if kind == "adapt":
        reference = str(arguments.get("model", "champion"))
        model_name = f"version {reference}" if reference.isdecimal() else f"the {reference}"
        return f"Adapt {model_name} to {format_names(sources, limit=3) or 'all reviewed grains'}"
    recipe_name = arguments.get("recipe") or "the default recipe"
    return f"{kind.capitalize()} {recipe_name} on {dataset_name}"


def _create_job_directory(root_directory: Path) -> Path:
    directories = list_job_directories(root_directory)
    number = int(directories[0].name) if directories else 0
    while True:
        number += 1
        try:
            (directory := root_directory / str(number)).mkdir(parents=True)
        except FileExistsError:  # Another process is submitting a job.
            continue
        return directory
