"""Work that release 0.1.0 began can be continued."""

import csv
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from helpers.cli import cli
from helpers.releases import (
    EXPECTED,
    FLOAT32_ENVIRONMENT,
    MODELS,
    assert_predictions_match,
    list_input_files,
    predict_rows,
)
from pollenlab import PollenlabError

EXPORTS = ["soft-ensemble", "adapted"]


def test_study_resumes(release_lab):
    study = EXPECTED["study"]
    trial_run = next(
        run for run in EXPECTED["runs"] if run["version"] == MODELS["trial"]["version"]
    )
    before = {run.run_id for run in release_lab.runs(fold=False)}
    result = release_lab.search(
        "inputs/reference-collection", study["trials"] + 1, **study["arguments"]
    )
    added = [run for run in release_lab.runs(fold=False) if run.run_id not in before]
    assert result.study == study["name"]
    assert result.trials == study["trials"] + 1
    assert result.failures == []
    assert [run.family for run in added] == [trial_run["family"]]


def test_existing_ensemble_is_not_registered_again(release_lab):
    members = [MODELS["kernel"]["version"], MODELS["network"]["version"]]
    (ensemble,) = release_lab.ensemble(members, ["soft"])
    assert ensemble.version == MODELS["soft-ensemble"]["version"]


def test_adapted_model_can_be_adapted_again(release_lab):
    adaptation = release_lab.adapt(model=MODELS["adapted"]["version"], samples=["Apiary-changed"])
    assert adaptation.grains >= 11
    calls = release_lab.predict("inputs/new-preparation/simulated triangular", adaptation.version)
    assert {call.label for call in calls.calls} == {"simulated triangular"}


def test_signed_report_can_be_superseded(release_lab):
    sample = release_lab.sample("Apiary-counted")
    sample.describe(measurements={"conductivity": 0.3})
    sample.sign("Analyst", reason="Conductivity measured again")
    assert [report.superseded for report in sample.reports()] == [True, True, False]


@pytest.mark.parametrize("name", EXPORTS)
def test_export_predicts(release_lab, name):
    assert_predictions_match(predict_rows(release_lab, name, f"exports/{name}"), name)


@pytest.mark.parametrize("name", EXPORTS)
def test_export_imports(release_lab, empty_lab, name):
    version = empty_lab.import_model(f"exports/{name}").version
    assert_predictions_match(predict_rows(empty_lab, name, version), name)


def test_export_script_runs_with_the_current_libraries(release_lab):
    arguments = "exports/adapted/predict.py", *list_input_files("adapted"), "--out", "labels.csv"
    cli(*arguments, program=[sys.executable], env=os.environ | FLOAT32_ENVIRONMENT)
    rows = csv.DictReader(Path("labels.csv").read_text(encoding="utf-8").splitlines())
    assert [row["label"] for row in rows] == [call["label"] for call in MODELS["adapted"]["calls"]]


@pytest.mark.parametrize(
    ("model_format", "message"), [(1, "has format 1"), (3, "newer pollenlab"), ("2", "format '2'")]
)
def test_other_model_formats_are_refused(release_lab, tmp_path, model_format, message):
    directory = shutil.copytree("exports/adapted/members/1", tmp_path / "model")
    path = directory / "pollenlab-model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format": model_format}))
    with pytest.raises(PollenlabError, match=message):
        release_lab.model(directory)
