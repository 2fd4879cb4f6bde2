"""Read the status of a job from its directory."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pollenlab.jobs.backends.base import get_backend
from pollenlab.jobs.job_files import (
    CANCEL_FILE,
    HANDLE_FILE,
    LOG_FILE,
    JobActivity,
    JobReport,
    JobRequest,
    SearchProgress,
)
from pollenlab.system import read_json

JobState = Literal["waiting", "running", "finished", "failed", "cancelled", "interrupted"]

_LOG_TAIL_BYTES = 32_000
_INTERRUPTED_MESSAGE = (
    "The job's process ended without a result, probably after a shutdown or for lack of memory. "
    "Continue the job to resume from its stored progress."
)


@dataclass(frozen=True)
class JobStatus:
    """A job at one moment.

    Attributes:
        id: The job's number in its project.
        kind: The name of the `Lab` method that it calls.
        title: A description for lists of jobs.
        arguments: The method's keyword arguments.
        who: The user who submitted it.
        state: Where it is in its life cycle.
        created: The time of submission, in ISO 8601.
        seconds: Its running time, without the time in the queue.
        doing: The current step, while it runs.
        progress: The completed share of a search's trials, or else of the current step.
        scores: The step and the validation score of each fold or epoch so far.
        study: The study of a search.
        result: The method's return value, as JSON data.
        error: Why it failed, was cancelled or was interrupted.
        log: The end of its log.
        error_parameter: The `PollenlabError.parameter` of a failed job.
        error_operation: The `PollenlabError.operation` of a failed job.
    """

    id: str
    kind: str
    title: str
    arguments: dict[str, Any]
    who: str
    state: JobState
    created: str
    seconds: float
    doing: str
    progress: float | None
    scores: list[tuple[int, float]]
    study: str | None
    result: Any
    error: str | None
    log: str
    error_parameter: str | None = None
    error_operation: str | None = None

    @property
    def active(self) -> bool:
        """Whether the job is waiting or running."""
        return self.state in ("waiting", "running")

    @property
    def best(self) -> dict[str, Any] | None:
        """The part of `result` that has the `version` and `metrics` of the best new classifier."""
        if not self.result or self.kind == "train_detector":
            return None
        if self.kind == "build_library":
            run: dict[str, Any] | None = self.result["run"]
            return run and run | {"notes": [*self.result["notes"], *run["notes"]]}
        best: dict[str, Any] = (
            self.result[0]
            if isinstance(self.result, list)
            else self.result.get("best", self.result)
        )
        return best


def read_job_status(directory: Path) -> JobStatus:
    """Return the current status of the launched job of `directory`."""
    # Liveness is read before the report, so a job that finishes in between is not "interrupted".
    handle = read_json(directory / HANDLE_FILE)
    is_alive = get_backend(handle).is_job_alive(directory, handle)
    report, request = JobReport.load(directory), JobRequest.load(directory)
    state, error = _derive_state(report, is_alive, read_json(directory / CANCEL_FILE))
    description, fraction = _read_progress(directory) if state == "running" else ("", None)
    end_time = time.time() if state == "running" else _estimate_end_time(directory, report)
    return JobStatus(
        id=directory.name,
        kind=request.kind,
        title=request.title,
        arguments=request.arguments,
        who=request.user_name,
        state=state,
        created=request.created_at,
        seconds=0.0 if report.start_time is None else max(0.0, end_time - report.start_time),
        doing=description,
        progress=fraction,
        scores=report.scores,
        study=report.study_name,
        result=report.result,
        error=error,
        log=_read_log_tail(directory / LOG_FILE),
        error_parameter=report.error_parameter,
        error_operation=report.error_operation,
    )


def _derive_state(
    report: JobReport, is_alive: bool, cancelling_user: str | None
) -> tuple[JobState, str | None]:
    if report.end_time is not None:
        return "finished" if report.error is None else "failed", report.error
    if is_alive:
        return "waiting" if report.start_time is None else "running", None
    if cancelling_user:
        return "cancelled", f"Cancelled by {cancelling_user}."
    return "interrupted", _INTERRUPTED_MESSAGE


def _read_progress(directory: Path) -> tuple[str, float | None]:
    activity = JobActivity.load(directory)
    trial_fraction = SearchProgress.load(directory).completed_fraction
    fraction = activity.completed_fraction if trial_fraction is None else trial_fraction
    return activity.description, fraction


def _estimate_end_time(directory: Path, report: JobReport) -> float:
    """A killed job records no end time, so its last write stands for it."""
    paths = (directory / LOG_FILE, directory / CANCEL_FILE)
    write_times = (path.stat().st_mtime for path in paths if path.exists())
    return report.end_time or max(write_times, default=0.0)


def _read_log_tail(path: Path) -> str:
    """Keep only the text after each line's last carriage return, as a terminal would."""
    if not path.exists():
        return ""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _LOG_TAIL_BYTES))
        text = stream.read().decode(errors="replace")
    visible_lines = (line.rstrip().rpartition("\r")[2] for line in text.split("\n"))
    return "\n".join(line for line in visible_lines if line)
