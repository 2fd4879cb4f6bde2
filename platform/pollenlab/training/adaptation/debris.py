"""Keep an adaptation from learning the pollen of a new preparation as debris."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.serving import (
    DebrisGate,
    EmbeddingStore,
    Model,
    compute_squared_distances,
    compute_squared_norms,
    map_inference_batches,
)
from pollenlab.training.adaptation.features import AdaptationExample

MIN_POLLEN_COUNT = 10
"""The number of grains, reviewed or not, that a sample or slide needs for its debris to be used."""

_MAX_GRAINS_PER_SOURCE = 150
_MAX_POLLEN_ROW_COUNT = 4000
_MAX_RELATIVE_DISTANCE = 2.5  # Relative to the median squared distance between neighbouring debris.
_MAX_POLLEN_LOSS = 0.02
_MAX_RATIO = 0.7  # A margin for the taxa that are not among the known pollen.
_MAX_DUPLICATE_DISTANCE = 1e-4  # Squared, and relative to the squared norm.


def select_debris_examples(
    examples: Sequence[AdaptationExample],
    unreviewed_examples: Sequence[AdaptationExample],
    debris_label: str,
) -> tuple[list[AdaptationExample], list[AdaptationExample]]:
    """Leave out the debris of each sample or slide that has too few grains to contrast it with.

    Returns:
        The remaining `examples`, and the first `unreviewed_examples` of each source with debris.
    """
    pollen_counts = Counter(
        example.slide
        for example in (*examples, *unreviewed_examples)
        if example.label != debris_label
    )
    selected = [
        example
        for example in examples
        if example.label != debris_label or pollen_counts[example.slide] >= MIN_POLLEN_COUNT
    ]
    contrast_examples = []
    for slide in sorted({example.slide for example in selected if example.label == debris_label}):
        slide_examples = [example for example in unreviewed_examples if example.slide == slide]
        contrast_examples += slide_examples[:_MAX_GRAINS_PER_SOURCE]
    return selected, contrast_examples


def embed_examples(base: Model, examples: Sequence[AdaptationExample]) -> list[FloatArray]:
    """Return the embedding of each example under `base`."""

    def embed_batch(batch: Sequence[AdaptationExample]) -> list[FloatArray]:
        return list(base.classifier.classify([item.read_image() for item in batch]).embeddings)

    return list(map_inference_batches(base, embed_batch, examples))


def fit_debris_gate(
    added_store: EmbeddingStore,
    unlabeled_pollen: Sequence[FloatArray],
    classes: Sequence[str],
    debris_label: str,
) -> DebrisGate | None:
    """Return the gate for the debris in `added_store`, or None if it has none.

    Args:
        added_store: The labelled objects of this adaptation and of earlier ones.
        unlabeled_pollen: Embeddings of further grains of the same preparations, newest first.
        classes: The adapter's classes.
        debris_label: The name of the debris class.
    """
    is_debris = added_store.labels == debris_label
    if not is_debris.any():
        return None
    debris = added_store.select_rows(is_debris)
    labeled_pollen = added_store.select_rows(~is_debris)
    original_views = labeled_pollen.embeddings[np.unique(labeled_pollen.ids, return_index=True)[1]]
    pollen = np.array([*original_views, *unlabeled_pollen][:_MAX_POLLEN_ROW_COUNT], np.float32)
    pollen = pollen.reshape(-1, debris.embeddings.shape[1])
    # An object that was unreviewed in an earlier adaptation may since have been labelled debris.
    debris_distances = compute_squared_distances(pollen, debris.embeddings).min(axis=1)
    is_pollen = debris_distances > _MAX_DUPLICATE_DISTANCE * compute_squared_norms(pollen)
    pollen, debris_distances = pollen[is_pollen], debris_distances[is_pollen]
    has_contrast = len(pollen) >= MIN_POLLEN_COUNT
    return DebrisGate(
        class_index=classes.index(debris_label),
        debris_embeddings=debris.embeddings,
        pollen_embeddings=pollen,
        max_distance=_estimate_max_distance(debris) if has_contrast else 0.0,
        max_ratio=_calibrate_max_ratio(pollen, debris_distances) if has_contrast else _MAX_RATIO,
    )


def _calibrate_max_ratio(pollen: FloatArray, debris_distances: FloatArray) -> float:
    """Return the ratio that loses at most `_MAX_POLLEN_LOSS` of `pollen`, each left out in turn."""
    distances = compute_squared_distances(pollen, pollen)
    distances[distances <= _MAX_DUPLICATE_DISTANCE * compute_squared_norms(pollen)] = np.inf
    ratios = debris_distances / distances.min(axis=1)
    return min(_MAX_RATIO, float(np.quantile(ratios, _MAX_POLLEN_LOSS)))


def _estimate_max_distance(debris: EmbeddingStore) -> float:
    distances = compute_squared_distances(debris.embeddings, debris.embeddings)
    distances[debris.ids[:, None] == debris.ids] = np.inf  # Views of one object.
    median = float(np.median(distances.min(axis=1)))
    return _MAX_RELATIVE_DISTANCE * median if np.isfinite(median) else 0.0
