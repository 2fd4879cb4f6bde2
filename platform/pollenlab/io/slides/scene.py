"""One image of a slide file, whose regions are decoded on demand."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pollenlab.io.bit_depth import HighBitDepthPixels, IntensityScaling
from pollenlab.io.image import convert_to_rgb, translate_decoder_errors
from pollenlab.io.limits import MAX_DECODED_BYTES

type Region = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""
type RegionReader = Callable[[Region, int], NDArray[Any]]
"""Takes a region and a plane index, and returns values as `merge_channels` does."""

DECODED_SIZE_MESSAGE = (
    f"it can only be decoded in one piece, and is over the limit of {MAX_DECODED_BYTES // 10**6} "
    "MB for that. Save it as a tiled TIFF"
)
_LEVEL_SIZE_TOLERANCE = 0.99  # The sizes of pyramid levels are rounded.


@dataclass(frozen=True)
class Level:
    """One resolution of a scene: its width and height, and the reader of regions in its pixels."""

    size: tuple[int, int]
    read: RegionReader


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A scene, series or stage position. It can be read only while its file is open.

    Attributes:
        levels: The full resolution, then any reductions in descending size.
        um_per_px: The scale at full resolution, if the file states one.
        plane_count: The number of focal planes.
        white_level: The highest value of the camera's bit depth, if the file states one.
        unsupported_reason: Why it must not be read, as a `SkippedFile` reason.
        is_photograph: Whether its metadata is that of a single camera exposure.
        is_disjoint: Whether the format ensures that no other scene shows the same area.
    """

    levels: Sequence[Level]
    um_per_px: float | None = None
    plane_count: int = 1
    white_level: float | None = None
    unsupported_reason: str | None = None
    is_photograph: bool = False
    is_disjoint: bool = False

    @property
    def size(self) -> tuple[int, int]:
        """Width and height at full resolution."""
        return self.levels[0].size

    @translate_decoder_errors()
    def read_values(self, region: Region, plane: int = 0, reduction: int = 1) -> NDArray[Any]:
        """Return unscaled values of shape (height, width, 1 or 3).

        Args:
            region: In pixels of the full resolution, inside the scene.
            plane: The index of the focal plane.
            reduction: The factor by which the result is reduced. The smallest pyramid level
                with at least that resolution is decoded.

        Raises:
            UnreadableImageError: The pixels of `region` are damaged.
        """
        if reduction == 1:
            return self.levels[0].read(region, plane)
        min_width = _LEVEL_SIZE_TOLERANCE * self.size[0] / reduction
        level = [level for level in self.levels if level.size[0] >= min_width][-1]
        corners = np.reshape(region, (2, 2))
        start, stop = corners * level.size / self.size
        left, top = np.floor(start).astype(int).tolist()
        right, bottom = np.ceil(stop).astype(int).tolist()
        width, height = (math.ceil(side / reduction) for side in corners[1] - corners[0])
        return _resize_values(level.read((left, top, right, bottom), plane), (width, height))

    def read_image(self, region: Region, plane: int, scaling: IntensityScaling) -> Image.Image:
        """Return `region` of `plane` at full resolution, in 8-bit RGB."""
        return self.convert_to_image(self.read_values(region, plane), scaling)

    def convert_to_image(self, values: NDArray[Any], scaling: IntensityScaling) -> Image.Image:
        """Return `values` of this scene in 8-bit RGB. `scaling` applies to other sample types."""
        colors = values[..., 0] if values.shape[2] == 1 else values
        if values.dtype == np.uint8:
            return convert_to_rgb(Image.fromarray(colors), scaling)
        pixels = HighBitDepthPixels(colors, values.dtype.name, self.white_level)
        return convert_to_rgb(pixels, scaling)


def merge_channels(
    values: NDArray[Any], axes: Sequence[str], channel_order: Sequence[int] = (0, 1, 2)
) -> NDArray[Any]:
    """Return `values` with the shape (height, width, 1 or 3), without alpha.

    Args:
        values: One plane.
        axes: Its axes in any order: Y and X, and optionally C (channels) and S (colour samples).
        channel_order: The indices of red, green and blue, if there are three grey channels. Any
            other number of channels is averaged.
    """
    missing_axes = [axis for axis in "CS" if axis not in axes]
    all_axes = [*missing_axes, *axes]
    values = np.expand_dims(values, tuple(range(len(missing_axes))))
    values = values.transpose([all_axes.index(axis) for axis in "CYXS"])
    values = values[..., : 3 if values.shape[3] >= 3 else 1]
    if len(values) == 1:
        return np.asarray(values[0])
    if len(values) == 3 and values.shape[3] == 1:
        return np.concatenate([values[index] for index in channel_order], axis=2)
    return np.asarray(values.mean(axis=0, dtype=np.float32).astype(values.dtype))


def describe_unsupported_axes(sizes: Mapping[str, int], position_axes: str = "") -> str | None:
    """Return why an image with the axis `sizes` is not a view of a slide, or None if it is one.

    Args:
        sizes: The length of each axis, by its letter.
        position_axes: The axes that the caller splits into scenes.
    """
    if "X" not in sizes or "Y" not in sizes:
        return "it is not a two-dimensional image"
    known_axes = {*"ZCYXS", *position_axes}
    other_axes = [f"{a}={size}" for a, size in sizes.items() if size > 1 and a not in known_axes]
    if not other_axes:
        return None
    return (
        f"it has an axis ({', '.join(other_axes)}) that is neither focal planes (Z) nor channels, "
        "so a grain could count several times. Export one time point or page"
    )


def _resize_values(values: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    def resize(array: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(Image.fromarray(array).resize(size, Image.Resampling.BOX, None, 1))

    if values.dtype == np.uint8 and values.shape[2] == 3:
        return resize(values)
    channels = np.moveaxis(values, 2, 0).astype(np.float32)
    return np.dstack([resize(channel) for channel in channels]).astype(values.dtype)
