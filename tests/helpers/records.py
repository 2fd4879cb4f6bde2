"""Build stored samples from simulated predictions, without a model."""

import io

import numpy as np
from PIL import Image

from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.models import FieldRow, GrainRow, InferenceRunRow, PredictionRow, SampleRow
from pollenlab.honey.repository import SampleRepository
from pollenlab.storage.workspace import Workspace

CLASSES = ["Erica", "Thymbra"]
EMPTY_BOX = (100, 320, 30, 30)
"""A box in the field of `add_sample` that contains no detected grain."""


def open_repository(directory):
    return SampleRepository.open(Workspace(directory, None), "pollen", directory / "rules")


def encode_noise(size_px, image_format):
    pixels = np.random.default_rng(0).integers(0, 255, (8, 8, 3), np.uint8)
    stream = io.BytesIO()
    Image.fromarray(pixels).resize((size_px, size_px)).save(stream, image_format)
    return stream.getvalue()


def get_box(number):
    """Return the box of the detected grain `number`. Nothing is detected below y = 300."""
    row_index, column_index = divmod(number - 1, 10)
    return [40 * column_index, 40 * row_index, 30, 30]


def get_digest(sample_name, number):
    return f"{sample_name}-{number}".encode().hex()


def add_sample(repository, name, grain_count=4, domain_confidence=1.0):
    """Store one field of 400 x 400 pixels. Odd grains are predicted as Thymbra, even as Erica."""
    repository.database = repository.database or RecordsDatabase.open(repository.workspace)
    with repository.database.begin_transaction() as session:
        sample_row = SampleRow(project="pollen", name_key=name, name=name, user="test")
        session.add(sample_row)
        session.flush()
        columns = {"sample_id": sample_row.id, "user": "test", "perceptual_signature": b""}
        jpeg, png = encode_noise(400, "JPEG"), encode_noise(16, "PNG")
        field = FieldRow(
            name="a.jpg", digest=name, image_bytes=jpeg, width=400, height=400, **columns
        )
        session.add(field)
        session.flush()
        session.add_all(
            GrainRow(
                number=number,
                audit_sort_key=number / 100,
                file="a.jpg",
                digest=get_digest(name, number),
                field_id=field.id,
                box=get_box(number),
                image_bytes=png,
                **columns,
            )
            for number in range(1, grain_count + 1)
        )
    sample = repository.get_sample(name)
    add_inference_run(sample, "a" * 32, domain_confidence)
    return sample


def add_inference_run(sample, run_id, domain_confidence=1.0):
    with sample.database.begin_transaction() as session:
        run = InferenceRunRow(
            sample_id=sample.id,
            user="test",
            version=1,
            run_id=run_id,
            classes=CLASSES,
            is_simulated=True,
        )
        session.add(run)
        session.flush()
        for grain in session.query(GrainRow).filter_by(sample_id=sample.id, exclusion_reason=None):
            probabilities = np.eye(2, dtype=np.float32)[grain.number % 2]
            prediction = PredictionRow(
                inference_run_id=run.id,
                grain_id=grain.id,
                margin=1.0,
                domain_confidence=domain_confidence,
                in_training_set=False,
                probabilities=probabilities.tobytes(),
                embedding=probabilities.astype(np.float16).tobytes(),
            )
            session.add(prediction)


def add_empty_fields(sample, field_count, shared_boxes=None, overlap=None):
    """Add fields without detections, whose position in the field audit is reproducible."""
    with sample.database.begin_transaction() as session:
        session.add_all(
            FieldRow(
                sample_id=sample.id,
                user="test",
                perceptual_signature=b"",
                name=f"{index}.jpg",
                digest=str(index),
                audit_seed=str(index),
                image_bytes=encode_noise(400, "JPEG"),
                width=400,
                height=400,
                shared_boxes=shared_boxes,
                overlap=overlap,
            )
            for index in range(field_count)
        )


def review_audit(sample, answer):
    """Give `answer` for every pending grain of the random audit."""
    return sample.review({grain.number: answer for grain in sample.audit()})
