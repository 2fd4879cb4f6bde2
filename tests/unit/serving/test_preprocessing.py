"""Cropping to the grain, and the network inputs that are made from the crop."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from PIL import Image, ImageDraw, ImageOps

from helpers.factories import create_image
from pollenlab.evaluation.perturbation import perturb_image
from pollenlab.serving.preprocessing.grain_crop import crop_to_grain
from pollenlab.serving.preprocessing.image import BrightFieldPreprocessor, ImagePreprocessor


def draw_ellipse(size, box):
    image = Image.new("RGB", size, (200, 200, 210))
    ImageDraw.Draw(image).ellipse(box, fill=(120, 60, 130))
    return image


@pytest.mark.parametrize("margin", [8, 40, 100])
def test_crop_size_is_independent_of_margin(margin):
    image = draw_ellipse(
        (120 + 2 * margin, 90 + 2 * margin), (margin, margin, margin + 120, margin + 90)
    )
    ImageDraw.Draw(image).circle((3, 3), 2, fill="black")
    assert crop_to_grain(image).size == pytest.approx((130, 100), rel=0.12)


def test_crop_excludes_drawn_border():
    bordered = ImageOps.expand(draw_ellipse((130, 130), (2, 2, 128, 128)), 2, "white")
    assert np.asarray(crop_to_grain(bordered)).max() <= 210


@given(st.integers(8, 700), st.integers(8, 700), st.booleans())
def test_any_image_gives_finite_input(width, height, is_blank):
    image = Image.new("RGB", (width, height)) if is_blank else create_image(width, (width, height))
    for variant in (image, perturb_image(image, "1f")):
        pixels = ImagePreprocessor("grey", 28).transform(crop_to_grain(variant))
        assert pixels.shape == (28, 28, 3)
        assert np.isfinite(pixels).all()


def test_perturbation_treats_a_dark_field_grain_as_its_bright_field_negative():
    bright = ImageOps.expand(create_image(0).convert("L"), 10, 250)
    expected, actual = (perturb_image(image, "aa") for image in (bright, ImageOps.invert(bright)))
    assert np.abs(np.asarray(actual, float) - expected).mean() < 2


def test_perturbation_is_seeded_by_grain_id():
    first, repeated, other = (
        perturb_image(create_image(0), grain_id) for grain_id in ("aa", "aa", "ab")
    )
    assert first == repeated
    assert first != other


@pytest.mark.parametrize("background", [90, 220])
def test_dark_field_image_gives_the_input_of_its_bright_field_negative(background):
    pixels = np.full((56, 56), background, np.uint8)
    pixels[14:42, 20:36] = background - 60
    dark_field = Image.fromarray(background - pixels)
    expected = ImagePreprocessor("grey", 28).transform(Image.fromarray(pixels))
    preprocessor = BrightFieldPreprocessor("grey", 28)
    np.testing.assert_allclose(preprocessor.transform(dark_field), expected, atol=0.01)
    np.testing.assert_array_equal(preprocessor.transform(Image.fromarray(pixels)), expected)
