"""The fields that an analyst has corrected, as training data for a detector."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from pollenlab.honey.db.models import FieldRow
from pollenlab.honey.review.marks import is_counted, list_false_debris, list_shared_boxes
from pollenlab.honey.samples.snapshot import SampleGrain, SampleSnapshot
from pollenlab.honey.samples.stored_field import StoredField


@dataclass(frozen=True, kw_only=True)
class CorrectedField:
    """A field with reviewed boxes: x, y, width and height, in the original's pixels.

    Attributes:
        name: Its file name.
        digest: The hash of the original's pixels.
        width: The original's width.
        height: The original's height.
        jpeg: The stored image, which may be smaller than the original.
        grain_boxes: Objects answered as pollen, marks and the parts of split clumps. In a checked
            region, also the counted grains without an answer.
        debris_boxes: Objects answered as debris, and the outer box of each split clump.
        unreviewed_boxes: The other counted grains, and grains that are counted in another field.
        is_checked: Whether the whole field is checked, so that it holds no other grain.
    """

    name: str
    digest: str
    width: int
    height: int
    jpeg: bytes
    grain_boxes: list[list[int]]
    debris_boxes: list[list[int]]
    unreviewed_boxes: list[list[int]]
    is_checked: bool


def list_corrected_fields(
    snapshot: SampleSnapshot, load_field: Callable[[int], StoredField]
) -> list[CorrectedField]:
    """Return each field that has an answer, a mark, a split clump or a checked region."""
    false_debris_numbers = list_false_debris(snapshot)
    grains_by_field: dict[int | None, list[SampleGrain]] = defaultdict(list)
    for grain in snapshot.grains:
        if grain.number not in false_debris_numbers:
            grains_by_field[grain.field].append(grain)
    corrected_fields = []
    for field in snapshot.records.fields:
        grains = grains_by_field[field.id]
        regions = [region for region in snapshot.regions if region.field == field.id]
        checked_regions = [region for region in regions if region.checked]
        if not checked_regions and not any(grain.answer for grain in grains):
            continue
        grain_boxes, unreviewed_boxes = [], list_shared_boxes(snapshot, field)
        debris_boxes = [r.box for r in snapshot.split_rows if r.field_id == field.id and r.box]
        for grain in grains:
            if not grain.box:
                continue
            if not is_counted(snapshot, grain.label):
                if grain.answer:
                    debris_boxes.append(grain.box)
            elif grain.answer or any(
                r.contains_object(field.id, grain.box) for r in checked_regions
            ):
                grain_boxes.append(grain.box)
            else:
                unreviewed_boxes.append(grain.box)
        corrected_fields.append(
            CorrectedField(
                name=field.name,
                digest=field.digest,
                width=field.width,
                height=field.height,
                jpeg=load_field(field.id).jpeg,
                grain_boxes=_clip_boxes(grain_boxes, field),
                debris_boxes=_clip_boxes(debris_boxes, field),
                unreviewed_boxes=_clip_boxes(unreviewed_boxes, field),
                is_checked=len(checked_regions) == len(regions),
            )
        )
    return corrected_fields


def _clip_boxes(boxes: list[list[int]], field: FieldRow) -> list[list[int]]:
    """Clip `boxes` to `field`. A grain on the seam of two tiles extends beyond its own."""
    clipped_boxes = []
    for x, y, width, height in boxes:
        left, right = max(0, x), min(field.width, x + width)
        top, bottom = max(0, y), min(field.height, y + height)
        if left < right and top < bottom:
            clipped_boxes.append([left, top, right - left, bottom - top])
    return clipped_boxes
