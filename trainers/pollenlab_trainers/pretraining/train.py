"""Train the pollen encoder that ships with the package.

    python -m pollenlab_trainers.pretraining.train DATA OUTPUT

The result is OUTPUT/dinov2-pollen.safetensors. The same command resumes an interrupted run.
`sources` describes DATA.
"""

import argparse
import logging
from pathlib import Path

import keras
import numpy as np
from keras import layers, ops

from pollenlab.serving import compute_class_means, normalize_rows
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.dinov2_checkpoint import read_published_checkpoint
from pollenlab_trainers.backbones.dinov2_update import Factors, write_update
from pollenlab_trainers.backbones.update_provenance import UpdateProvenance
from pollenlab_trainers.backbones.weights import find_weights
from pollenlab_trainers.fit.steps import Schedule, run_steps
from pollenlab_trainers.pretraining.batches import PREPROCESSOR, GrainSampler
from pollenlab_trainers.pretraining.network import LowRankDense, build_encoder
from pollenlab_trainers.pretraining.sources import read_grains
from pollenlab_trainers.tensor_types import Tensor

_BACKBONE_NAME, _BASE_NAME = "dinov2-pollen", "dinov2-small"
_LEARNING_RATE = 1e-3
_RANK = 8
_LOGIT_SCALE = 16
_IGNORED_LOGIT = -1e4
_PROTOTYPE_GRAIN_COUNT = 4


def train_encoder(
    sampler: GrainSampler, weights_path: Path | None, schedule: Schedule, output_directory: Path
) -> list[Factors]:
    """Return the trained update of the checkpoint in `weights_path`, for `write_update`."""
    keras.utils.set_random_seed(schedule.seed)
    checkpoint = read_published_checkpoint(_BASE_NAME, weights_path, PREPROCESSOR.size)
    encoder = build_encoder(checkpoint, PREPROCESSOR.size, 1 + sampler.patch_count, _RANK)
    network = _add_cosine_head(encoder, sampler)
    network.compile(keras.optimizers.Adam(beta_2=0.99, global_clipnorm=5), _compute_loss)
    run_steps(network, sampler.draw_batch, schedule, output_directory, "Training the encoder")
    return [layer.get_factors() for layer in encoder.layers if isinstance(layer, LowRankDense)]


def _add_cosine_head(encoder: keras.Model, sampler: GrainSampler) -> keras.Model:
    """Start each class at its mean feature: a random head's gradients would damage the encoder."""
    rng, class_count = np.random.default_rng(0), sampler.class_count
    members = (np.flatnonzero(sampler.labels == label) for label in range(class_count))
    indices = np.concatenate([rng.choice(rows, _PROTOTYPE_GRAIN_COUNT) for rows in members])
    features = encoder.predict(sampler.create_inputs(indices, rng), verbose=0)
    mean = features.mean(axis=0)
    prototypes = compute_class_means(features - mean, sampler.labels[indices], class_count)
    head = layers.Dense(class_count, use_bias=False, kernel_constraint="unit_norm")
    logits = _LOGIT_SCALE * head(layers.UnitNormalization()(encoder.output - mean))
    head.set_weights([normalize_rows(prototypes).T])
    return keras.Model(encoder.input, logits)


def _compute_loss(targets: Tensor, logits: Tensor) -> Tensor:
    """Return the cross-entropy among the classes whose target is above 0."""
    log_probabilities = ops.log_softmax(ops.where(targets > 0, logits, _IGNORED_LOGIT))
    return -ops.sum(targets * log_probabilities, axis=1)


def main() -> None:
    """Train the encoder, and write its update."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--batch-size", type=int, default=24)
    parser.add_argument("--patches", type=int, default=60, help="of the 100 in each image")
    parser.add_argument("--workers", type=int, default=0, help="processes that draw batches")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("pollenlab").setLevel(logging.INFO)

    sampler, taxa, grain_ids = read_grains(arguments.data, arguments.patches)
    schedule = Schedule(
        step_count=arguments.steps,
        batch_size=arguments.batch_size,
        learning_rate=_LEARNING_RATE,
        worker_count=arguments.workers,
    )
    weights = find_weights(BACKBONES[_BASE_NAME], "hub")
    factors = train_encoder(sampler, weights.path, schedule, arguments.output)
    provenance = UpdateProvenance(base_digest=weights.digest, taxa=taxa, grain_ids=grain_ids)
    write_update(factors, provenance, arguments.output / f"{_BACKBONE_NAME}.safetensors")


if __name__ == "__main__":
    main()
