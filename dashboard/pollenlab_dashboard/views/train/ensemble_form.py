"""The form that combines registered versions into ensembles."""

from collections import defaultdict

import streamlit as st

from pollenlab.evaluation import MAX_SUBSET_MEMBER_COUNT, VOTING_METHODS
from pollenlab.tracking import ADAPTED_RECIPE, ENSEMBLE_RECIPE
from pollenlab_dashboard.components.query_params import select_pinned_option
from pollenlab_dashboard.leaderboard.loading import load_cached_leaderboard
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.train.job_button import show_job_button

_FIELD_LABELS = {"versions": "Members", "votings": "Voting methods"}


def show_ensemble_form() -> None:
    """Show the form, if some dataset has at least two versions to combine."""
    st.subheader("Combine model versions")
    if not (candidates := _list_candidates()):
        st.info(
            "An ensemble needs two or more versions that were trained on the same data. "
            "Train another model first, for example with another backbone."
        )
        return
    versions_by_title = candidates[
        select_pinned_option("Trained on", list(candidates), "trained-on")
    ]
    member_titles = st.multiselect(
        _FIELD_LABELS["versions"],
        versions_by_title,
        placeholder="Select two or more",
        key="members",
        bind="query-params",
    )
    with st.expander("Advanced settings"):
        votings = st.multiselect(
            _FIELD_LABELS["votings"],
            VOTING_METHODS,
            placeholder=f"soft and hard, or greedy for more than {MAX_SUBSET_MEMBER_COUNT} members",
            key="voting",
            bind="query-params",
        )
        st.caption(
            "Soft voting averages probabilities, and hard voting counts predicted labels. Both are "
            "evaluated on every subset of the members. Weighted and greedy voting fit one weight "
            "per member on the validation grains. All use stored predictions, so they are fast."
        )
    versions = sorted(versions_by_title[title] for title in member_titles)
    arguments = {"versions": versions, "votings": votings}
    show_job_button(
        "Create ensembles",
        get_lab(),
        "ensemble",
        arguments,
        _FIELD_LABELS,
        disabled=len(versions) < 2,
    )


def _list_candidates() -> dict[str, dict[str, int]]:
    """Return version numbers by dataset title and run title, for datasets with two or more."""
    candidates: dict[str, dict[str, int]] = defaultdict(dict)
    for version, run in load_cached_leaderboard(get_lab()).runs_by_version.items():
        if run.recipe not in (ENSEMBLE_RECIPE, ADAPTED_RECIPE):
            candidates[run.dataset_title][run.title] = version
    return {title: versions for title, versions in candidates.items() if len(versions) > 1}
