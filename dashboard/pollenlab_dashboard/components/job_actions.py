"""The settings of a job or a search, and the buttons that continue or repeat it."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from pollenlab.jobs import JobStatus
from pollenlab.system import Role
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role

_DEFAULT_ADDED_TRIAL_COUNT = 10
_MAX_TRIAL_COUNT = 10_000


def show_job_settings(arguments: Mapping[str, object], key: str) -> None:
    """Show the `arguments` of a job that have a value, in a closed expander."""
    lines = [
        f"**{name.replace('_', ' ').capitalize()}** {escape_markdown(_format_value(value))}"
        for name, value in arguments.items()
        if value not in (None, {}, [])
    ]
    with st.expander("Settings used", key=f"settings-{key}", type="compact"):
        st.markdown("  \n".join(lines))
        st.caption("Every other setting has its default.")


def _format_value(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} = {item}" for name, item in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def show_start_button(
    label: str, key: str, start_job: Callable[[], JobStatus], help_text: str
) -> None:
    """Show a button that calls `start_job`."""
    st.button(
        label,
        key=key,
        on_click=_start_job,
        args=(start_job,),
        **require_role(Role.TRAIN, help=help_text),
    )


def show_continue_search_button(
    key: str, trial_target: int, is_finished: bool, start_job: Callable[[int], JobStatus]
) -> None:
    """Show a form that calls `start_job` with a new total number of trials."""
    default_count = trial_target + (_DEFAULT_ADDED_TRIAL_COUNT if is_finished else 0)
    count_key = f"trials-{key}-{default_count}"
    with st.popover("Continue", key=f"continue-{key}"), st.form(f"form-{key}", border=False):
        maximum = max(_MAX_TRIAL_COUNT, default_count)
        st.number_input("Total number of trials", 1, maximum, default_count, key=count_key)
        st.caption("Finished trials are kept, and count towards the total.")
        st.form_submit_button(
            "Continue the search",
            on_click=partial(_start_job, lambda: start_job(st.session_state[count_key])),
            **require_role(Role.TRAIN),
        )


def _start_job(start_job: Callable[[], JobStatus]) -> None:
    with queue_errors():
        job = start_job()
        queue_success(f"Started job {job.id}: {job.title}.")
