"""Format a sample's spectrum and verdicts as text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pollenlab.cli.formatting import format_table
from pollenlab.text import format_names

if TYPE_CHECKING:
    from pollenlab.honey import Assessment, TaxonShare, Verdict

_MAX_UNRECOGNIZED_NAMES = 20
_MAX_OVERVIEW_NAMES = 2


def format_assessment(assessment: Assessment) -> str:
    """Return the counts, spectrum, verdicts and audit state of one sample."""
    lines = [
        f"Sample {assessment.sample}, {_describe_count_source(assessment)}. "
        f"Pollen grains: {assessment.grains}. Nectariferous: {assessment.nectariferous}. "
        f"Not pollen: {assessment.not_pollen}.",
        "",
        _format_spectrum(assessment),
        "",
        *_format_verdicts(assessment),
    ]
    if assessment.comparison:
        rows = [
            (row.taxon, f"{row.manual:.1%}", f"{row.model:.1%}", "" if row.agree else "differs")
            for row in assessment.comparison
        ]
        lines += ["", format_table(("taxon", "manual count", "model count", ""), rows)]
        lines += ["", *_format_both_verdicts(assessment)]
    if unrecognized_names := assessment.unrecognised[:_MAX_UNRECOGNIZED_NAMES]:
        lines += [name.format_message() for name in unrecognized_names]
        lines.append(
            "Add a synonym of a known taxon with `pollenlab taxon TAXON --synonym NAME`, "
            "and a new taxon with `pollenlab taxon NAME --nectar yes|no|not-pollen`."
        )
    lines += _format_audit(assessment)
    lines += filter(None, (assessment.describe_overlaps(), assessment.focus_warning))
    if assessment.duplicates:
        lines.append(f"Duplicate images, counted once: {format_names(assessment.duplicates)}")
    return "\n".join(lines)


def format_overview(assessments: Sequence[Assessment]) -> str:
    """Return a table with one row for each sample."""
    rows = [
        (
            assessment.sample,
            assessment.grains,
            _format_rule_names(assessment, "pass"),
            _format_rule_names(assessment, "inconclusive"),
            _format_open_tasks(assessment),
        )
        for assessment in assessments
    ]
    return format_table(("sample", "grains", "pass", "inconclusive", ""), rows)


def _describe_count_source(assessment: Assessment) -> str:
    if assessment.version:
        return f"counted by version {assessment.version}"
    return "counted by an exported model" if assessment.audit else "counted manually"


def _format_spectrum(assessment: Assessment) -> str:
    if notice := assessment.describe_unverified_spectrum():
        counts = [(row.taxon, row.count) for row in assessment.list_spectrum_rows()]
        return f"{notice}\n\n{format_table(('model label', 'unverified count'), counts)}"
    rows = [
        (
            row.taxon,
            row.count,
            f"{row.share:.1%}",
            f"{row.low:.1%} to {row.high:.1%}",
            _format_nectar_share(row),
            row.frequency_class or "",
        )
        for row in assessment.list_spectrum_rows()
    ]
    header = ("taxon", "count", "of all", "95% interval", "of nectariferous", "class")
    return format_table(header, rows)


def _format_nectar_share(row: TaxonShare) -> str:
    if row.nectar_share is None:
        return "nectarless" if row.nectar == "no" else ""
    percentage = f"{row.nectar_share:.1%}"
    return percentage if row.nectar else f"{percentage} (nectar status unknown)"


def _format_verdicts(assessment: Assessment) -> list[str]:
    verdicts = [verdict for verdict in assessment.verdicts if verdict.share is not None]
    verdict_rows = [
        (
            verdict.rule,
            f"{verdict.verdict} †" if verdict.unverified else verdict.verdict,
            "withheld" if assessment.spectrum_unverified else _format_share(verdict),
            verdict.wanted,
        )
        for verdict in verdicts
    ]
    coverage_rows = [
        (verdict.rule, "; ".join(verdict.assessed), "; ".join(verdict.not_assessed))
        for verdict in verdicts
    ]
    has_share_of_all = any(verdict.denominator == "all" for verdict in verdicts)
    share_title = "share" if has_share_of_all else "of nectariferous pollen"
    lines = [
        f"Rules: {', '.join(assessment.rule_sets)}",
        format_table(("rule", "verdict", share_title, "limit"), verdict_rows),
        "",
        format_table(("rule", "assessed", "not assessed"), coverage_rows),
        "",
        *_format_reasons(assessment, verdicts),
    ]
    if rule_names := [verdict.rule for verdict in assessment.verdicts if verdict.share is None]:
        lines.append(f"Not assessed, as the model lacks their taxon: {', '.join(rule_names)}.")
    if unverified := dict.fromkeys(item for verdict in verdicts for item in verdict.unverified):
        lines.append(f"† Not verified: {'; '.join(unverified)}.")
    return lines


def _format_both_verdicts(assessment: Assessment) -> list[str]:
    outcomes = assessment.get_outcomes(), assessment.other_verdicts
    model_outcomes, manual_outcomes = outcomes if assessment.audit else reversed(outcomes)
    rows = [(rule, manual_outcomes[rule], outcome) for rule, outcome in model_outcomes.items()]
    return [
        format_table(("rule", "manual count", "model count"), rows),
        "`pollenlab report` signs the model's count, or with --manual the manual count.",
    ]


def _format_share(verdict: Verdict) -> str:
    return f"{verdict.taxon} {verdict.share:.1%} ({verdict.low:.1%} to {verdict.high:.1%})"


def _format_reasons(assessment: Assessment, verdicts: Sequence[Verdict]) -> list[str]:
    """Return each distinct reason once, after the rules to which it applies."""
    rules_by_reason: dict[str, list[str]] = {}
    for verdict in verdicts:
        for reason in verdict.reasons:
            rules_by_reason.setdefault(reason, []).append(verdict.rule)
    # Unrecognised names are listed separately, below the verdicts.
    for name in assessment.unrecognised:
        rules_by_reason.pop(name.format_message(), None)
    lines = []
    for reason, rule_names in rules_by_reason.items():
        is_shared_by_all = len(verdicts) > 1 and len(rule_names) == len(verdicts)
        lines.append(f"{'All rules' if is_shared_by_all else ', '.join(rule_names)}: {reason}")
    return lines


def _format_audit(assessment: Assessment) -> list[str]:
    audit, lines = assessment.audit, []
    if audit and audit.corrected:
        lines.append(audit.describe_correction())
    if field_audit := assessment.field_audit:
        lines.append(f"{field_audit.describe_result()} {field_audit.describe_failure()}".strip())
    if assessment.signing_error:
        selection = "fields" if assessment.needs_field_audit else "audit"
        command = f"pollenlab review SAMPLE --show {selection} --out DIR"
        lines.append(f"{assessment.signing_error} Audit it: {command}")
    elif audit and audit.named and not audit.due:
        lines.append(
            f"Random audit of {audit.grains}: {audit.wrong} of {audit.named} classified grains "
            f"were wrong ({audit.low:.1%} to {audit.high:.1%})."
        )
    return lines


def _format_rule_names(assessment: Assessment, outcome: str) -> str:
    return ", ".join(verdict.rule for verdict in assessment.verdicts if verdict.verdict == outcome)


def _format_open_tasks(assessment: Assessment) -> str:
    tasks = ["needs an audit"] if assessment.signing_error else []
    tasks += [name.format_message() for name in assessment.unrecognised[:_MAX_OVERVIEW_NAMES]]
    return " ".join(tasks)
