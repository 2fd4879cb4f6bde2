"""The interface to one stored sample: assess it, review it and report on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.assessment import Assessment
from pollenlab.honey.db.entry_schema import EntryKind
from pollenlab.honey.db.models import FieldRow, GrainRow, SampleRow
from pollenlab.honey.history.sample_history import SampleHistory
from pollenlab.honey.labels import MISSED, WITHDRAWN
from pollenlab.honey.quantitative.sample_quantities import SampleQuantities
from pollenlab.honey.reports.sample_reports import SampleReports
from pollenlab.honey.review.answers import insert_reviews, parse_answer
from pollenlab.honey.review.clumps import (
    ClumpPart,
    find_clump_field,
    insert_split,
    insert_split_undo,
)
from pollenlab.honey.review.field_checks import insert_field_checks
from pollenlab.honey.review.grain_view import GrainView
from pollenlab.honey.review.marks import check_new_mark
from pollenlab.honey.review.plan import ReviewProgress
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.samples.entries import EntryValues, insert_entries, parse_entries
from pollenlab.honey.samples.inference_runs import begin_inference_run
from pollenlab.honey.samples.ingestion import encode_crop
from pollenlab.honey.samples.model_usage import record_model_usage
from pollenlab.honey.samples.regions import FieldRegion
from pollenlab.honey.samples.snapshot import Correction, SampleGrain, SampleSnapshot
from pollenlab.honey.samples.stored_field import StoredField
from pollenlab.honey.samples.writer import insert_mark
from pollenlab.serving import Model


@dataclass(frozen=True, kw_only=True)
class Sample(SampleHistory, SampleQuantities, SampleReports):
    """A stored honey sample. Every method reads the current records and rules.

    Attributes:
        database: The records.
        id: The id of the sample's row.
        name: The sample's name.
        rules_directory: Holds the laboratory's own rules and taxa.
        user: The account that writes are recorded under.
    """

    def assess(self, manual: bool = False) -> Assessment:
        """Return the spectrum and the verdicts, of the manual count if `manual` is set."""
        return self.load_snapshot().compute_assessment(manual)

    def grains(self) -> list[SampleGrain]:
        """Return all grains and debris, by number."""
        return sorted(self.load_snapshot().grains, key=lambda grain: grain.number)

    def corrections(self) -> list[Correction]:
        """Return the reviews that changed a label, oldest first."""
        return self.load_snapshot().corrections

    def render_grain(self, number: int) -> GrainView:
        """Return images of grain `number` with a scale bar, and of its position in its field."""
        image = self.picture(number)
        query = select(GrainRow).filter_by(sample_id=self.id, number=number)
        with self.database.open_session() as session:
            row = session.scalars(query).one()
        field = self.load_field(row.field_id) if row.field_id else None
        return GrainView.render(image, row.um_per_px, field, row.box)

    def list_field_names(self) -> dict[int, str]:
        """Return the file name of each field, by its id."""
        query = select(FieldRow.id, FieldRow.name).filter_by(sample_id=self.id)
        with self.database.open_session() as session:
            return {row.id: row.name for row in session.execute(query.order_by(FieldRow.id))}

    def load_field(self, field_id: int) -> StoredField:
        """Return a field with its image. Raise `PollenlabError` if it is not of this sample."""
        with self.database.open_session() as session:
            if not (row := session.get(FieldRow, field_id)) or row.sample_id != self.id:
                raise PollenlabError(f"{self.name} has no field with id {field_id}.")
            return StoredField(
                id=row.id, name=row.name, width=row.width, height=row.height, jpeg=row.image_bytes
            )

    def queue(self) -> list[SampleGrain]:
        """Return the unreviewed grains, greatest expected gain for the claim under test first."""
        return self._load_snapshot_with_images().build_review_queue()

    def get_review_progress(self) -> ReviewProgress:
        """Return whether the claim under test is settled, or how many more answers it needs."""
        return self._load_snapshot_with_images().review_plan.progress

    def audit(self) -> list[SampleGrain]:
        """Return the grains of the random audit that are not reviewed yet."""
        return self._load_snapshot_with_images().list_pending_audit_grains()

    def list_pending_fields(self, extra_count: int = 0) -> list[FieldRegion]:
        """Return the fields that the field audit still requires, and `extra_count` further ones."""
        snapshot = self._load_snapshot_with_images()
        due_count = len(snapshot.observations.field_audit.pending_indices)
        unchecked_regions = [region for region in snapshot.regions if not region.checked]
        return unchecked_regions[: due_count + extra_count]

    def confirm_fields(self, *names: str | int, checked: bool = True) -> Assessment:
        """Record that the detections in these fields are complete and correct, or take that back.

        Args:
            names: The `name` of each field or region, as in `list_pending_fields()`.
            checked: False takes the confirmation back. Marks and answers stay.

        Raises:
            PollenlabError: If a name is invalid. Nothing is then saved.
        """
        with self.database.begin_transaction(self.id) as session:
            insert_field_checks(session, self._read_snapshot(session), names, checked, self.user)
        return self.assess()

    def list_unknown_groups(self) -> list[list[SampleGrain]]:
        """Return clusters of similar unknown grains, largest first."""
        return self._load_snapshot_with_images().list_unknown_groups()

    def add_grain(self, field_id: int, box: Sequence[float], answer: str) -> int:
        """Mark a grain that the detector missed, and return its number. This is idempotent.

        Args:
            field_id: A key of `list_field_names()`.
            box: x, y, width and height, in the field's pixels.
            answer: The grain's label, as in `review`.

        Raises:
            PollenlabError: If the box is invalid or outlines a grain that is already counted.
        """
        field = self.load_field(field_id)
        pixel_box, crop = field.crop_box(box)
        encoded_crop = encode_crop(crop, None)
        with self.database.begin_transaction(self.id) as session:
            snapshot = self._read_snapshot(session)
            for grain in snapshot.grains:
                is_same_mark = (grain.call, grain.field, grain.box) == (MISSED, field_id, pixel_box)
                if is_same_mark and parse_answer(snapshot, grain, answer) == grain.answer:
                    return grain.number
            check_new_mark(snapshot, field_id, pixel_box)
            number = insert_mark(session, self.id, field, pixel_box, encoded_crop, self.user)
            insert_reviews(session, self._read_snapshot(session), {number: answer}, self.user)
        return number

    def split_clump(self, number: int, parts: Sequence[ClumpPart]) -> list[int]:
        """Replace a detected object by the grains in it, and return their numbers (idempotent).

        Args:
            number: The object's number.
            parts: Two or more pairs of a box, as in `add_grain`, and an answer, as in `review`.
                "ok" gives a part the object's predicted label.

        Raises:
            PollenlabError: If the object cannot be split, or a part is invalid or already counted.
        """
        field = self.load_field(find_clump_field(self.load_snapshot(), number))
        with self.database.begin_transaction(self.id) as session:
            snapshot = self._read_snapshot(session)
            return insert_split(session, snapshot, field, number, parts, self.user)

    def undo_split(self, number: int) -> Assessment:
        """Count a split clump as one object again, given its number or that of a part."""
        with self.database.begin_transaction(self.id) as session:
            insert_split_undo(session, self._read_snapshot(session), number, self.user)
        return self.assess()

    def withdraw_marks(self, numbers: Iterable[int]) -> Assessment:
        """Remove grains that `add_grain` marked, and return the new assessment.

        They are no longer counted or used for training. Each is recorded as a correction.

        Raises:
            PollenlabError: If one of `numbers` is not a mark. None is then withdrawn.
        """
        return self.review(dict.fromkeys(numbers, WITHDRAWN))

    def review(
        self, answers: Mapping[int, str], *, previous: Mapping[int, str | None] | None = None
    ) -> Assessment:
        """Store an analyst's labels, and return the new assessment. Predictions are kept.

        Args:
            answers: By grain number: a taxon, "ok", "other", "unknown" or "debris".
            previous: The answers that the caller last read, to detect concurrent changes.

        Raises:
            PollenlabError: If a number or an answer is invalid, or another writer's answer would
                be overwritten. Nothing is then saved.
        """
        self.save_answers(answers, previous=previous)
        return self.assess()

    def save_answers(
        self, answers: Mapping[int, str], *, previous: Mapping[int, str | None] | None = None
    ) -> None:
        """Store an analyst's labels as `review` does, without assessing the sample."""
        with self.database.begin_transaction(self.id) as session:
            insert_reviews(session, self._read_snapshot(session), answers, self.user, previous)

    def describe(
        self,
        details: Mapping[str, str] | None = None,
        measurements: Mapping[str, object] | None = None,
        rules: str | Sequence[str] | None = None,
        *,
        previous: Assessment | None = None,
    ) -> None:
        """Store details, measurements and the rule selection. An empty value deletes its key.

        Args:
            details: Text for the report by key, such as the producer.
            measurements: Numbers or typed text by key, such as the conductivity.
            rules: The rule sets and rules to evaluate. An empty list selects the default.
            previous: The assessment that the caller last read, to detect concurrent changes.

        Raises:
            PollenlabError: If a value is invalid, or another writer's value would be overwritten.
                Nothing is then saved.
        """
        rule_catalog = RuleCatalog.load(self.rules_directory)
        entries = parse_entries(rule_catalog, details, measurements, rules)
        previous_entries: EntryValues = {}
        if previous:
            previous_entries = {
                EntryKind.DETAILS: previous.details,
                EntryKind.MEASUREMENTS: previous.measurements,
            }
        with self.database.begin_transaction(self.id) as session:
            insert_entries(session, self.id, entries, self.user, previous_entries)

    def reclassify_grains(self, model: Model) -> Assessment:
        """Classify the grains with `model`. Reviews and earlier predictions are kept."""

        def lock_sample(session: Session) -> int:
            return session.get_one(SampleRow, self.id, with_for_update=True).id

        record_model_usage(self.database, self._load_snapshot_with_images().sample.project, model)
        with begin_inference_run(self.database, model, self.user, lock_sample):
            pass
        return self.assess()

    def _load_snapshot_with_images(self) -> SampleSnapshot:
        if not (snapshot := self.load_snapshot()).inference_run:
            raise PollenlabError(f"{self.name} is a manual count, and has no images to review.")
        return snapshot
