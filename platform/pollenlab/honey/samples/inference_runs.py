"""Make a model a sample's current one, and reclassify the stored grains with it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from pollenlab.data import hash_pixels, read_image_or_volume
from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.models import GrainRow, InferenceRunRow, PredictionRow
from pollenlab.honey.db.queries import find_latest_inference_run
from pollenlab.honey.db.record_cache import PredictionRecord
from pollenlab.honey.samples.ingestion import predict_grains
from pollenlab.honey.samples.recount_notice import RECOUNT_NOTICE
from pollenlab.serving import Model, map_inference_batches

_logger = logging.getLogger(__name__)


@contextmanager
def begin_inference_run(
    database: RecordsDatabase, model: Model, user: str, lock_sample: Callable[[Session], int]
) -> Iterator[tuple[Session, InferenceRunRow]]:
    """Yield a write transaction in which `model` is the sample's current model.

    All predictions of a sample come from one model, so grains that another model classified are
    classified again. That happens between transactions, so that it blocks no other writer. It is
    repeated for any grains that such a writer adds meanwhile.

    Args:
        database: The records.
        model: The model.
        user: The account to record.
        lock_sample: Locks the sample in a write transaction, and returns its id.
    """
    predictions: dict[int, PredictionRecord] = {}
    while True:
        with database.begin_transaction() as session:
            sample_id = lock_sample(session)
            current_run = find_latest_inference_run(session, sample_id)
            if current_run and current_run.run_id == model.metadata.run_id:
                yield session, current_run
                return
            query = select(GrainRow.id).filter_by(sample_id=sample_id, exclusion_reason=None)
            # A withdrawn grain needs a prediction too, because it can be restored.
            grain_ids = set(session.scalars(query.execution_options(include_withdrawn=True)))
            # A concurrent write can change which sample a derived name refers to.
            predictions = {key: value for key, value in predictions.items() if key in grain_ids}
            if not (pending_ids := grain_ids - predictions.keys()):
                yield session, _insert_inference_run(session, sample_id, model, user, predictions)
                return
        predictions |= _classify_stored_grains(database, sample_id, pending_ids, model)


def _classify_stored_grains(
    database: RecordsDatabase, sample_id: int, grain_ids: Set[int], model: Model
) -> dict[int, PredictionRecord]:
    """Return a prediction for each of `grain_ids`."""
    _logger.info("Reclassifying %d grains. %s", len(grain_ids), RECOUNT_NOTICE)
    query = select(GrainRow).filter_by(sample_id=sample_id, exclusion_reason=None)
    query = query.options(undefer(GrainRow.image_bytes)).order_by(GrainRow.id)
    query = query.execution_options(include_withdrawn=True)
    with database.open_session() as session:
        grains = [grain for grain in session.scalars(query) if grain.id in grain_ids]

    def predict_batch(batch: Sequence[GrainRow]) -> list[PredictionRecord]:
        dimensions = model.metadata.dimensions
        images = [read_image_or_volume(grain.image_bytes, dimensions=dimensions) for grain in batch]
        scales = [grain.um_per_px for grain in batch]
        return predict_grains(model, images, scales, [hash_pixels(image) for image in images])

    predictions = map_inference_batches(model, predict_batch, grains)
    return {grain.id: prediction for grain, prediction in zip(grains, predictions, strict=True)}


def _insert_inference_run(
    session: Session,
    sample_id: int,
    model: Model,
    user: str,
    predictions: Mapping[int, PredictionRecord],
) -> InferenceRunRow:
    run = InferenceRunRow(
        sample_id=sample_id,
        run_id=model.metadata.run_id,
        version=model.version,
        classes=list(model.metadata.classes),
        is_simulated=model.metadata.is_simulated,
        user=user,
    )
    session.add(run)
    session.flush()
    session.add_all(
        PredictionRow(**prediction._asdict(), inference_run_id=run.id, grain_id=grain_id)
        for grain_id, prediction in predictions.items()
    )
    return run
