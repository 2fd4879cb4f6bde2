"""The schemas of the values in the table `changes`."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from pollenlab.honey.db.models import EntryRow, FieldRow, GrainRow, ReviewRow

type WithdrawableTable = type[FieldRow | GrainRow | ReviewRow | EntryRow]


class ChangeKind(StrEnum):
    """The stored values of the column `kind`."""

    UPLOAD = "upload"
    ANSWERS = "answers"
    MARK = "mark"
    SPLIT = "split"
    MANUAL_COUNT = "manual count"
    FIELD_CHECK = "field check"
    ENTRY = "entry"
    RECOUNT = "recount"
    REPORT = "report"
    WITHDRAWAL = "withdrawal"
    UNDO = "undo"
    RENAME = "rename"
    ARCHIVE = "archive"


class RowIds(BaseModel):
    """The value of `ChangeRow.added` and `ChangeRow.removed`: row ids, by table name."""

    model_config = ConfigDict(frozen=True)

    fields: set[int] = set()
    grains: set[int] = set()
    reviews: set[int] = set()
    entries: set[int] = set()

    def list_tables(self) -> list[tuple[WithdrawableTable, set[int]]]:
        """Return each table with its ids."""
        return [
            (FieldRow, self.fields),
            (GrainRow, self.grains),
            (ReviewRow, self.reviews),
            (EntryRow, self.entries),
        ]

    def to_json(self) -> dict[str, list[int]]:
        """Return the value to store."""
        return {name: sorted(ids) for name, ids in self if ids}

    def __bool__(self) -> bool:
        return any(ids for _, ids in self)

    def __and__(self, other: RowIds) -> RowIds:
        return RowIds(**{name: ids & getattr(other, name) for name, ids in self})

    def __or__(self, other: RowIds) -> RowIds:
        return RowIds(**{name: ids | getattr(other, name) for name, ids in self})

    def __sub__(self, other: RowIds) -> RowIds:
        return RowIds(**{name: ids - getattr(other, name) for name, ids in self})
