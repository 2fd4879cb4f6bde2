"""Train models and ensembles."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pollenlab.data import Dataset, Split, check_trainable
from pollenlab.lab.context import LabContext, PathLike
from pollenlab.lab.dataset_service import DatasetService
from pollenlab.lab.honey_set_service import HoneySetService
from pollenlab.recipes import find_recipe, validate_settings

if TYPE_CHECKING:
    from pollenlab.tracking import Project
    from pollenlab.training import EnsembleRun, TrainingRun


class TrainingService:
    """Trains and registers versions. Inputs are validated before MLflow is imported."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._dataset_service = DatasetService(context)
        self._honey_set_service = HoneySetService(context)

    def train_model(
        self,
        data: PathLike,
        recipe: str | None = None,
        settings: Mapping[str, object] | None = None,
        *,
        simulated: bool = False,
    ) -> TrainingRun:
        """Train, log and register a model. See `Lab.train`."""
        validate_settings(recipe, settings or {})
        dataset = self.load_training_dataset(data, recipe)
        selected_recipe = find_recipe(recipe, dataset.dimensions)
        parsed_settings = selected_recipe.parse_settings(settings or {})
        project, split = self.store_split(dataset)
        record = self._dataset_service.record_dataset(data, simulated=simulated)

        from pollenlab.training import TrainingSpec, train_model

        run = train_model(
            project, TrainingSpec(split, selected_recipe, parsed_settings, record.simulated)
        )
        self._honey_set_service.score_versions()
        return run

    def create_ensembles(
        self, versions: Sequence[int | str] = (), votings: Sequence[str] | None = None
    ) -> list[EnsembleRun]:
        """Register ensembles of existing versions. See `Lab.ensemble`."""
        from pollenlab.training import register_ensembles

        self._context.close_stale_runs()
        ensembles = register_ensembles(self._context.open_project(), versions, votings)
        self._honey_set_service.score_versions()
        return ensembles

    def load_training_dataset(self, data: PathLike, recipe: str | None) -> Dataset:
        """Load and deduplicate a dataset, and check that `recipe` can train on it."""
        find_recipe(recipe)  # Reports a misspelled name before the slow load.
        dataset = self._context.load_grain_dataset(data).deduplicate_grains()
        check_trainable(dataset)
        find_recipe(recipe, dataset.dimensions)
        return dataset

    def store_split(self, dataset: Dataset) -> tuple[Project, Split]:
        """Prepare for training: create the project, close stale runs, store the dataset's split."""
        from pollenlab.tracking import store_split

        project = self._context.open_project(create=True)
        self._context.close_stale_runs()
        self._dataset_service.record_dataset(dataset.source, version=dataset.version)
        return project, store_split(project, dataset)
