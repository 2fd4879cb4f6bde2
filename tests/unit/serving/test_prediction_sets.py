"""The coverage and the calibration of prediction sets."""

from dataclasses import replace

import numpy as np
import pytest

from helpers.factories import create_predictions
from pollenlab.evaluation.set_calibration import calibrate_sets
from pollenlab.serving.prediction_sets import COVERAGE, SetCalibration


def draw_overconfident_predictions(rng, grain_count):
    """Return probabilities that are sharper than those that the labels were drawn from."""
    true_probabilities = rng.dirichlet(np.full(8, 0.3), grain_count)
    labels = rng.multinomial(1, true_probabilities).argmax(axis=1)
    return true_probabilities**3 / (true_probabilities**3).sum(axis=1, keepdims=True), labels


@pytest.mark.parametrize("grain_count", [19, 59, 399])
def test_mean_coverage_is_the_stated_one(grain_count):
    rng, coverages = np.random.default_rng(0), []
    for _ in range(400):
        probabilities, labels = draw_overconfident_predictions(rng, grain_count + 200)
        true_class = probabilities[np.arange(len(labels)), labels]
        calibration = SetCalibration.fit(true_class[:grain_count], has_slides=False)
        coverages.append(calibration.select_classes(true_class[grain_count:]).mean())
    assert np.mean(coverages) == pytest.approx(COVERAGE, abs=0.006)


def test_too_few_grains_give_no_calibration():
    assert SetCalibration.fit(np.ones(18), has_slides=True) is None


def test_accurate_model_keeps_a_close_runner_up():
    calibration = SetCalibration.fit(np.full(100, 0.99), has_slides=True)
    assert calibration.select_classes(np.array([0.58, 0.4, 0.02])).tolist() == [True, True, False]


def test_calibration_uses_only_clean_validation_rows():
    calibration = calibrate_sets(create_predictions(0.8, 0, grain_count=300))
    assert calibration.grain_count == 200
    assert "on other slides it may be much lower" in calibration.describe_validity()


def test_hard_votes_give_no_calibration():
    assert calibrate_sets(replace(create_predictions(0.8, 0), has_probabilities=False)) is None
