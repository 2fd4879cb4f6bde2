"""Evaluate a rule that applies to any single nectariferous taxon, such as the 45% rule."""

from collections.abc import Set
from dataclasses import dataclass, replace

from pollenlab.honey.labels import OTHER
from pollenlab.honey.rules.catalog import Rule, RuleCatalog
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.taxonomy.taxa_file import Representation
from pollenlab.honey.verdicts.criteria import Outcome
from pollenlab.honey.verdicts.notes import Note, NoteKind
from pollenlab.honey.verdicts.reasons import describe_unrecognized_name
from pollenlab.honey.verdicts.share_range import ShareRange, compute_share_range


@dataclass(frozen=True)
class ShareFinding:
    """The outcome for the taxon that decides a rule.

    Attributes:
        share_range: The taxon's share.
        outcome: The outcome for it.
        reason: Set if `outcome` does not follow from the share and the limit.
        note: `reason` for a report.
        unverified: The assumptions in `reason` that were not checked against a source.
    """

    share_range: ShareRange
    outcome: Outcome
    reason: str = ""
    note: Note | None = None
    unverified: tuple[str, ...] = ()


class UnifloralEvaluator:
    """Evaluates a `rule` without a taxon. It excludes taxa that have a selected, specific rule."""

    def __init__(self, summary: CountSummary, rule_catalog: RuleCatalog, rule: Rule) -> None:
        self._summary, self._rule_catalog, self._rule = summary, rule_catalog, rule
        self._taxa = summary.observations.taxa
        self._specific_limits = [
            (other.taxon, other.minimum)
            for other in rule_catalog.active_rules.values()
            if other.taxon and other.minimum
        ]
        self._ranked_names = summary.rank_names(
            summary.non_nectariferous_names | summary.group_labels
        )
        self._eligible_names = [n for n in self._ranked_names if not self._list_specific_limits(n)]
        total = summary.pollen_count if rule.denominator == "all" else summary.nectariferous_count
        self._total = max(1, total)

    def evaluate_rule(self) -> ShareFinding:
        """Return a pass for the leading taxon, a fail that holds for every taxon, or neither."""
        if self._ranked_names:
            leading_name = self._ranked_names[0]
            count = self._summary.counts[leading_name]
            if leading_name not in self._eligible_names and self._meets_limit(count):
                return self._defer_to_specific_rule(leading_name)
        ranges = self._compute_ranges(frozenset())
        if (candidate := self._find_non_failing_range(ranges)) is None:
            return self._find_exception_to_fail() or ShareFinding(ranges[0], "fail")
        name = candidate.taxon
        if self._get_representation(name) != "normal":
            return self._report_inapplicable_limit(candidate)
        if candidate.evaluate_limit(self._rule) != "pass":
            return ShareFinding(candidate, "inconclusive")
        note = Note(NoteKind.UNCERTAIN_TAXON, (name,))
        if suggestion := self._summary.unresolved_names.get(name):
            reason = describe_unrecognized_name(name, suggestion)
            return ShareFinding(candidate, "inconclusive", reason, note)
        if self._summary.nectar_statuses.get(name) == "yes" and self._taxa.is_single_taxon(name):
            return ShareFinding(candidate, "pass")
        reason = f"{name} is not known to be a single nectariferous taxon."
        return ShareFinding(candidate, "inconclusive", reason, note)

    def _meets_limit(self, count: int) -> bool:
        return self._rule.meets_minimum(count / self._total)

    def _list_specific_limits(self, name: str) -> list[float]:
        return [
            limit for taxon, limit in self._specific_limits if self._taxa.belongs_to(name, taxon)
        ]

    def _get_representation(self, name: str) -> Representation:
        if self._rule.under_represented_from is None:
            return "normal"
        return self._taxa.get_representation(name)[0]

    def _find_genus_members(self, name: str) -> set[str]:
        lineage = [taxon.name for taxon in self._taxa.get_lineage(name)]
        genus = next(filter(self._taxa.is_single_taxon, reversed(lineage)), name)
        return {other for other in self._ranked_names if self._taxa.belongs_to(other, genus)}

    def _count_possible_grains(self, name: str) -> int:
        """Return the grains of the genus of `name`, plus those with an unresolved name."""
        names = self._find_genus_members(name) | set(self._summary.unresolved_names)
        return self._summary.sum_counts(names)

    def _compute_range(self, name: str, excluded_names: Set[str] = frozenset()) -> ShareRange:
        """Return a range that allows for the species of one genus being one taxon."""
        return compute_share_range(
            self._summary,
            name,
            {name},
            self._rule.denominator,
            outside_denominator=excluded_names,
            related_names=self._find_genus_members(name),
        )

    def _compute_ranges(self, excluded_names: Set[str]) -> list[ShareRange]:
        """Return a range for each eligible name, then one for the unnamed grains as one taxon."""
        names = [name for name in self._eligible_names if name not in excluded_names]
        unnamed_range = compute_share_range(
            self._summary,
            "unnamed pollen",
            {OTHER},
            self._rule.denominator,
            outside_denominator=excluded_names,
        )
        return [*(self._compute_range(name, excluded_names) for name in names), unnamed_range]

    def _find_non_failing_range(self, ranges: list[ShareRange]) -> ShareRange | None:
        return next((r for r in ranges if r.evaluate_limit(self._rule) != "fail"), None)

    def _find_exception_to_fail(self) -> ShareFinding | None:
        """Return why the honey may be unifloral although no eligible taxon reaches the limit."""
        for name in self._ranked_names:
            count = self._count_possible_grains(name)
            if name not in self._eligible_names and self._meets_limit(count):
                return self._defer_to_specific_rule(name)
        if (percent := self._rule.under_represented_from) is None:
            return None
        return self._find_under_represented_taxon(percent) or self._find_masked_taxon()

    def _find_under_represented_taxon(self, min_percent: float) -> ShareFinding | None:
        """Check for under-represented pollen, which may be the origin from `min_percent` on."""
        counted_names = [n for n in self._ranked_names if self._get_representation(n) == "under"]
        unresolved_names = list(self._summary.unresolved_names)
        rule_taxa = [t for t, _ in self._specific_limits if self._get_representation(t) == "under"]
        for name in (*counted_names, *unresolved_names, *rule_taxa):
            threshold = min([min_percent / 100, *self._list_specific_limits(name)])
            if self._count_possible_grains(name) / self._total < threshold:
                continue
            if name in counted_names:
                if name not in self._eligible_names:
                    return self._defer_to_specific_rule(name)
                finding = self._report_inapplicable_limit(self._compute_range(name))
                assumption = f"that under-represented pollen matters from {min_percent:g}%"
                return replace(finding, unverified=(*finding.unverified, assumption))
            if unresolved_names:
                first_name = unresolved_names[0]
                reason = f"{first_name} may be under-represented pollen, with a lower limit."
                note = Note(NoteKind.UNCERTAIN_TAXON, (first_name,))
                return ShareFinding(self._compute_range(first_name), "inconclusive", reason, note)
        return None

    def _find_masked_taxon(self) -> ShareFinding | None:
        """Check without over-represented pollen, which lowers the share of every other taxon."""
        names = [name for name in self._ranked_names if self._get_representation(name) == "over"]
        if not names:
            return None
        if (masked := self._find_non_failing_range(self._compute_ranges(set(names)))) is None:
            return None
        reason = (
            f"The pollen of {', '.join(names)} is over-represented. Without it, {masked.taxon} "
            f"may be up to {masked.highest.high:.1%}."
        )
        unverified = self._list_unverified_representations(names)
        note = Note(NoteKind.MASKED_TAXON, tuple(names))
        return ShareFinding(self._compute_range(names[0]), "inconclusive", reason, note, unverified)

    def _defer_to_specific_rule(self, name: str) -> ShareFinding:
        reason = f"{name} has a rule of its own."
        note = Note(NoteKind.SPECIFIC_RULE, (name,))
        return ShareFinding(self._compute_range(name), "not-assessed", reason, note)

    def _report_inapplicable_limit(self, share_range: ShareRange) -> ShareFinding:
        name = share_range.taxon
        rule_names = [
            rule_name
            for rule_name, rule in self._rule_catalog.rules.items()
            if rule.taxon and rule.minimum and self._taxa.belongs_to(name, rule.taxon)
        ]
        reason = (
            f"{name} pollen is {self._get_representation(name)}-represented, so the limit of "
            f"{100 * self._rule.limit:g}% does not apply to it."
        )
        if rule_names:
            reason += f" Rules for it that are not selected: {', '.join(rule_names)}."
        unverified = self._list_unverified_representations([name])
        is_over_represented = self._get_representation(name) == "over"
        kind = NoteKind.OVER_REPRESENTED if is_over_represented else NoteKind.UNDER_REPRESENTED
        return ShareFinding(share_range, "inconclusive", reason, Note(kind, (name,)), unverified)

    def _list_unverified_representations(self, names: list[str]) -> tuple[str, ...]:
        representations = {name: self._taxa.get_representation(name) for name in names}
        return tuple(
            f"that {name} pollen is {representation}-represented"
            for name, (representation, is_verified) in representations.items()
            if not is_verified
        )
