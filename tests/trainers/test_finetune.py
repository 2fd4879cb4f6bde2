"""The recipes that fine-tune a backbone, as tracked runs and as search trials."""

import logging
import time
from functools import partial

import pytest
from mlflow import MlflowClient

from helpers.fault_injection import inject_after
from helpers.forks import bind_command, fork_process
from helpers.servers import wait_until
from pollenlab.jobs import LocalProcess
from pollenlab.search import worker_pool
from pollenlab.storage.workspace import Workspace
from pollenlab.system.gpu import Gpu

FINETUNE_SETTINGS = {"size": 56, "epochs": 3, "repeats": 2, "cached_copies": 1}
SAVE_EPOCH = "pollenlab_trainers.fit.checkpoint:CheckpointStore.save_epoch"


def test_finetune_logs_live_resumes_after_sigkill_and_serves(lab, reference, sample, caplog):
    uri = Workspace.from_directory(lab.workspace).tracking_uri
    client = MlflowClient(uri, uri)

    def list_logged_epochs(run):
        history = client.get_metric_history(run.run_id, "epoch_val_loss")
        return sorted(metric.step for metric in history)

    def list_finetune_runs():
        return [run for run in lab.runs() if run.recipe == "finetune"]

    arguments = ["train", reference, "--recipe", "finetune", "--workspace", lab.workspace]
    arguments += [f"--set={name}={value}" for name, value in FINETUNE_SETTINGS.items()]
    # The third checkpoint is that of epoch 2.
    block_after_epoch_2 = inject_after(SAVE_EPOCH, partial(time.sleep, 600), call_number=3)
    process = fork_process(bind_command(arguments, block_after_epoch_2))
    try:
        # Polling the store takes processor time from the training, so it starts at epoch 2.
        checkpoints = lab.workspace / "cache" / "checkpoints"
        wait_until(lambda: process.exitcode or any(checkpoints.glob("*/*/epoch-2.*")), 300)
        wait_until(lambda: process.exitcode or 1 in list_logged_epochs(list_finetune_runs()[0]))
        [history_path] = checkpoints.glob("*/*/history.json")
        wait_until(lambda: history_path.read_text().count("val_loss") == 3)
        assert process.exitcode is None
    finally:
        process.kill()
        process.join()

    caplog.set_level(logging.INFO, "pollenlab.trainers")
    version = lab.train(reference, "finetune", FINETUNE_SETTINGS).version
    assert "Resuming after epoch 2" in caplog.text
    assert "Epoch 1:" not in caplog.text
    runs = {run.status: run for run in list_finetune_runs()}
    assert set(runs) == {"finished", "interrupted"}
    assert list_logged_epochs(runs["finished"]) == [0, 1, 2, 3]
    assert any("system/cpu_utilization_percentage" in run.metrics for run in runs.values())
    assert runs["finished"].metrics["test_accuracy"] >= 0.7
    assert not list(checkpoints.iterdir())

    recorded = lab.predictions(version).select("test", "clean")
    served = lab.predict(list(recorded.rows["file"]), version).calls
    confidences = [prediction.confidence for prediction in served]
    assert confidences == pytest.approx(recorded.probabilities.max(axis=1), abs=0.03)
    [ensemble] = lab.ensemble([2, version], ["soft"])
    assert lab.honey(sample, ensemble.version).grains == 100


def test_search_puts_a_trial_on_each_gpu_and_keeps_best_model(lab, reference, monkeypatch):
    """The workers find no driver, so they train on the CPU."""
    assigned_gpus = []

    def start_worker(arguments, input_bytes, environment):
        assigned_gpus.append(environment["CUDA_VISIBLE_DEVICES"])
        return LocalProcess(arguments, input_bytes, environment)

    gpus = [Gpu(gpu_id, "Simulated", True, 2**30) for gpu_id in ("4", "6")]
    monkeypatch.setattr(worker_pool, "list_visible_gpus", lambda: gpus)
    monkeypatch.setattr(worker_pool, "LocalProcess", start_worker)
    settings = {"backbone": "mobilenet-v3", "size": 32, "epochs": 1, "repeats": 1, "dense": 16}
    ranges = {"trained_stages": "0,all"}
    result = lab.search(reference, 2, "cretan", settings, ranges=ranges, keep=1)
    [study_name] = lab.studies()
    trials = lab.search_service.get_study(study_name).trials
    assert {str(trial.params["trained_stages"]) for trial in trials} == {"0", "all"}
    assert result.states == {"complete": 2}
    assert result.best.version == 3
    assert len(list(lab.workspace.rglob("network.bin"))) == 1
    assert assigned_gpus[:2] == ["4", "6"]
    assert len(list(lab.workspace.glob("cache/decoded-images/*.bin"))) == 1
