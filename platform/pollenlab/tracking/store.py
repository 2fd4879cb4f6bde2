"""The lookups and registry writes that both the MLflow client and a direct connection provide."""

from typing import Protocol

from pollenlab.tracking.records import (
    ExperimentRecord,
    RegisteredModelRecord,
    RunRecord,
    VersionRecord,
)


class ProjectStore(Protocol):
    """One project's rows in an MLflow store. Each `find_` method returns None if there is none."""

    def find_experiment(self) -> ExperimentRecord | None:
        """Return the project's experiment, even if it was deleted."""

    def find_run(self, run_id: str) -> RunRecord | None:
        """Return a run of any project, even if it was deleted."""

    def list_runs(self, *, status: str | None = None, is_active: bool = True) -> list[RunRecord]:
        """Return the active or else the deleted runs with `status` (default: any), newest first."""

    def find_registered_model(self) -> RegisteredModelRecord | None:
        """Return the project's registered model."""

    def find_version(self, number: int) -> VersionRecord | None:
        """Return the version `number`, which must fit a 32-bit integer."""

    def find_aliased_number(self, alias: str) -> int | None:
        """Return the number of the version that has `alias`."""

    def list_versions(self, run_id: str | None = None) -> list[VersionRecord]:
        """Return all versions, or those of the alphanumeric `run_id`, newest first."""

    def set_alias(self, alias: str, number: int) -> None:
        """Point `alias` to the version `number`. If that does not exist, nothing is written."""

    def delete_alias(self, alias: str) -> None:
        """Delete `alias`, if it exists."""

    def set_model_tag(self, key: str, value: str) -> None:
        """Add or replace a tag of the registered model."""

    def delete_model_tag(self, key: str) -> None:
        """Delete a tag of the registered model, if it exists."""
