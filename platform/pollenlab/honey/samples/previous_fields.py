"""Read the stored fields of the sample that new photographs will join."""

import io
from collections import defaultdict
from functools import partial

from PIL import Image
from sqlalchemy import select
from sqlalchemy.orm import Session

from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.models import FieldRow, GrainRow, ReviewRow, SampleRow
from pollenlab.honey.db.queries import find_sample
from pollenlab.honey.labels import WITHDRAWN
from pollenlab.honey.samples.naming import SampleDestination
from pollenlab.honey.samples.writer import is_resubmission
from pollenlab.segmentation import PreviousField
from pollenlab.text import generate_numbered_names


def find_previous_fields(
    database: RecordsDatabase, destination: SampleDestination, digests: set[str]
) -> list[PreviousField]:
    """Return the photographs of the sample under which fields with `digests` will be stored.

    The tiles of slide scans are left out.
    """
    with database.open_session() as session:
        if not (sample := _find_joined_sample(session, destination, digests)):
            return []
        grain_boxes, debris_boxes = _read_boxes(session, sample.id)
        query = select(FieldRow).filter_by(sample_id=sample.id).order_by(FieldRow.id)
        return [
            PreviousField(
                name=row.name,
                digest=row.digest,
                size=(row.width, row.height),
                read_image=partial(_read_image, database, row.id),
                grain_boxes=grain_boxes[row.id],
                debris_boxes=debris_boxes[row.id],
                shared_boxes=row.shared_boxes or [],
            )
            for row in session.scalars(query)
            if not row.scan_origin
        ]


def _find_joined_sample(
    session: Session, destination: SampleDestination, digests: set[str]
) -> SampleRow | None:
    """Return the existing sample that `insert_images` will add to, if there is one."""
    if destination.naming == "new":
        return None
    names = generate_numbered_names(destination.name)
    while row := find_sample(session, destination.project, next(names)):
        if row.is_archived:
            continue
        if destination.naming == "chosen" or is_resubmission(session, row.id, digests):
            return row
    return None


type _BoxesByField = dict[int | None, list[list[int]]]


def _read_boxes(session: Session, sample_id: int) -> tuple[_BoxesByField, _BoxesByField]:
    """Return the boxes of counted or reviewed objects, and those of unreviewed debris."""
    reviews = select(ReviewRow).filter_by(sample_id=sample_id).order_by(ReviewRow.id)
    labels = {review.grain_id: review.reviewed_label for review in session.scalars(reviews)}
    grain_boxes: _BoxesByField = defaultdict(list)
    debris_boxes: _BoxesByField = defaultdict(list)
    for row in session.scalars(select(GrainRow).filter_by(sample_id=sample_id)):
        if row.box and labels.get(row.id) != WITHDRAWN:
            is_debris = row.exclusion_reason and row.id not in labels
            (debris_boxes if is_debris else grain_boxes)[row.field_id].append(row.box)
    return grain_boxes, debris_boxes


def _read_image(database: RecordsDatabase, field_id: int) -> Image.Image:
    with database.open_session() as session:
        return Image.open(io.BytesIO(session.get_one(FieldRow, field_id).image_bytes))
