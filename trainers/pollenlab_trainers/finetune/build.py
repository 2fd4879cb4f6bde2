"""Train the finetune recipe.

The head starts as a fitted linear probe. That keeps early gradients from distorting the pretrained
features, which would reduce accuracy on new slides.
"""

import math

import keras
import numpy as np
from sklearn.linear_model import LogisticRegression

from pollenlab.recipes import Trained, TrainingContext
from pollenlab.serving import ImagePreprocessor
from pollenlab_trainers.backbones.pooling import pool_stage
from pollenlab_trainers.finetune.augmentation import FinetuneAugmentation
from pollenlab_trainers.finetune.settings import FinetuneSettings
from pollenlab_trainers.fit.datasets import TrainingDataset
from pollenlab_trainers.fit.transfer import Design, train_network
from pollenlab_trainers.tensor_types import Tensor

_MAX_PROBE_SAMPLE_COUNT = 6000
_MAX_PROBE_EPOCH_COUNT = 2
_NORMALIZATION_LAYER_NAME, _LOGITS_LAYER_NAME = "standardise", "logits"


def build(context: TrainingContext, settings: FinetuneSettings) -> Trained:
    """Train the recipe. See `Recipe.builder`."""
    return train_network(context, context.split, settings, create_design(settings))


def create_design(settings: FinetuneSettings) -> Design:
    """Return the frozen recipe's cropping, pixel effects and pooling, with a linear head."""
    preprocessor = ImagePreprocessor(settings.view, settings.size)
    augmentation = FinetuneAugmentation(preprocessor)

    def build_head(pooled: Tensor, class_count: int) -> tuple[Tensor, Tensor]:
        # Frozen batch normalisation is a fixed standardisation, whose statistics the probe sets.
        normalization = keras.layers.BatchNormalization(
            center=False,
            scale=False,
            trainable=False,
            dtype="float32",
            name=_NORMALIZATION_LAYER_NAME,
        )
        embedding = normalization(pooled)
        dropped = keras.layers.Dropout(settings.dropout)(embedding)
        logits = keras.layers.Dense(class_count, dtype="float32", name=_LOGITS_LAYER_NAME)(dropped)
        return logits, embedding

    return Design(
        view=preprocessor,
        augment=augmentation.augment_grain,
        pool=pool_stage,
        head=build_head,
        train_batch_norm=False,
        smoothing=settings.smoothing,
        warm_start=_fit_linear_probe if settings.weights != "none" else None,
        batch_augmentation=augmentation,
    )


def _fit_linear_probe(
    model: keras.Model, feature_model: keras.Model, training_data: TrainingDataset
) -> None:
    """Set the head of `model` to a logistic regression on the outputs of `feature_model`."""
    max_batch_count = math.ceil(_MAX_PROBE_SAMPLE_COUNT / training_data.batch_size)
    feature_batches, label_batches = [], []
    for batch_index in range(min(_MAX_PROBE_EPOCH_COUNT * len(training_data), max_batch_count)):
        epoch, step = divmod(batch_index, len(training_data))
        if step == 0:
            training_data.set_epoch(epoch)
        inputs, targets = training_data[step]
        # Each mirrored device returns outputs for the whole batch.
        feature_batches.append(feature_model.predict_on_batch(inputs)[: len(targets)])
        label_batches.append(targets.argmax(axis=1))
    features = np.concatenate(feature_batches, dtype=np.float32)
    mean, variance = features.mean(axis=0), features.var(axis=0)
    variance = variance + 0.01 * variance.mean()  # A floor for nearly constant features.
    normalization = model.get_layer(_NORMALIZATION_LAYER_NAME)
    normalization.set_weights([mean, variance])

    probe = LogisticRegression(C=0.03, max_iter=300, tol=1e-3)
    standardized = (features - mean) / np.sqrt(variance + normalization.epsilon)
    probe.fit(standardized, np.concatenate(label_batches))
    dense = model.get_layer(_LOGITS_LAYER_NAME)
    kernel, bias = (np.zeros(weight.shape, np.float32) for weight in dense.weights)
    # For two classes, scikit-learn returns only the weights of the second.
    columns = probe.classes_[-len(probe.coef_) :]
    kernel[:, columns], bias[columns] = probe.coef_.T, probe.intercept_
    dense.set_weights([kernel, bias])
