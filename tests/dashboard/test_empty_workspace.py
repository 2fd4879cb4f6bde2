"""Every page of a dashboard whose workspace does not exist yet."""

from playwright.sync_api import expect

from helpers.pages import DashboardPage
from helpers.servers import run_dashboard

RUN_PAGE_NOTICES = {
    "Runs": "No runs yet",
    "Registry": "No versions yet",
    "Run details": "No runs yet",
}
TRAIN_TAB_NOTICES = {
    "Train": "There is nothing to train on yet",
    "Ensemble": "An ensemble needs two or more versions",
    "Adapt": "There is no version to adapt yet",
    "Detector": "Train the grain detector on your fields",
    "Search results": "No searches yet",
}


def test_empty_pages_name_next_step_and_create_no_workspace(page, tmp_path):
    with run_dashboard(tmp_path / "mlruns") as (url, process):
        dashboard = DashboardPage(page, url).open()
        for title, notice in RUN_PAGE_NOTICES.items():
            dashboard.click_navigation_link(title)
            expect(dashboard.get_heading(title)).to_be_visible()
            dashboard.expect_text(notice)
            expect(dashboard.get_link("Add a dataset")).to_be_visible()
        dashboard.click_link("Build a library")
        expect(dashboard.get_button("Build and train")).to_be_visible()
        dashboard.click_navigation_link("Train and search")
        for tab, notice in TRAIN_TAB_NOTICES.items():
            dashboard.open_tab(tab)
            dashboard.expect_text(notice)
        dashboard.click_navigation_link("Data")
        dashboard.expect_text("No datasets yet")
        dashboard.click_text("Directory on the server")
        dashboard.fill_field("Path of a directory or table", "**missing**")
        dashboard.click_button("Add dataset")
        dashboard.expect_text("**missing** does not exist")
        assert {connection.laddr.ip for connection in process.net_connections()} == {"127.0.0.1"}
    assert not (tmp_path / "mlruns").exists()
