"""Fit the weights of the grey and colour branches, and the unknown thresholds, on held-out data."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.evaluation import compute_smoothed_loss, fit_logit_scale
from pollenlab.serving import (
    FALSE_REJECT_RATE,
    INLIER_COLOR_WEIGHT,
    DebrisAwareFusion,
    FusionParameters,
    HeadOutput,
    compute_fused_inlier_scores,
    compute_inlier_scores,
)

# The final heads have more grains than those that set the threshold, and reject about 9%.
_IN_DOMAIN_FALSE_REJECT_RATE, _DEBRIS_FALSE_REJECT_RATE = 0.12, 0.02
# Out of domain, a grain is unknown below these fractions of the held-out medians. The top score
# also suffices if it is this far above chance. All were chosen with benchmarks/transfer.py.
_TOP_SCORE_FRACTION, _SIMILARITY_FRACTION, _SUFFICIENT_SCORE_ABOVE_CHANCE = 0.6, 0.6, 0.3
# Real debris scores lower in the debris class than the simulated pieces do.
_MIN_DEBRIS_RATIO = 2 / 3
# Colour alone decides at most this fraction of held-out grains: the rest resemble unseen taxa.
_MAX_DECIDED_FRACTION, _MAX_CHANGED_LABEL_RATE = 0.75, 0.003
_MIN_DECIDED_GRAIN_COUNT, _MIN_FINAL_GRAIN_COUNT = 100, 40
# Quantiles of the colour distance: the edge of the domain, and where colour's weight reaches 0.
_IN_DOMAIN_QUANTILE, _ZERO_WEIGHT_QUANTILE = 0.9, 0.995
# The distance at which colour's weight reaches 0, in multiples of the distance where it is 1.
_MIN_FADE_RATIO, _MAX_FADE_RATIO = 1.1, 1.5
# A grain is an outlier beyond this multiple of this quantile of the grey distance.
_OUTLIER_FACTOR, _OUTLIER_QUANTILE = 2.5, 0.99
_MIN_SCORE_SCALE = 0.1
_INITIAL_GRAY_ONLY_WEIGHT, _INITIAL_GRAY_WEIGHT, _INITIAL_COLOR_WEIGHT = 10.0, 4.0, 8.0


class HoldoutOutputs(NamedTuple):
    """Each branch's outputs for held-out grains: unmodified, then for each augmented copy.

    `color` is empty if there is no colour branch.
    """

    gray: Sequence[HeadOutput]
    color: Sequence[HeadOutput]


def create_initial_fusion(color_distances: FloatArray) -> FusionParameters:
    """Return default weights, with the colour gate set from held-out `color_distances`."""
    quantiles = [_IN_DOMAIN_QUANTILE, _ZERO_WEIGHT_QUANTILE]
    near, far = np.quantile(color_distances, quantiles).tolist()
    return FusionParameters(
        gray_only_weight=_INITIAL_GRAY_ONLY_WEIGHT,
        gray_weight=_INITIAL_GRAY_WEIGHT,
        color_weight=_INITIAL_COLOR_WEIGHT,
        fade_start_distance=near,
        fade_end_distance=float(np.clip(far, _MIN_FADE_RATIO * near, _MAX_FADE_RATIO * near))
        + 1e-6,
    )


def fit_fusion(outputs: HoldoutOutputs, labels: IntArray) -> FusionParameters:
    """Return the branch weights with the highest likelihood, and the outlier threshold.

    An augmented grey copy simulates another preparation when it is classified alone, and another
    lamp when it is paired with an augmented colour copy.
    """
    gray, color = outputs
    cases: list[tuple[HeadOutput, HeadOutput | None]] = [(output, None) for output in gray]
    if color:
        initial = create_initial_fusion(color[0].neighbor_distances)
        initial_logs = np.log([initial.gray_only_weight, initial.gray_weight, initial.color_weight])
        cases = [(gray[0], color[0]), (gray[-1], color[-1]), *(cases[1:] or cases)]
    else:
        initial = FusionParameters(gray_only_weight=_INITIAL_GRAY_ONLY_WEIGHT)
        initial_logs = np.log([initial.gray_only_weight])

    def apply_weights(log_weights: FloatArray) -> FusionParameters:
        weights = np.exp(log_weights).tolist()
        if color:
            return replace(
                initial,
                gray_only_weight=weights[0],
                gray_weight=weights[1],
                color_weight=weights[2],
            )
        return replace(initial, gray_only_weight=weights[0])

    def compute_loss(log_weights: FloatArray) -> float:
        fusion = apply_weights(log_weights)
        loss = sum(compute_smoothed_loss(fusion.compute_logits(*case), labels) for case in cases)
        # A weak prior determines the weights where the grains are too few or too easy to do so.
        return loss + float(((log_weights - initial_logs) ** 2).sum()) / (2 * len(labels))

    optimum = minimize(compute_loss, initial_logs, method="L-BFGS-B", options={"ftol": 1e-5})
    gray_distances = [output.neighbor_distances for output in gray]
    outlier_threshold = _OUTLIER_FACTOR * float(np.quantile(gray_distances, _OUTLIER_QUANTILE))
    return replace(apply_weights(optimum.x), outlier_threshold=outlier_threshold)


def fit_cascade(
    fusion: DebrisAwareFusion, fold_outputs: HoldoutOutputs, labels: IntArray, final: HeadOutput
) -> DebrisAwareFusion:
    """Return `fusion` with the colour score from which the grey branch changes almost no label.

    Args:
        fusion: It is returned unchanged if the grains are too few to show such a score.
        fold_outputs: Cross-validation outputs, which give the fraction that colour may decide.
        labels: The class index of each of their grains.
        final: The colour output for grains that did not determine the projection. It converts the
            fraction to a score, because new grains score higher than the folds' grains.
    """
    gray, color = fold_outputs.gray[0], fold_outputs.color[0]
    order = np.argsort(-compute_inlier_scores(color.scores, color.class_distances))
    is_changed = fusion.compute_logits(gray, color).argmax(axis=1) != color.scores.argmax(axis=1)
    counts = np.arange(1, len(labels) + 1)
    is_safe = np.cumsum(is_changed[order]) <= _MAX_CHANGED_LABEL_RATE * counts
    safe_count = counts[is_safe & (counts <= _MAX_DECIDED_FRACTION * len(labels))].max(initial=0)
    if safe_count < _MIN_DECIDED_GRAIN_COUNT or len(final.scores) < _MIN_FINAL_GRAIN_COUNT:
        return fusion
    final_scores = compute_inlier_scores(final.scores, final.class_distances)
    return replace(
        fusion,
        decisive_score=float(np.quantile(final_scores, 1 - safe_count / len(labels))),
        color_only_weight=fit_logit_scale(color.scores, labels),
    )


def fit_unknown_thresholds(
    fusion: FusionParameters, fold_outputs: HoldoutOutputs, final_outputs: HoldoutOutputs
) -> FusionParameters:
    """Return `fusion` with the thresholds below which a grain is unknown.

    Args:
        fusion: The result of `fit_fusion`.
        fold_outputs: Cross-validation outputs, which give the shape of each score distribution.
        final_outputs: Outputs that give the mean of each distribution. The folds' means are biased,
            because their heads have fewer grains and their grains determined the projection.
    """

    def fit_threshold(
        fold_scores: FloatArray, final_scores: FloatArray, quantile: float
    ) -> tuple[float, float]:
        """Return the threshold, and its distance below the mean."""
        margin = float(fold_scores.mean() - np.quantile(fold_scores, quantile))
        return float(final_scores.mean()) - margin, margin

    both = fold_outputs, final_outputs
    if not fold_outputs.color:
        fold_gray, final_gray = (
            np.concatenate([compute_fused_inlier_scores(view, None) for view in outputs.gray])
            for outputs in both
        )
        threshold, margin = fit_threshold(fold_gray, final_gray, FALSE_REJECT_RATE)
        return replace(
            fusion, gray_only_threshold=threshold, score_scale=max(_MIN_SCORE_SCALE, margin)
        )
    fold_fused, final_fused = (
        compute_fused_inlier_scores(gray[0], color[0], INLIER_COLOR_WEIGHT) for gray, color in both
    )
    fused_threshold, margin = fit_threshold(fold_fused, final_fused, _IN_DOMAIN_FALSE_REJECT_RATE)
    fold_logs, final_logs = (np.log(color[0].neighbor_distances + 1e-9) for _, color in both)
    log_domain_distance, _ = fit_threshold(fold_logs, final_logs, _IN_DOMAIN_QUANTILE)
    return replace(
        fusion,
        fused_threshold=fused_threshold,
        in_domain_distance=math.exp(log_domain_distance),
        score_scale=max(_MIN_SCORE_SCALE, margin),
    )


def fit_gray_thresholds(
    fusion: FusionParameters, gray: HeadOutput, final_gray: HeadOutput
) -> DebrisAwareFusion:
    """Return `fusion` with the thresholds for debris and for out-of-domain grains.

    Args:
        fusion: The result of `fit_unknown_thresholds`.
        gray: The grey branch's cross-validation output.
        final_gray: Its output for grains that did not determine the projection.
    """
    median_similarity = float(np.median(final_gray.similarities))
    top_scores = gray.scores.max(axis=1)
    median = float(np.median(top_scores))
    chance_score = 1 / gray.scores.shape[1]
    threshold = min(_TOP_SCORE_FRACTION * median, chance_score + _SUFFICIENT_SCORE_ABOVE_CHANCE)
    # The weight falls if real grains resemble the simulated debris, as a user's debris class does.
    debris_ratios = gray.debris_scores / np.maximum(top_scores, 1e-3)
    high_ratio = float(np.quantile(debris_ratios, 1 - _DEBRIS_FALSE_REJECT_RATE))
    debris_weight = 1 / max(_MIN_DEBRIS_RATIO, high_ratio)
    return DebrisAwareFusion(
        **asdict(replace(fusion, gray_only_threshold=threshold)),
        min_similarity=_SIMILARITY_FRACTION * median_similarity,
        similarity_scale=max(_MIN_SCORE_SCALE, (1 - _SIMILARITY_FRACTION) * median_similarity),
        debris_weight=debris_weight,
        top_score_scale=max(_MIN_SCORE_SCALE, median - threshold),
    )
