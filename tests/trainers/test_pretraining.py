"""The pollen encoder: its training, its update file, and the disclosure of its training grains."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from keras import ops

from helpers.factories import create_image
from pollenlab.data.loader import load_dataset
from pollenlab.errors import PollenlabError
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.dinov2 import standardize_tokens
from pollenlab_trainers.backbones.dinov2_checkpoint import read_published_checkpoint
from pollenlab_trainers.backbones.dinov2_update import write_update
from pollenlab_trainers.backbones.factory import load_network
from pollenlab_trainers.backbones.update_provenance import (
    UpdateProvenance,
    describe_overlap,
    find_update,
)
from pollenlab_trainers.backbones.weights import HUB_FILE_NAMES, find_weights
from pollenlab_trainers.encoders.selection import select_backbone
from pollenlab_trainers.fit.steps import Schedule
from pollenlab_trainers.frozen.settings import FrozenSettings
from pollenlab_trainers.pretraining.batches import GrainSampler
from pollenlab_trainers.pretraining.network import LowRankDense, build_encoder
from pollenlab_trainers.pretraining.sources import read_grains
from pollenlab_trainers.pretraining.train import train_encoder

BACKBONE = BACKBONES["dinov2-pollen"]


@pytest.fixture
def sampler():
    """Domain 0 has the classes 0 and 1, and domain 1 has the classes 1 and 2."""
    images = np.stack([create_image(seed, (140, 140)).convert("L") for seed in range(4)])
    return GrainSampler(images, np.array([0, 1, 1, 2]), np.array([0, 0, 1, 1]), patch_count=4)


@pytest.fixture
def weights_directory(tmp_path):
    hub_directory = find_weights(BACKBONE, "hub").path
    for name in HUB_FILE_NAMES:
        (tmp_path / name).symlink_to(hub_directory / name)
    return tmp_path


def test_grain_competes_only_with_classes_of_its_domain(sampler):
    (pixels, token_indices), targets = sampler.draw_batch([0], 24)
    assert {tuple(np.flatnonzero(row)) for row in targets} == {(0, 1), (1, 2)}
    np.testing.assert_allclose(targets.sum(axis=1), 1, rtol=1e-6)
    assert np.isfinite(pixels).all()
    assert not token_indices[:, 0].any()
    np.testing.assert_array_equal(sampler.draw_batch([0], 24)[0][0], pixels)


def test_training_updates_the_first_layer(sampler, weights_directory):
    schedule = Schedule(step_count=1, batch_size=2, learning_rate=1e-3)
    factors = train_encoder(sampler, weights_directory, schedule, weights_directory / "output")
    assert np.abs(np.matmul(*factors[0])).max() > 0


def test_update_in_weights_directory_reproduces_trained_encoder(weights_directory):
    rng = np.random.default_rng(0)
    checkpoint = read_published_checkpoint("dinov2-small", weights_directory, 28)
    encoder = build_encoder(checkpoint, 28, token_count=5, rank=2)
    for variable in encoder.trainable_variables:
        variable.assign(rng.normal(0, 0.03, variable.shape))
    factors = [layer.get_factors() for layer in encoder.layers if isinstance(layer, LowRankDense)]
    provenance = UpdateProvenance(base_digest="", taxa=[], grain_ids=[])
    write_update(factors, provenance, weights_directory / "dinov2-pollen.safetensors")
    pixels = rng.uniform(0, 255, (1, 28, 28, 1)).astype(np.float32)
    expected = encoder([pixels, np.arange(5, dtype=np.int32)[None, :, None]])[0, -768:-384]
    network = load_network(BACKBONE, find_weights(BACKBONE, str(weights_directory)), 28)
    actual = standardize_tokens(network(pixels.repeat(3, axis=3))[-1])[0, 0]
    np.testing.assert_allclose(ops.convert_to_numpy(actual), expected, atol=0.01)


def test_damaged_update_is_rejected(weights_directory):
    (weights_directory / "dinov2-pollen.safetensors").write_bytes(b"junk")
    with pytest.raises(PollenlabError, match=r"dinov2-pollen\.safetensors is not a complete"):
        select_backbone(FrozenSettings(weights=str(weights_directory)))


def test_update_is_added_only_to_the_published_weights(weights_directory):
    settings = FrozenSettings(weights=str(weights_directory))
    assert select_backbone(settings)[0].backbone == "dinov2-pollen"
    (weights_directory / "model.safetensors").unlink()
    (weights_directory / "model.safetensors").write_bytes(b"other weights")
    assert select_backbone(settings)[0].backbone == "dinov2-small"


def test_overlap_with_the_training_data_of_the_shipped_update_is_noted(real_data, tmp_path):
    (tmp_path / "pollen73s").mkdir()
    for name in ("Echium", "Kunzea"):
        shutil.copytree(real_data / "new-zealand" / name, tmp_path / "new-zealand" / name)
    dataset, weights = load_dataset(tmp_path / "new-zealand"), find_weights(BACKBONE, "hub")
    _, taxa, grain_ids = read_grains(tmp_path, patch_count=4)
    assert taxa == ["Echium", "debris"]
    held_out = tuple(grain for grain in dataset.grains if grain.id not in grain_ids)
    (note,) = describe_overlap(BACKBONE, weights, dataset)
    assert f"trained on {len(dataset.grains) - len(held_out)} of these grains" in note
    assert describe_overlap(BACKBONE, weights, replace(dataset, grains=held_out)) == ()
    assert describe_overlap(BACKBONES["dinov2-small"], weights, dataset) == ()

    trained_taxa = UpdateProvenance.read_metadata(find_update(BACKBONE, weights.path)).taxa
    renamed = [
        replace(grain, label=taxon.upper())
        for grain, taxon in zip(held_out, trained_taxa[:30], strict=False)
    ]
    (note,) = describe_overlap(BACKBONE, weights, replace(dataset, grains=tuple(renamed)))
    assert "30 of these taxa" in note
