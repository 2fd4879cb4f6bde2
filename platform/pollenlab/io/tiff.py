"""Decode the pixels of a TIFF series: as one image, plane by plane, or as a stack."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pollenlab.errors import UnreadableImageError
from pollenlab.io.bit_depth import HighBitDepthPixels
from pollenlab.io.limits import check_image_size, check_voxel_count
from pollenlab.io.pixel_arrays import apply_orientation, split_alpha
from pollenlab.io.tiff_metadata import read_channel_order, read_white_level
from pollenlab.io.tiff_series import TiffSeries
from pollenlab.io.tiff_stack_detection import has_color_channels, is_stack

# The values of the tags PhotometricInterpretation, ExtraSamples and Compression.
_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _PALETTE, _CMYK, _YCBCR, _CIELAB = 0, 1, 2, 3, 5, 6, 8
_UNSPECIFIED, _PREMULTIPLIED_ALPHA = 0, 1
_UNCOMPRESSED, _JPEG_COMPRESSIONS = 1, (6, 7, 33007, 34892)


def decode_tiff_image(series: TiffSeries) -> Image.Image | HighBitDepthPixels:
    """Return the single-plane `series` as an upright image. It raises as `decode_plane` does."""
    if series.has_page_per_plane or math.prod(series.shape) == series.keyframe.size:
        return decode_plane(series, range(len(series.pages)))
    check_image_size(*series.size)
    return _apply_display_tags(series, _merge_channels(series, series.source.asarray()))


def group_pages(series: TiffSeries) -> list[list[int]]:
    """Return the page indices of each plane: one page, or one for each channel.

    The result is empty if the planes are not stored in separate pages.
    """
    if not series.has_page_per_plane or series.keyframe.samplesperpixel > 4:
        return []
    page_rank = series.keyframe.ndim
    indices = np.arange(len(series.pages)).reshape(series.shape[:-page_rank])
    axis = series.axes[:-page_rank].find("C")
    if axis >= 0 and (indices.shape[axis] == 3 or "Z" in series.axes):
        return list(np.moveaxis(indices, axis, -1).reshape(-1, indices.shape[axis]).tolist())
    return [[index] for index in range(indices.size)]


def decode_plane(
    series: TiffSeries, page_indices: Sequence[int]
) -> Image.Image | HighBitDepthPixels:
    """Return the upright plane in the pages `page_indices` of `series`, one for each channel.

    Raises:
        UnreadableImageError: The plane is too large or too small, or its values are not real.
    """
    check_image_size(*series.size)
    check_voxel_count((len(page_indices), *series.keyframe.shape))
    if _is_compressed_ycbcr(series.keyframe) and len(page_indices) == 1:
        return _decode_with_pillow(series.pages[page_indices[0]])
    channels = [_read_page(series.pages[index]) for index in page_indices]
    values = channels[0] if len(channels) == 1 else _merge_channels(series, np.array(channels))
    return _apply_display_tags(series, values)


def decode_stack(
    series: TiffSeries, explicit_axes: str | None
) -> NDArray[Any] | HighBitDepthPixels:
    """Return all values of `series`, in the order of its axes.

    Raises:
        UnreadableImageError: It is too large, or contains the channels of one plane and
            `explicit_axes` is None.
    """
    check_voxel_count(series.shape)
    if has_color_channels(series) and series.shape[0] <= 4 and not explicit_axes:
        raise UnreadableImageError(
            f"it contains {series.shape[0]} channels of one plane. Save it as RGB or grey or, if "
            "they are focal planes, set the axes to ZYX",
            parameter="axes",
        )
    if series.source is None:
        values = np.array([page.asarray() for page in series.pages]).reshape(series.shape)
    else:
        values = series.source.asarray()
    if values.dtype != np.uint8:
        return _make_high_bit_depth_pixels(series, values, is_stack=True)
    return ~values if series.keyframe.photometric == _MIN_IS_WHITE else values


def iterate_high_bit_depth_pixels(series: TiffSeries) -> Iterator[HighBitDepthPixels]:
    """Yield the values of `series` a page at a time, or nothing if they need no scaling."""
    page = series.keyframe
    if page.dtype in (np.uint8, np.bool) or page.photometric in (_PALETTE, _CMYK):
        return
    is_paged = series.has_page_per_plane or series.source is None
    check_voxel_count(series.keyframe.shape if is_paged else series.shape)
    has_planes = is_stack(series, None)
    for values in map(_read_page, series.pages) if is_paged else [series.source.asarray()]:
        has_alpha = is_paged and series.keyframe.axes == "YXS" and values.shape[2] in (2, 4)
        colors = values[..., :-1] if has_alpha else values
        yield _make_high_bit_depth_pixels(series, colors, is_stack=has_planes)


def is_gray_or_rgb(page: Any) -> bool:
    """Return whether tifffile decodes `page` to grey levels or RGB that need no conversion."""
    if page.photometric == _YCBCR:
        return page.compression in _JPEG_COMPRESSIONS
    return page.photometric in (_MIN_IS_BLACK, _RGB) and page.bitspersample >= 8


def _is_compressed_ycbcr(page: Any) -> bool:
    """Return whether `page` is YCbCr with a compression other than JPEG.

    tifffile decodes subsampled chroma, which is libtiff's default, only in JPEG data.
    """
    is_other_codec = page.compression not in (_UNCOMPRESSED, *_JPEG_COMPRESSIONS)
    return bool(page.photometric == _YCBCR and is_other_codec)


def _decode_with_pillow(page: Any) -> Image.Image:
    file = page.parent.filehandle
    file.seek(0)
    image = Image.open(io.BytesIO(file.read()), formats=["TIFF"])
    image.seek(page.index)
    return image.convert("RGB")


def _read_page(page: Any) -> Any:
    """Return the values of a page with the axes Y, X[, sample]."""
    values = page.asarray().reshape(page.keyframe.shape)
    return np.moveaxis(values, 0, -1) if page.keyframe.axes.startswith("S") else values


def _merge_channels(series: TiffSeries, channels: NDArray[Any]) -> Any:
    """Merge three `channels` to RGB, and average any other number to grey."""
    if channels.shape[:-2] == (3,):
        return np.dstack(list(channels[read_channel_order(series.tiff, series.index)]))
    return channels.mean(axis=0, dtype=np.float32).astype(channels.dtype)


def _make_high_bit_depth_pixels(
    series: TiffSeries, values: NDArray[Any], **fields: Any
) -> HighBitDepthPixels:
    if values.dtype.kind not in "buif":
        raise UnreadableImageError(f"it has {values.dtype} values, not grey levels")
    return HighBitDepthPixels(
        values,
        values.dtype.name,
        metadata_white_level=read_white_level(series.tiff, series.keyframe, series.index),
        is_inverted=series.keyframe.photometric == _MIN_IS_WHITE,
        **fields,
    )


def _apply_display_tags(
    series: TiffSeries, values: NDArray[Any]
) -> Image.Image | HighBitDepthPixels:
    """Apply the orientation and the colour space. 8-bit results equal those of Pillow."""
    page = series.keyframe
    values = apply_orientation(values, page.tags.valueof("Orientation", 1))
    if page.photometric == _PALETTE:
        # The standard's colour map has 16 bits, but some writers store 8.
        palette = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        samples = np.atleast_3d(values)
        colors = palette[samples[..., 0].astype(np.intp)]
        return Image.fromarray(np.dstack([colors, samples[..., 1:2]]).astype(np.uint8))
    if page.extrasamples == (_UNSPECIFIED,) and page.photometric != _CMYK:
        values = split_alpha(values)[0]
    if page.photometric == _CMYK and values.dtype == np.uint16:
        values = (values >> 8).astype(np.uint8)
    if values.dtype not in (np.uint8, np.bool):
        colors, alpha = split_alpha(values)
        return _make_high_bit_depth_pixels(series, colors, alpha=alpha)
    values = values.astype(np.uint8) * np.uint8(255 // (2 ** min(8, page.bitspersample) - 1))
    if page.photometric == _MIN_IS_WHITE:
        values = ~values
    if page.photometric == _CMYK:
        mode = raw_mode = "CMYK"
    elif page.photometric == _CIELAB:
        mode = raw_mode = "LAB"
    elif page.photometric == _YCBCR and page.compression not in _JPEG_COMPRESSIONS:
        mode = raw_mode = "YCbCr"
    elif page.extrasamples == (_PREMULTIPLIED_ALPHA,) and page.samplesperpixel == 4:
        mode, raw_mode = "RGBA", "RGBa"
    else:
        return Image.fromarray(values)
    size = values.shape[1], values.shape[0]
    return Image.frombytes(mode, size, values.tobytes(), "raw", raw_mode)
