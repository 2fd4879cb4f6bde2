"""Evaluate rules on a sample. A pass and a fail must each hold under its worst-case assumptions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pollenlab.honey.rules.catalog import Rule, RuleCatalog
from pollenlab.honey.rules.limits import Denominator, PollenLimits, ShareLimit
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.verdicts.criteria import (
    OUTCOMES_WORST_FIRST,
    Criterion,
    Outcome,
    collect_measurements,
    combine_outcomes,
    evaluate_measurements,
)
from pollenlab.honey.verdicts.notes import Note, NoteKind
from pollenlab.honey.verdicts.origin_conflicts import find_origin_conflict
from pollenlab.honey.verdicts.reasons import (
    estimate_additional_grains,
    explain_measurements,
    explain_range,
    has_too_few_grains,
    list_blocking_reasons,
    list_unverified_assumptions,
    list_unverified_nectarless_names,
)
from pollenlab.honey.verdicts.share_range import ShareRange, compute_share_range, find_members
from pollenlab.honey.verdicts.unifloral import ShareFinding, UnifloralEvaluator
from pollenlab.honey.verdicts.verdict import Verdict

_UNSEEN_TAXON_REASON = "The model was not trained on {taxon}."


@dataclass(frozen=True)
class _BranchResult:
    """The result for one of a rule's alternative sets of pollen limits."""

    limits: PollenLimits
    finding: ShareFinding
    criteria: list[Criterion]
    reasons: list[str]
    notes: list[Note]

    @property
    def outcome(self) -> Outcome:
        return combine_outcomes(self.criteria)


def evaluate_rules(
    summary: CountSummary, rule_catalog: RuleCatalog, measurements: Mapping[str, float]
) -> list[Verdict]:
    """Return a verdict for each selected rule. No two passes differ in botanical origin.

    Args:
        summary: The sample's counts.
        rule_catalog: The rules, with the sample's selection.
        measurements: The entered values by key, in the units of `rule_catalog.measurements`.
    """
    all_measurements, rules = collect_measurements(summary, measurements), rule_catalog.active_rules
    independent_verdicts = [
        _evaluate_rule(summary, rule_catalog, name, rule, all_measurements)
        for name, rule in rules.items()
    ]
    verdicts = []
    for verdict in independent_verdicts:
        if conflict := find_origin_conflict(summary, rules, verdict, independent_verdicts):
            verdict = replace(
                verdict,
                verdict="inconclusive",
                reasons=[conflict, *verdict.reasons],
                notes=[Note(NoteKind.ORIGIN_CONFLICT), *verdict.notes],
            )
        assessed = [c.label for c in verdict.criteria if c.verdict != "not-assessed"]
        not_assessed = [c.label for c in verdict.criteria if c.verdict == "not-assessed"]
        verdicts.append(replace(verdict, assessed=assessed, not_assessed=not_assessed))
    return verdicts


def _evaluate_rule(
    summary: CountSummary,
    rule_catalog: RuleCatalog,
    name: str,
    rule: Rule,
    measurements: Mapping[str, float],
) -> Verdict:
    unassessed = Verdict(
        rule=name,
        verdict="not-assessed",
        limit=rule.limit,
        wanted=rule.describe_pollen_limits(),
        source=rule.source,
        taxon=rule.taxon,
        denominator=rule.denominator,
    )
    if rule.taxon and not _can_count(summary.observations, rule.taxon):
        criteria = [
            _build_criterion(rule.taxon, rule, "not-assessed", None),
            *evaluate_measurements(summary, rule_catalog, rule, {}, rule.taxon),
        ]
        reasons = [_UNSEEN_TAXON_REASON.format(taxon=rule.taxon)]
        notes = [Note(NoteKind.UNSEEN_TAXON, (rule.taxon,))]
        return replace(unassessed, criteria=criteria, reasons=reasons, notes=notes)

    branch = _evaluate_pollen_limits(summary, rule_catalog, rule)
    finding, share_range = branch.finding, branch.finding.share_range
    origin = share_range.taxon if rule.taxon or branch.outcome == "pass" else None
    pollen_criteria = branch.criteria
    measurement_criteria = evaluate_measurements(summary, rule_catalog, rule, measurements, origin)
    outcome = combine_outcomes([*pollen_criteria, *measurement_criteria])
    if finding.outcome == "not-assessed":
        outcome = "not-assessed"
    min_grains = rule_catalog.least_grains
    if blocking_reasons := list_blocking_reasons(summary, min_grains):
        outcome = _downgrade_outcome(outcome)
        pollen_criteria = [
            replace(criterion, verdict=_downgrade_outcome(criterion.verdict))
            for criterion in pollen_criteria
        ]

    reasons = [
        *blocking_reasons,
        *explain_measurements(measurement_criteria, combine_outcomes(pollen_criteria)),
        *branch.reasons,
    ]
    notes = _list_notes(summary, rule, branch)
    if blocking_reasons:
        is_too_small = has_too_few_grains(summary, min_grains)
        notes.insert(
            0, Note(NoteKind.TOO_FEW_GRAINS if is_too_small else NoteKind.AUDIT_INCOMPLETE)
        )
    elif note := _compare_denominators(summary, rule_catalog, rule, branch):
        notes.insert(0, note)
        reasons.append(
            f"The limit may refer to {_get_other_denominator(rule)} pollen. That share is "
            f"{note.share:.1%}, and the verdict on it would be: {note.outcome}."
        )
    additional_count = None
    if outcome == "inconclusive":
        contains_limit = finding.outcome == "inconclusive" and not finding.reason
        additional_count = estimate_additional_grains(
            summary, min_grains, branch.limits, share_range if contains_limit else None
        )
    if additional_count:
        reasons.append(f"Count about {additional_count} more grains.")
    return replace(
        unassessed,
        verdict=outcome,
        limit=branch.limits.limit,
        taxon=share_range.taxon,
        count=share_range.count,
        share=share_range.share,
        low=share_range.lowest.low,
        high=share_range.highest.high,
        more_grains=additional_count,
        criteria=[*pollen_criteria, *measurement_criteria],
        reasons=list(dict.fromkeys(reasons)),
        notes=notes,
        unverified=[*list_unverified_assumptions(summary, rule), *finding.unverified],
    )


def _list_notes(summary: CountSummary, rule: Rule, branch: _BranchResult) -> list[Note]:
    """Return the notes of `branch`, then those on its unverified assumptions."""
    notes = list(dict.fromkeys(branch.notes))
    if names := list_unverified_nectarless_names(summary, rule):
        notes.append(Note(NoteKind.UNVERIFIED_NECTARLESS, tuple(names)))
    if branch.finding.unverified:
        notes.append(Note(NoteKind.UNVERIFIED_REPRESENTATION))
    return notes


def _downgrade_outcome(outcome: Outcome) -> Outcome:
    return "inconclusive" if outcome in ("pass", "fail") else outcome


def _can_count(observations: Observations, taxon: str) -> bool:
    has_class = any(observations.taxa.belongs_to(name, taxon) for name in observations.classes)
    return has_class or bool(observations.is_reviewed.all())


def _build_criterion(
    taxon: str, limit: ShareLimit, outcome: Outcome, share_range: ShareRange | None
) -> Criterion:
    return Criterion(
        name=taxon,
        label=f"{taxon} share",
        verdict=outcome,
        found=f"{share_range.share:.1%}" if share_range else "not counted",
        wanted=limit.description,
        value=share_range.share if share_range else None,
        interval=(share_range.lowest.low, share_range.highest.high) if share_range else None,
        limit=limit,
    )


def _evaluate_pollen_limits(
    summary: CountSummary, rule_catalog: RuleCatalog, rule: Rule
) -> _BranchResult:
    """Return the branch of `rule` with the best outcome."""
    if rule.taxon is None:
        finding = UnifloralEvaluator(summary, rule_catalog, rule).evaluate_rule()
        return _evaluate_branch(summary, rule, rule, finding)
    members = find_members(summary, rule.taxon)
    share_range = compute_share_range(summary, rule.taxon, members, rule.denominator)
    results = []
    for limits in rule.branches:
        finding = ShareFinding(share_range, share_range.evaluate_limit(limits))
        results.append(_evaluate_branch(summary, rule, limits, finding))
    return max(results, key=lambda result: OUTCOMES_WORST_FIRST.index(result.outcome))


def _evaluate_branch(
    summary: CountSummary, rule: Rule, limits: PollenLimits, finding: ShareFinding
) -> _BranchResult:
    """Combine `finding`, which is for the primary taxon, with the limits on further taxa."""
    primary = finding.share_range
    criteria = [_build_criterion(primary.taxon, limits, finding.outcome, primary)]
    reasons = [finding.reason] if finding.reason else []
    notes = [finding.note] if finding.note else []
    if finding.outcome == "inconclusive" and not finding.reason:
        notes.append(Note(NoteKind.LIMIT_IN_INTERVAL, (primary.taxon,)))
        reasons += explain_range(summary, limits, primary, "The limit")
    for taxon, limit in limits.also.items():
        if not _can_count(summary.observations, taxon):
            criteria.append(_build_criterion(taxon, limit, "not-assessed", None))
            reasons.append(_UNSEEN_TAXON_REASON.format(taxon=taxon))
            notes.append(Note(NoteKind.UNSEEN_TAXON, (taxon,)))
            continue
        # "Rosmarinus with Lamiaceae" refers to the Lamiaceae other than Rosmarinus.
        contains_primary = summary.observations.taxa.belongs_to(primary.taxon, taxon)
        non_members = primary.members if contains_primary else frozenset()
        secondary = compute_share_range(
            summary, taxon, find_members(summary, taxon), rule.denominator, non_members=non_members
        )
        outcome = secondary.evaluate_limit(limit)
        criteria.append(_build_criterion(taxon, limit, outcome, secondary))
        if outcome != "pass" and finding.outcome != "fail":
            label = f"{taxon} without {primary.taxon}" if non_members else taxon
            reasons.append(f"{label} is {secondary.share:.1%} (required: {limit.description}).")
            if outcome == "inconclusive":
                notes.append(Note(NoteKind.LIMIT_IN_INTERVAL, (taxon,)))
                reasons += explain_range(summary, limit, secondary, f"The limit on {taxon}")
    return _BranchResult(limits, finding, criteria, reasons, notes)


def _get_other_denominator(rule: Rule) -> Denominator:
    return "all" if rule.denominator == "nectariferous" else "nectariferous"


def _compare_denominators(
    summary: CountSummary, rule_catalog: RuleCatalog, rule: Rule, branch: _BranchResult
) -> Note | None:
    """Return a note if the rule's denominator is unverified and the other changes the outcome."""
    if rule.denominator_verified or not summary.sum_counts(summary.nectarless_names):
        return None
    other_rule = rule.model_copy(update={"denominator": _get_other_denominator(rule)})
    other_branch = _evaluate_pollen_limits(summary, rule_catalog, other_rule)
    if other_branch.outcome == branch.outcome:
        return None
    share = other_branch.finding.share_range.share
    return Note(NoteKind.OTHER_DENOMINATOR, share=share, outcome=other_branch.outcome)
