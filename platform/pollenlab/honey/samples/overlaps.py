"""Store and read where a sample's photographs lie relative to each other."""

from collections import defaultdict
from collections.abc import Sequence

from pollenlab.honey.db.entry_schema import FieldOverlap, StoredTransform
from pollenlab.honey.db.models import FieldRow
from pollenlab.honey.db.queries import SampleRecords
from pollenlab.segmentation import Segmentation, Transform
from pollenlab.text import normalize_text


def encode_overlap(result: Segmentation) -> FieldOverlap:
    """Return the value of `FieldRow.overlap` for a segmented field."""
    return FieldOverlap(
        fields=[normalize_text(name) for name in result.overlaps],
        repeated=len(result.repeated_grains),
        transforms={
            digest: StoredTransform(
                rotation=(transform.rotation.real, transform.rotation.imag),
                shift=(transform.shift.real, transform.shift.imag),
            )
            for digest, transform in result.transforms.items()
        },
    )


def read_transforms(fields: Sequence[FieldRow]) -> dict[int, dict[int | None, Transform]]:
    """Return, by field id, the mappings from the fields that may overlap it, by their ids."""
    ids_by_digest = {field.digest: field.id for field in fields}
    transforms: dict[int, dict[int | None, Transform]] = defaultdict(dict)
    for field in fields:
        for digest, stored in FieldOverlap.model_validate(field.overlap or {}).transforms.items():
            # A copy that added no grain was not stored.
            if other_id := ids_by_digest.get(digest):
                transform = Transform(complex(*stored.rotation), complex(*stored.shift))
                transforms[other_id][field.id] = transform
                transforms[field.id][other_id] = transform.invert()
    return dict(transforms)


def summarize_overlaps(records: SampleRecords) -> tuple[dict[str, list[str]], int]:
    """Return the names of the fields that each field overlaps, and the number of repeated grains.

    Withdrawn fields are left out, and so are the grains that another field took from them.
    """
    field_names = {field.name for field in records.fields}
    own_boxes = {(grain.field_id, *grain.box) for grain in records.grains if grain.box}
    overlaps, repeated_count = {}, 0
    for field in records.fields:
        overlap = FieldOverlap.model_validate(field.overlap or {})
        taken_count = sum((field.id, *box) in own_boxes for box in field.shared_boxes or [])
        repeated_count += max(0, overlap.repeated - taken_count)
        if names := [name for name in overlap.fields if name in field_names]:
            overlaps[field.name] = names
    return overlaps, repeated_count
