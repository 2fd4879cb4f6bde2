"""The output of the `detector` commands. Version 0 is the built-in detector."""

from pollenlab.cli.results.base import JsonOutput, SkippedFileOutput
from pollenlab.cli.results.inference import DetectorScoreOutput
from pollenlab.cli.results.registry import PromotionEventOutput


class DetectorTrainingOutput(JsonOutput):
    """The output of `detector train`."""

    run_id: str
    version: int
    base: int
    training_fields: int
    score: DetectorScoreOutput
    base_score: DetectorScoreOutput
    notes: list[str]
    skipped: list[SkippedFileOutput]


class DetectorVersionOutput(JsonOutput):
    """One registered detector."""

    version: int
    run_id: str
    champion: bool
    base: int
    data: str
    user: str
    started: str
    metrics: dict[str, float]


class DetectorListOutput(JsonOutput):
    """The output of `detector list`."""

    detectors: list[DetectorVersionOutput]


class DetectorEvaluationOutput(JsonOutput):
    """The output of `detector evaluate`."""

    detector: str
    score: DetectorScoreOutput
    skipped: list[SkippedFileOutput]


class DetectorComparisonOutput(JsonOutput):
    """The scores of two detectors on the same held-out fields."""

    challenger: DetectorScoreOutput
    champion: DetectorScoreOutput


class DetectorPromotionOutput(PromotionEventOutput):
    """The output of `detector promote`."""

    comparison: DetectorComparisonOutput | None
    overruled: str | None
