"""Training targets, export, resumption and fine-tuning of the grain detector."""

import numpy as np
import pytest
from PIL import ImageDraw

from helpers.fields import DISCS, draw_discs, get_disc_boxes, simulate_camera
from pollenlab import PollenlabError
from pollenlab.segmentation.decoding import decode_outputs, fuse_levels
from pollenlab.segmentation.grain_detector import (
    GRAPH_FILE_NAME,
    PRETRAINED_DIRECTORY,
    DetectorSettings,
    load_pretrained_detector,
)
from pollenlab.segmentation.metrics import match_boxes
from pollenlab.serving.openvino_runtime import OpenVinoNetwork
from pollenlab_trainers.detector.export import load_network, save_detector
from pollenlab_trainers.detector.fine_tuning import fine_tune_detector
from pollenlab_trainers.detector.network import build_network, fold_batch_norm
from pollenlab_trainers.detector.scene import SCENE_SIZE, AnnotatedField, Scene, sample_window
from pollenlab_trainers.detector.targets import encode_targets

NO_BOXES = np.zeros((0, 4), np.float32)


def create_outline(x, y, radius):
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    return np.stack([x + radius * np.cos(angles), y + radius * np.sin(angles)], axis=1)


def test_decoded_targets_equal_visible_boxes():
    view = np.ones((SCENE_SIZE, SCENE_SIZE), np.float32)
    discs = [(50, 61, 30), (150, 33, 7), (-8, 170, 32)]
    targets = encode_targets(Scene(view, view, [create_outline(*disc) for disc in discs]))
    targets[..., 0] = 20 * targets[..., 0] - 10
    objects = fuse_levels({1: decode_outputs(targets, (0, 0), 1)})
    objects = objects.select(np.argsort(objects.boxes[:, 0]))
    expected = [(0, 139, 24, 201), (20, 31, 80, 91), (143, 26, 157, 40)]
    np.testing.assert_allclose(objects.boxes, expected, atol=1.5)
    np.testing.assert_allclose(objects.depths, [-0.25, 1, 1], atol=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_sampled_window_keeps_outline_on_its_object(seed):
    pixels = np.zeros((300, 400, 3), np.uint8)
    pixels[100:130, 220:280] = 255
    field = AnnotatedField(pixels, np.array([[220, 100, 280, 130]], np.float32))
    scene = sample_window(np.random.default_rng(seed), field, (20, 30))
    points = np.argwhere(scene.image[..., 0] > 0.5)[:, ::-1]
    [outline] = scene.grains
    np.testing.assert_allclose(outline.min(axis=0), points.min(axis=0), atol=1.5)
    np.testing.assert_allclose(outline.max(axis=0), points.max(axis=0) + 1, atol=1.5)


def test_folded_network_matches_batch_norm_network():
    network, rng = build_network(has_batch_norm=True), np.random.default_rng(0)
    for layer in (layer for layer in network.layers if layer.name.endswith("_bn")):
        layer.set_weights([rng.uniform(0.5, 1.5, weight.shape) for weight in layer.weights])
    pixels = rng.uniform(0, 255, (1, 64, 96, 3)).astype(np.float32)
    np.testing.assert_allclose(fold_batch_norm(network)(pixels), network(pixels), atol=1e-4)


def test_shipped_graph_round_trips_through_keras(tmp_path):
    network = load_network(PRETRAINED_DIRECTORY)
    save_detector(network, DetectorSettings(), tmp_path)
    pixels = np.asarray(simulate_camera(draw_discs(DISCS, (192, 160))), np.float32)
    expected = OpenVinoNetwork(PRETRAINED_DIRECTORY / GRAPH_FILE_NAME)([pixels])
    np.testing.assert_array_equal(OpenVinoNetwork(tmp_path / GRAPH_FILE_NAME)([pixels]), expected)
    # OpenVINO computes in bfloat16 on some processors.
    assert np.abs(np.asarray(network(pixels[None])) - expected).mean() < 0.05


def test_fine_tuning_on_debris_answers_drops_debris_and_keeps_grains(tmp_path):
    debris = [(340, 330, 40), (620, 260, 40), (70, 260, 40)]
    image = draw_discs(DISCS)
    for x, y, radius in debris:
        ImageDraw.Draw(image).circle((x, y), radius, (120, 190, 110), (30, 90, 30), 5)
    image = simulate_camera(image)
    negative_boxes = get_disc_boxes(debris).astype(np.float32)
    field = AnnotatedField(np.asarray(image), NO_BOXES, negative_boxes, is_complete=False)
    assert len(load_pretrained_detector().detect_grains(image)) == len(DISCS) + len(debris)
    grains = fine_tune_detector([field], tmp_path, step_count=40).detect_grains(image)
    matches = match_boxes(grains.boxes, grains.scores, get_disc_boxes(DISCS))
    assert matches.is_matched.tolist() == [True] * len(DISCS)


def test_fine_tuning_rejects_fields_without_boxes(tmp_path):
    with pytest.raises(PollenlabError) as error:
        fine_tune_detector([AnnotatedField(np.zeros((9, 9, 3), np.uint8), NO_BOXES)], tmp_path)
    assert error.value.parameter == "boxes"
