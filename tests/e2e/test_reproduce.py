"""The Cretan study, reduced to four taxa and the smallest input that all four networks accept."""

import csv
import shutil

import pytest

from helpers.cli import cli, run_cli_json
from helpers.output_schema import assert_output_compatible

PRETRAINED_MODELS = {"resnet", "inception_resnet", "ens_ir_r_soft", "ens_ir_r_hard"}


def read_rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def taxa(real_taxa):
    return sorted(path.name for path in real_taxa[0].iterdir())[:4]


@pytest.fixture(scope="module")
def study(real_taxa, taxa, empty_workspace, tmp_path_factory):
    """The command's JSON result and its output directory."""
    training_directory, unseen_directory = real_taxa
    root = tmp_path_factory.mktemp("cretan")
    shutil.copytree(empty_workspace, root / "mlruns")
    for taxon in taxa:
        shutil.copytree(training_directory / taxon, root / "grains" / taxon)
    for taxon in taxa[:3]:
        shutil.copytree(unseen_directory / taxon, root / "honey" / taxon)
    result = run_cli_json(
        *("reproduce", "cretan", "grains", "--reduced", "--out", "out", "--honey", "honey"),
        *("--weights", "xception=none", "--weights", "inception-v3=none", "--focus", taxa[1]),
        *("--set", "size=76", "--set", "epochs=3", "--set", "cached_copies=1"),
        *("--set", "batch_size=8", "--set", "dense=64"),
        cwd=root,
    )
    return result, root / "out"


@pytest.fixture(scope="module")
def table4(study):
    return {row["model"]: row for row in read_rows(study[1] / "table4.csv")}


def test_full_study_on_cpu_requires_confirmation(reference, empty_lab):
    arguments = "reproduce", "cretan", reference, "--set", "epochs=500"
    result = cli(*arguments, "--workspace", empty_lab.workspace, exit_code=2)
    assert "hours" in result.stderr
    assert "--reduced" in result.stderr


def test_table4_lists_22_ensembles_then_four_networks(table4):
    assert list(table4)[22:] == ["inception", "inception_resnet", "resnet", "xception"]


def test_only_hard_votes_lack_auc(table4):
    without_auc = {name for name, row in table4.items() if row["macro_auc"] == "NA"}
    assert without_auc == {name for name in table4 if name.endswith("hard")}


def test_models_without_pretraining_are_marked(table4):
    unmarked = {name for name, row in table4.items() if "no pretraining" not in row["notes"]}
    assert unmarked == PRETRAINED_MODELS


def test_pretrained_ensemble_learns_real_grains(table4):
    assert float(table4["ens_ir_r_soft"]["accuracy"]) > 0.65  # Chance is 0.25.


def test_class_tables_cover_focus_and_all_taxa(study, taxa):
    assert [row["class"] for row in read_rows(study[1] / "table5.csv")] == [taxa[1]] * 26
    assert [row["class"] for row in read_rows(study[1] / "table6.csv")] == taxa


def test_best_model_is_evaluated_on_honey_grains(study):
    assert float(read_rows(study[1] / "honey.csv")[0]["weighted_auc"]) > 0.7


def test_figures_and_changed_settings_are_reported(study):
    result, output_directory = study
    assert len(list(output_directory.glob("figure*.html"))) == 4
    assert result["changed"]["size"] == 76


def test_output_is_compatible_with_release(study):
    assert_output_compatible("reproduce cretan", *study)
