"""The details of one run: its provenance, its learning curves and its note."""

from dataclasses import dataclass

from pollenlab.errors import PollenlabError
from pollenlab.text import check_length
from pollenlab.tracking.aliases import get_champion_version
from pollenlab.tracking.project import Project, list_artifact_errors
from pollenlab.tracking.records import RunRecord
from pollenlab.tracking.run_artifacts import DATASET_FILE_NAME
from pollenlab.tracking.runs import (
    RunSummary,
    correct_legacy_slide_scores,
    get_honey_set_name,
    load_run_tags,
    summarize_run,
)
from pollenlab.tracking.tags import RunTags

MAX_NOTE_LENGTH = 2000

_STEP_UNIT_BY_METRIC_PREFIX = {"epoch_": "Epoch", "folds_": "Fold"}


@dataclass(frozen=True, kw_only=True)
class RunDetails:
    """A run's summary, with the fields that the leaderboard omits.

    Attributes:
        has_predictions: Whether the run logged a Predictions table.
        error: The message of the exception that ended the run, or an empty string.
        notes: The notes that training recorded about the dataset and the split.
        study: The study name, if the run is a trial.
        code_version: The release and the hash of the source code that trained it.
    """

    run: RunSummary
    has_predictions: bool
    error: str
    notes: list[str]
    study: str | None
    code_version: str


@dataclass(frozen=True)
class LearningCurve:
    """The values of one metric by step. `step_unit` is "Epoch" or "Fold"."""

    step_unit: str
    steps: list[int]
    values: list[float]


def load_run_details(project: Project, run: RunRecord) -> RunDetails:
    """Return the details of `run`, which must have a recipe tag."""
    record = correct_legacy_slide_scores(project, run)
    tags = record.parsed_tags
    versions = project.store.list_versions(record.run_id)
    summary = summarize_run(
        record,
        versions[0].version if versions else None,
        get_champion_version(project),
        get_honey_set_name(project),
    )
    return RunDetails(
        run=summary,
        has_predictions="val_accuracy" in record.metrics,
        error=tags.error,
        notes=_load_dataset_notes(project, run),
        study=load_run_tags(project, tags.parent_run_id).study if tags.parent_run_id else None,
        code_version=tags.code_version,
    )


def _load_dataset_notes(project: Project, run: RunRecord) -> list[str]:
    from pollenlab.data import RunDatasetDocument

    try:
        path = project.fetch_artifact(f"{run.artifact_uri}/{DATASET_FILE_NAME}")
        return list(RunDatasetDocument.model_validate_json(path.read_bytes()).notes)
    except list_artifact_errors():  # Ensembles and unfinished runs have no file.
        return []


def load_learning_curves(project: Project, run: RunRecord) -> dict[str, LearningCurve]:
    """Return the per-epoch and per-fold metrics of `run`, by metric name."""
    curves = {}
    for name in sorted(run.metrics):
        for prefix, step_unit in _STEP_UNIT_BY_METRIC_PREFIX.items():
            if name.startswith(prefix):
                curves[name] = _load_learning_curve(project, run.run_id, name, step_unit)
    return curves


def _load_learning_curve(
    project: Project, run_id: str, metric_name: str, step_unit: str
) -> LearningCurve:
    points = project.client.get_metric_history(run_id, metric_name)
    # A resumed run may have logged a step twice. The later value replaces the earlier one.
    ordered_points = sorted(points, key=lambda point: (point.step, point.timestamp))
    values_by_step = {point.step: point.value for point in ordered_points}
    return LearningCurve(step_unit, list(values_by_step), list(values_by_step.values()))


def write_note(project: Project, run_id: str, note: str, expected: str | None = None) -> None:
    """Replace a run's note. It has its own tag, because MLflow renders descriptions as Markdown.

    Args:
        project: The run's project.
        run_id: The run.
        note: The new text.
        expected: The note that the author started from, or None to replace any note.

    Raises:
        PollenlabError: If `note` is too long, or the stored note is neither `expected` nor `note`.
    """
    check_length(note, "note", MAX_NOTE_LENGTH)
    with project.workspace.create_lock("notes"):
        stored_note = load_run_tags(project, run_id).note
        if expected is not None and stored_note not in (expected, note.strip()):
            raise PollenlabError(
                "Your note was not saved, because the run's note has changed since you opened it. "
                "Read the saved note, then replace it."
            )
        project.client.set_tag(run_id, RunTags.get_key("note"), note.strip())
