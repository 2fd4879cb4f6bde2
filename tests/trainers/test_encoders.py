"""A user's ONNX or Keras encoder as the frozen recipe's feature extractor."""

import json
import shutil

import numpy as np
import pytest

from helpers.onnx_models import KERNEL, compute_patches, write_encoder
from pollenlab import PollenlabError
from pollenlab.recipes import find_recipe
from pollenlab_trainers.backbones.graph_cache import GraphSpec, load_frozen_networks
from pollenlab_trainers.encoders.selection import select_backbone

IMAGENET_MEAN, IMAGENET_STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
DYNAMIC_SHAPE = ("n", 3, "y", "x")


@pytest.fixture(autouse=True)
def _use_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("POLLENLAB_CACHE", str(tmp_path / "cache"))


def select_encoder(path, **values):
    return select_backbone(find_recipe("frozen").parse_settings({"encoder": str(path)} | values))


def extract_features(path, **values):
    """Return two random images of the encoder's size, and their features."""
    settings, backbone, weights = select_encoder(path, **values)
    [network] = load_frozen_networks(backbone, weights, [GraphSpec(settings.size, ())])
    images = np.random.default_rng(1).uniform(0, 255, (2, settings.size, settings.size, 3))
    return images, network(list(images.astype(np.float32)))


def pool_patches(patches):
    return np.concatenate([patches.mean(axis=0), patches.std(axis=0)])


def assert_proportional(features, expected):
    """The graph has a constant gain, and may run in bfloat16."""
    expected = np.array(expected)
    np.testing.assert_allclose(features / features.mean(), expected / expected.mean(), atol=0.05)


@pytest.mark.parametrize("shape", [("n", 3, 32, 32), (1, 32, 32, 3), (4, 3, 32, 32)])
def test_map_is_pooled_for_any_layout_and_batch_size(tmp_path, shape):
    images, features = extract_features(write_encoder(tmp_path / "a.onnx", shape))
    inputs = (images / 255 - IMAGENET_MEAN) / IMAGENET_STD
    assert_proportional(features, [pool_patches(compute_patches(pixels)) for pixels in inputs])


def test_hub_layout_gives_size_normalization_and_tokens(tmp_path):
    outputs = "logits", "last_hidden_state"
    write_encoder(tmp_path / "model" / "onnx" / "model.onnx", DYNAMIC_SHAPE, outputs)
    (tmp_path / "model" / "onnx" / "model_int8.onnx").touch()
    config = {
        "size": {"shortest_edge": 64},
        "crop_size": {"height": 40, "width": 40},
        "image_mean": [0.1, 0.5, 0.9],
        "image_std": 0.5,
    }
    (tmp_path / "model" / "preprocessor_config.json").write_text(json.dumps(config))
    images, features = extract_features(tmp_path / "model")
    assert images.shape[1] == 40
    all_patches = map(compute_patches, (images / 255 - config["image_mean"]) / 0.5)
    assert_proportional(features, [[*p.max(axis=0), *pool_patches(p)] for p in all_patches])


def test_settings_give_size_normalization_and_output(tmp_path):
    path = write_encoder(tmp_path / "a.onnx", DYNAMIC_SHAPE, ("map", "pooled"))
    images, features = extract_features(
        path, encoder_size="48", encoder_scale="1", encoder_mean="100", encoder_output="pooled"
    )
    assert images.shape[1] == 48
    assert_proportional(features, [compute_patches(p - 100).max(axis=0) for p in images])


def test_digest_follows_content_and_not_path(tmp_path):
    def get_digest(name, kernel=KERNEL, **values):
        options = {"save_as_external_data": True, "location": "weights.bin"}
        path = write_encoder(tmp_path / name / "a.onnx", kernel=kernel, **options)
        return select_encoder(path, **values)[2].digest

    digest = get_digest("first")
    assert get_digest("copy") == digest
    assert get_digest("retrained", KERNEL + 1) != digest
    assert get_digest("rescaled", encoder_scale=1) != digest


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"encoder_size": 64}, "fixed at 32 x 32"),
        ({"encoder_layout": "nhwc"}, "not a batch of grey or RGB images"),
        ({"encoder_output": "cls"}, r"no output 'cls'. It has 1 \(map\)"),
        ({"size": 256}, "size cannot be set together with encoder"),
        ({"encoder_std": "1,2"}, "one each for red, green and blue"),
    ],
)
def test_contradictory_setting_is_refused(tmp_path, values, message):
    with pytest.raises(PollenlabError, match=message):
        extract_features(write_encoder(tmp_path / "a.onnx"), **values)


@pytest.mark.parametrize(
    ("file_names", "message"),
    [
        (["a.onnx"], "is damaged"),
        (["a.keras"], "not a Keras 3 archive"),
        (["a.onnx", "b.keras"], "several models"),
        (["model.safetensors"], "exported to ONNX"),
    ],
)
def test_unusable_directory_is_refused(tmp_path, file_names, message):
    for name in file_names:
        (tmp_path / name).write_bytes(b"not a model")
    with pytest.raises(PollenlabError, match=message):
        select_encoder(tmp_path)


def test_stored_model_needs_neither_encoder_nor_cache(tmp_path, empty_lab, reference):
    path = write_encoder(tmp_path / "a.onnx")
    run = empty_lab.train(reference, settings={"encoder": str(path), "copies": 0})
    assert any("ImageNet" in note for note in run.notes)
    path.unlink()
    shutil.rmtree(tmp_path / "cache")
    assert empty_lab.evaluate(reference, run.version).accuracy > 0.9


def test_keras_model_with_rescaling_gets_raw_pixels(tmp_path):
    import keras

    convolution = keras.layers.Conv2D(6, 8, 8, activation="relu", use_bias=False)
    layers = keras.Input((None, None, 3)), keras.layers.Rescaling(2 / 255, -1), convolution
    model = keras.Sequential(layers)
    convolution.set_weights([KERNEL.transpose(2, 3, 1, 0)])
    model.save(tmp_path / "a.keras")
    images, features = extract_features(tmp_path / "a.keras", encoder_size=32)
    assert_proportional(features, [pool_patches(compute_patches(p * 2 / 255 - 1)) for p in images])


def test_keras_lambda_layer_is_refused(tmp_path):
    import keras

    from pollenlab_trainers.backbones.openvino_export import load_saved_model

    model = keras.Sequential([keras.Input((32, 32, 3)), keras.layers.Lambda(lambda x: x * 2)])
    model.save(tmp_path / "a.keras")
    with pytest.raises(PollenlabError, match="safe mode"):
        load_saved_model(str(tmp_path / "a.keras"))
