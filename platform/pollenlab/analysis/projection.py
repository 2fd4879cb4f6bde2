"""Project a model's embeddings to two dimensions with t-SNE."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.data import Grain
from pollenlab.errors import PollenlabError
from pollenlab.system import read_json, write_json

_MIN_GRAIN_COUNT = 5
_PCA_COMPONENT_COUNT = 50
_PERPLEXITY = 30


@dataclass(frozen=True, eq=False)
class EmbeddingProjection:
    """Grains, and their coordinates of shape (grain, 2)."""

    grains: list[Grain]
    points: FloatArray


def project_embeddings(
    grains: list[Grain], embeddings: FloatArray, cache_directory: Path
) -> EmbeddingProjection:
    """Run t-SNE, which takes seconds for each thousand grains, or read its cached result.

    Args:
        grains: The grain of each embedding.
        embeddings: Shape (grain, feature).
        cache_directory: The workspace's cache.

    Raises:
        PollenlabError: There are too few grains.
    """
    if len(grains) < _MIN_GRAIN_COUNT:
        raise PollenlabError(
            f"This version has embeddings of {len(grains)} of these grains, too few for a map "
            f"(minimum {_MIN_GRAIN_COUNT}). Train a model on the current dataset.",
            operation="train",
        )
    cache_key = hashlib.sha256(embeddings.tobytes()).hexdigest()[:16]
    cache_path = cache_directory / "maps" / f"{cache_key}.json"
    points = read_json(cache_path)
    if points is None:
        points = _run_tsne(embeddings).round(3).tolist()
        write_json(cache_path, points)
    return EmbeddingProjection(grains, np.array(points, np.float32))


def _run_tsne(embeddings: FloatArray) -> FloatArray:
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    pca = PCA(min(_PCA_COMPONENT_COUNT, *embeddings.shape), random_state=0)
    perplexity = min(_PERPLEXITY, (len(embeddings) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=500, random_state=0)
    return np.asarray(tsne.fit_transform(pca.fit_transform(embeddings)))
