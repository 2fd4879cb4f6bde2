"""Optuna searches with real MLflow and SQLite stores."""

import subprocess

import numpy as np
import optuna
import psutil
import pytest
from mlflow import MlflowClient

from helpers.cli import POLLENLAB_COMMAND, run_cli_json
from helpers.factories import SMALL_FLAGS, SMALL_SETTINGS
from helpers.servers import wait_until
from pollenlab import PollenlabError
from pollenlab.storage.workspace import Workspace, build_sqlite_url


def load_trials(lab, name):
    storage = build_sqlite_url(lab.workspace / "optuna.db")
    return optuna.load_study(study_name=f"pollen/{name}", storage=storage).trials


def test_search_logs_child_runs_and_registers_best_trials(lab, reference, sample):
    wide_ranges = {"components": "2..64:log"}
    result = lab.search(
        reference, 14, settings=SMALL_SETTINGS, ranges=wide_ranges, study="s", keep=2
    )
    uri = Workspace.from_directory(lab.workspace).tracking_uri
    client = MlflowClient(uri, uri)
    experiment = client.get_experiment_by_name("pollen").experiment_id
    children = client.search_runs([experiment], f"tags.`mlflow.parentRunId` = '{result.run_id}'")
    assert result.trials == len(children) == 14
    assert result.states["pruned"] >= 1
    assert [best.version for best in result.registered] == [3, 4]
    assert result.best.values[0] == max(
        t.value for t in load_trials(lab, "s") if t.state.name == "COMPLETE"
    )
    assert result.best.metrics["val_transfer"] == pytest.approx(result.best.values[0], abs=0.01)
    assert sum("test_accuracy" in child.data.metrics for child in children) == 2
    assert lab.honey(sample, result.best.version).grains == 100
    assert [len(run.folded) for run in lab.runs() if run.family] == [13]

    resumed = lab.search(
        reference, 14, settings=SMALL_SETTINGS, ranges=wide_ranges, study="s", keep=2
    )
    assert (resumed.trials, resumed.run_id, resumed.registered) == (
        14,
        result.run_id,
        result.registered,
    )
    with pytest.raises(PollenlabError, match="different objective"):
        lab.search(
            reference,
            15,
            settings=SMALL_SETTINGS,
            ranges=wide_ranges,
            study="s",
            objective="accuracy",
        )


FIXED_SETTINGS = SMALL_SETTINGS | {"components": 16, "damping": 0.3, "gamma": 0.25, "ridge": 0.01}


def test_failed_trial_is_recorded_and_parameters_are_not_repeated(lab, reference):
    ranges = {"weights": ["hub", "/no/such/directory"], "folds": "2..3"}
    result = lab.search(
        reference, 9, settings=FIXED_SETTINGS, ranges=ranges, objective="auc:Simulated_Oval"
    )
    assert (result.trials, result.states) == (4, {"complete": 2, "fail": 2})
    assert "/no/such/directory" in result.failures[0]
    assert result.objective == "auc:simulated oval"
    assert [run.status for run in lab.runs(fold=False)].count("failed") == 2


def test_score_and_speed_objective_registers_exactly_the_pareto_front(lab, reference):
    ranges = {"colour": "true,false", "components": "2,16"}
    settings = SMALL_SETTINGS | {"damping": 0.3, "gamma": 0.25, "ridge": 0.01, "folds": 2}
    result = lab.search(
        reference, 4, None, settings, ranges=ranges, objective="transfer+speed", study="s", keep=4
    )
    points = [tuple(trial.values) for trial in load_trials(lab, "s")]
    expected = {
        point
        for point in points
        if not any(other != point and min(np.subtract(other, point)) >= 0 for other in points)
    }
    assert len(points) == 4
    assert min(speed for _, speed in points) > 0
    assert [tuple(best.values) for best in result.registered] == sorted(expected, reverse=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranges": {"rigde": "1..2"}}, "Did you mean 'ridge'"),
        ({"ranges": {"ridge": "2..1"}}, "not a range for ridge"),
        ({"ranges": {"size": "28,42"}}, "both a value and a range"),
        ({"objective": "auc"}, "no objective 'auc'"),
        ({"objective": "auc:thyme"}, "no class 'thyme'"),
        ({"minutes": 0}, "time limit"),
    ],
)
def test_invalid_search_is_rejected(module_lab, reference, options, message):
    with pytest.raises(PollenlabError, match=message):
        module_lab.search(reference, 2, settings=SMALL_SETTINGS, **options)


def test_two_workers_resume_after_sigkill_without_repeats_or_zombies(lab, reference):
    arguments = [
        "search",
        reference,
        "--trials",
        "10",
        "--study",
        "s",
        "--workers",
        "2",
        "--keep",
        "1",
    ]
    arguments += ["--workspace", lab.workspace, *SMALL_FLAGS]
    with psutil.Popen([*POLLENLAB_COMMAND, *arguments], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: len(lab.runs(fold=False)) >= 5)
        workers = [p for p in process.children() if "pollenlab.search.worker" in p.cmdline()]
        process.kill()
    assert len(workers) == 2
    wait_until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    parameters_before_kill = {
        t.number: t.params for t in load_trials(lab, "s") if t.state.is_finished()
    }
    assert len(parameters_before_kill) < 10

    assert run_cli_json(*arguments)["trials"] == 10
    trials = load_trials(lab, "s")
    finished_trials = [trial for trial in trials if trial.state.name in ("COMPLETE", "PRUNED")]
    assert len({str(trial.params) for trial in finished_trials}) == len(finished_trials) == 10
    assert all(trial.state.is_finished() for trial in trials)
    assert all(trial.params in [t.params for t in finished_trials] for trial in trials)
    assert all(trials[number].params == params for number, params in parameters_before_kill.items())
    assert "running" not in {run.status for run in lab.runs(fold=False)}
