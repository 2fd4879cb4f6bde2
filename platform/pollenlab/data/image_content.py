"""Decide from its pixels whether an image is a crop of one grain or a whole field."""

from typing import Literal

import numpy as np
import scipy
from PIL import Image

from pollenlab.array_types import FloatArray, IntArray

ContentKind = Literal["crop", "field"]

MIN_FIELD_SIZE = 480
"""The longer edge of a field, in pixels. No microscope camera has fewer."""

_MAX_CERTAIN_CROP_SIZE = 256
_MAX_SPARSE_COVERAGE = 0.2
_WORKING_SIZE = 128
_MIN_WORKING_SIZE = 16
_BORDER_FRACTION = 0.03  # Crops often have a white border.
# Radii, as fractions of half the image size. The corners are at 1.41.
_CENTER_RADIUS, _INNER_RADIUS, _CORNER_RADIUS = 0.3, 0.6, 1.1


def classify_image_kind(image: Image.Image) -> ContentKind | None:
    """Return the kind of `image` from its content and size, or None if they are inconclusive.

    In a crop, one object fills the centre. A field is mostly background, with small objects.
    """
    pixels = _reduce_image(image)
    if max(image.size) < MIN_FIELD_SIZE:
        is_large = max(image.size) > _MAX_CERTAIN_CROP_SIZE
        return None if is_large and _classify_pixels(pixels) == "field" else "crop"
    hull = find_field_stop(pixels)
    if hull is None:
        return _classify_pixels(pixels)
    # The disc of a field stop resembles one large grain, so a square inside it is classified.
    center, half_size = (hull.max(axis=0) + hull.min(axis=0)) / 2, 0.33 * np.ptp(hull, axis=0)
    (left, top), (right, bottom) = (
        (center - half_size).astype(int),
        (center + half_size).astype(int),
    )
    interior = pixels[top:bottom, left:right]
    if min(interior.shape[:2]) >= _MIN_WORKING_SIZE and _classify_pixels(interior) == "field":
        return "field"
    return None


def classify_content(image: Image.Image) -> ContentKind | None:
    """Return the kind of `image` regardless of its size, or None if its content is inconclusive."""
    return _classify_pixels(_reduce_image(image))


def has_one_central_object(image: Image.Image) -> bool:
    """Return whether `image` is background, apart from one small object at its centre."""
    labels, object_count = _label_image_objects(image)
    if not object_count:
        return False
    areas = np.bincount(labels.ravel())[1:]
    height, width = labels.shape
    is_central = labels[height // 2, width // 2] == areas.argmax() + 1
    # A dense cluster of grains, or the disc of a field stop, is one large object.
    return bool(is_central and 0.9 * areas.sum() < areas.max() < _MAX_SPARSE_COVERAGE * labels.size)


def is_mostly_background(image: Image.Image) -> bool:
    """Return whether `image` has the size of a camera frame, and objects cover little of it."""
    if min(image.size) < MIN_FIELD_SIZE:
        return False
    labels, _ = _label_image_objects(image)
    return bool(np.count_nonzero(labels) < _MAX_SPARSE_COVERAGE * labels.size)


def find_field_stop(pixels: FloatArray) -> FloatArray | None:
    """Return the convex hull (x, y) of the illuminated area, or None if no dark area surrounds it.

    Args:
        pixels: A reduced RGB image, of shape (height, width, 3).
    """
    gray = pixels.mean(axis=2)
    is_bright = gray > 0.4 * np.quantile(gray, 0.9)
    bright_corner_count = is_bright[[0, 0, -1, -1], [0, -1, 0, -1]].sum()
    if bright_corner_count > 2:
        return None
    components, component_count = scipy.ndimage.label(is_bright)
    areas = np.bincount(components.ravel(), minlength=2)
    areas[0] = 0
    if not component_count or areas.max() < 0.2 * gray.size or min(gray.shape) < 8:
        return None
    # Grains may divide the background, so every component that is not tiny is inside the stop.
    points = np.argwhere((areas > 0.02 * areas.max())[components])[:, ::-1] + 0.5
    hull = scipy.spatial.ConvexHull(points, qhull_options="QJ")
    return np.asarray(points[hull.vertices]) if hull.volume < 0.96 * gray.size else None


def _reduce_image(image: Image.Image) -> FloatArray:
    scale = _WORKING_SIZE / max(image.size)
    width, height = (max(_MIN_WORKING_SIZE, round(length * scale)) for length in image.size)
    reduced = image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
    return np.asarray(reduced.convert("RGB"), np.float32)


def _compute_gradients(pixels: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return `pixels` trimmed and smoothed, and its gradients along y and x."""
    border = max(2, round(_BORDER_FRACTION * max(pixels.shape)))
    smoothed = scipy.ndimage.gaussian_filter(pixels[border:-border, border:-border], (0.7, 0.7, 0))
    gradient_y, gradient_x = np.gradient(smoothed, axis=(0, 1))
    return smoothed, gradient_y, gradient_x


def _label_image_objects(image: Image.Image) -> tuple[IntArray, int]:
    _, gradient_y, gradient_x = _compute_gradients(_reduce_image(image))
    return _label_objects(np.sqrt((gradient_y**2 + gradient_x**2).mean(axis=2)))


def _label_objects(magnitudes: FloatArray) -> tuple[IntArray, int]:
    """Label the regions that strong edges enclose."""
    is_edge = magnitudes > max(0.2 * float(np.quantile(magnitudes, 0.98)), 0.4)
    labels, count = scipy.ndimage.label(
        scipy.ndimage.binary_fill_holes(scipy.ndimage.maximum_filter(is_edge, 3))
    )
    return labels, count


def _classify_pixels(pixels: FloatArray) -> ContentKind | None:
    """Classify by the shape of the largest object and the edge directions. Limits are empirical."""
    smoothed, gradient_y, gradient_x = _compute_gradients(pixels)
    magnitudes = np.sqrt((gradient_y**2 + gradient_x**2).mean(axis=2))
    labels, object_count = _label_objects(magnitudes)
    if not object_count:
        return None
    y, x = np.meshgrid(*(np.linspace(-1, 1, size) for size in magnitudes.shape), indexing="ij")
    radii = np.hypot(y, x)

    areas = np.bincount(labels.ravel())[1:]
    largest_mask = labels == areas.argmax() + 1
    extent = max(largest_mask.any(axis=0).mean(), largest_mask.any(axis=1).mean())
    center_coverage = largest_mask[radii < _CENTER_RADIUS].mean()
    area_fraction = areas.max() / areas.sum()

    # The gradients on the wall of one grain are radial. Random directions give a fraction of 0.5.
    angles = np.arctan2(y / magnitudes.shape[1], x / magnitudes.shape[0])[..., None]
    radial_energy = np.square(gradient_y * np.sin(angles) + gradient_x * np.cos(angles)).mean(2)
    is_outer = radii > _INNER_RADIUS
    radial_fraction = radial_energy[is_outer].sum() / (np.square(magnitudes[is_outer]).sum() + 1e-6)
    corner_edges = magnitudes[radii > _CORNER_RADIUS].mean()
    corner_ratio = corner_edges / (magnitudes[radii < 0.9].mean() + 1e-6)

    is_dominant = extent > 0.35 and center_coverage > 0.6 and area_fraction > 0.7
    if is_dominant and (corner_ratio < 0.3 or radial_fraction > 0.6):
        return "crop"
    is_sparse = center_coverage < 0.5 and (extent < 0.4 or area_fraction < 0.4)
    is_isotropic = 0.42 < radial_fraction < 0.56 and corner_ratio > 0.4
    if is_sparse or (is_isotropic and _has_central_background(smoothed, radii)):
        return "field"
    return None


def _has_central_background(pixels: FloatArray, radii: FloatArray) -> bool:
    """Return whether the background colour is also visible in the centre, between many objects."""
    gray = pixels.mean(axis=2)
    background = np.median(pixels[(gray >= np.median(gray)) & (radii > 0.9)], axis=0)
    distances = np.abs(pixels - background).mean(axis=2)
    high_distance = np.quantile(distances, 0.9)
    background_fraction = (distances < 0.25 * high_distance)[radii < _INNER_RADIUS].mean()
    labels, _ = scipy.ndimage.label(distances > 0.6 * high_distance)
    outer_object_count = np.count_nonzero(np.bincount(labels[radii > 0.8])[1:] > 2)
    return bool(background_fraction > 0.15 and outer_object_count >= 8 and distances.std() > 6)
