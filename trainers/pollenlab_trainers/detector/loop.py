"""Train the detector's network on drawn scenes."""

from functools import partial
from pathlib import Path

import keras

from pollenlab_trainers.detector.batches import TrainingData, sample_batch
from pollenlab_trainers.detector.targets import compute_loss
from pollenlab_trainers.fit.steps import Schedule, run_steps


def train_network(
    network: keras.Model, data: TrainingData, schedule: Schedule, output_directory: Path
) -> None:
    """Train `network` in place, resuming from the checkpoint in `output_directory` if any."""
    network.compile(_create_optimizer(network), compute_loss)
    draw_batch = partial(sample_batch, data)
    run_steps(network, draw_batch, schedule, output_directory, "Training the detector")


def _create_optimizer(network: keras.Model) -> keras.optimizers.Optimizer:
    if not any(isinstance(layer, keras.layers.BatchNormalization) for layer in network.layers):
        # Folded kernels differ a thousandfold in scale. LAMB's steps are relative to each.
        return keras.optimizers.Lamb(beta_2=0.99)
    optimizer = keras.optimizers.AdamW(weight_decay=0.02, beta_2=0.99, global_clipnorm=10)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    return optimizer
