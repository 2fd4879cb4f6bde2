"""The "Fields" tab: inspect each field's detections, and correct false or missed ones."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.honey import (
    MISSED,
    Assessment,
    Sample,
    SampleGrain,
    SampleSnapshot,
    list_shared_boxes,
)
from pollenlab.system import Role
from pollenlab_dashboard.components.chart_zoom import restore_zoom
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.plots.field_overlay import plot_field_overlay
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.views.honey.clumps import (
    get_split_draft,
    show_split_button,
    show_split_clumps,
    show_split_draft,
)
from pollenlab_dashboard.views.honey.field_audit import select_region, show_check_buttons
from pollenlab_dashboard.views.honey.grain_labels import (
    load_grain_thumbnail,
    save_reviews,
    select_grain_label,
)

_MAX_THUMBNAIL_COUNT = 6
_FIELD_AUDIT_HELP = (
    "The field audit measures how many grains the detector misses. Correct the boxes of a field, "
    "confirm it as checked, and open the next one."
)


def show_fields_tab(sample: Sample, snapshot: SampleSnapshot, assessment: Assessment) -> None:
    """Show the selected field, and the controls for the objects or the box selected in it."""
    image_column, control_column = st.columns([3, 2], gap="medium")
    with control_column:
        region = select_region(snapshot)
        show_check_buttons(sample, snapshot, region)
        draft = get_split_draft(sample, region.field)
        # A Streamlit chart reports either clicks or boxes, never both.
        is_drawing = st.toggle("Mark a missed grain", disabled=bool(draft)) or bool(draft)
    field = sample.load_field(region.field)
    draft_boxes = [box for box, _ in draft.parts] if draft else []
    figure = plot_field_overlay(
        field, snapshot.blinded_grains, region.box, list_shared_boxes(snapshot, field), draft_boxes
    )
    # Plotly reports no box on a chart without points, which a field without detections would be.
    figure.add_scatter(x=[0], y=[0], mode="markers", opacity=0, hoverinfo="none", showlegend=False)
    key = f"overlay-{region.name}-{snapshot.records.change_count}-{is_drawing}-{len(draft_boxes)}"
    restore_zoom(figure, f"{sample.id}-{region.name}", key)
    selection = image_column.plotly_chart(
        figure.update_layout(dragmode="select" if is_drawing else "pan"),
        key=key,
        on_select="rerun",
        selection_mode="box" if is_drawing else "points",
    ).selection
    numbers = {point["customdata"][0] for point in selection.points if "customdata" in point}
    box = None
    if selection.box:
        (left, right), (top, bottom) = (sorted(selection.box[0][axis]) for axis in "xy")
        box = left, top, right - left, bottom - top
    with control_column:
        if draft:
            show_split_draft(sample, snapshot, field.id, draft, box)
        elif box:
            _show_new_mark(sample, snapshot, field.id, box)
        elif grains := [grain for grain in snapshot.blinded_grains if grain.number in numbers]:
            _show_selected_objects(sample, snapshot, grains)
            if len(grains) == 1 and grains[0].call != MISSED:
                show_split_button(sample, field.id, grains[0].number)
        elif is_drawing:
            st.info("Drag a box around the grain.")
        else:
            st.info("Click an object's dot to change its label, restore it or split it.")
        if field_audit := assessment.field_audit:
            result = f"{field_audit.describe_result()} Due for the audit: {field_audit.due}."
            st.caption(result, help=_FIELD_AUDIT_HELP)
            if notice := field_audit.describe_failure():
                st.warning(notice)
        _show_marks(sample, snapshot, field.id)
        show_split_clumps(sample, snapshot, field.id)
        _show_withdrawal_button(sample, snapshot.records.field_numbers[field.id])


def _show_withdrawal_button(sample: Sample, field_number: int) -> None:
    def withdraw_field() -> None:
        with queue_errors():
            sample.withdraw_fields(field_number)
            queue_success(f'Field {field_number} is withdrawn. The "History" tab can restore it.')

    # The next field takes this position. Without the popover, a second click would withdraw it too.
    with st.popover("Withdraw this field", key=f"withdraw-field-{field_number}"):
        st.caption("Its grains, answers and marks leave the count. Nothing is deleted.")
        label = f"Withdraw field {field_number}"
        st.button(label, on_click=withdraw_field, **require_role(Role.ANALYZE))


def _show_selected_objects(
    sample: Sample, snapshot: SampleSnapshot, grains: Sequence[SampleGrain]
) -> None:
    visible_grains = grains[:_MAX_THUMBNAIL_COUNT]
    st.image(
        [load_grain_thumbnail(sample, grain.number) for grain in visible_grains],
        [escape_markdown(f"{grain.number}: {grain.label}") for grain in visible_grains],
        width=90,
    )
    label = select_grain_label(snapshot, f"New label ({len(grains)} selected)")
    # A callback gets the grains as they were displayed. A rerun would load their newest reviews.
    st.button(
        "Save new label",
        type="primary",
        width="stretch",
        on_click=save_reviews,
        args=(sample, grains, label),
        **require_role(Role.ANALYZE, disabled=not label),
    )


def _show_new_mark(
    sample: Sample, snapshot: SampleSnapshot, field_id: int, box: tuple[float, ...]
) -> None:
    label = select_grain_label(snapshot, "Label of the missed grain")

    def add_mark() -> None:
        with queue_errors():
            grain_number = sample.add_grain(field_id, box, label or "")
            queue_success(f"Added grain {grain_number}.")

    st.button(
        "Add the grain",
        type="primary",
        width="stretch",
        on_click=add_mark,
        **require_role(Role.ANALYZE, disabled=not label),
    )


def _show_marks(sample: Sample, snapshot: SampleSnapshot, field_id: int) -> None:
    """List the manual marks, because a mark's dot may be hidden under that of another grain."""
    marks = {
        grain.number: f"{grain.number}: {grain.label}"
        for grain, row in zip(snapshot.grains, snapshot.grain_rows, strict=True)
        if grain.call == MISSED and grain.field == field_id and not row.clump_number
    }
    if not marks:
        return
    # Nothing is selected after a withdrawal, so a second click cannot withdraw the next mark.
    number = st.selectbox(
        "Marks in this field",
        sorted(marks),
        index=None,
        format_func=marks.__getitem__,
        key=f"mark-{field_id}-{snapshot.records.change_count}",
    )

    def withdraw_mark() -> None:
        if number is not None:
            with queue_errors():
                sample.withdraw_marks([number])
                queue_success(f"The mark of grain {number} is withdrawn.")

    st.button(
        "Withdraw the mark",
        width="stretch",
        on_click=withdraw_mark,
        **require_role(Role.ANALYZE, disabled=number is None),
    )
