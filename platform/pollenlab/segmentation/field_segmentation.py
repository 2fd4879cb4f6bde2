"""Turn the boxes of one field into its grains, debris and edge objects, with their crops."""

import numpy as np

from pollenlab.array_types import IntArray
from pollenlab.segmentation.crops import GrainCropper
from pollenlab.segmentation.decoding import DetectedBoxes
from pollenlab.segmentation.edge_rule import apply_edge_rule
from pollenlab.segmentation.focus import measure_sharpness
from pollenlab.segmentation.focus_stacking import FieldStack
from pollenlab.segmentation.grain_detector import (
    DetectorSettings,
)
from pollenlab.segmentation.results import Detection, Segmentation

# No pollen grain is smaller or larger.
_MIN_SIZE_UM, _MAX_SIZE_UM = 4, 300


def build_segmentation(
    field: FieldStack, objects: DetectedBoxes, settings: DetectorSettings, um_per_px: float | None
) -> Segmentation:
    """Sort `objects` into grains, debris and edge objects, and crop each at its sharpest plane.

    Raises:
        UnreadableImageError: If a plane of `field` can no longer be read.
    """
    objects = objects.select(np.lexsort(objects.boxes.T[:2]))
    min_score = min(settings.debris_threshold, settings.grain_threshold)
    objects = objects.select(objects.scores >= min_score)
    is_in_view, is_cut = apply_edge_rule(objects, field.image)
    is_grain = objects.scores >= settings.grain_threshold
    boxes = np.round(objects.boxes).astype(int)
    listed_indices = np.flatnonzero(is_in_view | is_grain).tolist()
    planes = {index: field.find_sharpest_plane(boxes[index]) for index in listed_indices}
    detections = {}
    for plane in sorted(set(planes.values())):
        image = field.read_plane(plane)
        cropper = GrainCropper(image, boxes[is_grain])
        for index in (index for index in listed_indices if planes[index] == plane):
            left, top, right, bottom = boxes[index].tolist()
            size_um = _measure_size_um(boxes[index], bool(is_cut[index]), um_per_px)
            reason = _get_debris_reason(bool(is_grain[index]), size_um)
            detections[index] = Detection(
                x=left,
                y=top,
                w=right - left,
                h=bottom - top,
                plane=plane,
                crop=cropper.crop(boxes[index], is_cut=bool(is_cut[index])),
                debris_reason=reason if is_in_view[index] else None,
                is_cut=bool(is_cut[index]),
                um_per_px=um_per_px,
                size_um=size_um,
                score=float(objects.scores[index]),
                sharpness=measure_sharpness(image, boxes[index]),
            )
    in_view = [detections[index] for index in listed_indices if is_in_view[index]]
    return Segmentation(
        name=field.name,
        digest=field.digest,
        image=field.image,
        files=tuple(plane.file for plane in field.planes),
        um_per_px=um_per_px,
        grains=[detection for detection in in_view if not detection.debris_reason],
        debris=[detection for detection in in_view if detection.debris_reason],
        edge_objects=[detections[index] for index in listed_indices if not is_in_view[index]],
    )


def _measure_size_um(box: IntArray, is_cut: bool, um_per_px: float | None) -> float | None:
    """Return the equivalent diameter of the box's ellipse, or the longer side of a cut one."""
    if not um_per_px:
        return None
    extents = box[2:] - box[:2]
    return round(float(extents.max() if is_cut else np.sqrt(extents.prod())) * um_per_px, 1)


def _get_debris_reason(is_grain: bool, size_um: float | None) -> str | None:
    if not is_grain:
        return "low score"
    if size_um is None or _MIN_SIZE_UM <= size_um <= _MAX_SIZE_UM:
        return None
    return "speck" if size_um < _MIN_SIZE_UM else "too large"
