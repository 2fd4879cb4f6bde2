"""Add the history of a sample, the withdrawal of rows, and renamed and archived samples.

The new columns are nullable, and enter `reports.state` only when they are set. Stored rows are
grouped into changes by their user and time, so that they can be taken back too.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_MAX_UPLOAD_GAP = timedelta(seconds=2)
"""The rows of one upload follow each other within this time."""
_ENTRY_KINDS = {"count": "manual count", "checked fields": "field check"}
_SPLIT_LABELS = ("split", "split undone", "withdrawn")

type _Change = dict[str, Any]


def upgrade() -> None:
    """Add the columns and the table `changes`, and fill it."""
    for table in ("fields", "grains", "reviews", "entries"):
        op.add_column(table, sa.Column("is_withdrawn", sa.Boolean(), nullable=True))
    op.add_column("samples", sa.Column("is_archived", sa.Boolean(), nullable=True))
    op.add_column("samples", sa.Column("original_name", sa.String(), nullable=True))
    changes = op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("added", sa.JSON(), nullable=False),
        sa.Column("removed", sa.JSON(), nullable=False),
        sa.Column("who", sa.String(), nullable=False),
        sa.Column("time", sa.String(), nullable=False),
        sa.Column("sample_id", sa.Integer(), sa.ForeignKey("samples.id"), nullable=False),
    )
    op.create_index(op.f("ix_changes_sample_id"), "changes", ["sample_id"])
    for sample_id in op.get_bind().scalars(sa.text("SELECT id FROM samples")).all():
        rows = [*_list_uploads(sample_id), *_list_reviews(sample_id), *_list_others(sample_id)]
        op.bulk_insert(changes, sorted(rows, key=lambda row: row["time"]))


def _read_rows(table: str, sample_id: int, *names: str) -> Sequence[Any]:
    columns: list[Any] = [sa.column(name) for name in ("id", "who", "time", "sample_id", *names)]
    query = sa.select(sa.table(table, *columns)).filter_by(sample_id=sample_id).order_by("id")
    return op.get_bind().execute(query).all()


def _build_change(row: Any, kind: str, description: str, **added: list[int]) -> _Change:
    author = {"sample_id": row.sample_id, "who": row.who, "time": row.time}
    return author | {"kind": kind, "description": description, "added": added, "removed": {}}


def _list_uploads(sample_id: int) -> Iterator[_Change]:
    crops = (row for row in _read_rows("grains", sample_id, "field_id") if row.field_id is None)
    for table, rows in (("fields", _read_rows("fields", sample_id)), ("grains", crops)):
        uploads: list[list[Any]] = []
        for row in rows:
            if not uploads or not _is_same_upload(uploads[-1][-1], row):
                uploads.append([])
            uploads[-1].append(row)
        for upload in uploads:
            description = f"{'Fields' if table == 'fields' else 'Crops'} added: {len(upload)}."
            yield _build_change(upload[0], "upload", description, **{table: [r.id for r in upload]})


def _is_same_upload(previous: Any, row: Any) -> bool:
    gap = datetime.fromisoformat(row.time) - datetime.fromisoformat(previous.time)
    return bool(previous.who == row.who and gap <= _MAX_UPLOAD_GAP)


def _list_reviews(sample_id: int) -> Iterator[_Change]:
    """Yield a change for each answer, mark and split."""
    grains = {r.id: r for r in _read_rows("grains", sample_id, "number", "debris", "clump_number")}
    reviewed_ids = set()
    splits: dict[int, _Change] = {}
    for row in _read_rows("reviews", sample_id, "grain_id", "answer"):
        grain = grains[row.grain_id]
        is_new_mark = grain.debris == "missed" and grain.id not in reviewed_ids
        reviewed_ids.add(grain.id)
        text = f"grain {grain.number} as {row.answer}."
        if row.answer == "split":
            splits[grain.number] = _build_change(row, "split", f"Split grain {grain.number}.")
            splits[grain.number]["added"] = defaultdict(list, reviews=[row.id])
            yield splits[grain.number]
        elif is_new_mark and grain.clump_number in splits:
            splits[grain.clump_number]["added"]["grains"].append(grain.id)
        elif is_new_mark:
            yield _build_change(row, "mark", f"Marked {text}", grains=[grain.id])
        elif row.answer in _SPLIT_LABELS:
            yield _build_change(row, "withdrawal", f"Recorded {text}")
        else:
            yield _build_change(row, "answers", f"Answered {text}", reviews=[row.id])


def _list_others(sample_id: int) -> Iterator[_Change]:
    for row in _read_rows("readings", sample_id, "version"):
        model = f"version {row.version}" if row.version else "an exported model"
        yield _build_change(row, "recount", f"Classified with {model}.")
    for row in _read_rows("entries", sample_id, "kind"):
        kind = _ENTRY_KINDS.get(row.kind, "entry")
        yield _build_change(row, kind, f"Entered: {row.kind}.", entries=[row.id])
    for row in _read_rows("reports", sample_id, "number"):
        yield _build_change(row, "report", f"Signed report {row.number}.")
