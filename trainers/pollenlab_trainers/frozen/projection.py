"""Fit the projection from a branch's backbone features to its embeddings. No labels are used."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from sklearn.utils.extmath import randomized_svd

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.serving import FeatureProjection, normalize_rows

CHUNK_ROW_COUNT = 1024
"""Rows in each matrix product, which bounds the memory of intermediate results."""

# Larger datasets are subsampled to about this many rows for the principal components.
_MAX_PCA_ROW_COUNT = 6400


@dataclass(frozen=True)
class BranchEmbeddings:
    """A projection, and its result for all grains. The last component is the residual norm.

    Attributes:
        projection: Maps backbone features to embeddings.
        views: Shape (view, grain, component). View 0 is the unmodified grain, and the others are
            its augmented copies.
        perturbed: Shape (grain in `Split.perturbation_mask`, component).
        debris: Shape (piece, component), or None if the branch has no debris class.
    """

    projection: FeatureProjection
    views: FloatArray
    perturbed: FloatArray
    debris: FloatArray | None


def fit_principal_components(
    view_features: list[FloatArray],
    perturbed_features: FloatArray,
    train_mask: BoolArray,
    component_count: int,
    seed: int,
    *,
    unit_norm: bool,
    debris_features: FloatArray | None,
) -> BranchEmbeddings:
    """Fit principal components on the debris and on all views of the grains in `train_mask`.

    Args:
        view_features: For each view, features of shape (grain, feature).
        perturbed_features: Shape (perturbed grain, feature). They are only projected.
        train_mask: Shape (grain,).
        component_count: The maximum number of components.
        seed: Seeds the randomised SVD.
        unit_norm: Scale each grain to unit length, and do not standardise each feature. A feature
            that is nearly constant within one laboratory then cannot dominate in another.
        debris_features: Shape (piece, feature), or None.
    """
    indices = np.flatnonzero(train_mask)
    indices = indices[:: math.ceil(len(indices) * len(view_features) / _MAX_PCA_ROW_COUNT)]
    sample = np.concatenate([features[indices] for features in view_features], dtype=np.float32)
    mean = sample.mean(axis=0)
    if debris_features is not None:
        sample = np.concatenate([sample, debris_features])
    sample -= mean
    if unit_norm:
        scale, sample = np.ones_like(mean), normalize_rows(sample)
    else:
        scale = np.sqrt(np.einsum("ij,ij->j", sample, sample) / len(sample))
        scale += 0.01 * np.median(scale) + 1e-6  # A feature that is constant here may vary later.
        sample /= scale
    component_count = min(component_count, *sample.shape)
    basis = randomized_svd(sample, component_count, n_iter=1, random_state=seed)[2].T
    projection = FeatureProjection(
        mean=mean,
        scale=scale,
        basis=np.ascontiguousarray(basis),
        gains=np.ones(component_count + 1, np.float32),
        has_unit_norm=unit_norm,
    )

    def project_features(features: FloatArray) -> FloatArray:
        starts = range(0, len(features), CHUNK_ROW_COUNT)
        return np.concatenate(
            [projection(features[start : start + CHUNK_ROW_COUNT]) for start in starts]
        )

    views = np.stack([project_features(features) for features in view_features])
    debris = None if debris_features is None else project_features(debris_features)
    return BranchEmbeddings(projection, views, project_features(perturbed_features), debris)


def rescale_embeddings(
    embeddings: BranchEmbeddings,
    train_mask: BoolArray,
    *,
    damping: float,
    gamma: float,
    keep_residual: bool,
) -> BranchEmbeddings:
    """Shrink the directions that augmentation changes, and set the kernel's width.

    Args:
        embeddings: The result of `fit_principal_components`.
        train_mask: The grains to fit on.
        damping: The strength of the shrinkage.
        gamma: The mean squared norm of the training embeddings after scaling.
        keep_residual: Whether to keep the norm of what the components do not explain.
    """
    training_views = embeddings.views[:, train_mask]
    component_count = training_views.shape[2] - 1
    directions, gains = np.eye(component_count), np.ones(component_count)
    if len(training_views) > 1:
        shifts = np.concatenate(training_views[1:] - training_views[0])[:, :component_count]
        variances, directions = np.linalg.eigh(shifts.T @ shifts)
        # Only the largest `len(shifts)` eigenvalues can be non-zero.
        median_variance = np.median(variances[-len(shifts) :])
        gains = (1 + damping * (np.maximum(variances, 0) / (median_variance + 1e-12))) ** -0.5
    gains = np.append(gains, keep_residual)
    transform = (block_diag(directions, 1) * gains).astype(np.float32)
    views = embeddings.views @ transform
    mean_squared_norm = np.square(views[:, train_mask]).sum(axis=2).mean()
    factor = float(np.sqrt(gamma / (mean_squared_norm + 1e-12)))
    projection = replace(
        embeddings.projection,
        basis=embeddings.projection.basis @ directions.astype(np.float32),
        gains=(gains * factor).astype(np.float32),
    )
    transform *= factor
    debris = None if embeddings.debris is None else embeddings.debris @ transform
    return BranchEmbeddings(projection, views * factor, embeddings.perturbed @ transform, debris)
