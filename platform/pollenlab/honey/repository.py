"""List, find and add the samples of a project."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Select, func, select
from sqlalchemy.orm import aliased

from pollenlab.data import get_dimensions
from pollenlab.errors import PollenlabError
from pollenlab.honey.db import queries
from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.entry_schema import EntryKind
from pollenlab.honey.db.models import (
    EntryRow,
    GrainRow,
    InferenceRunRow,
    ReportRow,
    ReviewRow,
    SampleRow,
)
from pollenlab.honey.labels import MISSED, OTHER, SPLIT, SPLIT_UNDONE, UNKNOWN, WITHDRAWN
from pollenlab.honey.review.marks import list_false_debris
from pollenlab.honey.sample import Sample
from pollenlab.honey.samples.corrected_fields import CorrectedField, list_corrected_fields
from pollenlab.honey.samples.entries import MAX_NAME_LENGTH
from pollenlab.honey.samples.ingestion import IngestionBuffer
from pollenlab.honey.samples.model_usage import record_model_usage
from pollenlab.honey.samples.naming import NamingMode, SampleDestination
from pollenlab.honey.samples.previous_fields import find_previous_fields
from pollenlab.honey.samples.writer import insert_images, insert_manual_count
from pollenlab.segmentation import PreviousField
from pollenlab.serving import Model
from pollenlab.storage import Workspace
from pollenlab.system import get_user_name
from pollenlab.text import format_names, validate_name

if TYPE_CHECKING:
    from pollenlab.training import AdaptationExample


@dataclass(frozen=True, kw_only=True)
class SampleSummary:
    """One row of the list of samples.

    Attributes:
        name: The sample's name.
        time: When it was created, as UTC in ISO 8601 format.
        who: The account that created it.
        images: The number of grains with a prediction. A manual count has none.
        reviewed: The number of reviewed objects.
        version: The model version of its current predictions.
        reports: The number of signed reports.
        manual: Whether it has a manual count.
        archived: Whether it is archived.
    """

    name: str
    time: str
    who: str
    images: int
    reviewed: int
    version: int | None
    reports: int
    manual: bool
    archived: bool

    def describe_counts(self) -> str:
        """Return which counts the sample has, such as "412 grains and manual count"."""
        counts = [f"{self.images} grains"] if self.images or not self.manual else []
        if self.manual:
            counts.append("manual count")
        return " and ".join(counts)


@dataclass(kw_only=True)
class SampleRepository:
    """The samples of one project.

    Attributes:
        workspace: The workspace.
        project: The project's name.
        rules_directory: Holds the laboratory's own rules and taxa.
        database: The records, or None until the first write creates them.
    """

    workspace: Workspace
    project: str
    rules_directory: Path
    database: RecordsDatabase | None

    @classmethod
    def open(cls, workspace: Workspace, project: str, rules_directory: Path) -> Self:
        """Open the records if they exist. Raise `PollenlabError` if they are damaged."""
        database = RecordsDatabase.find(workspace)
        return cls(
            workspace=workspace, project=project, rules_directory=rules_directory, database=database
        )

    def list_samples(self, archived: bool = False) -> list[SampleSummary]:
        """Return a summary of each current sample, or else of each `archived` one, newest first."""
        if not self.database:
            return []
        query = _build_summary_query().where(SampleRow.project == self.project)
        query = query.where(SampleRow.is_archived.is_(True) == archived)
        with self.database.open_session() as session:
            rows = session.execute(query.order_by(SampleRow.id.desc())).mappings()
            return [SampleSummary(**row) for row in rows]

    def get_sample(self, name: str) -> Sample:
        """Return the sample `name`, in any letter case. Raise `PollenlabError` if there is none."""
        if self.database:
            with self.database.open_session() as session:
                if row := queries.find_sample(session, self.project, name):
                    return self._load_sample(self.database, row.id)
                renamed = select(SampleRow.name).filter_by(project=self.project, original_name=name)
                if new_name := session.scalar(renamed.limit(1)):
                    raise PollenlabError(f"The sample '{name}' was renamed to '{new_name}'.")
        message = f"The project '{self.project}' has no sample '{name}'."
        if names := [summary.name for summary in self.list_samples()]:
            raise PollenlabError(f"{message} The newest are {format_names(names)}.")
        raise PollenlabError(message, operation="honey")

    def find_previous_fields(
        self, name: str, naming: NamingMode, digests: set[str]
    ) -> list[PreviousField]:
        """Return the stored photographs that `add_images` will add fields with `digests` to."""
        if not self.database:
            return []
        return find_previous_fields(self.database, self._build_destination(name, naming), digests)

    def add_images(
        self, name: str, naming: NamingMode, buffer: IngestionBuffer, model: Model
    ) -> tuple[Sample, list[str]]:
        """Store the images that `model` classified into `buffer`, under the sample `name`.

        Returns:
            The sample, and the files that were not stored because they are duplicates.

        Raises:
            PollenlabError: If `name` is invalid, or is taken although `naming` is "new".
        """
        destination, database = self._build_destination(name, naming), self._ensure_database()
        record_model_usage(database, self.project, model)
        sample_id, duplicate_files = insert_images(database, destination, buffer, model)
        return self._load_sample(database, sample_id), duplicate_files

    def add_counts(
        self, counts: Mapping[str, dict[str, int]], naming: NamingMode, replace: bool
    ) -> list[Sample]:
        """Store one manual count for each sample name in `counts`, in one transaction.

        Raises:
            PollenlabError: If a name is invalid, is taken although `naming` is "new", or has
                another count and `replace` is false. No count is then stored.
        """
        destinations = [self._build_destination(name, naming) for name in counts]
        database = self._ensure_database()
        with database.begin_transaction() as session:
            sample_ids = [
                insert_manual_count(session, destination, taxon_counts, replace)
                for destination, taxon_counts in zip(destinations, counts.values(), strict=True)
            ]
        return [self._load_sample(database, sample_id) for sample_id in sample_ids]

    def list_reviewed_examples(self, name: str, dimensions: int) -> list[AdaptationExample]:
        """Return the reviewed grains of the sample `name`, with debris as a class of its own.

        The list is empty if its images do not have `dimensions`, which is 2 or 3.
        """
        from pollenlab.training import AdaptationExample

        sample = self.get_sample(name)
        snapshot = sample.load_snapshot()
        false_debris_numbers = list_false_debris(snapshot)
        examples = [
            AdaptationExample(
                id=row.digest,
                file=row.file,
                label=label,
                slide=sample.name,
                group=sample.name,
                read_image=partial(sample.picture, row.number),
            )
            for row, label in zip(snapshot.grain_rows, snapshot.reviewed_labels, strict=True)
            if label not in ("", UNKNOWN, OTHER) and row.number not in false_debris_numbers
        ]
        if examples and get_dimensions(examples[0].read_image()) != dimensions:
            return []
        return examples

    def list_corrected_fields(self, name: str) -> list[CorrectedField]:
        """Return the fields of the sample `name` that have an answer, a mark or a check."""
        sample = self.get_sample(name)
        return list_corrected_fields(sample.load_snapshot(), sample.load_field)

    def list_unreviewed_examples(self, name: str) -> list[AdaptationExample]:
        """Return the sample's counted grains that have no taxon from a review, without a label."""
        from pollenlab.training import AdaptationExample

        sample = self.get_sample(name)
        snapshot = sample.load_snapshot()
        rows = zip(snapshot.grain_rows, snapshot.reviewed_labels, strict=True)
        return [
            AdaptationExample(
                id=row.digest,
                file=row.file,
                label="",
                slide=sample.name,
                group=sample.name,
                read_image=partial(sample.picture, row.number),
            )
            for row, label in rows
            if label in (UNKNOWN, OTHER) or not (label or row.exclusion_reason)
        ]

    def list_withdrawn_digests(self) -> set[str]:
        """Return the pixel digests of split clumps, uncounted marks and withdrawn answers."""
        if not self.database:
            return set()
        query = select(SampleRow.id).join(GrainRow).distinct()
        query = query.where(SampleRow.project == self.project, GrainRow.exclusion_reason == MISSED)
        is_in_sample = SampleRow.id == GrainRow.sample_id
        withdrawn = select(GrainRow.digest).join(ReviewRow).join(SampleRow, is_in_sample)
        withdrawn = withdrawn.where(
            SampleRow.project == self.project, ReviewRow.is_withdrawn.is_(True)
        )
        with self.database.open_session() as session:
            sample_ids = session.scalars(query).all()
            digests = set(session.scalars(withdrawn.execution_options(include_withdrawn=True)))
        for sample_id in sample_ids:
            snapshot = self._load_sample(self.database, sample_id).load_snapshot()
            # A box that is marked again has the digest of the withdrawn mark.
            current_digests = {row.digest for row in snapshot.grain_rows}
            digests |= {row.digest for row in snapshot.withdrawn_rows} - current_digests
            digests |= {row.digest for row in snapshot.split_rows}
            false_debris_numbers = list_false_debris(snapshot)
            digests |= {r.digest for r in snapshot.grain_rows if r.number in false_debris_numbers}
        return digests

    def list_inference_run_ids(self) -> set[str]:
        """Return the MLflow run ids of the models that have classified a sample, in any project."""
        if not self.database:
            return set()
        with self.database.open_session() as session:
            return queries.list_inference_run_ids(session)

    def _ensure_database(self) -> RecordsDatabase:
        self.database = self.database or RecordsDatabase.open(self.workspace)
        return self.database

    def _build_destination(self, name: str, naming: NamingMode) -> SampleDestination:
        name = validate_name(name, "sample", MAX_NAME_LENGTH)
        return SampleDestination(self.project, name, naming, get_user_name())

    def _load_sample(self, database: RecordsDatabase, sample_id: int) -> Sample:
        with database.open_session() as session:
            name = session.get_one(SampleRow, sample_id).name
        return Sample(
            database=database,
            id=sample_id,
            name=name,
            rules_directory=self.rules_directory,
            user=get_user_name(),
        )


def _build_summary_query() -> Select[*tuple[Any, ...]]:
    """Return a query whose labels are the fields of `SampleSummary`."""
    withdrawals = aliased(ReviewRow)
    withdrawn_ids = select(withdrawals.grain_id).filter_by(reviewed_label=WITHDRAWN)
    grain_count = select(func.count(GrainRow.id)).where(
        GrainRow.sample_id == SampleRow.id, GrainRow.exclusion_reason.is_(None)
    )
    reviewed_count = select(func.count(ReviewRow.grain_id.distinct())).where(
        ReviewRow.sample_id == SampleRow.id,
        ReviewRow.grain_id.not_in(withdrawn_ids),
        ReviewRow.reviewed_label.not_in((SPLIT, SPLIT_UNDONE)),
    )
    versions = select(InferenceRunRow.version).where(InferenceRunRow.sample_id == SampleRow.id)
    report_count = select(func.count()).where(ReportRow.sample_id == SampleRow.id)
    manual_counts = select(EntryRow.id).where(
        EntryRow.sample_id == SampleRow.id, EntryRow.kind == EntryKind.MANUAL_COUNTS
    )
    return select(
        SampleRow.name,
        SampleRow.created_at.label("time"),
        SampleRow.user.label("who"),
        grain_count.label("images"),
        reviewed_count.label("reviewed"),
        versions.order_by(InferenceRunRow.id.desc()).limit(1).label("version"),
        report_count.label("reports"),
        manual_counts.exists().label("manual"),
        SampleRow.is_archived.is_(True).label("archived"),
    )
