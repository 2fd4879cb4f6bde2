"""Read a field's file one plane at a time, with its scale, and recognise slide scans."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image

from pollenlab.array_types import PixelArray
from pollenlab.data import (
    VolumeOptions,
    get_plausible_scale,
    read_metadata_scale,
    read_series_volume,
    read_volume,
)
from pollenlab.errors import UnreadableImageError
from pollenlab.io import (
    MAX_PIXELS,
    NPY_MAGIC,
    PER_FILE_SCALING,
    IntensityScaling,
    MultipleSeriesError,
    OversizedScanError,
    Scene,
    SkippedFile,
    TiffSeries,
    UnexpectedStackError,
    check_image_size,
    convert_to_rgb,
    decode_plane,
    decode_tiff_image,
    group_pages,
    is_stack,
    is_vendor_file,
    list_series,
    open_scenes,
    open_source,
    open_tiff,
    read_header,
    read_image,
    read_voxel_size,
)

Source = tuple[str, Path | bytes]
type _PlaneReader = Callable[[], Image.Image]

# Microscope cameras take smaller images.
_MIN_SCAN_PIXELS, _MIN_SCAN_LENGTH = 52_000_000, 10_000


@dataclass(frozen=True)
class Plane:
    """One image of a file.

    Attributes:
        file: The name of the file, or of a scene in it.
        page: Its index among the images of `file`.
        pages: The number of those images.
        um_per_px: The scale that the file states.
        read: Decodes it to 8-bit RGB.
        continues_stack: Whether the file declares it and the previous plane as one focal series.
    """

    file: str
    page: int
    pages: int
    um_per_px: float | None
    read: Callable[[], Image.Image]
    continues_stack: bool = False

    @property
    def name(self) -> str:
        """The file, with the page number if it has several."""
        return f"{self.file}, page {self.page + 1}" if self.pages > 1 else self.file


def is_scan(source: Source) -> bool:
    """Return whether `source` is a slide scan, which is read in tiles. No pixel is decoded."""
    _, content = source
    try:
        with open_scenes(content) as scenes:
            return any(has_scan_size(scene) and not _is_large_field(scene) for scene in scenes)
    except UnreadableImageError as error:
        return isinstance(error, OversizedScanError)


def has_scan_size(scene: Scene) -> bool:
    """Return whether `scene` is larger than the image of a microscope camera."""
    return math.prod(scene.size) >= _MIN_SCAN_PIXELS or max(scene.size) >= _MIN_SCAN_LENGTH


def _is_large_field(scene: Scene) -> bool:
    """Return whether `scene` is a photograph, or cannot be tiled, and can be decoded whole."""
    needs_whole_image = scene.is_photograph or scene.unsupported_reason is not None
    return needs_whole_image and math.prod(scene.size) <= MAX_PIXELS


def format_scene_name(file_name: str, scene_index: int, scene_count: int) -> str:
    """Return `file_name`, with the scene's number if the file has several."""
    return f"{file_name}, scene {scene_index + 1}" if scene_count > 1 else file_name


def read_planes(
    source: Source, scaling: IntensityScaling = PER_FILE_SCALING
) -> Iterator[tuple[Plane, Image.Image] | SkippedFile]:
    """Yield each plane of each series in `source`, with deep values scaled by `scaling`.

    A failure ends the planes with its reason.
    """
    name, content = source
    try:
        if is_vendor_file(content):
            yield from _read_scene_planes(name, content, scaling)
            return
        try:
            image = read_image(content, scaling=scaling)
        except UnexpectedStackError, MultipleSeriesError:
            for plane in _list_planes(name, content, scaling):
                yield plane, plane.read()
        else:
            read = partial(read_image, content, scaling=scaling)
            yield Plane(name, 0, 1, read_metadata_scale(content), read), image
    except UnreadableImageError as error:
        yield SkippedFile(name, str(error))


def _read_scene_planes(
    file_name: str, content: Path | bytes, scaling: IntensityScaling
) -> Iterator[tuple[Plane, Image.Image] | SkippedFile]:
    with open_scenes(content) as scenes:
        for scene_index, scene in enumerate(scenes):
            name = format_scene_name(file_name, scene_index, len(scenes))
            if scene.unsupported_reason:
                yield SkippedFile(name, scene.unsupported_reason)
                continue
            check_image_size(*scene.size)
            scale = get_plausible_scale(scene.um_per_px)
            for index in range(scene.plane_count):
                read = partial(_read_scene_plane, content, scene_index, index, scaling)
                plane = Plane(name, index, scene.plane_count, scale, read, index > 0)
                yield plane, scene.read_image((0, 0, *scene.size), index, scaling)


def _read_scene_plane(
    content: Path | bytes, scene_index: int, plane_index: int, scaling: IntensityScaling
) -> Image.Image:
    with open_scenes(content) as scenes:
        scene = scenes[scene_index]
        return scene.read_image((0, 0, *scene.size), plane_index, scaling)


def _list_planes(name: str, content: Path | bytes, scaling: IntensityScaling) -> list[Plane]:
    entries: list[tuple[float | None, _PlaneReader, bool]] = []
    with open_source(content) as stream:
        if read_header(stream).startswith(NPY_MAGIC):
            voxels = read_volume(content, VolumeOptions(scaling=scaling)).voxels
            entries += [(None, partial(_convert_plane, plane), False) for plane in voxels]
        else:
            with open_tiff(stream) as file:
                file_scale = read_metadata_scale(content)
                for index, series in enumerate(list_series(file)):
                    scale = _get_series_scale(series, file_scale)
                    readers = _list_readers(content, series, index, scaling)
                    entries += [
                        (scale, read, plane_index > 0 and "Z" in series.axes)
                        for plane_index, read in enumerate(readers)
                    ]
    return [
        Plane(name, page, len(entries), scale, read, continues_stack)
        for page, (scale, read, continues_stack) in enumerate(entries)
    ]


def _get_series_scale(series: TiffSeries, file_scale: float | None) -> float | None:
    """`file_scale` is that of the first series. An OME header may give each its own."""
    first_size, size = (read_voxel_size(series.tiff, index)[2] for index in (0, series.index))
    return file_scale if size == first_size or not file_scale else size or None


def _list_readers(
    content: Path | bytes, series: TiffSeries, series_index: int, scaling: IntensityScaling
) -> list[_PlaneReader]:
    if not is_stack(series, None):
        return [partial(_read_plane, content, series_index, None, scaling)]
    if len(series.pages) > 1 and (groups := group_pages(series)):
        return [partial(_read_plane, content, series_index, pages, scaling) for pages in groups]
    voxels = read_series_volume(series, VolumeOptions(scaling=scaling)).voxels
    return [partial(_convert_plane, plane) for plane in voxels]


def _read_plane(
    content: Path | bytes, series_index: int, pages: Sequence[int] | None, scaling: IntensityScaling
) -> Image.Image:
    with open_source(content) as stream, open_tiff(stream) as file:
        series = list_series(file)[series_index]
        decoded = decode_plane(series, pages) if pages else decode_tiff_image(series)
        return convert_to_rgb(decoded, scaling)


def _convert_plane(plane: PixelArray) -> Image.Image:
    return Image.fromarray(plane).convert("RGB")
