"""Decide whether a TIFF series is only a preview of another series in the same file."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from pollenlab.io.limits import check_voxel_count

if TYPE_CHECKING:
    from pollenlab.io.tiff_series import TiffSeries

PREVIEW_NAMES = ("thumbnail", "label", "macro", "overview", "preview")
_MAX_THUMBNAIL_SIZE = 256
_MAX_THUMBNAIL_SCALE = 1 / 4
_ASPECT_RATIO_TOLERANCE = 0.05
_MIN_GRADIENT_CORRELATION = 0.9
_COMPARISON_SIZE = (24, 24)


def is_preview(series: TiffSeries, largest: TiffSeries) -> bool:
    """Return whether `series` is tagged as a preview, is a thumbnail, or is `largest` reduced."""
    if series.size == largest.size:
        return False
    name = series.source.name.lower() if series.source is not None else ""
    if series.keyframe.is_reduced or name.removesuffix(" image") in PREVIEW_NAMES:
        return True
    max_thumbnail_size = min(_MAX_THUMBNAIL_SIZE, _MAX_THUMBNAIL_SCALE * max(largest.size))
    if not series.tiff.is_ome and max(series.size) <= max_thumbnail_size:
        return True
    aspect_ratios = np.divide(*series.size), np.divide(*largest.size)
    if not math.isclose(*aspect_ratios, rel_tol=_ASPECT_RATIO_TOLERANCE):
        return False
    first, second = _compute_gradients(series), _compute_gradients(largest)
    norm_product = np.linalg.norm(first) * np.linalg.norm(second)
    return bool(first @ second > _MIN_GRADIENT_CORRELATION * norm_product)


def _compute_gradients(series: TiffSeries) -> Any:
    """Return the gradients of the first page at a low resolution, as a vector."""
    check_voxel_count(series.keyframe.shape)
    other_axes = tuple(index for index, axis in enumerate(series.keyframe.axes) if axis not in "YX")
    gray = Image.fromarray(series.pages[0].asarray().mean(axis=other_axes, dtype=np.float32))
    reduced = gray.resize(_COMPARISON_SIZE, Image.Resampling.BILINEAR)
    return np.ravel(np.gradient(np.asarray(reduced)))
