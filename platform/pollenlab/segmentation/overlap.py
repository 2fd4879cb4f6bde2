"""Count each grain once among photographs that overlap, from its best view."""

import functools
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.io import SkippedFile
from pollenlab.segmentation.overlap_views import Role, View, keep_best_view, resolve_conflicts
from pollenlab.segmentation.registration import ObjectKey, Registration
from pollenlab.segmentation.registration_features import FieldFeatures, find_keypoints
from pollenlab.segmentation.registration_patches import FieldPyramid, ReducedField
from pollenlab.segmentation.results import (
    Detection,
    PreviousField,
    PreviousFieldFinder,
    Segmentation,
)
from pollenlab.segmentation.sensor_dust import find_sensor_dust
from pollenlab.segmentation.spool import Spool, read_result, write_result
from pollenlab.segmentation.transform import Transform
from pollenlab.system import track_progress

_DUST_REASON = "sensor dust"
_CACHED_PYRAMID_COUNT = 12  # of up to 14 MB each
_MAX_COPY_SHIFT = 0.003  # of the field's diagonal
_COPY_LEVEL, _MAX_COPY_DIFFERENCE = 2, 6  # a pyramid level, and grey levels
_MAX_CUT_GAP_PIXELS = 2


def remove_repeated_grains(
    results: Iterable[Segmentation | SkippedFile],
    find_previous_fields: PreviousFieldFinder | None = None,
) -> Iterator[Segmentation | SkippedFile]:
    """Consume `results`, and then yield them with each physical object in only one.

    An unmoved photograph that adds nothing to an earlier one of `results` is skipped. One that is
    itself a previous field is yielded without objects.

    Args:
        results: The photographs, each segmented alone.
        find_previous_fields: Gives the stored fields, which keep every object that they have.
    """
    with tempfile.TemporaryFile() as pixel_file, tempfile.TemporaryFile() as result_file:
        spool = Spool(result_file)
        names_by_digest: dict[str, str] = {}
        for result in results:
            if isinstance(result, SkippedFile):
                yield result
            elif result.digest in names_by_digest:
                yield _skip_copy(result.name, names_by_digest[result.digest])
            else:
                names_by_digest[result.digest] = result.name
                write_result(spool, result)
        collection = _FieldCollection(Spool(pixel_file))
        previous_fields = find_previous_fields(set(names_by_digest)) if find_previous_fields else []
        if len(names_by_digest) == 1 and not previous_fields:
            yield read_result(spool, 0)
            return
        for field in track_progress(previous_fields, "Reading stored fields", "fields"):
            collection.add_previous_field(field)
        indices = range(len(names_by_digest))
        for index in track_progress(indices, "Describing fields", "fields"):
            collection.add_result(read_result(spool, index))
        collection.assign_roles()
        for index in track_progress(indices, "Collecting grains", "fields"):
            yield collection.apply_roles(read_result(spool, index))


class _FieldCollection:
    """The previous fields, followed by the new ones."""

    def __init__(self, pixels: Spool) -> None:
        self._pixels = pixels
        self._names: list[str] = []
        self._digests: list[str] = []
        self._features: list[FieldFeatures] = []
        self._views: list[list[View]] = []
        self._indices_by_digest: dict[str, int] = {}
        self._submitted_indices: set[int] = set()
        self._previous_count = 0
        self._links: dict[int, dict[int, Transform]] = {}
        self._neighbors: dict[int, dict[int, Transform]] = {}

    def add_previous_field(self, field: PreviousField) -> None:
        groups = field.grain_boxes, field.debris_boxes, field.shared_boxes
        boxes = np.array([box for group in groups for box in group], float).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        gaps = np.minimum(boxes[:, :2], field.size - boxes[:, 2:]).min(axis=1)
        views = [
            View(role, bool(gap <= _MAX_CUT_GAP_PIXELS), is_stored=True)
            for role, gap in zip(_list_roles(groups), gaps, strict=True)
        ]
        self._add_field(field, field.read_image(), boxes, views)
        self._previous_count += 1

    def add_result(self, result: Segmentation) -> None:
        if result.digest not in self._indices_by_digest:
            detections = _list_detections(result)
            roles = _list_roles((result.grains, result.debris, result.edge_objects))
            views = [
                View(role, item.is_cut, item.w * item.h, item.sharpness or 0, item.score)
                for role, item in zip(roles, detections, strict=True)
            ]
            boxes = np.array([item.corners for item in detections], float).reshape(-1, 4)
            self._add_field(result, result.image, boxes, views)
        self._submitted_indices.add(self._indices_by_digest[result.digest])

    def _add_field(
        self,
        field: Segmentation | PreviousField,
        image: Image.Image,
        boxes: FloatArray,
        views: list[View],
    ) -> None:
        size = field.size
        reduced = ReducedField.from_image(image, size)
        keypoints, keypoint_radius = find_keypoints(FieldPyramid(reduced))
        features = FieldFeatures(
            size=size,
            boxes=boxes,
            is_grain=np.array([view.role != Role.DEBRIS for view in views], bool),
            is_cut=np.array([view.is_cut for view in views], bool),
            keypoints=keypoints,
            keypoint_radius=keypoint_radius,
        )
        self._indices_by_digest[field.digest] = len(self._names)
        self._names.append(field.name)
        self._digests.append(field.digest)
        self._features.append(features)
        self._views.append(views)
        self._pixels.append(reduced)

    def assign_roles(self) -> None:
        """Register the fields, and mark sensor dust and repeats in the views."""
        if len(self._names) == self._previous_count:
            return

        @functools.lru_cache(_CACHED_PYRAMID_COUNT)
        def load_pyramid(index: int) -> FieldPyramid:
            return FieldPyramid(self._pixels.read(index))

        registration, dust_masks = _register_without_dust(self._features, load_pyramid)
        slide_views = []
        for views, is_dust in zip(self._views, dust_masks, strict=True):
            slide_views.append([views[row] for row in np.flatnonzero(~is_dust)])
            for row in np.flatnonzero(is_dust):
                views[row].role = Role.DUST if views[row].role == Role.GRAIN else Role.DROPPED
        self._links = registration.links
        new_indices = range(self._previous_count, len(self._names))
        self._neighbors = {index: registration.find_neighbors(index) for index in new_indices}
        self._drop_resaved_copies(load_pyramid)

        def list_views(keys: list[ObjectKey]) -> list[View]:
            return [slide_views[index][row] for index, row in keys]

        for keys in registration.list_objects():
            keep_best_view(list_views(keys))
        resolve_conflicts((list_views(a), list_views(b)) for a, b in registration.list_conflicts())

    def _drop_resaved_copies(self, load_pyramid: Callable[[int], FieldPyramid]) -> None:
        """Drop every detection of a copy, so that compression artefacts add no object."""
        for index in range(self._previous_count, len(self._names)):
            for other in self._list_unmoved_predecessors(index):
                first, second = (load_pyramid(i).get_level(_COPY_LEVEL) for i in (index, other))
                if first.shape == second.shape and not np.any(
                    np.abs(first - second) > _MAX_COPY_DIFFERENCE
                ):
                    for view in self._views[index]:
                        view.role = Role.DROPPED
                    break

    def apply_roles(self, result: Segmentation) -> Segmentation | SkippedFile:
        """Return `result`, which was added, with only the objects that it counts."""
        index = self._indices_by_digest[result.digest]
        if index < self._previous_count:
            return replace(result, grains=[], debris=[], edge_objects=[])
        if original := self._find_original(index):
            return _skip_copy(result.name, original)
        overlaps = (other for other in sorted(self._links[index]) if not self._find_original(other))
        return replace(
            _sort_detections(result, self._views[index]),
            overlaps=tuple(self._names[other] for other in overlaps),
            transforms={
                self._digests[other]: transform
                for other, transform in self._neighbors[index].items()
                if other < index
            },
        )

    def _find_original(self, index: int) -> str | None:
        """Return the name of an earlier submitted field to which that at `index` adds nothing."""
        has_grains = any(view.role == Role.GRAIN for view in self._views[index])
        if has_grains or index < self._previous_count:
            return None
        originals = self._submitted_indices.intersection(self._list_unmoved_predecessors(index))
        return self._names[min(originals)] if originals else None

    def _list_unmoved_predecessors(self, index: int) -> Iterator[int]:
        """Yield the earlier fields that show the same area as the one at `index`."""
        for other, transform in self._links[index].items():
            corner, other_corner = (complex(*self._features[i].size) for i in (index, other))
            shifts = transform.apply(np.array([0, corner])) - (0, other_corner)
            if other < index and np.abs(shifts).max() <= _MAX_COPY_SHIFT * abs(other_corner):
                yield other


def _register_without_dust(
    fields: Sequence[FieldFeatures], load_pyramid: Callable[[int], FieldPyramid]
) -> tuple[Registration, list[BoolArray]]:
    """Return the registration of the objects that are not sensor dust, and each field's dust."""

    def register_fields(masks: Sequence[BoolArray]) -> Registration:
        features = list(map(_remove_objects, fields, masks, strict=True))
        registration = Registration(features, load_pyramid)
        registration.link_fields()
        return registration

    suspected_masks = find_sensor_dust(fields, load_pyramid)
    registration = register_fields(suspected_masks)
    slide_motions = {
        index: registration.find_neighbors(index)
        for index, mask in enumerate(suspected_masks)
        if mask.any() and registration.links[index]
    }
    confirmed_masks = find_sensor_dust(fields, load_pyramid, slide_motions)
    if all(np.array_equal(confirmed_masks[i], suspected_masks[i]) for i in slide_motions):
        return registration, suspected_masks
    masks = [confirmed_masks[i] if i in slide_motions else m for i, m in enumerate(suspected_masks)]
    return register_fields(masks), masks


def _skip_copy(name: str, original: str) -> SkippedFile:
    return SkippedFile(name, f"it shows the same field as {original}")


def _list_detections(result: Segmentation) -> list[Detection]:
    return [*result.grains, *result.debris, *result.edge_objects]


def _list_roles(groups: Sequence[Sequence[object]]) -> list[Role]:
    """Return the role of each item in the groups of grains, debris and uncounted grains."""
    roles = Role.GRAIN, Role.DEBRIS, Role.UNCOUNTED
    return [role for role, group in zip(roles, groups, strict=True) for _ in group]


def _remove_objects(field: FieldFeatures, is_removed: BoolArray) -> FieldFeatures:
    is_kept = ~is_removed
    return replace(
        field,
        boxes=field.boxes[is_kept],
        is_grain=field.is_grain[is_kept],
        is_cut=field.is_cut[is_kept],
    )


def _sort_detections(result: Segmentation, views: Sequence[View]) -> Segmentation:
    detections: dict[Role, list[Detection]] = {role: [] for role in Role}
    for detection, view in zip(_list_detections(result), views, strict=True):
        detections[view.role].append(detection)
    dust = [replace(item, debris_reason=_DUST_REASON) for item in detections[Role.DUST]]
    return replace(
        result,
        grains=detections[Role.GRAIN],
        debris=detections[Role.DEBRIS] + dust,
        edge_objects=detections[Role.UNCOUNTED],
        repeated_grains=detections[Role.REPEATED],
    )
