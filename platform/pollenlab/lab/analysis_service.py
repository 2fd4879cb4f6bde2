"""Explore a dataset, and explain a model's predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pollenlab.analysis import (
    DatasetModel,
    EmbeddingProjection,
    LabelIssueReport,
    OcclusionMap,
    compute_occlusion_map,
    find_label_issues,
    list_dataset_models,
    project_embeddings,
    select_stored_embeddings,
)
from pollenlab.array_types import FloatArray
from pollenlab.catalog import DatasetSummary
from pollenlab.data import (
    Grain,
    ImageOrVolume,
    Volume,
    find_grain_images,
)
from pollenlab.descriptors3d import DescriptorParameters
from pollenlab.evaluation import ScoredGrain, perturb_grain
from pollenlab.lab.context import LabContext, PathLike, RunReference, expand_path
from pollenlab.lab.run_service import RunService
from pollenlab.registry import find_version
from pollenlab.serving import EmbeddingStore
from pollenlab.tracking import load_predictions

if TYPE_CHECKING:
    from pollenlab.descriptors3d import DescriptorMaps


class AnalysisService:
    """The analyses that the dashboard shows."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._run_service = RunService(context)

    def list_dataset_models(self, summary: DatasetSummary) -> list[DatasetModel]:
        """Return the versions that were trained on a dataset, best first."""
        if not (project := self._context.find_project()):
            return []
        # `summary` may be older than the latest training run.
        records = {record.path: record for record in self._context.get_catalog().list_records()}
        record = records.get(summary.record.path, summary.record)
        return list_dataset_models(project, summary.inspection.version, record.trained_as)

    def compute_projection(self, summary: DatasetSummary, version: int) -> EmbeddingProjection:
        """Project the embeddings that `version` stores for a dataset to two dimensions."""
        grains, embeddings = self._load_embeddings(summary, version)
        return project_embeddings(grains, embeddings, self._context.get_workspace().cache_directory)

    def find_label_issues(self, summary: DatasetSummary, version: int) -> LabelIssueReport:
        """Return the labels that the held-out predictions of `version` contradict."""
        project = self._context.open_project()
        predictions = load_predictions(project, find_version(project, version).run_id)
        return find_label_issues(summary, predictions, *self._load_embeddings(summary, version))

    def load_grain_images(
        self, grains: Sequence[ScoredGrain], datasets: Iterable[PathLike] = ()
    ) -> dict[str, ImageOrVolume]:
        """Return images by grain ID, from their recorded paths or else from `datasets`.

        Grains that cannot be found are omitted.
        """
        files = {grain.id: grain.file for grain in grains}
        return find_grain_images(
            files, map(expand_path, datasets), self._context.get_volume_options()
        )

    def load_sample_images(self, grains: Sequence[ScoredGrain]) -> dict[str, ImageOrVolume]:
        """Return the images of those of `grains` that belong to a honey sample, by grain ID."""
        from pollenlab.honey import load_images_by_digest
        from pollenlab.lab.sample_service import SampleService

        database = SampleService(self._context).open_repository().database
        return load_images_by_digest(database, [grain.id for grain in grains]) if database else {}

    def explain_prediction(
        self, grain: ScoredGrain, image: ImageOrVolume, version: int, is_perturbed: bool = False
    ) -> OcclusionMap:
        """Measure how much each region of `image` contributes to a run's stored prediction.

        The map is of the model that made the prediction. If that cannot be recovered, it is of the
        registered model, and `has_seen_grain` is set.

        Args:
            grain: A row of the run's Predictions table.
            image: The original image of `grain`.
            version: The run's version.
            is_perturbed: Whether the row is of the perturbed image.
        """
        from pollenlab.training import recover_holdout_model

        model = self._context.load_model(version)
        holdout_model = recover_holdout_model(model, grain.id)
        source = perturb_grain(image, grain.id) if is_perturbed else image
        occlusion_map = compute_occlusion_map(holdout_model or model, source, grain.predicted_label)
        return replace(occlusion_map, has_seen_grain=holdout_model is None)

    def compute_descriptor_maps(self, stack: Volume, run: RunReference) -> DescriptorMaps:
        """Return key points and OLBP maps, with the descriptor settings of `run` if it has them."""
        from pollenlab.descriptors3d import descriptor_maps

        settings = self._run_service.get_run_details(run).run.settings
        fields = DescriptorParameters.model_fields.values()
        if all(field.alias in settings for field in fields):
            return descriptor_maps(stack, DescriptorParameters.from_settings(settings))
        return descriptor_maps(stack)

    def _load_embeddings(
        self, summary: DatasetSummary, version: int
    ) -> tuple[list[Grain], FloatArray]:
        model_directory, _ = self._context.locate_model(version)
        return select_stored_embeddings(summary, EmbeddingStore.load(model_directory))
