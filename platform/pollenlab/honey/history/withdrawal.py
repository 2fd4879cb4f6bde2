"""Withdraw and restore rows. A withdrawn row stays in the database, and no query sees it."""

from collections.abc import Iterable
from itertools import batched
from pathlib import PurePath

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.change_schema import ChangeKind, RowIds
from pollenlab.honey.db.entry_schema import EntryKind
from pollenlab.honey.db.models import ChangeRow, EntryRow, ReviewRow
from pollenlab.honey.db.queries import SampleRecords, read_sample_records
from pollenlab.honey.history.changes import Change, ChangeLog, insert_change
from pollenlab.honey.history.shared_grains import copy_shared_grains
from pollenlab.honey.labels import MISSED, SPLIT, SPLIT_UNDONE
from pollenlab.honey.review.answers import make_missing_grain_error
from pollenlab.honey.review.field_checks import find_field_regions
from pollenlab.honey.review.marks import check_restored_grains
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.text import format_names

_MAX_PARAMETER_COUNT = 10_000
"""The ids in one statement. SQLite and PostgreSQL both limit them."""
_UNDO_PREFIX = "Took back change"


class Withdrawal:
    """Takes back parts of one sample. Each method records and returns one change.

    Args:
        session: The write transaction in which `snapshot` was read.
        snapshot: The sample.
        user: The account to record.
    """

    def __init__(self, session: Session, snapshot: SampleSnapshot, user: str) -> None:
        self._session, self._snapshot, self._user = session, snapshot, user

    def undo_change(self, number: int) -> Change | None:
        """Reverse change `number`. See `Sample.undo_change`."""
        log = ChangeLog(self._session, self._snapshot.sample.id)
        if not 1 <= number <= len(log.rows):
            raise PollenlabError(
                f"{self._snapshot.sample.name} has no change {number}. Its changes are numbered "
                f"from 1 to {len(log.rows)}."
            )
        change = log.get_change(number)
        if change.undone:
            return None
        if not change.can_undo:
            raise PollenlabError(
                f"Change {number} ({change.kind}) cannot be taken back. Only a later change of the "
                "same kind replaces it."
            )
        removed, restored = log.get_reversal(number)
        has_later_upload = any(row.kind == ChangeKind.UPLOAD for row in log.rows[number:])
        if has_later_upload and self._has_images(restored, log):
            raise PollenlabError(
                f"Images were added after change {number}, and may repeat those that it withdrew. "
                "Upload the withdrawn images again, so that they are compared."
            )
        description = f"{_UNDO_PREFIX} {number}."
        if change.kind != ChangeKind.UNDO:
            description = f"{_UNDO_PREFIX} {number}: {change.description}"
        return self._apply(ChangeKind.UNDO, description, removed, restored)

    def withdraw_answers(self, numbers: Iterable[int]) -> Change | None:
        """Make the grains `numbers` unreviewed. See `Sample.withdraw_answers`."""
        rows, grain_numbers = {row.number: row for row in self._snapshot.records.grains}, {}
        for number in numbers:
            if not (row := rows.get(number)):
                raise make_missing_grain_error(self._snapshot.sample.name, number)
            if row.exclusion_reason == MISSED:
                raise PollenlabError(
                    f"Grain {number} is a mark, and has no label but its answer. Withdraw the mark."
                )
            grain_numbers[row.id] = str(number)
        reviews = [
            review
            for review in self._snapshot.records.reviews
            if review.grain_id in grain_numbers
            and review.reviewed_label not in (SPLIT, SPLIT_UNDONE)
        ]
        names = format_names(list(dict.fromkeys(grain_numbers[r.grain_id] for r in reviews)))
        removed = RowIds(reviews={review.id for review in reviews})
        return self._withdraw_rows(f"Withdrew the answer of grain {names}.", removed)

    def withdraw_fields(self, numbers: Iterable[str | int]) -> Change | None:
        """Withdraw whole fields. See `Sample.withdraw_fields`."""
        field_numbers = self._snapshot.records.field_numbers
        withdrawn_numbers = set(field_numbers.values()) - {
            field_numbers[row.id] for row in self._snapshot.records.fields
        }
        regions = [
            find_field_regions(self._snapshot, number)[0]
            for number in numbers
            if str(number).strip() not in map(str, withdrawn_numbers)
        ]
        names = format_names(
            [f"{field_numbers[r.field]} ({PurePath(r.file).name})" for r in regions]
        )
        removed = RowIds(fields={region.field for region in regions})
        return self._withdraw_rows(f"Withdrew field {names}.", removed)

    def withdraw_manual_count(self) -> Change | None:
        """Withdraw the manual count, and those that it replaced."""
        query = select(EntryRow.id).filter_by(
            sample_id=self._snapshot.sample.id, kind=EntryKind.MANUAL_COUNTS
        )
        removed = RowIds(entries=set(self._session.scalars(query)))
        return self._withdraw_rows("Withdrew the manual count.", removed)

    def _has_images(self, rows: RowIds, log: ChangeLog) -> bool:
        """Return whether `rows` has a field or a crop, as opposed to only marks."""
        uploads = (RowIds.model_validate(r.added) for r in log.rows if r.kind == ChangeKind.UPLOAD)
        return bool(rows.fields) or any(upload.grains & rows.grains for upload in uploads)

    def _withdraw_rows(self, description: str, rows: RowIds) -> Change | None:
        return self._apply(ChangeKind.WITHDRAWAL, description, rows, RowIds()) if rows else None

    def _apply(
        self, kind: ChangeKind, description: str, removed: RowIds, restored: RowIds
    ) -> Change:
        session, before = self._session, self._snapshot
        removed = _add_dependent_rows(before.records, removed)
        self._set_withdrawn(removed, True)
        self._set_withdrawn(restored, False)
        if removed.fields or restored.fields:
            copies = copy_shared_grains(session, before.sample.id, removed.reviews, self._user)
            if copies.grains:
                description += f" Grains kept in overlapping fields: {len(copies.grains)}."
            restored |= copies
        records = read_sample_records(session, before.sample.id)
        self._check_parents(records)
        check_restored_grains(before, SampleSnapshot(records, before.rules_directory))
        row = ChangeRow(
            sample_id=before.sample.id,
            user=self._user,
            kind=kind,
            description=description,
            added=restored.to_json(),
            removed=removed.to_json(),
        )
        return insert_change(session, row)

    def _set_withdrawn(self, rows: RowIds, is_withdrawn: bool) -> None:
        for table, ids in rows.list_tables():
            for batch in batched(ids, _MAX_PARAMETER_COUNT, strict=False):
                statement = update(table).where(table.id.in_(batch))
                self._session.execute(statement.values(is_withdrawn=is_withdrawn))

    def _check_parents(self, records: SampleRecords) -> None:
        """Refuse to restore an answer without its grain, or a grain without its field."""
        query = select(ReviewRow.grain_id).filter_by(sample_id=records.sample.id)
        reviewed_ids = set(self._session.scalars(query))
        field_ids = {None, *(row.id for row in records.fields)}
        if reviewed_ids - {row.id for row in records.grains} or any(
            row.field_id not in field_ids for row in records.grains
        ):
            raise PollenlabError(
                "This change belongs to an image or a mark that is withdrawn. Restore that first."
            )


def _add_dependent_rows(records: SampleRecords, rows: RowIds) -> RowIds:
    """Add the grains of the fields in `rows`, and the reviews of all of those grains."""
    grain_ids = rows.grains | {row.id for row in records.grains if row.field_id in rows.fields}
    review_ids = {row.id for row in records.reviews if row.grain_id in grain_ids}
    return rows | RowIds(grains=grain_ids, reviews=review_ids)
