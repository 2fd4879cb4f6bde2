"""Hold segmented fields in a temporary file until all of them can be compared."""

import io
import pickle
from dataclasses import replace
from typing import IO, Any

from PIL import Image

from pollenlab.segmentation.results import Segmentation

_JPEG_QUALITY = 95


class Spool:
    """Values in a temporary file, so that memory use does not grow with the pixels."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: list[int] = []

    def append(self, value: object) -> None:
        """Write `value` at the end of the file."""
        self._offsets.append(self._file.seek(0, io.SEEK_END))
        pickle.dump(value, self._file)

    def read(self, index: int) -> Any:
        """Return a copy of the value at `index`."""
        self._file.seek(self._offsets[index])
        return pickle.load(self._file)


def write_result(spool: Spool, result: Segmentation) -> None:
    """Append `result`. Its image is compressed as JPEG, and its crops stay lossless."""
    result.image.save(jpeg := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    spool.append((replace(result, image=Image.new("RGB", (1, 1))), jpeg.getvalue()))


def read_result(spool: Spool, index: int) -> Segmentation:
    """Return a spooled result, whose image is decoded on first use."""
    record: tuple[Segmentation, bytes] = spool.read(index)
    result, jpeg = record
    return replace(result, image=Image.open(io.BytesIO(jpeg)))
