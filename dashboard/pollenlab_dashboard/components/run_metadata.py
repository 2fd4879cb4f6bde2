"""The links, lineage and note of a run, which several pages show."""

from functools import partial

import streamlit as st

from pollenlab.system import Role
from pollenlab.tracking import ADAPTED_RECIPE, MAX_NOTE_LENGTH, RunDetails, RunSummary
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_duration, format_timestamp
from pollenlab_dashboard.leaderboard.loading import save_run_note
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.mlflow_links import build_mlflow_link, is_mlflow_served
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.score_help import FLAG_MESSAGES
from pollenlab_dashboard.session import get_lab


def show_first_steps(message: str) -> None:
    """Show `message` and the steps that create the first run of an empty project."""
    st.info(f"{message} A model learns each taxon (kind of pollen) from your reference images.")
    st.markdown("**With microscope photographs of reference slides**, one taxon on each slide:")
    show_page_link(PageTitle.DATA, "Build a library and train on it →", source="Reference slides")
    st.markdown("**With labelled images of single grains:**")
    show_page_link(PageTitle.DATA, "1. Add a dataset")
    show_page_link(PageTitle.TRAIN, "2. Train a model")
    st.markdown("**With a manual count**, which needs no model:")
    show_page_link(PageTitle.HONEY, "Test a honey →", kind="Manual count")


def describe_run_flags(run: RunSummary) -> str:
    """Return a sentence for each flag of `run` that qualifies its scores."""
    return " ".join(FLAG_MESSAGES[flag] for flag in run.marks if flag in FLAG_MESSAGES)


def build_run_query(run: RunSummary) -> dict[str, str]:
    """Return the query parameters that open `run` on the "Run details" page."""
    return {"version" if run.version else "run": run.reference}


def show_run_link(run: RunSummary) -> None:
    """Show a link to the details of `run`."""
    show_page_link(PageTitle.RUN_DETAIL, f"Open {run.title}", **build_run_query(run))


def format_run_name(run: RunSummary) -> str:
    """Return the name of `run`, with a marker if it is the champion."""
    return f"{run.full_name} ★ champion" if run.champion else run.full_name


def format_run_duration(run: RunSummary) -> str:
    """Return how long `run` took, or an empty string if it has not ended."""
    return "" if run.seconds is None else format_duration(run.seconds)


def format_run_time(run: RunSummary) -> str:
    """Return when `run` started and how long it took."""
    return ", ".join(filter(None, (format_timestamp(run.started), format_run_duration(run))))


def show_lineage(details: RunDetails) -> None:
    """Show a run's dataset, recipe, author and code, and links to its source versions."""
    run = details.run
    fields = {
        "Dataset": f"{run.dataset}, revision {run.dataset_version}",
        "Recipe": run.recipe,
        "Study": details.study,
        "Started": f"{format_timestamp(run.started)} by {run.user}",
        "Duration": format_run_duration(run),
        "Code": details.code_version,
    }
    lines = [f"**{label}** {escape_markdown(value)}" for label, value in fields.items() if value]
    st.markdown("  \n".join(lines))
    if run.source_versions:
        relation = "Adapted from" if run.recipe == ADAPTED_RECIPE else "Member:"
        with st.container(horizontal=True):
            for version in run.source_versions:
                show_page_link(
                    PageTitle.RUN_DETAIL, f"{relation} version {version}", version=version
                )


def show_note_form(run: RunSummary) -> None:
    """Show the form for the note of `run`. A concurrent edit is replaced only on request."""
    state, key, base_key = st.session_state, f"note-{run.run_id}", f"note-base-{run.run_id}"
    # The base is the stored note that the text area was initialised with. A rerun keeps both.
    if key not in state:
        state[key] = state[base_key] = run.note
    elif state[key].strip() == run.note:
        state[base_key] = run.note

    def save_note(expected: str) -> None:
        with queue_errors():
            save_run_note(get_lab(), run.run_id, state[key], expected)
            state[base_key] = state[key].strip()
            queue_success("The note is saved.")

    with st.form(f"form-{key}", border=False):
        st.text_area("Note", max_chars=MAX_NOTE_LENGTH, key=key, height=80)
        st.form_submit_button(
            "Save note", on_click=save_note, args=(state[base_key],), **require_role(Role.TRAIN)
        )
        if state[base_key] != run.note:
            warning = f"The saved note has changed since you opened it: {run.note or '(no text)'}"
            st.warning(escape_markdown(warning))
            st.form_submit_button("Replace the saved note", on_click=save_note, args=(run.note,))


def show_mlflow_button(run_id: str | None = None) -> None:
    """Show a link to the run `run_id`, or to the project, in the MLflow UI."""
    project = get_lab().context.open_project()
    build_link = partial(build_mlflow_link, project.workspace, project.experiment_id, run_id)
    if is_mlflow_served(project.workspace):
        url = build_link().url
        st.link_button("Open in MLflow", url, type="tertiary", icon=":material/open_in_new:")
        return
    with (popover := st.popover("MLflow", type="tertiary", on_change="rerun")):
        if popover.open:  # The command's URI imports SQLAlchemy, which would delay the first page.
            link = build_link()
            st.caption("The MLflow UI is a separate server. This command starts it:")
            st.code(link.start_command, language="bash", wrap_lines=True)
            st.link_button("Open in MLflow", link.url, icon=":material/open_in_new:")
