"""Store the inputs of a sample's quantitative analysis, and compute its result from them."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np
from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.evaluation import Z_95
from pollenlab.honey.db.entry_schema import EntryKind, QuantitativeInputs
from pollenlab.honey.db.models import EntryRow
from pollenlab.honey.quantitative.intervals import (
    MIN_FIELDS_FOR_DISPERSION,
    TAIL_PROBABILITY,
    estimate_count,
    estimate_field_dispersion,
    estimate_ratio,
    invert_estimate,
    multiply_estimates,
)
from pollenlab.honey.quantitative.result import IntervalEstimate, MaurizioClass, QuantitativeResult
from pollenlab.honey.samples.entries import insert_entries
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.verdicts.criteria import collect_measurements

_REFERENCE_MASS_G = 10
_MARKER_TAXON = "Lycopodium"
_RATIO_KEY = "honeydew_per_pollen"


class QuantitativeError(PollenlabError):
    """The stored inputs give no result for the sample's current count."""


def insert_quantitative_inputs(
    session: Session,
    snapshot: SampleSnapshot,
    values: Mapping[str, float | None],
    manual: bool,
    user: str,
    state: str | None = None,
) -> None:
    """Replace the sample's inputs by `values`, from `parse_quantitative_values`.

    Empty `values` remove them. Honeydew elements that were counted with the sample's own pollen
    are stored as its measurement, which the rules read too. So is the ratio of a separate count,
    until that count is replaced or removed.

    Raises:
        PollenlabError: If `values` change anything, and `state` is set but no longer current.
    """
    sample_id, inputs, has_changes = snapshot.sample.id, None, False
    if values:
        fields: dict[str, object] = {name: n for name, n in values.items() if n is not None}
        if "pollen_grains" not in fields:
            is_manual = manual or not snapshot.inference_run
            fields |= {"manual": is_manual, "count_size": _get_count_size(snapshot, is_manual)}
            honeydew_count = fields.pop("honeydew_elements", None)
            if "honeydew_elements" in values:
                entries = {EntryKind.MEASUREMENTS: {"honeydew_elements": honeydew_count}}
                has_changes = insert_entries(session, sample_id, entries, user)
        inputs = QuantitativeInputs.model_validate(fields)
    if inputs != (previous_inputs := snapshot.records.entries.quantitative):
        ratio, previous_ratio = map(_compute_separate_ratio, (inputs, previous_inputs))
        if ratio is not None or snapshot.measurements.get(_RATIO_KEY) == previous_ratio:
            insert_entries(session, sample_id, {EntryKind.MEASUREMENTS: {_RATIO_KEY: ratio}}, user)
        stored_values = inputs.model_dump(exclude_defaults=True) if inputs else {}
        session.add(
            EntryRow(
                sample_id=sample_id, kind=EntryKind.QUANTITATIVE, values=stored_values, user=user
            )
        )
        has_changes = True
    if has_changes and state not in (None, snapshot.state):
        raise PollenlabError(
            "The sample has changed since it was loaded, so nothing was saved. Check the values, "
            "then save again."
        )


def _compute_separate_ratio(inputs: QuantitativeInputs | None) -> float | None:
    """Return the honeydew elements per grain of a separate count, or None if there is none."""
    if inputs and inputs.pollen_grains and inputs.honeydew_elements is not None:
        return inputs.honeydew_elements / inputs.pollen_grains
    return None


def compute_quantitative_result(snapshot: SampleSnapshot) -> QuantitativeResult | None:
    """Return the sample's quantitative analysis, or None if it has no inputs.

    Raises:
        QuantitativeError: If the count has grown or shrunk since the inputs were entered, awaits
            an audit, or has no marker spores.
    """
    if (inputs := snapshot.records.entries.quantitative) is None:
        return None
    marker_count, dispersion, correction = inputs.markers_counted, 1.0, None
    if inputs.pollen_grains is not None:
        pollen_count, entered_ratio = inputs.pollen_grains, None
        honeydew_count: float | None = inputs.honeydew_elements
    else:
        summary = CountSummary(_select_observations(snapshot, inputs))
        measurements = collect_measurements(summary, snapshot.measurements)
        pollen_count, honeydew_count = summary.pollen_count, measurements.get("honeydew_elements")
        entered_ratio = measurements.get(_RATIO_KEY)
        if inputs.manual:
            marker_names = (n for n in summary.counts if snapshot.taxa.belongs_to(n, _MARKER_TAXON))
            marker_count = marker_count or summary.sum_counts(marker_names)
        else:
            correction = _estimate_correction(summary)
            # Marker spores cluster with the pollen, so their ratio does not vary more.
            dispersion = _estimate_dispersion(snapshot) if inputs.total_area else 1.0
    if entered_ratio is not None and math.isnan(entered_ratio):
        raise QuantitativeError(
            "honeydew_per_pollen contradicts the counted honeydew_elements. Correct one of them.",
            operation="sample",
        )
    factors = _list_scale_factors(inputs, marker_count)
    counted_grains = estimate_count(pollen_count, dispersion)
    grains = multiply_estimates(counted_grains, [*factors, *filter(None, [correction])])
    elements = ratio = None
    if honeydew_count is not None and pollen_count:
        true_count = pollen_count * (correction.value if correction else 1)
        ratio = estimate_ratio(honeydew_count, pollen_count)
        if correction:  # Only the pollen among the elements was counted by the model.
            totals = (pollen_count * n + honeydew_count for n in (correction.low, correction.high))
            factors.append(
                IntervalEstimate(1, *(n / (true_count + honeydew_count) for n in totals))
            )
        elements = multiply_estimates(
            estimate_count(true_count + honeydew_count, dispersion), factors
        )
    elif entered_ratio is not None:
        ratio = IntervalEstimate(entered_ratio, entered_ratio, entered_ratio)
        elements = multiply_estimates(grains, [_make_constant(1 + entered_ratio)])
    has_field_counts = (
        inputs.pollen_grains is None
        and not inputs.manual
        and len(snapshot.records.fields) >= MIN_FIELDS_FOR_DISPERSION
    )
    return QuantitativeResult(
        method="area" if inputs.total_area else "markers",
        inputs=inputs,
        pollen_count=pollen_count,
        marker_count=None if inputs.total_area else marker_count,
        is_corrected=correction is not None,
        assumes_even_spread=bool(inputs.total_area) and not has_field_counts,
        grains_per_10g=grains,
        elements_per_10g=elements,
        honeydew_per_pollen=ratio,
        maurizio_class=MaurizioClass.from_estimate(
            elements or grains, snapshot.rule_catalog.maurizio
        ),
    )


def _get_count_size(snapshot: SampleSnapshot, manual: bool) -> int:
    """Return the objects of the manual count, or else the number of fields and single crops."""
    records = snapshot.records
    if not manual:
        return len(records.fields) + sum(grain.field_id is None for grain in records.grains)
    if records.entries.manual_counts is None:
        raise QuantitativeError(f"{snapshot.sample.name} has no manual count.")
    return sum(records.entries.manual_counts.values())


def _select_observations(snapshot: SampleSnapshot, inputs: QuantitativeInputs) -> Observations:
    if (size := _get_count_size(snapshot, inputs.manual)) != inputs.count_size:
        unit = "counted objects" if inputs.manual else "images"
        raise QuantitativeError(
            f"The quantitative analysis was entered for {inputs.count_size} {unit}, and the sample "
            f"now has {size}. Enter the counted area or marker spores again, or remove it.",
            operation="quantify",
        )
    if inputs.manual:
        counts = snapshot.records.entries.manual_counts or {}
        return Observations(snapshot.taxa, manual_counts=counts)
    observations = snapshot.observations
    if observations.needs_audit or observations.field_audit.is_required:
        raise QuantitativeError(
            "The quantitative analysis is withheld until the audit of the model's count is "
            "complete.",
            operation="review",
        )
    return observations


def _estimate_correction(summary: CountSummary) -> IntervalEstimate | None:
    """Return the true pollen grains over the counted ones, or None if review left no doubt."""
    counts = summary.estimator.draw_total_counts(summary.non_pollen_names)
    low, value, high = np.quantile(counts, [TAIL_PROBABILITY, 0.5, 1 - TAIL_PROBABILITY]).tolist()
    if low == high or not value or not summary.pollen_count:
        return None
    return IntervalEstimate(*(count / summary.pollen_count for count in (value, low, high)))


def _estimate_dispersion(snapshot: SampleSnapshot) -> float:
    fields = snapshot.records.fields
    counts = Counter(
        grain.field
        for grain in snapshot.grains
        if snapshot.taxa.status(grain.label) != "not pollen"
    )
    return estimate_field_dispersion(
        [counts[field.id] for field in fields], [field.width * field.height for field in fields]
    )


def _list_scale_factors(
    inputs: QuantitativeInputs, marker_count: int | None
) -> list[IntervalEstimate]:
    """Return the factors that turn a count into a number per 10 g."""
    mass_factor = _make_constant(_REFERENCE_MASS_G / inputs.mass)
    if inputs.total_area and inputs.counted_area:
        return [mass_factor, _make_constant(inputs.total_area / inputs.counted_area)]
    if not marker_count or not inputs.markers_added:
        raise QuantitativeError(
            f"The quantitative analysis needs markers_counted, or {_MARKER_TAXON} spores in a "
            "manual count.",
            parameter="markers_counted",
        )
    added_count, margin = inputs.markers_added, Z_95 * inputs.markers_deviation
    return [
        mass_factor,
        IntervalEstimate(added_count, added_count - margin, added_count + margin),
        invert_estimate(estimate_count(marker_count)),
    ]


def _make_constant(value: float) -> IntervalEstimate:
    return IntervalEstimate(value, value, value)
