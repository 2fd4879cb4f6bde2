"""Size limits of files, images and stacks."""

import math
from collections.abc import Sequence
from pathlib import Path

from pollenlab.errors import PollenlabError, UnreadableImageError

MAX_PIXELS = 80_000_000
MAX_VOXELS = 300_000_000
MAX_PLAIN_SCAN_PIXELS = 175_000_000
"""For a scan in a format without tiles, such as PNG. Pillow refuses images of over 179 million."""
MAX_DECODED_BYTES = 600_000_000
"""For the part of a scan that must be decoded in one piece."""
MIN_IMAGE_SIZE = 8
"""The minimum width and height, in pixels."""
PIXEL_LIMIT_MESSAGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def check_file_size(path: Path, max_bytes: int) -> None:
    """Raise `PollenlabError` if the file at `path` is larger than `max_bytes`."""
    if path.stat().st_size > max_bytes:
        raise PollenlabError(
            f"{path} is over the limit of {max_bytes // 10**6} MB for this type of file."
        )


def check_image_size(width: int, height: int) -> None:
    """Raise `UnreadableImageError` if an image of `width` by `height` is too large or too small."""
    if width * height > MAX_PIXELS:
        raise UnreadableImageError(PIXEL_LIMIT_MESSAGE)
    if min(width, height) < MIN_IMAGE_SIZE:
        raise UnreadableImageError(
            f"only {width} x {height} pixels; the minimum is {MIN_IMAGE_SIZE} x {MIN_IMAGE_SIZE}"
        )


def check_voxel_count(shape: Sequence[int]) -> None:
    """Raise `UnreadableImageError` if an array of `shape` has more than `MAX_VOXELS` elements."""
    if math.prod(shape) > MAX_VOXELS:
        raise UnreadableImageError(f"larger than the limit of {MAX_VOXELS // 10**6} million voxels")
