"""Read rows from the records database."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from pollenlab.honey.db.entry_schema import EntryKind, SampleEntries
from pollenlab.honey.db.input_hash import compute_sample_digest, merge_entries
from pollenlab.honey.db.models import (
    ChangeRow,
    EntryRow,
    FieldRow,
    InferenceRunRow,
    ReportRow,
    ReviewRow,
    SampleRow,
)
from pollenlab.honey.db.record_cache import GrainRecord, PredictionRecord, read_image_records
from pollenlab.honey.labels import MISSED, SPLIT, SPLIT_UNDONE, WITHDRAWN
from pollenlab.text import casefold_name


@dataclass(frozen=True, kw_only=True)
class SampleRecords:
    """The rows of one sample, oldest first, without images, reports and withdrawn rows.

    Attributes:
        sample: The sample.
        fields: Its fields.
        grains: Its crops, detected objects and marks.
        reviews: Their reviews.
        inference_runs: The models that classified it.
        predictions: The predictions of each of `inference_runs`, by its `id` and the grain's.
        entries: The current entered values.
        field_numbers: The number of each field, by its id. A withdrawn field keeps its number.
        change_count: The length of the sample's history, which grows with every write.
        entry_values: `entries` as stored JSON, which enters the digests.
    """

    sample: SampleRow
    fields: list[FieldRow]
    grains: list[GrainRecord]
    reviews: list[ReviewRow]
    inference_runs: list[InferenceRunRow]
    predictions: dict[int, dict[int, PredictionRecord]]
    entries: SampleEntries
    field_numbers: dict[int, int]
    change_count: int
    entry_values: dict[str, Any]

    @cached_property
    def digest(self) -> str:
        """Changes with any input of a report, and changes back if that is taken back."""
        remaining_rows = _drop_withdrawn_marks(self.grains, self.reviews)
        return self._compute_digest(*remaining_rows) if remaining_rows else self.complete_digest

    @cached_property
    def complete_digest(self) -> str:
        """Also covers withdrawn marks, as in reports before schema revision 0005."""
        return self._compute_digest(self.grains, self.reviews)

    def _compute_digest(self, grains: list[GrainRecord], reviews: list[ReviewRow]) -> str:
        numbers = {grain.id: grain.number for grain in grains}
        return compute_sample_digest(
            [(grain.number, grain.digest) for grain in grains],
            [(numbers[review.grain_id], review.reviewed_label) for review in reviews],
            [run.run_id for run in self.inference_runs],
            self.entry_values,
        )


def read_sample_records(session: Session, sample_id: int) -> SampleRecords:
    """Read the rows from which a sample is assessed."""

    def list_rows[Row: (InferenceRunRow, ReviewRow)](
        table: type[Row],
    ) -> list[Row]:
        query = select(table).filter_by(sample_id=sample_id).order_by(table.id)
        return list(session.scalars(query))

    # Grains and fields are read last, so a concurrent insert leaves no row without its parent.
    reviews, inference_runs = list_rows(ReviewRow), list_rows(InferenceRunRow)
    image_records = read_image_records(session, sample_id, inference_runs)
    grains, fields = image_records.grains, image_records.fields
    sample = session.get_one(SampleRow, sample_id)
    field_ids = select(FieldRow.id).filter_by(sample_id=sample_id).order_by(FieldRow.id)
    field_numbers = {
        field_id: number
        for number, field_id in enumerate(
            session.scalars(field_ids.execution_options(include_withdrawn=True)), start=1
        )
    }
    entry_values = _drop_withdrawn_checks(
        read_entry_values(session, sample_id), {field_numbers[field.id] for field in fields}
    )
    if not grains and not fields:
        # A sample whose data is all withdrawn has an empty manual count.
        inference_runs, entry_values = [], {EntryKind.MANUAL_COUNTS: {}} | entry_values
    if sample.original_name not in (None, sample.name):
        entry_values["name"] = sample.name
    grain_ids = {grain.id for grain in grains}
    reviews = [review for review in reviews if review.grain_id in grain_ids]
    change_count = select(func.count(ChangeRow.id)).filter_by(sample_id=sample_id)
    return SampleRecords(
        sample=sample,
        fields=fields,
        grains=grains,
        reviews=reviews,
        inference_runs=inference_runs,
        predictions=image_records.predictions,
        entries=SampleEntries.model_validate(entry_values),
        field_numbers=field_numbers,
        change_count=session.scalars(change_count).one(),
        entry_values=entry_values,
    )


def _drop_withdrawn_checks(entry_values: dict[str, Any], field_numbers: set[int]) -> dict[str, Any]:
    """Return `entry_values` with only the field checks of the fields `field_numbers`."""
    checks = {
        name: box
        for name, box in entry_values.get(EntryKind.FIELD_CHECKS, {}).items()
        if int(name.partition(".")[0]) in field_numbers
    }
    merged_values = entry_values | {EntryKind.FIELD_CHECKS: checks}
    return {kind: values for kind, values in merged_values.items() if values}


def _drop_withdrawn_marks(
    grains: list[GrainRecord], reviews: list[ReviewRow]
) -> tuple[list[GrainRecord], list[ReviewRow]] | None:
    """Return the rows without withdrawn marks and undone splits, or None if there are none."""
    labels = {review.grain_id: review.reviewed_label for review in reviews}
    if WITHDRAWN not in labels.values():
        return None
    grains = [g for g in grains if (g.exclusion_reason, labels.get(g.id)) != (MISSED, WITHDRAWN)]
    grain_ids = {grain.id for grain in grains}
    remaining_reviews: list[ReviewRow] = []
    for review in reviews:
        if review.reviewed_label == SPLIT_UNDONE:
            remaining_reviews = [
                other
                for other in remaining_reviews
                if (other.grain_id, other.reviewed_label) != (review.grain_id, SPLIT)
            ]
        elif review.grain_id in grain_ids:
            remaining_reviews.append(review)
    return grains, remaining_reviews


def read_entry_values(session: Session, sample_id: int) -> dict[str, Any]:
    """Return the sample's current entries as stored JSON, by `EntryKind`."""
    query = select(EntryRow.kind, EntryRow.values).filter_by(sample_id=sample_id)
    return merge_entries(session.execute(query.order_by(EntryRow.id)))


def read_entries(session: Session, sample_id: int) -> SampleEntries:
    """Return the sample's current entries."""
    return SampleEntries.model_validate(read_entry_values(session, sample_id))


def find_sample(session: Session, project: str, name: str) -> SampleRow | None:
    """Return the sample `name` of `project`, in any letter case, or None."""
    query = select(SampleRow).filter_by(project=project, name_key=casefold_name(name))
    return session.scalar(query)


def find_latest_inference_run(session: Session, sample_id: int) -> InferenceRunRow | None:
    """Return the sample's current inference run, or None if it has only a manual count."""
    query = select(InferenceRunRow).filter_by(sample_id=sample_id)
    return session.scalar(query.order_by(InferenceRunRow.id.desc()).limit(1))


def find_latest_report(session: Session, sample_id: int) -> ReportRow | None:
    """Return the sample's report that no other supersedes, or None if none is signed."""
    query = select(ReportRow).filter_by(sample_id=sample_id).order_by(ReportRow.number.desc())
    return session.scalar(query.limit(1))


def list_inference_run_ids(session: Session) -> set[str]:
    """Return the MLflow run ids of the models that have classified a sample, in any project."""
    return set(session.scalars(select(InferenceRunRow.run_id).distinct()))
