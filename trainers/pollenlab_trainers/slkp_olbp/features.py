"""Compute the descriptors of grains and of their augmented and perturbed versions, with caching."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from pollenlab.array_types import FloatArray
from pollenlab.data import Split, Volume
from pollenlab.descriptors3d import (
    DESCRIPTOR_REVISION,
    DESCRIPTOR_SHAPES,
    DescriptorParameters,
    compute_descriptor,
    create_z_rotation,
    warp_volume,
)
from pollenlab.evaluation import PERTURBATION_VERSION, perturb_stack
from pollenlab_trainers.feature_cache import load_features

# Increment when `_augment_volume` changes.
_AUGMENTATION_REVISION = 1


@dataclass(frozen=True, eq=False)
class DatasetDescriptors:
    """The float16 descriptors of a dataset.

    Attributes:
        views: Shape (view, grain, row, column, channel). View 0 is the unmodified grain, and the
            others are its augmented copies.
        perturbed: Shape (grain, row, column, channel). It is 0 outside `Split.perturbation_mask`.
    """

    views: FloatArray
    perturbed: FloatArray


@dataclass(frozen=True)
class _DescriptorRequest:
    parameters: DescriptorParameters
    copy_index: int = 0
    seed: int = 0
    is_perturbed: bool = False

    @property
    def cache_key(self) -> str:
        if self.is_perturbed:
            variant = f"stress{PERTURBATION_VERSION}"
        elif self.copy_index:
            variant = f"copy{self.copy_index}-r{_AUGMENTATION_REVISION}-seed{self.seed}"
        else:
            variant = "plain"
        values = "-".join(map(str, self.parameters.model_dump().values()))
        return f"descriptors-r{DESCRIPTOR_REVISION}-{values}-{variant}"

    def compute_vector(self, volume: Volume, grain_id: str) -> FloatArray:
        if self.is_perturbed:
            volume = perturb_stack(volume, grain_id)
        elif self.copy_index:
            rng = np.random.default_rng([self.seed, self.copy_index, int(grain_id, 16)])
            volume = _augment_volume(volume, rng)
        return compute_descriptor(volume, self.parameters).ravel()


def load_descriptors(
    split: Split,
    parameters: DescriptorParameters,
    cache_directory: Path,
    *,
    augmentation_count: int = 0,
    seed: int = 0,
) -> DatasetDescriptors:
    """Return the descriptors of all grains, and compute those that the feature cache lacks."""
    grains, perturbation_mask = split.dataset.grains, split.perturbation_mask
    views = [_DescriptorRequest(parameters, index, seed) for index in range(augmentation_count + 1)]
    perturbed = _DescriptorRequest(parameters, is_perturbed=True)
    masks = dict.fromkeys(views, np.ones(len(grains), bool)) | {perturbed: perturbation_mask}

    def compute_batch(
        batch: Sequence[tuple[int, list[_DescriptorRequest]]],
    ) -> list[tuple[_DescriptorRequest, int, FloatArray]]:
        results = []
        for index, requests in batch:
            volume, grain_id = grains[index].read_volume(), grains[index].id
            results += [
                (request, index, request.compute_vector(volume, grain_id)) for request in requests
            ]
        return results

    # A grain's id is a hash of its voxels alone, and the descriptor depends on their size too.
    grain_keys = [f"{grain.id}/{grain.spacing}" for grain in grains]
    vectors = load_features(cache_directory, grain_keys, masks, compute_batch, "Descriptors")
    shape = DESCRIPTOR_SHAPES[parameters.descriptor_type]
    descriptors = np.zeros((len(masks), len(grains), *shape), np.float16)
    for output, (request, mask) in zip(descriptors, masks.items(), strict=True):
        if mask.any():
            output[mask] = vectors.pop(request).reshape(-1, *shape)
    return DatasetDescriptors(descriptors[:-1], descriptors[-1])


def _augment_volume(volume: Volume, rng: Generator) -> Volume:
    """Rotate about z, as in section 3, then add blur and noise to simulate another slide."""
    rotation = create_z_rotation(rng.uniform(0, 2 * np.pi))
    rotated = warp_volume(volume, rotation).voxels.astype(np.float32)
    voxels = ndimage.gaussian_filter(rotated, rng.uniform(0, 1.5), axes=(1, 2))
    voxels += rng.uniform(0, 0.2) * rotated.std() * rng.standard_normal(voxels.shape, np.float32)
    return Volume(np.clip(voxels + 0.5, 0, 255).astype(np.uint8), volume.spacing)
