"""Cluster a sample's unknown grains by their embeddings."""

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.honey.statistics.observations import Observations

_DEFAULT_CLUSTER_DISTANCE = 0.6
"""The cosine distance within a cluster, if no class has enough grains to measure it."""
_CLUSTER_SLACK = 0.2
"""An unseen taxon is less compact than a trained one, so the limit moves this far towards 1."""
_MIN_REFERENCE_GRAINS, _MAX_REFERENCE_GRAINS = 3, 40
_MAX_CLUSTERED_GRAINS = 4000


def cluster_unknown_grains(observations: Observations, embeddings: FloatArray) -> list[IntArray]:
    """Group unknown grains that are about as similar as one class's grains in this sample.

    Reviews have no effect, so a cluster keeps its position while it is being reviewed.

    Args:
        observations: The sample.
        embeddings: Shape (grains, features), in the order of `observations`.

    Returns:
        The rows of each cluster of at least two grains, largest first.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist

    rows = np.flatnonzero(observations.is_unknown)[:_MAX_CLUSTERED_GRAINS]
    if len(rows) < 2:
        return []
    points = embeddings + 1e-9  # The cosine distance of a zero vector is undefined.
    top_indices, class_distances = observations.top_class_indices, []
    for class_index in np.unique(top_indices):
        members = np.flatnonzero(observations.is_classified & (top_indices == class_index))
        if len(members) >= _MIN_REFERENCE_GRAINS:
            class_distances.append(pdist(points[members[:_MAX_REFERENCE_GRAINS]], "cosine").mean())
    max_distance = _DEFAULT_CLUSTER_DISTANCE
    if class_distances:
        class_distance = float(np.median(class_distances))
        max_distance = class_distance + _CLUSTER_SLACK * (1 - class_distance)
    cluster_ids = fcluster(linkage(points[rows], "average", "cosine"), max_distance, "distance")
    clusters = [rows[cluster_ids == cluster_id] for cluster_id in np.unique(cluster_ids)]
    return sorted(
        (cluster for cluster in clusters if len(cluster) > 1),
        key=lambda cluster: (-len(cluster), cluster[0]),
    )
