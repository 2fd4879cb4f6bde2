"""The form that builds a library from reference slides, and the card of its job."""

from pathlib import PureWindowsPath

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.system import Role
from pollenlab_dashboard.components.job_card import show_job_card
from pollenlab_dashboard.components.uploads import show_file_uploader
from pollenlab_dashboard.messages import show_errors
from pollenlab_dashboard.navigation import PageTitle
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab

_JOB_KEY = "library-job"
_FIELD_LABELS = {"name": "Library name", "um_per_px": "Scale in µm per pixel"}


def show_library_form() -> None:
    """Show the form, and rerun the page once its job has been started."""
    with st.form("build-library", border=False), show_errors(_FIELD_LABELS):
        st.caption(
            "Whole fields, in one subdirectory per taxon. Grains are detected and labelled, "
            "outliers are set aside for review, and a model is trained. The name of an existing "
            "library replaces its fields with these, and keeps your decisions."
        )
        read_files = show_file_uploader("Zip file of the fields", "library-files")
        path = st.text_input("Or the path of their directory on the server").strip()
        left, right = st.columns(2)
        name = left.text_input(_FIELD_LABELS["name"], placeholder="Default: the source's name")
        um_per_px = right.number_input(
            _FIELD_LABELS["um_per_px"], value=None, format="%g", placeholder="If known"
        )
        if not st.form_submit_button("Build and train", type="primary", **require_role(Role.TRAIN)):
            return
        uploads = read_files()
        if len(uploads) + bool(path) != 1:
            raise PollenlabError("Give either one zip file, one directory or a path.")
        lab, name = get_lab(), name.strip()
        if uploads:
            [(archive_name, _)] = uploads
            path = str(lab.library_service.store_uploaded_fields(uploads[0]))
            name = name or PureWindowsPath(archive_name).stem
        job = lab.job_service.ensure_job(
            "build_library", data=path, name=name or None, um_per_px=um_per_px
        )
        st.session_state[_JOB_KEY] = job.id
        st.rerun()


def show_library_job() -> bool:
    """Show the job that this session started, and return whether it is active."""
    if not (job_id := st.session_state.get(_JOB_KEY)):
        return False
    show_job_card(job_id)
    if is_active := get_lab().job(job_id).active:
        st.caption("This takes some minutes, and continues if you leave the page.")
    else:
        help_text = f'The page "{PageTitle.TRAIN}" lists every job.'
        st.button(
            "Hide this job", help=help_text, on_click=st.session_state.pop, args=(_JOB_KEY, None)
        )
    return is_active
