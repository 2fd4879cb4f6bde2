"""The "Grains per 10 g" tab: the inputs and the result of a quantitative analysis."""

import streamlit as st

from pollenlab.honey import QuantitativeError, Sample, SampleSnapshot, compute_quantitative_result
from pollenlab.system import Role
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors, queue_success, show_error_as_warning
from pollenlab_dashboard.role_controls import require_role

_DEFAULT_MASS_G = 10
_LABELS = {
    "mass": "Honey (g)",
    "total_area": "Whole filter or smear (mm²)",
    "counted_area": "Area counted (mm²)",
    "markers_added": "Marker spores added",
    "markers_counted": "Marker spores counted",
    "markers_deviation": "Deviation of those added",
    "pollen_grains": "Grains of a separate count",
    "honeydew_elements": "Honeydew elements",
}
_HELP_TEXTS = {
    "counted_area": "The number of fields times the area of one. Choose the fields at random.",
    "markers_counted": "Leave it empty if the manual count lists Lycopodium.",
    "markers_deviation": "Optional: the standard deviation that the tablets' maker states.",
    "pollen_grains": "Optional. Leave it empty to use this sample's own count.",
    "honeydew_elements": "Optional: fungal spores, hyphae and algae, counted with the grains.",
}
_PARAMETERS_BY_METHOD = {
    "Area counted": ("total_area", "counted_area"),
    "Marker spores": ("markers_added", "markers_counted", "markers_deviation"),
}


def show_quantitative_tab(sample: Sample, snapshot: SampleSnapshot, manual: bool) -> None:
    """Show the form beside the result. Saving uses the manual count if `manual` is set."""
    left, right = st.columns([3, 2], gap="large")
    with left:
        _show_form(sample, snapshot, manual)
    with right:
        _show_result(sample, snapshot)


def _show_form(sample: Sample, snapshot: SampleSnapshot, manual: bool) -> None:
    inputs = snapshot.records.entries.quantitative
    stored_values: dict[str, float | None] = (
        inputs.model_dump(exclude_defaults=True) if inputs else {"mass": _DEFAULT_MASS_G}
    )
    if "pollen_grains" not in stored_values:
        stored_values["honeydew_elements"] = snapshot.measurements.get("honeydew_elements")
    method = st.radio(
        f"Scale the {'manual count' if manual else 'count from images'} by",
        list(_PARAMETERS_BY_METHOD),
        index=int("markers_added" in stored_values),
        horizontal=True,
    )
    rows = ("mass", "pollen_grains", "honeydew_elements"), _PARAMETERS_BY_METHOD[method]
    keys: dict[str, str] = {}

    def save_values() -> None:
        values = {name: st.session_state[key] for name, key in keys.items()}
        with queue_errors(_LABELS):
            sample.quantify_pollen(**values, manual=manual, state=snapshot.state)
            queue_success("Saved. The report includes it.")

    with st.form(f"quantitative-{sample.id}", border=False):
        for names in rows:
            for name, column in zip(names, st.columns(len(rows[0])), strict=False):
                value = stored_values.get(name)
                text = "" if value is None else f"{value:.12g}"
                # The key holds the stored text, so that an edit elsewhere resets the field.
                keys[name] = f"quantitative-{sample.id}-{name}={text}"
                column.text_input(_LABELS[name], text, key=keys[name], help=_HELP_TEXTS.get(name))
        st.form_submit_button(
            "Compute and save", type="primary", on_click=save_values, **require_role(Role.ANALYZE)
        )


def _show_result(sample: Sample, snapshot: SampleSnapshot) -> None:
    def remove_analysis() -> None:
        with queue_errors():
            sample.remove_quantitative_analysis()

    try:
        result = compute_quantitative_result(snapshot)
    except QuantitativeError as error:
        show_error_as_warning(error)
    else:
        if result is None:
            st.info(
                "Enter how much honey was prepared, and how much of it was counted. That gives the "
                "grains in 10 g, and Maurizio's class: from I (poor in pollen) to V (very rich)."
            )
            return
        rows = result.format_rows()
        st.markdown("  \n".join(f"{label}: **{escape_markdown(text)}**" for label, text in rows))
    st.button("Remove this analysis", on_click=remove_analysis, **require_role(Role.ANALYZE))
