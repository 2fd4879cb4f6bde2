"""Start-up cost, error handling and output files of the command line."""

import sys

import pytest

from helpers.cli import cli, run_cli_json
from pollenlab.recipes import find_recipe
from pollenlab.search.space import merge_ranges


def test_help_imports_no_slow_library():
    imports = cli("-X", "importtime", "-m", "pollenlab", "--help", program=[sys.executable]).stderr
    assert "pollenlab.cli.main" in imports
    assert [name for name in ("numpy", "mlflow", "tensorflow", "pydantic") if name in imports] == []


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["train", "nowhere"], "nowhere does not exist"),
        (["train", ".", "--set", "sede=1"], "Did you mean 'seed'?"),
        (["train", ".", "--set", "seed=x"], "seed cannot be 'x'"),
        (["train", ".", "--set", "size=100"], "multiple of 14, such as 98"),
        (["train", ".", "--set", "seed"], "key=value"),
        (["train", ".", "--recipe", "frozn"], "Did you mean 'frozen'?"),
        (["promote"], "either a VERSION or --best"),
        (["promote", "9"], "2, 1"),
        (["promote", "1"], "Hint: see --reason"),
        (["rollback"], "no earlier champion"),
        (["honey", "."], "no images"),
        (["predict", "a.png", "--out", "a.png"], "must be a CSV file"),
        (["export", "--out", "x", "--model", "./no/such"], "is not a model"),
        (["export", "--out", "x", "--project", "other"], "Hint: run `pollenlab train DATA`"),
        (["runs", "--project", "a'b"], "not a valid project name"),
    ],
)
def test_invalid_input_exits_2_with_cause(trained, tmp_path, args, expected):
    result = cli(*args, "--workspace", trained.workspace, "--json", exit_code=2, cwd=tmp_path)
    assert expected in result.stderr
    assert result.stdout == ""


def test_runs_creates_no_workspace(tmp_path):
    assert run_cli_json("runs", cwd=tmp_path) == {"runs": []}
    assert list(tmp_path.iterdir()) == []


def test_predict_overwrites_only_prediction_files(trained, sample, tmp_path):
    args = "predict", min(sample.iterdir()), "--workspace", trained.workspace, "--out"
    labels_path, predictions_path = tmp_path / "labels.csv", tmp_path / "predictions.csv"
    labels_path.write_text("file,label,slide\n")
    assert "does not contain predictions" in cli(*args, labels_path, exit_code=2).stderr
    assert labels_path.read_text() == "file,label,slide\n"
    predictions_path.write_text("file,label,confidence,unknown\n")
    cli(*args, predictions_path)
    assert len(predictions_path.read_text().splitlines()) == 2


def test_recipes_lists_valid_default_ranges():
    ranges = {recipe["name"]: recipe["ranges"] for recipe in run_cli_json("recipes")["recipes"]}
    assert set(ranges) == {
        "frozen",
        "accurate",
        "robust",
        "finetune",
        "cretan",
        "stack",
        "slkp-olbp",
    }
    assert ranges == {name: merge_ranges(find_recipe(name), {}, {}) for name in ranges}


def test_fixed_size_is_validated_against_searched_backbones():
    # The default backbone does not accept this size.
    assert "backbone" in merge_ranges(
        find_recipe("finetune"), {"backbone": "resnet50"}, {"size": 128}
    )
