"""Register versions from Predictions tables, for tests that need no trained model."""

from mlflow import MlflowClient

from pollenlab.storage.workspace import Workspace
from pollenlab.tracking.active_run import start_run
from pollenlab.tracking.artifact_logging import log_predictions
from pollenlab.tracking.runs import load_run_tags
from pollenlab.tracking.tags import RunTags


def create_mlflow_client(lab):
    uri = Workspace.from_directory(lab.workspace).tracking_uri
    return MlflowClient(uri, uri)


def get_run_summary(lab, reference):
    return lab.run_service.get_run_details(reference).run


def list_versions(lab):
    return sorted(run.version for run in lab.runs(fold=False) if run.version)


def register_table(lab, table=None, **tags):
    """Register a version without a model, and return its number.

    It has the Predictions `table` and the `RunTags` fields `tags`. Both default to version 2's.
    """
    project = lab.context.open_project()
    default_tags = load_run_tags(project, get_run_summary(lab, 2).run_id)
    stored_tags = default_tags.to_mlflow() | RunTags(run_name="copy", **tags).to_mlflow()
    with start_run(project, "copy", stored_tags) as run:
        log_predictions(run, lab.predictions(2) if table is None else table)
        return run.register_model()
