"""The figures of a sample that require all its records, in the form in which they are cached."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

from pydantic import BaseModel

from pollenlab.honey.labels import UNKNOWN
from pollenlab.honey.quantitative.analysis import QuantitativeError, compute_quantitative_result
from pollenlab.honey.quantitative.result import QuantitativeResult
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.honey.statistics.spectrum import CountSummary

type LabelCounts = dict[str, int]


class ModelTally(BaseModel, frozen=True):
    """Objects by label. A grain that has only a look-alike group is unknown.

    Attributes:
        counts: Those of the whole sample.
        halves: Those of alternate fields, or else of random halves of the grains.
    """

    counts: LabelCounts
    halves: tuple[LabelCounts, LabelCounts]


class ModelFigures(BaseModel, frozen=True):
    """The model's count of a sample.

    Attributes:
        version: The model's version, or None for an exported model.
        classes: Its classes.
        is_simulated: Whether it was trained on simulated images.
        reviewed: The count after review. None while an audit is due, since it is then no result.
        predicted: The count before review. None if the model was trained on any of the grains.
    """

    version: int | None
    classes: list[str]
    is_simulated: bool
    reviewed: ModelTally | None
    predicted: ModelTally | None


class SampleFigures(BaseModel, frozen=True):
    """What `compute_sample_figures` derives from a sample.

    Attributes:
        digest: The digest of its records, as in a signed report's state.
        labels: The labels whose entries in the table of taxa the figures depend on.
        model: The model's count, if it has images.
        quantitative: Its quantitative analysis, if that has a result.
    """

    digest: str
    labels: list[str]
    model: ModelFigures | None
    quantitative: QuantitativeResult | None


def compute_sample_figures(snapshot: SampleSnapshot) -> SampleFigures:
    """Count the sample's grains. No interval and no verdict is computed."""
    quantitative = None
    with suppress(QuantitativeError):
        quantitative = compute_quantitative_result(snapshot)
    labels = {
        *snapshot.classes,
        *(review.reviewed_label for review in snapshot.reviews),
        *(snapshot.records.entries.manual_counts or ()),
    }
    return SampleFigures(
        digest=snapshot.records.digest,
        labels=sorted(labels),
        model=_compute_model_figures(snapshot),
        quantitative=quantitative,
    )


def _compute_model_figures(snapshot: SampleSnapshot) -> ModelFigures | None:
    if (run := snapshot.inference_run) is None:
        return None
    observations = snapshot.observations
    summary = CountSummary(observations)
    field_indices = {field.id: index for index, field in enumerate(snapshot.records.fields)}
    if len(field_indices) < 2:
        field_indices = {}
    # The grains are in the audit's random order, so the names of their files do not matter.
    half_indices = [
        field_indices.get(row.field_id or 0, index) % 2
        for index, row in enumerate(snapshot.grain_rows)
    ]

    def merge_groups(counts: Counter[str]) -> LabelCounts:
        merged: Counter[str] = Counter()
        for label, count in counts.items():
            merged[UNKNOWN if label in summary.group_labels else label] += count
        return dict(merged)

    def build_tally(counts: Counter[str], labels: Sequence[str]) -> ModelTally:
        halves = Counter[str](), Counter[str]()
        for label, half_index in zip(labels, half_indices, strict=False):
            if label:
                halves[half_index][label] += 1
        return ModelTally(
            counts=merge_groups(counts), halves=(merge_groups(halves[0]), merge_groups(halves[1]))
        )

    # Objects without a prediction come last, and count only once they are reviewed.
    predicted_labels = observations.predicted_labels
    current_labels = [
        reviewed_label or predicted_label
        for reviewed_label, predicted_label in zip_longest(
            snapshot.reviewed_labels, predicted_labels, fillvalue=""
        )
    ]
    is_audit_due = observations.needs_audit or observations.field_audit.is_required
    is_in_training_set = observations.in_training_set.any()
    return ModelFigures(
        version=run.version,
        classes=snapshot.classes,
        is_simulated=run.is_simulated,
        reviewed=None if is_audit_due else build_tally(summary.counts, current_labels),
        predicted=(
            None if is_in_training_set else build_tally(Counter(predicted_labels), predicted_labels)
        ),
    )
