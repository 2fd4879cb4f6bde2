"""The output of `review` for the queue and the audit."""

from pollenlab.cli.results.base import JsonOutput
from pollenlab.cli.results.samples import ReviewListOutput


class ReviewProgressOutput(JsonOutput):
    """How far the review has come on the claim under test."""

    rule: str | None
    is_declared: bool
    taxon: str | None
    limit: str
    outcome: str
    share: float | None
    low: float | None
    high: float | None
    answers_needed: int
    is_settled: bool
    audit_size: int
    audit_answers: int
    needs_audit: bool
    obstacle: str


class ReviewQueueOutput(ReviewListOutput):
    """The output of `review --show queue` and `--show audit`."""

    progress: ReviewProgressOutput
