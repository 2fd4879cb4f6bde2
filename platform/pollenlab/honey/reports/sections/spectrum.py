"""The pollen spectrum of a report, and its example grains."""

import math

from pollenlab.honey.labels import UNKNOWN
from pollenlab.honey.reports.document import Cell, Column, Gallery, Paragraph, Section, Table
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.reports.localization import Localizer, gettext_noop
from pollenlab.honey.reports.sections.terms import build_taxon_cell
from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.statistics.spectrum import TaxonShare

_MAX_EXAMPLE_TAXA = 5
_MAX_EXAMPLES_PER_TAXON = 6
_FREQUENCY_CLASSES = {
    "predominant": gettext_noop("predominant"),
    "secondary": gettext_noop("secondary"),
    "important minor": gettext_noop("important minor"),
    "minor": gettext_noop("minor"),
}


def build_spectrum_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return the table of all counted taxa, or a notice while the count awaits its audit."""
    gettext, assessment = localizer.gettext, inputs.assessment
    heading = gettext("Pollen spectrum")
    if assessment.spectrum_unverified:
        notice = gettext("The spectrum is withheld, because it is unverified model output.")
        return Section(heading, [Paragraph(notice, "warning")])
    columns = [
        Column(gettext("Pollen type"), 23),
        Column(gettext("Grains"), 8, "right"),
        Column(gettext("Share of all pollen"), 11, "right"),
        Column(gettext("95% interval"), 14, "right"),
        Column("", 11),
        Column(gettext("Share of nectariferous pollen"), 15, "right"),
        Column(gettext("Frequency class"), 18),
    ]
    rows = [row for row in assessment.list_spectrum_rows() if row.count]
    axis_maximum = math.ceil(10 * max((row.high for row in rows), default=1)) / 10
    cells = [
        [
            build_taxon_cell(localizer, inputs.snapshot.taxa, row.taxon),
            Cell(localizer.format_number(row.count)),
            Cell(localizer.format_percent(row.share)),
            Cell(localizer.format_interval(row.low, row.high)),
            Cell(bar=(row.share / axis_maximum, row.low / axis_maximum, row.high / axis_maximum)),
            Cell(_format_nectar_share(localizer, row)),
            Cell(gettext(_FREQUENCY_CLASSES[row.frequency_class]) if row.frequency_class else ""),
        ]
        for row in rows
    ]
    total_cells = [Cell(gettext("Total"), "strong")]
    total_cells.append(Cell(localizer.format_number(assessment.grains), "strong"))
    total_cells += [Cell()] * (len(columns) - len(total_cells))
    footnotes = [
        gettext(
            "Nectariferous pollen is that of nectar-giving plants: {count} grains, unidentified "
            "ones included.",
            count=localizer.format_number(assessment.nectariferous),
        ),
        gettext(
            "Frequency classes (Louveaux et al. 1978) refer to it, and require {minimum} such "
            "grains: predominant above 45%, secondary from 16%, important minor from 3%, and minor "
            "below 3%.",
            minimum=localizer.format_number(inputs.snapshot.rule_catalog.least_grains),
        ),
    ]
    if any(map(_has_unknown_nectar_status, rows)):
        footnotes.append(gettext("* Counted as nectariferous; its nectar status is not known."))
    return Section(
        heading, [Table(columns, [*cells, total_cells]), Paragraph(" ".join(footnotes), "note")]
    )


def _has_unknown_nectar_status(row: TaxonShare) -> bool:
    return row.nectar_share is not None and row.nectar is None


def _format_nectar_share(localizer: Localizer, row: TaxonShare) -> str:
    if row.nectar_share is None:
        return localizer.gettext("nectarless") if row.nectar == "no" else ""
    mark = "* " if _has_unknown_nectar_status(row) else ""
    return mark + localizer.format_percent(row.nectar_share)


def build_example_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return images of the declared type's taxon and of the most frequent taxa.

    They are the first in the audit's order, so the choice is random and not the most typical. After
    a failed audit, only answered grains are shown. A manual and an unverified count have none.
    """
    snapshot, assessment = inputs.snapshot, inputs.assessment
    heading = localizer.gettext("Grains of the sample, chosen at random")
    if assessment.audit is None or assessment.spectrum_unverified:
        return Section(heading, [])
    declared_type = assessment.details.get(DetailKey.DECLARED_TYPE)
    rule_taxa = [
        verdict.taxon
        for verdict in assessment.verdicts
        if verdict.taxon and (verdict.rule == declared_type or verdict.verdict == "pass")
    ]
    names = sorted(
        (row.taxon for row in assessment.taxa),
        key=lambda name: not any(snapshot.taxa.belongs_to(name, taxon) for taxon in rule_taxa),
    )
    grains = [grain for grain in snapshot.grains if grain.answer or not assessment.audit.corrected]
    rows = []
    for name in (*names[:_MAX_EXAMPLE_TAXA], UNKNOWN):
        if numbers := [grain.number for grain in grains if grain.label == name]:
            images = list(map(inputs.load_thumbnail, numbers[:_MAX_EXAMPLES_PER_TAXON]))
            rows.append((build_taxon_cell(localizer, snapshot.taxa, name), images))
    return Section(heading, [Gallery(rows)] if rows else [], is_breakable=False)
