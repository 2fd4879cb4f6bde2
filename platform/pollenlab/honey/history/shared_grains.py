"""Keep the grains of a withdrawn field that a remaining photograph shows too.

Such a grain was counted only in the earlier field. Withdrawing a photograph that was taken again
would otherwise remove the grains of both.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import Any

from sqlalchemy import inspect, select
from sqlalchemy.orm import Session

from pollenlab.honey.db.change_schema import RowIds
from pollenlab.honey.db.models import FieldRow, GrainRow, PredictionRow, RecordsBase, ReviewRow
from pollenlab.honey.labels import MISSED, SPLIT, SPLIT_UNDONE
from pollenlab.honey.review.marks import is_same_object
from pollenlab.honey.samples.overlaps import read_transforms
from pollenlab.honey.samples.writer import get_next_grain_number


def copy_shared_grains(session: Session, sample_id: int, review_ids: Set[int], user: str) -> RowIds:
    """Copy each uncounted shared grain into the first field that shows it, and return the copies.

    Args:
        session: A write transaction, in which the fields are already withdrawn.
        sample_id: The sample.
        review_ids: The reviews that were withdrawn with the fields. They are copied too.
        user: The account to record.
    """
    copies = RowIds()
    for grain, field, box in _find_uncounted_grains(session, sample_id):
        location = {"field_id": field.id, "file": field.name, "box": box}
        number = get_next_grain_number(session, sample_id)
        copy_id = _copy_row(session, grain, number=number, user=user, **location)
        copies.grains.add(copy_id)
        for prediction in session.scalars(select(PredictionRow).filter_by(grain_id=grain.id)).all():
            _copy_row(session, prediction, grain_id=copy_id)
        query = select(ReviewRow).filter_by(grain_id=grain.id).order_by(ReviewRow.id)
        for review in session.scalars(query.execution_options(include_withdrawn=True)).all():
            if review.id in review_ids and review.reviewed_label not in (SPLIT, SPLIT_UNDONE):
                copies.reviews.add(_copy_row(session, review, grain_id=copy_id))
    return copies


def _find_uncounted_grains(
    session: Session, sample_id: int
) -> Iterator[tuple[GrainRow, FieldRow, list[int]]]:
    """Yield a withdrawn grain, a remaining field that shares it, and its box in that field."""

    def list_rows[Row: (FieldRow, GrainRow)](table: type[Row]) -> list[Row]:
        query = select(table).filter_by(sample_id=sample_id).order_by(table.id)
        return list(session.scalars(query.execution_options(include_withdrawn=True)))

    fields, grains = list_rows(FieldRow), list_rows(GrainRow)
    transforms = read_transforms(fields)
    # A copy has the digest of its original.
    current_digests = {grain.digest for grain in grains if not grain.is_withdrawn}
    grains_by_field: dict[int | None, list[GrainRow]] = defaultdict(list)
    for grain in grains:
        if grain.is_withdrawn and grain.exclusion_reason != MISSED:
            grains_by_field[grain.field_id].append(grain)
    for field in (field for field in fields if not field.is_withdrawn):
        for other_id, transform in transforms.get(field.id, {}).items():
            for grain in grains_by_field[other_id]:
                if not grain.box or grain.digest in current_digests:
                    continue
                mapped_box = transform.map_box(grain.box)
                boxes = (box for box in field.shared_boxes or [] if is_same_object(box, mapped_box))
                if box := next(boxes, None):
                    current_digests.add(grain.digest)
                    yield grain, field, box


def _copy_row(session: Session, row: RecordsBase, **changes: Any) -> int:
    """Insert a copy of `row` that is not withdrawn and has `changes`, and return its id."""
    names = {column.key for column in inspect(type(row)).column_attrs} - {"id", "is_withdrawn"}
    copy = type(row)(**{name: getattr(row, name) for name in names} | changes)
    session.add(copy)
    session.flush()
    return copy.id
