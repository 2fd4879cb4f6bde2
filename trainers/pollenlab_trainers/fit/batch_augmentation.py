"""Augment whole batches inside the compiled training step, from images decoded once."""

from typing import Any, Protocol

import keras
import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray, IntArray
from pollenlab_trainers.fit.decoded_images import DecodedImages
from pollenlab_trainers.tensor_types import Tensor


class BatchAugmentation(Protocol):
    """Augmentation on the training device.

    Its random parameters are sampled on the host, so a resumed fit repeats them on any backend.
    """

    def sample_parameters(self, grain_size: IntArray, rng: Generator | None, /) -> FloatArray:
        """Return one grain's parameter vector.

        Args:
            grain_size: The grain's width and height before it was padded or resized, in pixels.
            rng: The source of randomness. With None, the parameters change no pixel.
        """

    def transform_batch(self, images: Tensor, parameters: Tensor, /) -> Tensor:
        """Return the network input for decoded uint8 images and one parameter vector for each."""


class AugmentationLayer(keras.layers.Layer):  # type: ignore[misc]
    """The first layer of a model in training: from a sample of `get_sample` to network input.

    Args:
        images: The training and validation images.
        augmentation: What to apply to each batch.
        is_resident: Keep all images in device memory, and send only their indices in each step.
            Otherwise each step sends its uint8 images.
    """

    def __init__(
        self, images: DecodedImages, augmentation: BatchAugmentation, *, is_resident: bool
    ) -> None:
        # Coordinates and image statistics need single precision under a mixed policy too.
        super().__init__(dtype="float32")
        self._images, self._augmentation = images, augmentation
        self._resident_pixels = None
        if is_resident:
            self._resident_pixels = self.add_weight(
                shape=images.pixels.shape,
                initializer=lambda shape, dtype: np.asarray(images.pixels),
                dtype="uint8",
                trainable=False,
            )

    def get_sample(self, index: int, rng: Generator | None) -> tuple[IntArray, FloatArray]:
        """Return the image at `index`, or that index, and its parameters. See `SampleLoader`."""
        parameters = self._augmentation.sample_parameters(self._images.grain_sizes[index], rng)
        if self._resident_pixels is None:
            return self._images.pixels[index], parameters
        return np.asarray(index, np.int32), parameters

    def prepend_to(self, model: keras.Model) -> keras.Model:
        """Return a model that applies this layer and then `model`, whose weights it shares."""
        inputs = tuple(
            keras.Input(array.shape, dtype=array.dtype.name) for array in self.get_sample(0, None)
        )
        return keras.Model(inputs, model(self(*inputs)))

    def call(self, images_or_indices: Tensor, parameters: Tensor) -> Tensor:
        """Return the augmented and standardised batch."""
        images = images_or_indices
        if self._resident_pixels is not None:
            images = keras.ops.take(self._resident_pixels, images_or_indices, axis=0)
        return self._augmentation.transform_batch(images, parameters)

    def compute_output_spec(self, images_or_indices: Tensor, parameters: Tensor) -> Tensor:
        """Return the output shape without tracing `call`."""
        return keras.KerasTensor((None, *self._images.pixels.shape[1:3], 3))

    def save_own_variables(self, store: Any) -> None:
        """Keep the images out of checkpoints."""

    def load_own_variables(self, store: Any) -> None:
        """Keep the images that this layer was created with."""
