"""An MLflow plug-in that keeps a workspace's artifacts reachable after the workspace is moved.

MLflow stores absolute artifact paths, except for `mlflow-artifacts:/...` URIs, which it resolves
through a server and rejects otherwise. With a SQLite store, this plug-in resolves them to the
directory `artifacts` beside the database. All other cases are delegated to MLflow.

Every `import mlflow` in the environment imports this module and the `pollenlab` package, so neither
may change the environment or the logging configuration.
"""

from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from pollenlab.errors import PollenlabError

ARTIFACT_DIRECTORY_NAME = "artifacts"


def create_artifact_repository(
    artifact_uri: str, tracking_uri: str | None = None, registry_uri: str | None = None
) -> Any:
    """Return the MLflow artifact repository for a `mlflow-artifacts:` URI."""
    # MLflow loads this module during its own import, so these imports cannot be at module level.
    from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository
    from mlflow.store.artifact.mlflow_artifacts_repo import MlflowArtifactsRepository
    from mlflow.tracking import get_tracking_uri

    if path := resolve_local_artifact_path(artifact_uri, tracking_uri or get_tracking_uri()):
        return LocalArtifactRepository(path.as_uri(), tracking_uri, registry_uri)
    return MlflowArtifactsRepository(artifact_uri, tracking_uri, registry_uri)


def resolve_local_artifact_path(artifact_uri: str, tracking_uri: str) -> Path | None:
    """Return the local path of `artifact_uri`, or None unless `tracking_uri` is a SQLite store."""
    if not tracking_uri.startswith("sqlite:"):
        return None

    from sqlalchemy import make_url

    database_path = Path(make_url(tracking_uri).database or "").absolute()
    return resolve_workspace_artifact_path(artifact_uri, database_path.parent)


def resolve_workspace_artifact_path(artifact_uri: str, workspace_directory: Path) -> Path | None:
    """Return the path of `artifact_uri`, or None if it is not relative to a workspace.

    Raises:
        PollenlabError: If the path would be outside `workspace_directory`.
    """
    url = urlparse(artifact_uri)
    if url.scheme != "mlflow-artifacts" or url.netloc:
        return None
    relative_path = Path(url.path.lstrip("/"))
    if relative_path.anchor or ".." in relative_path.parts:
        raise PollenlabError(f"The artifact URI {artifact_uri} points outside the workspace.")
    return workspace_directory / ARTIFACT_DIRECTORY_NAME / relative_path
