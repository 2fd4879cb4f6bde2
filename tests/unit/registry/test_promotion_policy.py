"""When replacing the champion needs a reason."""

import numpy as np
import pandas as pd
import pytest

from pollenlab.evaluation.comparison import compare_predictions
from pollenlab.evaluation.predictions import Predictions
from pollenlab.registry.comparison import RunComparison
from pollenlab.registry.promotion_policy import find_blocking_reason


def create_comparison(challenger_count, champion_count, on_honey=False, slide_count=100):
    """Each model is correct on as many of the first of 100 grains as its count."""
    groups = np.arange(100) % slide_count
    rows = pd.DataFrame({"label": "a", "slide": "", "group": groups, "condition": "clean"})
    tables = [
        Predictions(("a", "b"), rows, np.eye(2)[(np.arange(100) >= count).astype(int)])
        for count in (challenger_count, champion_count)
    ]
    return RunComparison(compare_predictions(*tables, on_honey), None, [], [])


WORSE, EQUAL = create_comparison(48, 87), create_comparison(87, 87)
INCOMPARABLE = RunComparison(None, "different grains", [], [])


def test_small_insignificant_loss_needs_no_reason():
    assert find_blocking_reason(create_comparison(83, 87), lambda: WORSE) is None


def test_significant_loss_needs_reason():
    assert "80.0% against 87.0% on 100 grains" in find_blocking_reason(
        create_comparison(80, 87), None
    )


def test_large_loss_needs_reason_with_too_few_slides_for_significance():
    assert "could be chance" in find_blocking_reason(create_comparison(48, 87, slide_count=3), None)


@pytest.mark.parametrize("honey_counts", [(0, 0), (5, 5), (100, 100), (3, 1)])
@pytest.mark.parametrize("validation", [WORSE, INCOMPARABLE])
def test_inconclusive_honey_set_does_not_admit_worse_model(honey_counts, validation):
    honey = create_comparison(*honey_counts, on_honey=True)
    assert "honey set does not show" in find_blocking_reason(honey, lambda: validation)


def test_inconclusive_honey_set_admits_model_that_is_equal_on_validation():
    assert find_blocking_reason(create_comparison(5, 5, on_honey=True), lambda: EQUAL) is None


def test_significant_gain_on_honey_set_outranks_validation():
    assert find_blocking_reason(create_comparison(80, 60, on_honey=True), lambda: WORSE) is None


def test_gain_on_few_honeys_admits_model_of_another_dataset():
    honey = create_comparison(80, 60, on_honey=True, slide_count=2)
    assert find_blocking_reason(honey, lambda: INCOMPARABLE) is None


def test_loss_on_honey_set_outranks_validation():
    assert "of the honey set" in find_blocking_reason(
        create_comparison(60, 80, on_honey=True), lambda: EQUAL
    )
