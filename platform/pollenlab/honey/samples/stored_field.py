"""A stored field, from which an analyst crops a grain that the detector missed."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from pollenlab.errors import PollenlabError

_MIN_CROP_SIZE_PX = 8


@dataclass(frozen=True, kw_only=True)
class StoredField:
    """A field of a sample.

    Attributes:
        id: The id of its row.
        name: Its file name.
        width: The original's width in pixels. Boxes use the original's coordinates.
        height: The original's height in pixels.
        jpeg: The stored image, which may be smaller than the original.
    """

    id: int
    name: str
    width: int
    height: int
    jpeg: bytes

    def crop_box(self, box: Sequence[float]) -> tuple[list[int], Image.Image]:
        """Return `box` (x, y, width, height), clipped to the field and rounded, and its crop.

        Raises:
            PollenlabError: If the crop would be under 8 pixels wide or high.
        """
        image = Image.open(io.BytesIO(self.jpeg))
        scale = image.width / self.width
        left, top = max(0, box[0]), max(0, box[1])
        right, bottom = min(self.width, box[0] + box[2]), min(self.height, box[1] + box[3])
        if not min(right - left, bottom - top) * scale >= _MIN_CROP_SIZE_PX:
            raise PollenlabError(
                f"The box is too small, or outside the field of {self.width} x {self.height} "
                f"pixels. It must be at least {_MIN_CROP_SIZE_PX / scale:.0f} pixels wide and high."
            )
        crop = image.crop((left * scale, top * scale, right * scale, bottom * scale))
        return [round(value) for value in (left, top, right - left, bottom - top)], crop
