"""The names of a run's artifacts, and cached reading of its Predictions tables."""

from functools import lru_cache
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.evaluation import PREDICTIONS_FILE_NAME, Predictions
from pollenlab.tracking.project import Project, list_artifact_errors

MODEL_ARTIFACT_NAME = "model"
SCORES_FILE_NAME = "scores.json"
DATASET_FILE_NAME = "dataset.json"
PARENT_PREDICTIONS_FILE_NAME = "before.parquet"
"""In an adaptation run, the parent version's predictions for the same grains."""

_CACHED_TABLE_COUNT = 24


def get_honey_predictions_file_name(set_name: str) -> str:
    """Return the name of a run's Predictions table for the honey set `set_name`."""
    return f"honey-{set_name}.parquet"


def load_predictions(
    project: Project, run_id: str, file_name: str = PREDICTIONS_FILE_NAME
) -> Predictions:
    """Return the run's Predictions table `file_name`.

    Raises:
        PollenlabError: If the table is missing or damaged.
    """
    artifact_uri = f"{project.get_run(run_id).artifact_uri}/{file_name}"
    try:
        path = project.fetch_artifact(artifact_uri)
        return _load_cached_table(path, path.stat().st_mtime_ns)
    except list_artifact_errors() as error:
        raise PollenlabError(
            f"The Predictions table {artifact_uri} is missing or damaged."
        ) from error


@lru_cache(maxsize=_CACHED_TABLE_COUNT)
def _load_cached_table(path: Path, modification_time_ns: int) -> Predictions:
    """Load a table. It memoises its scores, so the cache also avoids recomputing them."""
    return Predictions.load(path)
