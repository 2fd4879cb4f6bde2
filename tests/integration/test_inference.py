"""`predict` and `evaluate` on a registered model."""

import csv
import shutil
import sys

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score

from helpers.cli import cli


def test_predict_writes_csv_columns_and_reports_unreadable_files(trained, sample, tmp_path):
    (tmp_path / "broken.png").write_bytes(b"junk")
    output_path = tmp_path / "new" / "labels.csv"
    process = cli(
        "predict",
        sample,
        tmp_path / "broken.png",
        "--out",
        output_path,
        "--workspace",
        trained.workspace,
    )
    rows = list(csv.DictReader(output_path.read_text().splitlines()))
    assert list(rows[0]) == ["file", "label", "confidence", "unknown"]
    assert [row["label"] for row in rows] == [
        prediction.label for prediction in trained.predict(sample).calls
    ]
    assert {row["unknown"] for row in rows} <= {"true", "false"}
    assert "broken.png" in process.stderr


def test_predict_replaces_its_output_until_it_is_edited(trained, sample, tmp_path):
    first, second = sorted(sample.iterdir())[:2]
    options = "--out", tmp_path / "labels.csv", "--workspace", trained.workspace
    cli("predict", first, *options)
    cli("predict", second, *options)
    edited = (tmp_path / "labels.csv").read_text().replace("simulated ", "corrected ")
    assert second.name in edited
    (tmp_path / "labels.csv").write_text(edited)
    assert "edited" in cli("predict", first, *options, exit_code=2).stderr
    assert (tmp_path / "labels.csv").read_text() == edited


def test_inference_imports_no_training_library(lab, reference, sample):
    script = """if True:
        import sys, pollenlab
        lab = pollenlab.Lab(sys.argv[1])
        lab.predict(sys.argv[3]), lab.honey(sys.argv[3]), lab.evaluate(sys.argv[2])
        print(*{"tensorflow", "keras", "streamlit", "pollenlab_trainers"} & set(sys.modules))
    """
    arguments = lab.workspace, reference, sample
    process = cli(*arguments, program=[sys.executable, "-c", script])
    assert process.stdout.strip() == ""


def test_evaluate_counts_unseen_classes_as_errors_and_finds_training_grains(
    trained, reference, tmp_path
):
    oval_files = sorted((reference / "simulated oval").iterdir())
    for name in ("Simulated_Oval", "new"):
        (tmp_path / name).mkdir()
    shutil.copy(oval_files[0], tmp_path / "Simulated_Oval")
    Image.open(oval_files[1]).save(tmp_path / "Simulated_Oval" / "again.jpg", quality=90)
    Image.open(oval_files[2]).rotate(40, fillcolor="white").save(tmp_path / "new" / "1.png")
    result = trained.evaluate(tmp_path)
    assert result.n == 3
    assert result.trained_on == 2
    assert result.untaught_classes == ["new"]
    assert result.accuracy == pytest.approx(2 / 3)
    predicted_labels = [prediction.label for prediction in trained.predict(tmp_path).calls]
    true_labels = ["new", "simulated oval", "simulated oval"]
    assert result.macro_f1 == pytest.approx(
        f1_score(true_labels, predicted_labels, average="macro")
    )


def test_noise_and_blank_images_are_unknown(trained, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (100, 100, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    Image.new("RGB", (100, 100), "white").save(tmp_path / "blank.png")
    assert [prediction.unknown for prediction in trained.predict(tmp_path).calls] == [True, True]
