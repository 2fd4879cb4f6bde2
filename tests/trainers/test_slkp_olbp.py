"""The slkp-olbp recipe and its study, on simulated stacks."""

import json
import shutil
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import tifffile
from click.testing import CliRunner

from helpers.output_schema import assert_output_compatible
from pollenlab import Lab, PollenlabError
from pollenlab.cli.main import main
from pollenlab.data.loader import load_dataset
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.data.volumes import Volume
from pollenlab.demo.confocal import SIMULATED_TAXA, write_stacks
from pollenlab.descriptors3d.describe import compute_descriptor
from pollenlab.descriptors3d.parameters import DescriptorParameters
from pollenlab.recipes import Recipe, TrainingContext, find_recipe
from pollenlab.serving.classifiers.descriptor import DescriptorClassifier
from pollenlab_trainers.slkp_olbp import build, features
from pollenlab_trainers.slkp_olbp.folds import create_fold_schemes
from pollenlab_trainers.slkp_olbp.network import build_network

FAST_SETTINGS = {"size": 72, "epochs": 2, "batch_size": 16, "folds": 2}
# These two taxa differ only in their interior.
TAXA = {name: SIMULATED_TAXA[name] for name in ("simulated cored", "simulated granular")}


@pytest.fixture(scope="module")
def stack_directory(tmp_path_factory):
    """Simulated stacks in random orientations: four for each taxon on each of five slides."""
    directory = tmp_path_factory.mktemp("stacks")
    write_stacks(directory, 4, taxa=TAXA)
    return directory


@pytest.fixture(scope="module")
def split(stack_directory):
    return split_dataset(load_dataset(stack_directory).deduplicate_grains(), SplitAssignments())


@pytest.fixture(scope="module")
def stack_lab(empty_workspace, tmp_path_factory):
    return Lab(shutil.copytree(empty_workspace, tmp_path_factory.mktemp("slkp") / "mlruns"))


@pytest.fixture(scope="module")
def training(stack_lab, stack_directory):
    return stack_lab.train(stack_directory, "slkp-olbp", FAST_SETTINGS)


def build_model(split, directory, settings, **context_fields):
    recipe = find_recipe("slkp-olbp")
    context = TrainingContext(
        recipe_name=recipe.name,
        split=split,
        cache_directory=directory / "cache",
        temp_directory=directory,
        checkpoint_directory=directory / "checkpoints",
        **context_fields,
    )
    return recipe.build_model(context, recipe.parse_settings(settings))


def test_model_separates_interiors_on_unseen_slides(stack_lab, training, tmp_path):
    write_stacks(tmp_path / "unseen", 2, taxa=TAXA, seed=11)
    assert training.metrics["val_accuracy"] >= 0.9
    assert {"val_stress", "test_stress", "test_accuracy"} <= set(training.metrics)
    exported = stack_lab.export(tmp_path / "model", training.version)
    assert Lab(tmp_path / "none").evaluate(tmp_path / "unseen", exported).accuracy >= 0.9


def test_probabilities_are_invariant_to_quarter_turn(stack_lab, training, split):
    stack = split.dataset.grains[0].read_volume()
    rotated = Volume(np.rot90(stack.voxels), (0.8, 1.6, 0.8))
    classifier = stack_lab.model(training.version).classifier
    expected, actual = classifier.classify([stack, rotated]).probabilities
    np.testing.assert_allclose(actual, expected, atol=1e-6)


def test_noise_is_unknown(stack_lab, training, split, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(24, 48, 48), dtype=np.uint8)
    tifffile.imwrite(tmp_path / "noise.tif", noise)
    assert stack_lab.predict(tmp_path / "noise.tif", training.version).calls[0].unknown
    assert not stack_lab.predict(split.dataset.grains[0].path, training.version).calls[0].unknown


def test_served_model_matches_recorded_predictions_and_joins_ensemble(
    stack_lab, training, stack_directory
):
    settings = FAST_SETTINGS | {"features": "olbp", "folds": 1, "refit": False}
    version = stack_lab.train(stack_directory, "slkp-olbp", settings).version
    recorded = stack_lab.predictions(version).select("test", "clean")
    served = stack_lab.predict(recorded.rows["file"], version).calls
    confidences = {prediction.file: prediction.confidence for prediction in served}
    np.testing.assert_allclose(
        recorded.rows["file"].map(confidences), recorded.probabilities.max(axis=1), atol=1e-3
    )
    [ensemble] = stack_lab.ensemble([training.version, version], ["soft"])
    assert stack_lab.evaluate(stack_directory, ensemble.version).accuracy >= 0.9


def test_no_network_predicts_a_slide_in_its_training_set(split, tmp_path, monkeypatch):
    groups, fit_masks, reported_scores = split.dataset.group_indices, [], []

    @dataclass(frozen=True)
    class LeakDetector:
        """Predicts each grain's true class, unless the fit used that grain's slide."""

        descriptors: np.ndarray
        seen_groups: np.ndarray
        class_means: np.ndarray
        temperature: float = 1.0

        def run_network(self, batch):
            indices = [np.argmax((self.descriptors == row).all(axis=(1, 2, 3))) for row in batch]
            is_seen = np.isin(groups[indices], self.seen_groups)
            return [np.eye(2)[split.dataset.labels[indices] ^ is_seen]]

    def fit_leak_detector(context, name, views, *, train_mask, early_stopping_mask, **_):
        fit_masks.append((train_mask, early_stopping_mask))
        return LeakDetector(views[0], groups[train_mask | early_stopping_mask], views[0, :2])

    def record_score(step, metrics, score):
        reported_scores.append(score)

    monkeypatch.setattr(build, "fit_network", fit_leak_detector)
    trained = build_model(split, tmp_path, FAST_SETTINGS, report=record_score)
    clean = trained.predictions.select_rows(~trained.predictions.is_perturbed)
    assert len(clean) == len(groups)
    assert clean.is_correct.all()
    assert reported_scores == [1, 1]
    assert not any(np.logical_and(*masks).any() for masks in fit_masks)
    assert trained.train_mask.all()
    assert len(fit_masks) == 4  # Two folds, the tested network and the refit.
    trial = build_model(split, tmp_path, FAST_SETTINGS, is_validation_only=True)
    assert len(fit_masks) == 4 + 2
    assert len(trial.predictions.select("test")) == 0


def test_network_layers_match_paper():
    settings = find_recipe("slkp-olbp").parse_settings({})
    layers = build_network(np.ones((2, 18, 18, 36)), 3, settings).layers
    windows = [getattr(layer, "kernel_size", getattr(layer, "pool_size", None)) for layer in layers]
    assert list(filter(None, windows)) == [(5, 5), (3, 3), (5, 5), (3, 3)]
    assert [layer.units for layer in layers if hasattr(layer, "units")] == [3]


def test_descriptors_are_cached_by_parameters_and_spacing(split, tmp_path, monkeypatch):
    computed_volumes = []

    def compute_and_count(volume, parameters):
        computed_volumes.append(volume)
        return compute_descriptor(volume, parameters)

    def load_descriptors(split=split, augmentation_count=0, block_size=3):
        computed_volumes.clear()
        parameters = DescriptorParameters(grid_size=24, block_size=block_size)
        return features.load_descriptors(
            split, parameters, tmp_path, augmentation_count=augmentation_count
        )

    monkeypatch.setattr(features, "compute_descriptor", compute_and_count)
    expected = load_descriptors(augmentation_count=1)
    assert len(computed_volumes) == 2 * len(split.subsets) + split.perturbation_mask.sum()
    assert (expected.views[0] != expected.views[1]).any()

    cached = load_descriptors(augmentation_count=1)
    assert not computed_volumes
    np.testing.assert_array_equal(cached.views, expected.views)
    np.testing.assert_array_equal(cached.perturbed, expected.perturbed)

    grains = (replace(split.dataset.grains[0], spacing=(9, 1, 1)), *split.dataset.grains[1:])
    load_descriptors(replace(split, dataset=replace(split.dataset, grains=grains)))
    assert len(computed_volumes) == 1 + split.perturbation_mask[0]
    assert (load_descriptors(block_size=2).views != expected.views[0]).any()

    (tmp_path / "features.db").write_bytes(b"not a database" * 99)
    np.testing.assert_array_equal(load_descriptors().views[0], expected.views[0])


def test_size_must_fit_block_size():
    with pytest.raises(PollenlabError, match="k=5, size must be from 40"):
        find_recipe("slkp-olbp").parse_settings({"size": 20, "k": 5})


def test_single_fold_requires_validation_grains(split, tmp_path):
    without_validation = replace(split, subsets=np.where(split.test_mask, "test", "train"))
    with pytest.raises(PollenlabError, match="folds=1") as error:
        build_model(without_validation, tmp_path, {"folds": 1})
    assert error.value.parameter == "folds"


@pytest.mark.parametrize(("name", "value"), [("features", "raw"), ("folds", 3)])
def test_study_rejects_settings_that_it_controls(name, value, stack_lab, stack_directory, tmp_path):
    with pytest.raises(PollenlabError, match=f"{name} itself"):
        stack_lab.reproduce_3d(stack_directory, tmp_path / "out", {name: value})


def test_model_of_another_descriptor_revision_is_rejected(stack_lab, training, tmp_path):
    directory = shutil.copytree(stack_lab.model(training.version).directory, tmp_path / "model")
    document = json.loads((directory / "described.json").read_text())
    (directory / "described.json").write_text(json.dumps(document | {"revision": 0}))
    with pytest.raises(PollenlabError, match="descriptor"):
        DescriptorClassifier.load(directory, ())


def test_only_diagnostic_folds_divide_slides(split):
    random_scheme, slide_scheme = create_fold_schemes(split.dataset, 5)
    slides = split.dataset.group_indices
    assert len(set(zip(slides, random_scheme.assignments, strict=True))) > len(set(slides))
    assert len(set(zip(slides, slide_scheme.assignments, strict=True))) == len(set(slides))
    assert "diagnostic" in random_scheme.name


def test_study_writes_tables_resumes_and_logs_no_run(
    stack_lab, stack_directory, tmp_path, monkeypatch
):
    initial_run_count, output_directory = len(stack_lab.runs()), tmp_path / "out"
    # Without slides there are only random folds, which halves the number of fits.
    for name in TAXA:
        shutil.copytree(stack_directory / name, tmp_path / "data" / name)
    arguments = ["reproduce", "3d", tmp_path / "data", "--workspace", stack_lab.workspace]
    arguments += ["--reduced", "--out", output_directory, "--folds", 2]
    arguments += ["--set", "epochs=1", "--set", "batch_size=4"]
    monkeypatch.setattr("pollenlab.cli.common.configure_logging", lambda *_, **__: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run_command(*extra_arguments):
        command = list(map(str, [*arguments, *extra_arguments]))
        return CliRunner().invoke(main, command, catch_exceptions=False)

    result = json.loads(run_command("--json").stdout)
    assert_output_compatible("reproduce 3d", result, output_directory)
    tables = {name: pd.read_csv(output_directory / name) for name in result["files"]}
    ablation = tables["ablation.csv"].set_index("method")
    assert list(ablation.index) == ["raw", "olbp", "slkp", "both"]
    assert ablation.loc["both", ["precision", "recall", "f1"]].min() >= 0.85
    assert (ablation["grains"] == 40).all()
    assert list(tables["baselines.csv"]["method"]) == ["LDP", "SLKP histogram"]
    assert list(tables["sweep.csv"]["k"]) == [3, 6]
    robustness = tables["robustness.csv"].set_index("method")
    assert robustness.loc["both", ["rotation_3d", "lighting"]].min() >= 0.8
    assert len(stack_lab.runs()) == initial_run_count

    monkeypatch.setattr(Recipe, "build_model", lambda *_: pytest.fail("A fit was repeated."))
    assert "no folds by slide" in run_command().stdout
    rejected = run_command("--focus", "x")
    assert rejected.exit_code == 2
    assert "--focus" in rejected.stderr
