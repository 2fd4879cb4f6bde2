"""Upload what every kind of run stores: its Predictions table, its scores and its model."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pollenlab.evaluation import PREDICTIONS_FILE_NAME, Predictions
from pollenlab.serving import (
    RUN_DIRECTORY_NAME,
    Classifier,
    ModelMetadata,
    ModelPart,
    save_model,
    write_pyfunc_model,
)
from pollenlab.tracking.active_run import ActiveRun
from pollenlab.tracking.run_artifacts import (
    MODEL_ARTIFACT_NAME,
    SCORES_FILE_NAME,
)
from pollenlab.tracking.scores_document import build_scores_document


def log_predictions(
    run: ActiveRun, predictions: Predictions, documents: Mapping[str, object] | None = None
) -> dict[str, float]:
    """Log the run's main Predictions table, with its scores and metrics.

    Args:
        run: The run to log to.
        predictions: The table.
        documents: Further JSON documents to upload, by file name.

    Returns:
        The logged metrics.
    """
    all_documents = {SCORES_FILE_NAME: build_scores_document(predictions), **(documents or {})}
    with _stage_artifacts(run) as directory:
        predictions.save(directory / PREDICTIONS_FILE_NAME)
        for file_name, content in all_documents.items():
            text = json.dumps(content, ensure_ascii=False)
            (directory / file_name).write_text(text, encoding="utf-8", errors="replace")
    metrics = predictions.compute_metrics()
    run.log_batch(metrics)
    return metrics


def log_predictions_table(run: ActiveRun, file_name: str, predictions: Predictions) -> None:
    """Upload an additional Predictions table, without scores or metrics."""
    with _stage_artifacts(run) as directory:
        predictions.save(directory / file_name)


def log_model(
    run: ActiveRun, metadata: ModelMetadata, classifier: Classifier[Any], *parts: ModelPart | None
) -> None:
    """Save a model with `save_model`, and upload it."""
    with TemporaryDirectory(prefix="pollenlab-") as temp_directory:
        model_directory = Path(temp_directory, "model")
        save_model(model_directory, metadata, classifier, *parts)
        log_saved_model(run, model_directory)


def log_saved_model(run: ActiveRun, model_directory: Path) -> None:
    """Upload the model in `model_directory` as an MLflow pyfunc model."""
    with (
        TemporaryDirectory(prefix="pollenlab-") as temp_directory,
        _stage_artifacts(run) as directory,
    ):
        # An export's copy of its run is omitted: the run itself has that data.
        data_directory = shutil.copytree(
            model_directory,
            Path(temp_directory, "model"),
            ignore=shutil.ignore_patterns(RUN_DIRECTORY_NAME),
        )
        write_pyfunc_model(data_directory, directory / MODEL_ARTIFACT_NAME)


@contextmanager
def _stage_artifacts(run: ActiveRun) -> Iterator[Path]:
    """Yield a temporary directory, whose contents are uploaded if the block succeeds."""
    with TemporaryDirectory(prefix="pollenlab-") as temp_directory:
        yield Path(temp_directory)
        run.log_directory(Path(temp_directory))
