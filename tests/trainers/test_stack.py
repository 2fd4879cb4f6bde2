"""The stack recipe, on simulated and on real stacks."""

import csv

import numpy as np
import pytest

from helpers.factories import SMALL_STACK_SETTINGS
from pollenlab import Lab, PollenlabError
from pollenlab.data.split import Split
from pollenlab.demo.confocal import write_stacks


def write_manifest(path, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([("file", "label", "slide"), *rows])
    return path


def select_one_holdout_grain_per_subset(split):
    indices = [np.argmax(split.subsets == subset) for subset in ("val", "test")]
    return np.isin(np.arange(len(split.subsets)), indices)


def test_stack_model_supports_search_ensembles_export_and_samples(empty_lab, tmp_path, sample):
    lab, stack_directory = empty_lab, tmp_path / "stacks"
    write_stacks(stack_directory, per_slide=2)
    training = lab.train(stack_directory, settings=SMALL_STACK_SETTINGS)
    assert lab.runs()[0].recipe == "stack"
    assert training.metrics["val_accuracy"] > 0.7
    assert lab.search(stack_directory, 2, settings=SMALL_STACK_SETTINGS, keep=1).trials == 2
    lab.promote(lab.ensemble(votings=["soft"])[0].version)
    exported = lab.export(tmp_path / "model")
    assert Lab(tmp_path / "none").evaluate(stack_directory, exported).accuracy > 0.9
    with pytest.raises(PollenlabError, match="single image"):
        lab.predict(min(sample.iterdir()))
    few_stacks = min(path for path in stack_directory.iterdir() if path.is_dir())
    assert lab.honey(few_stacks).grains == len(lab.predict(few_stacks).calls) > 0


def test_default_recipe_classifies_real_stacks_of_unseen_slides(
    real_data, empty_lab, tmp_path, monkeypatch
):
    root = real_data / "urticaceae3d"
    rows = list(csv.DictReader((root / "labels.csv").read_text().splitlines()))
    training_rows, unseen_rows = [], []
    for index, slide in enumerate(sorted({row["slide"] for row in rows})):
        stacks = [
            (root / row["file"], row["label"], slide) for row in rows if row["slide"] == slide
        ]
        # This class has fewer slides than the others.
        stack_count = 9 if "membranacea" in slide else 3
        (training_rows if index % 4 else unseen_rows).extend(stacks[:stack_count])
    # Perturbed stacks only feed the transfer score, and would be a quarter of this test's time.
    monkeypatch.setattr(Split, "perturbation_mask", property(select_one_holdout_grain_per_subset))
    training_manifest = write_manifest(tmp_path / "training.csv", training_rows)
    version = empty_lab.train(training_manifest).version
    result = empty_lab.evaluate(write_manifest(tmp_path / "unseen.csv", unseen_rows), version)
    assert result.trained_on == 0
    assert result.n == 24
    assert result.accuracy >= 0.9  # The benchmark gives 93.5% on unseen slides.
