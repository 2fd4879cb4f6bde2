"""Reproduce published experiments, which the trainers provide as entry points."""

from collections.abc import Callable, Mapping
from functools import partial

from pollenlab.data import Dataset
from pollenlab.evaluation import Evaluation, evaluate_model
from pollenlab.experiments import CretanStudyResult, SlkpOlbpStudyResult, load_experiment
from pollenlab.lab.context import LabContext, PathLike, expand_path
from pollenlab.lab.training_service import TrainingService


class ExperimentService:
    """Prepares the data for a paper's experiment, and runs it."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._training_service = TrainingService(context)

    def reproduce_cretan(
        self,
        data: PathLike,
        output_directory: PathLike,
        settings: Mapping[str, object] | None = None,
        *,
        reduced: bool = False,
        weights: Mapping[str, str] | None = None,
        focus: str | None = None,
        honey: PathLike | None = None,
        confirm: Callable[[float], object] = lambda _hours: None,
    ) -> CretanStudyResult:
        """Run the experiment of Tsiknakis et al. 2022. See `Lab.reproduce_cretan`.

        Without a GPU, `confirm` is called with the estimated hours before training starts. It may
        raise to cancel.
        """
        evaluate_on_honey = None
        if honey:
            evaluate_on_honey = partial(
                self._evaluate_version, self._context.load_grain_dataset(honey)
            )
        dataset = self._training_service.load_training_dataset(data, "cretan")
        project, split = self._training_service.store_split(dataset)
        result: CretanStudyResult = load_experiment("cretan")(
            project,
            split,
            expand_path(output_directory),
            settings or {},
            reduced=reduced,
            weights=weights or {},
            focus=focus,
            evaluate_on_honey=evaluate_on_honey,
            confirm=confirm,
        )
        return result

    def reproduce_3d(
        self,
        data: PathLike,
        output_directory: PathLike,
        settings: Mapping[str, object] | None = None,
        *,
        folds: int = 5,
        reduced: bool = False,
    ) -> SlkpOlbpStudyResult:
        """Run the experiment of Wang, Wang and Wang 2021. See `Lab.reproduce_3d`."""
        dataset = self._training_service.load_training_dataset(data, "slkp-olbp")
        project, split = self._training_service.store_split(dataset)
        result: SlkpOlbpStudyResult = load_experiment("3d")(
            project,
            split,
            expand_path(output_directory),
            settings or {},
            reduced=reduced,
            fold_count=folds,
        )
        return result

    def _evaluate_version(self, dataset: Dataset, version: int) -> Evaluation:
        return evaluate_model(self._context.load_model(version), dataset)
