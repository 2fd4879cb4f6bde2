"""The schema of a run's `scores.json`.

Per-class scores are stored in a file, because MLflow rejects many taxon names as metric names.
"""

from typing import Annotated

from pydantic import BaseModel, Field

from pollenlab.evaluation import Predictions


class _StoredClassScores(BaseModel, from_attributes=True):
    taxon: str
    grain_count: Annotated[int, Field(alias="n")]
    sensitivity: float
    specificity: float
    precision: float
    accuracy: float
    f1: float
    auc: float | None


class _StoredScores(BaseModel, from_attributes=True):
    grain_count: Annotated[int, Field(alias="n")]
    accuracy: float
    accuracy_low: Annotated[float, Field(alias="low")]
    accuracy_high: Annotated[float, Field(alias="high")]
    macro: dict[str, float]
    weighted: dict[str, float]
    calibration_error: float
    per_class: list[_StoredClassScores]
    classes: list[str]
    confusion: list[list[int]]


def build_scores_document(predictions: Predictions) -> dict[str, object]:
    """Return the content of `scores.json`, keyed by subset and condition, such as `val_clean`."""
    return {
        "_".join(key): _StoredScores.model_validate(scores).model_dump(by_alias=True)
        for key, scores in predictions.scores_by_subset.items()
    }
