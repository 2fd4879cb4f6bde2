"""Render one object for review: with a scale bar, and at its position in its field."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from PIL import Image, ImageDraw, ImageOps

from pollenlab.data import ImageOrVolume, convert_to_image
from pollenlab.honey.samples.stored_field import StoredField

_GRAIN_SIZE_PX = 300
_FIELD_SIZE_PX = 400
_BAR_STRIP_HEIGHT_PX = 16
_MAX_BAR_FRACTION = 0.6
_BAR_MANTISSAS = (1, 2, 5)
_FRAME_COLOR = "#d55e00"
_FRAME_MARGIN_PX = 5
_JPEG_QUALITY = 90


@dataclass(frozen=True, kw_only=True)
class GrainView:
    """The images by which an analyst identifies one object. They show nothing of its prediction.

    Attributes:
        image: A JPEG of the object, above a scale bar.
        scale: The length of that bar as text: in micrometres, or in pixels if the scale is unknown.
        location: A JPEG of its field with a frame around it, or None if it was uploaded as a crop.
    """

    image: bytes
    scale: str
    location: bytes | None

    @classmethod
    def render(
        cls,
        image: ImageOrVolume,
        um_per_px: float | None,
        field: StoredField | None,
        box: Sequence[int] | None,
    ) -> Self:
        """Render `image`, whose scale is `um_per_px`, and which is at `box` in `field`."""
        crop = convert_to_image(image).convert("RGB")
        extent = max(crop.size) * (um_per_px or 1)
        bar_length = _round_down_length(_MAX_BAR_FRACTION * extent)
        return cls(
            image=_encode_jpeg(_draw_scale_bar(crop, bar_length / extent)),
            scale=f"{bar_length:g} {'µm' if um_per_px else 'pixels'}",
            location=_encode_jpeg(_draw_location(field, box)) if field and box else None,
        )


def _round_down_length(length: float) -> float:
    """Return the largest of 1, 2 and 5 times a power of ten that does not exceed `length`."""
    power = 10.0 ** math.floor(math.log10(length))
    return max((m * power for m in _BAR_MANTISSAS if m * power <= length), default=power)


def _draw_scale_bar(crop: Image.Image, bar_fraction: float) -> Image.Image:
    """Return `crop` in a square, above a bar of `bar_fraction` of its longer side."""
    size = _GRAIN_SIZE_PX
    canvas = Image.new("RGB", (size, size + _BAR_STRIP_HEIGHT_PX), "white")
    canvas.paste(ImageOps.pad(crop, (size, size), color="white"))
    bar_width = round(size * bar_fraction)
    left, top = (size - bar_width) // 2, size + _BAR_STRIP_HEIGHT_PX // 2
    ImageDraw.Draw(canvas).rectangle((left, top, left + bar_width - 1, top + 4), "black")
    return canvas


def _draw_location(field: StoredField, box: Sequence[int]) -> Image.Image:
    with Image.open(io.BytesIO(field.jpeg)) as stored_image:
        stored_image.thumbnail((_FIELD_SIZE_PX, _FIELD_SIZE_PX), reducing_gap=1)
        image = stored_image.convert("RGB")
    x, y, width, height = (value * image.width / field.width for value in box)
    margin = _FRAME_MARGIN_PX
    frame = x - margin, y - margin, x + width + margin, y + height + margin
    ImageDraw.Draw(image).rectangle(frame, outline=_FRAME_COLOR, width=3)
    return image


def _encode_jpeg(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=_JPEG_QUALITY)
    return stream.getvalue()
