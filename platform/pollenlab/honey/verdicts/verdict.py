"""The result of evaluating one rule on one sample."""

from dataclasses import dataclass, field

from pollenlab.honey.rules.limits import Denominator
from pollenlab.honey.verdicts.criteria import Criterion, Outcome
from pollenlab.honey.verdicts.notes import Note


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The outcome of one rule. It covers only the criteria in `assessed`, and is no certificate.

    Attributes:
        rule: The rule's name.
        verdict: The outcome.
        limit: The rule's minimum share, or else its maximum, as a fraction.
        wanted: The rule's pollen limits, as text.
        source: The standard or publication that defines the rule.
        taxon: The taxon whose share was evaluated.
        count: Its number of grains. None, like the shares, if the model cannot count the taxon.
        share: `count` over the pollen of `denominator`.
        low: The lower end of the 95% interval. A minimum must be met here to pass.
        high: Its upper end. A minimum must be missed here to fail.
        more_grains: About how many additional grains would decide an inconclusive verdict, or
            None if counting more would not.
        criteria: The result of each criterion, pollen shares first.
        reasons: Sentences that explain the outcome to the analyst, with what to do next.
        notes: The findings that explain it in a report.
        unverified: The assumptions of the verdict that were not checked against a source.
        denominator: Nectariferous pollen, or all pollen.
        assessed: The labels of the criteria that have an outcome.
        not_assessed: The labels of the other criteria.
    """

    rule: str
    verdict: Outcome
    limit: float
    wanted: str
    source: str
    taxon: str | None = None
    count: int | None = None
    share: float | None = None
    low: float | None = None
    high: float | None = None
    more_grains: int | None = None
    criteria: list[Criterion] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    unverified: list[str] = field(default_factory=list)
    denominator: Denominator = "nectariferous"
    assessed: list[str] = field(default_factory=list)
    not_assessed: list[str] = field(default_factory=list)

    def describe_coverage(self) -> str:
        """Return one or two sentences that list the assessed and the other criteria."""
        sections = {"Assessed": self.assessed, "Not assessed": self.not_assessed}
        return " ".join(
            f"{title}: {'; '.join(labels)}." for title, labels in sections.items() if labels
        )
