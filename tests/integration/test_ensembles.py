"""Registering ensembles, and using them as models."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from helpers.cli import run_cli_json, run_python
from helpers.factories import SMALL_SETTINGS
from helpers.registry import register_table
from pollenlab import Lab, PollenlabError
from pollenlab.demo.synthetic_grains import SAMPLE_COUNTS
from pollenlab.io.image import read_image
from pollenlab.storage.workspace import Workspace

SOFT_ENSEMBLE = "ens_d2_d3_soft"


@pytest.fixture(scope="module")
def ensemble_versions(module_lab, reference):
    """By name, the versions of all ensembles of three models in `module_lab`, best first."""
    module_lab.train(reference, settings=SMALL_SETTINGS | {"seed": 1})
    ensembles = run_cli_json("ensemble", "--workspace", module_lab.workspace)["ensembles"]
    return {ensemble["name"]: ensemble["version"] for ensemble in ensembles}


@pytest.fixture(scope="module")
def crops(sample):
    return sorted(sample.iterdir())[:9]


@pytest.fixture(scope="module")
def soft_predictions(module_lab, ensemble_versions, crops):
    return module_lab.predict(crops, ensemble_versions[SOFT_ENSEMBLE]).calls


def test_every_subset_is_registered_once_in_one_run_group(module_lab, ensemble_versions):
    assert len(ensemble_versions) == 8
    assert [run.version for run in module_lab.ensemble()] == list(ensemble_versions.values())
    assert sorted(len(run.folded) for run in module_lab.runs()) == [0, 0, 0, 7]


def test_ensembles_copy_no_weights(module_lab, ensemble_versions):
    member_ids = {run.run_id for run in module_lab.runs(fold=False) if run.kind != "ensemble"}
    weight_paths = list(module_lab.workspace.rglob("*.bin"))
    assert weight_paths
    assert [path for path in weight_paths if member_ids.isdisjoint(path.parts)] == []


def test_soft_vote_is_mean_of_member_probabilities(module_lab, soft_predictions, crops):
    images = [read_image(crop) for crop in crops]
    outputs = [module_lab.model(version).classifier.classify(images) for version in (2, 3)]
    expected = np.mean([output.probabilities for output in outputs], axis=0)
    expected_labels = [sorted(SAMPLE_COUNTS)[index] for index in expected.argmax(axis=1)]
    assert [prediction.label for prediction in soft_predictions] == expected_labels
    confidences = [prediction.confidence for prediction in soft_predictions]
    assert confidences == pytest.approx(expected.max(axis=1), abs=1e-3)


def test_hard_vote_is_evaluated_without_auc(module_lab, ensemble_versions, reference):
    evaluation = module_lab.evaluate(reference, ensemble_versions["ens_all_hard"])
    assert evaluation.trained_on == evaluation.n
    assert "auc" not in evaluation.scores.macro


def test_ensemble_of_moved_workspace_serves_and_exports(
    module_lab, ensemble_versions, soft_predictions, crops, tmp_path
):
    version = ensemble_versions[SOFT_ENSEMBLE]
    moved_lab = Lab(shutil.move(module_lab.workspace, tmp_path / "moved"))
    try:
        assert moved_lab.predict(crops, version).calls == soft_predictions
        served_labels = run_python(f"""if True:
            import json, mlflow
            mlflow.set_tracking_uri({Workspace.from_directory(moved_lab.workspace).tracking_uri!r})
            model = mlflow.pyfunc.load_model("models:/pollen/{version}")
            print(json.dumps(list(model.predict({list(map(str, crops))})["label"])))
        """)
        export_directory = moved_lab.export(tmp_path / "exported", version)
        # Neither location of the workspace exists when the export is loaded.
        moved_lab.workspace.rename(tmp_path / "hidden")
        assert moved_lab.predict(crops, export_directory).calls == soft_predictions
    finally:
        [directory] = [path.parent for path in tmp_path.glob("*/mlflow.db")]
        directory.rename(module_lab.workspace)
    assert json.loads(served_labels) == [prediction.label for prediction in soft_predictions]


def test_members_with_other_split_or_classes_are_refused(lab):
    table = lab.predictions(2)
    assert register_table(lab, dataset_version="other") == 3
    renamed_table = replace(
        table,
        classes=tuple(f"{name} 2" for name in table.classes),
        rows=table.rows.assign(label=table.rows["label"] + " 2"),
    )
    assert register_table(lab, renamed_table, dataset_version="renamed") == 4
    for versions, message in (
        ([2, 3], "different splits"),
        ([3, 4], "different classes"),
        ([], "at least two"),
    ):
        with pytest.raises(PollenlabError, match=message):
            lab.ensemble(versions)
