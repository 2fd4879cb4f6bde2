"""The files in a job's directory, and their schemas."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field

from pollenlab.system import read_json, write_json

HANDLE_FILE = "handle.json"
"""The backend's handle, written by the submitter after the launch."""
CANCEL_FILE = "cancel.json"
"""The name of the user who cancelled the job."""
LOG_FILE = "log.txt"


class _JobFile(BaseModel):
    model_config = ConfigDict(validate_by_name=True)
    file_name: ClassVar[str]

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read this file from a job's `directory`. A missing file gives the defaults."""
        return cls.model_validate(read_json(directory / cls.file_name) or {})

    def save(self, directory: Path) -> None:
        """Write this file to a job's `directory` atomically."""
        fields = type(self).model_fields
        content = {fields[name].alias or name: value for name, value in self if value is not None}
        write_json(directory / self.file_name, content)


class JobRequest(_JobFile):
    """What the job has to do. The submitter writes it once.

    Attributes:
        kind: The name of the `Lab` method to call.
        arguments: That method's keyword arguments.
        lab_arguments: The keyword arguments of the `Lab`.
        user_name: The submitter.
        created_at: The time of submission, in ISO 8601.
        title: A description for lists of jobs.
    """

    file_name = "request.json"
    kind: str
    arguments: dict[str, Any]
    lab_arguments: Annotated[dict[str, Any], Field(alias="lab")]
    user_name: Annotated[str, Field(alias="who")]
    created_at: Annotated[str, Field(alias="created")]
    title: str


class JobReport(_JobFile):
    """The state and outcome of the job. Only its main process writes it.

    Attributes:
        start_time: The Unix time at which the job left the queue.
        end_time: The Unix time at which it finished or failed.
        scores: The step and the validation score of each fold or epoch.
        study_name: The study of a search.
        result: The return value of the `Lab` method.
        error: The message of the error that ended the job.
        error_parameter: That error's `PollenlabError.parameter`.
        error_operation: That error's `PollenlabError.operation`.
    """

    file_name = "report.json"
    start_time: Annotated[float | None, Field(alias="begun")] = None
    end_time: Annotated[float | None, Field(alias="ended")] = None
    scores: list[tuple[int, float]] = []
    study_name: Annotated[str | None, Field(alias="study")] = None
    result: Any = None
    error: str | None = None
    error_parameter: str | None = None
    error_operation: str | None = None


class JobActivity(_JobFile):
    """The latest step or log message of any process of the job, and the step's completed share."""

    file_name = "activity.json"
    description: str = "Reading the data"
    completed_fraction: float | None = None


class SearchProgress(_JobFile):
    """The share of a search's trials that have finished."""

    file_name = "search-progress.json"
    completed_fraction: float | None = None


def list_job_directories(root_directory: Path) -> list[Path]:
    """Return the directories of launched jobs in `root_directory`, newest first."""
    directories = (path.parent for path in root_directory.glob(f"*/{HANDLE_FILE}"))
    return sorted(
        (directory for directory in directories if directory.name.isdecimal()),
        key=lambda directory: -int(directory.name),
    )
