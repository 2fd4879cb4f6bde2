"""Extract backbone features of grains and of their augmented and perturbed versions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.data import Grain
from pollenlab.evaluation import PERTURBATION_VERSION, perturb_grain
from pollenlab.serving import (
    ImagePreprocessor,
    OpenVinoNetwork,
    StackPreprocessor,
    extract_network_features,
)
from pollenlab_trainers.augmentation import augment_image, augment_stack
from pollenlab_trainers.feature_cache import load_features

# Increment when a change to cropping, preprocessing or augmentation alters a kind's network input.
_INPUT_REVISIONS = {"grey": 3, "colour": 2, "stack": 3}


@dataclass(frozen=True)
class FeatureRequest:
    """One view of the grains, and the network that extracts its features.

    Attributes:
        preprocessor: Converts a grain to the network input.
        network: The frozen backbone with its pooling.
        copy_index: 0 for the unmodified grain, or the number of an augmented copy.
        seed: Seeds the augmentation.
        is_perturbed: Whether the perturbation of the transfer score is applied.
    """

    preprocessor: ImagePreprocessor | StackPreprocessor
    network: OpenVinoNetwork
    copy_index: int = 0
    seed: int = 0
    is_perturbed: bool = False

    @property
    def cache_key(self) -> str:
        """The key of these features in the feature cache."""
        kind = self.preprocessor.kind
        if self.is_perturbed:
            variant = f"stress{PERTURBATION_VERSION}"
        elif not self.copy_index:
            variant = "plain"
        elif kind == "colour":
            variant = f"copy{self.copy_index}-seed{self.seed}-on-slides"
        else:
            variant = f"copy{self.copy_index}-seed{self.seed}"
        return f"{self.network.graph_path.stem}/{kind}-r{_INPUT_REVISIONS[kind]}/{variant}"


def extract_features(
    grains: Sequence[Grain], masks: Mapping[FeatureRequest, BoolArray], cache_directory: Path
) -> dict[FeatureRequest, FloatArray]:
    """Return each request's features, of shape (grain in its mask, feature), using the cache."""
    grain_ids, compute_batch = [grain.id for grain in grains], partial(_compute_batch, grains)
    with threadpool_limits(1, "blas"):
        return load_features(cache_directory, grain_ids, masks, compute_batch, "Analysing grains")


def _compute_batch(
    grains: Sequence[Grain], batch: Sequence[tuple[int, list[FeatureRequest]]]
) -> list[tuple[FeatureRequest, int, FloatArray]]:
    queues: dict[OpenVinoNetwork, list[tuple[FeatureRequest, int, FloatArray]]] = defaultdict(list)
    for index, requests in batch:
        grain = grains[index]
        image: Any = grain.read_image_or_volume()
        # The grey and the colour preprocessor crop a grain in the same way.
        preprocessor: Any = requests[0].preprocessor
        prepared = {
            is_perturbed: preprocessor.prepare_grain(
                perturb_grain(image, grain.id) if is_perturbed else image
            )
            for is_perturbed in {request.is_perturbed for request in requests}
        }
        for request in requests:
            pixels = _create_input(request, prepared[request.is_perturbed], grain.id)
            queues[request.network].append((request, index, pixels))
    results: list[tuple[FeatureRequest, int, FloatArray]] = []
    for network, queue in queues.items():
        queued_requests, indices, inputs = zip(*queue, strict=True)
        vectors = extract_network_features(network, queued_requests[0].preprocessor, inputs)
        results += zip(queued_requests, indices, vectors, strict=True)
    return results


def _create_input(request: FeatureRequest, prepared_grain: Any, grain_id: str) -> FloatArray:
    preprocessor = request.preprocessor
    if not request.copy_index:
        return preprocessor.transform(prepared_grain)
    is_gray = preprocessor.kind == "grey"
    rng = np.random.default_rng([request.seed, request.copy_index, is_gray, int(grain_id, 16)])
    if isinstance(preprocessor, StackPreprocessor):
        return augment_stack(prepared_grain, preprocessor, rng)
    return augment_image(prepared_grain, preprocessor, rng)
