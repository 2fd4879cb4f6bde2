"""A rule's criteria, and the verdict on each measurement."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from pollenlab.honey.rules.catalog import Rule, RuleCatalog
from pollenlab.honey.rules.limits import MeasurementBounds, MeasurementSpec, ShareLimit
from pollenlab.honey.statistics.spectrum import CountSummary

Outcome = Literal["pass", "fail", "inconclusive", "not-assessed"]

OUTCOMES_WORST_FIRST: tuple[Outcome, ...] = ("fail", "not-assessed", "inconclusive", "pass")
NOT_GIVEN = "not given"

_HONEYDEW_RATIO_TOLERANCE = 0.1
"""The relative difference up to which an entered ratio agrees with the counted elements."""


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """The result of one requirement of a rule.

    Attributes:
        name: A taxon, or the key of a measurement.
        verdict: The outcome of this requirement alone.
        found: The observed value as text, or the reason why there is none.
        wanted: The requirement as text.
        label: The display name.
        required: Whether the rule cannot pass while this criterion is not assessed.
        value: The observed share or measurement, or None if there is none.
        interval: The 95% interval of a share.
        limit: The requirement, or None if the criterion is not evaluated.
    """

    name: str
    verdict: Outcome
    found: str
    wanted: str
    label: str
    required: bool = True
    value: float | None = None
    interval: tuple[float, float] | None = None
    # A rule is its own first limit, and an edit of its title or sets changes no criterion.
    limit: ShareLimit | MeasurementBounds | None = field(default=None, compare=False, repr=False)


def combine_outcomes(criteria: Iterable[Criterion]) -> Outcome:
    """Return the worst verdict among `criteria`, without optional ones that are not assessed."""
    outcomes = (c.verdict for c in criteria if c.required or c.verdict != "not-assessed")
    return min(outcomes, key=OUTCOMES_WORST_FIRST.index)


def collect_measurements(
    summary: CountSummary, entered_measurements: Mapping[str, float]
) -> dict[str, float]:
    """Return `entered_measurements`, with the honeydew elements and spores that were counted.

    A honeydew ratio that contradicts the counted elements becomes NaN.
    """
    taxa, measurements = summary.observations.taxa, dict(entered_measurements)
    for name, taxon in (("honeydew_elements", "honeydew"), ("coleosporium_spores", "Coleosporium")):
        counts = [
            n
            for label, n in summary.observations.manual_counts.items()
            if taxa.belongs_to(label, taxon)
        ]
        if counts and not summary.observations.classes:
            measurements.setdefault(name, sum(counts))
    # Counted spores take precedence over an entered zero.
    if spore_count := summary.sum_counts(
        n for n in summary.counts if taxa.belongs_to(n, "Coleosporium")
    ):
        measurements["coleosporium_spores"] = max(
            spore_count, measurements.get("coleosporium_spores", 0)
        )
    if "honeydew_elements" in measurements and summary.pollen_count:
        ratio = measurements["honeydew_elements"] / summary.pollen_count
        entered_ratio = measurements.setdefault("honeydew_per_pollen", ratio)
        if not math.isclose(entered_ratio, ratio, rel_tol=_HONEYDEW_RATIO_TOLERANCE):
            measurements["honeydew_per_pollen"] = math.nan
    return measurements


def evaluate_measurements(
    summary: CountSummary,
    rule_catalog: RuleCatalog,
    rule: Rule,
    measurements: Mapping[str, float],
    taxon: str | None,
) -> list[Criterion]:
    """Return the criteria of `rule` other than its pollen shares.

    Args:
        summary: The sample's counts.
        rule_catalog: Provides the measurements' labels and units.
        rule: The rule to evaluate.
        measurements: The result of `collect_measurements`.
        taxon: The honey's type, or None while a rule for any taxon has not established one.
    """
    taxa = summary.observations.taxa
    criteria = [
        _evaluate_measurement(summary, name, rule_catalog.measurements[name], bounds, measurements)
        for name, bounds in rule.needs.items()
    ]
    for name, bounds in rule.if_measured.items():
        is_exempt = taxon and any(taxa.belongs_to(taxon, exempt) for exempt in bounds.except_taxa)
        if name in rule.needs or is_exempt:
            continue
        spec = rule_catalog.measurements[name]
        may_be_exempt = taxon is None and bool(bounds.except_taxa)
        if may_be_exempt and name in measurements and not bounds.contains_value(measurements[name]):
            criterion = _build_unassessed_criterion(
                name, spec.label, "its limit depends on the taxon"
            )
        else:
            criterion = _evaluate_measurement(summary, name, spec, bounds, measurements)
        source = f", {bounds.source}" if bounds.source else ""
        criteria.append(
            replace(criterion, wanted=spec.describe_bounds(bounds) + source, required=False)
        )
    return criteria + [
        _build_unassessed_criterion(label, label, "not covered") for label in rule.not_covered
    ]


def _build_unassessed_criterion(name: str, label: str, reason: str) -> Criterion:
    return Criterion(
        name=name, label=label, verdict="not-assessed", found=reason, wanted="", required=False
    )


def _evaluate_measurement(
    summary: CountSummary,
    name: str,
    spec: MeasurementSpec,
    bounds: MeasurementBounds,
    measurements: Mapping[str, float],
) -> Criterion:
    outcome: Outcome
    if name not in measurements:
        outcome, observed = "not-assessed", NOT_GIVEN
    elif math.isnan(value := measurements[name]):
        outcome, observed = "not-assessed", "inconsistent with the counted elements"
    else:
        outcome = "pass" if bounds.contains_value(value) else "fail"
        observed = spec.format_value(value)
        highest = _compute_highest_value(summary, name, measurements)
        may_be_within = value < (bounds.least or 0) <= highest
        if may_be_within or bounds.contains_value(highest) != bounds.contains_value(value):
            outcome, observed = "inconclusive", f"{observed}, or more under an unrecognised name"
    return Criterion(
        name=name,
        label=spec.label,
        verdict=outcome,
        found=observed,
        wanted=spec.describe_bounds(bounds),
        value=None if outcome == "not-assessed" else measurements[name],
        limit=bounds,
    )


def _compute_highest_value(
    summary: CountSummary, name: str, measurements: Mapping[str, float]
) -> float:
    """Return the value that results if all unrecognised names are spores or honeydew elements."""
    taxa = summary.observations.taxa
    count = summary.sum_counts(n for n in summary.unresolved_names if not taxa.is_recognized(n))
    if name in ("coleosporium_spores", "honeydew_elements"):
        return measurements[name] + count
    if name == "honeydew_per_pollen" and "honeydew_elements" in measurements and count:
        return (measurements["honeydew_elements"] + count) / max(1, summary.pollen_count - count)
    return measurements[name]
