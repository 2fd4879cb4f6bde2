"""The output of `jobs`, `dashboard`, `demo`, `doctor` and `clean`."""

from typing import Any

from pydantic import Field

from pollenlab.cli.results.assessment import AssessmentOutput
from pollenlab.cli.results.base import JsonOutput
from pollenlab.cli.results.registry import RunOutput


class JobOutput(JsonOutput):
    """The output of `jobs JOB`."""

    id: str
    kind: str
    title: str
    arguments: dict[str, Any]
    user: str = Field(alias="who")
    state: str
    created: str
    seconds: float
    current_step: str = Field(alias="doing")
    progress: float | None
    scores: list[tuple[int, float]]
    study: str | None
    result: Any
    error: str | None
    log: str
    error_parameter: str | None
    error_operation: str | None


class JobListOutput(JsonOutput):
    """The output of `jobs`."""

    jobs: list[JobOutput]


class DashboardOutput(JsonOutput):
    """The output of `dashboard`."""

    url: str


class DemoOutput(JsonOutput):
    """The output of `demo`. `url` is absent with `--no-dashboard`."""

    simulated: bool
    project: str
    reference: str
    sample: str
    runs: list[RunOutput]
    version: int
    spectrum: AssessmentOutput
    true_counts: dict[str, int]
    url: str | None = None


class CheckOutput(JsonOutput):
    """The result of one check."""

    name: str
    ok: bool
    detail: str


class DoctorOutput(JsonOutput):
    """The output of `doctor`."""

    ok: bool
    checks: list[CheckOutput]


class CleanupItemOutput(JsonOutput):
    """One removable item."""

    description: str = Field(alias="what")
    bytes: int


class CleanupOutput(JsonOutput):
    """The output of `clean`."""

    items: list[CleanupItemOutput]
    bytes: int
    protected: dict[int, str]
    removed: bool
    checkpoint_bytes: int
