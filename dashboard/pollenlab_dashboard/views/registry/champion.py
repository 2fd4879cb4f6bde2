"""The champion beside a challenger, with the promotion and rollback forms."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.registry import PromotionCheck
from pollenlab.tracking import RunDetails
from pollenlab_dashboard.components.comparison import show_comparison
from pollenlab_dashboard.components.promotion import show_promotion_form, show_rollback_form
from pollenlab_dashboard.components.query_params import select_by_id
from pollenlab_dashboard.components.run_metadata import describe_run_flags, show_lineage
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_metric
from pollenlab_dashboard.leaderboard.filters import Leaderboard
from pollenlab_dashboard.leaderboard.loading import load_run
from pollenlab_dashboard.messages import show_error_as_warning
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.score_help import get_score_help
from pollenlab_dashboard.session import get_lab

_METRIC_LABELS = {
    "honey_accuracy": "Honey set",
    "val_transfer": "Simulated transfer",
    "val_accuracy": "Accuracy",
}


def show_champion_and_challenger(leaderboard: Leaderboard) -> None:
    """Show both versions, their comparison, and the forms that change the champion."""
    left, right = st.columns(2, border=True)
    check = None
    with right, _show_errors_as_warnings():
        st.subheader("Challenger", anchor=False, help="The form below makes it the champion.")
        check = _show_challenger(leaderboard)
    with left:
        _show_champion(check.champion if check else leaderboard.champion_version)
    if not check:
        return
    if check.comparison:
        st.subheader(f"Version {check.version} versus the champion", anchor=False)
        show_comparison(check.comparison, check.changes, "challenger")
    if check.objection:
        message = f"Promoting version {check.version} needs a reason: {check.objection}."
        st.warning(escape_markdown(message))
    # Without a champion, its column has room for the form within a laptop's viewport.
    with st.container() if check.champion else left:
        show_promotion_form(get_lab().registry_service, check.version, check.champion)


@contextmanager
def _show_errors_as_warnings() -> Iterator[None]:
    """Contain the error of a damaged version, so that the rollback form is still shown."""
    try:
        yield
    except PollenlabError as error:
        show_error_as_warning(error)


def _show_champion(version: int | None) -> None:
    if version is None:
        st.subheader("No champion yet", anchor=False)
        st.info("The champion is the model version that tests honey samples. Promote one below.")
        return
    st.subheader(f"Champion: version {version}", anchor=False)
    with _show_errors_as_warnings():
        details = load_run(get_lab(), version)
        st.markdown(f"**{escape_markdown(details.run.name)}** tests every new honey sample.")
        show_page_link(PageTitle.HONEY, "Test a honey →")
        _show_version_summary(details)
    show_rollback_form(get_lab().registry_service, version)


def _show_challenger(leaderboard: Leaderboard) -> PromotionCheck | None:
    lab = get_lab()
    runs = leaderboard.runs_by_version.values()
    titles = {run.reference: run.title for run in runs if not run.champion}
    # The URL may name a version that the leaderboard has not loaded yet.
    requested = st.query_params.get("version")
    if requested and requested not in titles and requested != str(leaderboard.champion_version):
        with _show_errors_as_warnings():
            run = load_run(lab, requested).run
            if run.version and not run.champion:
                titles[run.reference] = run.title
    if not titles:
        st.info("The champion is the only version. Train another model to compare it with.")
        show_page_link(PageTitle.TRAIN, "Train a model")
        return None
    version = int(select_by_id("Version, best first", "version", titles))
    with st.spinner("Comparing"):
        check = lab.challenge(version)
    _show_version_summary(load_run(lab, version))
    return check


def _show_version_summary(details: RunDetails) -> None:
    run = details.run
    with st.container(gap=None):
        for name, label in _METRIC_LABELS.items():
            if score := format_metric(run.metrics, name):
                st.markdown(f"**{label}** {score}", help=get_score_help(label))
    show_lineage(details)
    if notes := " ".join(filter(None, [describe_run_flags(run), run.note])):
        st.caption(escape_markdown(notes))
    show_page_link(PageTitle.RUN_DETAIL, f"Open version {run.version}", version=run.version)
