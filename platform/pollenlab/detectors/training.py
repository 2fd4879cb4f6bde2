"""Fine-tune a detector as a tracked run, and register the result."""

import math
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from itertools import accumulate
from pathlib import Path

from pollenlab.detectors.fields import BoxedField, BoxedFieldSet
from pollenlab.detectors.holdout import HOLDOUT_ARTIFACT_NAME, StoredHoldout, split_fields
from pollenlab.detectors.references import SCORE_TITLES, format_detector_version
from pollenlab.detectors.scoring import score_detector
from pollenlab.detectors.versions import DetectorProject
from pollenlab.errors import PollenlabError
from pollenlab.io import TEMP_DIRECTORY_PREFIX, SkippedFile
from pollenlab.segmentation import DetectorScore, GrainDetector
from pollenlab.tracking import MODEL_ARTIFACT_NAME, RunTags, start_run, terminate_stale_runs
from pollenlab.training import compute_code_version

_MAX_TRAINING_PIXELS = 600_000_000
"""The decoded fields stay in memory during training, at three bytes a pixel."""

type DetectorTrainer = Callable[[Sequence[BoxedField], GrainDetector, int | None, Path], None]
"""Takes the fields, the base detector, the step count and the directory to save the result to."""


@dataclass(frozen=True, kw_only=True)
class DetectorTraining:
    """The result of training a detector.

    Attributes:
        run_id: The MLflow run.
        version: The registered version.
        base: The version that it was fine-tuned from. 0 is the built-in detector.
        training_fields: The number of fields that it was trained on.
        score: Its score on the held-out fields.
        base_score: The score of its base on the same fields.
        notes: Caveats about the data and the scores.
        skipped: The files that could not be used.
    """

    run_id: str
    version: int
    base: int
    training_fields: int
    score: DetectorScore
    base_score: DetectorScore
    notes: list[str]
    skipped: list[SkippedFile]


def train_detector(
    project: DetectorProject,
    field_set: BoxedFieldSet,
    source: str,
    base_version: int,
    step_count: int | None,
) -> DetectorTraining:
    """Fine-tune `base_version` on a part of `field_set`, and register it without promoting it.

    Args:
        project: The project's detectors.
        field_set: The fields to train on and to hold out.
        source: The name of the data, for the run's tags.
        base_version: The detector to start from.
        step_count: The number of optimiser steps, or None for the trainer's default.

    Raises:
        PollenlabError: If the fields are too few to hold one out.
    """
    base_detector = project.load_detector(base_version)
    inherited_digests = project.load_holdout(base_version).training_digests
    split, notes = split_fields(field_set.fields, inherited_digests), list(field_set.notes)
    training_fields = _limit_pixel_count(split.training)
    if len(training_fields) < len(split.training):
        notes.append(f"{len(training_fields)} of {len(split.training)} fields fit in memory.")
    if not split.has_unseen_slides:
        notes.append(
            "Training and held-out fields may come from the same slide, so the scores are "
            "probably too high."
        )
    if not all(field.is_complete for field in split.holdout):
        notes.append("In partly reviewed fields, unreviewed detections were scored as grains.")
    trainer = _load_trainer()
    tags = RunTags(
        parent_version=base_version,
        dataset=source,
        has_slides=split.has_unseen_slides,
        code_version=compute_code_version("pollenlab"),
    )
    terminate_stale_runs(project)
    run_name = f"{format_detector_version(base_version)} detector fine-tuned"
    with (
        start_run(project, run_name, tags.to_mlflow()) as run,
        tempfile.TemporaryDirectory(prefix=TEMP_DIRECTORY_PREFIX) as temp_directory,
    ):
        run.log_batch(params={"base": base_version, "steps": step_count or "default"})
        artifact_directory = Path(temp_directory)
        model_directory = artifact_directory / MODEL_ARTIFACT_NAME
        trainer(training_fields, base_detector, step_count, model_directory)
        score = score_detector(GrainDetector.load(model_directory), split.holdout)
        base_score = score_detector(base_detector, split.holdout)
        run.log_batch(_collect_metrics(score, base_score, len(training_fields)))
        training_digests = inherited_digests | {field.digest for field in training_fields}
        holdout = StoredHoldout(split.holdout, training_digests)
        holdout.save(artifact_directory / HOLDOUT_ARTIFACT_NAME)
        run.log_directory(artifact_directory)
        version = run.register_model()
    return DetectorTraining(
        run_id=run.run_id,
        version=version,
        base=base_version,
        training_fields=len(training_fields),
        score=score,
        base_score=base_score,
        notes=notes,
        skipped=list(field_set.skipped),
    )


def _limit_pixel_count(fields: Sequence[BoxedField]) -> Sequence[BoxedField]:
    """Return the leading fields that fit in memory. Their order by digest makes that a sample."""
    totals = accumulate(math.prod(field.size) for field in fields)
    return fields[: max(1, sum(total <= _MAX_TRAINING_PIXELS for total in totals))]


def _collect_metrics(
    score: DetectorScore, base_score: DetectorScore, training_field_count: int
) -> dict[str, float]:
    return {
        **{name: getattr(score, name) for name in SCORE_TITLES},
        **{f"base_{name}": getattr(base_score, name) for name in SCORE_TITLES},
        "training_fields": training_field_count,
        "holdout_fields": score.fields,
        "holdout_grains": score.marked,
    }


def _load_trainer() -> DetectorTrainer:
    try:
        trainer: DetectorTrainer = entry_points(group="pollenlab.detectors")["trainer"].load()
    except ImportError as error:
        raise PollenlabError(
            f"A library that trains the detector does not load ({error}). OpenCV needs libGL; on "
            "Debian or Ubuntu: apt-get install libgl1 libglib2.0-0"
        ) from error
    return trainer
