"""Counting each grain once, on simulated photographs of a simulated slide.

The boxes are given, so that these tests do not depend on the detector's weights.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageDraw

from helpers.fields import (
    WALL_COLOR,
    draw_discs,
    encode_image,
    get_disc_boxes,
    select_at_point,
    simulate_camera,
)
from pollenlab.io import SkippedFile
from pollenlab.segmentation import (
    PreviousField,
    format_focus_notice,
    format_overlap_notice,
    segment_fields,
)
from pollenlab.segmentation.decoding import DetectedBoxes
from pollenlab.segmentation.focus import measure_sharpness

SIZE = 360, 280
DUST = 200, 130, 13


@dataclass
class Photograph:
    image: Image.Image
    discs: np.ndarray

    def list_visible_indices(self):
        centers = self.discs[:, :2]
        return set(np.flatnonzero(((centers >= 0) & (centers <= self.image.size)).all(axis=1)))

    def get_objects(self):
        centers, radii, size = self.discs[:, :2], self.discs[:, 2], self.image.size
        depths = np.minimum(np.minimum(centers, size - centers).min(axis=1) / radii, 1)
        boxes = np.clip(get_disc_boxes(self.discs), 0, size * 2)
        return DetectedBoxes(boxes, np.ones(len(boxes)), depths).select(depths > -0.5)


class Slide:
    """Discs at random positions. Unless `is_identical`, each has its own size and spots."""

    def __init__(self, count, size=(900, 700), seed=0, is_identical=False):
        self._rng = rng = np.random.default_rng(seed)
        discs = []
        while len(discs) < count:
            disc = (*rng.uniform(0, size), 17 if is_identical else rng.uniform(14, 21))
            if all(np.hypot(disc[0] - x, disc[1] - y) > disc[2] + r for x, y, r in discs):
                discs.append(disc)
        self.discs, self.image = np.array(discs), draw_discs(discs, size)
        draw = ImageDraw.Draw(self.image)
        for x, y, radius in [] if is_identical else discs:
            for dx, dy in rng.uniform(-0.6, 0.6, (5, 2)) * radius:
                draw.circle((x + dx, y + dy), 2.5, WALL_COLOR)

    def photograph(self, center=450 + 350j, angle=0, blur=0.8, light=1.0, has_dust=False):
        rotation = np.exp(1j * np.radians(angle))
        origin = center - rotation * complex(*SIZE) / 2
        cos, sin = rotation.real, rotation.imag
        matrix = cos, -sin, origin.real, sin, cos, origin.imag
        image = self.image.transform(SIZE, Image.AFFINE, matrix, Image.BILINEAR)
        points = (self.discs[:, :2] @ (1, 1j) - origin) / rotation
        discs = np.column_stack([points.real, points.imag, self.discs[:, 2]])
        if has_dust:
            ImageDraw.Draw(image).circle(DUST[:2], DUST[2], (70, 70, 70))
            discs = np.vstack([discs, DUST])
        return Photograph(simulate_camera(image, blur, light, self._rng.integers(10**6)), discs)


@pytest.fixture(scope="module")
def slide():
    return Slide(150)


def segment(photographs, previous_fields=()):
    return list(
        segment_fields(
            [(str(index), encode_image(item.image)) for index, item in enumerate(photographs)],
            imported_boxes=lambda files, _: photographs[int(files[0])].get_objects(),
            find_previous_fields=lambda _: previous_fields,
        )
    )


def count_grains(results):
    return sum(len(result.grains) for result in results if not isinstance(result, SkippedFile))


def count_physical_grains(photographs):
    return len(set().union(*(item.list_visible_indices() for item in photographs)))


SERIES = {
    "nine shifts": [{"center": 400 + 350j + 11 * index} for index in range(9)],
    "rotations": [{"angle": 0}, {"angle": 77, "light": 0.7}, {"angle": 200, "blur": 2}],
    "mosaic": [
        {"center": complex(450 + 252 * column, 350 + 196 * row)}
        for column, row in np.random.default_rng(0).permutation(list(np.ndindex(3, 3))) - 1
    ],
    "chain": [{"center": complex(x, 200 + x / 3), "angle": x / 40} for x in (650, 250, 450)],
}


@pytest.mark.parametrize("name", SERIES)
def test_overlapping_photographs_count_each_grain_once(slide, name):
    photographs = [slide.photograph(**options) for options in SERIES[name]]
    results = segment(photographs)
    assert count_grains(results) == count_physical_grains(photographs)
    assert all(result.overlaps for result in results)
    detection_count = sum(len(item.list_visible_indices()) for item in photographs)
    repeated_count = sum(len(result.repeated_grains) for result in results)
    assert repeated_count == detection_count - count_grains(results)


def test_grain_is_taken_from_uncut_and_then_sharpest_view(slide):
    sharp, blurred = segment([slide.photograph(400 + 350j), slide.photograph(520 + 350j, blur=2)])
    assert sharp.repeated_grains
    assert all(grain.is_cut for grain in sharp.repeated_grains)
    assert any(not grain.is_cut for grain in blurred.repeated_grains)


def test_separated_planes_are_one_field_and_not_dust(slide):
    other = slide.photograph(180 + 140j)
    planes = [slide.photograph(650 + 500j, blur=blur) for blur in (2.5, 0.8, 1.5)]
    results = segment([planes[0], other, planes[1], Slide(90, seed=1).photograph(), planes[2]])
    fields = {result.name: result for result in results if not isinstance(result, SkippedFile)}
    assert len(fields["2"].grains) == count_physical_grains(planes)
    assert fields["0"].grains == []
    assert [result.file for result in results if isinstance(result, SkippedFile)] == ["4"]
    assert not any(field.debris for field in fields.values())


@pytest.mark.parametrize("count", [3, 65])
def test_distinct_fields_of_identical_grains_are_not_merged(count):
    photographs = [
        Slide(count, SIZE, seed, is_identical=True).photograph(180 + 140j) for seed in range(6)
    ]
    results = segment(photographs)
    assert [result.overlaps for result in results] == [()] * 6
    assert count_grains(results) == sum(len(item.list_visible_indices()) for item in photographs)


def test_sensor_dust_is_neither_grain_nor_overlap():
    slides = [Slide(20, seed=seed) for seed in range(4)]
    results = segment([slide.photograph(has_dust=True) for slide in slides])
    assert count_grains(results) == sum(count_physical_grains([s.photograph()]) for s in slides)
    for result in results:
        assert [d.debris_reason for d in select_at_point(result.debris, *DUST[:2])] == [
            "sensor dust"
        ]
        assert result.overlaps == ()


def test_sensor_dust_is_found_in_slightly_shifted_photographs(slide):
    centers = [400 + 350j + 11 * index for index in range(4)]
    results = segment([slide.photograph(center, has_dust=True) for center in centers])
    assert [len(select_at_point(result.grains, *DUST[:2])) for result in results] == [0] * 4


def test_grain_at_center_of_rotation_is_not_dust(slide):
    x, y, _ = slide.discs[np.abs(slide.discs[:, :2] - (450, 350)).sum(axis=1).argmin()]
    photographs = [slide.photograph(complex(x, y), angle) for angle in (0, 40, 100)]
    assert count_grains(segment(photographs)) == count_physical_grains(photographs)


def test_large_grain_is_not_dust_after_small_shifts():
    slide = Slide(260)
    small_discs = [(x, y, 9) for x, y, _ in slide.discs if np.hypot(x - 430, y - 350) > 134]
    slide.discs = np.array([*small_discs, (430, 350, 120)])
    slide.image = draw_discs(slide.discs.tolist(), slide.image.size)
    photographs = [slide.photograph(450 + 350j + shift) for shift in (0, 6, 3 + 5j)]
    assert count_grains(segment(photographs)) == count_physical_grains(photographs)


def test_transform_maps_box_onto_earlier_photograph(slide):
    first, second = segment([slide.photograph(), slide.photograph(480 + 350j, angle=90)])
    center_box = [SIZE[0] // 2 - 10, SIZE[1] // 2 - 10, 20, 20]
    assert second.transforms[first.digest].map_box(center_box) == pytest.approx(
        [200, 130, 20, 20], abs=1
    )


def test_previous_field_keeps_its_grains_against_sharper_photograph(slide):
    photographs = [slide.photograph(blur=2), slide.photograph(520 + 380j, angle=30)]
    [stored] = segment(photographs[:1])
    previous = PreviousField(
        name="stored",
        digest=stored.digest,
        size=stored.size,
        read_image=partial(stored.image.reduce, 2),
        grain_boxes=[grain.box for grain in stored.grains],
    )
    resubmitted, added = segment(photographs, [previous])
    assert resubmitted.grains == []
    assert added.overlaps == ("stored",)
    assert count_grains([stored, added]) == count_physical_grains(photographs)


def measure_disc(radius=60, blur=0.01, light=1.0):
    disc = 2 * radius, 2 * radius, radius
    image = simulate_camera(draw_discs([disc], (4 * radius,) * 2), 2 * radius * blur, light)
    return measure_sharpness(image, get_disc_boxes([disc])[0].astype(int))


def test_sharpness_is_independent_of_scale_and_contrast():
    assert measure_disc(radius=180) == pytest.approx(measure_disc(), abs=0.03)
    assert measure_disc(light=0.3) == pytest.approx(measure_disc(), abs=0.03)


def test_focus_notice_needs_many_blurred_grains():
    sharp, blurred = measure_disc(), measure_disc(blur=0.06)
    assert "4 of 10" in format_focus_notice([sharp] * 6 + [blurred] * 4 + [None])
    assert format_focus_notice([sharp] * 20 + [blurred] * 4) is None
    assert format_focus_notice([]) is None


def test_overlap_notice_names_both_photographs():
    assert "b, a" in format_overlap_notice({"b": ["a"], "c": []}, 7)
    assert format_overlap_notice({"c": []}, 0) is None


def test_clump_that_is_split_in_one_photograph_is_not_counted_as_well():
    slide = Slide(150)
    photographs = [slide.photograph(), slide.photograph(480 + 350j)]
    discs = photographs[1].discs
    index = np.abs(discs[:, :2] - (180, 140)).sum(axis=1).argmin()
    x, y, radius = discs[index]
    expected_count = count_physical_grains(photographs)
    halves = [(x + side * radius / 2, y, radius / 2) for side in (-1, 1)]
    photographs[1].discs = np.vstack([np.delete(discs, index, axis=0), halves])
    assert count_grains(segment(photographs)) == expected_count
