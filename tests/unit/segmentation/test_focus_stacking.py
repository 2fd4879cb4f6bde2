"""Grouping of focal planes and of repeated fields."""

import io

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw

from helpers.fields import (
    DISCS,
    WALL_COLOR,
    assert_grains_match,
    draw_discs,
    encode_image,
    list_sources,
    segment_image,
    select_at_point,
    simulate_camera,
)
from pollenlab.io.skipped_files import SkippedFile
from pollenlab.segmentation.pipeline import segment_fields

X = np.linspace(-1, 1, 700)[None]


def draw_focal_planes():
    """Five planes. The first two grains are sharp in plane 1, and the others in plane 3."""
    return [
        Image.fromarray(
            np.minimum(
                simulate_camera(draw_discs(DISCS[:2]), 0.6 + 2 * abs(z - 1), seed=z),
                simulate_camera(draw_discs(DISCS[2:]), 0.6 + 2 * abs(z - 3), seed=z),
            )
        )
        for z in range(5)
    ]


@pytest.mark.parametrize("form", ["directory", "pages", "16-bit channels"])
def test_stack_yields_each_grain_once_at_sharpest_plane(tmp_path, form):
    planes = draw_focal_planes()
    if form == "directory":
        for z, plane in enumerate(planes):
            plane.save(tmp_path / f"IMG_{z + 8}.bmp")
    elif form == "pages":
        planes[0].save(tmp_path / "stack.tif", save_all=True, append_images=planes[1:])
    else:
        deep = np.moveaxis(np.array(planes), 3, 1).astype(np.uint16) * 16
        tifffile.imwrite(tmp_path / "stack.tif", deep, imagej=True, metadata={"axes": "ZCYX"})
    [field] = segment_fields(list_sources(tmp_path))
    assert_grains_match(field, DISCS)
    assert [select_at_point(field.grains, x, y)[0].plane for x, y, _ in DISCS] == [1, 1, 3, 3, 3]
    assert np.asarray(field.grains[0].crop)[..., 1].min() < WALL_COLOR[1] + 15


def test_sparse_fields_with_shared_scale_bar_are_not_grouped(tmp_path):
    images = []
    for number, disc in enumerate([(100, 100, 14), (300, 200, 14), (150, 300, 14)]):
        image = draw_discs([disc])
        ImageDraw.Draw(image).rectangle((400, 480, 680, 490), "black")
        images.append(simulate_camera(image, light=1 - 0.2 * X**2, seed=number))
        images[-1].save(tmp_path / f"z{number}.bmp")
    images[0].save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=images[1:])
    for inputs in (list_sources(tmp_path), [("pages.tif", pages.getvalue())]):
        assert [len(field.grains) for field in segment_fields(inputs)] == [1, 1, 1]


def test_different_grains_at_same_positions_are_not_grouped():
    other = draw_discs(DISCS, wall=(40, 90, 40), body=(150, 190, 110))
    inputs = [
        ("a", encode_image(simulate_camera(draw_discs(DISCS)))),
        ("b", encode_image(simulate_camera(other))),
    ]
    # With five equal outlines, "b" may be skipped as a retake, but it is no focal plane of "a".
    [field] = [result for result in segment_fields(inputs) if getattr(result, "name", "") == "a"]
    assert field.plane_count == 1
    centered = [draw_discs([(350 + shift, 260, 60)]) for shift in (0, 12, -10)]
    inputs = [(str(n), encode_image(simulate_camera(image))) for n, image in enumerate(centered)]
    assert [field.plane_count for field in segment_fields(inputs)] == [1, 1, 1]


def test_repeated_field_and_unreadable_file_are_skipped():
    one, other = simulate_camera(draw_discs(DISCS[:3])), simulate_camera(draw_discs(DISCS[3:]))
    inputs = [("a", encode_image(one)), ("b", encode_image(other)), ("bad", b"II*\0junk")]
    results = list(segment_fields([*inputs, ("a.jpg", encode_image(one, format="JPEG"))]))
    assert [r.name for r in results if not isinstance(r, SkippedFile)] == ["a", "b"]
    assert [r.file for r in results if isinstance(r, SkippedFile)] == ["bad", "a.jpg"]
    [again] = segment_fields([("x", encode_image(one, format="PNG")), ("y", encode_image(one))])
    first = next(result for result in results if not isinstance(result, SkippedFile))
    assert again.digest == first.digest != segment_image(other).digest
