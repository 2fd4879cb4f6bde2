"""What a report says of its sample, of its own status and of who signed it."""

from pollenlab.honey.reports.document import Block, FieldList, Paragraph, Section, SignatureLines
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.reports.languages import SOURCE_LANGUAGE
from pollenlab.honey.reports.localization import Localizer, gettext_noop
from pollenlab.honey.reports.sections.terms import format_type
from pollenlab.honey.samples.details import DATE_KEYS, DetailKey, find_detail_key

DETAIL_LABELS = {
    DetailKey.CUSTOMER: gettext_noop("Customer"),
    DetailKey.CUSTOMER_REFERENCE: gettext_noop("Customer's reference"),
    DetailKey.PRODUCER: gettext_noop("Producer"),
    DetailKey.DECLARED_TYPE: gettext_noop("Declared type"),
    DetailKey.ORIGIN: gettext_noop("Declared origin"),
    DetailKey.HARVEST: gettext_noop("Harvest"),
    DetailKey.DATE_SAMPLED: gettext_noop("Date sampled"),
    DetailKey.DATE_RECEIVED: gettext_noop("Date received"),
    DetailKey.DATE_ANALYZED: gettext_noop("Date analysed"),
    DetailKey.NOTE: gettext_noop("Note"),
}
_LABEL_WIDTH_PERCENT = 20
_MAX_NARROW_FIELD_LENGTH = 90
"""The number of characters up to which a value shares its line with another."""


def build_sample_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return the sample's name, its customer, its dates and the other entered details."""
    gettext, snapshot = localizer.gettext, inputs.snapshot
    positions = {key: index for index, key in enumerate(DETAIL_LABELS)}
    fields = [(gettext("Sample"), inputs.assessment.sample)]
    details = [(find_detail_key(name), name, text) for name, text in snapshot.details.items()]
    details = [detail for detail in details if detail[0] != DetailKey.REPLICATE_GROUP]
    for key, name, text in sorted(details, key=lambda d: positions[d[0] or DetailKey.NOTE]):
        label = gettext(DETAIL_LABELS[key]) if key else name[0].upper() + name[1:].replace("_", " ")
        if name == DetailKey.DECLARED_TYPE:
            text = format_type(localizer, snapshot.rule_catalog, text)
        elif name in DATE_KEYS:
            text = _format_entered_date(localizer, text)
        fields.append((label, text))
    if DetailKey.DATE_RECEIVED not in snapshot.details:
        registration_date = localizer.format_date(snapshot.sample.created_at)
        fields.append((gettext("Date registered"), registration_date))
    wide_fields = [field for field in fields if len("".join(field)) > _MAX_NARROW_FIELD_LENGTH]
    narrow_fields = [field for field in fields if field not in wide_fields]
    blocks = [
        FieldList(narrow_fields, 2, _LABEL_WIDTH_PERCENT),
        FieldList(wide_fields, 1, _LABEL_WIDTH_PERCENT),
    ]
    return Section(gettext("Sample"), [block for block in blocks if block.fields])


def _format_entered_date(localizer: Localizer, text: str) -> str:
    try:
        return localizer.format_date(text)
    except ValueError:  # Release 0.1.0 stored any text under any key.
        return text


def list_notices(localizer: Localizer, inputs: ReportInputs) -> list[Paragraph]:
    """Return what the reader must know before relying on the result."""
    gettext, assessment, signature = localizer.gettext, inputs.assessment, inputs.signature
    paragraphs, notices = [], []
    if not signature:
        notices.append(gettext("This is a draft. It is not signed, and its results may change."))
    elif superseded := inputs.previous_numbers[: -1 if signature.approval_time else None]:
        # The reason may lack a full stop, so no other notice follows it in its paragraph.
        paragraphs.append(
            gettext(
                "This report supersedes report {number}. Reason: {reason}",
                number=superseded[-1],
                reason=signature.reason,
            )
        )
    if assessment.simulated:
        notices.append(
            gettext(
                "The model was trained on simulated images. The results do not apply to real honey."
            )
        )
    if assessment.signing_error:
        notices.append(
            gettext("The check of the automatic count is not complete, so this cannot be signed.")
        )
    elif assessment.flagged:
        notices.append(
            gettext(
                "The sample differs from the model's training images. A random audit has measured "
                "the model's error on it."
            )
        )
    if assessment.audit and assessment.audit.corrected:
        notices.append(
            gettext("The counts are estimates, corrected from randomly reviewed grains.")
        )
    if assessment.field_audit and assessment.field_audit.describe_failure():
        notices.append(gettext("Many grains were not detected, so the counts are too low."))
    if assessment.focus_warning:
        notices.append(
            gettext("Many grains are out of focus, so some may be missed or misclassified.")
        )
    if names := [name.name for name in assessment.unrecognised]:
        notices.append(
            gettext("Names not found in the table of taxa: {names}.", names=", ".join(names))
        )
    return [Paragraph(text, "warning") for text in (*paragraphs, " ".join(notices)) if text]


def list_conclusion_paragraphs(localizer: Localizer, inputs: ReportInputs) -> list[Paragraph]:
    """Return the analyst's own conclusion and its reason, if the report has one."""
    if not (signature := inputs.signature) or not signature.conclusion:
        return []
    gettext = localizer.gettext
    return [
        Paragraph(gettext("Analyst's conclusion: {text}", text=signature.conclusion), "strong"),
        Paragraph(gettext("Reason for the conclusion: {text}", text=signature.conclusion_reason)),
    ]


def build_signature_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return the signer, the approver, and the limits of the report."""
    gettext, signature = localizer.gettext, inputs.signature
    signers = [(gettext("Analyst"), gettext("not signed"), "")]
    remarks = [
        gettext(
            "The results refer only to the sample as received, and only to the criteria that were "
            "assessed. This report is not a certificate."
        )
    ]
    if signature:
        signers = [(gettext("Analyst"), signature.signer, localizer.format_time(signature.time))]
    if signature and signature.approver:
        approval_time = localizer.format_time(signature.approval_time or signature.time)
        signers.append((gettext("Approved by"), signature.approver, approval_time))
    if signature and signature.approval_time:
        remarks.append(
            gettext(
                "This approved issue replaces report {number}, and has the same results.",
                number=inputs.previous_numbers[-1],
            )
        )
    if localizer.language != SOURCE_LANGUAGE:
        remarks.append(
            gettext("The standard text is a translation from English that has not been reviewed.")
        )
    blocks: list[Block] = [SignatureLines(signers), Paragraph(" ".join(remarks), "note")]
    return Section(gettext("Signature"), blocks, is_breakable=False)
