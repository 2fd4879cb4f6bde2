"""A client that logs to a stock MLflow server."""

import os
import shutil
import signal
import subprocess
import urllib.request

import pytest

from helpers.cli import POLLENLAB_COMMAND
from helpers.factories import SMALL_FLAGS, SMALL_SETTINGS
from helpers.registry import get_run_summary, list_versions
from helpers.servers import find_free_port, run_mlflow_server
from pollenlab import Lab, PollenlabError


@pytest.fixture(scope="module")
def server(trained, tmp_path_factory):
    """The URL and the processes of a server over a copy of `trained`."""
    workspace = shutil.copytree(trained.workspace, tmp_path_factory.mktemp("server") / "mlruns")
    with run_mlflow_server(workspace, find_free_port()) as (url, process):
        yield url, [process, *process.children(recursive=True)]


@pytest.fixture
def crops(sample):
    return sorted(sample.iterdir())[:8]


@pytest.fixture
def client_lab(server, trained, tmp_path, monkeypatch):
    server_url, _ = server
    shutil.copytree(trained.workspace / "cache", tmp_path / "mlruns" / "cache")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server_url)
    return Lab(tmp_path / "mlruns")


def test_server_serves_copied_workspace_and_accepts_runs(server, client_lab, reference, crops):
    server_url, _ = server
    run_id = get_run_summary(client_lab, 2).run_id
    scores_url = f"{server_url}/get-artifact?path=scores.json&run_uuid={run_id}"
    assert b"simulated oval" in urllib.request.urlopen(scores_url).read()
    version = client_lab.train(reference, settings=SMALL_SETTINGS).version
    assert version > 2
    assert client_lab.predict(crops, version).calls == client_lab.predict(crops, 2).calls
    curves = client_lab.run_service.get_learning_curves(version)
    assert list(curves) == ["folds_clean", "folds_stress"]


def test_damaged_download_is_fetched_again(client_lab, crops):
    expected = client_lab.predict(crops).calls
    (client_lab.model().directory / "grey.safetensors").write_bytes(b"damaged")
    assert Lab(client_lab.workspace).predict(crops).calls == expected


def test_deleting_versions_requires_shared_records(client_lab, monkeypatch, tmp_path):
    with pytest.raises(PollenlabError, match="on the server"):
        client_lab.clean([1])
    monkeypatch.setenv("POLLENLAB_RECORDS_URI", f"sqlite:///{tmp_path}/records.db")
    initial_versions = set(list_versions(client_lab))
    assert client_lab.clean([1], remove=True).items[-1].bytes > 10**6
    assert client_lab.clean().items == []
    assert set(list_versions(client_lab)) == initial_versions - {1}


def test_model_trained_during_server_outage_can_be_imported(server, client_lab, reference, crops):
    _, server_processes = server
    workspace = client_lab.workspace
    args = ["train", reference, "--workspace", workspace, *SMALL_FLAGS, "--set", "folds=20"]
    with subprocess.Popen([*POLLENLAB_COMMAND, *args], stderr=subprocess.PIPE, text=True) as job:
        try:
            next(line for line in job.stderr if line.startswith("Step 1"))
            for process in server_processes:
                os.kill(process.pid, signal.SIGSTOP)
            next(line for line in job.stderr if "Waiting for the tracking server" in line)
            job.send_signal(signal.SIGINT)
            stderr = job.stderr.read()
        finally:
            for process in server_processes:
                os.kill(process.pid, signal.SIGCONT)
    [pending_directory] = workspace.glob("unsent/*")
    assert job.returncode == 130
    assert (
        f"pollenlab import {pending_directory} --workspace {workspace} --project pollen" in stderr
    )

    expected = client_lab.predict(crops, pending_directory).calls
    version = client_lab.import_model(pending_directory).version
    assert client_lab.predict(crops, version).calls == expected
    assert not pending_directory.exists()
    assert client_lab.challenge(version).comparison.grains > 0
