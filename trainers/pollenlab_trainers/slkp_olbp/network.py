"""Build and fit the paper's network (section 2.3)."""

import keras
import numpy as np
from numpy.random import Generator

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.recipes import TrainingContext
from pollenlab.serving import DescriptorClassifier, OpenVinoNetwork
from pollenlab_trainers.backbones.openvino_export import write_graph
from pollenlab_trainers.fit.datasets import TrainingDataset, ValidationDataset
from pollenlab_trainers.fit.device import TrainingDevice, use_device
from pollenlab_trainers.fit.loop import fit_model
from pollenlab_trainers.slkp_olbp.settings import SlkpOlbpSettings


def build_network(
    descriptors: FloatArray, class_count: int, settings: SlkpOlbpSettings
) -> keras.Model:
    """Return an untrained model from descriptors to logits and embeddings.

    Args:
        descriptors: Training descriptors (grain, row, column, channel), for input normalisation.
        class_count: The number of logits.
        settings: The filter counts, the dropout rate and the seed.
    """
    keras.utils.set_random_seed(settings.seed)
    mean = descriptors.mean(axis=0, dtype=np.float32)
    variance = descriptors.var(axis=0, dtype=np.float32)
    # The floor keeps normalisation from amplifying bins that are almost always empty.
    variance += 0.1 * variance.mean() + 1e-4
    inputs = keras.Input(mean.shape)
    hidden = keras.layers.Normalization((1, 2, 3), mean, variance)(inputs)
    for filter_count in settings.filters:
        hidden = keras.layers.Conv2D(filter_count, 5, padding="same", activation="tanh")(hidden)
        hidden = keras.layers.AveragePooling2D(3)(hidden)
    embedding = keras.layers.Flatten()(hidden)
    logits = keras.layers.Dense(class_count)(keras.layers.Dropout(settings.dropout)(embedding))
    return keras.Model(inputs, [logits, embedding])


def fit_network(
    context: TrainingContext,
    name: str,
    views: FloatArray,
    *,
    train_mask: BoolArray,
    early_stopping_mask: BoolArray,
    settings: SlkpOlbpSettings,
    device: TrainingDevice,
) -> DescriptorClassifier:
    """Fit one network, and return it as an uncalibrated classifier.

    Args:
        context: The labels, the directories and the progress callback.
        name: Distinguishes this fit's files from those of the run's other fits.
        views: `DatasetDescriptors.views`.
        train_mask: The grains to train on.
        early_stopping_mask: The grains whose loss selects the best epoch.
        settings: The recipe's settings.
        device: Where to train.
    """

    def load_sample(index: int, rng: Generator | None) -> FloatArray:
        descriptor: FloatArray = views[rng.integers(len(views)) if rng else 0, index]
        if rng and settings.features == "raw":
            # The other types are invariant to quarter turns, so a fair baseline trains on them.
            return np.rot90(descriptor, int(rng.integers(4)))
        return descriptor

    labels, class_count = context.split.dataset.labels, len(context.split.dataset.classes)
    training_data = TrainingDataset(
        load_sample,
        np.flatnonzero(train_mask),
        labels,
        settings.batch_size,
        seed=settings.seed,
        repeat_count=settings.repeats,
        is_balanced=settings.balance,
    )
    validation_data = ValidationDataset(
        load_sample, np.flatnonzero(early_stopping_mask), labels, settings.batch_size
    )
    checkpoint_directory = context.checkpoint_directory / name
    checkpoint_directory.mkdir(parents=True, exist_ok=True)
    with use_device(device, settings.batch_size):
        network = build_network(views[0, train_mask], class_count, settings)
        fit_model(
            keras.Model(network.input, network.outputs[0]),
            training_data,
            validation_data,
            settings=settings,
            device=device,
            checkpoint_directory=checkpoint_directory,
            report=context.report,
            label_smoothing=settings.smoothing,
        )
    graph_path = context.temp_directory / f"{name}.xml"
    write_graph(keras.Model(network.input, keras.ops.concatenate(network.outputs, 1)), graph_path)

    class_masks = [train_mask & (labels == label) for label in range(class_count)]
    # A class that is absent from this fold gets the mean of all training grains.
    class_means = [
        views[0, mask if mask.any() else train_mask].mean(axis=0, dtype=np.float32)
        for mask in class_masks
    ]
    return DescriptorClassifier(
        settings.descriptor_parameters, OpenVinoNetwork(graph_path), np.stack(class_means)
    )
