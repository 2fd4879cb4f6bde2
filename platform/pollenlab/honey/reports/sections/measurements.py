"""The measurements of a report's sample, and its quantitative analysis."""

from dataclasses import astuple

from pollenlab.honey.quantitative.analysis import QuantitativeError, compute_quantitative_result
from pollenlab.honey.quantitative.result import IntervalEstimate, QuantitativeResult
from pollenlab.honey.reports.document import FieldList, Paragraph, Section
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.reports.localization import Localizer
from pollenlab.honey.reports.sections.terms import format_measurement

_COUNT_PATTERN, _RATIO_PATTERN = "#,##0", "0.00"


def build_measurement_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return the entered measurements, in the order of the rules file."""
    values = inputs.assessment.measurements
    fields = [
        (localizer.translate_term(spec.label), format_measurement(localizer, spec, values[key]))
        for key, spec in inputs.snapshot.rule_catalog.measurements.items()
        if key in values
    ]
    return Section(localizer.gettext("Measurements"), [FieldList(fields)] if fields else [])


def build_quantitative_section(localizer: Localizer, inputs: ReportInputs) -> Section:
    """Return the concentrations and the Maurizio class, if their inputs were entered.

    Raises:
        QuantitativeError: If the inputs of a signed report give no result. A draft omits them.
    """
    gettext = localizer.gettext
    heading = gettext("Quantitative analysis")
    try:
        result = compute_quantitative_result(inputs.snapshot)
    except QuantitativeError:
        if inputs.signature:
            raise
        result = None
    if result is None:
        return Section(heading, [])
    estimates = [
        (gettext("Pollen grains per 10 g"), result.grains_per_10g, _COUNT_PATTERN),
        (gettext("Pollen and honeydew elements per 10 g"), result.elements_per_10g, _COUNT_PATTERN),
        (gettext("Honeydew elements per pollen grain"), result.honeydew_per_pollen, _RATIO_PATTERN),
    ]
    fields = [
        (label, _format_estimate(localizer, estimate, pattern))
        for label, estimate, pattern in estimates
        if estimate
    ]
    fields.append((gettext("Maurizio class"), result.maurizio_class.name))
    remarks = Paragraph(" ".join(_list_quantitative_remarks(localizer, result)), "note")
    return Section(heading, [FieldList(fields), remarks], is_breakable=False)


def _format_estimate(localizer: Localizer, estimate: IntervalEstimate, pattern: str) -> str:
    """Return `estimate` to three significant digits, with its interval if that has a width."""
    value, low, high = (
        localizer.format_number(float(f"{number:.3g}"), pattern) for number in astuple(estimate)
    )
    interval = f"{low}–{high}"
    if estimate.low == estimate.high:
        return value
    return localizer.gettext("{value} (95% interval {interval})", value=value, interval=interval)


def _list_quantitative_remarks(localizer: Localizer, result: QuantitativeResult) -> list[str]:
    gettext, format_number = localizer.gettext, localizer.format_number
    inputs, maurizio_class = result.inputs, result.maurizio_class
    counted = {"grains": format_number(result.pollen_count), "mass": format_number(inputs.mass)}
    if result.method == "area":
        basis = gettext(
            "Based on {grains} grains in {part} of {total} mm², from {mass} g of honey.",
            part=format_number(inputs.counted_area or 0),
            total=format_number(inputs.total_area or 0),
            **counted,
        )
    else:
        basis = gettext(
            "Based on {grains} grains and {part} of {total} marker spores, from {mass} g of honey.",
            part=format_number(result.marker_count or 0),
            total=format_number(inputs.markers_added or 0),
            **counted,
        )
    remarks = [basis]
    if result.is_corrected:
        remarks.append(gettext("Corrected for missed grains and false detections."))
    if result.assumes_even_spread:
        remarks.append(
            gettext(
                "The interval assumes an even spread of the grains, and is too narrow otherwise."
            )
        )
    if maurizio_class.low != maurizio_class.high:
        remarks.append(
            gettext(
                "The interval spans the classes {low} to {high}.",
                low=maurizio_class.low,
                high=maurizio_class.high,
            )
        )
    if result.elements_per_10g is None:
        remarks.append(gettext("Honeydew elements were not counted, so the class omits them."))
    if not maurizio_class.verified:
        remarks.append(gettext("The class limits were not verified against the original text."))
    return remarks
