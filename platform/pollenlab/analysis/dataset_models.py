"""Find the versions that were trained on a dataset, and their stored embeddings of its grains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.catalog import DatasetSummary
from pollenlab.data import Grain
from pollenlab.serving import EmbeddingStore
from pollenlab.tracking import ADAPTED_RECIPE, ENSEMBLE_RECIPE, Project, RunTags

_MAX_DATASET_VERSION_COUNT = 5
_MAX_RUN_COUNT = 200


@dataclass(frozen=True)
class DatasetModel:
    """A registered version that was trained on a dataset.

    Attributes:
        version: The registry version.
        run_id: Its MLflow run.
        name: The run's name.
        is_current: False if the dataset has changed since the training.
    """

    version: int
    run_id: str
    name: str
    is_current: bool


def list_dataset_models(
    project: Project, dataset_version: str, previous_versions: Sequence[str]
) -> list[DatasetModel]:
    """Return the models that are neither ensembles nor adapted, newest dataset version first.

    The models of one dataset version are sorted by descending validation transfer score.

    Args:
        project: The project to search.
        dataset_version: The dataset's current content hash.
        previous_versions: Its earlier hashes, oldest first.
    """
    dataset_versions = list(dict.fromkeys([dataset_version, *reversed(previous_versions)]))
    return [
        model
        for version in dataset_versions[:_MAX_DATASET_VERSION_COUNT]
        for model in _search_models(project, version, is_current=version == dataset_version)
    ]


def select_stored_embeddings(
    summary: DatasetSummary, store: EmbeddingStore
) -> tuple[list[Grain], FloatArray]:
    """Return the dataset's grains that are in `store`, and their embeddings.

    The embeddings are those of the unaugmented views, centred and normalised to unit length.
    """
    ids, first_rows = np.unique(store.ids, return_index=True)
    rows = first_rows[np.isin(ids, list(summary.grains_by_id))]
    embeddings = store.embeddings[rows]
    embeddings = embeddings - embeddings.sum(axis=0) / max(1, len(embeddings))
    norms = np.linalg.norm(embeddings, axis=1, keepdims=True) + 1e-9
    return [summary.grains_by_id[grain_id] for grain_id in store.ids[rows]], embeddings / norms


def _search_models(project: Project, dataset_version: str, is_current: bool) -> list[DatasetModel]:
    filters = (
        "attributes.status = 'FINISHED'",
        RunTags(dataset_version=dataset_version).to_filter(),
        RunTags(recipe=ENSEMBLE_RECIPE).to_filter("!="),
        RunTags(recipe=ADAPTED_RECIPE).to_filter("!="),
    )
    runs = project.client.search_runs(
        [project.experiment_id],
        " AND ".join(filters),
        max_results=_MAX_RUN_COUNT,
        order_by=["metrics.val_transfer DESC"],
    )
    run_names = {run.info.run_id: run.info.run_name for run in runs}
    if not run_names:
        return []
    quoted_ids = ", ".join(f"'{run_id}'" for run_id in run_names)
    versions = {
        version.run_id: int(version.version)
        for version in project.search_versions(f"run_id IN ({quoted_ids})")
    }
    return [
        DatasetModel(versions[run_id], run_id, name, is_current)
        for run_id, name in run_names.items()
        if run_id in versions
    ]
