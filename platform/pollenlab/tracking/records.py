"""Plain copies of MLflow's entities. They are far smaller, and need no import of MLflow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pollenlab.tracking.tags import RunTags

# MLflow's entities are only partly annotated.
type MlflowRun = Any
"""A `mlflow.entities.Run`."""
type MlflowVersion = Any
"""A `mlflow.entities.model_registry.ModelVersion`."""


@dataclass(frozen=True, kw_only=True)
class ExperimentRecord:
    """An MLflow experiment.

    Attributes:
        artifact_uri: The root of its artifacts.
        is_active: False if it was deleted in MLflow.
    """

    experiment_id: str
    name: str
    artifact_uri: str
    is_active: bool
    tags: dict[str, str]


@dataclass(frozen=True)
class RunRecord:
    """An MLflow run.

    Attributes:
        status: MLflow's status, such as "RUNNING".
        tags: All tags in their stored form. `parsed_tags` gives typed access.
        artifact_uri: The root of its artifacts. Empty, like `experiment_id`, if it is not stored.
        is_active: False if it was deleted in MLflow.
    """

    run_id: str
    name: str
    status: str
    start_time_ms: int
    tags: dict[str, str]
    metrics: dict[str, float]
    params: dict[str, str]
    end_time_ms: int | None = None
    experiment_id: str = ""
    artifact_uri: str = ""
    is_active: bool = True

    @classmethod
    def from_mlflow(cls, run: MlflowRun) -> Self:
        """Copy the fields of `run`."""
        return cls(
            run_id=run.info.run_id,
            name=run.info.run_name,
            status=run.info.status,
            start_time_ms=run.info.start_time,
            tags=run.data.tags,
            metrics=run.data.metrics,
            params=run.data.params,
            end_time_ms=run.info.end_time,
            experiment_id=run.info.experiment_id,
            artifact_uri=run.info.artifact_uri,
            is_active=run.info.lifecycle_stage == "active",
        )

    @cached_property
    def parsed_tags(self) -> RunTags:
        """The typed form of `tags`."""
        return RunTags.from_mlflow(self.tags)


@dataclass(frozen=True)
class VersionRecord:
    """A registered version: its number, its run, and the artifact URI of its model."""

    version: int
    run_id: str
    source: str

    @classmethod
    def from_mlflow(cls, version: MlflowVersion) -> Self:
        """Copy the fields of `version`."""
        return cls(int(version.version), version.run_id, version.source)


@dataclass(frozen=True)
class RegisteredModelRecord:
    """The tags of a registered model, and the version number of each of its aliases."""

    tags: dict[str, str]
    aliases: dict[str, int]
