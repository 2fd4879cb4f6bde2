"""A project's store through the MLflow client. Importing this module imports MLflow."""

import uuid
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pollenlab.storage import StoreError, Workspace
from pollenlab.system import call_with_timeout
from pollenlab.tracking.environment import get_http_retry_count
from pollenlab.tracking.mlflow_api import MlflowClient, MlflowException, ViewType
from pollenlab.tracking.records import (
    ExperimentRecord,
    MlflowRun,
    MlflowVersion,
    RegisteredModelRecord,
    RunRecord,
    VersionRecord,
)

_ATTEMPT_TIMEOUT_SECONDS = 5
_NOT_FOUND_CODE = "RESOURCE_DOES_NOT_EXIST"
_PAGE_SIZE = 1000


class ClientStore:
    """The `ProjectStore` of any MLflow store, with the searches that take MLflow's filter strings.

    Args:
        workspace: Provides the store. An embedded one is created or upgraded first.
        name: The project's name.

    Attributes:
        client: The MLflow client.

    Raises:
        StoreError: If the database or the server cannot be opened.
    """

    def __init__(self, workspace: Workspace, name: str) -> None:
        workspace.prepare_database()
        self._workspace, self._name = workspace, name
        try:
            self.client = MlflowClient(workspace.tracking_uri, workspace.tracking_uri)
        except Exception as error:  # Each store backend raises its own exception types.
            raise _build_store_error(workspace, error) from error

    def probe_experiment(self) -> ExperimentRecord | None:
        """Return `find_experiment()`, or raise `StoreError` soon if the store does not answer."""
        try:
            if not self._workspace.server_uri:
                return self.find_experiment()
            timeout = _ATTEMPT_TIMEOUT_SECONDS * (1 + get_http_retry_count())
            return call_with_timeout(function=self.find_experiment, timeout_seconds=timeout)
        except Exception as error:
            raise _build_store_error(self._workspace, error) from error

    def create_project(self) -> None:
        """Create the registered model and the experiment, where they do not exist yet."""
        is_embedded = self._workspace.tracking_uri.startswith("sqlite:")
        artifact_location = f"mlflow-artifacts:/{uuid.uuid4().hex[:12]}" if is_embedded else None
        for create_entity in (
            partial(self.client.create_registered_model, self._name),
            partial(self.client.create_experiment, self._name, artifact_location),
        ):
            _call_ignoring(create_entity, "RESOURCE_ALREADY_EXISTS")

    def search_runs(
        self, experiment_id: str, filter_string: str, page_size: int, is_active: bool = True
    ) -> Iterator[MlflowRun]:
        """Yield every active, or else deleted, run that matches `filter_string`, newest first."""
        view_type = ViewType.ACTIVE_ONLY if is_active else ViewType.DELETED_ONLY
        search = partial(self.client.search_runs, [experiment_id], filter_string, view_type)
        return _iterate_pages(lambda token: search(max_results=page_size, page_token=token))

    def search_versions(self, filter_string: str = "") -> Iterator[MlflowVersion]:
        """Yield every version of the project that matches `filter_string`."""
        name_filter = f"name = '{self._name}'"
        full_filter = f"{name_filter} AND {filter_string}" if filter_string else name_filter
        search = partial(self.client.search_model_versions, full_filter)
        return _iterate_pages(lambda token: search(page_token=token))

    def find_experiment(self) -> ExperimentRecord | None:
        """See `ProjectStore`."""
        if not (experiment := self.client.get_experiment_by_name(self._name)):
            return None
        return ExperimentRecord(
            experiment_id=experiment.experiment_id,
            name=experiment.name,
            artifact_uri=experiment.artifact_location,
            is_active=experiment.lifecycle_stage == "active",
            tags=experiment.tags,
        )

    def find_run(self, run_id: str) -> RunRecord | None:
        """See `ProjectStore`."""
        run = _call_ignoring(partial(self.client.get_run, run_id), _NOT_FOUND_CODE)
        return RunRecord.from_mlflow(run) if run else None

    def list_runs(self, *, status: str | None = None, is_active: bool = True) -> list[RunRecord]:
        """See `ProjectStore`."""
        if not (experiment := self.find_experiment()):
            return []
        filter_string = f"attributes.status = '{status}'" if status else ""
        runs = self.search_runs(experiment.experiment_id, filter_string, _PAGE_SIZE, is_active)
        return [RunRecord.from_mlflow(run) for run in runs]

    def find_registered_model(self) -> RegisteredModelRecord | None:
        """See `ProjectStore`."""
        get_model = partial(self.client.get_registered_model, self._name)
        if not (model := _call_ignoring(get_model, _NOT_FOUND_CODE)):
            return None
        aliases = {alias: int(number) for alias, number in model.aliases.items()}
        return RegisteredModelRecord(model.tags, aliases)

    def find_version(self, number: int) -> VersionRecord | None:
        """See `ProjectStore`."""
        get_version = partial(self.client.get_model_version, self._name, str(number))
        version = _call_ignoring(get_version, _NOT_FOUND_CODE)
        return VersionRecord.from_mlflow(version) if version else None

    def find_aliased_number(self, alias: str) -> int | None:
        """See `ProjectStore`."""
        # Faster than `find_registered_model`, for which MLflow loads every version.
        get_version = partial(self.client.get_model_version_by_alias, self._name, alias)
        if version := _call_ignoring(get_version, _NOT_FOUND_CODE, "INVALID_PARAMETER_VALUE"):
            return int(version.version)
        model = self.find_registered_model()
        return model.aliases.get(alias) if model else None

    def list_versions(self, run_id: str | None = None) -> list[VersionRecord]:
        """See `ProjectStore`."""
        versions = self.search_versions("" if run_id is None else f"run_id = '{run_id}'")
        return sorted(map(VersionRecord.from_mlflow, versions), key=lambda entry: -entry.version)

    def set_alias(self, alias: str, number: int) -> None:
        """See `ProjectStore`."""
        self.client.set_registered_model_alias(self._name, alias, str(number))

    def delete_alias(self, alias: str) -> None:
        """See `ProjectStore`."""
        self.client.delete_registered_model_alias(self._name, alias)

    def set_model_tag(self, key: str, value: str) -> None:
        """See `ProjectStore`."""
        self.client.set_registered_model_tag(self._name, key, value)

    def delete_model_tag(self, key: str) -> None:
        """See `ProjectStore`."""
        self.client.delete_registered_model_tag(self._name, key)


def _call_ignoring(function: Callable[[], Any], *error_codes: str) -> Any:
    """Return the result of `function`, or None if MLflow raises one of `error_codes`."""
    try:
        return function()
    except MlflowException as error:
        if error.error_code not in error_codes:
            raise
        return None


def _iterate_pages(fetch_page: Callable[[str | None], Any]) -> Iterator[Any]:
    token = None
    while True:
        page = fetch_page(token)
        yield from page
        if not (token := page.token):
            return


def _build_store_error(workspace: Workspace, error: Exception) -> StoreError:
    if workspace.server_uri:
        # The message of `error` is omitted: it repeats the URI, which may contain a password.
        return StoreError(
            f"The tracking server in MLFLOW_TRACKING_URI does not answer ({type(error).__name__}). "
            "Check that it is running, or unset the variable to use the local workspace."
        )
    reason = str(error).splitlines()[0]
    return StoreError(
        f"{workspace.database_path} cannot be opened: {reason}. If the workspace is read-only, "
        "copy it to a writable directory."
    )
