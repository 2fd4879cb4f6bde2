"""Read a z-stack of one grain: a TIFF, a `.npy` array, or a directory of planes."""

import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab.data.axis_detection import infer_axes
from pollenlab.data.stack_detection import sort_by_depth
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import (
    MIN_IMAGE_SIZE,
    NPY_MAGIC,
    PER_FILE_SCALING,
    HighBitDepthPixels,
    IntensityScaling,
    TiffSeries,
    UnexpectedStackError,
    check_readable,
    check_voxel_count,
    convert_to_rgb,
    decode_image,
    decode_stack,
    get_only_series,
    is_image,
    list_directory,
    open_source,
    open_tiff,
    read_header,
    read_voxel_size,
)

VoxelSpacing = tuple[float, float, float]
"""The size of a voxel along z, y and x, in micrometres."""

# The range of a light microscope. It excludes ImageJ's 1/96 inch, which is a screen's pixel pitch.
_MIN_VOXEL_SIZE_UM, _MAX_VOXEL_SIZE_UM = 0.005, 25.0


@dataclass(frozen=True, eq=False)
class Volume:
    """A z-stack of one grain.

    Attributes:
        voxels: 8-bit grey values, of shape (plane count, height, width).
        spacing: The voxel size, if it is known.
    """

    voxels: PixelArray
    spacing: VoxelSpacing | None = None

    @cached_property
    def sharpness(self) -> FloatArray:
        """Each plane's mean squared gradient, taken over two pixels to suppress noise."""

        def compute_gradient_energy(plane: FloatArray) -> float:
            dy, dx = plane[2:] - plane[:-2], plane[:, 2:] - plane[:, :-2]
            return float(np.vdot(dy, dy) + np.vdot(dx, dx)) / plane.size

        return np.array([compute_gradient_energy(p.astype(np.float32)) for p in self.voxels])

    def blend_sharpest_planes(self) -> FloatArray:
        """Return the sharpness-weighted mean of the planes, of shape (height, width).

        Unlike the choice of the single sharpest plane, it is stable under re-encoding.
        """
        weights = (self.sharpness / (self.sharpness.max() + 1e-9)) ** 4 + 1e-9
        return np.asarray(
            np.tensordot((weights / weights.sum()).astype(np.float32), self.voxels, 1)
        )


@dataclass(frozen=True)
class VolumeOptions:
    """The options for reading the files of a dataset or sample.

    Attributes:
        axes: The axis order, such as `ZYX`. It overrides the files' metadata.
        spacing: The voxel size. It overrides the files' metadata.
        scaling: The conversion of values of over 8 bits, for single images too.
    """

    axes: str | None = None
    spacing: VoxelSpacing | None = None
    scaling: IntensityScaling = PER_FILE_SCALING

    @classmethod
    def parse(cls, axes: str | None, voxel_size: str | Sequence[float] | None) -> Self:
        """Return the options for the user's input.

        Args:
            axes: Letters such as `YXZ`, in any case.
            voxel_size: Micrometres as `z,y,x` or `z,xy`, in a string or a sequence.

        Raises:
            PollenlabError: `axes` or `voxel_size` is invalid.
        """
        letters = axes.strip().upper() if axes else None
        if letters and "".join(sorted(letters)) not in ("XY", "XYZ", "CXYZ"):
            raise PollenlabError(
                "axes must be Z, Y and X in the files' order, with C for channels, or YX for "
                f"single images, but is '{axes}'.",
                parameter="axes",
            )
        return cls(letters, None if voxel_size is None else _parse_voxel_size(voxel_size))


def _parse_voxel_size(voxel_size: str | Sequence[float]) -> VoxelSpacing:
    values = re.split(r"[,x\s]+", voxel_size.strip()) if isinstance(voxel_size, str) else voxel_size
    try:
        sizes = [float(value) for value in values]
    except ValueError:
        sizes = []
    if len(sizes) not in (2, 3) or not all(0 < size < math.inf for size in sizes):
        raise PollenlabError(
            "The voxel size must be positive micrometres as z,y,x, such as 1,0.2,0.2, but is "
            f"'{voxel_size}'.",
            parameter="voxel_size",
        )
    return sizes[0], sizes[1], sizes[-1]


DEFAULT_VOLUME_OPTIONS = VolumeOptions()


def read_volume(
    source: Path | bytes, volume_options: VolumeOptions = DEFAULT_VOLUME_OPTIONS
) -> Volume:
    """Return the stack in `source`. Channels and colours are averaged to grey.

    Args:
        source: A TIFF or `.npy` file, its bytes, or a directory with one image for each plane.
        volume_options: The axes, voxel size and intensity scaling.

    Raises:
        UnreadableImageError: `source` cannot be decoded, is too large, or is not one stack.
    """
    check_readable(source)
    if isinstance(source, Path) and source.is_dir():
        voxels = _convert_to_zyx(_decode_planes(source), "ZYX", volume_options.scaling)
        return Volume(voxels, volume_options.spacing)
    with open_source(source) as stream:
        if read_header(stream).startswith(NPY_MAGIC):
            array = decode_npy(stream)
            voxels = _convert_to_zyx(array, volume_options.axes, volume_options.scaling)
            return Volume(voxels, volume_options.spacing)
        with open_tiff(stream) as file:
            return read_series_volume(get_only_series(file), volume_options)


def read_series_volume(series: TiffSeries, volume_options: VolumeOptions) -> Volume:
    """Return the TIFF `series` as a stack, read with `volume_options`.

    Raises:
        UnreadableImageError: It is too large, or its axes are not those of one stack.
    """
    decoded = decode_stack(series, volume_options.axes)
    voxels = _convert_to_zyx(decoded, volume_options.axes or series.axes, volume_options.scaling)
    sizes = read_voxel_size(series.tiff, series.index)
    is_plausible = all(_MIN_VOXEL_SIZE_UM <= size <= _MAX_VOXEL_SIZE_UM for size in sizes)
    metadata_spacing = (sizes[0], sizes[1], sizes[2]) if is_plausible else None
    return Volume(voxels, volume_options.spacing or metadata_spacing)


def encode_ome_tiff(volume: Volume) -> bytes:
    """Return `volume` as an OME-TIFF, which `read_volume` reads back without loss."""
    import tifffile

    stream, keys = io.BytesIO(), [f"PhysicalSize{axis}" for axis in "ZYX"]
    metadata = {"axes": "ZYX", **dict(zip(keys, volume.spacing or (), strict=False))}
    tifffile.imwrite(stream, volume.voxels, ome=True, photometric="minisblack", metadata=metadata)
    return stream.getvalue()


def decode_npy(stream: BinaryIO) -> NDArray[Any] | HighBitDepthPixels:
    """Return the array in `stream`, without its axes of length 1.

    Raises:
        UnreadableImageError: It is too large, or its values are not real numbers.
    """
    if np.lib.format.read_magic(stream) == (1, 0):
        shape, _, _ = np.lib.format.read_array_header_1_0(stream)
    else:
        shape, _, _ = np.lib.format.read_array_header_2_0(stream)
    check_voxel_count(shape)
    stream.seek(0)
    values: NDArray[Any] = np.squeeze(np.load(stream, allow_pickle=False))
    if values.dtype.kind not in "buif" or not values.size:
        raise UnreadableImageError(f"it has {values.size} {values.dtype} values, not grey levels")
    if values.dtype == np.uint8:
        return values
    return HighBitDepthPixels(values, values.dtype.name, is_stack=True)


def _decode_planes(directory: Path) -> NDArray[Any] | HighBitDepthPixels:
    planes: list[NDArray[Any]] = []
    high_bit_depth_plane = None
    files = sort_by_depth(list(filter(is_image, list_directory(directory))))
    for file in files:
        try:
            plane = decode_image(file)
        except UnexpectedStackError as error:
            raise UnreadableImageError("a directory of stacks, not of planes") from error
        except UnreadableImageError as error:
            raise UnreadableImageError(f"its plane {file.name}: {error}") from error
        if isinstance(plane, HighBitDepthPixels):
            high_bit_depth_plane = plane
            planes.append(np.atleast_3d(plane.values).mean(axis=2, dtype=np.float32))
        else:
            planes.append(np.asarray(convert_to_rgb(plane, PER_FILE_SCALING).convert("L")))
        check_voxel_count((len(files), *planes[-1].shape))
        if (planes[-1].shape, planes[-1].dtype) != (planes[0].shape, planes[0].dtype):
            raise UnreadableImageError(
                f"its plane {file.name} differs in size or bit depth from the first"
            )
    values = np.array(planes)
    if high_bit_depth_plane:
        return replace(high_bit_depth_plane, values=values, is_stack=True, alpha=None)
    return values


def _convert_to_zyx(
    decoded: NDArray[Any] | HighBitDepthPixels, axes: str | None, scaling: IntensityScaling
) -> PixelArray:
    values = decoded.values if isinstance(decoded, HighBitDepthPixels) else decoded
    axes = axes or "Q" * values.ndim
    if values.ndim < 3:
        raise UnreadableImageError("a single plane, where a stack is needed")
    if values.ndim != len(axes):
        raise UnreadableImageError(
            f"it has {values.ndim} axes, but '{axes}' names {len(axes)}", parameter="axes"
        )
    axes = infer_axes(axes, values.shape)
    values = values.transpose([axes.index(axis) for axis in "ZYXC" if axis in axes])
    if min(values.shape[1:3]) < MIN_IMAGE_SIZE:
        raise UnreadableImageError(
            f"its planes are under {MIN_IMAGE_SIZE} pixels wide or high. Check the axes",
            parameter="axes",
        )
    if values.ndim == 4:  # A constant channel, such as an opaque alpha, has no information.
        channels = [index for index in range(values.shape[3]) if np.ptp(values[..., index])] or [0]
        values = values[..., channels].mean(axis=3, dtype=np.float32)
    if isinstance(decoded, HighBitDepthPixels):
        values = scaling(replace(decoded, values=values))
    elif values.dtype != np.uint8:
        values = (values + 0.5).astype(np.uint8)
    return np.ascontiguousarray(values)
