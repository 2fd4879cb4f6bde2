"""Protect a model version that has classified a sample from cleanup on a tracking server."""

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.queries import list_inference_run_ids
from pollenlab.serving import Model


def record_model_usage(database: RecordsDatabase, project_name: str, model: Model) -> None:
    """Tag `model` on the tracking server, if there is one. Call this before storing predictions.

    The server cannot read a client's records. The versions of earlier inference runs are tagged
    too, because release 0.1.0 tagged none.

    Raises:
        PollenlabError: If the server is unreachable, or the version has been removed from it.
    """
    if not database.workspace.server_uri or model.version is None:
        return

    from pollenlab.registry import record_usage
    from pollenlab.tracking import Project

    with database.open_session() as session:
        run_ids = {model.metadata.run_id, *list_inference_run_ids(session)}
    project = Project.open(database.workspace, project_name, create=False)
    if not project or model.metadata.run_id not in record_usage(project, run_ids):
        raise PollenlabError(
            f"Version {model.version} has been removed from the server. Choose another model.",
            parameter="model",
        )
