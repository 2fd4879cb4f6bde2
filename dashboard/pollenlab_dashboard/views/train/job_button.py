"""The button that submits a form as a background job."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from pollenlab import Lab
from pollenlab.system import Role
from pollenlab_dashboard.hints import FieldLabels
from pollenlab_dashboard.messages import show_errors
from pollenlab_dashboard.role_controls import require_role


def show_job_button(
    label: str,
    lab: Lab,
    kind: str,
    arguments: Mapping[str, Any],
    field_labels: FieldLabels,
    *,
    disabled: bool = False,
) -> None:
    """Show a button that starts a job, unless an equal job is already waiting or running.

    Args:
        label: The button's label.
        lab: The `Lab` that runs the job.
        kind: The name of the `Lab` method, such as "train".
        arguments: The keyword arguments of that method. Invalid ones are reported in place.
        field_labels: The labels of the form's fields, for the hints of error messages.
        disabled: Whether the form is incomplete.
    """
    options = require_role(Role.TRAIN, disabled=disabled)
    if st.button(label, type="primary", icon=":material/play_arrow:", **options):
        with show_errors(field_labels):
            lab.job_service.ensure_job(kind, **arguments)
            st.rerun()
