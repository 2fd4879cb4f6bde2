"""The output of the commands that classify or segment images."""

from pathlib import Path

from pydantic import Field

from pollenlab.cli.results.base import JsonOutput, SkippedFileOutput


class CandidateOutput(JsonOutput):
    """A class and its probability."""

    label: str
    confidence: float


class GrainPredictionOutput(JsonOutput):
    """The prediction for one grain."""

    file: str
    label: str
    confidence: float
    unknown: bool
    grain: str
    candidates: list[CandidateOutput]
    prediction_set: list[str] | None


class PredictionOutput(JsonOutput):
    """The output of `predict`."""

    n: int
    unknown: int
    out: Path | None
    predictions: list[GrainPredictionOutput] = Field(alias="calls")
    skipped: list[SkippedFileOutput]
    version: int | None
    simulated: bool
    coverage: float | None
    coverage_note: str


class ClassScoresOutput(JsonOutput):
    """The metrics of one class."""

    taxon: str
    n: int
    sensitivity: float
    specificity: float
    precision: float
    accuracy: float
    f1: float
    auc: float | None


class ScoresOutput(JsonOutput):
    """The metrics of all classes."""

    n: int
    accuracy: float
    low: float
    high: float
    macro: dict[str, float]
    weighted: dict[str, float]
    calibration_error: float
    per_class: list[ClassScoresOutput]
    classes: list[str]
    confusion: list[list[int]]


class EvaluationOutput(JsonOutput):
    """The output of `evaluate`."""

    n: int
    accuracy: float
    macro_f1: float
    trained_on: int
    unknown: int
    unseen_classes: list[str] = Field(alias="untaught_classes")
    scores: ScoresOutput
    notes: list[str]
    skipped: list[SkippedFileOutput]
    version: int | None
    simulated: bool


class CropOutput(JsonOutput):
    """One detected grain or piece of debris."""

    file: str
    field: str
    x: int
    y: int
    w: int
    h: int
    plane: int
    cut: bool
    um_per_px: float | None
    size_um: float | None
    reason: str | None = Field(alias="why")


class FieldOutput(JsonOutput):
    """The counts of one field."""

    name: str
    planes: int
    grains: int
    debris: int
    at_edge: int
    um_per_px: float | None
    overlay: str
    repeated: int
    overlaps: list[str]


class DetectorScoreOutput(JsonOutput):
    """The comparison of the detections with annotated boxes."""

    fields: int
    annotated_count: int = Field(alias="marked")
    detected_count: int = Field(alias="found")
    matched: int
    precision: float
    recall: float
    f1: float
    average_precision: float


class SegmentationOutput(JsonOutput):
    """The output of `segment`."""

    out: Path
    grains: list[CropOutput]
    debris: list[CropOutput]
    fields: list[FieldOutput]
    skipped: list[SkippedFileOutput]
    score: DetectorScoreOutput | None
    detector: str
    notes: list[str]
