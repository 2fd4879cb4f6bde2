"""Cache the output of a backbone's frozen stages on disk, so that epochs skip those stages."""

import logging
import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray
from pollenlab.serving import OpenVinoNetwork
from pollenlab.system import map_batches, stage_file
from pollenlab_trainers.fit.datasets import ImageSampleLoader, SampleLoader

_MAX_ACTIVATION = 6e4  # Just within the range of float16.

_logger = logging.getLogger("pollenlab.trainers")


def cache_activations(
    path: Path,
    load_image: ImageSampleLoader,
    *,
    create_network: Callable[[], OpenVinoNetwork],
    shape: tuple[int, ...],
    augmentation_counts: Sequence[int],
    seed: int,
) -> SampleLoader:
    """Write the activations of each grain and its augmented copies, unless `path` has them.

    Args:
        path: The cache file. An interrupted run leaves it to the next one.
        load_image: Provides the network inputs.
        create_network: Converts the frozen stages. It is called only if the file must be written.
        shape: The shape of the activations of one image.
        augmentation_counts: The number of augmented copies of each grain.
        seed: Seeds the augmentation.

    Returns:
        A loader that reads a grain's activations, or those of a random copy during training.
    """
    views = [
        (index, copy)
        for index, count in enumerate(augmentation_counts)
        for copy in range(count + 1)
    ]
    first_records = np.cumsum([0, *augmentation_counts]) + np.arange(len(augmentation_counts) + 1)
    value_count = math.prod(shape)
    record_bytes = value_count * np.dtype(np.float16).itemsize

    if not path.exists() or path.stat().st_size != record_bytes * len(views):
        _logger.info("Caching %.1f GB of activations", record_bytes * len(views) / 1e9)
        network = create_network()

        def compute_batch(batch: Sequence[tuple[int, int]]) -> FloatArray:
            images = [
                load_image(index, np.random.default_rng([seed, index, copy]) if copy else None)
                for index, copy in batch
            ]
            return network(images).clip(-_MAX_ACTIVATION, _MAX_ACTIVATION).astype(np.float16)

        with stage_file(path) as staging_path, staging_path.open("wb") as stream:
            for activations in map_batches(compute_batch, views, "Activations"):
                stream.write(activations.tobytes())

    def read_activations(index: int, rng: Generator | None) -> FloatArray:
        copy = rng.integers(augmentation_counts[index] + 1) if rng else 0
        offset = int(first_records[index] + copy) * record_bytes
        values = np.fromfile(path, np.float16, value_count, offset=offset)
        return values.reshape(shape).astype(np.float32)

    return read_activations
