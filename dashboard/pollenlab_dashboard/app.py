"""The script that Streamlit executes on every rerun."""

import streamlit as st

from pollenlab.system import get_authenticated_user, read_roles
from pollenlab_dashboard.assets import read_asset
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import show_errors, show_queued_messages
from pollenlab_dashboard.navigation import (
    FIRST_PAGE_FUNCTION,
    PageTitle,
    create_page,
    register_pages,
)
from pollenlab_dashboard.session import get_lab

st.set_page_config(page_title="pollenlab", layout="wide")
st.html(f"<style>{read_asset('app.css')}</style>")
pages = [
    create_page(PageTitle.RUNS, "runs", FIRST_PAGE_FUNCTION, default=True),
    create_page(PageTitle.RUN_DETAIL, "run", "run_detail.page:show_run_detail_page"),
    create_page(PageTitle.DATA, "data", "data.page:show_data_page"),
    create_page(PageTitle.TRAIN, "train", "train.page:show_train_page"),
    create_page(PageTitle.REGISTRY, "registry", "registry.page:show_registry_page"),
    create_page(PageTitle.DETECTORS, "detectors", "detector.page:show_detectors_page"),
    create_page(PageTitle.HONEY, "honey", "honey.page:show_honey_page"),
    create_page(PageTitle.SEASON, "season", "honey.season:show_season_page"),
]
register_pages(pages)
with show_errors():
    user = get_authenticated_user()
    current_page = st.navigation(pages, position="top")
    for name in ("repeated_clicks", "messages", "history"):
        st.components.v2.component(name, js=read_asset(f"{name}.js"))(key=f"app-script-{name}")
    with show_queued_messages():
        current_page.run()
    lab = get_lab()
    footer_suffix = f" in {lab.workspace}"
    if user:
        footer_suffix = f". Signed in as {user}. Roles: {', '.join(sorted(read_roles(user)))}"
    st.caption(escape_markdown(f"Project {lab.project}{footer_suffix}"))
