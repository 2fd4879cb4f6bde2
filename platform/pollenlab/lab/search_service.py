"""Run and read hyperparameter searches."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pollenlab.errors import PollenlabError
from pollenlab.lab.context import LabContext, PathLike
from pollenlab.lab.dataset_service import DatasetService
from pollenlab.lab.honey_set_service import HoneySetService
from pollenlab.lab.training_service import TrainingService
from pollenlab.recipes import find_recipe
from pollenlab.search import (
    Objective,
    SearchSpec,
    StudyResults,
    list_study_names,
    merge_ranges,
    read_study,
)

if TYPE_CHECKING:
    from pollenlab.search import SearchResult


class SearchService:
    """Operations on the project's Optuna studies."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._dataset_service = DatasetService(context)
        self._honey_set_service = HoneySetService(context)
        self._training_service = TrainingService(context)

    def run_search(
        self,
        data: PathLike,
        trials: int,
        recipe: str | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        ranges: Mapping[str, object] | None = None,
        objective: str = "transfer",
        study: str | None = None,
        workers: int | None = None,
        minutes: float | None = None,
        keep: int = 3,
    ) -> SearchResult:
        """Run or resume a study, and register its best trials. See `Lab.search`."""
        from pollenlab.search import run_search

        for parameter, value in {"trials": trials, "workers": workers, "keep": keep}.items():
            if value is not None and value < 1:
                raise PollenlabError(
                    f"{parameter} must be at least 1, not {value}.", parameter=parameter
                )
        deadline = None if minutes is None else time.time() + 60 * minutes
        dataset = self._training_service.load_training_dataset(data, recipe)
        selected_recipe = find_recipe(recipe, dataset.dimensions)
        fixed_settings = dict(settings or {})
        merged_ranges = merge_ranges(selected_recipe, ranges or {}, fixed_settings)
        project, split = self._training_service.store_split(dataset)
        spec = SearchSpec(
            workspace=project.workspace,
            project=self._context.project_name,
            explicit_name=study,
            split=split,
            recipe=selected_recipe,
            fixed_settings=fixed_settings,
            ranges=merged_ranges,
            objective=Objective.parse(objective, split.dataset.classes),
            trial_count=trials,
            keep_count=keep,
            deadline=deadline,
            is_simulated=self._dataset_service.record_dataset(data).simulated,
        )
        result = run_search(project, spec, workers)
        self._honey_set_service.score_versions()
        return result

    def list_studies(self) -> list[str]:
        """Return the names of the project's studies, newest first."""
        return list_study_names(self._context.get_workspace(), self._context.project_name)

    def get_study(self, name: str) -> StudyResults:
        """Return the trials and the state of the study `name`."""
        return read_study(self._context.get_workspace(), self._context.project_name, name)
