"""Simulated fields for the tests of the detector and of `segment`."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from pollenlab.io.discovery import find_images
from pollenlab.segmentation.pipeline import segment_fields

SLIDE_COLOR, WALL_COLOR, BODY_COLOR = (225, 222, 215), (110, 40, 90), (200, 130, 180)
DISCS = [(120, 110, 40), (330, 150, 55), (560, 120, 30), (200, 370, 60), (520, 380, 45)]


def draw_discs(discs=(), size=(700, 520), wall=WALL_COLOR, body=BODY_COLOR):
    """Return a slide with discs (x, y, radius) that have a wall and three pores."""
    image = Image.new("RGB", size, SLIDE_COLOR)
    draw = ImageDraw.Draw(image)
    for x, y, radius in discs:
        draw.circle((x, y), radius, body, wall, max(2, round(radius / 9)))
        for angle in (0.3, 2.4, 4.5):
            center = x + radius / 2 * np.cos(angle), y + radius / 2 * np.sin(angle)
            draw.circle(center, radius / 7, wall)
    return image


def simulate_camera(image, blur=0.8, light=1.0, seed=0):
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(blur))) * np.atleast_3d(light)
    noise = np.random.default_rng(seed).normal(0, 2, (*pixels.shape[:2], 1))
    return Image.fromarray(np.clip(pixels + noise, 0, 255).astype(np.uint8))


def encode_image(image, **options):
    stream = io.BytesIO()
    image.save(stream, **({"format": "BMP"} | options))
    return stream.getvalue()


def list_sources(*paths):
    return [(str(path), path) for path in find_images(paths)[0]]


def segment_image(image, um_per_px=None):
    [field] = segment_fields([("field", encode_image(image))], um_per_px)
    return field


def select_at_point(detections, x, y):
    return [d for d in detections if d.x <= x < d.x + d.w and d.y <= y < d.y + d.h]


def get_disc_boxes(discs):
    return np.array([(x - r, y - r, x + r, y + r) for x, y, r in discs], float).reshape(-1, 4)


def assert_grains_match(field, discs):
    assert len(field.grains) == len(discs)
    for box, (_, _, radius) in zip(get_disc_boxes(discs), discs, strict=True):
        errors = [np.abs(box - grain.corners).max() for grain in field.grains]
        assert min(errors) <= 4 + 0.25 * radius
