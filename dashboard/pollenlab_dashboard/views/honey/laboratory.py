"""The form for the laboratory's letterhead."""

import streamlit as st

from pollenlab.honey import LANGUAGES, MAX_LOGO_BYTES, SOURCE_LANGUAGE, Laboratory
from pollenlab.system import Role
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab

_LABELS = {
    "name": "Laboratory's name",
    "address": "Address and contact details",
    "method": "Procedure for preparing and counting",
    "language": "Default language",
    "logo": "Logo",
}
_LOGO_SUFFIXES = ("png", "jpg", "jpeg", "tif", "tiff", "webp", "gif", "bmp")
_LOGO_WIDTH_PX = 120
_REMOVE_LOGO_KEY = "laboratory-remove-logo"


def select_language(label: str, default: str, key: str) -> str:
    """Show a selector of the report languages, and return the selected code."""
    titles = {code: f"{name} (unreviewed translation)" for code, name in LANGUAGES.items()}
    titles[SOURCE_LANGUAGE] = LANGUAGES[SOURCE_LANGUAGE]
    return st.selectbox(label, list(titles), list(titles).index(default), titles.__getitem__, key)


def show_laboratory_form(laboratory: Laboratory) -> None:
    """Show the details that every report carries, folded away."""
    state = "on every report" if laboratory.name else ":orange-badge[not entered yet]"
    with (
        st.expander(f"Laboratory's name, address and logo: {state}", key="laboratory"),
        st.form("laboratory-form", border=False),
    ):
        left, right = st.columns(2, gap="large")
        left.text_input(_LABELS["name"], laboratory.name, key=_get_key(laboratory, "name"))
        left.text_area(_LABELS["address"], laboratory.address, key=_get_key(laboratory, "address"))
        left.text_input(_LABELS["method"], laboratory.method, key=_get_key(laboratory, "method"))
        with right:
            key = _get_key(laboratory, "language")
            select_language(_LABELS["language"], laboratory.language, key)
        right.file_uploader(
            _LABELS["logo"],
            _LOGO_SUFFIXES,
            key=_get_key(laboratory, "logo"),
            max_upload_size=MAX_LOGO_BYTES // 10**6,
        )
        if laboratory.logo:
            right.image(laboratory.logo, width=_LOGO_WIDTH_PX)
            right.checkbox("Remove the logo", key=_REMOVE_LOGO_KEY)
        st.form_submit_button(
            "Store for all reports",
            on_click=_save_laboratory,
            args=(laboratory,),
            **require_role(Role.SIGN),
        )


def _get_key(laboratory: Laboratory, name: str) -> str:
    """Return a widget key that depends on the stored value, so a concurrent edit resets it."""
    return f"laboratory-{name}-{hash(getattr(laboratory, name))}"


def _save_laboratory(displayed: Laboratory) -> None:
    state = st.session_state
    texts = {
        name: text
        for name in ("name", "address", "method", "language")
        if (text := state.get(_get_key(displayed, name))) != getattr(displayed, name)
    }
    logo = b"" if displayed.logo and state.get(_REMOVE_LOGO_KEY) else None
    if uploaded_file := state.get(_get_key(displayed, "logo")):
        logo = uploaded_file.getvalue()
    with queue_errors(_LABELS):
        get_lab().set_laboratory(**texts, logo=logo)
        queue_success("Stored. Reports that are already signed do not change.")
