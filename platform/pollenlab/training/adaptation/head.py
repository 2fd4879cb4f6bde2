"""Fit the head of an adapted model."""

from collections.abc import Sequence

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.serving import (
    AdapterHead,
    ClassStatistics,
    EmbeddingStore,
    compute_class_means,
    compute_covariance,
    compute_squared_norms,
    compute_whitening_matrix,
)
from pollenlab.training.kernel_ridge import solve_kernel_ridge

# The covariance of the added rows reaches its maximum weight at this number of rows.
_MAX_ADDED_WEIGHT, _FULL_WEIGHT_ROW_COUNT = 0.4, 200
_SHRINKAGE = 0.7
_GAMMA = 0.25  # The mean squared norm of the support, which sets the kernel width.
_RIDGE = 0.015
_MAX_COMPONENT_COUNT = 768


def fit_adapter_head(
    base_store: EmbeddingStore,
    added_store: EmbeddingStore,
    classes: Sequence[str],
    base_classes: Sequence[str],
    simulated_debris: Sequence[FloatArray] = (),
) -> AdapterHead:
    """Fit kernel ridge regression on both stores, in a whitened space.

    The directions in which added grains deviate from their class means are those that the new
    preparation changes, so the whitening shrinks them for every class.

    Args:
        base_store: The embeddings of the base model's training grains.
        added_store: The base model's embeddings of the added grains.
        classes: The sorted names of the base's classes and the new ones.
        base_classes: The base's classes, in the order of its probability columns.
        simulated_debris: Embeddings for one more class, whose members the head rejects.
    """
    store = base_store + added_store
    labels = np.searchsorted(classes, store.labels)
    is_added = np.arange(len(store)) >= len(base_store)
    mean = base_store.embeddings.mean(axis=0)
    basis = _compute_principal_axes(store.embeddings - mean)
    points = (store.embeddings - mean) @ basis

    # Added grains enter a class mean only if the base has no grains of that class.
    defines_mean = ~is_added | ~np.isin(store.labels, base_store.labels)
    class_means = compute_class_means(points[defines_mean], labels[defines_mean], len(classes))
    residuals = points - class_means[labels]
    added_weight = _MAX_ADDED_WEIGHT * min(1, len(added_store) / _FULL_WEIGHT_ROW_COUNT)
    covariance = (1 - added_weight) * compute_covariance(residuals[~is_added])
    covariance += added_weight * compute_covariance(residuals[is_added])
    whitening = compute_whitening_matrix(covariance, _SHRINKAGE).astype(np.float32)

    support = points @ whitening
    scale = np.float32(np.sqrt(_GAMMA / compute_squared_norms(support).mean()))
    support *= scale
    projection = basis @ whitening * scale
    class_statistics = ClassStatistics.fit(support, labels, len(classes))

    debris = np.reshape(simulated_debris, (-1, len(mean))).astype(np.float32)
    support = np.concatenate([support, (debris - mean) @ projection])
    labels = np.pad(labels, (0, len(debris)), constant_values=len(classes))
    weights = solve_kernel_ridge(
        support, np.eye(len(classes) + 1, dtype=np.float32)[labels], _RIDGE
    )
    return AdapterHead(
        projection=projection,
        mean=mean,
        support=support,
        weights=np.ascontiguousarray(weights[:, :-1]),
        is_added=np.pad(is_added, (0, len(debris))),
        base_class_indices=np.searchsorted(classes, base_classes),
        class_statistics=class_statistics,
        debris_weights=np.ascontiguousarray(weights[:, -1]) if len(debris) else None,
    )


def _compute_principal_axes(points: FloatArray) -> FloatArray:
    """Return a basis of shape (feature, component): the identity, unless `points` is very wide."""
    if points.shape[1] <= _MAX_COMPONENT_COUNT:
        return np.eye(points.shape[1], dtype=np.float32)
    from sklearn.utils.extmath import randomized_svd

    return np.asarray(randomized_svd(points, _MAX_COMPONENT_COUNT, n_iter=1, random_state=0)[2].T)
