"""Decode a single image to upright 8-bit RGB."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from pollenlab.errors import UnreadableImageError
from pollenlab.io import tiff
from pollenlab.io.bit_depth import PER_FILE_SCALING, HighBitDepthPixels, IntensityScaling
from pollenlab.io.limits import PIXEL_LIMIT_MESSAGE, check_image_size
from pollenlab.io.path_policy import is_path_allowed
from pollenlab.io.pixel_arrays import apply_orientation, split_alpha
from pollenlab.io.tiff_series import TIFF_MAGIC_NUMBERS, get_only_series, open_tiff
from pollenlab.io.tiff_stack_detection import is_stack

_SLIDE_SUFFIXES = (".btf", ".tf8", ".svs", ".ndpi", ".czi", ".nd2", ".lif")
IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jp2", ".png", ".bmp", ".tif", ".tiff", ".npy", *_SLIDE_SUFFIXES}
)
NPY_MAGIC = b"\x93NUMPY"
VENDOR_MAGIC_NUMBERS = {"CZI": b"ZISRAWFILE", "ND2": b"\xda\xce\xbe\x0a", "LIF": b"\x70\0\0\0"}
PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "JPEG2000")
_HEADER_LENGTH = 26
_PNG_DEPTH_OFFSET = 24


class UnexpectedStackError(UnreadableImageError):
    """The file contains a stack, where a single image is required."""

    def __init__(self) -> None:
        super().__init__("a stack of planes, where a single image is needed")


def read_image(
    source: Path | bytes, axes: str | None = None, scaling: IntensityScaling = PER_FILE_SCALING
) -> Image.Image:
    """Return `source` as an upright 8-bit RGB image. It raises as `decode_image` does.

    Args:
        source: The file, or its bytes.
        axes: The user's axes, which decide whether three layers are colours or planes.
        scaling: The conversion of values of over 8 bits.
    """
    return convert_to_rgb(decode_image(source, axes), scaling)


def decode_image(source: Path | bytes, axes: str | None = None) -> Image.Image | HighBitDepthPixels:
    """Decode a JPEG, JPEG 2000, PNG, BMP or TIFF by its content, regardless of its suffix.

    Args:
        source: The file, or its bytes.
        axes: The user's axes, which decide whether three layers are colours or planes.

    Returns:
        The upright image or, if it has over 8 bits, its unscaled values.

    Raises:
        UnexpectedStackError: The file contains a stack.
        UnreadableImageError: It cannot be decoded, is outside the limits, or has several images.
    """
    with open_source(source) as stream:
        header = read_header(stream)
        if not header:
            raise UnreadableImageError("the file is empty")
        if header.startswith(tuple(VENDOR_MAGIC_NUMBERS.values())):
            raise UnreadableImageError("CZI, ND2 and LIF are read only as whole fields or scans")
        if header.startswith(NPY_MAGIC):
            raise UnexpectedStackError
        if not header.startswith(TIFF_MAGIC_NUMBERS):
            image = Image.open(stream, formats=PILLOW_FORMATS)
            check_image_size(*image.size)
            return decode_opened_image(image, stream, header)
        with open_tiff(stream) as file:
            if is_stack(series := get_only_series(file), axes):
                raise UnexpectedStackError
            return tiff.decode_tiff_image(series)


def convert_to_rgb(
    decoded: Image.Image | HighBitDepthPixels, scaling: IntensityScaling
) -> Image.Image:
    """Return `decoded` in 8-bit RGB, scaled by `scaling`. Transparent areas become white."""
    if isinstance(decoded, HighBitDepthPixels):
        image = Image.fromarray(scaling(decoded)).convert("RGB")
        if decoded.alpha is not None:
            image.putalpha(Image.fromarray(decoded.alpha))
    else:
        image = decoded
    if image.has_transparency_data:
        image = image.convert("RGBA")
        low, high = image.getchannel("A").getextrema()
        # A constant alpha is padding that some cameras write, not a transparency mask.
        if low != high:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image if image.mode == "RGB" else image.convert("RGB")


def read_orientation(source: Path | bytes) -> int:
    """Return the EXIF orientation of `source`: 1 if it has none. It raises as `open_source`."""
    with open_source(source) as stream:
        if read_header(stream).startswith(TIFF_MAGIC_NUMBERS):
            with open_tiff(stream) as file:
                orientation = file.pages.first.tags.valueof("Orientation", 1)
        else:
            # PNG's own method decodes the pixels, to find metadata that follows them.
            exif = Image.Image.getexif(Image.open(stream, formats=PILLOW_FORMATS))
            orientation = exif.get(Tag.Orientation, 1)
    return int(orientation) if orientation in range(1, 9) else 1


@contextmanager
def open_source(source: Path | bytes) -> Iterator[BinaryIO]:
    """Yield `source` as a stream.

    Raises:
        UnreadableImageError: Its path is not allowed, it cannot be opened, or the `with` block
            failed to decode it.
    """
    with translate_decoder_errors(), open_stream(source) as stream:
        yield stream


def open_stream(source: Path | bytes) -> BinaryIO:
    """Return `source` as a stream, which the caller closes. It raises as `check_readable` does."""
    check_readable(source)
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


@contextmanager
def translate_decoder_errors() -> Iterator[None]:
    """Raise any error of the `with` block as `UnreadableImageError`."""
    try:
        yield
    except UnreadableImageError:
        raise
    except FileNotFoundError as error:
        raise UnreadableImageError("no such file") from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not a readable JPEG, PNG, BMP or TIFF image") from error
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(PIXEL_LIMIT_MESSAGE) from error
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        raise UnreadableImageError(f"cannot be decoded ({error})") from error


def check_readable(source: Path | bytes) -> None:
    """Raise `UnreadableImageError` if `source` is a path that the path policy does not allow.

    A table row or a link can refer to any path.
    """
    if isinstance(source, Path) and not is_path_allowed(source):
        raise UnreadableImageError("the file is outside the allowed data directories")


def read_header(stream: BinaryIO) -> bytes:
    """Return the first bytes of `stream`, which identify its format, and rewind it."""
    header = stream.read(_HEADER_LENGTH)
    stream.seek(0)
    return header


def get_high_bit_depth_codec(header: bytes) -> str | None:
    """Return the imagecodecs codec for a PNG or JPEG 2000 `header` that may have over 8 bits."""
    if header.startswith(b"\x89PNG") and header[_PNG_DEPTH_OFFSET:].startswith(b"\x10"):
        return "png"
    return "jpeg2k" if header.startswith((b"\0\0\0\x0cjP", b"\xffO\xffQ")) else None


def decode_opened_image(
    image: Image.Image, stream: BinaryIO, header: bytes
) -> Image.Image | HighBitDepthPixels:
    """Return the upright pixels of `image`, which Pillow opened from `stream`, at their depth."""
    if not (codec := get_high_bit_depth_codec(header)):
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        return image

    # Pillow keeps only the high byte of 16-bit colour, so 12-bit data would be almost black.
    import imagecodecs

    orientation = image.getexif().get(Tag.Orientation, 1)
    stream.seek(0)
    values = apply_orientation(getattr(imagecodecs, f"{codec}_decode")(stream.read()), orientation)
    if values.dtype.name == "uint8":
        return Image.fromarray(values)
    colors, alpha = split_alpha(values)
    return HighBitDepthPixels(colors, values.dtype.name, alpha=alpha)
