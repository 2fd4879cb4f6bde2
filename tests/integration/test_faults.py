"""Signals, full disks, damaged files and server outages lose no stored data, and are reported."""

import os
import re
import shutil
import signal
import socket
import subprocess
from functools import partial

import pytest

from helpers.cli import POLLENLAB_COMMAND, cli, run_cli_json
from helpers.factories import SMALL_SETTINGS, create_image, format_setting_flags
from helpers.fault_injection import (
    forbid_network,
    inject_after,
    limit_file_size,
    run_cli_with_fault,
    set_environment,
)
from helpers.servers import find_free_port
from pollenlab import Lab
from pollenlab.errors import DamagedModelError

with_both_signals = pytest.mark.parametrize(
    "signal_number", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"]
)
# One branch and two folds. Only the augmented copy is missing from the workspace's feature cache.
UNCACHED_SETTINGS = SMALL_SETTINGS | {"colour": False, "folds": 2, "seed": 5}
CACHED_SETTINGS = UNCACHED_SETTINGS | {"copies": 0}
CACHED_FLAGS = format_setting_flags(CACHED_SETTINGS)


def interrupt_command(signal_number, stage, call_number, lab, *args):
    fault = inject_after(stage, partial(signal.raise_signal, signal_number), call_number)
    exit_code, output = run_cli_with_fault(fault, *args, "--workspace", lab.workspace)
    assert exit_code == {signal.SIGKILL: -9, signal.SIGINT: 130}[signal_number], output
    assert ("Interrupted." in output) == (signal_number == signal.SIGINT)


def predict_grains(lab, directory, version="champion"):
    return lab.predict(sorted(directory.iterdir())[:8], version).calls


def read_champion_files(lab):
    return {path.name: path.read_bytes() for path in Lab(lab.workspace).model().directory.iterdir()}


@pytest.fixture(scope="module")
def dataset(reference, tmp_path_factory):
    """Two of the classes on which the workspace's versions were trained."""
    directory = tmp_path_factory.mktemp("dataset")
    header, *rows = (reference / "labels.csv").read_text("utf-8-sig").splitlines()
    class_names = sorted(path.name for path in reference.iterdir() if path.is_dir())[:2]
    for name in class_names:
        shutil.copytree(reference / name, directory / name)
    selected_rows = [row for row in rows if row.partition("/")[0] in class_names]
    (directory / "labels.csv").write_text("\n".join([header, *selected_rows]), "utf-8")
    return directory


@pytest.fixture(scope="module")
def sample_workspace(module_lab, sample):
    module_lab.honey(sorted(sample.iterdir())[:8], sample="Hive")
    return module_lab.workspace


@pytest.fixture
def sample_lab(sample_workspace, tmp_path):
    """Like `lab`, with the stored sample "Hive"."""
    return Lab(shutil.copytree(sample_workspace, tmp_path / "mlruns"))


@with_both_signals
@pytest.mark.parametrize(
    ("stage", "expected_runs"),
    [
        ("load_dataset", []),
        ("write_features", [("interrupted", None)]),
        ("calibrate", [("interrupted", None)]),
        ("log_model", [("interrupted", None)]),
        ("create_version", [("finished", 3)]),
    ],
)
def test_interrupted_training_is_recoverable(
    lab, dataset, sample, signal_number, stage, expected_runs
):
    settings = UNCACHED_SETTINGS if stage == "write_features" else CACHED_SETTINGS
    previous_ids, champion_files = {run.run_id for run in lab.runs()}, read_champion_files(lab)
    interrupt_command(
        signal_number, stage, 1, lab, "train", dataset, *format_setting_flags(settings)
    )
    new_runs = [(run.status, run.version) for run in lab.runs() if run.run_id not in previous_ids]
    assert new_runs == expected_runs
    assert read_champion_files(lab) == champion_files
    if pending_directories := list(lab.workspace.glob("unsent/*")):
        version = lab.import_model(*pending_directories).version
    else:
        version = lab.train(dataset, settings=settings).version
    assert version == 3
    assert list(lab.workspace.glob("unsent/*")) == []
    assert len(predict_grains(lab, sample, 3)) == 8


@pytest.mark.parametrize(
    ("signal_number", "stage", "call_number"),
    [
        (signal.SIGKILL, "enqueue_trial", 2),
        (signal.SIGKILL, "ask_trial", 4),
        (signal.SIGKILL, "record_trial", 2),
        (signal.SIGKILL, "score_trial", 2),
        (signal.SIGKILL, "record_best_trial", 1),
        (signal.SIGINT, "record_trial", 2),
    ],
)
def test_interrupted_search_resumes(lab, dataset, signal_number, stage, call_number):
    args = "search", dataset, *CACHED_FLAGS, "--trials", 3, "--keep", 1, "--study", "s"
    interrupt_command(signal_number, stage, call_number, lab, *args)
    result = lab.search(dataset, 3, None, CACHED_SETTINGS, study="s", keep=1)
    trials = lab.search_service.get_study("s").trials
    assert result.states == {"complete": 3}
    assert result.best.version == 3
    assert len({str(trial.params) for trial in trials}) == len(trials) == 3
    assert "running" not in {run.status for run in lab.runs(fold=False)}


@with_both_signals
@pytest.mark.parametrize(
    ("stage", "call_number", "expected_champion"),
    [("write_history", 1, 2), ("set_alias", 1, 1), ("write_history", 2, 1)],
)
def test_interrupted_promotion_is_atomic(lab, signal_number, stage, call_number, expected_champion):
    interrupt_command(signal_number, stage, call_number, lab, "promote", 1, "--reason", "test")
    assert lab.champion() == expected_champion
    assert lab.history()[-1].version == expected_champion
    lab.promote(1, "test")
    assert [(event.previous, event.version) for event in lab.history()] == [(None, 2), (2, 1)]


@with_both_signals
@pytest.mark.parametrize(
    ("stage", "expected_count"), [("add_row", 0), ("flush_rows", 0), ("commit_review", 2)]
)
def test_interrupted_review_is_atomic(sample_lab, signal_number, stage, expected_count):
    args = "review", "Hive", "--set", "1=Erica", "--set", "2=Olea"
    interrupt_command(signal_number, stage, 1, sample_lab, *args)
    assert len(sample_lab.sample("Hive").corrections()) == expected_count
    sample_lab.sample("Hive").review({1: "Erica", 2: "Olea"})
    assert len(sample_lab.sample("Hive").corrections()) == 2


@pytest.mark.parametrize(
    ("stage", "command"),
    [
        ("store_split", "train"),
        ("calibrate", "train"),
        ("write_record", "train"),
        ("plan_trial", "search"),
        ("compare_with_champion", "promote"),
        ("note_review", "review"),
        ("load_model", "export"),
        ("predict", "predict"),
    ],
)
def test_full_disk_is_reported_and_changes_nothing(
    sample_lab, dataset, sample, tmp_path, stage, command
):
    def read_state():
        runs = [run for run in sample_lab.runs() if run.version]
        return runs, sample_lab.history(), sample_lab.sample("Hive").grains(), csv_path.read_bytes()

    csv_path = tmp_path / "labels.csv"
    csv_path.write_text("file,label,confidence,unknown\n")
    args = {
        "train": [dataset, *CACHED_FLAGS],
        "search": [dataset, *CACHED_FLAGS, "--trials", 1],
        "promote": [1, "--reason", "test"],
        "review": ["Hive", "--set", "1=Erica"],
        "export": ["--out", tmp_path / "model"],
        "predict": [sample, "--out", csv_path],
    }[command] + ["--workspace", sample_lab.workspace]
    initial_state = read_state()
    exit_code, output = run_cli_with_fault(inject_after(stage, limit_file_size), command, *args)
    assert exit_code == 2, output
    assert re.search("not full|pollenlab clean|disk space", output)
    assert read_state() == initial_state
    cli(command, *args)


@pytest.mark.parametrize("is_listening", [False, True], ids=["down", "hung"])
def test_unresponsive_server_times_out_without_leaking_password(tmp_path, is_listening):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1] if is_listening else find_free_port()
        setup = partial(
            set_environment,
            MLFLOW_TRACKING_URI=f"http://someone:a-secret@127.0.0.1:{port}",
            MLFLOW_HTTP_REQUEST_MAX_RETRIES="0",
            # Only pollenlab's own timeout can then end the wait.
            MLFLOW_HTTP_REQUEST_TIMEOUT="86400",
        )
        exit_code, output = run_cli_with_fault(setup, "runs", "--workspace", tmp_path)
    assert exit_code == 2
    assert "does not answer" in output
    assert "a-secret" not in output


def test_damaged_feature_cache_is_rebuilt(lab, dataset):
    lab.train(dataset, settings=CACHED_SETTINGS)
    (lab.workspace / "cache" / "features.db").write_bytes(b"not a database" * 999)
    lab.train(dataset, settings=CACHED_SETTINGS)
    expected = lab.predictions(3).probabilities
    assert lab.predictions(4).probabilities == pytest.approx(expected, abs=0.01)


def test_each_truncated_model_file_is_detected(lab, sample):
    for path in sorted(lab.model().directory.iterdir()):
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        with pytest.raises(DamagedModelError, match="Restore"):
            predict_grains(Lab(lab.workspace), sample)
        path.write_bytes(content)
    assert len(predict_grains(Lab(lab.workspace), sample)) == 8


def test_import_repairs_damaged_ensemble_member(lab, sample, tmp_path):
    version = lab.ensemble([1, 2], ["soft"])[0].version
    expected, backup = (
        predict_grains(lab, sample, version),
        lab.export(tmp_path / "backup", version),
    )
    assert not lab.import_model(backup).mended
    for path in lab.model(1).directory.iterdir():
        path.write_bytes(b"")
    result = Lab(lab.workspace).import_model(backup)
    assert result.version == version
    assert not result.new
    assert result.mended
    assert predict_grains(Lab(lab.workspace), sample, version) == expected


def test_file_edited_with_same_mtime_is_read_again(lab, dataset, tmp_path):
    path = min(shutil.copytree(dataset, tmp_path / "data").glob("*/*.png"))
    old_id, mtime_ns = lab.predict(path).calls[0].grain, path.stat().st_mtime_ns
    create_image(1, (90, 90)).save(path)
    os.utime(path, ns=(mtime_ns, mtime_ns))
    new_id = lab.predict(path).calls[0].grain
    version = lab.train(tmp_path / "data", settings=CACHED_SETTINGS).version
    assert {old_id, new_id} & set(lab.predictions(version).rows["grain"]) == {new_id}
    assert old_id in lab.model(2).load_embedding_store().ids
    assert {old_id, new_id} & set(lab.model(version).load_embedding_store().ids) == {new_id}


def test_read_only_workspace_predicts_and_refuses_writes(lab, sample):
    def read_mtimes():
        return {path: path.stat().st_mtime_ns for path in lab.workspace.rglob("*")}

    # A copy of a workspace may contain an empty write-ahead log without its index.
    (lab.workspace / "mlflow.db-wal").touch()
    (lab.workspace / "mlflow.db-shm").unlink(missing_ok=True)
    subprocess.run(["chmod", "-R", "a-w", lab.workspace], check=True)
    # Root ignores file permissions unless it drops this capability.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    program, initial_mtimes = [*prefix, *POLLENLAB_COMMAND], read_mtimes()
    image, workspace_args = min(sample.iterdir()), ("--workspace", lab.workspace)
    assert run_cli_json("predict", image, *workspace_args, program=program)["n"] == 1
    for args in (["promote", 1], ["honey", image, "--crops"]):
        result = cli(*args, *workspace_args, exit_code=2, program=program)
        assert re.search("read-only|writable", result.stderr)
    assert read_mtimes() == initial_mtimes
    subprocess.run(["chmod", "-R", "u+w", lab.workspace], check=True)


def test_commands_use_no_network_once_weights_are_cached(lab, dataset, sample, tmp_path):
    for args in (
        ["train", dataset, *format_setting_flags(SMALL_SETTINGS)],
        ["promote", 3, "--reason", "test"],
        ["honey", min(sample.iterdir()), "--crops"],
        ["export", "--out", tmp_path / "model"],
    ):
        exit_code, output = run_cli_with_fault(forbid_network, *args, "--workspace", lab.workspace)
        assert exit_code == 0, output
