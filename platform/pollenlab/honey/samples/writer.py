"""Insert a sample's images, marks and manual count."""

import logging
import random
import secrets
from collections.abc import Iterable, Iterator
from itertools import count

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from pollenlab.data import DuplicateFilter
from pollenlab.errors import PollenlabError
from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.entry_schema import EntryKind
from pollenlab.honey.db.models import (
    EntryRow,
    FieldRow,
    GrainRow,
    InferenceRunRow,
    PredictionRow,
    SampleRow,
)
from pollenlab.honey.db.queries import read_entries
from pollenlab.honey.labels import MISSED
from pollenlab.honey.samples.inference_runs import begin_inference_run
from pollenlab.honey.samples.ingestion import (
    DetectedObject,
    EncodedImage,
    IngestedField,
    IngestionBuffer,
)
from pollenlab.honey.samples.naming import SampleDestination, get_or_create_sample
from pollenlab.honey.samples.stored_field import StoredField
from pollenlab.segmentation import TILE_DIGEST_SEPARATOR
from pollenlab.serving import Model
from pollenlab.text import format_names, normalize_text

_logger = logging.getLogger(__name__)


def insert_manual_count(
    session: Session, destination: SampleDestination, counts: dict[str, int], replace: bool
) -> int:
    """Store `counts` by taxon, unless the sample has the same ones, and return the sample's id.

    Raises:
        PollenlabError: If the name is taken, or the sample has another manual count and `replace`
            is false.
    """

    def has_same_counts(sample_id: int) -> bool:
        return read_entries(session, sample_id).manual_counts == counts

    sample = get_or_create_sample(session, destination, has_same_counts)
    stored_counts = read_entries(session, sample.id).manual_counts
    if stored_counts == counts:
        return sample.id
    if stored_counts is not None and not replace:
        raise PollenlabError(
            f"{sample.name} has a manual count already. To replace it, put all its grains in one "
            "table.",
            parameter="replace",
        )
    kind, user = EntryKind.MANUAL_COUNTS, destination.user
    session.add(EntryRow(sample_id=sample.id, kind=kind, values=counts, user=user))
    return sample.id


def insert_images(
    database: RecordsDatabase, destination: SampleDestination, buffer: IngestionBuffer, model: Model
) -> tuple[int, list[str]]:
    """Store the images that `model` classified into `buffer`, in one transaction.

    Returns:
        The sample's id, and the files that were not stored because they are duplicates.

    Raises:
        PollenlabError: If the name is taken, or the sample has one of the fields from another
            detector than the one that was requested.
    """

    def lock_sample(session: Session) -> int:
        def has_same_images(sample_id: int) -> bool:
            if destination.naming != "new":
                return is_resubmission(session, sample_id, set(buffer.digests))
            stored_digests = {digest for digest, _ in _list_source_images(session, sample_id)}
            # A repeated submission may contain duplicates.
            return _get_sources(stored_digests) == _get_sources(_list_distinct_digests(buffer))

        return get_or_create_sample(session, destination, has_same_images).id

    with begin_inference_run(database, model, destination.user, lock_sample) as (session, run):
        _check_detector(session, run.sample_id, buffer)
        duplicate_files = _insert_new_images(session, run, destination, buffer)
        skipped_files = {normalize_text(item.file): item.reason for item in buffer.skipped}
        if skipped_files.items() - read_entries(session, run.sample_id).skipped_files.items():
            kind, user = EntryKind.SKIPPED_FILES, destination.user
            session.add(
                EntryRow(sample_id=run.sample_id, kind=kind, values=skipped_files, user=user)
            )
        return run.sample_id, duplicate_files


def is_resubmission(session: Session, sample_id: int, digests: set[str]) -> bool:
    """Return whether the sample has images, and all of them are among `digests`."""
    stored_digests = {digest for digest, _ in _list_source_images(session, sample_id)}
    return bool(stored_digests) and _get_sources(stored_digests) <= _get_sources(digests)


def insert_mark(
    session: Session,
    sample_id: int,
    field: StoredField,
    box: list[int],
    crop: EncodedImage,
    user: str,
    clump_number: int | None = None,
) -> int:
    """Store the grain that an analyst marked with `box` in `field`, and return its number.

    `clump_number` is the detected object that it is a part of, if there is one.
    """
    number = get_next_grain_number(session, sample_id)
    session.add(
        GrainRow(
            **vars(crop),
            sample_id=sample_id,
            field_id=field.id,
            file=field.name,
            box=box,
            number=number,
            audit_sort_key=1,
            exclusion_reason=MISSED,
            clump_number=clump_number,
            user=user,
        )
    )
    return number


def _get_source(digest: str) -> str:
    """Return a tile's scan digest, since the tiling depends on the detector, or else `digest`."""
    return digest.partition(TILE_DIGEST_SEPARATOR)[0]


def _get_sources(digests: Iterable[str]) -> set[str]:
    return set(map(_get_source, digests))


def _check_detector(session: Session, sample_id: int, buffer: IngestionBuffer) -> None:
    """Raise or warn if buffered fields are stored with the grains of another detector."""
    sources = _get_sources(buffer.digests)
    query = select(FieldRow.digest, FieldRow.detector).filter_by(sample_id=sample_id)
    other_detectors = {
        detector or "release 0.1.0"
        for digest, detector in session.execute(query)
        if _get_source(digest) in sources and detector != buffer.detector
    }
    if not buffer.detector or not other_detectors:
        return
    message = (
        f"{session.get_one(SampleRow, sample_id).name} already has these fields, and keeps the "
        f"grains that were found with {format_names(sorted(other_detectors))}. To use "
        f"{buffer.detector}, give a new sample name."
    )
    if buffer.is_detector_requested:
        raise PollenlabError(message, parameter="sample")
    _logger.warning(message)


def _insert_new_images(
    session: Session, run: InferenceRunRow, destination: SampleDestination, buffer: IngestionBuffer
) -> list[str]:
    """Insert the crops and fields that the sample lacks, and return the duplicates to report."""
    source_images = _list_source_images(session, run.sample_id)
    duplicate_filter = _ItemFilter(source_images)
    # Submitting a directory again is expected, so its stored images are reported only if repeated.
    expected_digests = set() if destination.naming == "chosen" else {d for d, _ in source_images}
    grain_digests = set(session.scalars(select(GrainRow.digest).filter_by(sample_id=run.sample_id)))
    inserter = _GrainInserter(session, run, destination.user)
    duplicate_files = []
    for item in buffer:
        file, digest = normalize_text(item.file), item.image.digest
        if not duplicate_filter.add_if_new(item) or digest in grain_digests:
            if digest not in expected_digests:
                duplicate_files.append(file)
            expected_digests.discard(digest)
        elif isinstance(item, IngestedField):
            field_id = inserter.insert_field(item, file, buffer.detector)
            for detected_object in item.objects:
                if detected_object.image.digest not in grain_digests:
                    inserter.insert_grain(detected_object, file, field_id)
        else:
            inserter.insert_grain(item, file, None)
    return duplicate_files


class _ItemFilter:
    """Rejects duplicate crops and fields, given the digest and signature of each known one."""

    def __init__(self, known_images: list[tuple[str, bytes]]) -> None:
        self._digests = {digest for digest, _ in known_images}
        self._known_sources = _get_sources(self._digests)
        self._images = DuplicateFilter(known_images)

    def add_if_new(self, item: DetectedObject | IngestedField) -> bool:
        digest = item.image.digest
        if digest in self._digests or _get_source(digest) in self._known_sources:
            return False
        is_new = self._images.add_if_new(digest, item.image.perceptual_signature)
        # Registration has removed a field's repeated grains, so one that looks like another field
        # may hold the only copy of the rest. The tiles of a scan may all look alike.
        if isinstance(item, IngestedField) and (item.scan_origin or item.has_grains):
            is_new = True
        if is_new:
            self._digests.add(digest)
        return is_new


class _GrainInserter:
    """Inserts fields and consecutively numbered grains, with their predictions under `run`."""

    def __init__(self, session: Session, run: InferenceRunRow, user: str) -> None:
        self._session, self._run, self._user = session, run, user
        self._numbers: Iterator[int] = count(get_next_grain_number(session, run.sample_id))

    def insert_field(self, field: IngestedField, file: str, detector: str | None) -> int:
        # A withdrawn field can be uploaded again, with another scale or detector. Its old row
        # gives up the digest, which is unique within the sample.
        self._session.execute(
            update(FieldRow)
            .filter_by(sample_id=self._run.sample_id, digest=field.image.digest, is_withdrawn=True)
            .values(digest=f"{field.image.digest}#{secrets.token_hex(4)}")
        )
        row = FieldRow(
            **vars(field.image),
            sample_id=self._run.sample_id,
            name=file,
            width=field.width,
            height=field.height,
            detector=detector,
            shared_boxes=field.shared_boxes,
            scan_origin=field.scan_origin,
            overlap=field.overlap.model_dump(),
            user=self._user,
        )
        self._session.add(row)
        self._session.flush()
        return row.id

    def insert_grain(self, grain: DetectedObject, file: str, field_id: int | None) -> None:
        row = GrainRow(
            **vars(grain.image),
            sample_id=self._run.sample_id,
            field_id=field_id,
            file=file,
            size_um=grain.size_um,
            sharpness=grain.sharpness,
            exclusion_reason=grain.exclusion_reason,
            number=next(self._numbers),
            audit_sort_key=random.SystemRandom().random(),
            user=self._user,
        )
        if grain.box is not None:  # Assigning None would store the JSON value null.
            row.box = grain.box
        self._session.add(row)
        self._session.flush()
        if prediction := grain.prediction:
            self._session.add(
                PredictionRow(
                    **prediction._asdict(), inference_run_id=self._run.id, grain_id=row.id
                )
            )


def _list_source_images(session: Session, sample_id: int) -> list[tuple[str, bytes]]:
    """Return the digest and perceptual signature of each field, and each crop without a field."""
    fields = select(FieldRow.digest, FieldRow.perceptual_signature).filter_by(sample_id=sample_id)
    crops = select(GrainRow.digest, GrainRow.perceptual_signature).filter_by(
        sample_id=sample_id, field_id=None
    )
    return [*session.execute(fields), *session.execute(crops)]


def _list_distinct_digests(buffer: IngestionBuffer) -> set[str]:
    duplicate_filter = _ItemFilter([])
    return {item.image.digest for item in buffer if duplicate_filter.add_if_new(item)}


def get_next_grain_number(session: Session, sample_id: int) -> int:
    """Return a number that no grain of the sample has, including the withdrawn ones."""
    query = select(func.max(GrainRow.number)).filter_by(sample_id=sample_id)
    return (session.scalar(query.execution_options(include_withdrawn=True)) or 0) + 1
