"""Write the progress events of a job's processes to its directory."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from pollenlab.jobs.job_files import JobActivity, JobReport, SearchProgress
from pollenlab.system import (
    ProgressEvent,
    ScoreEvent,
    StepEvent,
    StudyEvent,
    configure_logging,
    set_progress_listener,
)

JOB_DIRECTORY_VARIABLE = "POLLENLAB_JOB_DIRECTORY"
"""The environment variable that tells a job's worker processes where to record progress."""


class _ProgressRecorder(logging.Handler):
    def __init__(self, directory: Path, report: JobReport | None) -> None:
        super().__init__()
        self._directory = directory
        self._report = report

    def emit(self, record: logging.LogRecord) -> None:
        self._save_file(JobActivity(description=record.getMessage()))

    def record_event(self, event: ProgressEvent) -> None:
        match event:
            case StepEvent(description, completed_count, total_count):
                activity = JobActivity(
                    description=f"{description}: {completed_count} of {total_count}",
                    completed_fraction=completed_count / max(1, total_count),
                )
                self._save_file(activity)
            case StudyEvent(study_name, finished_count, trial_count):
                fraction = min(1.0, finished_count / trial_count)
                self._save_file(SearchProgress(completed_fraction=fraction))
                if self._report and self._report.study_name != study_name:
                    self._report.study_name = study_name
                    self._save_file(self._report)
            case ScoreEvent(step, score) if self._report:
                self._report.scores.append((step, score))
                self._save_file(self._report)

    def _save_file(self, job_file: JobActivity | JobReport | SearchProgress) -> None:
        # A failure to record progress must not fail the work.
        with suppress(OSError):
            job_file.save(self._directory)


def start_progress_recording(report: JobReport | None = None) -> None:
    """Log to standard error and, inside a job, record log messages and progress events.

    Args:
        report: The job's report, which receives the scores and the study name. Only the job's
            main process passes it.
    """
    if not (directory := os.environ.get(JOB_DIRECTORY_VARIABLE)):
        configure_logging()
        return
    recorder = _ProgressRecorder(Path(directory), report)
    configure_logging(recorder)
    set_progress_listener(recorder.record_event)
