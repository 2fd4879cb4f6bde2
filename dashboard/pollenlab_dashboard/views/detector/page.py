"""The "Detectors" page. `?version=N` selects the challenger."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from pollenlab.detectors import BUILT_IN_VERSION, SCORE_TITLES, format_detector_version
from pollenlab_dashboard.components.promotion import (
    show_promotion_form,
    show_promotion_history,
    show_rollback_form,
)
from pollenlab_dashboard.components.query_params import select_by_id
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_timestamp
from pollenlab_dashboard.messages import show_errors
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.session import get_lab

if TYPE_CHECKING:
    from pollenlab.detectors import DetectorCheck, DetectorVersion

_BASE_F1_TITLE = "F1 of base"


def show_detectors_page() -> None:
    """Show the champion, the versions, one challenger's comparison and the history."""
    st.title(PageTitle.DETECTORS)
    service = get_lab().detector_service
    versions = service.list_versions()
    champion_version = next((e.version for e in versions if e.champion), BUILT_IN_VERSION)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**Champion: {format_detector_version(champion_version)}.** "
            "It finds the grains in the fields of every new honey sample."
        )
        show_rollback_form(service, champion_version)
        show_page_link(PageTitle.TRAIN, "Train a detector →", view="Detector")
    if not versions:
        st.info("No detector has been trained yet. Train one if grains are missed or false.")
        return
    _show_versions(versions)
    with show_errors():
        _show_challenger([entry.version for entry in versions], champion_version)
    show_promotion_history(service)


def _show_versions(versions: Sequence[DetectorVersion]) -> None:
    st.subheader("Versions", anchor=False)
    st.caption("Each is scored on its own held-out fields, so compare it only with its base.")
    rows = [
        {
            "Version": entry.version,
            "Data": entry.data,
            "Base": format_detector_version(entry.base),
            **{title: entry.metrics[name] for name, title in SCORE_TITLES.items()},
            _BASE_F1_TITLE: entry.metrics["base_f1"],
            "User": entry.user,
            "Started": format_timestamp(entry.started),
        }
        for entry in versions
    ]
    show_table(rows, percent_columns=[*SCORE_TITLES.values(), _BASE_F1_TITLE])
    show_table_download(rows, "detectors")


def _show_challenger(version_numbers: Sequence[int], champion_version: int) -> None:
    st.subheader("Compare with the champion", anchor=False)
    titles = {
        str(number): format_detector_version(number)
        for number in (*version_numbers, BUILT_IN_VERSION)
        if number != champion_version
    }
    check = _check_promotion(int(select_by_id("Challenger", "version", titles)), champion_version)
    if comparison := check.comparison:
        scores = {check.version: comparison.challenger, check.champion: comparison.champion}
        rows = [
            {
                "Detector": format_detector_version(number),
                "Fields": score.fields,
                "Grains": score.marked,
                **{title: getattr(score, name) for name, title in SCORE_TITLES.items()},
            }
            for number, score in scores.items()
        ]
        show_table(rows, percent_columns=list(SCORE_TITLES.values()))
    if check.objection:
        st.warning(escape_markdown(f"Promoting it needs a reason: {check.objection}."))
    show_promotion_form(get_lab().detector_service, check.version, champion_version)


@st.cache_data(max_entries=32, ttl=600, show_spinner="Scoring both on the held-out fields")
def _check_promotion(version: int, champion_version: int) -> DetectorCheck:
    """`champion_version` is only a part of the cache key."""
    return get_lab().detector_service.check_promotion(version)
