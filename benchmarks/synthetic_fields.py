"""Simulated fields of real grains, written without the detector and sharing no code with it."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

PASTES = ("ellipse", "rectangle", "as photographed")
"""A feathered ellipse or the rectangle, matched to the illumination, or an unchanged ellipse."""


@dataclass(frozen=True)
class PlacedGrain:
    taxon: str
    crop: Image.Image
    """The true crop, at the size at which it was pasted."""
    box: tuple[int, int, int, int]
    """x, y, w and h of the crop, with its margin. It may reach beyond the field."""


def simulate_field(
    grains, rng, paste="ellipse", sizes=None, size=(2560, 1920), cut=False, stop=False
):
    """Return the JPEG of a field with debris, and the grains whose centres are in it.

    Args:
        grains: Pairs of a taxon and an image file.
        rng: The NumPy random generator.
        paste: One of `PASTES`.
        sizes: The range of the crops' longer edge in pixels, or None to keep it, up to 600.
        size: The field's width and height in pixels.
        cut: Whether grains may cross the field's edge.
        stop: Whether to draw a circular field stop.
    """
    width, height = size
    illumination = rng.uniform(185, 240) * rng.uniform(0.9, 1.05, 3)
    canvas = np.ones((height, width, 3), np.float32)
    placed_grains, discs = [], []
    crops = [(taxon, _load_resized_crop(path, sizes, rng)) for taxon, path in grains]
    for taxon, crop in sorted(crops, key=lambda pair: -pair[1].width):
        if (center := _find_free_position(crop.size, discs, size, cut, stop, rng)) is None:
            continue
        x, y = round(center[0] - crop.width / 2), round(center[1] - crop.height / 2)
        _multiply_sprite(canvas, _compute_transmittance(crop, paste, illumination), x, y)
        discs.append((*center, *crop.size))
        if 0 <= center[0] < width and 0 <= center[1] < height:
            placed_grains.append(PlacedGrain(taxon, crop, (x, y, *crop.size)))
    median_width = np.median([crop.width for _, crop in crops])
    for draw, count in (
        (_draw_speck, 40),
        (_draw_fiber, 2),
        (_draw_bubble, 2),
        (_draw_shard, 2),
        (_draw_cloud, 2),
    ):
        for _ in range(count):
            sprite = draw(median_width, rng)
            if center := _find_free_position(
                sprite.shape[1::-1], discs, size, False, stop, rng, contact_probability=0
            ):
                _multiply_sprite(
                    canvas, sprite, *(np.array(center) - sprite.shape[0] / 2).astype(int)
                )
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    slope, (cx, cy) = rng.uniform(-0.08, 0.08, 2), rng.uniform(-0.3, 0.3, 2)
    shading = (
        1 + slope[0] * x + slope[1] * y - rng.uniform(0, 0.12) * ((x - cx) ** 2 + (y - cy) ** 2)
    )
    if stop:
        shading = shading * np.clip((0.99 - np.hypot(x * width / height, y)) * 60, 0.04, 1)
    canvas *= shading.astype(np.float32)[..., None] * illumination.astype(np.float32)
    canvas += rng.standard_normal((height, width, 1), np.float32) * rng.uniform(1, 4)
    field = Image.fromarray(np.clip(canvas, 0, 255).astype(np.uint8))
    if not stop and rng.random() < 0.5:
        _draw_scale_bar(field, rng)
    stream = io.BytesIO()
    field.save(stream, "JPEG", quality=92)
    return stream.getvalue(), placed_grains


def _load_resized_crop(path, sizes, rng):
    image = Image.open(path).convert("RGB")
    length_px = np.exp(rng.uniform(*np.log(sizes))) if sizes else min(600, max(image.size))
    return image.resize([round(s * length_px / max(image.size)) for s in image.size], Image.LANCZOS)


def _find_free_position(shape, discs, size, cut, stop, rng, contact_probability=0.3):
    """Return a random centre without overlap, or None. Grains fill 85% of a crop."""
    half_size, others = np.array(shape) / 2, np.reshape(discs, (-1, 4))

    def compute_radius(half_extents, direction):
        return 0.85 / np.linalg.norm(direction / half_extents, axis=-1)

    for _ in range(200):
        center = (
            rng.uniform(-half_size, size + half_size)
            if cut
            else rng.uniform(half_size, size - half_size)
        )
        if discs and rng.random() < contact_probability:
            other, angle = others[rng.integers(len(others))], rng.uniform(0, 2 * np.pi)
            direction = np.array([np.cos(angle), np.sin(angle)])
            center = other[:2] + direction * (
                compute_radius(half_size, direction) + compute_radius(other[2:] / 2, direction)
            )
        if not cut and ((center < half_size) | (center > size - half_size)).any():
            continue
        if stop and np.linalg.norm(center - np.divide(size, 2)) + half_size.max() > 0.48 * size[1]:
            continue
        offsets = others[:, :2] - center
        distances = np.linalg.norm(offsets, axis=1)
        directions = offsets / distances[:, None]
        if (
            distances
            >= 0.999
            * (
                compute_radius(half_size, directions)
                + compute_radius(others[:, 2:] / 2, directions)
            )
        ).all():
            return tuple(center)
    return None


def _compute_transmittance(crop, paste, illumination):
    pixels = np.asarray(crop, np.float32)
    y, x = np.ogrid[-1 : 1 : crop.height * 1j, -1 : 1 : crop.width * 1j]
    square = np.maximum(abs(x), abs(y))
    crop_background = np.median(pixels[(np.hypot(x, y) > 1.05) & (square < 0.95)], axis=0)
    # The outermost pixels are left out, because many crops have a white border.
    alpha = np.clip((0.98 - square) / 0.05, 0, 1)
    if paste != "rectangle":
        alpha = alpha * np.clip((1.04 - np.hypot(x, y)) / 0.1, 0, 1)
    ratio = pixels / (illumination if paste == "as photographed" else crop_background)
    return 1 + (ratio - 1) * alpha[..., None]


def _multiply_sprite(canvas, sprite, x, y):
    region = canvas[
        max(0, y) : max(0, y + sprite.shape[0]), max(0, x) : max(0, x + sprite.shape[1])
    ]
    region *= sprite[max(0, -y) :, max(0, -x) :][: region.shape[0], : region.shape[1]]


def _render_sprite(length_px, draw_mask, blur_radius, color):
    mask = Image.new("L", (length_px, length_px))
    draw_mask(ImageDraw.Draw(mask))
    alpha = np.asarray(mask.filter(ImageFilter.GaussianBlur(blur_radius)))[..., None] / 255
    return 1 - alpha * (1 - color)


def _sample_debris_color(rng, low, high):
    return rng.uniform(low, high) * np.array([1, rng.uniform(0.8, 1), rng.uniform(0.6, 1)])


def _sample_polygon(length_px, vertex_count, min_radius, rng):
    angles = (
        (np.arange(vertex_count) + rng.uniform(-0.4, 0.4, vertex_count)) * 2 * np.pi / vertex_count
    )
    radii = rng.uniform(min_radius, 1, vertex_count) * length_px * 0.4
    return (length_px / 2 + np.c_[radii * np.cos(angles), radii * np.sin(angles)]).ravel().tolist()


def _draw_speck(median_width, rng):
    length_px = round(4 + median_width * rng.uniform(0.02, 0.17))
    points = _sample_polygon(length_px, 9, 0.7, rng)
    return _render_sprite(
        length_px, lambda d: d.polygon(points, 255), 0.8, _sample_debris_color(rng, 0.2, 0.8)
    )


def _draw_shard(median_width, rng):
    length_px = round(median_width * rng.uniform(0.4, 1))
    points = _sample_polygon(length_px, rng.integers(4, 10), 0.35, rng)
    return _render_sprite(
        length_px, lambda d: d.polygon(points, 255), 1, _sample_debris_color(rng, 0.1, 0.6)
    )


def _draw_cloud(median_width, rng):
    length_px = round(median_width * rng.uniform(0.8, 1.6))
    points = (np.array(_sample_polygon(length_px, 12, 0.3, rng)) * 0.7 + length_px * 0.15).tolist()
    return _render_sprite(
        length_px,
        lambda d: d.polygon(points, 255),
        length_px / 14,
        _sample_debris_color(rng, 0.8, 0.95),
    )


def _draw_fiber(median_width, rng):
    length_px = round(median_width * rng.uniform(1, 2.5))
    angles = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.1, 20))
    path = np.cumsum(np.c_[np.cos(angles), np.sin(angles)], axis=0) * length_px / 23
    points = (path - (path.max(axis=0) + path.min(axis=0)) / 2 + length_px / 2).ravel().tolist()
    thickness = max(2, round(median_width * rng.uniform(0.02, 0.07)))
    return _render_sprite(
        length_px,
        lambda d: d.line(points, 255, thickness, "curve"),
        1,
        _sample_debris_color(rng, 0.3, 0.8),
    )


def _draw_bubble(median_width, rng):
    radius = median_width * rng.uniform(0.2, 0.6)
    length_px, ring_width = round(2 * radius + 12), max(2, round(radius * rng.uniform(0.1, 0.5)))
    color = np.full(3, rng.uniform(0.1, 0.4))
    return _render_sprite(
        length_px,
        lambda d: d.circle((length_px / 2, length_px / 2), radius, None, 255, ring_width),
        1.5,
        color,
    )


def _draw_scale_bar(field, rng):
    draw, length = ImageDraw.Draw(field), rng.uniform(0.07, 0.2) * field.width
    right, y = 0.97 * field.width, 0.97 * field.height
    color_name = str(rng.choice(["black", "white", "red"]))
    draw.rectangle((right - length, y, right, y + rng.integers(5, 16)), color_name)
    draw.text(
        (right - length / 2, y - 10),
        "100 um",
        color_name,
        anchor="ms",
        font_size=rng.integers(28, 60),
    )
