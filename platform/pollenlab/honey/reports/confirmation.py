"""Find the passes that rest on the model alone, because their review is not settled.

A look-alike that the model never learnt can carry a share over its limit, and only answers show it.
"""

from pollenlab.honey.assessment import Assessment
from pollenlab.honey.review.plan import plan_review
from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.samples.snapshot import SampleSnapshot


def list_unconfirmed_passes(snapshot: SampleSnapshot, assessment: Assessment) -> list[str]:
    """Return the rules that pass in `assessment` and need more answers. A manual count has none."""
    rules = assessment.get_outcomes()
    return [rule for rule in rules if _count_needed_answers(snapshot, assessment, rule)]


def describe_unconfirmed_declaration(snapshot: SampleSnapshot, assessment: Assessment) -> str:
    """Return why the pass of the declared type cannot be signed yet, or "" if nothing is due."""
    rule = assessment.details.get(DetailKey.DECLARED_TYPE, "")
    if not (answer_count := _count_needed_answers(snapshot, assessment, rule)):
        return ""
    title = snapshot.rule_catalog.list_type_titles()[rule]
    return (
        f"The declared type, {title}, passes on the model's count, and cannot be signed until "
        f"review confirms that. Answers still needed in the review queue: about {answer_count}."
    )


def _count_needed_answers(snapshot: SampleSnapshot, assessment: Assessment, rule: str) -> int:
    if assessment.audit is None or assessment.get_outcomes().get(rule) != "pass":
        return 0
    plan = plan_review(snapshot.observations, snapshot.rule_catalog, snapshot.measurements, rule)
    return plan.progress.answers_needed
