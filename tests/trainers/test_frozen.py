"""The frozen recipe: leakage, serving, the feature cache, weights, and accuracy on real grains."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

from helpers.cli import cli
from helpers.factories import SMALL_FLAGS, SMALL_SETTINGS, write_images
from helpers.servers import find_free_port
from pollenlab.data.loader import load_dataset
from pollenlab.data.split import Split, SplitAssignments, split_dataset
from pollenlab.io import read_image
from pollenlab.recipes import TrainingContext, find_recipe
from pollenlab.training.kernel_ridge import MAX_SHARD_ROW_COUNT, fit_kernel_head
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.weights import find_weights


def build_model(split, lab, **settings):
    """Run the recipe without a tracked run, using the features that `lab` has cached."""
    recipe, directory = find_recipe("frozen"), lab.workspace / "cache"
    context = TrainingContext(
        recipe_name="frozen",
        split=split,
        cache_directory=directory,
        temp_directory=directory,
        checkpoint_directory=directory,
    )
    return recipe.build_model(context, recipe.parse_settings(SMALL_SETTINGS | settings))


@pytest.fixture(scope="module")
def split(reference):
    return split_dataset(load_dataset(reference).deduplicate_grains(), SplitAssignments())


def test_test_images_and_labels_influence_nothing_before_refit(split, lab, tmp_path):
    # Replacing the grains keeps all array shapes, and so the rounding, which removal would change.
    dataset, indices = split.dataset, np.flatnonzero(split.test_mask)
    names = [f"{'ab'[index % 2]}/{index}.png" for index in range(len(indices))]
    substitutes = load_dataset(write_images(tmp_path / "noise", names)).grains
    labels = np.roll([dataset.grains[index].label for index in indices], len(indices) // 2)
    grains = list(dataset.grains)
    for index, substitute, label in zip(indices, substitutes, labels.tolist(), strict=True):
        grains[index] = replace(substitute, label=label, slide=grains[index].slide)
    altered_split = Split(replace(dataset, grains=tuple(grains)), split.subsets)
    expected = build_model(split, lab, refit=False)
    actual = build_model(altered_split, lab, refit=False)
    assert actual.predictions.select("test", "clean").is_correct.mean() < 0.5
    assert actual.classifier.fusion == expected.classifier.fusion
    np.testing.assert_array_equal(
        actual.classifier.gray_branch.head.weights, expected.classifier.gray_branch.head.weights
    )
    np.testing.assert_array_equal(
        actual.predictions.select("val").probabilities,
        expected.predictions.select("val").probabilities,
    )


def test_served_probabilities_match_recorded_test_predictions(split, lab):
    trained = build_model(split, lab, refit=False)
    test_grains = itertools.compress(split.dataset.grains, split.test_mask)
    served = trained.classifier.classify([grain.read_image() for grain in test_grains])
    recorded = trained.predictions.select("test", "clean")
    assert np.abs(served.probabilities - recorded.probabilities).max() < 0.03


def test_small_library_recognizes_another_laboratory(real_data, empty_lab, tmp_path):
    def list_crops(laboratory, taxon):
        return sorted((real_data / "three-labs" / laboratory / taxon).iterdir())

    for taxon in ("alnus", "corylus"):
        (tmp_path / "oslo" / taxon).mkdir(parents=True)
        for path in list_crops("oslo", taxon)[:200:10]:
            shutil.copy(path, tmp_path / "oslo" / taxon)
    model = empty_lab.model(empty_lab.train(tmp_path / "oslo", settings=SMALL_SETTINGS).version)

    def compute_domain_confidence(laboratory):
        images = [read_image(path) for path in list_crops(laboratory, "alnus")[5:100:10]]
        return model.classify(images).domain_confidence.mean()

    assert compute_domain_confidence("oslo") > 0.7
    assert compute_domain_confidence("catania") < 0.3
    assert compute_domain_confidence("quebec") < 0.3


def test_cascade_gives_the_same_results_without_gray_embeddings(split, lab):
    classifier = build_model(split, lab, refit=False).classifier
    images = [
        grain.read_image() for grain in itertools.compress(split.dataset.grains, split.test_mask)
    ]
    fusion = replace(classifier.fusion, decisive_score=0.7, color_only_weight=10)
    classifier = replace(classifier, fusion=fusion)
    expected, actual = classifier.classify(images), classifier.classify_without_embeddings(images)
    assert 0 < actual.embeddings.any(axis=1).sum() < len(images)
    np.testing.assert_allclose(actual.probabilities, expected.probabilities, atol=1e-3)
    np.testing.assert_array_equal(actual.inlier_scores < 0, expected.inlier_scores < 0)


def test_shuffled_labels_score_at_chance(reference, lab, tmp_path):
    paths = sorted(reference.glob("*/*.png"))
    labels = np.random.default_rng(0).permutation([path.parent.name for path in paths])
    rows = [f"{path},{label}" for path, label in zip(paths, labels, strict=True)]
    (tmp_path / "shuffled.csv").write_text("\n".join(["file,label", *rows]))
    version = lab.train(tmp_path / "shuffled.csv", settings=SMALL_SETTINGS).version
    predictions = lab.predictions(version).select("val", "clean")
    assert predictions.is_correct.mean() < 0.35
    assert predictions.probabilities.max(axis=1).mean() < 0.35


def test_feature_cache_is_reused_and_rebuilt_after_damage(split, lab):
    database_path = lab.workspace / "cache" / "features.db"

    def execute_sql(statement):
        with closing(sqlite3.connect(database_path)) as connection, connection:
            return connection.execute(statement).fetchall()

    last_row_id = execute_sql("SELECT max(rowid) FROM features")
    expected = build_model(split, lab).predictions.probabilities
    assert execute_sql("SELECT max(rowid) FROM features") == last_row_id
    execute_sql("UPDATE features SET vector = zeroblob(length(vector)) WHERE rowid % 2")
    assert np.abs(build_model(split, lab).predictions.probabilities - expected).max() < 0.05
    database_path.write_bytes(b"junk" * 5000)
    assert np.abs(build_model(split, lab).predictions.probabilities - expected).max() < 0.05


def test_sharded_head_keeps_a_rare_class():
    labels = np.r_[np.arange(MAX_SHARD_ROW_COUNT + 200) % 3, 3, 3, 3]
    centers = np.eye(4, 8, dtype=np.float32)
    noise = np.random.default_rng(0).normal(0, 0.1, (len(labels), 8)).astype(np.float32)
    head = fit_kernel_head((centers[labels] + noise)[None], labels, 4, 0.01)
    assert np.diag(head(centers).scores).min() > 0.7


def test_failed_download_registers_no_version(reference, empty_lab, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{find_free_port()}")
    assert "could not be downloaded" in cli("train", reference, exit_code=2, cwd=tmp_path).stderr
    assert [run.version for run in empty_lab.runs()] == [None]


def test_local_weights_need_no_network_and_are_validated(lab, reference, tmp_path, monkeypatch):
    hub_directory = find_weights(BACKBONES["dinov2-small"], "hub").path
    weights_directory = shutil.copytree(hub_directory, tmp_path / "weights")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    arguments = ["train", reference, *SMALL_FLAGS, "--set", f"weights={weights_directory}"]
    cli(*arguments, cwd=tmp_path)
    expected_metrics = lab.predictions(2).compute_metrics()
    assert lab.predictions(3).compute_metrics() == pytest.approx(expected_metrics, abs=1e-3)
    os.truncate(weights_directory / "model.safetensors", 10**6)
    message = cli(*arguments, exit_code=2, cwd=tmp_path).stderr
    assert "could not be loaded as dinov2-small" in message
    assert "--set weights=" in message


def restain_image(image, dye):
    """Simulate another preparation, independently of the augmentation and the perturbation."""
    gray = image.convert("L").resize((image.width * 11 // 10, image.height * 11 // 10))
    blurred = gray.filter(ImageFilter.BoxBlur(1))
    return ImageOps.colorize(blurred, black="#201828", mid=dye, white="#f4ecdc")


def test_default_recipe_classifies_restained_real_grains_and_rejects_real_debris(
    real_data, real_taxa, default_feature_cache, empty_lab, tmp_path
):
    training_directory, unseen_directory = real_taxa
    shutil.copytree(default_feature_cache, empty_lab.workspace / "cache")
    version = empty_lab.train(training_directory).version
    dyes = itertools.cycle(["#b0408c", "#c05050", "#409080", "#a07838"])
    for path, dye in zip(sorted(unseen_directory.glob("*/*")), dyes, strict=False):
        directory = tmp_path / "restained" / path.parent.name
        directory.mkdir(parents=True, exist_ok=True)
        restain_image(Image.open(path), dye).save(directory / f"{path.stem}.jpg", quality=75)
    result = empty_lab.evaluate(tmp_path / "restained", version)
    assert result.trained_on == 0
    assert result.accuracy >= 0.9
    assert result.unknown <= 0.15 * result.n
    debris_paths = sorted((real_data / "three-labs" / "catania" / "debris").iterdir())[:30]
    for path in sorted((tmp_path / "restained").glob("*/*"))[1::2]:
        path.unlink()
    for model in (version, empty_lab.adapt(tmp_path / "restained", version).version):
        debris_predictions = empty_lab.predict(debris_paths, model).calls
        assert np.mean([prediction.unknown for prediction in debris_predictions]) >= 0.8
