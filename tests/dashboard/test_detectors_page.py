"""The "Detectors" page."""

from helpers.pages import DashboardPage
from helpers.servers import run_dashboard


def test_detector_is_promoted_and_rolled_back(page, detector_lab):
    with run_dashboard(detector_lab.workspace) as (url, _):
        dashboard = DashboardPage(page, url)
        dashboard.path = "detectors"
        dashboard.open().fill_field("Reason for promotion", "a test")
        dashboard.click_button("Promote version 1")
        dashboard.expect_text("Champion: version 1")
        dashboard.click_text("Roll back")
        dashboard.click_button("Roll back to the built-in detector")
        dashboard.expect_text("Champion: built-in")
        dashboard.expect_no_error()
    assert [event.version for event in detector_lab.detector_history()] == [1, 0]
