"""Train one network of the cretan recipe."""

import keras
from numpy.random import Generator
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.recipes import Trained, TrainingContext
from pollenlab.serving import LetterboxPreprocessor
from pollenlab_trainers.cretan.augmentation import create_augmenter
from pollenlab_trainers.cretan.batch_augmentation import CretanBatchAugmentation
from pollenlab_trainers.cretan.settings import CretanSettings
from pollenlab_trainers.fit.transfer import Design, train_network
from pollenlab_trainers.tensor_types import Tensor


def build(context: TrainingContext, settings: CretanSettings) -> Trained:
    """Train the recipe, on a split with the paper's proportions. See `Recipe.builder`."""
    split = context.split.with_test_fraction(settings.test_share, settings.val_share)
    return train_network(context, split, settings, create_design(settings))


def create_design(settings: CretanSettings) -> Design:
    """Return the paper's preprocessing, Table 1's augmentation and Table 2's head."""
    preprocessor = LetterboxPreprocessor(settings.size)

    def augment_grain(grain: Image.Image, rng: Generator) -> FloatArray:
        # imgaug is imported only if it is used, which it is not with batch augmentation.
        return preprocessor.transform(create_augmenter(settings)(grain, rng))

    def build_head(pooled: Tensor, class_count: int) -> tuple[Tensor, Tensor]:
        hidden = embedding = pooled
        for unit_count in settings.dense:
            embedding = keras.layers.Dense(unit_count, activation="relu")(hidden)
            hidden = keras.layers.Dropout(settings.dropout)(embedding)
        # The loss applies the softmax.
        return keras.layers.Dense(class_count, dtype="float32")(hidden), embedding

    return Design(
        view=preprocessor,
        augment=augment_grain,
        pool=_pool_global_average,
        head=build_head,
        train_batch_norm=True,
        batch_augmentation=CretanBatchAugmentation(settings),
    )


def _pool_global_average(stage_output: Tensor) -> Tensor:
    return keras.ops.mean(stage_output, axis=tuple(range(1, len(stage_output.shape) - 1)))
