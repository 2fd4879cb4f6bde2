"""Run long operations as background jobs."""

import inspect
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pollenlab.errors import PollenlabError
from pollenlab.io import list_data_directories, resolve_user_path
from pollenlab.jobs import (
    HANDLE_FILE,
    JOB_KINDS,
    JobRequest,
    JobStatus,
    cancel_job,
    find_active_job,
    list_job_directories,
    read_job_status,
    submit_job,
)
from pollenlab.lab.context import LabContext
from pollenlab.lab.facade import Lab
from pollenlab.text import format_suggestion, generate_numbered_names

_NON_PATH_WEIGHTS = ("hub", "none")
_STUDY_NUMBER_PATTERN = re.compile(r" \(\d+\)$")


class JobService:
    """Operations on the project's jobs. A job calls one `Lab` method in another process."""

    def __init__(self, context: LabContext) -> None:
        self._context = context

    def start_job(self, kind: str, **arguments: Any) -> JobStatus:
        """Submit a job that calls the `Lab` method `kind` with the keywords `arguments`."""
        job_arguments = _validate_arguments(kind, arguments)
        data_path = Path(job_arguments.get("data") or "")
        names = {record.path: record.name for record in self._context.get_catalog().list_records()}
        dataset_name = names.get(data_path, data_path.name)
        directory = submit_job(
            self._jobs_directory, kind, job_arguments, self._get_lab_arguments(), dataset_name
        )
        return read_job_status(directory)

    def ensure_job(self, kind: str, **arguments: Any) -> JobStatus:
        """Return the waiting or running job with this `kind` and `arguments`, or start one.

        Unlike `start_job` this is idempotent, also between threads and processes.
        """
        job_arguments = _validate_arguments(kind, arguments)
        with self._context.get_workspace().create_lock("job-submission"):
            active_job = find_active_job(
                self._jobs_directory, kind, job_arguments, self._get_lab_arguments()
            )
            return active_job or self.start_job(kind, **arguments)

    def continue_job(self, job_id: str | int, trials: int | None = None) -> JobStatus:
        """Resume an ended job from its stored progress, as a new job. See `Lab.continue_job`."""
        request = self._load_ended_request(job_id)
        arguments = dict(request.arguments)
        if trials is not None:
            if request.kind != "search" or trials < 1:
                raise PollenlabError(
                    f"trials must be at least 1, and applies only to a search. Got trials={trials} "
                    f"for a {request.kind} job.",
                    parameter="trials",
                )
            arguments["trials"] = trials
        # The default name depends on the data, which may have changed since.
        if study_name := self.get_job(job_id).study:
            arguments["study"] = study_name
        return self._resubmit_request(request, arguments)

    def repeat_job(self, job_id: str | int) -> JobStatus:
        """Start a job with the settings of an ended one. A search gets a new study."""
        request = self._load_ended_request(job_id)
        arguments = dict(request.arguments)
        if study_name := self.get_job(job_id).study:
            arguments["study"] = self._find_unused_study_name(study_name)
        return self._resubmit_request(request, arguments)

    def continue_search(self, request: Mapping[str, Any], trials: int) -> JobStatus:
        """Start a job that extends the study with this `StudyResults.request` to `trials`."""
        return self._submit_search({**request, "trials": trials})

    def repeat_search(self, request: Mapping[str, Any]) -> JobStatus:
        """Start a job with a new study that has the settings of this `StudyResults.request`."""
        study_name = self._find_unused_study_name(request["study"])
        return self._submit_search({**request, "study": study_name})

    def _submit_search(self, arguments: dict[str, Any]) -> JobStatus:
        """Read stacks with the options of the dataset's record."""
        records = {
            str(record.path): record for record in self._context.get_catalog().list_records()
        }
        record = records.get(arguments["data"])
        context = self._context.copy_for_dataset(record) if record else self._context
        return JobService(context).ensure_job("search", **arguments)

    def _find_unused_study_name(self, name: str) -> str:
        """Return `name` with the first number that no study has, except that of an active job.

        So a repeated call gives the same name, and `ensure_job` starts one job for both.
        """
        from pollenlab.search import list_study_names

        names = set(list_study_names(self._context.get_workspace(), self._context.project_name))
        names -= {job.arguments.get("study") for job in self.list_jobs() if job.active}
        candidates = generate_numbered_names(_STUDY_NUMBER_PATTERN.sub("", name))
        return next(candidate for candidate in candidates if candidate not in {*names, name})

    def list_jobs(self) -> list[JobStatus]:
        """Return the status of each job, newest first."""
        return [self.get_job(job_id) for job_id in self.list_job_ids()]

    def list_job_ids(self) -> list[str]:
        """Return the ID of each job, newest first."""
        return [directory.name for directory in list_job_directories(self._jobs_directory)]

    def get_job(self, job_id: str | int) -> JobStatus:
        """Return the status of a job, or raise a `PollenlabError` if there is no such job."""
        return read_job_status(self._find_job_directory(job_id))

    def cancel_job(self, job_id: str | int) -> JobStatus:
        """Stop a job and all of its processes, and mark its unfinished runs as interrupted."""
        cancel_job(self._find_job_directory(job_id))
        self._context.close_stale_runs()
        return self.get_job(job_id)

    @property
    def _jobs_directory(self) -> Path:
        return self._context.workspace_directory / "jobs" / self._context.project_name

    def _load_ended_request(self, job_id: str | int) -> JobRequest:
        if (job := self.get_job(job_id)).active:
            raise PollenlabError(f"Job {job.id} is still {job.state}.", operation="jobs")
        return JobRequest.load(self._find_job_directory(job_id))

    def _resubmit_request(self, request: JobRequest, arguments: dict[str, Any]) -> JobStatus:
        context = LabContext(
            self._context.workspace_directory,
            self._context.project_name,
            axes=request.lab_arguments.get("axes"),
            voxel_size=request.lab_arguments.get("voxel_size"),
        )
        return JobService(context).ensure_job(request.kind, **arguments)

    def _get_lab_arguments(self) -> dict[str, Any]:
        """Return the arguments that recreate the `Lab` in a job, as JSON data."""
        voxel_size = self._context.voxel_size
        if voxel_size is not None and not isinstance(voxel_size, str):
            voxel_size = list(voxel_size)
        return {
            "workspace": str(self._context.workspace_directory),
            "project": self._context.project_name,
            "axes": self._context.axes,
            "voxel_size": voxel_size,
        }

    def _find_job_directory(self, job_id: str | int) -> Path:
        directory = self._jobs_directory / str(job_id)
        if not str(job_id).isdecimal() or not (directory / HANDLE_FILE).exists():
            raise PollenlabError(f"There is no job '{job_id}'.", operation="jobs")
        return directory


def _validate_arguments(kind: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return `arguments` as JSON data. Errors are raised now, as a job may wait for hours."""
    if kind not in JOB_KINDS:
        raise PollenlabError(
            f"There is no job of the kind '{kind}'. {format_suggestion(kind, JOB_KINDS)}",
            parameter="kind",
        )
    try:
        inspect.signature(getattr(Lab, kind)).bind(None, **arguments)  # None stands for `self`.
        job_arguments: dict[str, Any] = json.loads(json.dumps(arguments, default=os.fspath))
    except TypeError as error:
        raise PollenlabError(f"A {kind} job cannot take these arguments: {error}.") from error
    if job_arguments.get("data") is not None:
        job_arguments["data"] = str(resolve_user_path(job_arguments["data"]))
    settings, ranges = job_arguments.get("settings") or {}, job_arguments.get("ranges") or {}
    _check_weight_paths(settings)
    _check_weight_paths(ranges)
    if recipe_name := job_arguments.get("recipe"):
        from pollenlab.recipes import find_recipe

        recipe = find_recipe(recipe_name)
        if kind == "search":
            from pollenlab.search import merge_ranges

            merge_ranges(recipe, ranges, settings)
        else:
            recipe.parse_settings(settings)
    return job_arguments


def _check_weight_paths(values: Mapping[str, object]) -> None:
    """If data directories are configured, require each `weights` path to be inside one."""
    if not list_data_directories():
        return
    for source in map(str.strip, str(values.get("weights", "hub")).split(",")):
        if source.lower() in _NON_PATH_WEIGHTS:
            continue
        if (resolved_path := resolve_user_path(source)) != Path(source):
            raise PollenlabError(
                f"Give the weights by their full path: {resolved_path}", parameter="weights"
            )
