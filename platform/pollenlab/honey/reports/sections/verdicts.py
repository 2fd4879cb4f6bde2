"""The opening sentence of a report, and the criteria of the honey types that it speaks of."""

from pollenlab.honey.assessment import Assessment
from pollenlab.honey.reports.confirmation import list_unconfirmed_passes
from pollenlab.honey.reports.document import Block, Cell, Column, Paragraph, Section, Table
from pollenlab.honey.reports.localization import Localizer, gettext_noop
from pollenlab.honey.reports.sections.terms import (
    format_bounds,
    format_measurement,
    format_share_limit,
    format_taxon,
    format_type,
)
from pollenlab.honey.rules.catalog import MULTIFLORAL
from pollenlab.honey.rules.limits import MeasurementBounds, ShareLimit
from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.honey.verdicts.criteria import NOT_GIVEN, Criterion
from pollenlab.honey.verdicts.notes import Note, NoteKind
from pollenlab.honey.verdicts.verdict import Verdict

_NO_VALUE = "–"
_OUTCOME_LABELS = {
    "pass": gettext_noop("met"),
    "fail": gettext_noop("not met"),
    "inconclusive": gettext_noop("inconclusive"),
    "not-assessed": gettext_noop("not assessed"),
}
_OPENING_SENTENCES = {
    "pass": gettext_noop(
        "The sample meets the assessed criteria of its declared type, {type}{evidence}."
    ),
    "fail": gettext_noop(
        "The sample does not meet the criteria of its declared type, {type}{evidence}."
    ),
    "inconclusive": gettext_noop(
        "The analysis neither confirms nor excludes the declared type, {type}{evidence}."
    ),
    "not-assessed": gettext_noop("The declared type, {type}, could not be assessed{evidence}."),
}
_UNCONFIRMED_SENTENCE = gettext_noop(
    "The automatic count indicates the declared type, {type}, but review has not confirmed "
    "it{evidence}."
)
_NOTE_SENTENCES = {
    NoteKind.TOO_FEW_GRAINS: gettext_noop(
        "Fewer than the required {minimum} grains are known to be from nectariferous plants."
    ),
    NoteKind.AUDIT_INCOMPLETE: gettext_noop("The check of the automatic count is not complete."),
    NoteKind.LIMIT_IN_INTERVAL: gettext_noop(
        "The limit for {names} lies within the uncertainty of the result."
    ),
    NoteKind.ORIGIN_CONFLICT: gettext_noop(
        "The criteria are met, but the spectrum is also consistent with another botanical origin."
    ),
    NoteKind.UNSEEN_TAXON: gettext_noop("The automatic count cannot identify {names}."),
    NoteKind.SPECIFIC_RULE: gettext_noop("{names} has its own limit, which takes precedence."),
    NoteKind.UNDER_REPRESENTED: gettext_noop(
        "The pollen of {names} is under-represented in honey, so this limit does not apply to it."
    ),
    NoteKind.OVER_REPRESENTED: gettext_noop(
        "The pollen of {names} is over-represented in honey, so this limit does not apply to it."
    ),
    NoteKind.MASKED_TAXON: gettext_noop(
        "The pollen of {names} is over-represented in honey, and may mask another origin."
    ),
    NoteKind.UNCERTAIN_TAXON: gettext_noop(
        "{names} could not be assigned to a single nectariferous taxon."
    ),
    NoteKind.OTHER_DENOMINATOR: gettext_noop(
        "The limit may instead refer to the share {denominator}. That share is {share}, and the "
        "result would then be: {outcome}."
    ),
    NoteKind.UNVERIFIED_NECTARLESS: gettext_noop(
        "Counted as nectarless, without verification against a source: {names}."
    ),
    NoteKind.UNVERIFIED_REPRESENTATION: gettext_noop(
        "The representation of this pollen in honey was not verified against a source."
    ),
}
_ASSUMPTION_KINDS = (NoteKind.UNVERIFIED_NECTARLESS, NoteKind.UNVERIFIED_REPRESENTATION)


class VerdictWriter:
    """Words the verdicts of one assessment for the customer."""

    def __init__(
        self, localizer: Localizer, snapshot: SampleSnapshot, assessment: Assessment
    ) -> None:
        self._localizer, self._assessment = localizer, assessment
        self._rule_catalog = snapshot.rule_catalog
        self._unconfirmed_rules = list_unconfirmed_passes(snapshot, assessment)
        self._declared_type = assessment.details.get(DetailKey.DECLARED_TYPE)
        verdicts = assessment.verdicts
        self._declared_verdict = next((v for v in verdicts if v.rule == self._declared_type), None)
        self._passes = [verdict for verdict in verdicts if verdict.verdict == "pass"]

    def build_opening(self) -> Paragraph:
        """Return one sentence on the declared type or, without one, on the types that pass."""
        gettext = self._localizer.gettext
        if verdict := self._declared_verdict:
            is_unconfirmed = verdict.rule in self._unconfirmed_rules
            sentence = gettext(
                _UNCONFIRMED_SENTENCE if is_unconfirmed else _OPENING_SENTENCES[verdict.verdict],
                type=self._format_title(verdict.rule),
                evidence=self._format_evidence(verdict),
            )
            return Paragraph(sentence, "inconclusive" if is_unconfirmed else verdict.verdict)
        confirmed_passes = [v for v in self._passes if v.rule not in self._unconfirmed_rules]
        if self._declared_type == MULTIFLORAL:
            sentence = gettext(
                "The sample is declared as multifloral honey, to which no pollen limit applies."
            )
        elif self._declared_type:  # Its rule was removed from the laboratory's file.
            title = self._format_title(self._declared_type)
            sentence = gettext(_OPENING_SENTENCES["not-assessed"], type=title, evidence="")
        elif confirmed_passes:
            sentence = gettext(
                "No type was declared; the sample meets the assessed criteria of: {types}.",
                types=self._format_titles(confirmed_passes),
            )
        elif self._passes:
            sentence = gettext(
                "No type was declared; the automatic count indicates {types}, but review has not "
                "confirmed this.",
                types=self._format_titles(self._passes),
            )
        else:
            sentence = gettext(
                "No type was declared, and the analysis confirms none of the types evaluated."
            )
        return Paragraph(sentence, "not-assessed")

    def build_sections(self) -> list[Section]:
        """Return the criteria of the declared type, and of the other types that are plausible."""
        gettext, declared = self._localizer.gettext, self._declared_verdict
        if declared:
            shown = [declared] if declared.verdict == "pass" else [declared, *self._passes]
        else:
            shown = self._passes or list(filter(_is_plausible, self._assessment.verdicts))
        sections = [
            Section(
                gettext("Criteria: {type}", type=self._format_title(verdict.rule)),
                [self._build_table(verdict), *self._list_remarks(verdict)],
                is_breakable=False,
            )
            for verdict in shown
        ]
        others = [verdict for verdict in self._assessment.verdicts if verdict not in shown]
        if others and not self._declared_type:
            sections.append(Section(gettext("Other types evaluated"), self._summarize(others)))
        return sections

    def _format_title(self, name: str) -> str:
        return format_type(self._localizer, self._rule_catalog, name)

    def _format_titles(self, verdicts: list[Verdict]) -> str:
        return self._localizer.format_list(self._format_title(verdict.rule) for verdict in verdicts)

    def _format_outcome(self, outcome: str) -> str:
        return self._localizer.gettext(_OUTCOME_LABELS[outcome])

    def _summarize(self, verdicts: list[Verdict]) -> list[Block]:
        groups = {o: [v for v in verdicts if v.verdict == o] for o in _OUTCOME_LABELS}
        sentences = [
            f"{self._format_outcome(outcome).capitalize()}: {self._format_titles(group)}."
            for outcome, group in groups.items()
            if group
        ]
        return [Paragraph(" ".join(sentences), "note")]

    def _format_evidence(self, verdict: Verdict) -> str:
        """Return the criterion that decides `verdict` in parentheses, or "" if none does."""
        criterion = next((c for c in verdict.criteria if c.verdict == verdict.verdict), None)
        if criterion is None or (value := self._format_value(criterion)) == _NO_VALUE:
            return ""
        evidence = self._localizer.gettext(
            "{criterion}: {value}; required: {requirement}",
            criterion=self._format_label(verdict, criterion),
            value=value,
            requirement=self._format_requirement(criterion),
        )
        return f" ({evidence})"

    def _build_table(self, verdict: Verdict) -> Table:
        gettext = self._localizer.gettext
        columns = [
            Column(gettext("Criterion"), 33),
            Column(gettext("Result"), 14, "right"),
            Column(gettext("95% interval"), 14, "right"),
            Column(gettext("Requirement"), 22),
            Column(gettext("Assessment"), 17),
        ]
        rows = [
            [
                Cell(self._format_label(verdict, criterion)),
                Cell(self._format_value(criterion), "strong" if criterion.interval else "plain"),
                Cell(self._format_interval(criterion)),
                Cell(self._format_requirement(criterion)),
                Cell(self._format_outcome(criterion.verdict), criterion.verdict),
            ]
            for criterion in verdict.criteria
        ]
        return Table(columns, rows)

    def _format_denominator(self, is_all_pollen: bool) -> str:
        gettext = self._localizer.gettext
        return gettext("of all pollen") if is_all_pollen else gettext("of nectariferous pollen")

    def _format_label(self, verdict: Verdict, criterion: Criterion) -> str:
        if not isinstance(criterion.limit, ShareLimit):
            return self._localizer.translate_term(criterion.label)
        return self._localizer.gettext(
            "{taxon}, share {denominator}",
            taxon=format_taxon(self._localizer, criterion.name),
            denominator=self._format_denominator(verdict.denominator == "all"),
        )

    def _format_value(self, criterion: Criterion) -> str:
        if criterion.found == NOT_GIVEN:
            return self._localizer.gettext("not measured")
        if criterion.value is None or (criterion.interval and self._assessment.spectrum_unverified):
            return _NO_VALUE
        if criterion.interval:
            return self._localizer.format_percent(criterion.value)
        spec = self._rule_catalog.measurements[criterion.name]
        return format_measurement(self._localizer, spec, criterion.value)

    def _format_interval(self, criterion: Criterion) -> str:
        if criterion.interval is None or self._assessment.spectrum_unverified:
            return ""
        return self._localizer.format_interval(*criterion.interval)

    def _format_requirement(self, criterion: Criterion) -> str:
        if isinstance(criterion.limit, MeasurementBounds):
            spec = self._rule_catalog.measurements[criterion.name]
            return format_bounds(self._localizer, spec, criterion.limit)
        return format_share_limit(self._localizer, criterion.limit) if criterion.limit else ""

    def _list_remarks(self, verdict: Verdict) -> list[Paragraph]:
        """Return the findings that explain `verdict`, then its sources and assumptions."""
        gettext, rule = self._localizer.gettext, self._rule_catalog.rules[verdict.rule]
        findings = [
            self._format_note(verdict, note)
            for note in verdict.notes
            if note.kind not in _ASSUMPTION_KINDS
        ]
        if verdict.rule in self._unconfirmed_rules:
            findings.append(
                gettext(
                    "This result is indicated by the automatic count, and not confirmed by review."
                )
            )
        if rule.alternative:
            findings.append(
                gettext("This type has two sets of limits. The better result is shown.")
            )
        other_outcome = self._assessment.other_verdicts.get(verdict.rule)
        if other_outcome and other_outcome != verdict.verdict:
            message = gettext_noop("The automatic count of this sample gives: {outcome}.")
            if self._assessment.audit:
                message = gettext_noop("The manual count of this sample gives: {outcome}.")
            findings.append(gettext(message, outcome=self._format_outcome(other_outcome)))

        sources = [rule.source, *(bounds.source for bounds in rule.if_measured.values())]
        source_text = " · ".join(map(self._localizer.translate_term, filter(None, sources)))
        footnotes = [gettext("Source: {source}.", source=source_text)]
        if not rule.verified:
            footnotes.append(gettext("The limits were not verified against the original text."))
        if not rule.denominator_verified:
            footnotes.append(
                gettext("Whether the limit refers to nectariferous or all pollen was not verified.")
            )
        footnotes += [
            self._format_note(verdict, note)
            for note in verdict.notes
            if note.kind in _ASSUMPTION_KINDS
        ]
        paragraphs = [Paragraph(" ".join(findings)), Paragraph(" ".join(footnotes), "note")]
        return [paragraph for paragraph in paragraphs if paragraph.text]

    def _format_note(self, verdict: Verdict, note: Note) -> str:
        localizer = self._localizer
        return localizer.gettext(
            _NOTE_SENTENCES[note.kind],
            names=localizer.format_list(format_taxon(localizer, name) for name in note.names),
            minimum=localizer.format_number(self._rule_catalog.least_grains),
            denominator=self._format_denominator(verdict.denominator != "all"),
            share=localizer.format_percent(note.share or 0),
            outcome=self._format_outcome(note.outcome or verdict.verdict),
        )


def _is_plausible(verdict: Verdict) -> bool:
    """Return whether `verdict` is undecided, although the counted share reaches its limit."""
    is_undecided = verdict.verdict in ("inconclusive", "not-assessed")
    is_deferred = any(note.kind is NoteKind.SPECIFIC_RULE for note in verdict.notes)
    return is_undecided and not is_deferred and (verdict.share or 0) >= verdict.limit
