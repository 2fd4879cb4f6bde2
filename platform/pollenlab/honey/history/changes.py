"""Read the changes of a sample, and whether each can still be taken back."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from pollenlab.honey.db.change_schema import ChangeKind, RowIds
from pollenlab.honey.db.models import ChangeRow, GrainRow, ReviewRow
from pollenlab.honey.labels import WITHDRAWN


@dataclass(frozen=True, kw_only=True)
class Change:
    """One step in the history of a sample.

    Attributes:
        number: Its position in the history, from 1.
        kind: What was changed, such as "upload" or "answers".
        description: What was done, as it was recorded at that time.
        who: The account that made it.
        time: The UTC time, in ISO 8601 format.
        grains: For answers, the numbers of their grains.
        undone: Whether it has been taken back.
        can_undo: Whether `Sample.undo_change` would take something back.
    """

    number: int
    kind: ChangeKind
    description: str
    who: str
    time: str
    grains: list[int]
    undone: bool
    can_undo: bool


class ChangeLog:
    """The changes of one sample, as of the transaction `session`.

    Attributes:
        rows: Oldest first. The number of a change is its index plus 1.
        withdrawn: The sample's withdrawn rows.
    """

    def __init__(self, session: Session, sample_id: int) -> None:
        query = select(ChangeRow).filter_by(sample_id=sample_id).order_by(ChangeRow.id)
        self.rows = list(session.scalars(query))
        self.withdrawn = read_withdrawn_rows(session, sample_id)
        reviews = select(ReviewRow.id, ReviewRow.reviewed_label, GrainRow.id, GrainRow.number)
        reviews = reviews.join(GrainRow).where(ReviewRow.sample_id == sample_id)
        self._grain_numbers: dict[int, int] = {}
        self._withdrawn_mark_ids: set[int] = set()
        for review_id, label, grain_id, number in session.execute(
            reviews.execution_options(include_withdrawn=True)
        ):
            self._grain_numbers[review_id] = number
            if label == WITHDRAWN and review_id not in self.withdrawn.reviews:
                self._withdrawn_mark_ids.add(grain_id)

    def get_reversal(self, number: int) -> tuple[RowIds, RowIds]:
        """Return the rows to withdraw and the rows to restore, to take change `number` back."""
        row = self.rows[number - 1]
        added = RowIds.model_validate(row.added)
        is_marking = row.kind in (ChangeKind.MARK, ChangeKind.SPLIT)
        if row.kind == ChangeKind.REPORT or (
            is_marking and added.grains <= self._withdrawn_mark_ids
        ):
            return RowIds(), RowIds()
        return added - self.withdrawn, RowIds.model_validate(row.removed) & self.withdrawn

    def get_change(self, number: int) -> Change:
        """Return the change `number`, which must exist."""
        row, can_undo = self.rows[number - 1], any(self.get_reversal(number))
        review_ids = RowIds.model_validate(row.added).reviews
        return Change(
            number=number,
            kind=ChangeKind(row.kind),
            description=row.description,
            who=row.user,
            time=row.created_at,
            grains=sorted({self._grain_numbers[review_id] for review_id in review_ids}),
            undone=not can_undo and row.kind != ChangeKind.REPORT and any((row.added, row.removed)),
            can_undo=can_undo,
        )

    def find_last_answer(self, user: str) -> Change | None:
        """Return the latest answers of `user` that are not taken back, or None."""
        for number, row in reversed(list(enumerate(self.rows, start=1))):
            if (row.kind, row.user) == (ChangeKind.ANSWERS, user) and any(
                self.get_reversal(number)
            ):
                return self.get_change(number)
        return None


def read_withdrawn_rows(session: Session, sample_id: int) -> RowIds:
    """Return the ids of the sample's withdrawn rows."""
    withdrawn = RowIds()
    for table, ids in withdrawn.list_tables():
        query = select(table.id).filter_by(sample_id=sample_id, is_withdrawn=True)
        ids.update(session.scalars(query.execution_options(include_withdrawn=True)))
    return withdrawn


def insert_change(session: Session, row: ChangeRow) -> Change:
    """Insert `row` in place of the transaction's automatic change, and return it."""
    session.add(row)
    number = session.scalars(select(func.count(ChangeRow.id)).filter_by(sample_id=row.sample_id))
    return ChangeLog(session, row.sample_id).get_change(number.one())
