"""Classification metrics and intervals, against scikit-learn, SciPy and the Cretan paper."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from pollenlab.evaluation.intervals import compute_wilson_interval
from pollenlab.evaluation.metrics import (
    compute_calibration_error,
    compute_roc_curve,
    compute_scores,
)


def test_class_scores_match_thymbra_row_of_cretan_table_6():
    labels = np.array([0] * 73 + [1] * 1940)
    predicted = np.array([0] * 68 + [1] * 5 + [0] * 2 + [1] * 1938)
    scores = compute_scores(["Thymbra", "others"], labels, np.eye(2)[predicted])
    row = scores.per_class[0]
    assert scores.n == 2013
    assert (row.sensitivity, row.specificity, row.precision, row.accuracy, row.f1) == pytest.approx(
        (0.931507, 0.998969, 0.971429, 0.996523, 0.951049), abs=5e-7
    )


@st.composite
def draw_predictions(draw):
    """Draw coarse probabilities, so that ties occur. Some classes may not occur at all."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    class_count, count = draw(st.integers(2, 7)), draw(st.integers(2, 60))
    probabilities = rng.integers(1, 6, (count, class_count)).astype(float)
    labels = np.r_[0, 1, rng.integers(0, class_count, count - 2)]
    return (
        list("abcdefg"[:class_count]),
        labels,
        probabilities / probabilities.sum(axis=1, keepdims=True),
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(draw_predictions())
def test_scores_match_scikit_learn(case):
    classes, labels, probabilities = case
    scores, predicted = compute_scores(classes, labels, probabilities), probabilities.argmax(axis=1)
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(labels, predicted))
    class_indices = range(len(classes))
    assert (
        scores.confusion
        == metrics.confusion_matrix(labels, predicted, labels=class_indices).tolist()
    )
    names = ("precision", "sensitivity", "f1")
    for average in (None, "macro", "weighted"):
        expected_scores = metrics.precision_recall_fscore_support(
            labels, predicted, average=average, zero_division=0
        )
        for name, expected in zip(names, expected_scores, strict=False):
            per_class = [getattr(row, name) for row in scores.per_class]
            actual = getattr(scores, average)[name] if average else per_class
            assert actual == pytest.approx(expected)
    true_negatives, false_positives = metrics.multilabel_confusion_matrix(labels, predicted)[:, 0].T
    assert [row.specificity for row in scores.per_class] == pytest.approx(
        true_negatives / (true_negatives + false_positives)
    )
    present_classes = np.unique(labels)
    for average in ("macro", "weighted"):
        expected = metrics.roc_auc_score(
            labels[:, None] == present_classes, probabilities[:, present_classes], average=average
        )
        assert getattr(scores, average)["auc"] == pytest.approx(expected)


@given(draw_predictions())
def test_area_under_roc_curve_matches_scikit_learn(case):
    _, labels, probabilities = case
    false_positive_rates, true_positive_rates = compute_roc_curve(labels == 0, probabilities[:, 0])
    assert metrics.auc(false_positive_rates, true_positive_rates) == pytest.approx(
        metrics.roc_auc_score(labels == 0, probabilities[:, 0])
    )


@given(st.integers(1, 2000), st.floats(0, 1))
def test_wilson_interval_matches_scipy(total, fraction):
    count = round(total * fraction)
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert compute_wilson_interval(count, total) == pytest.approx(tuple(expected), abs=1e-6)


def test_calibration_error_weights_bins_by_count():
    is_correct = np.array([True] * 6 + [False] * 4 + [True] * 10)
    confidences = np.repeat([0.9, 1.0], 10)
    assert compute_calibration_error(is_correct, confidences) == pytest.approx(0.15)


def test_errors_that_cluster_by_slide_widen_the_interval():
    labels, probabilities = np.zeros(100, int), np.eye(2)[[1] * 20 + [0] * 80]
    independent, clustered = (
        compute_scores("ab", labels, probabilities, groups)
        for groups in (None, np.arange(100) // 20)
    )
    assert clustered.high - clustered.low > 3 * (independent.high - independent.low)
