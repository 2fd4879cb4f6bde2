"""Log a recipe's result to its run: tags, scores, notes and the model."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pollenlab.data import RunDatasetDocument
from pollenlab.recipes import Trained
from pollenlab.registry import write_exported_run
from pollenlab.tracking import (
    DATASET_FILE_NAME,
    ActiveRun,
    RunRecord,
    RunTags,
    format_recipe_tags,
    log_predictions,
    log_saved_model,
)
from pollenlab.training.model_assembly import is_refitted, save_trained_model
from pollenlab.training.spec import TrainingSpec


def log_training_results(
    run: ActiveRun,
    spec: TrainingSpec,
    trained: Trained,
    validation_only: bool = False,
    model_directory: Path | None = None,
) -> dict[str, float]:
    """Log the scores and the model of `trained`, and return the logged metrics.

    Args:
        run: The run to log to.
        spec: What was trained.
        trained: The recipe's result.
        validation_only: Whether to log only the scores.
        model_directory: Where to write an importable copy of the model before the store is
            accessed. The default is a temporary directory.
    """
    with TemporaryDirectory(prefix="pollenlab-", ignore_cleanup_errors=True) as temp_directory:
        model_directory = model_directory or Path(temp_directory, "model")
        if not validation_only:
            save_trained_model(model_directory, run.run_id, spec, trained)
            record = _build_run_record(run.run_id, spec, trained)
            write_exported_run(model_directory, record, trained.predictions)
        run.log_batch(tags=_build_result_tags(spec, trained))
        dataset_document = RunDatasetDocument(
            notes=tuple(list_training_notes(spec, trained)),
            skipped_files=tuple(spec.split.dataset.skipped),
        )
        documents = {DATASET_FILE_NAME: dataset_document.model_dump(by_alias=True)}
        metrics = log_predictions(run, trained.predictions, documents)
        if not validation_only:
            log_saved_model(run, model_directory)
    return metrics


def list_training_notes(spec: TrainingSpec, trained: Trained) -> list[str]:
    """Return the notes of the dataset, the split and the recipe."""
    notes = [*spec.split.dataset.notes, *spec.split.notes, *trained.notes]
    if not trained.is_pretrained:
        notes.append("The network started without pretrained weights.")
    return notes


def _build_result_tags(spec: TrainingSpec, trained: Trained) -> dict[str, str]:
    tags = RunTags(
        abbreviation=trained.abbreviation,
        is_pretrained=trained.is_pretrained,
        is_refitted=is_refitted(spec, trained),
        run_name=trained.name,
    )
    return tags.to_mlflow() | format_recipe_tags(trained.metadata)


def _build_run_record(run_id: str, spec: TrainingSpec, trained: Trained) -> RunRecord:
    """Return the run as it will be logged, without accessing the store, which may be down."""
    settings = spec.settings.model_dump(mode="json")
    return RunRecord(
        run_id=run_id,
        name=trained.name,
        status="FINISHED",
        start_time_ms=0,
        tags=spec.build_tags() | _build_result_tags(spec, trained),
        metrics=trained.predictions.compute_metrics(),
        params={name: str(value) for name, value in settings.items()},
    )
