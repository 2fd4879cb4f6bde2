"""The shipped detector, the edge rule and the crops, on simulated fields."""

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, ImageOps

from helpers.fields import (
    DISCS,
    SLIDE_COLOR,
    assert_grains_match,
    draw_discs,
    encode_image,
    list_sources,
    segment_image,
    select_at_point,
    simulate_camera,
)
from pollenlab import PollenlabError
from pollenlab.data.scales import read_metadata_scale
from pollenlab.segmentation.grain_detector import (
    PRETRAINED_DIRECTORY,
    DetectorSettings,
    GrainDetector,
)
from pollenlab.segmentation.pipeline import segment_fields

Y, X = np.ogrid[-1:1:520j, -1:1:700j]
APPEARANCES = {
    "uneven light": lambda: simulate_camera(
        draw_discs(DISCS), light=1 + 0.1 * X - 0.22 * (X**2 + Y**2)
    ),
    "unstained": lambda: simulate_camera(draw_discs(DISCS, wall=(196, 194, 188), body=SLIDE_COLOR)),
    "opaque": lambda: simulate_camera(draw_discs(DISCS, wall=(30, 30, 40), body=(30, 30, 40))),
    "dark field": lambda: ImageOps.invert(simulate_camera(draw_discs(DISCS))),
    "grey": lambda: simulate_camera(draw_discs(DISCS)).convert("L"),
    "out of focus": lambda: simulate_camera(draw_discs(DISCS), blur=3),
    "field stop": lambda: simulate_camera(
        draw_discs(DISCS), light=np.clip((370 - np.hypot(350 * X, 260 * Y)) / 12, 0.03, 1)
    ),
}


@pytest.mark.parametrize("appearance", APPEARANCES)
def test_detection_is_invariant_to_light_and_stain(appearance):
    assert_grains_match(segment_image(APPEARANCES[appearance]()), DISCS)


def test_touching_grains_are_separated():
    packed = [
        (120 + 79 * column + 39.5 * (row % 2), 120 + 68.5 * row, 40)
        for row in range(4)
        for column in range(4)
    ]
    square = [(x, y, 35) for x in (560, 629) for y in (100, 169)]
    assert_grains_match(
        segment_image(simulate_camera(draw_discs(packed + square))), packed + square
    )


def test_grains_from_24_to_600_pixels_are_found_together():
    discs = [(400, 400, 300), (728, 400, 30), (900, 150, 80), (950, 600, 12), (850, 700, 20)]
    assert_grains_match(segment_image(simulate_camera(draw_discs(discs, (1100, 820)))), discs)


def test_saccate_lobed_and_compound_grains_stay_whole():
    def ring(x, y, count, distance, radius):
        angles = np.arange(count) * 2 * np.pi / count
        return [(x + distance * np.cos(a), y + distance * np.sin(a), radius) for a in angles]

    saccate = [(88, 150, 38), (172, 150, 38), (130, 115, 55)]
    tetrad = [*ring(380, 130, 3, 24, 38), (380, 130, 36)]
    polyad = [*ring(150, 380, 8, 52, 27), *ring(150, 380, 4, 22, 23)]
    image = draw_discs([*saccate, *tetrad, *polyad, *ring(450, 370, 14, 58, 8), (450, 370, 55)])
    field = segment_image(simulate_camera(image))
    assert sorted(d.w > 100 for d in field.grains) == [True] * 4


def test_debris_and_scale_bar_are_not_counted():
    image = draw_discs(DISCS[:3])
    draw = ImageDraw.Draw(image)
    draw.circle((110, 300), 50, None, (40, 40, 40), 14)
    draw.line((230, 280, 420, 330), (120, 100, 80), 9)
    draw.polygon((500, 250, 590, 270, 560, 300, 575, 350, 510, 320), (50, 40, 30))
    draw.circle((300, 430), 5, (50, 50, 50))
    image = simulate_camera(image)
    draw = ImageDraw.Draw(image)
    draw.rectangle((520, 490, 670, 495), "black")
    draw.text((595, 484), "100 um", "black", anchor="ms", font_size=22)
    assert_grains_match(segment_image(image), DISCS[:3])


def test_object_below_grain_threshold_is_listed_as_debris():
    detector = GrainDetector(PRETRAINED_DIRECTORY, DetectorSettings(grain_threshold=0.999999))
    source = "field", encode_image(simulate_camera(draw_discs(DISCS[:1])))
    [field] = segment_fields([source], detector=detector)
    assert field.grains == []
    assert [item.debris_reason for item in select_at_point(field.debris, 120, 110)] == ["low score"]


def test_edge_rule_applies_at_round_field_stop():
    angles = np.arange(6) * np.pi / 3
    distances = np.tile([225, 265], 3)
    discs = [
        (350 + d * np.cos(a), 350 + d * np.sin(a), 40)
        for a, d in zip(angles, distances, strict=True)
    ]
    y, x = np.ogrid[-350:350, -350:350]
    light = np.clip((245 - np.hypot(x, y)) / 4 + 0.5, 0.03, 1)
    field = segment_image(simulate_camera(draw_discs(discs, (700, 700)), light=light))
    assert [len(select_at_point(field.grains, x, y)) for x, y, _ in discs[::2]] == [1, 1, 1]
    assert [grain.is_cut for grain in field.grains] == [True] * 3


def test_scale_bar_label_is_not_counted():
    image = simulate_camera(draw_discs(DISCS[:4]))
    draw = ImageDraw.Draw(image)
    draw.rectangle((560, 440, 690, 510), "white")
    draw.rectangle((570, 495, 680, 499), "black")
    draw.text((625, 488), "50 um", "black", anchor="ms", font_size=20)
    assert_grains_match(segment_image(image), DISCS[:4])


@pytest.mark.parametrize("radius", [20, 60])
def test_adjacent_fields_count_each_grain_once(radius):
    offsets = np.array([-0.8, -0.5, -0.2, 0.2, 0.5, 0.8]) * radius
    discs = [(400 + offset, 80 + 140 * row, radius) for row, offset in enumerate(offsets)]
    whole = simulate_camera(draw_discs(discs, (800, 860)))
    left, right = (segment_image(whole.crop((x, 0, x + 400, 860))) for x in (0, 400))
    assert [d.y < 430 for d in left.grains] == [True] * 3
    assert [d.y > 430 for d in right.grains] == [True] * 3
    assert all(d.is_cut for d in left.grains + right.grains)
    assert left.edge_objects


def test_crop_covers_neighboring_grain():
    image = draw_discs([(200, 200, 60)])
    ImageDraw.Draw(image).circle((319, 200), 60, (20, 160, 20), (0, 90, 0), 6)
    [grain] = select_at_point(segment_image(simulate_camera(image)).grains, 200, 200)
    red, green, _ = np.asarray(grain.crop, int).T
    raw_red, raw_green, _ = np.asarray(image.crop((125, 125, 275, 275)), int).T
    assert (green > red + 30).sum() < 0.15 * (raw_green > raw_red + 30).sum()
    assert (red > green + 30).sum() == pytest.approx(np.pi * 60**2, rel=0.06)
    assert (
        np.abs(
            np.subtract(
                grain.crop.getpixel((grain.crop.width - 1, grain.crop.height // 2)), SLIDE_COLOR
            )
        ).max()
        < 12
    )


@pytest.mark.parametrize("size", [(8, 8), (900, 9), (300, 200)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_empty_field_has_no_grains(size, level):
    image = Image.new("RGB", size, (level,) * 3)
    assert segment_image(image).grains == segment_image(simulate_camera(image)).grains == []


def test_scale_is_read_from_metadata_except_screen_dpi(tmp_path):
    image, file = simulate_camera(draw_discs(DISCS)), tmp_path / "field.tif"
    pixels = np.asarray(image)
    tifffile.imwrite(file, pixels, imagej=True, resolution=(4, 4), metadata={"unit": "micron"})
    [field] = segment_fields(list_sources(file))
    assert select_at_point(field.grains, 200, 370)[0].size_um == pytest.approx(30, rel=0.08)
    assert next(segment_fields(list_sources(file), 0.5)).grains[0].um_per_px == 0.5
    tifffile.imwrite(file, pixels, ome=True, metadata={"PhysicalSizeX": 0.3})
    assert read_metadata_scale(file) == 0.3
    assert read_metadata_scale(
        encode_image(image, format="TIFF", dpi=(127_000,) * 2)
    ) == pytest.approx(0.2)
    assert read_metadata_scale(encode_image(image, format="JPEG", dpi=(300, 300))) is None
    with pytest.raises(PollenlabError):
        segment_fields(list_sources(file), float("nan"))


def test_known_scale_rejects_impossible_sizes():
    image = simulate_camera(draw_discs([*DISCS[:2], (500, 350, 110)]))
    assert [
        d.debris_reason for d in select_at_point(segment_image(image, 2.0).debris, 500, 350)
    ] == ["too large"]
    assert [
        d.debris_reason for d in select_at_point(segment_image(image, 0.04).debris, 120, 110)
    ] == ["speck"]
