"""Read the scenes of Zeiss CZI, Nikon ND2 and Leica LIF files, through the extra `slides`."""

import importlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pollenlab.errors import UnreadableImageError
from pollenlab.io.limits import MAX_DECODED_BYTES
from pollenlab.io.slides.scene import (
    DECODED_SIZE_MESSAGE,
    Level,
    Region,
    Scene,
    describe_unsupported_axes,
    merge_channels,
)

type _PlaneLoader = Callable[[], list[NDArray[Any]]]
type _CachingReader = Callable[[_PlaneLoader, Region, int], NDArray[Any]]

_UM_PER_METER = 1e6


@contextmanager
def open_czi_scenes(stream: BinaryIO) -> Iterator[list[Scene]]:
    """Yield the scenes of a CZI file, each with its mosaic tiles at their recorded positions."""
    with _import_reader("czifile", "CZI").CziFile(stream) as file:
        metadata = file.xml_element
        bit_depth = None if metadata is None else metadata.findtext(".//Image/ComponentBitCount")
        yield [
            Scene(
                levels=[_build_czi_level(image, level) for level in image.levels],
                um_per_px=image.mpp[0] if image.mpp else None,
                plane_count=image.sizes.get("Z", 1),
                white_level=_compute_white_level(bit_depth),
                unsupported_reason=describe_unsupported_axes(image.sizes),
                is_disjoint=True,
            )
            for image in file.scenes.values()
        ]


def _build_czi_level(image: Any, level: Any) -> Level:
    # A level's own size includes padding, so its reduction is taken from one of its tiles.
    entry = level.directory_entries[0]
    x_index = entry.dims.index("X")
    factor = 1 if level is image else round(entry.shape[x_index] / entry.stored_shape[x_index])
    width, height = (math.ceil(side / factor) for side in image.bbox[2:])
    return Level((width, height), partial(_read_czi_region, image, level, factor))


def _read_czi_region(
    image: Any, level: Any, factor: int, region: Region, plane: int
) -> NDArray[Any]:
    left, top, right, bottom = region
    sizes = {"C": image.sizes.get("C", 1), "Y": bottom - top, "X": right - left}
    shape = *sizes.values(), image.sizes.get("S", 1)
    # czifile takes a region in full-resolution stage pixels, at every level.
    x, y = image.bbox[0] + left * factor, image.bbox[1] + top * factor
    roi = x, y, sizes["X"] * factor, sizes["Y"] * factor
    selection = {"Z": image.start[image.dims.index("Z")] + plane} if "Z" in image.dims else {}
    try:
        view = level(roi=roi, **selection)
    except ValueError:  # The region lies outside the scanned area, which need not be a rectangle.
        return merge_channels(np.zeros(shape, image.dtype), "CYXS")
    return merge_channels(view.asarray().reshape(shape), "CYXS")


@contextmanager
def open_nd2_scenes(stream: BinaryIO) -> Iterator[list[Scene]]:
    """Yield a scene for each stage position of an ND2 file."""
    with _import_reader("nd2", "ND2").ND2File(stream) as file:
        frames_by_position = defaultdict(list)
        for frame_index, indices in enumerate(file.loop_indices or [{}]):
            frames_by_position[indices.get("P", 0)].append(frame_index)
        reason = describe_unsupported_axes(file.sizes, position_axes="P")
        is_compressed = file.attributes.compressionType == "lossless"
        if is_compressed and file.nbytes > MAX_DECODED_BYTES * len(frames_by_position):
            reason = DECODED_SIZE_MESSAGE
        # An uncalibrated file states exactly 1 µm per pixel.
        um_per_px = file.voxel_size().x
        read_region = _make_caching_reader()
        size = file.attributes.widthPx, file.attributes.heightPx
        yield [
            Scene(
                levels=[Level(size, partial(read_region, partial(_load_nd2_planes, file, frames)))],
                um_per_px=None if um_per_px == 1 else um_per_px,
                plane_count=len(frames),
                white_level=_compute_white_level(file.attributes.bitsPerComponentSignificant),
                unsupported_reason=reason,
            )
            for frames in frames_by_position.values()
        ]


def _load_nd2_planes(file: Any, frame_indices: list[int]) -> list[NDArray[Any]]:
    """Return planes with the axes C, Y, X and S. Uncompressed ones are mapped, not read."""
    attributes, sample_count = file.attributes, file.components_per_channel
    shape = -1, attributes.heightPx, attributes.widthPx, sample_count
    planes = [file.read_frame(index).reshape(shape) for index in frame_indices]
    # NIS-Elements stores colour as BGR, and nd2 returns the stored order.
    return [plane[..., 2::-1] for plane in planes] if file.is_rgb else planes


@contextmanager
def open_lif_scenes(stream: BinaryIO) -> Iterator[list[Scene]]:
    """Yield a scene for each image of a LIF file, and for each tile of an unmerged mosaic."""
    with _import_reader("liffile", "LIF").LifFile(stream) as file:
        images = [image for image in file.images if not image.is_flim]
        # LAS X saves a mosaic's tiles as "NAME", and their stitched copy as "NAME_Merged".
        merged_names = {
            image.name.partition("Merg")[0].rstrip(" _") for image in images if "Merg" in image.name
        }
        read_region = _make_caching_reader()
        yield [
            _build_lif_scene(image, position, read_region)
            for image in images
            if "M" not in image.sizes or image.name not in merged_names
            for position in range(image.sizes.get("M", 1))
        ]


def _build_lif_scene(image: Any, position: int, read_region: _CachingReader) -> Scene:
    sizes = image.sizes
    reason = describe_unsupported_axes(sizes, position_axes="M")
    if image.nbytes > MAX_DECODED_BYTES * sizes.get("M", 1):
        reason = DECODED_SIZE_MESSAGE
    x_meters = image.coords.get("X", ())
    channel = image.xml_element.find(".//ChannelDescription")
    read = partial(read_region, partial(_load_lif_planes, image, position))
    return Scene(
        levels=[Level((sizes.get("X", 1), sizes.get("Y", 1)), read)],
        um_per_px=float(abs(x_meters[1] - x_meters[0])) * _UM_PER_METER if len(x_meters) else None,
        plane_count=sizes.get("Z", 1),
        white_level=_compute_white_level(channel.get("Resolution")),
        unsupported_reason=reason,
    )


def _load_lif_planes(image: Any, position: int) -> list[NDArray[Any]]:
    """Return planes with the axes C, Y, X and S."""
    sizes = image.sizes
    shape = sizes.get("C", 1), sizes["Y"], sizes["X"], sizes.get("S", 1)
    planes = [np.empty(shape, image.dtype) for _ in range(sizes.get("Z", 1))]
    for z, plane in enumerate(planes):
        for channel, values in enumerate(plane):
            indices = {"M": position, "Z": z, "C": channel}
            frame = image.frame(**{axis: indices[axis] for axis in indices if axis in sizes})
            values[:] = frame.reshape(values.shape)
    return planes


def _make_caching_reader() -> _CachingReader:
    """Return a reader of regions that keeps the planes of only the last scene that it read."""
    load_planes = lru_cache(maxsize=1)(lambda loader: loader())

    def read_region(loader: _PlaneLoader, region: Region, plane: int) -> NDArray[Any]:
        left, top, right, bottom = region
        # The copy outlives the file's memory mapping.
        return merge_channels(load_planes(loader)[plane][:, top:bottom, left:right].copy(), "CYXS")

    return read_region


def _compute_white_level(bit_depth: object) -> float | None:
    """Return None for 16 bits, which writers record regardless of the camera."""
    text = str(bit_depth)
    return 2.0 ** int(text) - 1 if text.isdecimal() and 8 < int(text) < 16 else None


def _import_reader(module_name: str, format_name: str) -> Any:
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        raise UnreadableImageError(
            f"reading {format_name} needs the package {module_name}. Install pollenlab[slides]"
        ) from error
