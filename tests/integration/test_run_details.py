"""The details of a single run: lineage, learning curves, notes, comparison and occlusion maps."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from helpers.factories import WEAK_SETTINGS
from helpers.registry import get_run_summary
from pollenlab import PollenlabError
from pollenlab.analysis.occlusion import compute_occlusion_map
from pollenlab.evaluation import list_cell_grains, list_confusion_cells
from pollenlab.serving.classifiers.base import ClassifierOutput
from pollenlab.training import kernel_ridge
from pollenlab.training.holdout_models import recover_holdout_model


def test_ensemble_run_lists_its_members(lab):
    [ensemble] = lab.ensemble([1, 2], ["soft"])
    assert get_run_summary(lab, ensemble.run_id).source_versions == [1, 2]
    assert get_run_summary(lab, ensemble.version).kind == "ensemble"


def test_learning_curve_has_one_point_per_fold(trained):
    curve = trained.run_service.get_learning_curves(2)["folds_clean"]
    assert curve.steps == list(range(1, len(curve.values) + 1))


@pytest.mark.parametrize(
    ("version", "baseline", "expected"), [(1, 2, "worse"), (2, 1, "better"), (2, 2, "unclear")]
)
def test_comparison_verdict(trained, version, baseline, expected):
    comparison = trained.run_service.compare_runs(version, baseline).comparison
    assert comparison.transfer.verdict == expected


@pytest.mark.parametrize("run_reference", ["f" * 32, "../1", "1' OR '1"])
def test_unknown_reference_is_refused(trained, run_reference):
    with pytest.raises(PollenlabError, match="has no"):
        trained.run_service.get_run_details(run_reference)


def test_note_based_on_outdated_text_is_refused(lab):
    for _ in range(2):
        lab.run_service.set_run_note(1, "first tab ", expected="")
    with pytest.raises(PollenlabError, match="not saved"):
        lab.run_service.set_run_note(1, "second tab", expected="")
    assert get_run_summary(lab, 1).note == "first tab"


def test_explanation_reproduces_held_out_prediction(lab, reference, monkeypatch):
    monkeypatch.setattr(kernel_ridge, "MAX_SHARD_ROW_COUNT", 150)
    version = lab.train(reference, settings=WEAK_SETTINGS).version
    model, service = lab.model(version), lab.analysis_service
    for subset, condition in (("val", "clean"), ("val", "stress"), ("test", "clean")):
        predictions = lab.predictions(version).select(subset, condition)
        cell = list_confusion_cells(predictions.scores())[0]
        grain = list_cell_grains(predictions, cell.label, cell.predicted_label)[0]
        [image] = service.load_grain_images([grain]).values()
        explanation = service.explain_prediction(grain, image, version, condition == "stress")
        assert explanation.confidence == pytest.approx(grain.confidence, abs=0.01)
        assert not explanation.has_seen_grain
    (model.directory / "holdout.json").unlink()
    assert recover_holdout_model(model, grain.id) is None


def test_occlusion_map_peaks_at_region_that_classifier_reads(trained):
    class RegionClassifier:
        def to_continuous(self):
            return self

        def classify(self, images):
            contrast = [np.asarray(image, float)[12:28, 68:84].std() / 80 for image in images]
            probabilities = np.stack([contrast, np.subtract(1, contrast)], 1)
            return ClassifierOutput(probabilities, np.ones(1), np.ones(1))

    noise = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)
    model = replace(trained.model(), classifier=RegionClassifier())
    saliency = compute_occlusion_map(model, Image.fromarray(noise)).saliency
    y, x = np.unravel_index(saliency.argmax(), saliency.shape)
    assert np.hypot(y - 20, x - 76) < 14
    assert abs(saliency[60:, :40]).max() < saliency.max() / 100
