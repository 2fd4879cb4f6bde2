"""The methods of `Sample` that list its changes, take them back, and rename or archive it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from pollenlab.honey.history.changes import Change, ChangeLog
from pollenlab.honey.history.identity import rename_sample, set_archived
from pollenlab.honey.history.withdrawal import Withdrawal
from pollenlab.honey.samples.handle import SampleHandle


@dataclass(frozen=True, kw_only=True)
class SampleHistory(SampleHandle):
    """A base of `Sample`.

    A method that takes something back returns the change that records this, or None if there was
    nothing left to take back. It raises `PollenlabError` if a grain would be counted twice.
    """

    def list_changes(self) -> list[Change]:
        """Return the history, oldest first: who changed what, and when."""
        with self.database.open_session() as session:
            log = ChangeLog(session, self.id)
        return [log.get_change(index + 1) for index in range(len(log.rows))]

    def undo_change(self, number: int) -> Change | None:
        """Take back change `number` of the history. Taking back the result restores it.

        Raises:
            PollenlabError: If there is no such change, or it is a report, a recount, a new name
                or an archival.
        """
        with self._begin_withdrawal() as withdrawal:
            return withdrawal.undo_change(number)

    def find_last_answer(self) -> Change | None:
        """Return the answers that `undo_last_answer` would take back, or None."""
        with self.database.open_session() as session:
            return ChangeLog(session, self.id).find_last_answer(self.user)

    def undo_last_answer(self, expected_change: int | None = None) -> Change | None:
        """Take back the answers that this user saved last, and return their change, or None.

        Each grain has its earlier answer again, if it had one.

        Args:
            expected_change: Do nothing unless this is still the number of `find_last_answer()`.
        """
        with self.database.begin_transaction(self.id) as session:
            change = ChangeLog(session, self.id).find_last_answer(self.user)
            if not change or expected_change not in (None, change.number):
                return None
            Withdrawal(session, self._read_snapshot(session), self.user).undo_change(change.number)
        return replace(change, undone=True, can_undo=False)

    def withdraw_answers(self, numbers: Iterable[int]) -> Change | None:
        """Take back all answers for the grains `numbers`, so that they are unreviewed again."""
        with self._begin_withdrawal() as withdrawal:
            return withdrawal.withdraw_answers(numbers)

    def withdraw_fields(self, *numbers: str | int) -> Change | None:
        """Take back fields with their grains, answers and marks. Other fields keep their numbers.

        A grain that an overlapping photograph also shows is counted in that one from then on.
        """
        with self._begin_withdrawal() as withdrawal:
            return withdrawal.withdraw_fields(numbers)

    def withdraw_manual_count(self) -> Change | None:
        """Take back the manual count, and any earlier one that it replaced."""
        with self._begin_withdrawal() as withdrawal:
            return withdrawal.withdraw_manual_count()

    def change_name(self, name: str) -> Self:
        """Return the sample under its new `name`. Signed reports keep the name that they show.

        Raises:
            PollenlabError: If `name` is invalid, or belongs to another sample.
        """
        with self.database.begin_transaction(self.id) as session:
            return replace(self, name=rename_sample(session, self.id, name, self.user))

    def move_to_archive(self) -> None:
        """Leave the sample out of lists, and of training unless it is named. Nothing is deleted."""
        with self.database.begin_transaction(self.id) as session:
            set_archived(session, self.id, True, self.user)

    def restore_from_archive(self) -> None:
        """Reverse `move_to_archive`."""
        with self.database.begin_transaction(self.id) as session:
            set_archived(session, self.id, False, self.user)

    @contextmanager
    def _begin_withdrawal(self) -> Iterator[Withdrawal]:
        with self.database.begin_transaction(self.id) as session:
            yield Withdrawal(session, self._read_snapshot(session), self.user)
