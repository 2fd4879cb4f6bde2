"""Check the grains that an analyst marks in a field against those that are already counted."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import PurePath

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.models import FieldRow
from pollenlab.honey.labels import MISSED
from pollenlab.honey.samples.snapshot import SampleGrain, SampleSnapshot
from pollenlab.honey.samples.stored_field import StoredField
from pollenlab.honey.taxonomy.table import DEBRIS


def is_same_object(first_box: Sequence[int], second_box: Sequence[int]) -> bool:
    """Return whether two boxes (x, y, width, height) outline one object.

    They do if the centre of the smaller lies in the ellipse inscribed in the larger. Intersection
    over union would miss a tight box inside a loose one, and touching grains have boxes that
    intersect.
    """
    smaller, larger = sorted((first_box, second_box), key=lambda box: box[2] * box[3])
    offsets = (
        (2 * (smaller[axis] - larger[axis]) + smaller[axis + 2] - larger[axis + 2])
        / max(1, larger[axis + 2])
        for axis in (0, 1)
    )
    return math.hypot(*offsets) < 1


def is_counted(snapshot: SampleSnapshot, label: str) -> bool:
    """Return whether an object with `label` is in the sample's count."""
    return label != MISSED and snapshot.taxa.key(label) != DEBRIS


def find_overlap(
    field_id: int | None, box: Sequence[int] | None, grains: Iterable[SampleGrain]
) -> SampleGrain | None:
    """Return the first of `grains` that is the object in `box` of the field, or None."""
    for grain in grains:
        if grain.field == field_id and box and grain.box and is_same_object(box, grain.box):
            return grain
    return None


def project_grains(
    snapshot: SampleSnapshot, field_id: int | None, grains: Iterable[SampleGrain]
) -> list[SampleGrain]:
    """Return the `grains` of the photographs that overlap a field, as if they were in it."""
    if field_id is None or not (transforms := snapshot.transforms.get(field_id)):
        return []
    return [
        replace(grain, field=field_id, box=transforms[grain.field].map_box(grain.box))
        for grain in grains
        if grain.box and grain.field in transforms
    ]


def list_shared_boxes(snapshot: SampleSnapshot, field: FieldRow | StoredField) -> list[list[int]]:
    """Return the grains that are visible in `field`, but belong to another one.

    They include those that were detected or marked only in an overlapping photograph.
    """
    detected_boxes = _get_detected_shared_boxes(snapshot, field.id)
    counted_grains = (grain for grain in snapshot.grains if is_counted(snapshot, grain.label))
    projected_boxes = [
        box
        for grain in project_grains(snapshot, field.id, counted_grains)
        if (box := grain.box)
        and 0 <= box[0] + box[2] / 2 <= field.width
        and 0 <= box[1] + box[3] / 2 <= field.height
        and not any(is_same_object(box, detected_box) for detected_box in detected_boxes)
    ]
    return [*detected_boxes, *projected_boxes]


def check_new_mark(
    snapshot: SampleSnapshot, field_id: int, box: Sequence[int], ignored_number: int | None = None
) -> None:
    """Raise `PollenlabError` if `box` outlines a counted grain other than `ignored_number`."""
    grains = [grain for grain in _list_counted_grains(snapshot) if grain.number != ignored_number]
    if grain := find_overlap(field_id, box, project_grains(snapshot, field_id, grains)):
        raise PollenlabError(
            f"The box outlines grain {grain.number} ({grain.label}), which is already counted in "
            f"the overlapping photograph {PurePath(grain.file).name}."
        )
    if any(is_same_object(box, other) for other in _get_detected_shared_boxes(snapshot, field_id)):
        raise PollenlabError("The box outlines a grain that belongs to a neighbouring field.")
    if grain := find_overlap(field_id, box, grains):
        raise PollenlabError(
            f"The box outlines grain {grain.number} ({grain.label}), which is already counted. "
            "Correct that grain, or draw a tighter box. If its box contains several grains, "
            "split it."
        )


def check_counted_once(
    snapshot: SampleSnapshot, grains: Iterable[SampleGrain], counted_grains: Sequence[SampleGrain]
) -> None:
    """Raise `PollenlabError` if a mark or an overlapping photograph counts one of `grains` too."""
    marks = [grain for grain in counted_grains if grain.call == MISSED]
    project_into = cache(partial(project_grains, snapshot, grains=counted_grains))
    for grain in grains:
        others = (g for g in (counted_grains if grain.call == MISSED else marks) if g is not grain)
        if other := find_overlap(grain.field, grain.box, [*others, *project_into(grain.field)]):
            raise PollenlabError(
                f"Object {grain.number} is already counted as grain {other.number}. "
                "Correct that grain or, if it is a mark, withdraw it first."
            )


def check_restored_grains(before: SampleSnapshot, after: SampleSnapshot) -> None:
    """Raise `PollenlabError` if `after` counts an object again that is counted in `before`."""
    previous_numbers = {grain.number for grain in _list_counted_grains(before)}
    grains = _list_counted_grains(after)
    restored_grains = [grain for grain in grains if grain.number not in previous_numbers]
    check_counted_once(after, restored_grains, [g for g in grains if g.number in previous_numbers])
    previous_ids = {row.id for row in before.grain_rows}
    split_numbers = {row.number for row in before.split_rows}
    for row in after.grain_rows:
        if row.id not in previous_ids and row.clump_number in split_numbers:
            raise PollenlabError(f"Grain {row.clump_number} is split again. Undo that split first.")


def format_duplicate_warnings(snapshot: SampleSnapshot) -> list[str]:
    """Return a message for each mark on another counted grain, which release 0.1.0 accepted.

    Such a mark may be a second grain in a cluster, so only the analyst can withdraw it.
    """
    grains, warnings = _list_counted_grains(snapshot), []
    for mark in grains:
        if mark.call == MISSED:
            earlier_grains = (g for g in grains if g.call != MISSED or g.number < mark.number)
            if grain := find_overlap(mark.field, mark.box, earlier_grains):
                warnings.append(
                    f"Mark {mark.number} overlaps grain {grain.number}, and both are counted. "
                    "If they are one grain, withdraw the mark."
                )
    return warnings


def list_false_debris(snapshot: SampleSnapshot) -> set[int]:
    """Return the numbers of real grains that were labelled as debris only to uncount them.

    These are marks, and detected objects under a counted mark. They are not training examples.
    """
    counted_marks = [grain for grain in _list_counted_grains(snapshot) if grain.call == MISSED]
    return {
        grain.number
        for grain in snapshot.grains
        if grain.answer
        and not is_counted(snapshot, grain.answer)
        and (grain.call == MISSED or find_overlap(grain.field, grain.box, counted_marks))
    }


def _get_detected_shared_boxes(snapshot: SampleSnapshot, field_id: int) -> list[list[int]]:
    """Return the stored shared boxes, except those that the field took from a withdrawn one."""
    own_boxes = [row.box for row in snapshot.records.grains if row.field_id == field_id]
    boxes = next(row.shared_boxes or [] for row in snapshot.records.fields if row.id == field_id)
    return [box for box in boxes if box not in own_boxes]


def _list_counted_grains(snapshot: SampleSnapshot) -> list[SampleGrain]:
    return [grain for grain in snapshot.grains if is_counted(snapshot, grain.label)]
