"""Record each write transaction as one change of its sample, and hide withdrawn rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath

from sqlalchemy import event, select
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria

from pollenlab.honey.db.change_schema import ChangeKind, RowIds
from pollenlab.honey.db.entry_schema import EntryKind
from pollenlab.honey.db.models import (
    ChangeRow,
    EntryRow,
    FieldRow,
    GrainRow,
    InferenceRunRow,
    ReportRow,
    ReviewRow,
    WithdrawableMixin,
)
from pollenlab.honey.labels import MISSED, SPLIT, SPLIT_UNDONE, WITHDRAWN
from pollenlab.text import format_names

type _LoggedRow = FieldRow | GrainRow | ReviewRow | EntryRow | InferenceRunRow | ReportRow

_LOGGED_TABLES = (FieldRow, GrainRow, ReviewRow, EntryRow, InferenceRunRow, ReportRow)


class RecordsSession(Session):
    """A session whose queries skip withdrawn rows, unless they set `include_withdrawn=True`."""


@event.listens_for(RecordsSession, "do_orm_execute")
def _hide_withdrawn_rows(state: ORMExecuteState) -> None:
    is_query = state.is_select and not state.is_column_load
    if is_query and not state.execution_options.get("include_withdrawn"):
        state.statement = state.statement.options(
            with_loader_criteria(
                WithdrawableMixin, lambda row: row.is_withdrawn.is_not(True), include_aliases=True
            )
        )


@contextmanager
def log_changes(session: Session) -> Iterator[None]:
    """On exit, add a change for each sample that gained rows, and no `ChangeRow` of its own."""
    new_rows: dict[int, list[_LoggedRow]] = defaultdict(list)
    logged_sample_ids = set()

    @event.listens_for(session, "pending_to_persistent")
    def collect_row(_: Session, row: object) -> None:
        if isinstance(row, ChangeRow):
            logged_sample_ids.add(row.sample_id)
        elif isinstance(row, _LOGGED_TABLES):
            new_rows[row.sample_id].append(row)
            # An upload would otherwise keep all of its images in memory.
            if isinstance(row, FieldRow | GrainRow):
                session.expire(row, ["image_bytes"])

    yield
    session.flush()
    for sample_id in new_rows.keys() - logged_sample_ids:
        rows = new_rows[sample_id]
        kinds, descriptions = zip(*_describe_rows(session, rows), strict=True)
        added = RowIds(
            fields={row.id for row in _select_rows(rows, FieldRow)},
            grains={row.id for row in _select_rows(rows, GrainRow)},
            reviews={row.id for row in _select_rows(rows, ReviewRow)},
            entries={row.id for row in _select_rows(rows, EntryRow)},
        )
        session.add(
            ChangeRow(
                sample_id=sample_id,
                user=rows[0].user,
                kind=kinds[0],
                description=" ".join(descriptions),
                added=added.to_json(),
            )
        )


def _select_rows[Row](rows: Iterable[object], table: type[Row]) -> list[Row]:
    return [row for row in rows if isinstance(row, table)]


def _describe_rows(session: Session, rows: list[_LoggedRow]) -> Iterator[tuple[ChangeKind, str]]:
    """Yield a kind and a sentence for each part of a change, the main part first."""
    for report in _select_rows(rows, ReportRow):
        yield ChangeKind.REPORT, f"Signed report {report.number}."
    fields = _select_rows(rows, FieldRow)
    grains = [row for row in _select_rows(rows, GrainRow) if row.exclusion_reason != MISSED]
    if files := [row.name for row in fields] or [row.file for row in grains]:
        names = [PurePath(file).name for file in files]
        noun = "Fields" if fields else "Crops"
        yield ChangeKind.UPLOAD, f"{noun} added: {len(files)} ({format_names(names)})."
    if reviews := _select_rows(rows, ReviewRow):
        yield _describe_reviews(session, reviews, _select_rows(rows, GrainRow))
    for run in _select_rows(rows, InferenceRunRow):
        model = f"version {run.version}" if run.version else "an exported model"
        yield ChangeKind.RECOUNT, f"Classified with {model}."
    yield from map(_describe_entry, _select_rows(rows, EntryRow))


def _describe_reviews(
    session: Session, reviews: Sequence[ReviewRow], new_grains: Sequence[GrainRow]
) -> tuple[ChangeKind, str]:
    numbers: dict[str, list[str]] = defaultdict(list)
    query = select(ReviewRow.reviewed_label, GrainRow.number).join(GrainRow)
    # The sample is locked, so its reviews from the first of `reviews` on are all new.
    query = query.where(ReviewRow.sample_id == reviews[0].sample_id)
    query = query.where(ReviewRow.id >= min(review.id for review in reviews))
    for label, number in session.execute(query.order_by(GrainRow.number)):
        numbers[label].append(str(number))
    if clumps := numbers.pop(SPLIT_UNDONE, None):
        return ChangeKind.WITHDRAWAL, f"Undid the split of grain {clumps[0]}."
    if list(numbers) == [WITHDRAWN]:
        return ChangeKind.WITHDRAWAL, f"Withdrew the mark of grain {', '.join(numbers[WITHDRAWN])}."
    clumps = numbers.pop(SPLIT, None)
    labels = "; ".join(f"{format_names(grains)} as {label}" for label, grains in numbers.items())
    if clumps:
        return ChangeKind.SPLIT, f"Split grain {clumps[0]} into {labels}."
    if new_grains:
        return ChangeKind.MARK, f"Marked grain {labels}."
    return ChangeKind.ANSWERS, f"Answered grain {labels}."


def _describe_entry(entry: EntryRow) -> tuple[ChangeKind, str]:
    match entry.kind:
        case EntryKind.MANUAL_COUNTS:
            total = sum(entry.values.values())
            return ChangeKind.MANUAL_COUNT, f"Entered a manual count of {total} objects."
        case EntryKind.FIELD_CHECKS:
            sentences = (
                f"{'Confirmed' if box else 'Took back the check of'} field {name}."
                for name, box in entry.values.items()
            )
            return ChangeKind.FIELD_CHECK, " ".join(sentences)
        case EntryKind.SKIPPED_FILES:
            return ChangeKind.ENTRY, f"Could not read {format_names(list(entry.values))}."
        case EntryKind.RULE_SELECTION:
            names = ", ".join(entry.values["names"] or ["the default"])
            return ChangeKind.ENTRY, f"Selected the rules: {names}."
    values = (
        f"{key.replace('_', ' ')} = {'(none)' if value in (None, '') else value}"
        for key, value in entry.values.items()
    )
    return ChangeKind.ENTRY, f"Entered {'; '.join(values)}."
