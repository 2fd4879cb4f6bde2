"""Open-set recognition: the distance from a grain to each class, relative to the class variance."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from pollenlab.array_types import FloatArray, IntArray

FALSE_REJECT_RATE = 0.07
"""The target fraction of held-out grains of known classes that are rejected as unknown."""
OUTLIER_SCORE = -10.0
"""The inlier score of an image that resembles no training grain."""

_SHRINKAGE = 0.5
_NEIGHBOR_COUNT = 3
_PRIOR_GRAIN_COUNT = 4  # Pulls the mean distance of a small class towards the overall mean.
_DISCRIMINANT_WEIGHT, _FULL_SPACE_WEIGHT = 0.7, 0.3


@dataclass(frozen=True)
class ClassStatistics:
    """Class centroids in a whitened space whose leading axes are the discriminant directions.

    Attributes:
        whitening: Shape (feature, feature). It maps embeddings to the whitened space.
        centroids: Shape (class, feature), in the whitened space.
        mean_distances: For each class, the mean log distance of its grains from its centroid.
    """

    whitening: FloatArray
    centroids: FloatArray
    mean_distances: FloatArray

    @classmethod
    def fit(cls, embeddings: FloatArray, labels: IntArray, class_count: int) -> Self:
        """Fit to `embeddings` of shape (grain, feature) and their class indices."""
        means = compute_class_means(embeddings, labels, class_count)
        covariance = compute_covariance(embeddings - means[labels])
        unrotated_whitening = compute_whitening_matrix(covariance, _SHRINKAGE)
        whitened_means = means[np.unique(labels)] @ unrotated_whitening
        rotation = np.linalg.svd(whitened_means - whitened_means.mean(axis=0))[2].T
        whitening = (unrotated_whitening @ rotation).astype(np.float32)
        uncentered = cls(whitening, means @ whitening, np.zeros(class_count, np.float32))
        distances = uncentered.compute_class_distances(embeddings)[np.arange(len(labels)), labels]
        sums = np.bincount(labels, distances, class_count) + _PRIOR_GRAIN_COUNT * distances.mean()
        mean_distances = sums / (np.bincount(labels, minlength=class_count) + _PRIOR_GRAIN_COUNT)
        return cls(whitening, uncentered.centroids, mean_distances.astype(np.float32))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, FloatArray]) -> Self:
        """Build the statistics from the arrays of a model file."""
        return cls(arrays["whitening"], arrays["centres"], arrays["usual"])

    def to_arrays(self) -> dict[str, FloatArray]:
        """Return the arrays under their stored names."""
        return {
            "whitening": self.whitening,
            "centres": self.centroids,
            "usual": self.mean_distances,
        }

    def compute_class_distances(self, embeddings: FloatArray) -> FloatArray:
        """Return log Mahalanobis distances of shape (grain, class), near 0 for a class member."""
        whitened, axis_count = embeddings @ self.whitening, len(self.centroids) - 1
        discriminant_distances = compute_squared_distances(
            whitened[:, :axis_count], self.centroids[:, :axis_count]
        )
        full_distances = compute_squared_distances(whitened, self.centroids)
        return np.asarray(
            _DISCRIMINANT_WEIGHT * np.log1p(discriminant_distances)
            + _FULL_SPACE_WEIGHT * np.log1p(full_distances)
            - self.mean_distances
        )


def compute_inlier_scores(scores: FloatArray, class_distances: FloatArray) -> FloatArray:
    """Return a score for each grain that is high if its top class scores near 1 and is close.

    Args:
        scores: Regression outputs for one-hot targets, of shape (grain, class).
        class_distances: From `ClassStatistics.compute_class_distances`, of the same shape.
    """
    rows, top_classes = np.arange(len(scores)), scores.argmax(axis=1)
    return np.asarray(scores[rows, top_classes] - class_distances[rows, top_classes] / 2)


def compute_class_similarities(
    queries: FloatArray, query_labels: IntArray, references: FloatArray, reference_labels: IntArray
) -> FloatArray:
    """Return each query's mean cosine similarity to its nearest references with the same label.

    A new slide lengthens every distance, but changes the direction of a known grain far less.
    The result is 0 for a label without references.
    """
    similarities = np.zeros(len(queries), np.float32)
    for label in np.intersect1d(query_labels, reference_labels):
        is_selected = query_labels == label
        members = normalize_rows(references[reference_labels == label])
        cosines = normalize_rows(queries[is_selected]) @ members.T
        similarities[is_selected] = np.sort(cosines, axis=1)[:, -_NEIGHBOR_COUNT:].mean(axis=1)
    return similarities


def compute_class_means(embeddings: FloatArray, labels: IntArray, class_count: int) -> FloatArray:
    """Return the means, of shape (class, feature). A class without grains gets zeros."""
    one_hot = np.eye(class_count, dtype=np.float32)[labels]
    return np.asarray(one_hot.T @ embeddings / one_hot.sum(axis=0).clip(1)[:, None])


def compute_covariance(residuals: FloatArray) -> FloatArray:
    """Return the float64 covariance of centred `residuals` of shape (grain, feature)."""
    return np.asarray(residuals.T @ residuals / max(1, len(residuals)), float)


def compute_whitening_matrix(covariance: FloatArray, shrinkage: float) -> FloatArray:
    """Return the matrix that whitens `covariance` plus `shrinkage` times its mean variance."""
    ridge = shrinkage * np.trace(covariance) / len(covariance) + 1e-12
    return np.linalg.inv(np.linalg.cholesky(covariance + ridge * np.eye(len(covariance)))).T


def compute_squared_distances(
    queries: FloatArray, references: FloatArray, reference_norms: FloatArray | None = None
) -> FloatArray:
    """Return squared Euclidean distances of shape (query, reference).

    The result is built in place, because it is the largest array in training.

    Args:
        queries: Shape (query, feature).
        references: Shape (reference, feature).
        reference_norms: The squared norms of `references`, if they are already computed.
    """
    distances: FloatArray = queries @ references.T  # NumPy halves the work if they are one array.
    distances *= -2
    distances += compute_squared_norms(queries)[:, None]
    distances += compute_squared_norms(references) if reference_norms is None else reference_norms
    return np.asarray(np.maximum(distances, 0, out=distances))


def compute_squared_norms(vectors: FloatArray) -> FloatArray:
    """Return the squared Euclidean norm of each row."""
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors))


def normalize_rows(vectors: FloatArray) -> FloatArray:
    """Return `vectors` with each row scaled to unit length. A zero row stays zero."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))
