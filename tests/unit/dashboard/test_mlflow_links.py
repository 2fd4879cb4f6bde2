"""Links into the MLflow UI."""

import pytest

from pollenlab.storage.workspace import Workspace
from pollenlab_dashboard.mlflow_links import build_mlflow_link

DATABASE_URI = "postgresql://user:secret@db.test/mlflow"


@pytest.fixture(autouse=True)
def _unset_public_url(monkeypatch):
    monkeypatch.delenv("POLLENLAB_MLFLOW_URL", raising=False)


def test_server_link_omits_credentials_and_query(tmp_path):
    workspace = Workspace(tmp_path, "https://user:se@cret@lab.test/ml/?key=secret")
    link = build_mlflow_link(workspace, "1", "r")
    assert link.url == "https://lab.test/ml/#/experiments/1/runs/r"
    assert link.start_command is None


def test_database_link_omits_password(tmp_path):
    assert "secret" not in repr(build_mlflow_link(Workspace(tmp_path, DATABASE_URI), "1"))


def test_start_command_quotes_workspace_path(tmp_path):
    link = build_mlflow_link(Workspace(tmp_path / "a b", None), "1")
    assert f"'{tmp_path}/a b/artifacts'" in link.start_command


def test_public_url_takes_precedence(tmp_path, monkeypatch):
    monkeypatch.setenv("POLLENLAB_MLFLOW_URL", "https://public.test/")
    link = build_mlflow_link(Workspace(tmp_path, DATABASE_URI), "1")
    assert link.url == "https://public.test/#/experiments/1/runs"
