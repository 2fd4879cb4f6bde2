"""The direct connection to the embedded database, with the MLflow client as its oracle."""

import json
import math
import shutil
import sqlite3
import sys
from contextlib import closing

import mlflow.pyfunc
import pytest
import yaml

from helpers.cli import cli
from helpers.mlflow_schema import execute_sql
from helpers.registry import create_mlflow_client
from pollenlab import Lab
from pollenlab.serving.bundle import list_requirements
from pollenlab.serving.mlflow_model import write_pyfunc_model
from pollenlab.storage.errors import StoreError
from pollenlab.storage.mlflow_schema import get_head_revision
from pollenlab.storage.sqlite_files import VERIFIED_SCHEMA_REVISION
from pollenlab.tracking.client_store import ClientStore
from pollenlab.tracking.sqlite_store import SqliteStore


def open_stores(lab, name="pollen"):
    workspace = lab.context.get_workspace()
    return SqliteStore(workspace.database_path, name), ClientStore(workspace, name)


def read_store(store, run_ids):
    return {
        "experiment": store.find_experiment(),
        "runs by id": [store.find_run(run_id) for run_id in run_ids],
        "active runs": store.list_runs(),
        "deleted runs": store.list_runs(is_active=False),
        "running runs": store.list_runs(status="RUNNING"),
        "model": store.find_registered_model(),
        "versions by number": [store.find_version(number) for number in range(1, 5)],
        "aliases": [store.find_aliased_number(alias) for alias in ("champion", "spare", "none")],
        "versions": store.list_versions(),
        "versions by run": [store.list_versions(run_id) for run_id in run_ids],
    }


def dump_rows(lab):
    with closing(sqlite3.connect(lab.workspace / "mlflow.db")) as connection:
        return sorted(connection.iterdump())


def test_verified_revision_is_that_of_installed_mlflow():
    """After an upgrade of MLflow: set the constant, and make the other tests of this file pass."""
    assert get_head_revision() == VERIFIED_SCHEMA_REVISION


@pytest.mark.parametrize("name", ["pollen", "other", "POLLEN"])
def test_reads_match_mlflow_client(lab, name):
    client, project = create_mlflow_client(lab), lab.context.open_project()
    newest, oldest = (run.run_id for run in project.store.list_runs())
    running = client.create_run(project.experiment_id, run_name="μέλι 'a'").info.run_id
    for step, value in enumerate([0.1 + 0.2, math.inf]):
        client.log_metric(running, "loss", value, step=step)
    client.set_tag(running, "empty", "")
    foreign = client.create_run(client.create_experiment("other")).info.run_id
    client.set_experiment_tag(project.experiment_id, "key", "value")
    client.create_model_version("pollen", "mlflow-artifacts:/copy", newest)
    client.set_registered_model_alias("pollen", "spare", "1")
    client.delete_model_version("pollen", "1")
    client.delete_run(oldest)
    run_ids = [newest, oldest, running, foreign, "0" * 32]
    sqlite_store, client_store = open_stores(lab, name)
    assert read_store(sqlite_store, run_ids) == read_store(client_store, run_ids)


def test_nan_metric_is_read_as_nan(lab):
    run_id = lab.runs()[0].run_id
    create_mlflow_client(lab).log_metric(run_id, "loss", math.nan)
    assert math.isnan(open_stores(lab)[0].find_run(run_id).metrics["loss"])


def test_writes_store_same_rows_as_mlflow_client(lab, tmp_path):
    other_lab = Lab(shutil.copytree(lab.workspace, tmp_path / "copy"))
    for store in (open_stores(lab)[0], open_stores(other_lab)[1]):
        for alias, number in (("champion", 1), ("spare", 2), ("deleted", 1)):
            store.set_alias(alias, number)
        for key, value in (("kept", "old"), ("kept", "μέλι 'a'"), ("deleted", "")):
            store.set_model_tag(key, value)
        for key in ("deleted", "missing"):
            store.delete_alias(key)
            store.delete_model_tag(key)
    assert dump_rows(lab) == dump_rows(other_lab)


def test_alias_of_deleted_version_is_refused(lab):
    create_mlflow_client(lab).delete_model_version("pollen", "1")
    with pytest.raises(StoreError, match="no version 1"):
        open_stores(lab)[0].set_alias("champion", 1)
    assert lab.champion() == 2


def test_write_after_schema_change_is_refused(lab):
    project = lab.context.open_project()
    execute_sql(project.workspace.tracking_uri, "UPDATE alembic_version SET version_num = 'ffff'")
    original_rows = dump_rows(lab)
    with pytest.raises(StoreError, match="changed the schema"):
        project.store.set_alias("champion", 1)
    assert dump_rows(lab) == original_rows


def test_unverified_revision_is_opened_with_mlflow_client(lab, monkeypatch):
    expected_runs = lab.runs()
    monkeypatch.setattr("pollenlab.storage.sqlite_files.VERIFIED_SCHEMA_REVISION", "earlier")
    assert isinstance(lab.context.open_project().store, ClientStore)
    assert lab.runs() == expected_runs
    assert lab.promote(1, "a trial").previous == 2
    assert lab.rollback().version == 2


def test_registry_commands_import_neither_mlflow_nor_sqlalchemy(lab, tmp_path):
    script = """if True:
        import json, sys, pollenlab
        lab = pollenlab.Lab(sys.argv[1])
        lab.runs(), lab.history(), lab.promote(1, "a trial"), lab.rollback(), lab.best()
        lab.export(sys.argv[2])
        print(json.dumps(sorted({"mlflow", "sqlalchemy", "alembic"} & sys.modules.keys())))
    """
    result = cli(lab.workspace, tmp_path / "export", program=[sys.executable, "-c", script])
    assert json.loads(result.stdout) == []


def test_model_files_match_mlflow_save_model(trained, tmp_path):
    def read_model(directory):
        flavors = yaml.safe_load((directory / "MLmodel").read_bytes())["flavors"]
        paths = {path.relative_to(directory) for path in directory.rglob("*")}
        return flavors, paths, (directory / "requirements.txt").read_text()

    model_directory = trained.model().directory
    write_pyfunc_model(model_directory, tmp_path / "actual")
    mlflow.pyfunc.save_model(
        tmp_path / "expected",
        loader_module="pollenlab.serving.pyfunc",
        data_path=model_directory,
        code_paths=[tmp_path / "actual" / "code" / "pollenlab"],
        pip_requirements=list_requirements(),
    )
    assert read_model(tmp_path / "actual") == read_model(tmp_path / "expected")
