"""Decide whether the layers of a TIFF series are focal planes or colour channels.

Metadata decides first. The pixels are examined only for three or four layers without axis names.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenlab.io.limits import MAX_PIXELS
from pollenlab.io.tiff_series import TiffSeries

_MIN_EDGE_CORRELATION = 0.8
_MIN_EDGE_STRENGTH_RATIO = 0.5
"""The edge strength of the weakest colour channel, relative to the strongest."""


def is_stack(series: TiffSeries, explicit_axes: str | None) -> bool:
    """Return whether `series` has several planes. `explicit_axes` decides ambiguous cases."""
    page = series.keyframe
    if page.imagedepth > 1 or page.samplesperpixel > 4:
        return True
    if math.prod(series.shape) > page.size:
        is_color = series.shape[:-2] == (3,) and has_color_channels(series)
        return not is_color or "Z" in (explicit_axes or "")
    if page.samplesperpixel < 2 or not series.tiff.is_shaped:
        return False
    # By default, tifffile stores an array of three or four planes as colour samples.
    if axes := explicit_axes or series.tiff.shaped_metadata[0].get("axes"):
        return "Z" in axes
    is_within_limit = page.size <= MAX_PIXELS
    return is_within_limit and page.axes == "SYX" and not _have_common_edges(page.asarray()[:3])


def has_color_channels(series: TiffSeries) -> bool:
    """Return whether the metadata declares the layers of `series` as channels of one plane.

    ImageJ files in greyscale mode often label their focal planes as channels, and are excluded.
    """
    header = series.tiff.imagej_metadata
    return series.axes == "CYX" and (not header or header.get("mode") in ("composite", "color"))


def _have_common_edges(layers: NDArray[Any]) -> bool:
    """Return whether `layers` have the same edges at similar sharpness, as colour channels do."""
    edges = np.diff(layers.astype(np.float32), axis=2).reshape(len(layers), -1)
    norms = np.linalg.norm(edges, axis=1)
    is_correlated = edges @ edges.T >= _MIN_EDGE_CORRELATION * np.outer(norms, norms)
    return bool(is_correlated.all() and norms.min() >= _MIN_EDGE_STRENGTH_RATIO * norms.max())
