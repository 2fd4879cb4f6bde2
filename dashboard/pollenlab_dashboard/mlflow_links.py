"""URLs of a project or a run in the MLflow UI."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from pollenlab import PollenlabError
from pollenlab.mlflow_plugin import ARTIFACT_DIRECTORY_NAME
from pollenlab.storage import Workspace
from pollenlab.system import format_command

_PUBLIC_URL_VARIABLE = "POLLENLAB_MLFLOW_URL"
_LOCAL_URL = "http://127.0.0.1:5000"
_HTTP_PREFIXES = ("http://", "https://")


@dataclass(frozen=True)
class MlflowLink:
    """A link into the MLflow UI.

    Attributes:
        url: The URL, without credentials.
        start_command: The shell command that serves `url`, or None if a server already does.
    """

    url: str
    start_command: str | None


def is_mlflow_served(workspace: Workspace) -> bool:
    """Return whether a server for the MLflow UI is configured."""
    return _get_server_url(workspace).startswith(_HTTP_PREFIXES)


def _get_server_url(workspace: Workspace) -> str:
    public_url = os.environ.get(_PUBLIC_URL_VARIABLE)
    if public_url and not public_url.startswith(_HTTP_PREFIXES):
        raise PollenlabError(f"{_PUBLIC_URL_VARIABLE} must start with http:// or https://.")
    return public_url or workspace.server_uri or ""


def build_mlflow_link(
    workspace: Workspace, experiment_id: str, run_id: str | None = None
) -> MlflowLink:
    """Return the link to the run `run_id`, or to the experiment's list of runs.

    Raises:
        PollenlabError: If `POLLENLAB_MLFLOW_URL` is set and is not an HTTP URL.
    """
    route = f"/#/experiments/{experiment_id}/runs" + (f"/{run_id}" if run_id else "")
    if is_mlflow_served(workspace):
        parts = urlsplit(_get_server_url(workspace))
        host = parts.netloc.rpartition("@")[2]
        return MlflowLink(f"{parts.scheme}://{host}{parts.path.rstrip('/')}{route}", None)
    if workspace.server_uri:  # A database URI may contain a password, so the shell expands it.
        command = 'mlflow ui --backend-store-uri "$MLFLOW_TRACKING_URI"'
        return MlflowLink(_LOCAL_URL + route, command)
    artifact_directory = workspace.root_directory / ARTIFACT_DIRECTORY_NAME
    args = ["mlflow", "ui", "--backend-store-uri", workspace.tracking_uri]
    args += ["--artifacts-destination", str(artifact_directory)]
    return MlflowLink(_LOCAL_URL + route, format_command(args))
