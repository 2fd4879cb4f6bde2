"""The ORM schema. No row is deleted, and `changes` records each change, its user and its time.

A column name that differs from its attribute is a stored format, and is declared here once. Any
other change to a table needs a revision in `migrations/versions`. A table that was added after the
first revision names its revision in `info`, so that an older database is not taken for damaged.
"""

import secrets
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def get_timestamp() -> str:
    """Return the current UTC time in ISO 8601 format, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class RecordsBase(DeclarativeBase):
    """The base of all tables of the records database."""

    metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_name)s"})

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class AuthoredMixin:
    """The account that inserted a row, and the time."""

    user: Mapped[str] = mapped_column("who")
    created_at: Mapped[str] = mapped_column("time", default=get_timestamp)


class SampleChildMixin:
    """The sample that a row belongs to."""

    sample_id: Mapped[int] = mapped_column(ForeignKey("samples.id"), index=True)


class WithdrawableMixin:
    """Whether a row is taken back. Queries skip such rows: see `RecordsSession`."""

    is_withdrawn: Mapped[bool | None] = mapped_column()


class SampleRow(AuthoredMixin, RecordsBase):
    """A honey sample. `name_key` is its case-folded name. A rename sets `original_name`."""

    __tablename__ = "samples"
    __table_args__ = (UniqueConstraint("project", "key"),)

    project: Mapped[str]
    name_key: Mapped[str] = mapped_column("key")
    name: Mapped[str]
    original_name: Mapped[str | None]
    is_archived: Mapped[bool | None]


class ChangeRow(AuthoredMixin, SampleChildMixin, RecordsBase):
    """One write transaction on a sample. `change_schema` defines the values.

    Attributes:
        added: The rows that it inserted or restored.
        removed: The rows that it withdrew.
    """

    __tablename__ = "changes"
    __table_args__ = ({"info": {"revision": "0005"}},)

    kind: Mapped[str]
    description: Mapped[str]
    added: Mapped[dict[str, list[int]]] = mapped_column(JSON, default=dict)
    removed: Mapped[dict[str, list[int]]] = mapped_column(JSON, default=dict)


class EntryRow(AuthoredMixin, SampleChildMixin, WithdrawableMixin, RecordsBase):
    """A change to a sample's entered values. `entry_schema` defines `kind` and `values`."""

    __tablename__ = "entries"

    kind: Mapped[str]
    values: Mapped[Any] = mapped_column(JSON)


class InferenceRunRow(AuthoredMixin, SampleChildMixin, RecordsBase):
    """The use of one model on a sample. The latest one is current. `run_id` is MLflow's."""

    __tablename__ = "readings"

    version: Mapped[int | None]
    run_id: Mapped[str]
    classes: Mapped[list[str]] = mapped_column(JSON)
    is_simulated: Mapped[bool] = mapped_column("simulated")


class FieldRow(AuthoredMixin, SampleChildMixin, WithdrawableMixin, RecordsBase):
    """A microscope field. Its size and scale are the original's; the JPEG may be smaller.

    Attributes:
        audit_seed: Drawn at random on insertion. It determines the field's position in the field
            audit. Fields from release 0.1.0 have none, and use their `digest`.
        detector: The name of the detector or box file that located its grains, if it is known.
        shared_boxes: x, y, width and height of each visible grain that belongs to another field.
        scan_origin: x and y of its top left corner in the slide scan that it is a tile of.
        overlap: The other fields that show a part of it, and the number of repeated grains.
    """

    __tablename__ = "fields"
    __table_args__ = (
        UniqueConstraint("sample_id", "digest"),
        Index("ix_fields_withdrawal", "sample_id", "is_withdrawn"),
    )

    name: Mapped[str]
    digest: Mapped[str]
    perceptual_signature: Mapped[bytes] = mapped_column("likeness")
    width: Mapped[int]
    height: Mapped[int]
    um_per_px: Mapped[float | None]
    image_bytes: Mapped[bytes] = mapped_column("picture", deferred=True)
    audit_seed: Mapped[str | None] = mapped_column(default=secrets.token_hex)
    detector: Mapped[str | None]
    shared_boxes: Mapped[list[list[int]] | None] = mapped_column(JSON)
    scan_origin: Mapped[list[int] | None] = mapped_column(JSON)
    overlap: Mapped[dict[str, Any] | None] = mapped_column(JSON)


class GrainRow(AuthoredMixin, SampleChildMixin, WithdrawableMixin, RecordsBase):
    """A crop, a detected object or a mark.

    Attributes:
        number: Its number within the sample, from 1.
        audit_sort_key: Drawn at random on insertion. The audit takes the lowest.
        box: x, y, width and height in the pixels of its field, if it has one.
        um_per_px: The scale of `image_bytes`.
        exclusion_reason: Why the detector excluded it, or "missed" for a mark. Such an object gets
            no prediction.
        image_bytes: A JPEG, or an OME-TIFF for a stack.
        clump_number: For a part of a split clump, the number of that clump.
        sharpness: The focus measure of its crop, if it was measured.
    """

    __tablename__ = "grains"
    __table_args__ = (
        UniqueConstraint("sample_id", "number"),
        Index("ix_grains_withdrawal", "sample_id", "is_withdrawn", "lot"),
    )

    number: Mapped[int]
    audit_sort_key: Mapped[float] = mapped_column("lot")
    file: Mapped[str]
    digest: Mapped[str]
    perceptual_signature: Mapped[bytes] = mapped_column("likeness")
    field_id: Mapped[int | None] = mapped_column(ForeignKey("fields.id"))
    box: Mapped[list[int] | None] = mapped_column(JSON)
    size_um: Mapped[float | None]
    um_per_px: Mapped[float | None]
    exclusion_reason: Mapped[str | None] = mapped_column("debris")
    image_bytes: Mapped[bytes] = mapped_column("picture", deferred=True)
    clump_number: Mapped[int | None]
    sharpness: Mapped[float | None]


class PredictionRow(RecordsBase):
    """A model's output for one grain.

    Attributes:
        margin: The inlier score, scaled so that 0 is the unknown threshold and 1 is typical.
        probabilities: float32 values, in the order of the inference run's classes.
        embedding: float16 values.
    """

    __tablename__ = "calls"
    __table_args__ = (UniqueConstraint("reading_id", "grain_id"),)

    inference_run_id: Mapped[int] = mapped_column("reading_id", ForeignKey("readings.id"))
    grain_id: Mapped[int] = mapped_column(ForeignKey("grains.id"))
    margin: Mapped[float]
    domain_confidence: Mapped[float] = mapped_column("trust")
    in_training_set: Mapped[bool] = mapped_column("learnt")
    probabilities: Mapped[bytes]
    embedding: Mapped[bytes]


class ReviewRow(AuthoredMixin, SampleChildMixin, WithdrawableMixin, RecordsBase):
    """An analyst's label for one grain, with the prediction at that time. The latest is current."""

    __tablename__ = "reviews"

    grain_id: Mapped[int] = mapped_column(ForeignKey("grains.id"))
    reviewed_label: Mapped[str] = mapped_column("answer")
    predicted_label: Mapped[str] = mapped_column("call")
    version: Mapped[int | None]


class ReportRow(AuthoredMixin, SampleChildMixin, RecordsBase):
    """A signed report, with its files.

    Attributes:
        state: A digest of the signed inputs, as defined in `input_hash`.
        is_manual: Whether the report shows the manual count.
        verdicts: The signed outcome of each rule.
        rule_files: The laboratory's own rules and taxa at signing, or None if they are unknown.
        sha256: The checksum of `html`, `csv`, `xlsx` and `pdf`, concatenated.
        number: Its number within the sample, from 1.
        reason: Why it supersedes the previous report. In release 0.1.0, also why it has a
            conclusion. That release left `laboratory_number` and all later columns empty.
        laboratory_number: Its year and its position in that year, unique across all projects.
        language: The language of `html` and `pdf`.
        approver: The second person who approved it, if any.
        signed_at: In the approved issue of an earlier report, the time of the analyst's signature.
    """

    __tablename__ = "reports"
    __table_args__ = (UniqueConstraint("sample_id", "number"),)

    number: Mapped[int]
    signer: Mapped[str]
    conclusion: Mapped[str]
    reason: Mapped[str]
    version: Mapped[int | None]
    state: Mapped[str]
    is_manual: Mapped[bool | None] = mapped_column("manual")
    verdicts: Mapped[dict[str, str] | None] = mapped_column(JSON)
    rule_files: Mapped[dict[str, str] | None] = mapped_column(JSON)
    sha256: Mapped[str]
    html: Mapped[bytes] = mapped_column(deferred=True)
    csv: Mapped[bytes] = mapped_column(deferred=True)
    xlsx: Mapped[bytes] = mapped_column(deferred=True)
    laboratory_number: Mapped[str | None] = mapped_column(index=True, unique=True)
    language: Mapped[str | None]
    conclusion_reason: Mapped[str | None]
    approver: Mapped[str | None]
    signed_at: Mapped[str | None]
    pdf: Mapped[bytes | None] = mapped_column(deferred=True)


class LaboratoryRow(AuthoredMixin, RecordsBase):
    """The letterhead and defaults of reports, for all projects. The latest row is current.

    Attributes:
        method: The laboratory's procedure for preparing and counting a sample.
        language: The default language of reports.
        logo: A PNG image.
    """

    __tablename__ = "laboratories"
    __table_args__ = ({"info": {"revision": "0004"}},)

    name: Mapped[str]
    address: Mapped[str]
    method: Mapped[str]
    language: Mapped[str]
    logo: Mapped[bytes | None]
