"""Find the grains of a slide scan tile by tile, so that memory use does not depend on its size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.data import get_plausible_scale
from pollenlab.errors import UnreadableImageError
from pollenlab.io import Region, Scene, SkippedFile, ValueRange, open_scenes
from pollenlab.segmentation.boxes import compute_centers, compute_iou, compute_sizes
from pollenlab.segmentation.decoding import DetectedBoxes
from pollenlab.segmentation.field_segmentation import build_segmentation
from pollenlab.segmentation.focus_stacking import stack_planes
from pollenlab.segmentation.grain_detector import GrainDetector
from pollenlab.segmentation.reader import Plane, Source, format_scene_name, has_scan_size
from pollenlab.segmentation.results import (
    TILE_DIGEST_SEPARATOR,
    BoxProvider,
    Detection,
    Segmentation,
)
from pollenlab.segmentation.scan_survey import survey_scan
from pollenlab.segmentation.scan_tiling import choose_tiling, list_tiles, sample_grain_sizes
from pollenlab.system import track_progress

# Two tiles see a grain on their seam with slightly different boxes.
_SEAM_TOLERANCE = 0.15  # of the box's size
_MIN_SAME_OBJECT_IOU = 0.5


def segment_scan(
    source: Source,
    detector: GrainDetector,
    um_per_px: float | None = None,
    preferred_ranges: Sequence[ValueRange] = (),
    imported_boxes: BoxProvider | None = None,
) -> Iterator[Segmentation | SkippedFile]:
    """Yield each tile of the scan `source` that is not bare glass, as a field.

    Every object belongs to one tile. A tile, scene or file that cannot be read is a `SkippedFile`.

    Args:
        source: The name and the content of the file.
        detector: The detector.
        um_per_px: The scale, which overrides the file's own.
        preferred_ranges: Value ranges that scale a scan of over 8 bits, where they fit.
        imported_boxes: Gives the objects of a whole scene, in place of `detector`.
    """
    file_name, content = source
    try:
        with open_scenes(content) as scenes:
            for index, scene in enumerate(scenes):
                name = format_scene_name(file_name, index, len(scenes))
                if scene.unsupported_reason:
                    yield SkippedFile(name, scene.unsupported_reason)
                elif not has_scan_size(scene) and not scene.is_disjoint:
                    reason = "it is a small image beside a scan, and may show the same grains"
                    yield SkippedFile(name, reason)
                else:
                    scale = um_per_px or get_plausible_scale(scene.um_per_px)
                    objects = imported_boxes([name], scene.size) if imported_boxes else None
                    yield from _segment_scene(
                        scene, name, detector, scale, preferred_ranges, objects
                    )
    except UnreadableImageError as error:
        yield SkippedFile(file_name, str(error))


def _segment_scene(
    scene: Scene,
    name: str,
    detector: GrainDetector,
    um_per_px: float | None,
    preferred_ranges: Sequence[ValueRange],
    imported_objects: DetectedBoxes | None,
) -> Iterator[Segmentation | SkippedFile]:
    survey = survey_scan(scene, preferred_ranges)
    if not survey.has_content.any():
        yield SkippedFile(name, "it shows only bare glass")
        return
    tiling = choose_tiling(
        sample_grain_sizes(scene, survey, detector)
        if imported_objects is None
        else compute_sizes(imported_objects.boxes)
    )
    tiles = list_tiles(scene.size, tiling.tile_size, survey)
    seams = _SeamTracker()
    for tile in track_progress(tiles, "Finding grains in the scan", "tiles"):
        window = tiling.add_margin(tile, scene.size)
        readers = [
            partial(scene.read_image, window, index, survey.scaling)
            for index in range(scene.plane_count)
        ]
        try:
            field = stack_planes([Plane(name, 0, 1, um_per_px, read) for read in readers])
        except UnreadableImageError as error:
            yield SkippedFile(_format_tile_name(name, tile), str(error))
            continue
        objects = (
            detector.detect(field.image, tiling.finest_factor)
            if imported_objects is None
            else _select_window_objects(imported_objects, window)
        )
        result = build_segmentation(field, objects, detector.settings, um_per_px)
        digest = f"{survey.digest}{TILE_DIGEST_SEPARATOR}{','.join(map(str, tile))}"
        yield replace(_crop_to_tile(result, window, tile, seams), digest=digest)


def _select_window_objects(objects: DetectedBoxes, window: Region) -> DetectedBoxes:
    """Return the objects of a scan whose centre is in `window`, in the pixels of `window`."""
    centers = compute_centers(objects.boxes)
    objects = objects.select(((centers >= window[:2]) & (centers < window[2:])).all(axis=1))
    start, stop = np.tile(window[:2], 2), np.tile(window[2:], 2)
    return replace(objects, boxes=np.clip(objects.boxes, start, stop) - start)


def _format_tile_name(scene_name: str, tile: Region) -> str:
    return f"{scene_name}, tile at {tile[0]}, {tile[1]}"


class _SeamTracker:
    """Assigns each object to one tile, given the tiles row by row."""

    def __init__(self) -> None:
        self._assigned_boxes: FloatArray = np.zeros((0, 4))

    def assign_objects(self, detections: Sequence[Detection], tile: Region) -> set[Detection]:
        """Return those of `detections`, in pixels of `tile`, that belong to it.

        They have their centre in or close to the tile, and belong to no earlier tile.
        """
        boxes = np.reshape([item.corners for item in detections], (-1, 4)) + np.tile(tile[:2], 2)
        centers, tolerances = compute_centers(boxes), _SEAM_TOLERANCE * compute_sizes(boxes)
        depths = np.minimum(centers - tile[:2], tile[2:] - centers).min(axis=1)
        # Only the boxes that reach this row of tiles can be seen again.
        earlier_boxes = self._assigned_boxes[self._assigned_boxes[:, 3] >= tile[1]]
        is_own = depths >= -tolerances
        for index in np.flatnonzero(is_own & (depths < compute_sizes(boxes))):
            is_own[index] = (compute_iou(boxes[index], earlier_boxes) < _MIN_SAME_OBJECT_IOU).all()
        self._assigned_boxes = np.concatenate([earlier_boxes, boxes[is_own]])
        return {item for item, is_selected in zip(detections, is_own, strict=True) if is_selected}


def _crop_to_tile(
    result: Segmentation, window: Region, tile: Region, seams: _SeamTracker
) -> Segmentation:
    """Return the part of `result`, which covers `window`, that belongs to `tile`."""
    left, top = tile[0] - window[0], tile[1] - window[1]
    width, height = tile[2] - tile[0], tile[3] - tile[1]

    def select_visible(detections: list[Detection]) -> list[Detection]:
        moved = (replace(item, x=item.x - left, y=item.y - top) for item in detections)
        return [item for item in moved if -item.w < item.x < width and -item.h < item.y < height]

    grains, debris = select_visible(result.grains), select_visible(result.debris)
    own_objects = seams.assign_objects([*grains, *debris], tile)
    shared_grains = [grain for grain in grains if grain not in own_objects]
    return replace(
        result,
        name=_format_tile_name(result.files[0], tile),
        image=result.image.crop((left, top, left + width, top + height)),
        grains=[grain for grain in grains if grain in own_objects],
        debris=[item for item in debris if item in own_objects],
        edge_objects=[*select_visible(result.edge_objects), *shared_grains],
        scan_origin=tile[:2],
    )
