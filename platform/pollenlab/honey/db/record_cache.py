"""Read a sample's fields, grains and predictions, and keep those of recent samples in memory.

They are most of a sample's rows, and an answer changes none of them. They are only inserted or
withdrawn, so covering indexes show whether the cached ones are current. Grains and predictions are
named tuples, which load and read several times as fast as ORM objects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from pollenlab.honey.db.models import FieldRow, GrainRow, InferenceRunRow, PredictionRow

_CACHED_SAMPLE_COUNT = 4


class GrainRecord(NamedTuple):
    """The columns of a `GrainRow`, without its image and its author."""

    id: int
    number: int
    audit_sort_key: float
    file: str
    digest: str
    field_id: int | None
    box: list[int] | None
    size_um: float | None
    um_per_px: float | None
    exclusion_reason: str | None
    clump_number: int | None
    sharpness: float | None


class PredictionRecord(NamedTuple):
    """The value columns of a `PredictionRow`."""

    margin: float
    domain_confidence: float
    in_training_set: bool
    probabilities: bytes
    embedding: bytes


@dataclass(frozen=True, kw_only=True)
class ImageRecords:
    """The rows from a sample's images, oldest first. Threads share them, and must not modify them.

    Attributes:
        fields: Its fields.
        grains: Its crops, detected objects and marks.
        predictions: Their predictions, by the `id` of the inference run and then of the grain.
    """

    fields: list[FieldRow]
    grains: list[GrainRecord]
    predictions: dict[int, dict[int, PredictionRecord]]


@dataclass
class _CacheEntry:
    records: ImageRecords | None = None


def read_image_records(
    session: Session, sample_id: int, inference_runs: Sequence[InferenceRunRow]
) -> ImageRecords:
    """Return the rows that `session` sees, from the cache if they are unchanged."""
    fingerprint = _read_fingerprint(session, sample_id, inference_runs)
    entry = _get_cache_entry(session.get_bind().engine.url, sample_id, fingerprint)
    if entry.records:
        return entry.records
    records = _query_records(session, sample_id, inference_runs)
    # A write may be rolled back. On PostgreSQL, another may have committed between the queries.
    is_write = session.connection().get_execution_options().get("writes")
    if not is_write and _read_fingerprint(session, sample_id, inference_runs) == fingerprint:
        for field in records.fields:
            session.expunge(field)
        entry.records = records
    return records


@lru_cache(maxsize=_CACHED_SAMPLE_COUNT)
def _get_cache_entry(*key: object) -> _CacheEntry:
    return _CacheEntry()


def _query_records(
    session: Session, sample_id: int, inference_runs: Sequence[InferenceRunRow]
) -> ImageRecords:
    # Grains and fields are read last, so a concurrent insert leaves no row without its parent.
    value_columns = (getattr(PredictionRow, name) for name in PredictionRecord._fields)
    query = select(PredictionRow.grain_id, *value_columns)
    prediction_rows = {
        run.id: session.execute(query.filter_by(inference_run_id=run.id)).all()
        for run in inference_runs
    }
    query = select(*(getattr(GrainRow, name) for name in GrainRecord._fields))
    grain_rows = session.execute(query.filter_by(sample_id=sample_id).order_by(GrainRow.id))
    grains = list(map(GrainRecord._make, grain_rows))
    fields = session.scalars(select(FieldRow).filter_by(sample_id=sample_id).order_by(FieldRow.id))
    grain_ids = {grain.id for grain in grains}
    predictions = {
        run_id: {
            grain_id: PredictionRecord._make(values)
            for grain_id, *values in rows
            if grain_id in grain_ids
        }
        for run_id, rows in prediction_rows.items()
    }
    return ImageRecords(fields=list(fields), grains=grains, predictions=predictions)


def _read_fingerprint(
    session: Session, sample_id: int, inference_runs: Sequence[InferenceRunRow]
) -> tuple[object, ...]:
    """Return values that identify the committed rows.

    The sum of the random sort keys tells apart two databases that had the same URL.
    """
    queries: list[Select[*tuple[Any, ...]]] = [
        select(FieldRow.id, FieldRow.is_withdrawn),
        select(GrainRow.id).filter_by(is_withdrawn=True),
        select(func.count(GrainRow.id), func.sum(GrainRow.audit_sort_key)),
    ]
    queries = [query.filter_by(sample_id=sample_id) for query in queries]
    run_ids = {run.id: run.run_id for run in inference_runs}
    queries.append(select(func.count()).where(PredictionRow.inference_run_id.in_(run_ids)))
    results = (session.execute(q.execution_options(include_withdrawn=True)) for q in queries)
    return *(frozenset(map(tuple, rows)) for rows in results), *run_ids.items()
