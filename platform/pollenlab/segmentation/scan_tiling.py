"""Divide a scan into tiles whose size, margin and search resolution suit its grains."""

import math
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.errors import UnreadableImageError
from pollenlab.io import Region, Scene
from pollenlab.segmentation.boxes import compute_sizes
from pollenlab.segmentation.grain_detector import GrainDetector
from pollenlab.segmentation.scan_survey import ScanSurvey

_SAMPLE_TILE_SIZE = 1344
_MIN_SAMPLE_TILE_COUNT, _MAX_SAMPLE_TILE_COUNT = 4, 12
_MIN_SAMPLE_GRAIN_COUNT = 40
_GOLDEN_RATIO = (1 + 5**0.5) / 2

# The least size, in pixels, that nine tenths of the grains need for each `finest_factor`. The
# levels that it omits have little weight for such grains, and a taxon of a quarter of that size
# is still found.
_MIN_GRAIN_SIZES = {4: 200, 2: 100, 1: 0}
# A margin holds the outer half of a grain that is five times the median, or the largest sampled.
_MEDIAN_SIZES_PER_MARGIN, _MAX_SIZES_PER_MARGIN = 2.5, 0.7
_MARGIN_LIMITS = (128, 1024)
_MARGINS_PER_TILE = 8
_TILE_SIZE_LIMITS = (2000, 4096)


@dataclass(frozen=True)
class ScanTiling:
    """How all tiles of one scan are searched.

    Attributes:
        tile_size: The greatest width and height of a tile, in pixels. Tiles do not overlap.
        margin: The width of the surroundings that are searched with a tile, in pixels.
        finest_factor: The argument of `GrainDetector.detect`.
    """

    tile_size: int = _TILE_SIZE_LIMITS[0]
    margin: int = 2 * _MARGIN_LIMITS[0]
    finest_factor: int = 1

    def add_margin(self, tile: Region, scan_size: tuple[int, int]) -> Region:
        """Return `tile` with its margin, within the scan."""
        left, top = (max(side - self.margin, 0) for side in tile[:2])
        right, bottom = np.minimum(np.add(tile[2:], self.margin), scan_size).tolist()
        return left, top, right, bottom


def list_tiles(scan_size: tuple[int, int], max_tile_size: int, survey: ScanSurvey) -> list[Region]:
    """Divide a scan into equal tiles, and return those that are not bare glass, row by row."""
    columns, rows = (
        pairwise(np.linspace(0, side, math.ceil(side / max_tile_size) + 1, dtype=int).tolist())
        for side in scan_size
    )
    tiles = [(left, top, right, bottom) for (top, bottom), (left, right) in product(rows, columns)]
    return [tile for tile in tiles if survey.count_content_cells(tile)]


def choose_tiling(sizes: FloatArray) -> ScanTiling:
    """Return the tiling for grains of `sizes` pixels, or the finest if there is none."""
    if not len(sizes):
        return ScanTiling()
    widths = _MEDIAN_SIZES_PER_MARGIN * np.median(sizes), _MAX_SIZES_PER_MARGIN * sizes.max()
    margin = int(np.clip(max(widths), *_MARGIN_LIMITS))
    small_size = np.quantile(sizes, 0.1)
    return ScanTiling(
        tile_size=int(np.clip(_MARGINS_PER_TILE * margin, *_TILE_SIZE_LIMITS)),
        margin=margin,
        finest_factor=max(f for f, min_size in _MIN_GRAIN_SIZES.items() if small_size >= min_size),
    )


def sample_grain_sizes(scene: Scene, survey: ScanSurvey, detector: GrainDetector) -> FloatArray:
    """Return the sizes, in pixels, of the grains in a few regions that are spread over `scene`."""
    tiles = list_tiles(scene.size, _SAMPLE_TILE_SIZE, survey)
    # Every prefix of this order is spread evenly over the scan.
    order = np.argsort((np.arange(len(tiles)) * _GOLDEN_RATIO + 0.5) % 1)
    sizes: list[float] = []
    for tile_count, index in enumerate(order[:_MAX_SAMPLE_TILE_COUNT], start=1):
        try:
            image = scene.read_image(tiles[index], scene.plane_count // 2, survey.scaling)
        except UnreadableImageError:
            continue  # It is reported when its tile is searched.
        objects = detector.detect(image, finest_factor=1)
        is_grain = objects.scores >= detector.settings.grain_threshold
        sizes += compute_sizes(objects.boxes[is_grain]).tolist()
        if tile_count >= _MIN_SAMPLE_TILE_COUNT and len(sizes) >= _MIN_SAMPLE_GRAIN_COUNT:
            break
    return np.array(sizes)
