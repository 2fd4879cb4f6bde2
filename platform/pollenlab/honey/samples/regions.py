"""Divide a sample's fields into the regions of the field audit, in a stored random order."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pollenlab.honey.db.models import FieldRow
from pollenlab.honey.db.queries import SampleRecords

MAX_REGION_DETECTIONS = 50
"""A field with more detected grains is divided, so that a complete check stays practical."""
_MIN_DIVISIBLE_SIZE_PX = 64

type _Point = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class FieldRegion:
    """A whole field, or a rectangle of a crowded one, that an analyst can check completely.

    Attributes:
        name: The field's number within the sample, from 1, such as "3". A part of it is "3.2".
        field: The id of the field.
        file: The field's file name.
        box: x, y, width and height in the field's pixels.
        detections: The number of grains that the detector found in it.
        checked: Whether an analyst has confirmed that its detections are complete and correct.
    """

    name: str
    field: int
    file: str
    box: list[int]
    detections: int
    checked: bool

    def contains_object(self, field_id: int | None, box: Sequence[int] | None) -> bool:
        """Return whether the centre of `box`, in the field `field_id`, is in this region."""
        return field_id == self.field and box is not None and _contains(self.box, get_center(box))


def get_center(box: Sequence[float]) -> _Point:
    """Return the centre of `box`, which is x, y, width and height."""
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def list_regions(records: SampleRecords) -> list[FieldRegion]:
    """Return the regions of all fields, in the audit's order.

    Only the detector's output and the stored seeds determine them, so no review changes them.
    """
    centers: dict[int | None, list[_Point]] = defaultdict(list)
    for grain in records.grains:
        if grain.box and grain.exclusion_reason is None:
            centers[grain.field_id].append(get_center(grain.box))
    regions_by_key = {}
    for field in records.fields:
        number = records.field_numbers[field.id]
        parts = list(_divide_box([0, 0, field.width, field.height], centers[field.id]))
        for part_number, (box, detection_count) in enumerate(parts, start=1):
            name = f"{number}.{part_number}" if len(parts) > 1 else str(number)
            regions_by_key[_compute_sort_key(field, part_number)] = FieldRegion(
                name=name,
                field=field.id,
                file=field.name,
                box=box,
                detections=detection_count,
                checked=records.entries.field_checks.get(name) == box,
            )
    return [regions_by_key[key] for key in sorted(regions_by_key)]


def _compute_sort_key(field: FieldRow, part_number: int) -> bytes:
    return hashlib.sha256(f"{field.audit_seed or field.digest}:{part_number}".encode()).digest()


def _divide_box(box: list[int], points: Sequence[_Point]) -> Iterator[tuple[list[int], int]]:
    """Halve the longer side until each part has few enough `points`. Yield parts and counts."""
    x, y, width, height = box
    if len(points) <= MAX_REGION_DETECTIONS or max(width, height) < _MIN_DIVISIBLE_SIZE_PX:
        yield box, len(points)
        return
    if width >= height:
        halves = [x, y, width // 2, height], [x + width // 2, y, width - width // 2, height]
    else:
        halves = [x, y, width, height // 2], [x, y + height // 2, width, height - height // 2]
    for half in halves:
        yield from _divide_box(half, [point for point in points if _contains(half, point)])


def _contains(box: Sequence[int], point: _Point) -> bool:
    return box[0] <= point[0] < box[0] + box[2] and box[1] <= point[1] < box[1] + box[3]
