"""Save a trained classifier as a complete model, with its metadata and auxiliary parts."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.data import Dataset, Grain
from pollenlab.evaluation import calibrate_sets
from pollenlab.recipes import Trained
from pollenlab.serving import (
    EmbeddingStore,
    ModelMetadata,
    ReferenceImages,
    SizePrior,
    TrainingRanges,
    TrainingSetIndex,
    compute_rank_in_class,
    save_model,
)
from pollenlab.system import map_batches
from pollenlab.training.spec import TrainingSpec

_EMBEDDED_GRAINS_PER_CLASS = 12
_EMBEDDING_BATCH_SIZE = 4


def is_refitted(spec: TrainingSpec, trained: Trained) -> bool:
    """Return whether the final model was fitted on test grains too, after it was scored."""
    return bool(trained.train_mask[spec.split.test_mask].any())


def save_trained_model(
    model_directory: Path, run_id: str, spec: TrainingSpec, trained: Trained
) -> None:
    """Write the model that the run `run_id` trained to the new directory `model_directory`."""
    dataset = spec.split.dataset
    metadata = ModelMetadata(
        classes=dataset.classes,
        recipe=spec.recipe.name,
        run_id=run_id,
        dataset_version=dataset.version,
        unknown_threshold=trained.unknown_threshold,
        is_refitted=is_refitted(spec, trained),
        is_simulated=spec.is_simulated,
        dimensions=dataset.dimensions,
    )
    grains = list(compress(dataset.grains, trained.train_mask))
    training_set_index = TrainingSetIndex.from_grains(
        [grain.id for grain in grains],
        dataset.thumbnails[trained.train_mask],
        [grain.group_name for grain in grains],
    )
    parts = (
        training_set_index,
        _build_embedding_store(dataset, trained),
        SizePrior.fit(grains),
        ReferenceImages.from_grains(grains),
        TrainingRanges.from_dataset(dataset),
        calibrate_sets(trained.predictions),
        trained.holdout_plan,
    )
    save_model(model_directory, metadata, trained.classifier, *parts)


def _build_embedding_store(dataset: Dataset, trained: Trained) -> EmbeddingStore:
    """Use the recipe's embeddings, or else embed a fixed sample of each class."""

    def embed_batch(batch: Sequence[Grain]) -> FloatArray:
        images = [grain.read_image_or_volume() for grain in batch]
        return trained.classifier.classify(images).embeddings

    indices = np.flatnonzero(trained.train_mask)
    if trained.embeddings is None:
        is_sampled = compute_rank_in_class(dataset.labels[indices]) < _EMBEDDED_GRAINS_PER_CLASS
        grains = [dataset.grains[index] for index in indices[is_sampled]]
        batches = map_batches(
            embed_batch, grains, "Computing embeddings", batch_size=_EMBEDDING_BATCH_SIZE
        )
        views = np.concatenate(list(batches))[np.newaxis]
    else:
        grains = [dataset.grains[index] for index in indices]
        views = trained.embeddings[:, indices]
    ids, labels = [grain.id for grain in grains], [grain.label for grain in grains]
    return EmbeddingStore.from_views(ids, labels, views).subsample_rows()
