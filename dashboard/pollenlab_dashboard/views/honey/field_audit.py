"""The field audit's controls in the "Fields" tab: choose a region, and confirm it as checked."""

from pathlib import PurePath

import streamlit as st

from pollenlab.honey import FieldRegion, Sample, SampleSnapshot
from pollenlab.system import Role
from pollenlab_dashboard.messages import queue_errors
from pollenlab_dashboard.role_controls import require_role

_FIELD_KEY = "field"
_CHECK_HELP = "Every grain whose centre is in this field has one box, and no debris is counted."


def select_region(snapshot: SampleSnapshot) -> FieldRegion:
    """Show a select box of the regions by number. The audit's first one is the default."""
    regions = sorted(snapshot.regions, key=lambda region: list(map(int, region.name.split("."))))
    regions_by_label = {_format_label(region): region for region in regions}
    label = st.selectbox(
        "Field",
        list(regions_by_label),
        regions.index(snapshot.regions[0]),
        key=_FIELD_KEY,
        bind="query-params",
        label_visibility="collapsed",
    )
    return regions_by_label[label]


def show_check_buttons(sample: Sample, snapshot: SampleSnapshot, region: FieldRegion) -> None:
    """Show the buttons that confirm `region`, take that back, and open the audit's next one.

    Each keeps its position and its meaning, so a second click cannot confirm an unseen region.
    """

    def set_checked(is_checked: bool) -> None:
        with queue_errors():
            sample.confirm_fields(region.name, checked=is_checked)

    def open_next_region() -> None:
        if next_region:
            st.session_state[_FIELD_KEY] = _format_label(next_region)

    next_region = next((other for other in snapshot.regions if not other.checked), None)
    with st.container(horizontal=True):
        st.button(
            "Confirm as checked",
            on_click=set_checked,
            args=(True,),
            **require_role(Role.ANALYZE, disabled=region.checked, help=_CHECK_HELP),
        )
        st.button(
            "Take back",
            on_click=set_checked,
            args=(False,),
            **require_role(Role.ANALYZE, disabled=not region.checked),
        )
        st.button(
            "Next field",
            help="The next field in the audit's random order.",
            disabled=next_region in (None, region),
            on_click=open_next_region,
        )


def _format_label(region: FieldRegion) -> str:
    return f"{region.name}: {PurePath(region.file).name}"
