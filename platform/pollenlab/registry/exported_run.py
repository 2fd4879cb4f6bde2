"""The scores and settings of a run, stored beside its model so that it can be imported."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel

from pollenlab.errors import PollenlabError
from pollenlab.evaluation import PREDICTIONS_FILE_NAME, Predictions
from pollenlab.serving import RUN_DIRECTORY_NAME
from pollenlab.system import write_json
from pollenlab.tracking import (
    HONEY_METRIC_PREFIX,
    TAG_PREFIX,
    RunRecord,
    RunTags,
)

_RUN_FILE_NAME = "run.json"
# These refer to the source registry, or to the process that created the run.
_LOCAL_TAG_FIELDS = (
    *("run_group", "trial_number", "parent_version", "honey_set", "unranked_reason"),
    *("lock_name", "heartbeat_time", "task_key"),
)
_LOCAL_TAGS = frozenset(map(RunTags.get_key, _LOCAL_TAG_FIELDS))
# An export has only what is listed here. Other tags, settings and columns may hold users' text.
_EXPORTED_TAG_FIELDS = (
    *("origin_run_id", "recipe", "abbreviation", "dataset_version", "dimensions", "has_slides"),
    *("is_simulated", "is_pretrained", "is_refitted", "stress_version", "code_version"),
)
_EXPORTED_RECIPE_METADATA = (
    *("weights_sha256", "copies", "device", "trained_stages", "cached_activations"),
    *("best_epoch", "batch_size"),
)
_EXPORTED_TAGS = frozenset(map(RunTags.get_key, _EXPORTED_TAG_FIELDS)) | {
    TAG_PREFIX + name for name in _EXPORTED_RECIPE_METADATA
}
_EXPORTED_COLUMNS = ("grain", "file", "label", "slide", "group", "side", "condition")
_ENUMERATED_SETTINGS = ("backbone", "features", "precision", "view", "voting")
_NUMBERS_OR_KEYWORD = re.compile(r"(?:[-\d., \[\]()]|e[-+])*|True|False|None|auto|all|hub|none")


class _RunDocument(BaseModel, frozen=True):
    """The schema of `run/run.json`."""

    name: str
    tags: Mapping[str, str]
    params: Mapping[str, str]
    metrics: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class ExportedRun:
    """The parts of a run that are valid in another registry. Tags are in their stored form."""

    name: str
    tags: Mapping[str, str]
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    predictions: Predictions

    @property
    def origin_run_id(self) -> str:
        """The id of the run in the registry that trained it."""
        return RunTags.from_mlflow(self.tags).origin_run_id or ""

    @classmethod
    def from_run(cls, run: RunRecord, predictions: Predictions) -> Self:
        """Copy `run` without the tags and metrics that refer to its own registry."""
        tags = {
            key: value
            for key, value in run.tags.items()
            if key.startswith(TAG_PREFIX) and key not in _LOCAL_TAGS
        }
        metrics = {
            name: value
            for name, value in run.metrics.items()
            if not name.startswith(HONEY_METRIC_PREFIX)
        }
        return cls(
            name=run.name,
            # A run that was itself imported keeps its own origin.
            tags=RunTags(origin_run_id=run.run_id).to_mlflow() | tags,
            params=run.params,
            metrics=metrics,
            predictions=predictions,
        )

    @classmethod
    def read(cls, model_directory: Path) -> Self:
        """Read the run that is stored with the model in `model_directory`.

        Raises:
            PollenlabError: If its files are missing or damaged.
        """
        directory = model_directory / RUN_DIRECTORY_NAME
        try:
            content = json.loads((directory / _RUN_FILE_NAME).read_bytes())
            document = _RunDocument.model_validate(content)
            predictions = Predictions.load(directory / PREDICTIONS_FILE_NAME)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise PollenlabError(
                f"{model_directory} has no readable scores. Export it from its registry again."
            ) from error
        run = cls(
            name=document.name,
            tags=document.tags,
            params=document.params,
            metrics=document.metrics,
            predictions=predictions,
        )
        if not run.origin_run_id.isalnum():  # It becomes part of a filter string.
            raise PollenlabError(
                f"{model_directory} is damaged: it has no valid run id. Export it from its "
                "registry again."
            )
        return run

    def write(self, model_directory: Path) -> None:
        """Store the run with the model in `model_directory`, which makes the model importable."""
        directory = model_directory / RUN_DIRECTORY_NAME
        directory.mkdir()
        self.predictions.save(directory / PREDICTIONS_FILE_NAME)
        document = _RunDocument(
            name=self.name, tags=self.tags, params=self.params, metrics=self.metrics
        )
        write_json(directory / _RUN_FILE_NAME, document.model_dump())

    def redact(self) -> Self:
        """Return the run without paths, notes, or names of datasets, slides and samples."""
        tags = {key: value for key, value in self.tags.items() if key in _EXPORTED_TAGS}
        return replace(
            self,
            tags=tags | RunTags(dataset="imported").to_mlflow(),
            params={name: _redact_setting(name, value) for name, value in self.params.items()},
            predictions=_redact_predictions(self.predictions),
        )


def has_exported_run(model_directory: Path) -> bool:
    """Return whether `ExportedRun.write` has completed for `model_directory`."""
    return (model_directory / RUN_DIRECTORY_NAME / _RUN_FILE_NAME).exists()


def write_exported_run(model_directory: Path, run: RunRecord, predictions: Predictions) -> None:
    """Make the model in `model_directory` importable, without redaction: it stays local."""
    ExportedRun.from_run(run, predictions).write(model_directory)


def _redact_setting(name: str, value: str) -> str:
    is_exported = name in _ENUMERATED_SETTINGS or _NUMBERS_OR_KEYWORD.fullmatch(value)
    return value if is_exported else "(removed)"


def _redact_predictions(predictions: Predictions) -> Predictions:
    """Name each file after its grain's hash, and number the slides. Scores are unchanged."""
    rows = predictions.rows[list(_EXPORTED_COLUMNS)]
    slide_indices, _ = pd.factorize(rows["slide"])
    slides = [f"slide {index + 1}" for index in slide_indices] if predictions.has_slides else ""
    return replace(predictions, rows=rows.assign(file="grain " + rows["grain"], slide=slides))
