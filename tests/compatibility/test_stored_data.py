"""What release 0.1.0 stored reads as it did then. No test here adds to the workspace."""

import json
import sys
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import pytest

from helpers.releases import (
    EXPECTED,
    MODELS,
    assert_predictions_match,
    list_input_files,
    predict_rows,
)

SAMPLES = EXPECTED["samples"]
SIGNED_SAMPLES = [name for name, sample in SAMPLES.items() if sample["reports"]]


def select_fields(record, expected):
    """Return the fields of `record` that the release had, as JSON values."""
    values = json.loads(json.dumps(asdict(record), default=str))
    return {name: values[name] for name in expected}


def assert_records_match(records, expected_records):
    pairs = zip(records, expected_records, strict=True)
    assert [select_fields(record, expected) for record, expected in pairs] == expected_records


def test_fixture_has_every_model_kind():
    kinds = {model["kind"] for model in MODELS.values()}
    assert kinds == {"kernel", "network", "described", "ensemble", "adapted"}


@pytest.mark.parametrize("name", MODELS)
def test_model_predictions_are_unchanged(release_lab, name):
    rows = predict_rows(release_lab, name, MODELS[name]["version"])
    assert_predictions_match(rows, name)
    assert [row["grain"] for row in rows] == [call["grain"] for call in MODELS[name]["calls"]]


@pytest.mark.parametrize("name", MODELS)
def test_mlflow_loads_registered_version(release_lab, name, monkeypatch):
    import mlflow

    # MLflow puts the model's copy of the code on the path.
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{release_lab.workspace / 'mlflow.db'}")
    model = mlflow.pyfunc.load_model(f"models:/pollen/{MODELS[name]['version']}")
    table = model.predict([str(path) for path in list_input_files(name)])
    assert_predictions_match(table.to_dict("records"), name)


def test_champion_is_unchanged(release_lab):
    assert release_lab.champion() == EXPECTED["champion"]


def test_history_is_unchanged(release_lab):
    assert_records_match(release_lab.history(), EXPECTED["history"])


def test_runs_are_unchanged(release_lab):
    runs = {run.run_id: run for run in release_lab.runs(fold=False)}
    assert runs.keys() == {run["run_id"] for run in EXPECTED["runs"]}
    assert_records_match([runs[run["run_id"]] for run in EXPECTED["runs"]], EXPECTED["runs"])


@pytest.mark.parametrize("name", MODELS)
def test_prediction_table_gives_the_logged_accuracy(release_lab, name):
    version = MODELS[name]["version"]
    run = next(run for run in EXPECTED["runs"] if run["version"] == version)
    scores = release_lab.predictions(version).select("val", "clean").scores()
    assert scores.accuracy == pytest.approx(run["metrics"]["val_accuracy"])


def test_model_recognises_its_training_grains(release_lab):
    evaluation = release_lab.evaluate("inputs/new-preparation", MODELS["adapted"]["version"])
    assert evaluation.trained_on == 20


def test_model_keeps_its_reference_images(release_lab):
    references = release_lab.model(MODELS["adapted"]["version"]).references()
    assert [len(images) for images in references.values()] == [3, 3, 3]


def test_honey_set_ranks_the_same_versions(release_lab):
    honey_set, expected = release_lab.honey_set(), EXPECTED["honey_set"]
    assert honey_set.classes == expected["classes"]
    assert set(map(str, honey_set.accuracy)) == set(expected["accuracy"])
    assert set(map(str, honey_set.unranked)) == set(expected["unranked"])


def test_job_is_listed(release_lab):
    assert_records_match(release_lab.jobs(), EXPECTED["jobs"])


def test_datasets_are_listed(release_lab):
    expected = [
        {name: value for name, value in record.items() if name != "path"}
        for record in EXPECTED["datasets"]
    ]
    assert_records_match(release_lab.datasets(), expected)


def test_uploaded_dataset_moves_with_the_workspace(release_lab):
    path = release_lab.datasets()[0].path
    assert path.is_relative_to(release_lab.workspace)
    assert release_lab.inspect(path).classes == EXPECTED["upload_classes"]


def test_own_rules_are_applied(release_lab):
    assert release_lab.rules().rules["greek-thyme"].at_least == 20
    assert release_lab.sample("Apiary-reviewed").assess().verdict("own-spiny").verdict == (
        "inconclusive"
    )


def test_own_taxa_are_applied(release_lab):
    taxa = release_lab.taxa()
    assert taxa.key("three-sided") == taxa.key("simulated triangular")
    assert taxa.status("simulated triangular") == taxa.status("Olea")
    assert taxa.status("simulated spiny") == taxa.status("Thymbra")


def test_samples_are_listed(release_lab):
    assert [sample.name for sample in release_lab.samples()] == list(SAMPLES)


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_counts_are_unchanged(release_lab, name):
    assessment = release_lab.sample(name).assess()
    assert assessment.grains == SAMPLES[name]["grain_count"]
    assert {row.taxon: row.count for row in assessment.taxa} == SAMPLES[name]["taxon_counts"]
    assert assessment.details == SAMPLES[name]["details"]


@pytest.mark.parametrize("name", SAMPLES)
def test_reviews_are_unchanged(release_lab, name):
    sample = release_lab.sample(name)
    assert_records_match(sample.grains(), SAMPLES[name]["grains"])
    assert_records_match(sample.corrections(), SAMPLES[name]["corrections"])


def test_marked_grain_keeps_its_image(release_lab):
    marked = SAMPLES["Apiary-reviewed"]["grains"][-1]
    assert min(release_lab.sample("Apiary-reviewed").picture(marked["number"]).size) >= 50


@pytest.mark.parametrize("name", SIGNED_SAMPLES)
def test_signed_reports_are_byte_identical(release_lab, name, tmp_path):
    reports = release_lab.sample(name).reports()
    for report, expected in zip(reports, SAMPLES[name]["reports"], strict=True):
        files = [Path(file) for file in report.write(tmp_path)]
        hashes = {file.suffix[1:]: sha256(file.read_bytes()).hexdigest() for file in files}
        assert hashes == expected["sha256"]
        assert select_fields(report.signature, expected["signature"]) == expected["signature"]
        assert report.superseded == expected["superseded"]


@pytest.mark.parametrize(
    ("name", "is_changed"),
    [("Apiary-reviewed", False), ("Apiary-counted", False), ("Apiary-changed", True)],
)
def test_only_the_changed_sample_differs_from_its_signed_report(release_lab, name, is_changed):
    assert release_lab.sample(name).check_report().changed == is_changed
