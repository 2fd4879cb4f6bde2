"""Fit kernel ridge regression with an RBF kernel, for the frozen recipes and for adaptation."""

import math

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.serving import ClassStatistics, KernelHead, compute_rbf_kernel

MAX_SHARD_ROW_COUNT = 6400
"""The fit is cubic in its rows. Larger sets are sharded, for linear time and constant memory."""

_MIN_GRAINS_PER_SHARD = 4


def solve_kernel_ridge(support: FloatArray, targets: FloatArray, ridge: float) -> FloatArray:
    """Return the dual coefficients, which have the shape of `targets`.

    Args:
        support: The training embeddings, of shape (row, feature).
        targets: Shape (row, class).
        ridge: The regularisation that is added to the diagonal of the kernel matrix.
    """
    support = np.ascontiguousarray(support)
    kernel_matrix = compute_rbf_kernel(support, support)
    kernel_matrix.flat[:: len(kernel_matrix) + 1] += ridge
    # In place, this takes half the time and memory of scikit-learn's KernelRidge.
    factor = cho_factor(kernel_matrix.T, overwrite_a=True, check_finite=False)
    return np.asarray(cho_solve(factor, targets, check_finite=False))


def fit_kernel_head(
    views: FloatArray,
    labels: IntArray,
    class_count: int,
    ridge: float,
    debris: FloatArray | None = None,
) -> KernelHead:
    """Fit a head on one-hot labels, as the mean of stratified shards if there are many rows.

    Args:
        views: Embeddings of shape (view, grain, feature), whose last feature is the norm of the
            residual. All views of a grain share a shard.
        labels: The class index of each grain.
        class_count: The number of classes, without debris.
        ridge: The regularisation strength.
        debris: Embeddings of shape (piece, feature) for one more class. They enter every shard.
    """
    shards = _assign_shards(labels, len(views))
    column_count = class_count if debris is None else class_count + 1
    supports, weights, support_labels = [], [], []
    for shard_rows in shards:
        support = np.concatenate(views[:, shard_rows])
        row_labels = np.tile(labels[shard_rows], len(views))
        if debris is not None:
            support = np.concatenate([support, debris])
            row_labels = np.append(row_labels, np.full(len(debris), class_count))
        targets = np.eye(column_count, dtype=np.float32)[row_labels]
        support_labels.append(row_labels)
        supports.append(support)
        weights.append(solve_kernel_ridge(support[:, :-1], targets, ridge) / len(shards))
    statistics = ClassStatistics.fit(
        np.concatenate(views), np.tile(labels, len(views)), class_count
    )
    all_labels = np.concatenate(support_labels)
    return KernelHead(
        np.concatenate(supports),
        np.concatenate(weights, dtype=np.float32),
        statistics,
        None if debris is None else all_labels == class_count,
        all_labels,
    )


def extract_training_embeddings(
    head: KernelHead, labels: IntArray, view_count: int
) -> tuple[FloatArray, FloatArray | None]:
    """Return the `views` and `debris` from which `fit_kernel_head` made `head` for `labels`."""
    shards = _assign_shards(labels, view_count)
    support, debris = head.support, None
    if head.is_debris is not None:
        debris = np.split(support[head.is_debris], len(shards))[0]
        support = support[~head.is_debris]
    view_indices = np.concatenate([np.arange(view_count).repeat(len(rows)) for rows in shards])
    grain_indices = np.concatenate([np.tile(rows, view_count) for rows in shards])
    views = np.empty((view_count, len(labels), support.shape[1]), support.dtype)
    views[view_indices, grain_indices] = support
    return views, debris


def _assign_shards(labels: IntArray, view_count: int) -> list[IntArray]:
    """Return each shard's grain indices. A class that is too small to divide is in all of them."""
    shard_count = math.ceil(view_count * len(labels) / MAX_SHARD_ROW_COUNT)
    class_rows = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    min_split_count = _MIN_GRAINS_PER_SHARD * shard_count
    return [
        np.concatenate(
            [
                rows[shard_index::shard_count] if len(rows) >= min_split_count else rows
                for rows in class_rows
            ]
        )
        for shard_index in range(shard_count)
    ]
