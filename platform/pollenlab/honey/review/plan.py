"""Select the claim under test, order the review queue for it, and report when it is settled."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pollenlab.array_types import IntArray
from pollenlab.honey.review.stopping import SequentialResult, ShareTest, run_sequential_test
from pollenlab.honey.rules.catalog import Rule, RuleCatalog
from pollenlab.honey.rules.limits import PollenLimits
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.verdicts.criteria import Outcome, collect_measurements
from pollenlab.honey.verdicts.reasons import list_blocking_reasons
from pollenlab.honey.verdicts.share_range import find_members
from pollenlab.text import format_names

_COUNT_PSEUDOCOUNT = 0.5
"""Gives a taxon without grains a finite distance from its limit."""


@dataclass(frozen=True, kw_only=True)
class ReviewProgress:
    """How far the review has come on the pollen limits of one rule. The names are JSON keys.

    Attributes:
        rule: The declared type, or else the rule whose share is closest to its limit. None if the
            model was not trained on the taxon of any selected rule.
        is_declared: Whether `rule` is the declared type.
        taxon: The taxon whose limit decides the outcome, or is tested next.
        limit: That limit, as text.
        outcome: The present outcome of the pollen limits. Measurements do not enter it.
        share: The taxon's counted share, as a fraction. None while an audit is due.
        low: The lower end of its 95% interval.
        high: Its upper end.
        answers_needed: About how many more answers will settle `outcome`. 0 if it is settled.
        audit_size: The number of grains in a complete audit.
        audit_answers: How many of them are reviewed, in any order.
        needs_audit: Whether the audit is required and incomplete. It then leads the queue.
        obstacle: For a settled, inconclusive outcome, its cause or remedy. Otherwise empty.
    """

    rule: str | None = None
    is_declared: bool = False
    taxon: str | None = None
    limit: str = ""
    outcome: Outcome = "not-assessed"
    share: float | None = None
    low: float | None = None
    high: float | None = None
    answers_needed: int = 0
    audit_size: int = 0
    audit_answers: int = 0
    needs_audit: bool = False
    obstacle: str = ""

    @property
    def is_settled(self) -> bool:
        """Whether further answers are unlikely to change `outcome`."""
        return self.answers_needed == 0

    def describe_claim(self, titles: Mapping[str, str] | None = None) -> str:
        """Return a sentence on the claim under test and its share. `titles` replace rule names."""
        if self.rule is None:
            return "The model was not trained on the taxon of any selected rule."
        if self.share is None:
            return "The verdict is withheld until the audit is complete."
        kind = "the declared type" if self.is_declared else "the closest verdict"
        title = titles[self.rule] if titles else self.rule
        return (
            f"Testing {title}, {kind}: {self.taxon} is {self.share:.1%} "
            f"({self.low:.1%} to {self.high:.1%}), and must be {self.limit}."
        )

    def describe_audit(self) -> str:
        """Return a sentence on the audit's progress. It reveals nothing of the predictions."""
        return f"Audited: {self.audit_answers} of {self.audit_size}."

    def describe_next_step(self) -> str:
        """Return a sentence on how many answers are needed, or on why the review can stop."""
        if self.needs_audit:
            return f"The sample requires its random audit first. {self.describe_audit()}"
        if not self.is_settled:
            goal = "settle it" if self.outcome == "inconclusive" else f"confirm the {self.outcome}"
            return f"Answers still needed to {goal}: about {self.answers_needed}."
        if self.outcome == "inconclusive":
            return f"More answers are unlikely to decide it. {self.obstacle}"
        if self.outcome == "not-assessed":
            return "The rules are assessed once every grain is reviewed."
        return f"Settled: {self.outcome}. The review can stop."


@dataclass(frozen=True, eq=False)
class ReviewPlan:
    """The progress of a review, and its queue.

    Attributes:
        progress: The state of the claim under test.
        order: The unreviewed rows of the observations, next first. An index from their number on
            stands for a size-filtered object.
        pollen_count: The sample's pollen grains, unknown ones included.
    """

    progress: ReviewProgress
    order: IntArray
    pollen_count: int


def plan_review(
    observations: Observations,
    rule_catalog: RuleCatalog,
    measurements: Mapping[str, float],
    declared_type: str | None = None,
) -> ReviewPlan:
    """Test the declared type, or else the closest verdict, and order the unreviewed grains for it.

    Args:
        observations: The sample.
        rule_catalog: The rules, with the sample's selection.
        measurements: The entered values. A rule that lacks one is not the closest verdict.
        declared_type: The name of a selected rule. Any other value declares no claim.
    """
    summary = CountSummary(observations)
    rules = rule_catalog.active_rules
    taxa_by_rule = _list_testable_rules(summary, rules)
    if not taxa_by_rule:
        is_unreviewed = np.append(
            ~observations.is_reviewed, np.ones(observations.size_filtered_count, bool)
        )
        return _add_audit(summary, ReviewProgress(), np.flatnonzero(is_unreviewed)[::-1])
    if declared_type in taxa_by_rule:
        name = declared_type
    else:
        given_keys = collect_measurements(summary, measurements).keys()
        name = min(
            taxa_by_rule,
            key=lambda name: (
                not rules[name].needs.keys() <= given_keys,
                _compute_limit_distance(summary, rules[name], taxa_by_rule[name]),
            ),
        )
    rule = rules[name]
    branch_results = [
        _test_branch(summary, rule, limits, taxa_by_rule[name]) for limits in rule.branches
    ]
    result = _combine_results(branch_results, "pass")
    progress = ReviewProgress(
        rule=name,
        is_declared=name == declared_type,
        taxon=result.test.taxon,
        limit=result.test.limit.description,
        outcome=result.outcome,
        share=result.share_range.share,
        low=result.share_range.lowest.low,
        high=result.share_range.highest.high,
        answers_needed=result.remaining_count,
    )
    if reasons := list_blocking_reasons(summary, rule_catalog.least_grains):
        progress = replace(progress, outcome="inconclusive")
        if not observations.needs_audit:
            progress = replace(progress, answers_needed=0, obstacle=" ".join(reasons))
    elif progress.is_settled and progress.outcome == "inconclusive":
        progress = replace(progress, obstacle=_describe_remedy(summary, result))
    return _add_audit(summary, progress, result.order)


def _describe_remedy(summary: CountSummary, result: SequentialResult) -> str:
    """Return what may decide a limit that further answers will not."""
    sentences = ["Count more grains."]
    if summary.observations.field_audit.has_unchecked_regions:
        sentences = ["Check the next fields for missed grains, or count more grains."]
    if names := sorted(filter(summary.counts.get, result.share_range.possible_members)):
        sentences.append(f"These may include {result.test.taxon}: {format_names(names)}.")
    return " ".join(sentences)


def _list_testable_rules(summary: CountSummary, rules: Mapping[str, Rule]) -> dict[str, str]:
    """Return the taxon of each rule that the model can count, by the rule's name.

    A rule for any taxon gets the leading nectariferous taxon that has no rule of its own.
    """
    taxa = summary.observations.taxa
    rule_taxa = [rule.taxon for rule in rules.values() if rule.taxon and rule.minimum]
    names = summary.rank_names(summary.non_nectariferous_names | summary.group_labels)
    eligible_names = (n for n in names if not any(taxa.belongs_to(n, t) for t in rule_taxa))
    leading_name = next(eligible_names, None)
    taxa_by_rule = {
        name: rule.taxon if rule.taxon and _can_count(summary, rule.taxon) else None
        for name, rule in rules.items()
    }
    taxa_by_rule |= {name: leading_name for name, rule in rules.items() if rule.taxon is None}
    return {name: taxon for name, taxon in taxa_by_rule.items() if taxon}


def _can_count(summary: CountSummary, taxon: str) -> bool:
    return not find_members(summary, taxon).isdisjoint(summary.observations.classes)


def _compute_limit_distance(summary: CountSummary, rule: Rule, taxon: str) -> float:
    """Return the absolute log ratio of the taxon's count to the count at the rule's limit."""
    total = summary.pollen_count if rule.denominator == "all" else summary.nectariferous_count
    count = summary.sum_counts(find_members(summary, taxon))
    return abs(math.log((count + _COUNT_PSEUDOCOUNT) / (rule.limit * total + _COUNT_PSEUDOCOUNT)))


def _test_branch(
    summary: CountSummary, rule: Rule, limits: PollenLimits, taxon: str
) -> SequentialResult:
    """Test the limit on `taxon`, and those on further taxa that the model can count."""
    tests = [ShareTest(taxon=taxon, limit=limits, denominator=rule.denominator)]
    for other_taxon, limit in limits.also.items():
        if _can_count(summary, other_taxon):
            contains_primary = summary.observations.taxa.belongs_to(taxon, other_taxon)
            non_members = find_members(summary, taxon) if contains_primary else set()
            tests.append(replace(tests[0], taxon=other_taxon, limit=limit, non_members=non_members))
    return _combine_results([run_sequential_test(summary, test) for test in tests], "fail")


def _combine_results(
    results: Sequence[SequentialResult], decisive_outcome: Outcome
) -> SequentialResult:
    """Return the result that determines the outcome of all `results`, or is tested next.

    Args:
        results: The limits of one branch, or the branches of one rule.
        decisive_outcome: The outcome with which one of `results` decides alone.
    """
    if decisive_results := [result for result in results if result.outcome == decisive_outcome]:
        return min(decisive_results, key=lambda result: result.remaining_count)
    next_result = max(results, key=lambda r: (r.remaining_count > 0, r.outcome == "inconclusive"))
    is_inconclusive = any(result.outcome == "inconclusive" for result in results)
    return replace(
        next_result,
        outcome="inconclusive" if is_inconclusive else next_result.outcome,
        remaining_count=sum(result.remaining_count for result in results),
    )


def _add_audit(summary: CountSummary, progress: ReviewProgress, order: IntArray) -> ReviewPlan:
    """Count the audit's answers. A required audit leads the queue, and withholds the share."""
    observations = summary.observations
    audit_rows = observations.pending_audit_indices
    audit_size = min(observations.audit_size, int((~observations.in_training_set).sum()))
    progress = replace(progress, audit_size=audit_size, audit_answers=audit_size - len(audit_rows))
    if observations.needs_audit:
        answers_needed = max(len(audit_rows), progress.answers_needed)
        progress = replace(
            progress,
            share=None,
            low=None,
            high=None,
            needs_audit=True,
            answers_needed=answers_needed,
        )
        order = np.append(audit_rows, order[~np.isin(order, audit_rows)])
    return ReviewPlan(progress, order, summary.pollen_count)
