"""Group a sample's grains by their prediction, and tally the reviews in each group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.honey.statistics.observations import Observations


@dataclass(frozen=True, kw_only=True, eq=False)
class Strata:
    """One row for each occurring pair of top class and `Observations.is_classified`.

    Attributes:
        grain_strata: Shape (grains,): the row of each grain's stratum.
        top_class_indices: Shape (strata,).
        is_classified: Shape (strata,). False for unknown and group-only grains.
        unreviewed_counts: Shape (strata,).
        audit_counts: Shape (strata, names): the reviewed labels from the random audit.
        sampled_counts: Shape (strata, names): the labels of further grains that are a random
            sample of their stratum, but not of the whole sample.
        targeted_counts: Shape (strata, names): the labels of grains that an analyst chose to
            review. These are not a random sample.
        probability_sums: Shape (strata, classes): the sum over each stratum's grains.
    """

    grain_strata: IntArray
    top_class_indices: IntArray
    is_classified: BoolArray
    unreviewed_counts: IntArray
    audit_counts: FloatArray
    sampled_counts: FloatArray
    targeted_counts: FloatArray
    probability_sums: FloatArray

    @property
    def reviewed_counts(self) -> FloatArray:
        """Shape (strata, names): all reviewed labels."""
        return self.audit_counts + self.sampled_counts + self.targeted_counts


def build_strata(observations: Observations, names: Sequence[str]) -> Strata:
    """Stratify `observations`. `names` holds the classes first, and every reviewed label."""
    keys, stratum_indices = np.unique(
        2 * observations.top_class_indices + ~observations.is_classified, return_inverse=True
    )
    columns = {name: index for index, name in enumerate(names)}
    labels = observations.reviewed_labels.tolist()
    label_columns = np.array([columns.get(label, 0) for label in labels], int)

    def count_labels(mask: BoolArray) -> FloatArray:
        counts = np.zeros((len(keys), len(names)))
        np.add.at(counts, (stratum_indices[mask], label_columns[mask]), 1)
        return counts

    is_reviewed = observations.is_reviewed
    is_random = observations.find_random_sample(stratum_indices)
    probability_sums = np.zeros((len(keys), observations.probabilities.shape[1]))
    np.add.at(probability_sums, stratum_indices, observations.probabilities.astype(float))
    return Strata(
        grain_strata=stratum_indices,
        top_class_indices=keys // 2,
        is_classified=keys % 2 == 0,
        unreviewed_counts=np.bincount(stratum_indices[~is_reviewed], minlength=len(keys)),
        audit_counts=count_labels(observations.is_audited),
        sampled_counts=count_labels(is_random & ~observations.is_audited),
        targeted_counts=count_labels(is_reviewed & ~is_random),
        probability_sums=probability_sums,
    )
