"""Decode grain images once, to a file that later runs and the trials of a search share."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from PIL import Image

from pollenlab.array_types import IntArray, PixelArray
from pollenlab.data import Grain
from pollenlab.serving import ImagePreprocessor, LetterboxPreprocessor, compute_crc32
from pollenlab.system import map_batches, stage_file

# Increment when a change to cropping or preprocessing alters the decoded pixels.
_REVISION = 1
_DIRECTORY_NAME = "decoded-images"
# Only this many files are kept, the most recently used, since one can take gigabytes.
_MAX_FILE_COUNT = 3

type Preprocessor = ImagePreprocessor | LetterboxPreprocessor


@dataclass(frozen=True)
class DecodedImages:
    """Grain images at the network's input size.

    Attributes:
        pixels: Shape (grain, y, x, 1 or 3).
        grain_sizes: Each grain's width and height before it was padded or resized.
    """

    pixels: PixelArray
    grain_sizes: IntArray


def convert_to_pixels(grain: Image.Image, preprocessor: Preprocessor) -> PixelArray:
    """Pad or resize a prepared `grain` to uint8 pixels of shape (size, size, 1 or 3)."""
    if isinstance(preprocessor, LetterboxPreprocessor):
        return np.asarray(preprocessor.pad_grain(grain))
    return np.asarray(preprocessor.resize_grain(grain).round().clip(0, 255), np.uint8)


def load_decoded_images(
    grains: Sequence[Grain], preprocessor: Preprocessor, cache_directory: Path
) -> DecodedImages:
    """Map the decoded `grains` into memory. A missing or damaged file is written first.

    Of several concurrent processes, one decodes and the others wait.
    """
    directory = cache_directory / _DIRECTORY_NAME
    directory.mkdir(parents=True, exist_ok=True)
    identity = repr((_REVISION, preprocessor, [grain.id for grain in grains]))
    path = directory / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.bin"
    checksum_path = path.with_suffix(".crc")
    shape = (preprocessor.size, preprocessor.size, 1 if preprocessor.kind == "grey" else 3)
    record_type = np.dtype([("grain_size", np.int32, 2), ("pixels", np.uint8, shape)])
    with FileLock(directory / "decoding.lock"):
        is_cached = path.exists() and checksum_path.exists()
        if is_cached and checksum_path.read_bytes() == b"%d" % compute_crc32(path):
            checksum_path.touch()
        else:
            _write_records(path, grains, preprocessor, record_type)
            checksum_path.write_bytes(b"%d" % compute_crc32(path))
        records = np.memmap(path, record_type, "r")
        _delete_old_files(directory)
    return DecodedImages(records["pixels"], np.array(records["grain_size"]))


def _write_records(
    path: Path, grains: Sequence[Grain], preprocessor: Preprocessor, record_type: np.dtype[Any]
) -> None:
    def decode_batch(batch: Sequence[Grain]) -> NDArray[Any]:
        images = [preprocessor.prepare_grain(grain.read_image()) for grain in batch]
        records = [(image.size, convert_to_pixels(image, preprocessor)) for image in images]
        return np.array(records, record_type)

    # Writing through a memory map would end the process with SIGBUS on a full disk.
    with stage_file(path) as staging_path, staging_path.open("wb") as stream:
        for records in map_batches(decode_batch, grains, "Decoding"):
            stream.write(records.tobytes())


def _delete_old_files(directory: Path) -> None:
    checksum_paths = sorted(directory.glob("*.crc"), key=lambda path: path.stat().st_mtime_ns)
    for checksum_path in checksum_paths[:-_MAX_FILE_COUNT]:
        # Windows cannot delete a file that another run has mapped.
        with suppress(PermissionError):
            checksum_path.with_suffix(".bin").unlink(missing_ok=True)
            checksum_path.unlink()
