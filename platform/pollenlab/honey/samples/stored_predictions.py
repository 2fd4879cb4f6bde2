"""Decode a sample's stored predictions."""

from collections.abc import Collection, Sequence

import numpy as np

from pollenlab.honey.db.record_cache import PredictionRecord
from pollenlab.honey.labels import OTHER, UNKNOWN
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.serving import OUTLIER_SCORE


def build_observations(
    taxa: TaxonTable, classes: Sequence[str], predictions: Collection[PredictionRecord]
) -> Observations:
    """Return the observations of `predictions`, without reviews."""
    values = np.frombuffer(b"".join(row.probabilities for row in predictions), np.float32)
    probabilities = values.reshape(len(predictions), max(1, len(classes)))
    # A model may have a catch-all class, such as "other". Its grains are unknown too.
    is_catch_all = np.array([taxa.key(name) in (UNKNOWN, OTHER) for name in classes] or [False])
    margins = [row.margin for row in predictions]
    return Observations(
        taxa,
        classes=tuple(
            f"class {name}" if is_catch_all[index] else name for index, name in enumerate(classes)
        ),
        probabilities=probabilities,
        margins=np.where(is_catch_all[probabilities.argmax(axis=1)], OUTLIER_SCORE, margins),
        domain_confidence=np.array([row.domain_confidence for row in predictions]),
        reviewed_labels=np.full(len(predictions), ""),
        in_training_set=np.array([row.in_training_set for row in predictions], bool),
    )
