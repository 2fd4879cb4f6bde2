"""Crop annotated grains from their field, and cache the crops so that it is decoded only once."""

import threading
import uuid
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from pollenlab.data.annotations.types import AnnotationBox
from pollenlab.errors import UnreadableImageError
from pollenlab.io import MIN_IMAGE_SIZE

_MARGIN_FRACTION = 0.08
"""Of the longer edge. Preprocessing could not locate the grain's wall in a tight crop."""
_CACHE_DIRECTORY_LOCK = threading.Lock()


def crop_box(field: Image.Image, box: AnnotationBox) -> Image.Image:
    """Return the region `box` of `field`, with a margin.

    Raises:
        UnreadableImageError: The box was drawn on an image with another aspect ratio, or its
            intersection with the field is smaller than `MIN_IMAGE_SIZE`.
    """
    if not box.matches_aspect_ratio(field.size):
        raise UnreadableImageError("its boxes were drawn on an image with another aspect ratio")
    left, top, right, bottom = box.get_corners(field.size)
    width, height = right - left, bottom - top
    if min(width, height) < MIN_IMAGE_SIZE:
        raise UnreadableImageError(
            f"under {MIN_IMAGE_SIZE} pixels of its box at {box.x:g}, {box.y:g} lie inside it"
        )
    margin = _MARGIN_FRACTION * max(width, height)
    padded = AnnotationBox(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
    return field.crop(padded.get_corners(field.size))


def cache_crop(crop: Image.Image, digest: str) -> Path:
    """Write `crop` to a file named after `digest`, which is deleted when the process exits.

    Training reads grains in random order, and would otherwise decode a field for each of them.
    """
    with _CACHE_DIRECTORY_LOCK:
        directory = Path(_get_cache_directory().name)
    directory.mkdir(exist_ok=True)
    staging_path = directory / uuid.uuid4().hex
    crop.save(staging_path, "BMP")
    return staging_path.replace(directory / f"{digest}.bmp")


@cache
def _get_cache_directory() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="pollenlab-crops-", ignore_cleanup_errors=True)
