"""How a report's sample was counted, with which software, and what its intervals cover."""

from importlib.metadata import version

from pollenlab.honey.assessment import Assessment
from pollenlab.honey.field_audit_summary import FieldAuditSummary
from pollenlab.honey.reports.document import FieldList, Paragraph, Section
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.reports.localization import Localizer, gettext_noop

_RUN_ID_LENGTH = 12
_DETECTOR_NAMES = {
    "built-in ": gettext_noop("built-in {name}"),
    "version ": gettext_noop("version {name}"),
    "directory ": gettext_noop("exported as {name}"),
    "boxes from ": gettext_noop("boxes from {name}"),
}
"""The message for each prefix that a stored detector name can have."""


def build_method_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return the procedure, the checks of an automatic count, and the software's versions."""
    gettext, assessment = localizer.gettext, inputs.assessment
    fields = [(gettext("Procedure"), inputs.laboratory.method)]
    if assessment.audit:
        fields += _list_model_fields(localizer, inputs)
        fields += _list_check_fields(localizer, inputs)
    else:
        fields.append((gettext("Counting"), gettext("Manual count under the microscope")))
    fields += [
        (gettext("Software"), f"pollenlab {version('pollenlab')}"),
        (gettext("Checksum of the records"), assessment.state),
    ]
    return Section(gettext("Method"), [FieldList([field for field in fields if field[1]])])


def _list_model_fields(localizer: Localizer, inputs: ReportInputs) -> list[tuple[str, str]]:
    gettext, snapshot = localizer.gettext, inputs.snapshot
    run = snapshot.inference_run
    assert run
    model = gettext("exported model")
    if run.version:
        model = f"{snapshot.sample.project}, {gettext('version {name}', name=run.version)}"
    detectors = [_format_detector(localizer, name) for name in inputs.assessment.detectors]
    return [
        (gettext("Counting"), gettext("Automatic classification of microscope images")),
        (gettext("Classification model"), f"{model} ({run.run_id[:_RUN_ID_LENGTH]})"),
        (gettext("Grain detector"), "; ".join(detectors)),
    ]


def _format_detector(localizer: Localizer, name: str) -> str:
    for prefix, message in _DETECTOR_NAMES.items():
        if name.startswith(prefix):
            return localizer.gettext(message, name=name.removeprefix(prefix))
    return name


def _list_check_fields(localizer: Localizer, inputs: ReportInputs) -> list[tuple[str, str]]:
    gettext, assessment = localizer.gettext, inputs.assessment
    optional_counts = {
        gettext("Objects other than pollen"): assessment.not_pollen,
        gettext("Repeats in overlapping images, not counted"): assessment.repeated,
        gettext("Unreadable images, not counted"): len(
            inputs.snapshot.records.entries.skipped_files
        ),
    }
    return [
        (gettext("Grains reviewed by the analyst"), localizer.format_number(assessment.reviewed)),
        (gettext("Check of the classification"), _describe_audit(localizer, assessment)),
        (
            gettext("Check of the detection"),
            _describe_field_audit(localizer, assessment.field_audit),
        ),
        *((label, localizer.format_number(n)) for label, n in optional_counts.items() if n),
    ]


def _describe_audit(localizer: Localizer, assessment: Assessment) -> str:
    audit = assessment.audit
    if audit is None or not audit.named or (audit.due and not audit.failed):
        return localizer.gettext(
            "No complete random audit. The model's error on this sample is partly assumed."
        )
    return localizer.gettext(
        "Misclassified in a random audit: {wrong} of {total} (95% interval {interval}).",
        wrong=localizer.format_number(audit.wrong),
        total=localizer.format_number(audit.named),
        interval=localizer.format_interval(audit.low, audit.high),
    )


def _describe_field_audit(localizer: Localizer, audit: FieldAuditSummary | None) -> str:
    if audit is None:
        return ""
    gettext, format_number = localizer.gettext, localizer.format_number
    sentences = [
        gettext(
            "Fields checked: {checked} of {total}.",
            checked=format_number(audit.checked),
            total=format_number(audit.fields),
        )
    ]
    if audit.checked:
        sentences.append(
            gettext(
                "Missed grains: {missed} of {total}. False detections: {false}.",
                missed=format_number(audit.missed),
                total=format_number(audit.grains),
                false=format_number(audit.false),
            )
        )
    if not audit.audited:
        sentences.append(gettext("The share of missed grains is assumed, not measured."))
    return " ".join(sentences)


def build_uncertainty_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return what the intervals cover, how they decide a criterion, and why a taxon has two."""
    gettext, assessment = localizer.gettext, inputs.assessment
    coverage = gettext("The 95% intervals cover the random error of counting.")
    if assessment.audit:
        coverage = gettext(
            "The 95% intervals cover the random error of counting, misclassified grains and "
            "unidentified grains."
        )
    sentences = [coverage]
    if assessment.field_audit:
        sentences.append(gettext("They also cover missed grains and false detections."))
    sentences += [
        gettext("They do not cover sampling from the batch, or the preparation of the slide."),
        gettext(
            "A limit on a share is met if the whole interval satisfies it, and not met if none of "
            "the interval does. Otherwise the result is inconclusive."
        ),
    ]
    two_intervals = gettext(
        "A taxon can have two intervals. The one in the spectrum is for its share of all pollen. "
        "The one among the criteria is for the share that the limit refers to, and allows that "
        "unidentified and look-alike grains may or may not belong to the taxon."
    )
    return Section(
        gettext("Uncertainty"),
        [Paragraph(" ".join(sentences)), Paragraph(two_intervals)],
        is_breakable=False,
    )
