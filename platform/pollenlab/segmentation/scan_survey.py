"""Find the bare glass and the value range of a scan, in one pass at a low resolution."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import BoolArray
from pollenlab.io import IntensityExtent, Region, Scene, ValueRange, ValueRanges
from pollenlab.system import track_progress

CELL_SIZE = 128
"""The side of a cell of `ScanSurvey.has_content`, in full-resolution pixels."""

_REDUCTION = 4  # The smallest grains still span three pixels.
_BLOCK_SIZE = 16 * CELL_SIZE
# The range of values in a cell of bare glass: relative to its brightness, and in grey levels.
_MAX_RELATIVE_CONTRAST = 0.06
_CONTRAST_LIMITS = (4, 12)


@dataclass(frozen=True, eq=False)
class ScanSurvey:
    """What a scan shows at a low resolution.

    Attributes:
        has_content: Whether each cell, by row and column, shows more than bare glass.
        scaling: The conversion to 8 bits that all its tiles share.
        digest: The hash of the reduced values, which no detector or tiling changes.
    """

    has_content: BoolArray
    scaling: ValueRanges
    digest: str

    def count_content_cells(self, region: Region) -> int:
        """Return the number of cells with content that `region` touches."""
        left, top = (side // CELL_SIZE for side in region[:2])
        right, bottom = (math.ceil(side / CELL_SIZE) for side in region[2:])
        return int(self.has_content[top:bottom, left:right].sum())


def survey_scan(scene: Scene, preferred_ranges: Sequence[ValueRange] = ()) -> ScanSurvey:
    """Read all of `scene` at a quarter of its resolution, a block at a time.

    Args:
        scene: The scan.
        preferred_ranges: Value ranges that scale a scan of over 8 bits, where they fit.
    """
    width, height = scene.size
    tops, lefts = range(0, height, _BLOCK_SIZE), range(0, width, _BLOCK_SIZE)
    blocks = list(product(range(scene.plane_count), tops, lefts))
    extremes, hasher = {}, hashlib.sha256()
    for plane, top, left in track_progress(blocks, "Surveying the scan", "blocks"):
        region = left, top, min(left + _BLOCK_SIZE, width), min(top + _BLOCK_SIZE, height)
        values = scene.read_values(region, plane, _REDUCTION)
        hasher.update(values.tobytes())
        extremes[plane, top, left] = _measure_cells(values)
    planes = [
        np.concatenate(
            [np.concatenate([extremes[plane, top, left] for left in lefts], 2) for top in tops], 1
        )
        for plane in range(scene.plane_count)
    ]
    low, high = np.min(planes, axis=0)[0], np.max(planes, axis=0)[1]
    extent = IntensityExtent(low.dtype.name, float(low.min()), float(high.max()))
    scaling = ValueRanges.from_extents([extent], preferred_ranges)
    # The lows and highs are converted together, so that both get the same white level.
    levels = np.asarray(scene.convert_to_image(np.concatenate([low, high]), scaling), int)
    low, high = np.split(levels, 2)
    max_contrast = np.clip(_MAX_RELATIVE_CONTRAST * high, *_CONTRAST_LIMITS)
    return ScanSurvey((high - low > max_contrast).any(axis=2), scaling, hasher.hexdigest()[:32])


def _measure_cells(values: NDArray[Any]) -> NDArray[Any]:
    """Return the lowest and the highest values of each cell: shape (2, rows, columns, channels)."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    rows, columns = (np.arange(0, side, CELL_SIZE // _REDUCTION) for side in values.shape[:2])
    return np.stack(
        [
            extreme.reduceat(extreme.reduceat(values, rows, axis=0), columns, axis=1)
            for extreme in (np.minimum, np.maximum)
        ]
    )
