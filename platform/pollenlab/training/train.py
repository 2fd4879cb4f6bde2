"""Train a recipe as a tracked run, and register its model."""

import logging
from dataclasses import dataclass

from pollenlab.io import SkippedFile
from pollenlab.system import ScoreEvent, emit_progress
from pollenlab.tracking import Project, start_run
from pollenlab.training.model_assembly import is_refitted
from pollenlab.training.pending_models import stage_pending_model
from pollenlab.training.recipe_runner import run_recipe
from pollenlab.training.result_logging import list_training_notes, log_training_results
from pollenlab.training.spec import TrainingSpec

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingRun:
    """A finished run and its registered version.

    Attributes:
        metrics: The validation and test metrics, such as `val_transfer`.
        refitted: Whether the model was fitted again on all grains after `metrics` were recorded.
        simulated: Whether the training data is simulated.
        notes: Caveats about the dataset, the split and the model.
        skipped: The input files that were not used.
    """

    run_id: str
    version: int
    metrics: dict[str, float]
    dataset_version: str
    refitted: bool
    simulated: bool
    notes: list[str]
    skipped: list[SkippedFile]


def train_model(project: Project, spec: TrainingSpec) -> TrainingRun:
    """Train `spec` in a new run of `project`, and register the model as a new version."""
    dataset = spec.split.dataset
    _log.info("Training the recipe %s on %d grains", spec.recipe.name, len(dataset.grains))
    with (
        start_run(project, spec.recipe.name, spec.build_tags()) as run,
        run_recipe(run, spec, on_score=_report_score) as trained,
    ):
        _log.info("Storing the model")
        with stage_pending_model(run) as model_directory:
            metrics = log_training_results(run, spec, trained, model_directory=model_directory)
            version = run.register_model()
    return TrainingRun(
        run_id=run.run_id,
        version=version,
        metrics=metrics,
        dataset_version=dataset.version,
        refitted=is_refitted(spec, trained),
        simulated=spec.is_simulated,
        notes=list_training_notes(spec, trained),
        skipped=list(dataset.skipped),
    )


def _report_score(step: int, score: float) -> None:
    _log.info("Step %d: validation score %.1f%%", step, 100 * score)
    emit_progress(ScoreEvent(step, score))
