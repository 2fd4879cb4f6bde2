"""Square JPEG thumbnails of grains, for galleries and reference images."""

import io

from PIL import ImageOps

from pollenlab.data.grain_image import ImageOrVolume, convert_to_image

_JPEG_QUALITY = 88


def encode_square_thumbnail(
    image: ImageOrVolume, size: int = 200, fill_color: str | None = None
) -> bytes:
    """Return `image` as a square JPEG, scaled to fit and padded.

    Args:
        image: An image, or a stack, of which the sharpest planes are shown.
        size: The width and height of the result, in pixels.
        fill_color: A Pillow colour name for the padding. Default: the colour of a corner.
    """
    rgb_image = convert_to_image(image).convert("RGB")
    corner_color = tuple(rgb_image.crop((2, 2, 3, 3)).tobytes())
    padded = ImageOps.pad(rgb_image, (size, size), color=fill_color or corner_color)
    stream = io.BytesIO()
    padded.save(stream, "JPEG", quality=_JPEG_QUALITY)
    return stream.getvalue()
