"""Simulated debris, which the grey head learns as one more class. No real image is involved."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from pollenlab.array_types import FloatArray
from pollenlab.serving import extract_network_features
from pollenlab_trainers.feature_cache import load_features
from pollenlab_trainers.frozen.features import FeatureRequest

DEBRIS_PATH = Path(__file__).with_name("simulated_debris.tif")
"""One page for each piece, from `render_debris`."""
DEBRIS_COUNT = 160

# Increment when the images change.
_DEBRIS_REVISION = 1


def extract_debris_features(
    request: FeatureRequest, grain_count: int, cache_directory: Path
) -> FloatArray:
    """Return the cached features of simulated debris, of shape (piece, feature).

    Args:
        request: The unmodified view of the grey branch.
        grain_count: The size of the dataset. There are never more pieces than grains.
        cache_directory: The directory of the feature cache.
    """
    preprocessor: Any = request.preprocessor

    def compute_batch(
        batch: Sequence[tuple[int, list[FeatureRequest]]],
    ) -> list[tuple[FeatureRequest, int, FloatArray]]:
        indices = [index for index, _ in batch]
        with Image.open(DEBRIS_PATH) as image:
            pages = ImageSequence.Iterator(image)
            inputs = [preprocessor.transform(pages[index]) for index in indices]
        vectors = extract_network_features(request.network, preprocessor, inputs)
        return [(request, index, vector) for index, vector in zip(indices, vectors, strict=True)]

    piece_count = min(DEBRIS_COUNT, grain_count)
    keys = [f"debris-r{_DEBRIS_REVISION}-{index}" for index in range(piece_count)]
    masks = {request: np.ones(piece_count, bool)}
    description = "Analysing simulated debris"
    return load_features(cache_directory, keys, masks, compute_batch, description)[request]
