"""The classifier of the frozen recipes for images: kernel ridge regression with a debris class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.serving.classifiers.base import ClassifierOutput, MemberClassifier
from pollenlab.serving.classifiers.fusion import (
    FusionParameters,
    HeadOutput,
    compute_fused_inlier_scores,
)
from pollenlab.serving.classifiers.kernel_ridge import Branch, KernelRidgeClassifier
from pollenlab.serving.open_set import OUTLIER_SCORE, compute_inlier_scores
from pollenlab.serving.preprocessing.image import BrightFieldPreprocessor, ImagePreprocessor
from pollenlab.serving.schema import ModelDocument

INLIER_COLOR_WEIGHT = 0.5
"""The weight of colour, relative to grey, in the inlier score. More rejects a new stain."""

_CONFIG_FILE_NAME = "kernel.json"
_UNREACHABLE_SCORE = 1e9


@dataclass(frozen=True, kw_only=True)
class DebrisAwareFusion(FusionParameters):
    """Rejects a grain that no class claims, or that the debris class claims more strongly.

    A distance grows on every new slide, so it decides only for in-domain colours. Elsewhere a grain
    needs a top grey score of `gray_only_threshold`, and a grey similarity of `min_similarity`.
    A grain that is typical of a class in the colour branch is decided by that branch alone.

    Attributes:
        debris_weight: A grain is rejected if its debris score times this exceeds its top score.
        top_score_scale: The median margin of the top grey score, for new grains of known classes.
        min_similarity: The threshold on the grey `HeadOutput.similarities`.
        similarity_scale: The median margin above that threshold.
        decisive_score: From this colour inlier score, the grey branch is ignored. Default: never.
        color_only_weight: The logit scale of the colour scores of such grains.
    """

    # Its heads add both residuals to each distance, so distances span a narrower ratio.
    domain_fade: ClassVar[tuple[float, float]] = (1.0, 1.25)

    debris_weight: float = 1.0
    top_score_scale: float = 1.0
    min_similarity: float = -1.0
    similarity_scale: float = 1.0
    decisive_score: float = _UNREACHABLE_SCORE
    color_only_weight: float = 0.0

    def is_decided_by_color(self, color: HeadOutput) -> BoolArray:
        """Return a mask of the grains whose label does not depend on the grey branch."""
        inlier_scores = compute_inlier_scores(color.scores, color.class_distances)
        has_full_weight = self.compute_color_weight(color)[:, 0] == 1
        return np.asarray(has_full_weight & (inlier_scores >= self.decisive_score))

    def compute_logits(self, gray: HeadOutput, color: HeadOutput | None) -> FloatArray:
        """Return the fused logits, or those of the colour branch where it decides."""
        logits = super().compute_logits(gray, color)
        if color is None:
            return logits
        is_decided = self.is_decided_by_color(color)[:, None]
        return np.where(is_decided, self.color_only_weight * color.scores, logits)

    def compute_margins(self, gray: HeadOutput, color: HeadOutput | None) -> FloatArray:
        """Return calibrated inlier scores: near 1 for a typical grain, below 0 for an unknown."""
        top_scores = gray.scores.max(axis=1)
        margins = np.minimum(
            (top_scores - self.gray_only_threshold) / self.top_score_scale,
            (gray.similarities - self.min_similarity) / self.similarity_scale,
        )
        if color is not None:
            fused_scores = compute_fused_inlier_scores(gray, color, INLIER_COLOR_WEIGHT)
            fused_margins = (fused_scores - self.fused_threshold) / self.score_scale
            margins += self.compute_domain_weight(color) * (fused_margins - margins)
        debris_margins = top_scores - self.debris_weight * gray.debris_scores
        debris_margins /= self.top_score_scale
        margins = np.where(debris_margins < 0, np.minimum(margins, debris_margins), margins)
        margins[gray.neighbor_distances > self.outlier_threshold] = OUTLIER_SCORE
        if color is None:
            return margins
        return np.where(self.is_decided_by_color(color), np.maximum(margins, 0), margins)


class _DebrisAwareConfig(ModelDocument):
    gray: BrightFieldPreprocessor
    color: ImagePreprocessor | None
    fusion: DebrisAwareFusion


@dataclass(frozen=True)
class DebrisAwareClassifier(KernelRidgeClassifier):
    """Has a `BrightFieldPreprocessor` in its grey branch, and a `DebrisAwareFusion`."""

    kind: ClassVar[str] = "kernel-debris"

    fusion: DebrisAwareFusion

    def classify_without_embeddings(self, images: Sequence[Any], /) -> ClassifierOutput:
        """Run the colour branch, then the slower grey one only where colour does not decide."""
        if not self.color_branch:
            return self.classify(images)
        grains = [self.gray_branch.preprocessor.prepare_grain(image) for image in images]
        color = self.color_branch.head(self.color_branch.compute_embeddings(grains))
        embeddings = np.zeros((len(grains), self.gray_branch.head.support.shape[1]), np.float32)
        rows = np.flatnonzero(~self.fusion.is_decided_by_color(color))
        if len(rows):
            embeddings[rows] = self.gray_branch.compute_embeddings([grains[row] for row in rows])
        return self._fuse_branches(embeddings, color)

    def to_continuous(self) -> Self:
        """Return a variant that always uses both branches."""
        return replace(self, fusion=replace(self.fusion, decisive_score=_UNREACHABLE_SCORE))

    def list_debris_embeddings(self) -> list[FloatArray]:
        """Return the grey head's debris in its original order, without each shard's copy."""
        head = self.gray_branch.head
        if head.is_debris is None:
            return []
        debris = head.support[head.is_debris]
        return list(debris[np.sort(np.unique(debris, axis=0, return_index=True)[1])])

    @classmethod
    def load(cls, directory: Path, members: Sequence[MemberClassifier]) -> Self:
        """Read the classifier from the model in `directory`."""
        config = _DebrisAwareConfig.load(directory / _CONFIG_FILE_NAME)
        color_branch = Branch.load(directory, config.color) if config.color else None
        return cls(Branch.load(directory, config.gray), color_branch, config.fusion)

    def _create_config(self) -> ModelDocument:
        return _DebrisAwareConfig.model_validate(
            {
                "gray": self.gray_branch.preprocessor,
                "color": self.color_branch.preprocessor if self.color_branch else None,
                "fusion": self.fusion,
            }
        )
