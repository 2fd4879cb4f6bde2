"""Prevent passes for two unrelated taxa: a honey has one botanical origin."""

from collections.abc import Mapping, Sequence

from pollenlab.evaluation import compute_wilson_interval
from pollenlab.honey.rules.catalog import Rule
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.verdicts.verdict import Verdict
from pollenlab.text import format_names


def find_origin_conflict(
    summary: CountSummary, rules: Mapping[str, Rule], verdict: Verdict, verdicts: Sequence[Verdict]
) -> str:
    """Return why the pass `verdict` conflicts with `verdicts`, or "" if there is no conflict.

    A pass conflicts with a pass for another origin whose rule has the same or a higher precedence,
    and with such a rule that would pass if the unrecognised names were its taxon.
    """
    rule, taxa = rules[verdict.rule], summary.observations.taxa
    if verdict.verdict != "pass" or rule.minimum is None or (taxon := verdict.taxon) is None:
        return ""
    competing_verdicts = [
        other
        for other in verdicts
        if other.taxon
        and rules[other.rule].minimum is not None
        and _get_precedence(rules[other.rule]) >= _get_precedence(rule)
        and not (taxa.belongs_to(taxon, other.taxon) or taxa.belongs_to(other.taxon, taxon))
    ]
    if passes := [f"{v.rule} ({v.taxon})" for v in competing_verdicts if v.verdict == "pass"]:
        return (
            f"Its criteria are met, but so are those of {', '.join(passes)}, and a honey has one "
            "botanical origin."
        )
    for other in competing_verdicts:
        if names := _find_deciding_names(summary, rules[other.rule], other):
            return (
                f"Its criteria are met, but the unrecognised {format_names(names)} may be "
                f"{other.taxon}, and {other.rule} would then indicate another botanical origin."
            )
    return ""


def _get_precedence(rule: Rule) -> tuple[bool, bool]:
    """Rank a rule for one taxon first, then a limit that is verified or the laboratory's own."""
    return rule.taxon is not None, rule.verified or rule.is_custom


def _find_deciding_names(summary: CountSummary, rule: Rule, verdict: Verdict) -> list[str]:
    """Return the unrecognised names, if an inconclusive `verdict` could pass with them."""
    if verdict.verdict != "inconclusive" or rule.taxon is None or verdict.count is None:
        return []
    taxa = summary.observations.taxa
    names = [name for name in summary.unresolved_names if taxa.may_belong_to(name, rule.taxon)]
    total = summary.pollen_count
    if rule.denominator == "nectariferous":
        possibly_nectarless_count = summary.sum_counts(summary.unknown_status_names - set(names))
        total = summary.nectariferous_count - possibly_nectarless_count
    count = verdict.count + summary.sum_counts(names)
    low, _ = compute_wilson_interval(count, max(1, count, total))
    return names if any(branch.meets_minimum(low) for branch in rule.branches) else []
