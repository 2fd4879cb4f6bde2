"""Keras datasets that load each batch on demand, so that the images are never all in memory."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import keras
import numpy as np
from numpy.random import Generator
from PIL import Image

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.data import Grain
from pollenlab.serving import ImagePreprocessor, LetterboxPreprocessor
from pollenlab.system import get_core_count

ModelInput = FloatArray | tuple[IntArray, FloatArray]
SampleLoader = Callable[[int, Generator | None], ModelInput]
"""Returns the model input for the grain at an index. It augments only when given a generator."""


@dataclass(frozen=True)
class ImageSampleLoader:
    """A `SampleLoader` that reads each grain from its file."""

    grains: Sequence[Grain]
    preprocessor: ImagePreprocessor | LetterboxPreprocessor
    augment: Callable[[Image.Image, Generator], FloatArray]

    def __call__(self, index: int, rng: Generator | None) -> FloatArray:
        """Return the network input for the grain at `index`, augmented if `rng` is given."""
        image = self.preprocessor.prepare_grain(self.grains[index].read_image())
        return self.augment(image, rng) if rng else self.preprocessor.transform(image)


class _GrainDataset(keras.utils.PyDataset):  # type: ignore[misc]
    def __init__(self, load_sample: SampleLoader, labels: IntArray, batch_size: int) -> None:
        super().__init__(workers=get_core_count(), max_queue_size=2 * get_core_count())
        self.batch_size = batch_size
        self._load_sample, self._labels = load_sample, labels
        self._one_hot_rows = np.eye(labels.max() + 1, dtype=np.float32)

    def _load_batch(
        self, indices: IntArray, rng: Generator | None
    ) -> tuple[ModelInput, FloatArray]:
        samples = [self._load_sample(index, rng) for index in indices]
        inputs = keras.tree.map_structure(lambda *arrays: np.stack(arrays), *samples)
        return inputs, self._one_hot_rows[self._labels[indices]]


class ValidationDataset(_GrainDataset):
    """Batches of (input, one-hot label) that contain each grain once, without augmentation.

    Args:
        load_sample: Provides the model inputs.
        indices: The grains to use, as indices for `load_sample` and `labels`.
        labels: The class index of every grain that `load_sample` can load.
        batch_size: The number of grains in each batch but the last.
    """

    def __init__(
        self, load_sample: SampleLoader, indices: IntArray, labels: IntArray, batch_size: int
    ) -> None:
        super().__init__(load_sample, labels, batch_size)
        self._indices = indices

    def __len__(self) -> int:
        return math.ceil(len(self._indices) / self.batch_size)

    def __getitem__(self, step: int) -> tuple[ModelInput, FloatArray]:
        start = step * self.batch_size
        return self._load_batch(self._indices[start : start + self.batch_size], None)


class TrainingDataset(_GrainDataset):
    """Shuffled and augmented batches of (input, one-hot label).

    The seed, the epoch and the step determine a batch, whichever thread loads it. Every batch is
    full, so that the training step is compiled only once.

    Args:
        load_sample: Provides the model inputs.
        indices: The grains to use, as indices for `load_sample` and `labels`.
        labels: The class index of every grain that `load_sample` can load.
        batch_size: The number of grains in each batch.
        seed: Seeds the order and the augmentation.
        repeat_count: The length of an epoch, in multiples of the number of grains.
        is_balanced: Whether smaller classes are oversampled to the size of the largest.
    """

    def __init__(
        self,
        load_sample: SampleLoader,
        indices: IntArray,
        labels: IntArray,
        batch_size: int,
        *,
        seed: int = 0,
        repeat_count: int = 1,
        is_balanced: bool = False,
    ) -> None:
        super().__init__(load_sample, labels, batch_size)
        self._seed = seed
        self._step_count = math.ceil(len(indices) * repeat_count / batch_size)
        self._population = _oversample_classes(indices, labels[indices]) if is_balanced else indices
        self.set_epoch(0)

    def set_epoch(self, epoch: int) -> None:
        """Select the order and the augmentation of `epoch`."""
        rng = np.random.default_rng([self._seed, epoch])
        sample_count = self._step_count * self.batch_size
        permutation_count = math.ceil(sample_count / len(self._population))
        permutations = [rng.permutation(self._population) for _ in range(permutation_count)]
        self._epoch = epoch
        self._batches = np.concatenate(permutations)[:sample_count].reshape(self._step_count, -1)

    def __len__(self) -> int:
        return self._step_count

    def __getitem__(self, step: int) -> tuple[ModelInput, FloatArray]:
        rng = np.random.default_rng([self._seed, self._epoch, step])
        return self._load_batch(self._batches[step], rng)


def _oversample_classes(indices: IntArray, labels: IntArray) -> IntArray:
    indices_by_class = [indices[labels == label] for label in np.unique(labels)]
    largest_count = max(map(len, indices_by_class))
    return np.concatenate([np.resize(members, largest_count) for members in indices_by_class])
