"""The layout of the "Registry" page. `?version=N` selects the challenger.

The page does not refresh itself, so a button replaces only the champion that the user has seen.
"""

from collections.abc import Callable

import streamlit as st

from pollenlab_dashboard.components.promotion import show_promotion_history
from pollenlab_dashboard.components.run_metadata import (
    format_run_duration,
    format_run_name,
    show_first_steps,
)
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.components.tabs import show_lazy_tabs
from pollenlab_dashboard.formatting import format_metric, format_timestamp
from pollenlab_dashboard.leaderboard.filters import Leaderboard
from pollenlab_dashboard.leaderboard.loading import load_cached_leaderboard
from pollenlab_dashboard.navigation import PageTitle, switch_page
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.registry.champion import show_champion_and_challenger
from pollenlab_dashboard.views.registry.honey_set import show_honey_set_tab

_OPEN_BUTTON_KEY = "open-version"


def show_registry_page() -> None:
    """Show the tabs for the champion, the list of versions and the honey set."""
    st.title(PageTitle.REGISTRY)
    leaderboard = load_cached_leaderboard(get_lab())
    if not leaderboard.runs_by_version and not leaderboard.is_complete:
        leaderboard = load_cached_leaderboard(get_lab(), require_complete=True)
    if not leaderboard.runs_by_version:
        show_first_steps("No versions yet. Each trained model is registered as a version.")
        return
    tabs: dict[str, Callable[[Leaderboard], None]] = {
        "Champion": _show_champion_tab,
        "Versions": _show_versions_tab,
        "Honey set": show_honey_set_tab,
    }
    show_lazy_tabs("list", tabs, leaderboard)


def _show_champion_tab(leaderboard: Leaderboard) -> None:
    show_champion_and_challenger(leaderboard)
    show_promotion_history(get_lab().registry_service, get_lab().honey_set_history())


def _show_versions_tab(leaderboard: Leaderboard) -> None:
    if not leaderboard.is_complete:
        leaderboard = load_cached_leaderboard(get_lab(), require_complete=True)
    runs = [run for _, run in sorted(leaderboard.runs_by_version.items(), reverse=True)]
    rows = [
        {
            "Version": run.version,
            "Run": format_run_name(run),
            "Simulated transfer": format_metric(run.metrics, "val_transfer"),
            "Dataset": run.dataset_title,
            "Derived from": ", ".join(f"version {version}" for version in run.source_versions),
            "User": run.user,
            "Started": format_timestamp(run.started),
            "Duration": format_run_duration(run),
            "Note": run.note,
        }
        for run in runs
    ]
    button = st.column_config.ButtonColumn("", type="tertiary", key=_OPEN_BUTTON_KEY, width=56)
    show_table([{"Open": "Open", **row} for row in rows], column_config={"Open": button})
    show_table_download(rows, "versions")
    if click := st.session_state.get(_OPEN_BUTTON_KEY):
        switch_page(PageTitle.RUN_DETAIL, version=runs[click.row].version)
