"""The paired permutation test, and the comparison of two prediction tables."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from helpers.factories import create_predictions
from pollenlab.evaluation.comparison import (
    compare_predictions,
    list_class_changes,
    select_shared_validation,
)
from pollenlab.evaluation.intervals import compute_wilson_interval, infer_wilson_total
from pollenlab.evaluation.permutation import run_permutation_test


def run_unweighted_test(differences, groups=None):
    count = len(differences)
    groups = np.arange(count) if groups is None else groups
    return run_permutation_test(np.array(differences, float), np.full(count, 1 / count), groups)


@pytest.mark.parametrize(
    ("gain_count", "loss_count", "tie_count"),
    [(0, 4, 14), (0, 5, 0), (0, 6, 12), (8, 1, 90), (9, 20, 100), (3, 3, 3)],
)
def test_p_value_matches_exact_mcnemar(gain_count, loss_count, tie_count):
    result = run_unweighted_test([1] * gain_count + [-1] * loss_count + [0] * tie_count)
    expected = stats.binomtest(gain_count, gain_count + loss_count).pvalue
    assert result.p_value == pytest.approx(expected)
    assert (result.low > 0 or result.high < 0) == (expected <= 0.05)


def test_sampled_p_value_approximates_exact_mcnemar():
    result = run_unweighted_test([1] * 100 + [-1] * 130 + [0] * 3000)
    assert result.p_value == pytest.approx(stats.binomtest(100, 230).pvalue, abs=0.005)


def test_grouped_p_value_matches_enumeration_of_signs():
    rng = np.random.default_rng(0)
    differences, groups = rng.choice([-1, 0, 0, 1, 1], 60), rng.integers(0, 9, 60)
    sums = np.bincount(groups, differences)
    totals = np.array(list(product((-1, 1), repeat=9))) @ sums
    expected = (np.abs(totals) >= abs(sums.sum())).mean()
    assert run_unweighted_test(differences, groups).p_value == pytest.approx(expected)


def test_one_slide_is_never_significant():
    assert run_unweighted_test([-1] * 200, np.zeros(200, int)).p_value == 1


def test_identical_results_give_rule_of_three_interval():
    result = run_unweighted_test([0] * 100)
    assert (result.low, result.high) == pytest.approx((-0.03, 0.03))


@pytest.mark.parametrize(
    ("slide_count", "grains_per_slide", "slide_effect"),
    [(18, 1, 0), (18, 1, 3), (4, 25, 1.5), (8, 4, 1.5), (12, 10, 1.5)],
)
def test_false_positive_rate_is_at_most_five_percent(slide_count, grains_per_slide, slide_effect):
    """Equally good models, each with its own weak slides. Perturbed copies repeat most results."""
    rng = np.random.default_rng(0)
    slides = np.repeat(np.arange(slide_count), grains_per_slide)

    def simulate_correctness():
        accuracies = expit(1.2 + slide_effect * rng.normal(size=slide_count))[slides]
        clean = rng.random(len(slides)) < accuracies
        return np.concatenate([clean, clean & (rng.random(len(slides)) < 0.9)]).astype(int)

    results = [
        run_unweighted_test(simulate_correctness() - simulate_correctness(), np.tile(slides, 2))
        for _ in range(400)
    ]
    false_positive_count = sum(result.low > 0 or result.high < 0 for result in results)
    assert false_positive_count <= stats.binom.ppf(0.95, len(results), 0.05)


def test_interval_covers_true_difference():
    rng = np.random.default_rng(0)
    samples = rng.choice([-1, 0, 1], (300, 40), p=[0.2, 0.75, 0.05])
    is_covered = [
        result.low <= -0.15 <= result.high for result in map(run_unweighted_test, samples)
    ]
    assert np.mean(is_covered) >= 0.93


def test_comparison_uses_shared_validation_grains_only():
    challenger, champion = create_predictions(0.7, 1), create_predictions(0.9, 2)
    champion = champion.select_rows(np.random.default_rng(0).permutation(len(champion))[:-40])
    result = compare_predictions(*select_shared_validation(challenger, champion))
    perturbed = champion.select("val", "stress")
    assert result.transfer.champion == pytest.approx(perturbed.is_correct.mean())
    assert result.transfer.verdict == "worse"
    assert {row.taxon for row in result.worse_classes} == set(challenger.classes)


def test_each_score_has_its_own_counts():
    table = create_predictions(1, 1, grain_count=153)
    table = table.select_rows(~table.is_perturbed | (table.rows["group"] >= 135).to_numpy())
    probabilities = table.probabilities.copy()
    probabilities[-4:] = np.roll(probabilities[-4:], 1, axis=1)
    result = compare_predictions(
        *select_shared_validation(replace(table, probabilities=probabilities), table)
    )
    assert result.transfer.format_counts() == "18 stressed grains"
    assert result.accuracy.format_counts() == "102 grains"
    assert result.transfer.p_value == pytest.approx(0.125)
    assert result.transfer.verdict == "unclear"


def test_perturbed_copy_is_in_the_group_of_its_grain():
    table = create_predictions(0.8, 1)
    table = replace(table, rows=table.rows.assign(slide=table.rows["grain"]))
    transfer = compare_predictions(*select_shared_validation(table, table)).transfer
    assert transfer.format_counts() == "200 plain and 200 stressed grains"
    assert transfer.group_count == 200


def test_class_changes_match_validation_scores_of_run():
    table = create_predictions(0.7, 1)
    changes = list_class_changes(*select_shared_validation(table, create_predictions(1, 2)))
    expected = table.select("val", "clean").scores().per_class
    assert {change.taxon: (change.challenger, change.grain_count) for change in changes} == {
        row.taxon: (row.sensitivity, row.n) for row in expected
    }


def test_lost_accuracy_is_a_regression_unless_transfer_gains():
    champion = create_predictions(0.9, 1)

    def compare_with_perturbed_rows(perturbed):
        clean = create_predictions(0.6, 3).probabilities
        values = np.where(champion.is_perturbed[:, None], perturbed.probabilities, clean)
        return compare_predictions(
            *select_shared_validation(replace(champion, probabilities=values), champion)
        )

    equal_transfer = compare_with_perturbed_rows(champion)
    assert equal_transfer.find_regression() is equal_transfer.accuracy
    assert compare_with_perturbed_rows(create_predictions(1, 2)).find_regression() is None


@pytest.mark.parametrize("fraction", [0, 0.3, 0.9, 1])
def test_wilson_total_is_recovered_from_interval(fraction):
    low, high = compute_wilson_interval(fraction * 17.5, 17.5)
    assert infer_wilson_total(fraction, low, high) == pytest.approx(17.5)
