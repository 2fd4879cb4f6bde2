"""A project: one MLflow experiment and one registered model of the same name."""

import uuid
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pollenlab.errors import PollenlabError
from pollenlab.mlflow_plugin import resolve_local_artifact_path, resolve_workspace_artifact_path
from pollenlab.storage import StoreError, Workspace
from pollenlab.tracking.artifact_cache import download_if_changed
from pollenlab.tracking.records import (
    ExperimentRecord,
    MlflowRun,
    MlflowVersion,
    RunRecord,
    VersionRecord,
)
from pollenlab.tracking.sqlite_store import SqliteStore
from pollenlab.tracking.store import ProjectStore

if TYPE_CHECKING:
    from pollenlab.tracking.client_store import ClientStore
    from pollenlab.tracking.mlflow_api import MlflowClient


class Project:
    """An open project. Create it with `Project.open`.

    In an embedded workspace, `store`, `get_run` and `fetch_artifact` do not import MLflow, which
    takes seconds. `client` and the searches do.

    Attributes:
        workspace: The workspace that provides the store, the caches and the locks.
        store: Looks up runs and versions, and writes the registered model's aliases and tags.
        name: The name of the experiment and of the registered model.
        experiment_id: The id of the experiment.
        artifact_uri: The root of the experiment's artifacts.
        default_version: The number that stands for the champion while no version has the alias.
    """

    default_version: ClassVar[int | None] = None

    def __init__(
        self, workspace: Workspace, store: ProjectStore, experiment: ExperimentRecord
    ) -> None:
        self.workspace = workspace
        self.store = store
        self.name = experiment.name
        self.experiment_id = experiment.experiment_id
        self.artifact_uri = experiment.artifact_uri

    @classmethod
    def open(cls, workspace: Workspace, name: str, create: bool) -> Self | None:
        """Open the project `name`. Return None if it does not exist and `create` is false.

        Raises:
            StoreError: If the database or the server cannot be opened.
            PollenlabError: If the experiment was deleted in MLflow.
        """
        store: ProjectStore
        if workspace.has_verified_database():
            store = SqliteStore(workspace.database_path, name)
            experiment = store.find_experiment()
        else:
            store = _connect_client(workspace, name)
            experiment = store.probe_experiment()
        if create and not (experiment and store.find_registered_model()):
            client_store = _connect_client(workspace, name)
            with workspace.create_lock("workspace"):
                client_store.create_project()
            experiment = store.find_experiment()
        if experiment is None:
            return None
        if not experiment.is_active:
            raise PollenlabError(
                f"The project '{name}' was deleted in MLflow. Restore it there, or use another "
                "project.",
                parameter="project",
            )
        return cls(workspace, store, experiment)

    @property
    def client(self) -> MlflowClient:
        """The MLflow client of the workspace's store."""
        return self._client_store.client

    @cached_property
    def _client_store(self) -> ClientStore:
        return _connect_client(self.workspace, self.name)

    def get_run(self, run_id: str) -> RunRecord:
        """Return the current state of a run.

        Raises:
            StoreError: If the store has no such run.
        """
        if run := self.store.find_run(run_id):
            return run
        raise StoreError(f"The store of the project '{self.name}' has no run {run_id}.")

    def search_runs(self, filter_string: str = "", page_size: int = 1000) -> Iterator[MlflowRun]:
        """Yield every active run that matches the MLflow `filter_string`, newest first."""
        return self._client_store.search_runs(self.experiment_id, filter_string, page_size)

    def search_run_page(
        self, page_size: int, filter_string: str = "", order_by: Sequence[str] = ()
    ) -> Any:
        """Return the first page of matching runs, as a list whose `token` is set if more match."""
        return self.client.search_runs(
            [self.experiment_id], filter_string, max_results=page_size, order_by=list(order_by)
        )

    def search_versions(self, filter_string: str = "") -> Iterator[MlflowVersion]:
        """Yield every version of the project that matches the MLflow `filter_string`."""
        return self._client_store.search_versions(filter_string)

    def find_version_by_run_tag(self, tag: str, value: str) -> VersionRecord | None:
        """Return the version of the newest registered run whose `tag` is `value`, or None."""
        for run in self.search_runs(f"tags.`{tag}` = '{value}'"):
            if versions := self.store.list_versions(run.info.run_id):
                return versions[0]
        return None

    def get_artifact_repository(self, uri: str) -> Any:
        """Return MLflow's `ArtifactRepository` for the artifact root `uri`."""
        from pollenlab.tracking.mlflow_api import get_artifact_repository

        tracking_uri = self.workspace.tracking_uri
        return get_artifact_repository(uri, tracking_uri, tracking_uri)

    def fetch_artifact(self, artifact_uri: str) -> Path:
        """Return a local path of an immutable file or directory, downloading it at most once."""
        if server_uri := self.workspace.server_uri:
            path = resolve_local_artifact_path(artifact_uri, server_uri)
        else:
            path = resolve_workspace_artifact_path(artifact_uri, self.workspace.root_directory)
        if path:
            return path
        parent_uri, _, name = artifact_uri.rpartition("/")
        cache_key = uuid.uuid5(uuid.NAMESPACE_URL, f"{self.workspace.tracking_uri} {parent_uri}")

        def download_artifact(directory: str) -> str:
            return str(self.get_artifact_repository(parent_uri).download_artifacts(name, directory))

        cache_path = self.workspace.cache_directory / "downloads" / cache_key.hex / name
        return download_if_changed(cache_path, download_artifact)


def list_artifact_errors() -> tuple[type[Exception], ...]:
    """Return the errors of fetching and parsing an artifact.

    This imports MLflow. Call it in an `except` clause, which is evaluated only after an error.
    """
    from pollenlab.tracking.mlflow_api import MlflowException

    return OSError, ValueError, MlflowException


def _connect_client(workspace: Workspace, name: str) -> ClientStore:
    from pollenlab.tracking.client_store import ClientStore

    return ClientStore(workspace, name)
