"""Replace a detected clump by the grains that it contains, and undo that.

The parts are marks that refer to the clump. It is not counted while it has parts.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from sqlalchemy import select
from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.models import GrainRow
from pollenlab.honey.db.record_cache import GrainRecord
from pollenlab.honey.labels import MISSED, SPLIT, SPLIT_UNDONE, WITHDRAWN
from pollenlab.honey.review.answers import build_review, make_missing_grain_error, parse_answer
from pollenlab.honey.review.marks import check_new_mark, is_same_object
from pollenlab.honey.samples.ingestion import encode_crop
from pollenlab.honey.samples.regions import get_center
from pollenlab.honey.samples.snapshot import SampleGrain, SampleSnapshot
from pollenlab.honey.samples.stored_field import StoredField
from pollenlab.honey.samples.writer import insert_mark

type ClumpPart = tuple[Sequence[float], str]
"""A grain's box (x, y, width and height in the field's pixels), and its answer."""

_MAX_PART_COUNT = 100
_CLUMP_MARGIN = 0.25
"""How far a part's centre may be outside the clump's box, as a fraction of that box's size."""


def find_clump_field(snapshot: SampleSnapshot, number: int) -> int:
    """Return the field id of object `number`. Raise `PollenlabError` if it cannot be split."""
    row = _get_row(snapshot, number)
    if row.field_id is None or row.exclusion_reason == MISSED:
        raise PollenlabError(
            f"Grain {number} was not detected in a field, so it cannot be split. To replace a "
            "mark, withdraw it and mark each grain."
        )
    return row.field_id


def insert_split(
    session: Session,
    snapshot: SampleSnapshot,
    field: StoredField,
    number: int,
    parts: Sequence[ClumpPart],
    user: str,
) -> list[int]:
    """Store `parts` in place of the object `number` of `field`, and return their numbers.

    Raises:
        PollenlabError: If a part is invalid, or the object is already split differently.
    """
    if not 2 <= len(parts) <= _MAX_PART_COUNT:
        raise PollenlabError(
            f"Splitting grain {number} requires 2 to {_MAX_PART_COUNT} parts, not {len(parts)}."
        )
    clump = _get_clump(snapshot, number)
    boxes, crops = zip(*(field.crop_box(box) for box, _ in parts), strict=True)
    # "ok" gives a part the clump's predicted label.
    labels = [parse_answer(snapshot, clump, answer) for _, answer in parts]
    if stored_parts := _list_parts(snapshot, number):
        numbers = {(str(grain.box), grain.label): grain.number for grain in stored_parts}
        keys = list(zip(map(str, boxes), labels, strict=True))
        if sorted(keys) != sorted(numbers):
            raise PollenlabError(f"Grain {number} is already split. Undo that split first.")
        return [numbers[key] for key in keys]
    _check_boxes(snapshot, clump, field.id, boxes)
    part_numbers = []
    for box, crop in zip(boxes, crops, strict=True):
        encoded_crop = encode_crop(crop, None)
        part_numbers.append(
            insert_mark(session, snapshot.sample.id, field, box, encoded_crop, user, number)
        )
    changes = [(n, MISSED, label) for n, label in zip(part_numbers, labels, strict=True)]
    _insert_changes(session, snapshot, [(number, clump.call, SPLIT), *changes], user)
    return part_numbers


def insert_split_undo(session: Session, snapshot: SampleSnapshot, number: int, user: str) -> None:
    """Withdraw the parts of a clump, if it has any. `number` is the clump's or a part's."""
    number = _get_row(snapshot, number).clump_number or number
    if parts := _list_parts(snapshot, number):
        changes = [(part.number, MISSED, WITHDRAWN) for part in parts]
        changes.append((number, _get_clump(snapshot, number).call, SPLIT_UNDONE))
        _insert_changes(session, snapshot, changes, user)


def _get_row(snapshot: SampleSnapshot, number: int) -> GrainRecord:
    for row in snapshot.records.grains:
        if row.number == number:
            return row
    raise make_missing_grain_error(snapshot.sample.name, number)


def _get_clump(snapshot: SampleSnapshot, number: int) -> SampleGrain:
    """Return the object `number` as it is without its parts."""
    if any(row.number == number for row in snapshot.split_rows):
        rows = [row for row in snapshot.records.grains if row.clump_number != number]
        snapshot = SampleSnapshot(replace(snapshot.records, grains=rows), snapshot.rules_directory)
    return next(grain for grain in snapshot.grains if grain.number == number)


def _list_parts(snapshot: SampleSnapshot, number: int) -> list[SampleGrain]:
    pairs = zip(snapshot.grain_rows, snapshot.grains, strict=True)
    return [grain for row, grain in pairs if row.clump_number == number]


def _check_boxes(
    snapshot: SampleSnapshot, clump: SampleGrain, field_id: int, boxes: Sequence[list[int]]
) -> None:
    clump_box = clump.box or [0, 0, 0, 0]
    for box in boxes:
        axes = zip(get_center(box), get_center(clump_box), clump_box[2:], strict=True)
        if any(abs(a - b) > (0.5 + _CLUMP_MARGIN) * size for a, b, size in axes):
            raise PollenlabError(
                f"The part {box} is outside grain {clump.number}, whose box is {clump_box}."
            )
        check_new_mark(snapshot, field_id, box, ignored_number=clump.number)
    for first_box, second_box in combinations(boxes, 2):
        if is_same_object(first_box, second_box):
            raise PollenlabError(
                f"The parts {first_box} and {second_box} outline one grain. Draw tighter boxes."
            )


def _insert_changes(
    session: Session, snapshot: SampleSnapshot, changes: Sequence[tuple[int, str, str]], user: str
) -> None:
    """Insert a review for each tuple of grain number, predicted label and reviewed label."""
    for number, predicted_label, label in changes:
        query = select(GrainRow.id).filter_by(sample_id=snapshot.sample.id, number=number)
        session.add(
            build_review(snapshot, session.scalars(query).one(), predicted_label, label, user)
        )
