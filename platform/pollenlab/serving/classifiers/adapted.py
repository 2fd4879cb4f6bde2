"""An adapted classifier: a base classifier, and a second head on the base's embeddings.

The head predicts for new classes, for out-of-domain colours, and near the grains that it was
adapted to. The base predicts for all other grains, so adaptation causes little forgetting.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field
from safetensors.numpy import load_file, save
from scipy.special import softmax

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.data import ImageOrVolume, Volume, convert_to_image
from pollenlab.serving.classifiers.base import (
    Classifier,
    ClassifierOutput,
    MemberClassifier,
    ViewClassifier,
)
from pollenlab.serving.classifiers.debris_gate import DebrisGate
from pollenlab.serving.classifiers.kernel_ridge import compute_rbf_kernel
from pollenlab.serving.open_set import (
    OUTLIER_SCORE,
    ClassStatistics,
    compute_inlier_scores,
    compute_squared_distances,
)
from pollenlab.serving.schema import ModelDocument

VIEW_COUNT = 4
"""The number of dihedral views of a grain. View 0 is the original."""

_TRANSFORMS = (Image.Transpose.ROTATE_180, Image.Transpose.TRANSPOSE, Image.Transpose.TRANSVERSE)
_MIN_SINGLE_VIEW_CONFIDENCE = 0.9
_SCORE_SCALE = 0.5  # The typical margin of a known grain, in the head's units.
# The base decides whether a grain is unknown only if its weight is above the neutral one.
_NEUTRAL_BASE_WEIGHT = 0.5
_MAX_BASE_WEIGHT_NEAR_ADDED_GRAIN = 0.4
# Of the top score. Real debris also resembles the added grains, whose preparation it shares.
_MAX_DEBRIS_RATIO = 1 / 3
_ARRAYS_FILE_NAME = "adapted.safetensors"
_CALIBRATION_FILE_NAME = "adapted.json"


def apply_dihedral_transform(image: ImageOrVolume, view_index: int) -> ImageOrVolume:
    """Return the view with an index below `VIEW_COUNT`. A volume is transformed in each plane."""
    if view_index == 0:
        return image
    transform = _TRANSFORMS[view_index - 1]
    if not isinstance(image, Volume):
        return image.transpose(transform)
    planes = [Image.fromarray(plane).transpose(transform) for plane in image.voxels]
    spacing = image.spacing
    if spacing and transform != Image.Transpose.ROTATE_180:
        spacing = spacing[0], spacing[2], spacing[1]
    return Volume(np.array(planes), spacing)


def compute_color_statistics(image: ImageOrVolume) -> FloatArray:
    """Return six values: the median RGB of the corners, and the mean RGB of the centre."""
    cells = np.asarray(convert_to_image(image).resize((8, 8), Image.Resampling.BOX), np.float32)
    return np.append(np.median(cells[::7, ::7], axis=(0, 1)), cells[2:6, 2:6].mean(axis=(0, 1)))


@dataclass(frozen=True, kw_only=True)
class AdapterHead:
    """Kernel ridge regression on the base's stored embeddings and those of the added grains.

    Attributes:
        projection: Shape (feature, component). It maps centred embeddings to the kernel's space.
        mean: The embedding that is subtracted before the projection.
        support: The projected training embeddings, of shape (support, component).
        weights: The dual coefficients, of shape (support, class).
        is_added: A mask of the `support` rows that came from an adaptation.
        base_class_indices: The column of each class of the base.
        class_statistics: For the distance to each class.
        debris_gate: Restricts the debris class, if debris was added. Release 0.1.0 stored none.
        debris_weights: The dual coefficients of one more class, the base's simulated debris.
    """

    projection: FloatArray
    mean: FloatArray
    support: FloatArray
    weights: FloatArray
    is_added: BoolArray
    base_class_indices: IntArray
    class_statistics: ClassStatistics
    debris_gate: DebrisGate | None = None
    debris_weights: FloatArray | None = None

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Build the head from the arrays of a model file."""
        return cls(
            projection=arrays["projection"],
            mean=arrays["origin"],
            support=arrays["support"],
            weights=arrays["weights"],
            is_added=arrays["added"],
            base_class_indices=arrays["inherited"],
            class_statistics=ClassStatistics.from_arrays(arrays),
            debris_gate=DebrisGate.from_arrays(arrays),
            debris_weights=arrays.get("debris_weights"),
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays under their stored names."""
        return {
            "projection": self.projection,
            "origin": self.mean,
            "support": self.support,
            "weights": self.weights,
            "added": self.is_added,
            "inherited": self.base_class_indices,
            **self.class_statistics.to_arrays(),
            **(self.debris_gate.to_arrays() if self.debris_gate else {}),
            **({} if self.debris_weights is None else {"debris_weights": self.debris_weights}),
        }

    def score_embeddings(self, embeddings: FloatArray) -> tuple[FloatArray, FloatArray, BoolArray]:
        """Score `embeddings` of shape (grain, feature).

        Returns:
            The class scores, the uncalibrated inlier scores, and a mask of the grains whose
            nearest neighbour is an added grain. Debris has the inlier score `OUTLIER_SCORE`.
        """
        projected = (embeddings - self.mean) @ self.projection
        similarities = compute_rbf_kernel(projected, self.support)
        scores = similarities @ self.weights
        class_distances = self.class_statistics.compute_class_distances(projected)
        is_near_added = self.is_added[similarities.argmax(axis=1)]
        inlier_scores = compute_inlier_scores(scores, class_distances)
        if self.debris_weights is not None:
            is_debris = similarities @ self.debris_weights > _MAX_DEBRIS_RATIO * scores.max(axis=1)
            if self.debris_gate:  # It decides on the objects that resemble labelled debris.
                is_debris &= scores.argmax(axis=1) != self.debris_gate.class_index
            inlier_scores[is_debris] = OUTLIER_SCORE
        return scores, inlier_scores, is_near_added


class AdapterCalibration(ModelDocument):
    """The schema of `adapted.json`.

    Attributes:
        logit_scale: The inverse temperature of the head's scores.
        unknown_threshold: The uncalibrated inlier score below which the head rejects a grain.
        max_color_distance: Colour statistics within this squared distance of an added grain's
            are in the domain of the adaptation.
    """

    logit_scale: float = Field(alias="sharpness")
    unknown_threshold: float = Field(alias="known_from")
    max_color_distance: float = Field(alias="reach")


@dataclass(frozen=True)
class AdaptedClassifier(Classifier[ImageOrVolume]):
    """Interpolates between the probabilities of a base classifier and an adapter head.

    Attributes:
        base: The classifier that was adapted, which gives the embeddings.
        head: Scores the base's classes and the new ones.
        calibration: The head's temperature and thresholds.
        color_statistics: Those of the added grains, of shape (grain, 6).
    """

    kind: ClassVar[str] = "adapted"

    base: MemberClassifier
    head: AdapterHead
    calibration: AdapterCalibration
    color_statistics: FloatArray

    def classify(self, images: Sequence[ImageOrVolume], /) -> ClassifierOutput:
        """Classify a batch. Colours like those of an added grain count as in-domain."""

        def classify_view(view_index: int, rows: IntArray) -> ClassifierOutput:
            views = [apply_dihedral_transform(images[row], view_index) for row in rows]
            return self.base.classifier.classify(views)

        output = self.classify_views(classify_view, len(images))
        if output.domain_confidence is not None:
            statistics = np.array([compute_color_statistics(image) for image in images])
            distances = compute_squared_distances(statistics, self.color_statistics).min(axis=1)
            output.domain_confidence[distances < self.calibration.max_color_distance] = 1
        return output

    def classify_views(self, classify_view: ViewClassifier, grain_count: int) -> ClassifierOutput:
        """Classify from the base's outputs, averaging all views of each low-confidence grain."""
        base_output = classify_view(0, np.arange(grain_count))
        probabilities, inlier_scores = self._combine_with_base(base_output, base_output.embeddings)
        rows = np.flatnonzero(probabilities.max(axis=1) < _MIN_SINGLE_VIEW_CONFIDENCE)
        if len(rows):
            other_views = [classify_view(index, rows).embeddings for index in range(1, VIEW_COUNT)]
            embeddings = np.mean([base_output.embeddings[rows], *other_views], axis=0)
            uncertain_output = base_output.select_rows(rows)
            probabilities[rows] = self._combine_with_base(uncertain_output, embeddings)[0]
        if gate := self.head.debris_gate:
            # An object that may be pollen keeps the output of the base.
            rows = np.flatnonzero(probabilities.argmax(axis=1) == gate.class_index)
            rows = rows[~gate.accepts_as_debris(base_output.embeddings[rows])]
            probabilities[rows] = 0
            columns = self.head.base_class_indices
            probabilities[np.ix_(rows, columns)] = base_output.probabilities[rows]
            inlier_scores[rows] = base_output.inlier_scores[rows] - self.base.unknown_threshold
        return ClassifierOutput(
            probabilities, inlier_scores, base_output.embeddings, base_output.domain_confidence
        )

    def compute_margins(self, inlier_scores: FloatArray, unknown_threshold: float) -> FloatArray:
        """Return margins that are graded if those of the base are."""
        return self.base.classifier.compute_margins(inlier_scores, unknown_threshold)

    def to_continuous(self) -> Self:
        """Return the adapter of a continuous base."""
        return replace(self, base=self.base.to_continuous())

    def list_pollen_embeddings(self) -> list[FloatArray]:
        """Return the embeddings that the debris gate knows as pollen."""
        return list(gate.pollen_embeddings) if (gate := self.head.debris_gate) else []

    def get_adapter(self) -> Self:
        """Return this classifier."""
        return self

    def save(self, directory: Path) -> None:
        """Write the arrays and `adapted.json`."""
        arrays = self.head.to_arrays() | {"palettes": self.color_statistics}
        tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        (directory / _ARRAYS_FILE_NAME).write_bytes(save(tensors))
        self.calibration.save(directory / _CALIBRATION_FILE_NAME, indent=None)

    @classmethod
    def load(cls, directory: Path, members: Sequence[MemberClassifier]) -> Self:
        """Read the adapter from the model in `directory`. Its base is the only one of `members`."""
        arrays = load_file(directory / _ARRAYS_FILE_NAME)
        calibration = AdapterCalibration.load(directory / _CALIBRATION_FILE_NAME)
        return cls(members[0], AdapterHead.from_arrays(arrays), calibration, arrays["palettes"])

    def _combine_with_base(
        self, base_output: ClassifierOutput, embeddings: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return the probabilities and inlier scores, with the head applied to `embeddings`."""
        scores, head_inlier_scores, is_near_added = self.head.score_embeddings(embeddings)
        probabilities = softmax(self.calibration.logit_scale * scores, axis=1)

        base_weights = base_output.domain_confidence
        if base_weights is None:
            base_weights = np.full(len(scores), _NEUTRAL_BASE_WEIGHT)
        max_weights = np.where(is_near_added, _MAX_BASE_WEIGHT_NEAR_ADDED_GRAIN, 1)
        base_weights = np.minimum(base_weights, max_weights)

        # The base redistributes only the probability that the head gives to the base's classes.
        columns = self.head.base_class_indices
        base_class_mass = probabilities[:, columns].sum(axis=1, keepdims=True)
        differences = base_output.probabilities * base_class_mass - probabilities[:, columns]
        probabilities[:, columns] += base_weights[:, None] * differences

        head_margins = (head_inlier_scores - self.calibration.unknown_threshold) / _SCORE_SCALE
        is_outlier = np.minimum(base_output.inlier_scores, head_inlier_scores) <= OUTLIER_SCORE
        head_margins = np.where(is_outlier, OUTLIER_SCORE, head_margins)
        base_margins = base_output.inlier_scores - self.base.unknown_threshold
        is_base_class = np.isin(probabilities.argmax(axis=1), columns)
        uses_base = (base_weights > _NEUTRAL_BASE_WEIGHT) & is_base_class
        return probabilities, np.where(uses_base, base_margins, head_margins)
