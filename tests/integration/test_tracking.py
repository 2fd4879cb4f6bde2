"""What a run stores in MLflow, and how a workspace behaves when it is moved, shared or edited."""

import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from helpers.cli import cli
from helpers.factories import SMALL_FLAGS, SMALL_SETTINGS, WEAK_SETTINGS
from helpers.forks import bind_command, fork_process, wait_for_exit
from helpers.registry import create_mlflow_client, get_run_summary
from helpers.servers import wait_until
from pollenlab import Lab, PollenlabError
from pollenlab.demo.synthetic_grains import write_reference_dataset
from pollenlab.mlflow_plugin import resolve_local_artifact_path
from pollenlab.registry.sqlite_lookup import find_local_version
from pollenlab.storage.workspace import Workspace


@pytest.fixture
def crops(sample):
    return sorted(sample.iterdir())[:8]


def test_run_records_settings_provenance_and_metrics(trained, reference):
    summary = trained.runs()[0]
    data = create_mlflow_client(trained).get_run(summary.run_id).data
    assert summary.version == 2
    assert summary.champion
    assert summary.marks == ["refitted"]
    assert data.params["seed"] == "0"
    assert data.tags["pollenlab.dataset_version"] == trained.inspect(reference).version
    assert data.tags["pollenlab.code_version"].startswith("0.")
    assert data.metrics["seconds_total"] > data.metrics["seconds_head"] > 0
    assert trained.predictions(2).compute_metrics().items() <= data.metrics.items()


@pytest.mark.parametrize("subset", ["val", "test"])
def test_logged_metrics_match_scikit_learn(trained, subset):
    """Version 1 makes errors, so its scores differ from each other and from 1."""
    logged_metrics, table = get_run_summary(trained, 1).metrics, trained.predictions(1)
    clean, perturbed = table.select(subset, "clean"), table.select(subset, "stress")
    labels, predicted = clean.labels, clean.probabilities.argmax(axis=1)
    accuracy = metrics.accuracy_score(labels, predicted)
    perturbed_accuracy = metrics.accuracy_score(
        perturbed.labels, perturbed.probabilities.argmax(axis=1)
    )
    matrices = metrics.multilabel_confusion_matrix(labels, predicted)
    true_negatives, false_positives = matrices[:, 0, 0], matrices[:, 0, 1]
    confidence = clean.probabilities.max(axis=1)
    bin_indices = np.minimum(confidence * 15 // 1, 14)
    gaps = pd.Series((labels == predicted) - confidence).groupby(bin_indices)
    expected = {
        "accuracy": accuracy,
        "transfer": (accuracy + perturbed_accuracy) / 2,
        "calibration_error": gaps.sum().abs().sum() / len(labels),
        "macro_specificity": np.mean(true_negatives / (true_negatives + false_positives)),
    }
    for average in ("macro", "weighted"):
        options = {"average": average, "zero_division": 0}
        expected[f"{average}_precision"] = metrics.precision_score(labels, predicted, **options)
        expected[f"{average}_f1"] = metrics.f1_score(labels, predicted, **options)
        expected[f"{average}_auc"] = metrics.roc_auc_score(
            np.eye(len(table.classes))[labels], clean.probabilities, average=average
        )
    actual = {name: logged_metrics[f"{subset}_{name}"] for name in expected}
    assert actual == pytest.approx(expected, abs=1e-6)


def test_moved_workspace_writes_only_to_its_new_directory(lab, reference, crops, tmp_path):
    expected = lab.honey(crops, sample="Hive")
    moved_lab = Lab(shutil.move(lab.workspace, tmp_path / "μέλι 100%20 #1?"))
    assert moved_lab.sample("Hive").assess() == expected
    assert moved_lab.train(reference, settings=SMALL_SETTINGS).version == 3
    assert moved_lab.predict(crops, 3).calls == moved_lab.predict(crops, 2).calls
    assert list(tmp_path.iterdir()) == [moved_lab.workspace]


def test_plain_mlflow_loads_champion_without_pickle_or_tensorflow(trained, crops):
    script = """if True:
        import base64, json, pathlib, sys, mlflow, pandas
        mlflow.set_tracking_uri(sys.argv[1])
        model = mlflow.pyfunc.load_model("models:/pollen@champion")
        files = sys.argv[2:]
        encoded = [base64.b64encode(pathlib.Path(file).read_bytes()).decode() for file in files]
        inputs = files, pandas.DataFrame({"file": files}), pandas.DataFrame({"image": encoded})
        print(json.dumps([list(model.predict(batch)["label"]) for batch in inputs]))
        assert "tensorflow" not in sys.modules
    """
    tracking_uri = Workspace.from_directory(trained.workspace).tracking_uri
    result = cli(tracking_uri, *crops, program=[sys.executable, "-c", script])
    expected_labels = [prediction.label for prediction in trained.predict(crops).calls]
    assert json.loads(result.stdout) == [expected_labels] * 3
    assert not {path.suffix for path in trained.workspace.rglob("*")} & {".pkl", ".pickle"}


def test_slides_keep_their_subset_with_new_seed_and_new_images(lab, tmp_path):
    def get_slide_subsets(version):
        rows = lab.predictions(version).rows
        return set(zip(rows["slide"], rows["side"], strict=True))

    write_reference_dataset(tmp_path / "extended", grains_per_slide=4)
    run = lab.train(tmp_path / "extended", settings=WEAK_SETTINGS | {"seed": 7})
    assert run.dataset_version != get_run_summary(lab, 2).dataset_version
    assert get_slide_subsets(run.version) == get_slide_subsets(2)


def test_terminated_run_is_interrupted_and_has_no_version(lab, reference, tmp_path):
    slow_flags = ["--set", "copies=16", "--set", "colour_copies=16", "--set", "folds=20"]
    args = ["train", reference, "--workspace", lab.workspace, *SMALL_FLAGS, *slow_flags]
    process = fork_process(bind_command(args), stderr=tmp_path / "stderr")
    wait_until(lambda: any(run.status == "running" and run.settings for run in lab.runs()))
    process.terminate()
    assert wait_for_exit(process) == 130
    assert "Traceback" not in (tmp_path / "stderr").read_text()
    [run] = lab.runs()[2:]
    assert run.status == "interrupted"
    assert run.version is None
    assert create_mlflow_client(lab).get_run(run.run_id).info.status == "KILLED"


def test_recoverable_failure_fails_run_and_keeps_checkpoints(lab, reference, tmp_path):
    def train_with_missing_weights():
        with pytest.raises(PollenlabError, match=r"config\.json"):
            lab.train(reference, settings={"weights": str(tmp_path)})

    train_with_missing_weights()
    [run] = lab.runs()[2:]
    assert run.status == "failed"
    assert run.version is None
    task_key = create_mlflow_client(lab).get_run(run.run_id).data.tags["pollenlab.task"]
    checkpoint_directory = lab.workspace / "cache" / "checkpoints" / task_key
    checkpoint_directory.mkdir(parents=True)
    train_with_missing_weights()
    assert checkpoint_directory.exists()


def test_registered_model_deleted_in_mlflow_is_recreated(lab, reference):
    create_mlflow_client(lab).delete_registered_model("pollen")
    assert lab.champion() is None
    assert lab.history() == []
    assert [run.version for run in lab.runs()] == [None, None]
    assert lab.promote(lab.train(reference, settings=WEAK_SETTINGS).version).version == 1


def test_sqlite_lookup_matches_mlflow_client(lab):
    def look_up_version(reference, project="pollen"):
        return find_local_version(Workspace.from_directory(lab.workspace), project, reference)

    client = create_mlflow_client(lab)
    client.set_registered_model_alias("pollen", "spare", "1")
    for reference, version in {"champion": 2, "@spare": 1, "V1": 1, 2: 2}.items():
        source = client.get_model_version("pollen", str(version)).source
        expected_directory = resolve_local_artifact_path(source, client.tracking_uri)
        assert look_up_version(reference) == (expected_directory, version)
    client.delete_model_version("pollen", "1")
    for reference in (1, "spare", 10**30):
        assert look_up_version(reference) is None
    assert look_up_version(2, "other") is None
    client.delete_experiment(client.get_experiment_by_name("pollen").experiment_id)
    assert look_up_version("champion") is None


def test_predict_imports_neither_mlflow_nor_training_libraries(trained, crops):
    args = "-m", "pollenlab", "predict", crops[0], "--workspace", trained.workspace
    import_log = cli("-X", "importtime", *args, program=[sys.executable]).stderr
    assert "openvino" in import_log
    packages = "mlflow", "sqlalchemy", "keras", "cv2", "sklearn"
    assert [name for name in packages if f" {name}\n" in import_log] == []


def test_concurrent_commands_create_one_workspace(reference, tmp_path):
    flags = [f"--set={name}={value}" for name, value in WEAK_SETTINGS.items()]
    command = bind_command(["train", reference, "--workspace", tmp_path / "new", *flags])
    processes = [fork_process(command) for _ in range(2)]
    assert [wait_for_exit(process) for process in processes] == [0, 0]
    assert sorted(run.version for run in Lab(tmp_path / "new").runs()) == [1, 2]


def test_workspace_of_other_mlflow_version_is_backed_up(lab):
    (lab.workspace / "workspace.json").write_text('{"format": 1, "mlflow": "3.0.0"}')
    assert len(lab.runs()) == 2
    assert (lab.workspace / "mlflow-3.0.0.db.backup").stat().st_size > 0


@pytest.mark.parametrize(
    ("content", "message"), [('{"format": 99}', "newer pollenlab"), ('{"format": "1"}', "damaged")]
)
def test_newer_or_damaged_workspace_metadata_is_refused(empty_lab, content, message):
    (empty_lab.workspace / "workspace.json").write_text(content)
    list_studies = empty_lab.search_service.list_studies
    for operation in (
        empty_lab.runs,
        empty_lab.model,
        empty_lab.samples,
        empty_lab.clean,
        list_studies,
    ):
        with pytest.raises(PollenlabError, match=message):
            operation()


def test_projects_are_isolated(trained):
    other_lab = Lab(trained.workspace, "other")
    assert other_lab.runs() == []
    assert other_lab.champion() is None
    assert other_lab.history() == []
