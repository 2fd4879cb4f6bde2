"""Find pollen grains of any taxon with a trained network, at every level of an image pyramid."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image, ImageOps
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pollenlab.errors import PollenlabError
from pollenlab.segmentation.boxes import compute_extents, compute_sizes
from pollenlab.segmentation.decoding import (
    STRIDE,
    DetectedBoxes,
    decode_outputs,
    fuse_levels,
    rotate_outputs,
)
from pollenlab.serving import OpenVinoNetwork

PRETRAINED_DIRECTORY = Path(__file__).with_name("pretrained")
GRAPH_FILE_NAME = "detector.xml"
SETTINGS_FILE_NAME = "detector.json"

# The following sizes are in pixels of a pyramid level.
_ALIGNMENT = 32
_TILE_SIZE = 1344
_TILE_OVERLAP = 128
_MIN_LEVEL_SIZE = 56

_MAX_FACTOR = 32
_MAX_FULL_RESOLUTION_PIXELS, _MAX_ENLARGED_PIXELS = 1_500_000, 500_000
# These are in pixels of the image.
_MIN_HALVED_GRAIN_SIZE, _MAX_ENLARGED_GRAIN_SIZE = 28, 48


class DetectorSettings(BaseModel):
    """The thresholds that are stored with a detector's graph.

    Attributes:
        grain_threshold: The lowest score of a grain.
        debris_threshold: The lowest score of an object that is listed for review as debris.
    """

    model_config = ConfigDict(frozen=True)

    grain_threshold: float = Field(default=0.5, gt=0, lt=1)
    debris_threshold: float = Field(default=0.1, gt=0, lt=1)


class GrainDetector:
    """A class-agnostic grain detector that runs on OpenVINO. Threads may share it.

    Attributes:
        directory: The directory of its graph and settings.
        settings: Its thresholds.
    """

    def __init__(self, directory: Path, settings: DetectorSettings) -> None:
        self.directory = directory
        self.settings = settings
        self._network = OpenVinoNetwork(directory / GRAPH_FILE_NAME)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Open the detector in `directory`. Its graph is compiled on first use.

        Raises:
            PollenlabError: If the settings file is missing or invalid.
        """
        settings_file = directory / SETTINGS_FILE_NAME
        try:
            return cls(directory, DetectorSettings.model_validate_json(settings_file.read_bytes()))
        except (OSError, ValidationError) as error:
            raise PollenlabError(
                f"{directory} is not a detector: {SETTINGS_FILE_NAME} is missing or invalid.",
                parameter="detector",
            ) from error

    def detect(self, image: Image.Image, finest_factor: int | None = None) -> DetectedBoxes:
        """Return every object with a score of at least 0.05, in descending score order.

        Beyond the image and its reductions, memory use does not depend on the image size.

        Args:
            image: A field, or a region of a scan.
            finest_factor: The reduction of the finest pyramid level, a power of two. It finds
                grains from about 12 times as many pixels. By default it is 1 for an image of up
                to 1.5 megapixels and otherwise 2, and small grains add one finer level. Give it
                for the regions of a scan, so that all are searched alike.
        """
        is_large = image.width * image.height > _MAX_FULL_RESOLUTION_PIXELS
        first_factor = finest_factor or (2 if is_large else 1)
        # Averaging the finest level too would nearly double the time.
        levels = {
            float(factor): self._search_level(level, factor, is_averaged=factor > first_factor)
            for factor, level in _build_pyramid(image, first_factor)
        }
        objects = fuse_levels(levels)
        if finest_factor is None and self._needs_finer_level(objects, image, is_large):
            level = image if is_large else ImageOps.scale(image, 2)
            levels[first_factor / 2] = self._search_level(level, first_factor / 2)
            objects = fuse_levels(levels)
        objects = replace(objects, boxes=np.clip(objects.boxes, 0, image.size * 2))
        return objects.select((compute_extents(objects.boxes) >= 1).all(axis=1))

    def detect_grains(self, image: Image.Image) -> DetectedBoxes:
        """Return the objects that reach `grain_threshold`, wherever their centres lie."""
        objects = self.detect(image)
        return objects.select(objects.scores >= self.settings.grain_threshold)

    def _needs_finer_level(
        self, objects: DetectedBoxes, image: Image.Image, is_large: bool
    ) -> bool:
        """Return whether the grains are small enough to search at twice the resolution too."""
        sizes = compute_sizes(objects.boxes[objects.scores >= self.settings.grain_threshold])
        if not len(sizes):
            return is_large
        if is_large:
            return bool(np.quantile(sizes, 0.1) < _MIN_HALVED_GRAIN_SIZE)
        is_small = image.width * image.height <= _MAX_ENLARGED_PIXELS
        return is_small and bool(np.median(sizes) < _MAX_ENLARGED_GRAIN_SIZE)

    def _search_level(
        self, level: Image.Image, factor: float, *, is_averaged: bool = False
    ) -> DetectedBoxes:
        """Return the candidates in `level`, if `is_averaged` from two opposite orientations."""
        parts = []
        for top, left in product(*(range(0, side, _TILE_SIZE) for side in level.size[::-1])):
            start = np.maximum((left - _TILE_OVERLAP, top - _TILE_OVERLAP), 0)
            stop = np.minimum(np.add((left, top), _TILE_SIZE + _TILE_OVERLAP), level.size)
            # The crop is black beyond the image, which the network knows as a field stop.
            stop += -stop % _ALIGNMENT
            tile = level.crop((*start.tolist(), *stop.tolist()))
            pixels = np.asarray(tile.convert("RGB"))
            [outputs] = self._network([pixels.astype(np.float32)])
            if is_averaged:
                [rotated_outputs] = self._network([pixels[::-1, ::-1].astype(np.float32, "C")])
                outputs = (outputs + rotate_outputs(rotated_outputs)) / 2
            column, row = ((left, top) - start) // STRIDE
            core = outputs[row : row + _TILE_SIZE // STRIDE, column : column + _TILE_SIZE // STRIDE]
            parts.append(decode_outputs(core, (left, top), factor))
        return DetectedBoxes.concatenate(parts)


@functools.cache
def load_pretrained_detector() -> GrainDetector:
    """Return the detector that ships with the package."""
    return GrainDetector.load(PRETRAINED_DIRECTORY)


def _build_pyramid(image: Image.Image, factor: int) -> Iterator[tuple[int, Image.Image]]:
    level = image.reduce(factor) if factor > 1 else image
    yield factor, level
    while factor < _MAX_FACTOR and min(level.size) >= 2 * _MIN_LEVEL_SIZE:
        factor, level = 2 * factor, level.reduce(2)
        yield factor, level
