"""Write to a run, and keep its status correct however its process ends.

MLflow leaves a killed run RUNNING indefinitely. Here a live run holds a file lock, and on a shared
server also sends a heartbeat. `terminate_stale_runs` ends the runs that have neither.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import Timeout

from pollenlab.error_reporting import propagate_import_interrupt
from pollenlab.system import call_with_timeout, get_user_name
from pollenlab.text import redact_credentials
from pollenlab.tracking.environment import extend_http_retries
from pollenlab.tracking.project import Project
from pollenlab.tracking.run_artifacts import MODEL_ARTIFACT_NAME
from pollenlab.tracking.tags import RunTags

if TYPE_CHECKING:
    from pollenlab.tracking.mlflow_api import Metric, Param, RunTag

_HEARTBEAT_INTERVAL_SECONDS = 30
_HEARTBEAT_TIMEOUT_SECONDS = 600
_SHUTDOWN_TIMEOUT_SECONDS = 8
_SYSTEM_METRICS_INTERVAL_SECONDS = 5
_MAX_ERROR_LENGTH = 2000


class ActiveRun:
    """A run that is open for writing.

    Attributes:
        project: The project that contains the run.
        run_id: The MLflow run id.
        artifact_uri: The root of the run's artifacts.
    """

    def __init__(self, project: Project, run_id: str, artifact_uri: str) -> None:
        self.project = project
        self.run_id = run_id
        self.artifact_uri = artifact_uri
        self._pending_batches: deque[tuple[list[Metric], list[Param], list[RunTag]]] = deque()
        self._flush_lock = threading.Lock()

    @classmethod
    def from_run_id(cls, project: Project, run_id: str) -> Self:
        """Open an existing run."""
        return cls(project, run_id, project.get_run(run_id).artifact_uri)

    @classmethod
    def restore_run(cls, project: Project, run_id: str) -> Self:
        """Open an existing run, and restore it first if it was deleted in MLflow."""
        if not project.get_run(run_id).is_active:
            project.client.restore_run(run_id)
        return cls.from_run_id(project, run_id)

    def has_model(self) -> bool:
        """Return whether the run's artifacts include a model."""
        repository = self.project.get_artifact_repository(self.artifact_uri)
        return bool(repository.list_artifacts(MODEL_ARTIFACT_NAME))

    def log_batch(
        self,
        metrics: Mapping[str, float] | None = None,
        params: Mapping[str, object] | None = None,
        tags: Mapping[str, str] | None = None,
        step: int = 0,
        synchronous: bool = True,
    ) -> None:
        """Log metrics, parameters and tags in one request.

        Args:
            metrics: Values by metric name.
            params: Values by parameter name, which are stored as `str(value)`.
            tags: Tags in their stored form; see `RunTags.to_mlflow`.
            step: The step of `metrics`.
            synchronous: If false, a server is written to in the background, so that an outage does
                not block the caller. A batch that fails is sent again by the next call.
        """
        from pollenlab.tracking.mlflow_api import Metric, Param, RunTag

        timestamp_ms = int(time.time() * 1000)
        self._pending_batches.append(
            (
                [Metric(key, value, timestamp_ms, step) for key, value in (metrics or {}).items()],
                [Param(key, str(value)) for key, value in (params or {}).items()],
                [RunTag(key, value) for key, value in (tags or {}).items()],
            )
        )
        if synchronous or not self.project.workspace.server_uri:
            self._flush_batches()
        elif not self._flush_lock.locked():
            threading.Thread(target=self._try_flush_batches, daemon=True).start()

    def _flush_batches(self) -> None:
        with self._flush_lock:
            while self._pending_batches:
                self.project.client.log_batch(self.run_id, *self._pending_batches[0])
                self._pending_batches.popleft()

    def _try_flush_batches(self) -> None:
        with suppress(Exception):
            self._flush_batches()

    @contextmanager
    def monitor_system_metrics(self) -> Iterator[None]:
        """Log CPU, memory and GPU utilisation while the block runs."""
        from mlflow.system_metrics.system_metrics_monitor import SystemMetricsMonitor

        monitor = SystemMetricsMonitor(
            self.run_id,
            _SYSTEM_METRICS_INTERVAL_SECONDS,
            tracking_uri=self.project.workspace.tracking_uri,
        )
        monitor.start()
        try:
            yield
        finally:
            with suppress(TimeoutError):
                call_with_timeout(
                    function=monitor.finish, timeout_seconds=_SHUTDOWN_TIMEOUT_SECONDS
                )

    def log_directory(self, directory: Path) -> None:
        """Upload the contents of `directory` to the root of the run's artifacts."""
        self.project.get_artifact_repository(self.artifact_uri).log_artifacts(str(directory))

    def register_model(self) -> int:
        """Register the logged model and return its version number.

        Call it last: a run that has a version counts as finished.
        """
        project, source = self.project, f"{self.artifact_uri}/{MODEL_ARTIFACT_NAME}"
        project.client.create_model_version(project.name, source, self.run_id)
        # A request whose response was lost is retried, which creates a second version.
        versions = project.store.list_versions(self.run_id)
        number, *duplicate_numbers = sorted(version.version for version in versions)
        for duplicate_number in duplicate_numbers:
            project.client.delete_model_version(project.name, str(duplicate_number))
        return number


@contextmanager
def start_run(
    project: Project, name: str, tags: Mapping[str, str], resume_run_id: str | None = None
) -> Iterator[ActiveRun]:
    """Yield a RUNNING run, and set its final status when the block exits.

    Args:
        project: The project to create the run in.
        name: The run's display name.
        tags: Tags in their stored form; see `RunTags.to_mlflow`.
        resume_run_id: A run to reopen instead. `name` and `tags` are then ignored.
    """
    stop_event = threading.Event()
    with project.workspace.acquire_activity_lock() as lock_name, extend_http_retries():
        process_tags = RunTags(
            lock_name=lock_name, heartbeat_time=time.time(), user=get_user_name()
        ).to_mlflow()
        if resume_run_id:
            run = ActiveRun.restore_run(project, resume_run_id)
            run.log_batch(tags=process_tags)
            project.client.update_run(resume_run_id, "RUNNING")
        else:
            all_tags = {**tags, **process_tags, **RunTags(usage_tracked="true").to_mlflow()}
            info = project.client.create_run(project.experiment_id, None, all_tags, name).info
            run = ActiveRun(project, info.run_id, info.artifact_uri)
        if project.workspace.server_uri:
            threading.Thread(target=_send_heartbeats, args=(run, stop_event), daemon=True).start()
        try:
            with propagate_import_interrupt():
                yield run
        except BaseException as error:
            # If the store itself failed, `terminate_stale_runs` ends the run later.
            with suppress(Exception):
                call_with_timeout(
                    function=partial(_record_failure, run, error),
                    timeout_seconds=_SHUTDOWN_TIMEOUT_SECONDS,
                )
            raise
        else:
            project.client.set_terminated(run.run_id, "FINISHED")
        finally:
            stop_event.set()


def terminate_stale_runs(project: Project) -> None:
    """End each RUNNING run whose process no longer exists."""
    for run in project.store.list_runs(status="RUNNING"):
        tags = run.parsed_tags
        if not tags.lock_name.isalnum():  # The name becomes part of a path.
            continue
        lock = project.workspace.create_lock(tags.lock_name)
        is_remote = project.workspace.server_uri and not Path(lock.lock_file).exists()
        if is_remote and time.time() - tags.heartbeat_time < _HEARTBEAT_TIMEOUT_SECONDS:
            continue
        with suppress(Timeout), lock.acquire(blocking=False):
            if project.get_run(run.run_id).status == "RUNNING":
                _terminate_if_permitted(project, run.run_id)


def _terminate_if_permitted(project: Project, run_id: str) -> None:
    """End a stale run, unless the server refuses this user. Another user's call then ends it."""
    from pollenlab.tracking.mlflow_api import MlflowException

    try:
        _terminate_run(project, run_id, "KILLED")
    except MlflowException as error:
        if error.error_code != "PERMISSION_DENIED":
            raise


def _record_failure(run: ActiveRun, error: BaseException) -> None:
    message = redact_credentials(str(error))[:_MAX_ERROR_LENGTH]
    run.log_batch(tags=RunTags(error=message).to_mlflow())
    _terminate_run(run.project, run.run_id, "FAILED" if isinstance(error, Exception) else "KILLED")


def _terminate_run(project: Project, run_id: str, status: str) -> None:
    """Set `status`, or FINISHED if the run completed its last step, the registration."""
    is_registered = any(project.store.list_versions(run_id))
    project.client.set_terminated(run_id, "FINISHED" if is_registered else status)


def _send_heartbeats(run: ActiveRun, stop_event: threading.Event) -> None:
    from pollenlab.tracking.mlflow_api import MlflowException

    key = RunTags.get_key("heartbeat_time")
    while not stop_event.wait(_HEARTBEAT_INTERVAL_SECONDS):
        with suppress(MlflowException):
            run.project.client.set_tag(run.run_id, key, str(time.time()))
