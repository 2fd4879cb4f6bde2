"""Assemble the content of a report. The HTML file and the PDF file show the same document."""

from pollenlab.honey.assessment import Assessment
from pollenlab.honey.db.models import get_timestamp
from pollenlab.honey.reports.document import Document, Section
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.reports.languages import SOURCE_LANGUAGE
from pollenlab.honey.reports.localization import Localizer
from pollenlab.honey.reports.sections import identity, measurements, method, spectrum
from pollenlab.honey.reports.sections.verdicts import VerdictWriter
from pollenlab.honey.samples.snapshot import SampleSnapshot


def describe_result(snapshot: SampleSnapshot, assessment: Assessment) -> str:
    """Return the sentence that an English report on `assessment` opens with."""
    return VerdictWriter(Localizer(SOURCE_LANGUAGE), snapshot, assessment).build_opening().text


def build_document(inputs: ReportInputs) -> Document:
    """Return the report in `inputs.language`."""
    localizer, signature = Localizer(inputs.language), inputs.signature
    gettext = localizer.gettext
    verdict_writer = VerdictWriter(localizer, inputs.snapshot, inputs.assessment)
    opening_blocks = [
        verdict_writer.build_opening(),
        *identity.list_conclusion_paragraphs(localizer, inputs),
        *identity.list_notices(localizer, inputs),
    ]
    sections = [
        Section("", opening_blocks),
        identity.build_sample_section(localizer, inputs),
        *verdict_writer.build_sections(),
        spectrum.build_spectrum_section(localizer, inputs),
        measurements.build_quantitative_section(localizer, inputs),
        measurements.build_measurement_section(localizer, inputs),
        spectrum.build_example_section(localizer, inputs),
        method.build_method_section(localizer, inputs),
        method.build_uncertainty_section(localizer, inputs),
        identity.build_signature_section(localizer, inputs),
    ]
    reference, issue_time = gettext("Draft"), get_timestamp()
    if signature:
        reference = gettext("Report no. {number}", number=signature.printed_number)
        issue_time = signature.approval_time or signature.time
    return Document(
        language=inputs.language,
        laboratory_name=inputs.laboratory.name,
        address_lines=inputs.laboratory.address.splitlines(),
        logo=inputs.laboratory.logo,
        title=gettext("Pollen analysis of honey"),
        subject=inputs.assessment.sample,
        reference=reference,
        date=localizer.format_date(issue_time),
        draft_mark="" if signature else gettext("DRAFT"),
        page_label=gettext("Page {page} of {pages}", page="{page}", pages="{pages}"),
        sections=[section for section in sections if section.blocks],
    )
