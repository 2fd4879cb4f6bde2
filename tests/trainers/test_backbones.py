"""Backbones against their reference implementations, in Keras and as OpenVINO graphs."""

import dataclasses
import functools
import hashlib
import http.server
import itertools
import os
import threading

import keras
import numpy as np
import pytest

from helpers.factories import create_image
from pollenlab.errors import PollenlabError
from pollenlab.serving.openvino_runtime import OpenVinoNetwork
from pollenlab_trainers.backbones.catalog import BACKBONES, KerasWeightsFile
from pollenlab_trainers.backbones.factory import load_network
from pollenlab_trainers.backbones.graph_cache import GraphSpec, load_frozen_networks
from pollenlab_trainers.backbones.openvino_export import write_graph
from pollenlab_trainers.backbones.pooling import pool_stage
from pollenlab_trainers.backbones.weights import BackboneWeights, find_weights

RANDOM_WEIGHTS = BackboneWeights(None, "none")
# The last block's tokens 0, 1, 30 and 64 at 112 px, from Hugging Face transformers in float32.
DINOV2_TOKENS = [
    [0.6632, 0.0492, 1.1503],
    [0.2862, 0.0203, 0.7487],
    [0.5343, 0.4463, 0.9788],
    [0.5508, 0.2013, 1.0452],
]
# From timm's `forward_features` in float32: the input size, the norm of the NHWC map, and some of
# its values by flat index. At even sizes, PyTorch and Keras pad strided convolutions differently.
TIMM_MAPS = {
    "resnet50": (112, 36.2123, {13632: 4.9801, 21537: 3.2803, 21824: 4.1502}),
    "inception-resnet-v2": (139, 1.7337, {6475: 0.2827, 6974: 1.1011, 7205: 0.0715}),
    "efficientnet-b0": (112, 49.9831, {20102: 3.5937, 20352: 2.572, 20419: 3.0256}),
    "mobilenet-v3": (112, 44.5226, {657: 6.1737, 827: 10.0389, 3677: 3.7028}),
}


def create_noise(size, image_count=1):
    """The first image is the same for every `image_count`."""
    shape = image_count, size, size, 3
    return np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)


def compute_relative_error(actual, expected):
    return np.linalg.norm(np.asarray(actual) - expected) / np.linalg.norm(expected)


def run_stage_by_stage(backbone, model, pixels):
    """Return each stage's output. This raises unless a stage depends only on the previous one."""
    assert len(model.outputs) == backbone.stage_count
    assert not any(isinstance(layer, keras.Model) for layer in model.layers)
    values = [pixels]
    for inputs, outputs in itertools.pairwise([model.input, *model.outputs]):
        values.append(np.asarray(keras.Model(inputs, outputs)(values[-1])))
    return values[1:]


def assert_graph_matches(backbone, weights, pixels, stage_outputs, tolerance=0.05):
    stages = backbone.gray_stages
    expected = np.concatenate([pool_stage(stage_outputs[stage - 1]) for stage in stages], axis=1)
    [network] = load_frozen_networks(backbone, weights, [GraphSpec(pixels.shape[1], stages)])
    assert expected.shape[1] < 10_000
    assert compute_relative_error(network(pixels), expected) < tolerance


def test_dinov2_matches_transformers():
    backbone = BACKBONES["dinov2-small"]
    model = load_network(backbone, find_weights(backbone, "hub"), 112)
    tokens = run_stage_by_stage(backbone, model, create_noise(112))[-1]
    assert np.allclose(tokens[0, [0, 1, 30, 64], :3], DINOV2_TOKENS, atol=2e-3)


def test_default_dinov2_graph_matches_keras():
    backbone, pixels = BACKBONES["dinov2-small"], create_noise(140)
    weights = find_weights(backbone, "hub")
    stage_outputs = load_network(backbone, weights, 140)(pixels)
    assert_graph_matches(backbone, weights, pixels, stage_outputs, tolerance=0.03)


@pytest.mark.parametrize("region", ["whole", "round"])
def test_int8_graph_approximates_float_graph(region):
    backbone, spec = BACKBONES["dinov2-small"], GraphSpec(56, (1, 2), region)
    specs = [spec, spec._replace(is_quantized=True)]
    networks = load_frozen_networks(backbone, find_weights(backbone, "hub"), specs)
    pixels = np.float32([create_image(seed, (56, 56)) for seed in range(4)])
    expected, actual = (network(pixels) for network in networks)
    mean = expected.mean(axis=0)
    assert 0 < compute_relative_error(actual - mean, expected - mean) < 0.3
    np.testing.assert_allclose(networks[1](pixels[:1]), actual[:1], atol=1e-3)


def test_round_region_ignores_corner_patches():
    backbone, pixels = BACKBONES["dinov2-small"], create_noise(56)
    specs = [GraphSpec(56, (1, 2), "round"), GraphSpec(56, (1, 2))]
    run_round, run_whole = load_frozen_networks(backbone, find_weights(backbone, "hub"), specs)
    black_corner, black_center = pixels.copy(), pixels.copy()
    black_corner[:, :14, :14], black_center[:, 28:42, 28:42] = 0, 0
    assert np.array_equal(run_round(black_corner), run_round(pixels))
    assert not np.array_equal(run_round(black_center), run_round(pixels))
    assert not np.array_equal(run_whole(black_corner), run_whole(pixels))


@pytest.mark.parametrize("name", TIMM_MAPS)
def test_hub_convnet_matches_timm_in_keras_and_openvino(name):
    backbone, (size, expected_norm, expected_values) = BACKBONES[name], TIMM_MAPS[name]
    weights, pixels = find_weights(backbone, "hub"), create_noise(size, 2)
    stage_outputs = run_stage_by_stage(backbone, load_network(backbone, weights, size), pixels)
    final_map = stage_outputs[-1][0].ravel()
    assert np.linalg.norm(final_map) == pytest.approx(expected_norm, rel=1e-3)
    actual_values = {index: final_map[index] for index in expected_values}
    assert actual_values == pytest.approx(expected_values, abs=1e-3)
    assert_graph_matches(backbone, weights, pixels, stage_outputs)


@pytest.mark.parametrize(
    ("name", "application"), [("inception-v3", "InceptionV3"), ("xception", "Xception")]
)
def test_keras_weights_file_matches_application_in_keras_and_openvino(
    name, application, tmp_path, monkeypatch
):
    monkeypatch.setenv("POLLENLAB_CACHE", str(tmp_path / "cache"))
    keras.utils.set_random_seed(0)
    build_application = getattr(keras.applications, application)
    reference = build_application(include_top=False, weights=None, input_shape=(76, 76, 3))
    for layer in reference.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            # Distinct statistics expose swapped layers, and keep activations from vanishing.
            layer.moving_variance.assign(np.random.uniform(0.2, 0.6, layer.moving_variance.shape))
    weights_path = tmp_path / f"{name}.weights.h5"
    reference.save_weights(weights_path)

    backbone, pixels = BACKBONES[name], create_noise(76, 2)
    weights = find_weights(backbone, str(weights_path))
    assert find_weights(backbone, str(tmp_path)) == weights
    stage_outputs = run_stage_by_stage(backbone, load_network(backbone, weights, 76), pixels)
    expected = np.asarray(reference(pixels / 127.5 - 1))
    assert compute_relative_error(stage_outputs[-1], expected) < 1e-4
    assert_graph_matches(backbone, weights, pixels, stage_outputs)


def test_keras_download_is_verified_and_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("KERAS_HOME", str(tmp_path / "keras"))
    (tmp_path / "keras").mkdir()
    (tmp_path / "notop.h5").write_bytes(b"weights")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)

    def download_weights(file_name, expected_content):
        url = f"http://127.0.0.1:{server.server_port}/{file_name}"
        source = KerasWeightsFile(url, hashlib.md5(expected_content).hexdigest())
        return find_weights(
            dataclasses.replace(BACKBONES["xception"], weights_source=source), "hub"
        )

    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for file_name, expected_content in (("absent.h5", b"weights"), ("notop.h5", b"other")):
            with pytest.raises(PollenlabError, match=rf"downloaded.*{file_name}.*'none'") as error:
                download_weights(file_name, expected_content)
            assert error.value.parameter == "weights"
        weights = download_weights("notop.h5", b"weights")
        server.shutdown()
    assert weights.path.read_bytes() == b"weights"
    assert download_weights("notop.h5", b"weights") == weights


@pytest.mark.parametrize(
    ("name", "source", "pattern"),
    [
        ("resnet50", "absent", "absent do not exist"),
        ("resnet50", "", "config.json and model.safetensors"),
        ("xception", "", "xception.weights.h5"),
        ("dinov2-small", "some.weights.h5", "some.weights.h5.*facebook/dinov2-small"),
    ],
)
def test_invalid_weights_source_is_rejected(name, source, pattern, tmp_path):
    (tmp_path / "some.weights.h5").touch()
    with pytest.raises(PollenlabError, match=pattern) as error:
        find_weights(BACKBONES[name], str(tmp_path / source))
    assert error.value.parameter == "weights"


@pytest.mark.parametrize(
    ("name", "other_name"), [("mobilenet-v3", "efficientnet-b0"), ("dinov2-base", "dinov2-small")]
)
def test_checkpoint_of_another_backbone_is_rejected(name, other_name):
    with pytest.raises(PollenlabError, match=f"could not be loaded as {name}"):
        load_network(BACKBONES[name], find_weights(BACKBONES[other_name], "hub"), 42)


def test_weights_of_keras_variant_are_rejected(tmp_path):
    backbone, weights_path = BACKBONES["mobilenet-v3"], tmp_path / "mobilenet.weights.h5"
    model = keras.applications.MobileNetV3Large((32, 32, 3), include_top=False, weights=None)
    model.save_weights(weights_path)
    with pytest.raises(PollenlabError, match="timm"):
        load_network(backbone, find_weights(backbone, str(weights_path)), 32)


def test_truncated_keras_weights_file_is_rejected(tmp_path):
    backbone, weights_path = BACKBONES["xception"], tmp_path / "xception.weights.h5"
    keras.Sequential([keras.Input((100,)), keras.layers.Dense(100)]).save_weights(weights_path)
    os.truncate(weights_path, 10_000)
    with pytest.raises(PollenlabError, match=r"could not be loaded as xception \(OSError"):
        load_network(backbone, find_weights(backbone, str(weights_path)), 76)


def test_saved_weights_load_without_input_normalization(tmp_path):
    backbone, pixels = BACKBONES["efficientnet-b0"], create_noise(32)
    weights_path = tmp_path / "efficientnet.weights.h5"
    original = load_network(backbone, find_weights(backbone, "hub"), 32)
    original.save_weights(weights_path)
    loaded = load_network(backbone, find_weights(backbone, str(weights_path)), 32, raw_pixels=False)
    normalized = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    assert compute_relative_error(loaded(normalized)[-1], np.asarray(original(pixels)[-1])) < 1e-3


def test_damaged_random_graph_is_converted_again_with_same_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("POLLENLAB_CACHE", str(tmp_path))
    backbone, pixels, specs = BACKBONES["mobilenet-v3"], create_noise(32, 2), [GraphSpec(32, (2,))]
    assert find_weights(backbone, "none") == RANDOM_WEIGHTS
    [network] = load_frozen_networks(backbone, RANDOM_WEIGHTS, specs)
    expected = network(pixels)
    assert np.abs(expected[0] - expected[1]).max() > 0.1  # The activations have not vanished.
    weights_path = network.graph_path.with_suffix(".bin")
    weights_path.write_bytes(bytes(weights_path.stat().st_size))
    [network] = load_frozen_networks(backbone, RANDOM_WEIGHTS, specs)
    assert np.array_equal(network(pixels), expected)


@pytest.mark.parametrize(("name", "source"), [("dinov2-small", "none"), ("efficientnet-b0", "hub")])
def test_network_trained_in_mixed_precision_is_exported(name, source, tmp_path):
    backbone, pixels = BACKBONES[name], create_noise(42, 3)
    keras.utils.set_random_seed(0)
    keras.mixed_precision.set_global_policy("mixed_bfloat16")
    try:
        network = load_network(backbone, find_weights(backbone, source), 42)
        model = keras.Model(network.input, pool_stage(network.outputs[0]))
    finally:
        keras.mixed_precision.set_global_policy("float32")
    initial_output = np.asarray(model(pixels))
    model.compile(keras.optimizers.SGD(0.1), "mse")
    model.train_on_batch(pixels, np.ones_like(initial_output))
    trained_output = np.asarray(model(pixels))
    assert not np.array_equal(initial_output, trained_output)
    write_graph(model, tmp_path / "graph.xml")
    served = OpenVinoNetwork(tmp_path / "graph.xml")
    assert compute_relative_error(served(pixels), trained_output) < 0.05
    assert compute_relative_error(served(pixels[:1]), trained_output[:1]) < 0.05
    assert np.array_equal(model(pixels), trained_output)


@pytest.mark.parametrize("grid_size", [1, 2, 3, 8])
def test_pooling_is_invariant_to_quarter_turns(grid_size):
    maps = np.random.default_rng(0).normal(size=(2, grid_size, grid_size, 6)).astype(np.float32)
    pooled = np.asarray(pool_stage(maps))
    assert pooled.shape == (2, 18)
    assert np.all(np.abs(pooled) > 0)
    assert np.allclose(pool_stage(maps.transpose(0, 2, 1, 3)[:, ::-1]), pooled, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "size", "stages", "pattern"),
    [
        ("dinov2-small", 100, (), "such as 98"),
        ("inception-v3", 74, (), "at least 75"),
        ("resnet50", 100, (5,), "stages 1 to 4"),
    ],
)
def test_invalid_size_or_stage_is_rejected(name, size, stages, pattern):
    with pytest.raises(ValueError, match=pattern):
        BACKBONES[name].validate_input(size, stages)
