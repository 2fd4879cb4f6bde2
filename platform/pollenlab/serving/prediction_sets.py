"""Conformal prediction sets: the classes that cannot be excluded for a grain.

The method is the least ambiguous set-valued classifier of Sadinle, Lei and Wasserman (2019).
"""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.serving.schema import ModelDocument

COVERAGE = 0.95

_FILE_NAME = "prediction-sets.json"


@dataclass(frozen=True, kw_only=True)
class SetCalibration:
    """The rule that turns a model's probabilities into prediction sets.

    Attributes:
        coverage: The minimum fraction of sets that contain the true class, on average over
            grains that are exchangeable with the calibration grains.
        min_probability: A class with at least this probability is in the set.
        grain_count: The number of held-out grains that it was calibrated on.
        has_slides: Whether those grains were from slides outside the training set.
    """

    coverage: float
    min_probability: float
    grain_count: int
    has_slides: bool

    @classmethod
    def fit(cls, true_class_probabilities: FloatArray, has_slides: bool) -> Self | None:
        """Return the calibration, or None if there are too few grains for `COVERAGE`.

        Args:
            true_class_probabilities: The probability of each held-out grain's true class.
            has_slides: As the attribute.
        """
        grain_count = len(true_class_probabilities)
        rank = math.floor((grain_count + 1) * (1 - COVERAGE))
        if rank < 1:
            return None
        quantile = float(np.sort(true_class_probabilities)[rank - 1])
        # An accurate model has a quantile near 1, which would omit a runner-up at 40%. A lower
        # limit only enlarges the sets, so the guarantee still holds.
        return cls(
            coverage=COVERAGE,
            min_probability=min(quantile, 1 - COVERAGE),
            grain_count=grain_count,
            has_slides=has_slides,
        )

    @classmethod
    def find(cls, directory: Path) -> SetCalibration | None:
        """Read the calibration of the model in `directory`, or return None if it has none."""
        path = directory / _FILE_NAME
        return _CalibrationFile.load(path).calibration if path.exists() else None

    def save(self, directory: Path) -> None:
        """Write the calibration to the model in `directory`."""
        _CalibrationFile(calibration=self).save(directory / _FILE_NAME)

    def select_classes(self, probabilities: FloatArray) -> BoolArray:
        """Return a mask of those `probabilities` whose class is in the set."""
        return probabilities >= self.min_probability

    def describe_validity(self) -> str:
        """Return a statement of the coverage, and of the grains that it holds for."""
        population = (
            "new slides that are prepared and imaged like theirs"
            if self.has_slides
            else "the same slides; on other slides it may be much lower"
        )
        return (
            f"Prediction sets contain the true taxon for at least {self.coverage:.0%} of grains, "
            f"as calibrated on {self.grain_count:,} held-out grains. This holds for their taxa, "
            f"in similar proportions, on {population}."
        )


class _CalibrationFile(ModelDocument):
    calibration: SetCalibration
