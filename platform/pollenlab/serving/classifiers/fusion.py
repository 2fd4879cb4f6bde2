"""Fuse the outputs of a grey and a colour branch.

Colour is the best feature within one preparation and the worst across two, so the weight of the
colour branch falls as a grain's colour features move away from those of every training grain.
"""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy.special import softmax

from pollenlab.array_types import FloatArray
from pollenlab.serving.open_set import OUTLIER_SCORE, compute_inlier_scores


@dataclass(frozen=True)
class HeadOutput:
    """The output of one branch, with one row for each grain.

    Attributes:
        scores: Shape (grain, class). Near 1 for the grain's class and near 0 for the others.
        neighbor_distances: The squared distance to the nearest training embedding.
        class_distances: Shape (grain, class), from `ClassStatistics.compute_class_distances`.
        debris_scores: The score of the debris class, or 0 if the head has none.
        similarities: To the top class, from `compute_class_similarities`. 0 for a head of 0.1.0.
    """

    scores: FloatArray
    neighbor_distances: FloatArray
    class_distances: FloatArray
    debris_scores: FloatArray
    similarities: FloatArray


def compute_fused_inlier_scores(
    gray: HeadOutput, color: HeadOutput | None, color_weight: float = 2
) -> FloatArray:
    """Return uncalibrated inlier scores. `color` has `color_weight` times the weight of `gray`."""
    if color is None:
        return compute_inlier_scores(gray.scores, gray.class_distances)
    scores = gray.scores + color_weight * color.scores
    class_distances = gray.class_distances + color_weight * color.class_distances
    total_weight = 1 + color_weight
    return compute_inlier_scores(scores / total_weight, class_distances / total_weight)


@dataclass(frozen=True, kw_only=True)
class FusionParameters:
    """The calibration that maps branch outputs to logits and margins. The aliases are stored keys.

    Attributes:
        gray_only_weight: The logit scale of the grey scores when colour is not used.
        gray_weight: The logit scale of the grey scores when colour has its full weight.
        color_weight: The full logit scale of the colour scores.
        fade_start_distance: Colour has its full weight up to this neighbour distance.
        fade_end_distance: Colour has no weight beyond this neighbour distance.
        outlier_threshold: A greater grey neighbour distance marks an outlier, whatever its scores.
        in_domain_distance: The 90th percentile of the colour neighbour distance, for new grains of
            the training preparation.
        gray_only_threshold: The inlier score below which the grey branch alone rejects a grain.
        fused_threshold: The same for both branches together.
        score_scale: The mean margin above the threshold, for new grains of known classes.
        color_range: Multiplies the distances at which colour's weight in the logits fades.
    """

    # The domain weight falls from 1 to 0 between these multiples of `in_domain_distance`.
    domain_fade: ClassVar[tuple[float, float]] = (1.2, 1.5)

    gray_only_weight: Annotated[float, Field(alias="alone")]
    gray_weight: Annotated[float, Field(alias="grey")] = 0.0
    color_weight: Annotated[float, Field(alias="colour")] = 0.0
    fade_start_distance: Annotated[float, Field(alias="near")] = 0.0
    fade_end_distance: Annotated[float, Field(alias="far")] = 1.0
    outlier_threshold: Annotated[float, Field(alias="strange")] = 1e9
    in_domain_distance: Annotated[float, Field(alias="home")] = 1e9
    gray_only_threshold: Annotated[float, Field(alias="known_alone")] = 0.0
    fused_threshold: Annotated[float, Field(alias="known_together")] = 0.0
    score_scale: Annotated[float, Field(alias="usual")] = 1.0
    # It is omitted at 1, so that a model of 0.1.0 is saved unchanged.
    color_range: Annotated[float, Field(exclude_if=lambda value: value == 1)] = 1.0

    def compute_domain_weight(self, color: HeadOutput) -> FloatArray:
        """Return 1 for each grain with in-domain colours, falling to 0 for out-of-domain ones."""
        relative_distances = color.neighbor_distances / self.in_domain_distance
        start, end = self.domain_fade
        return np.clip((end - relative_distances) / (end - start), 0, 1)

    def compute_color_weight(self, color: HeadOutput) -> FloatArray:
        """Return the weight of the colour branch, from 0 to 1, with the shape (grain, 1)."""
        color = replace(color, neighbor_distances=color.neighbor_distances / self.color_range)
        # The fade distances come from the cross-validation heads, and `in_domain_distance` from
        # the final ones.
        fade_width = self.fade_end_distance - self.fade_start_distance
        weights = np.clip((self.fade_end_distance - color.neighbor_distances) / fade_width, 0, 1)
        return np.asarray(np.minimum(weights, self.compute_domain_weight(color))[:, None])

    def compute_logits(self, gray: HeadOutput, color: HeadOutput | None) -> FloatArray:
        """Return the fused logits, of shape (grain, class)."""
        if color is None:
            return self.gray_only_weight * gray.scores
        gate = self.compute_color_weight(color)
        gray_scale = self.gray_only_weight + gate * (self.gray_weight - self.gray_only_weight)
        return gray_scale * gray.scores + gate * self.color_weight * color.scores

    def compute_probabilities(self, gray: HeadOutput, color: HeadOutput | None) -> FloatArray:
        """Return the fused probabilities, of shape (grain, class)."""
        return np.asarray(softmax(self.compute_logits(gray, color), axis=1))

    def compute_margins(self, gray: HeadOutput, color: HeadOutput | None) -> FloatArray:
        """Return calibrated inlier scores: near 1 for a typical grain, below 0 for an unknown one.

        The colour branch contributes in proportion to its domain weight.
        """
        margins = compute_fused_inlier_scores(gray, None) - self.gray_only_threshold
        if color is not None:
            fused_margins = compute_fused_inlier_scores(gray, color) - self.fused_threshold
            margins += self.compute_domain_weight(color) * (fused_margins - margins)
        is_inlier = gray.neighbor_distances <= self.outlier_threshold
        return np.where(is_inlier, margins / self.score_scale, OUTLIER_SCORE)
