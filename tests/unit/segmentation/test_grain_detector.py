"""Tiling, level fusion and loading of a detector."""

import numpy as np
import pytest

from helpers.fields import (
    draw_discs,
    get_disc_boxes,
    simulate_camera,
)
from pollenlab import PollenlabError
from pollenlab.segmentation.decoding import DetectedBoxes, fuse_levels
from pollenlab.segmentation.grain_detector import (
    GrainDetector,
    load_pretrained_detector,
)
from pollenlab.segmentation.metrics import match_boxes


def create_objects(boxes, scores):
    return DetectedBoxes(np.array(boxes, float), np.array(scores, float), np.ones(len(scores)))


def test_grains_on_tile_seams_are_found_once():
    # The seam between two tiles is at x = 1344.
    discs = [(1344 + offset, 40 + 60 * row, 12) for row, offset in enumerate(range(-12, 13, 6))]
    image = simulate_camera(draw_discs(discs, (1700, 330)))
    grains = load_pretrained_detector().detect_grains(image)
    assert len(grains) == len(discs)
    assert match_boxes(grains.boxes, grains.scores, get_disc_boxes(discs)).is_matched.all()
    assert (grains.depths > 0.5).all()


@pytest.mark.parametrize("radius", [8, 500])
def test_extreme_grain_sizes_are_found_in_large_field(radius):
    discs = [(800, 650, radius)]
    grains = load_pretrained_detector().detect_grains(
        simulate_camera(draw_discs(discs, (1600, 1300)))
    )
    assert match_boxes(grains.boxes, grains.scores, get_disc_boxes(discs)).is_matched.tolist() == [
        True
    ]


def test_level_that_misses_an_object_lowers_its_score():
    shared, single = (0, 0, 84, 84), (200, 0, 284, 84)
    fused = fuse_levels(
        {1: create_objects([shared, single], [0.8, 0.9]), 2: create_objects([shared], [0.6])}
    )
    np.testing.assert_allclose(fused.boxes, [shared, single])
    np.testing.assert_allclose(fused.scores, [0.7, 0.45])


def test_doubtful_dust_is_demoted_but_clear_small_grain_is_kept():
    large, small, dust = (0, 0, 100, 100), (200, 0, 220, 20), (300, 0, 320, 20)
    fused = fuse_levels({1: create_objects([large, small, dust], [0.95, 0.9, 0.6])})
    np.testing.assert_allclose(fused.boxes[fused.scores > 0.5], [large, small])


def test_protruding_pore_is_demoted_but_equal_free_object_is_not():
    grain, pore, free = (0, 0, 80, 80), (60, 20, 102, 62), (200, 20, 242, 62)
    fused = fuse_levels({1: create_objects([grain, pore, free], [0.95, 0.6, 0.6])})
    np.testing.assert_allclose(fused.boxes[fused.scores > 0.5], [grain, free])


def test_part_of_grain_is_suppressed_but_touching_grain_is_kept():
    grain, pore, neighbor = (0, 0, 80, 80), (30, 20, 50, 40), (68, 68, 92, 92)
    fused = fuse_levels({1: create_objects([grain, pore, neighbor], [0.95, 0.7, 0.9])})
    np.testing.assert_allclose(fused.boxes, [grain, neighbor])


@pytest.mark.parametrize("content", [None, "{", '{"grain_threshold": 2}'])
def test_load_rejects_missing_or_invalid_settings(tmp_path, content):
    if content:
        (tmp_path / "detector.json").write_text(content)
    with pytest.raises(PollenlabError) as error:
        GrainDetector.load(tmp_path)
    assert error.value.parameter == "detector"
