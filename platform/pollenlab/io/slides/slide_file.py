"""Open a file of any supported format as scenes, by its content."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base as Tag

from pollenlab.errors import UnreadableImageError
from pollenlab.io.bit_depth import PER_FILE_SCALING, HighBitDepthPixels
from pollenlab.io.image import (
    PILLOW_FORMATS,
    VENDOR_MAGIC_NUMBERS,
    convert_to_rgb,
    decode_opened_image,
    open_source,
    open_stream,
    read_header,
    translate_decoder_errors,
)
from pollenlab.io.limits import MAX_PLAIN_SCAN_PIXELS
from pollenlab.io.slides.scene import Level, Region, Scene
from pollenlab.io.slides.tiff_scenes import open_tiff_scenes
from pollenlab.io.slides.vendor_scenes import open_czi_scenes, open_lif_scenes, open_nd2_scenes
from pollenlab.io.tiff_metadata import UM_PER_INCH
from pollenlab.io.tiff_series import TIFF_MAGIC_NUMBERS

type _SceneOpener = Callable[[BinaryIO], AbstractContextManager[list[Scene]]]

_VENDOR_OPENERS: dict[bytes, _SceneOpener] = {
    VENDOR_MAGIC_NUMBERS["CZI"]: open_czi_scenes,
    VENDOR_MAGIC_NUMBERS["ND2"]: open_nd2_scenes,
    VENDOR_MAGIC_NUMBERS["LIF"]: open_lif_scenes,
}
_TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)


class OversizedScanError(UnreadableImageError):
    """An image in a format without tiles is too large to decode."""

    def __init__(self) -> None:
        super().__init__(
            f"larger than the limit of {MAX_PLAIN_SCAN_PIXELS // 10**6} megapixels for a format "
            "without tiles. Save the scan as a tiled TIFF"
        )


def is_vendor_file(source: Path | bytes) -> bool:
    """Return whether `source` is a CZI, ND2 or LIF file. It raises as `open_source` does."""
    with open_source(source) as stream:
        return read_header(stream).startswith(tuple(_VENDOR_OPENERS))


@contextmanager
def open_scenes(source: Path | bytes) -> Iterator[list[Scene]]:
    """Yield the scenes of `source`. Only its metadata is read until a region is requested.

    Raises:
        OversizedScanError: It is a plain image of over `MAX_PLAIN_SCAN_PIXELS`.
        UnreadableImageError: It cannot be opened, or has no image.
    """
    openers = _VENDOR_OPENERS | dict.fromkeys(TIFF_MAGIC_NUMBERS, open_tiff_scenes)
    with ExitStack() as stack:
        with translate_decoder_errors():
            stream = stack.enter_context(open_stream(source))
            header = read_header(stream)
            matches = (opener for magic, opener in openers.items() if header.startswith(magic))
            scenes = stack.enter_context(next(matches, _open_plain_scene)(stream))
        if not scenes:
            raise UnreadableImageError("it contains no image")
        yield scenes


@contextmanager
def _open_plain_scene(stream: BinaryIO) -> Iterator[list[Scene]]:
    """Yield a JPEG, JPEG 2000, PNG or BMP as one scene, which the first read decodes whole."""
    header = read_header(stream)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(stream, formats=PILLOW_FORMATS)
    except Image.DecompressionBombError as error:
        raise OversizedScanError from error
    if image.width * image.height > MAX_PLAIN_SCAN_PIXELS:
        raise OversizedScanError
    # PNG's own method decodes the pixels, to find metadata that follows them.
    exif = Image.Image.getexif(image)
    is_transposed = exif.get(Tag.Orientation) in _TRANSPOSED_ORIENTATIONS
    size = (image.height, image.width) if is_transposed else image.size
    decode = cache(lambda: decode_opened_image(image, stream, header))

    def read_region(region: Region, _plane: int) -> NDArray[Any]:
        decoded, (left, top, right, bottom) = decode(), region
        if isinstance(decoded, HighBitDepthPixels):
            return np.atleast_3d(decoded.values[top:bottom, left:right])
        return np.asarray(convert_to_rgb(decoded.crop(region), PER_FILE_SCALING))

    dots_per_inch = float(image.info.get("dpi", (0,))[0])
    yield [
        Scene(
            levels=[Level(size, read_region)],
            um_per_px=UM_PER_INCH / dots_per_inch if dots_per_inch else None,
            is_photograph=Tag.Model in exif,
        )
    ]
