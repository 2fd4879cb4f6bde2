"""List, read, compare and annotate runs."""

from pollenlab.evaluation import Predictions
from pollenlab.lab.context import LabContext, RunReference
from pollenlab.registry import RunComparison, compare_runs, find_run
from pollenlab.tracking import (
    LearningCurve,
    RunDetails,
    RunSummary,
    collapse_run_groups,
    load_leaderboard,
    load_learning_curves,
    load_predictions,
    load_run_details,
    write_note,
)


class RunService:
    """Operations on the project's MLflow runs."""

    def __init__(self, context: LabContext) -> None:
        self._context = context

    def list_runs(self, collapse_groups: bool = True) -> list[RunSummary]:
        """Return the leaderboard. `collapse_groups` is the `fold` of `Lab.runs`."""
        project = self._context.find_project()
        runs = load_leaderboard(project) if project else []
        return collapse_run_groups(runs) if collapse_groups else runs

    def get_run_details(self, run: RunReference) -> RunDetails:
        """Return the current state of `run`, with its lineage."""
        project = self._context.open_project()
        return load_run_details(project, find_run(project, run))

    def load_predictions(self, run: RunReference = "champion") -> Predictions:
        """Return the validation and test predictions of `run`."""
        project = self._context.open_project()
        return load_predictions(project, find_run(project, run).run_id)

    def get_learning_curves(self, run: RunReference) -> dict[str, LearningCurve]:
        """Return the metrics that `run` logged for each epoch or fold, by name."""
        project = self._context.open_project()
        return load_learning_curves(project, find_run(project, run))

    def compare_runs(self, run: RunReference, baseline: RunReference) -> RunComparison:
        """Compare `run` with `baseline`, on the grains that both were scored on."""
        project = self._context.open_project()
        return compare_runs(
            project, find_run(project, run).run_id, find_run(project, baseline).run_id
        )

    def set_run_note(self, run: RunReference, note: str, expected: str | None = None) -> None:
        """Replace the note of `run`. With `expected`, refuse if the stored note differs from it."""
        project = self._context.open_project()
        write_note(project, find_run(project, run).run_id, note, expected)
