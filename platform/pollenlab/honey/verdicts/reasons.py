"""The sentences that explain a verdict."""

import math
from collections.abc import Sequence

from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.rules.catalog import Rule
from pollenlab.honey.rules.limits import ShareLimit
from pollenlab.honey.statistics.field_audit import FieldAudit
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.verdicts.criteria import NOT_GIVEN, Criterion, Outcome
from pollenlab.honey.verdicts.share_range import ShareRange
from pollenlab.text import format_names

_MAX_ADDITIONAL_GRAINS = 5000
_GRAIN_COUNT_STEP = 10
_MAX_LISTED_NAMES = 8


def describe_unrecognized_name(name: str, suggestion: str | None) -> str:
    """Return a sentence on an unrecognised `name`, and one with its `suggestion`."""
    hint = f" Did you mean {suggestion}?" if suggestion else ""
    return f"'{name}' is not recognised.{hint}"


def describe_audit_requirement(observations: Observations) -> str:
    """Return why the sample requires an audit, and how much of it is complete."""
    cause = "The sample differs from the model's training data."
    if observations.has_failed_audit:
        cause = "The sample has too many wrong predictions."
    elif not observations.is_out_of_domain:
        cause = "The sample has too many false detections in its checked fields."
    audit_size = min(observations.audit_size, int((~observations.in_training_set).sum()))
    reviewed_count = audit_size - len(observations.pending_audit_indices)
    return (
        f"{cause} It requires a random audit of {audit_size} grains, of which {reviewed_count} "
        "are reviewed."
    )


def describe_field_audit_requirement(audit: FieldAudit) -> str:
    """Return why the sample requires a field audit, and how much of it is complete."""
    return (
        "The sample has too many missed grains in its checked fields. It requires a random audit "
        f"of {audit.size} fields, of which {audit.size - len(audit.pending_indices)} are checked."
    )


def has_too_few_grains(summary: CountSummary, min_grains: int) -> bool:
    """Return whether fewer than `min_grains` grains are known to be nectariferous."""
    unknown_status_count = summary.sum_counts(summary.unknown_status_names)
    return summary.nectariferous_count - unknown_status_count < min_grains


def list_blocking_reasons(summary: CountSummary, min_grains: int) -> list[str]:
    """Return why no rule can pass or fail on this sample. The list is empty if one can."""
    observations, count, reasons = summary.observations, summary.nectariferous_count, []
    if count < min_grains:
        reasons.append(f"Only {count} nectariferous grains; a verdict requires {min_grains}.")
    elif has_too_few_grains(summary, min_grains):
        reasons.append(f"Fewer than {min_grains} grains are known to be nectariferous.")
        reasons += _list_name_hints(summary, summary.unknown_status_names)
    if observations.is_unreliable and not observations.has_complete_audit:
        reasons.append(describe_audit_requirement(observations))
    if observations.field_audit.is_required:
        reasons.append(describe_field_audit_requirement(observations.field_audit))
    return reasons


def explain_measurements(criteria: Sequence[Criterion], pollen_outcome: Outcome) -> list[str]:
    """Return a sentence on each measurement that prevents a pass."""
    reasons = [
        f"{criterion.label} is {criterion.found}; the rule requires {criterion.wanted}."
        for criterion in criteria
        if criterion.verdict in ("fail", "inconclusive")
        or (
            criterion.required
            and criterion.verdict == "not-assessed"
            and criterion.found != NOT_GIVEN
        )
    ]
    if missing_labels := [c.label for c in criteria if c.required and c.found == NOT_GIVEN]:
        reasons.append(
            f"Missing measurements: {'; '.join(missing_labels)}. "
            f"Verdict on the pollen share alone: {pollen_outcome}."
        )
    return reasons


def explain_range(
    summary: CountSummary, limit: ShareLimit, share_range: ShareRange, subject: str
) -> list[str]:
    """Return why `share_range` is inconclusive for `limit`, which the text calls `subject`."""
    observations, lowest, highest = summary.observations, share_range.lowest, share_range.highest
    reasons = [f"{subject} lies within the interval of {lowest.low:.1%} to {highest.high:.1%}."]
    if not limit.has_limit_between(lowest.floor, highest.ceiling):
        return reasons  # Sampling error is the only cause.
    if counted_names := sorted(filter(summary.counts.get, share_range.possible_members)):
        reasons.append(f"These may include {share_range.taxon}: {format_names(counted_names)}.")
    uncertain_names = {*share_range.possible_members, *summary.unknown_status_names}
    reasons += _list_name_hints(summary, uncertain_names - set(share_range.members))
    if filtered_count := observations.size_filtered_count:
        reasons.append(f"{filtered_count} objects were excluded only because of their size.")
    if filtered_count or not observations.is_reviewed.all():
        reasons.append("Review the grains in the queue.")
    if observations.field_audit.has_unchecked_regions:
        reasons.append("Check the next fields of the field audit for missed grains.")
    return reasons


def estimate_additional_grains(
    summary: CountSummary, min_grains: int, limit: ShareLimit, share_range: ShareRange | None
) -> int | None:
    """Return how many more pollen grains would decide a verdict, if they have the same shares.

    Args:
        summary: The sample's counts.
        min_grains: The number of nectariferous grains that any verdict requires.
        limit: The limit to decide.
        share_range: The range that contains `limit`, or None if that is not the cause.

    Returns:
        A multiple of 10, or None if counting up to 5,000 more would not decide it.
    """
    current_count, required_count = summary.nectariferous_count, min_grains
    if not current_count:
        return min_grains
    if share_range and limit.maximum != 0:
        first_count = max(current_count + _GRAIN_COUNT_STEP, min_grains)
        for count in range(first_count, current_count + _MAX_ADDITIONAL_GRAINS, _GRAIN_COUNT_STEP):
            total = count * share_range.total / current_count
            low, _ = compute_wilson_interval(share_range.lowest.floor * total, total)
            _, high = compute_wilson_interval(share_range.highest.ceiling * total, total)
            if not limit.has_limit_between(low, high):
                required_count = count
                break
    additional_count = (required_count - current_count) * summary.pollen_count / current_count
    if additional_count <= 0:
        return None
    return math.ceil(additional_count / _GRAIN_COUNT_STEP) * _GRAIN_COUNT_STEP


def list_unverified_assumptions(summary: CountSummary, rule: Rule) -> list[str]:
    """Return the assumptions of a verdict on `rule` that were not checked against a source."""
    assumptions = []
    if not rule.verified:
        if rule.maximum is None and not rule.also and not rule.alternative:
            assumptions.append(f"the limit of {100 * rule.limit:g}%")
        else:
            assumptions.append(f"the limits ({rule.describe_pollen_limits()})")
    if not rule.denominator_verified:
        assumptions.append(f"that the limit refers to {rule.denominator} pollen")
    if unverified_names := list_unverified_nectarless_names(summary, rule):
        verb = "is" if len(unverified_names) == 1 else "are"
        assumptions.append(f"that {format_names(unverified_names)} {verb} nectarless")
    return assumptions


def list_unverified_nectarless_names(summary: CountSummary, rule: Rule) -> list[str]:
    """Return the counted taxa that an unverified status excludes from the rule's denominator."""
    if rule.denominator != "nectariferous":
        return []
    return sorted(
        name
        for name in summary.nectarless_names
        if summary.counts[name] and not summary.observations.taxa.is_verified(name)
    )


def _list_name_hints(summary: CountSummary, names: set[str]) -> list[str]:
    """Ask to correct the `names` that may be misspelt, and for the nectar status of the others."""
    hints = [
        describe_unrecognized_name(name, suggestion)
        for name, suggestion in summary.unresolved_names.items()
        if name in names
    ][:_MAX_LISTED_NAMES]
    without_status = (names & summary.unknown_status_names) - set(summary.unresolved_names)
    if ranked_names := [name for name, _ in summary.counts.most_common() if name in without_status]:
        hints.append(f"Set the nectar status of: {format_names(ranked_names)}.")
    return hints
