"""A prior on grain diameter, which applies if both the training data and the input have a scale."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image
from pydantic import TypeAdapter

from pollenlab.data import Grain
from pollenlab.serving.classifiers.base import ClassifierOutput
from pollenlab.serving.open_set import OUTLIER_SCORE
from pollenlab.serving.preprocessing.grain_crop import measure_diameter
from pollenlab.system import map_batches

SIZE_PRIOR_FILE_NAME = "sizes.json"

_MIN_GRAIN_COUNT = 3
_MAD_TO_STANDARD_DEVIATION = 1.48
_SWELLING_DEVIATION = 0.15  # Another mounting medium changes sizes by about this fraction.
_MAX_Z_SCORE = 5
# Student's t has heavy tails, so size alone cannot exclude a badly cropped grain from its class.
_DEGREES_OF_FREEDOM = 8


class LogDiameter(NamedTuple):
    """The distribution of the logarithm of a taxon's diameter in micrometres. Stored as a pair."""

    median: float
    standard_deviation: float


_FILE_SCHEMA = TypeAdapter(dict[str, LogDiameter])
_FLAT_PRIOR = LogDiameter(0, np.inf)


@dataclass(frozen=True)
class SizePrior:
    """The size distribution of each taxon.

    Attributes:
        log_diameters: By taxon. A taxon with too few scaled grains is absent.
    """

    log_diameters: Mapping[str, LogDiameter]

    @classmethod
    def fit(cls, grains: Sequence[Grain]) -> Self:
        """Measure those `grains` that are single images with a scale."""

        def measure_batch(batch: Sequence[Grain]) -> list[float]:
            return [
                np.log(measure_diameter(grain.read_image()) * (grain.um_per_px or 1))
                for grain in batch
            ]

        scaled_grains = [grain for grain in grains if grain.um_per_px and grain.plane_count == 1]
        batches = map_batches(measure_batch, scaled_grains, "Sizes")
        measurements = np.array(list(chain.from_iterable(batches)))
        labels = np.array([grain.label for grain in scaled_grains])
        log_diameters = {}
        for label in np.unique(labels).tolist():
            values = measurements[labels == label]
            if len(values) >= _MIN_GRAIN_COUNT:
                median = np.median(values)
                deviation = _MAD_TO_STANDARD_DEVIATION * np.median(np.abs(values - median))
                deviation = np.hypot(deviation, _SWELLING_DEVIATION)
                log_diameters[label] = LogDiameter(float(median), float(deviation))
        return cls(log_diameters)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the prior of the model in `directory`."""
        content = json.loads((directory / SIZE_PRIOR_FILE_NAME).read_bytes())
        return cls(_FILE_SCHEMA.validate_python(content))

    def save(self, directory: Path) -> None:
        """Write the prior to the model in `directory`."""
        text = json.dumps(self.log_diameters)
        (directory / SIZE_PRIOR_FILE_NAME).write_text(text, encoding="utf-8")

    def reweight_output(
        self,
        output: ClassifierOutput,
        classes: Sequence[str],
        images: Sequence[Image.Image],
        scales: Sequence[float | None],
    ) -> ClassifierOutput:
        """Multiply the probabilities by the likelihood of each grain's diameter.

        A grain whose diameter is implausible for its top class becomes an outlier.

        Args:
            output: The classifier's output for `images`.
            classes: The class name of each probability column.
            images: One crop for each grain.
            scales: The micrometres per pixel of each image. None leaves its row unchanged.
        """
        priors = [self.log_diameters.get(name, _FLAT_PRIOR) for name in classes]
        medians, deviations = np.array(priors).T
        probabilities, inlier_scores = output.probabilities.copy(), output.inlier_scores.copy()
        for row, (image, scale) in enumerate(zip(images, scales, strict=True)):
            if not scale:
                continue
            z_scores = np.abs(np.log(measure_diameter(image) * scale) - medians) / deviations
            likelihoods = (1 + z_scores**2 / _DEGREES_OF_FREEDOM) ** -(
                (_DEGREES_OF_FREEDOM + 1) / 2
            )
            weighted = probabilities[row] * likelihoods
            probabilities[row] = weighted * (probabilities[row].sum() / weighted.sum())
            if z_scores[weighted.argmax()] > _MAX_Z_SCORE:
                inlier_scores[row] = OUTLIER_SCORE
        return replace(output, probabilities=probabilities, inlier_scores=inlier_scores)
