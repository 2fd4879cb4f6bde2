"""Page objects that drive the dashboard through Playwright.

Each action first waits until the page is idle, because a script run may replace any element.
"""

import math
from itertools import product
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError, expect

from helpers.factories import SMALL_SETTINGS
from helpers.script_runs import get_run_tracker
from helpers.servers import wait_until
from pollenlab_dashboard.components.click_guard import DOUBLE_CLICK_SECONDS

SMALL_SETTINGS_QUERY = {f"frozen.{name}": value for name, value in SMALL_SETTINGS.items()}

_UPLOADER_LABELS = {
    "Whole fields": "Whole fields, focal stacks or slide scans",
    "Crops of single grains": "One grain per image",
    "Manual count": "A count sheet",
}
_TABLE_ROW_PIXELS = 35
_RUN_TIMEOUT_SECONDS = 120
_IS_ADJACENT = """elements => {
    const [first, second] = elements.map(element => element.getBoundingClientRect());
    const gap = Math.max(first.top - second.bottom, second.top - first.bottom);
    return 0 <= gap && gap <= 16 && first.left < second.right && second.left < first.right;
}"""
# Streamlit sends a widget's value in a task of its own, and draws a reply in the next frame.
_IS_RENDERED = """async () => {
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    return globalThis.isIgnoringRepeatedClicks
        && !!document.querySelector("[data-test-script-state=notRunning]")
        && !document.querySelector("[data-testid=stSkeleton]");
}"""
# Plotly draws a chart several times, and Streamlit subscribes to its events only after that.
_IS_CHART_READY = """element => {
    const chart = element.closest(".js-plotly-plot");
    return !!chart?._ev?.listenerCount("plotly_selected") && !!chart.layout.clickmode;
}"""


def _get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class DashboardPage:
    """The actions that all pages share. `page` is the Playwright page."""

    path = ""

    def __init__(self, page, base_url):
        self.page, self.base_url = page, base_url
        self._run_tracker = get_run_tracker(page)

    def open(self, **query):
        self.page.goto(f"{self.base_url}/{self.path}?{urlencode(query)}")
        return self

    def wait_until_idle(self):
        """Wait until every script run that the page has requested has ended and is drawn."""

        def is_idle():
            was_idle = self._run_tracker.is_idle
            if not was_idle:
                self.page.wait_for_timeout(50)  # Playwright dispatches events only during a call.
            return was_idle and self.page.evaluate(_IS_RENDERED) and self._run_tracker.is_idle

        wait_until(is_idle, _RUN_TIMEOUT_SECONDS, poll_seconds=0)

    def expect_text(self, text, timeout_seconds=30):
        """Wait for `text`, and then for the end of the script run that shows it."""
        self.wait_until_idle()  # `expect` soon polls only once a second.
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=1000 * timeout_seconds)
        self.wait_until_idle()

    def expect_no_error(self):
        self.wait_until_idle()
        expect(self.page.get_by_test_id("stAlertContentError")).to_have_count(0)

    def expect_message_beside(self, text, control):
        """Wait until the queued message `text` is in the viewport, next to locator `control`."""
        messages = self.page.locator("[class*=st-key-messages-]").filter(has_text=text)
        expect(messages).to_be_in_viewport(ratio=1)
        self.page.wait_for_function(
            _IS_ADJACENT, arg=[messages.element_handle(), control.element_handle()]
        )

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def get_link(self, name):
        return self.page.get_by_role("link", name=name)

    def get_heading(self, name):
        return self.page.get_by_role("heading", name=name)

    def get_select_box(self, label):
        return self.page.get_by_role("combobox", name=label)

    def get_element(self, key, selector=""):
        """Return the Streamlit element with `key`, or its descendants that match `selector`."""
        return self.page.locator(f".st-key-{key} {selector}")

    def get_chart_points(self, key):
        return self.get_element(key, ".scatterlayer .point")

    def get_chart_traces(self, key):
        return self.get_element(key, ".scatterlayer .trace")

    def click_element(self, locator):
        self.wait_until_idle()
        locator.click()

    def open_tab(self, name):
        self.click_element(self.page.get_by_role("tab", name=name, exact=True))

    def click_navigation_link(self, title):
        self.click_element(self.page.get_by_role("link", name=title, exact=True))

    def click_link(self, name):
        self.click_element(self.get_link(name))

    def click_text(self, text):
        self.click_element(self.page.get_by_text(text).first)

    def click_button(self, name):
        self.click_element(self.get_button(name))

    def click_icon_button(self, name):
        """Click a button whose accessible name includes that of an icon, such as a popover's."""
        self.click_element(self.page.get_by_role("button", name=name).first)

    def double_click_button(self, name):
        """Click twice, slowly enough that Streamlit would send each click as a separate rerun."""
        self.wait_until_idle()
        self.get_button(name).dblclick(delay=60)

    def click_button_repeatedly(self, name):
        """Click twice in a row, and once more at the same coordinates after the page has changed.

        The browser counts each as a single click, so the server gets all. The second tests a
        repeated event. The last tests the control that has moved to the button's position.
        """
        button = self.page.get_by_role("button", name=name)
        self.wait_until_idle()
        button.click(trial=True)
        center = _get_center(button)
        self.page.mouse.click(*center)
        self.page.mouse.click(*center, delay=30)
        self.wait_until_idle()
        self.page.mouse.click(*center)
        self.wait_until_idle()

    def wait_for_chart(self, element):
        """Wait until the chart that contains locator `element` reports selections."""
        self.wait_until_idle()
        wait_until(lambda: element.evaluate(_IS_CHART_READY))

    def click_first_point(self):
        """Click the first point of the page's only chart, through Plotly's event layer."""
        point = self.page.locator(".scatterlayer .point").first
        self.wait_for_chart(point)
        point.click(force=True)

    def fill_field(self, label, text):
        self.wait_until_idle()
        self.page.get_by_label(label).first.fill(text)

    def upload_files(self, files):
        self.wait_until_idle()
        self.page.locator("input[type=file]").set_input_files(files)
        expect(self.page.get_by_test_id("stFileChip").first).to_be_visible()
        expect(self.page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)

    def open_select_box(self, label):
        self.wait_until_idle()
        # An open list closes when the page scrolls, so the scrolling must finish first.
        self.get_select_box(label).hover()
        self.get_select_box(label).click()

    def close_select_box(self):
        """Remove the focus. Escape on a list that has already closed may clear its selection."""
        self.page.evaluate("document.activeElement.blur()")

    def select_option(self, label, option, attempt_count=8):
        """Select `option`, and retry if a late rerun or an animation has closed the list."""
        for attempt in range(1, attempt_count + 1):
            self.open_select_box(label)
            try:
                self.page.get_by_role("option", name=option).first.click(timeout=4_000)
            except PlaywrightTimeoutError:
                if attempt == attempt_count:
                    raise
            else:
                return
            finally:
                self.close_select_box()

    def type_option(self, label, text):
        self.wait_until_idle()
        self.get_select_box(label).fill(text)
        self.page.keyboard.press("Enter")

    def download_file(self, button_name):
        with self.page.expect_download() as download:
            self.click_button(button_name)
        return download.value

    def download_table(self, file_stem):
        self.wait_until_idle()
        with self.page.expect_download() as download:
            self.get_element(f"save-{file_stem}-csv", "button:visible").click()
        return download.value.path().read_text()


class RunsPage(DashboardPage):
    def select_run(self, title):
        self.select_option("Runs to compare", title)
        expect(self.get_link(f"Open {title}")).to_be_visible()

    def click_row_checkbox(self, row_index):
        """Click in the first table, which is drawn on a canvas, below its header row."""
        position = {"x": _TABLE_ROW_PIXELS / 2, "y": _TABLE_ROW_PIXELS * (row_index + 1.5)}
        self.get_element("leaderboard", ".dvn-scroller").first.click(position=position)

    def search_runs(self, query):
        self.wait_until_idle()
        self.page.get_by_role("textbox", name="Search").fill(query)
        self.page.keyboard.press("Enter")


class RunDetailPage(DashboardPage):
    path = "run"

    def get_class_labels(self):
        return self.get_element("confusion", ".ytick text")

    def get_cell_images(self):
        return self.get_element("grains-in-cell", "img")

    def get_note_field(self):
        return self.page.get_by_role("textbox", name="Note")

    def click_empty_cell(self):
        """Click an empty cell of the confusion matrix, close to the edge of a non-empty one."""
        self.wait_for_chart(self.get_chart_points("confusion").first)
        self.get_chart_points("confusion").first.scroll_into_view_if_needed()
        empty_boxes, filled_boxes = (
            [point.bounding_box() for point in trace.locator(".point").all()]
            for trace in self.get_chart_traces("confusion").all()
        )
        empty_box, filled_box = min(
            product(empty_boxes, filled_boxes),
            key=lambda boxes: math.dist(*((box["x"], box["y"]) for box in boxes)),
        )
        self.page.mouse.click(
            *(
                0.7 * empty_box[axis] + 0.3 * filled_box[axis] + empty_box["width"] / 2
                for axis in "xy"
            )
        )
        self.wait_until_idle()

    def click_last_cell(self):
        """Click inside the last non-empty cell of the confusion matrix, beside its number."""
        point = self.get_chart_points("confusion").last
        self.wait_for_chart(point)
        point.scroll_into_view_if_needed()
        box = point.bounding_box()
        self.page.mouse.click(box["x"] - 15, box["y"])


class DataPage(DashboardPage):
    path = "data"

    def get_image_captions(self):
        return self.page.get_by_test_id("stImageCaption")

    def fill_upload_dialog(self, files, name, taxon=""):
        self.click_icon_button("Add data")
        self.upload_files(files)
        dialog = self.page.get_by_role("dialog")
        dialog.get_by_label("Dataset name").fill(name)
        dialog.get_by_label("Taxon").fill(taxon)


class TrainPage(DashboardPage):
    path = "train"

    def get_job_card(self, job_id):
        """When a job ends, its new card contains the old one until the script run ends."""
        return self.get_element(f"job-{job_id}").first

    def train_small_model(self):
        self.open(**SMALL_SETTINGS_QUERY)
        self.click_icon_button("Start training")


class RegistryPage(DashboardPage):
    path = "registry"

    def promote_version(self, version):
        self.fill_field("Reason for promotion", "trial")
        self.click_button(f"Promote version {version}")
        self.expect_text(f"Version {version} is now the champion.")

    def open_rollback_form(self):
        self.click_icon_button("Roll back")

    def roll_back_champion(self, target_version):
        self.open_rollback_form()
        self.click_button(f"Roll back to version {target_version}")
        self.expect_text(f"Version {target_version} is the champion again.")


class HoneyPage(DashboardPage):
    path = "honey"

    def get_first_verdict(self):
        return self.get_element("verdict-0")

    def open_sample(self, name, tab):
        self.open(sample=name, tab=tab)
        self.expect_text("pollen grains")

    def upload_sample(self, name, files, kind="Crops of single grains"):
        self.click_element(self.page.get_by_test_id("stRadio").get_by_text(kind))
        self.expect_text(_UPLOADER_LABELS[kind])
        self.submit_sample(name, files)
        self.expect_text("pollen grains", 120)

    def submit_sample(self, name, files):
        self.upload_files(files)
        self.wait_until_idle()
        # A count sheet adds a select box whose label also contains these words.
        self.page.get_by_role("textbox", name="Sample name").fill(name)
        self.click_button("Test the sample")

    def drag_box(self, offset_px=20):
        page = self.page
        crosshair = page.locator(".nsewdrag.cursor-crosshair, .cursor-crosshair .nsewdrag")
        self.wait_for_chart(crosshair)
        plot_area = page.locator(".nsewdrag").bounding_box()
        page.mouse.move(plot_area["x"] + offset_px, plot_area["y"] + 2)
        page.mouse.down()
        page.mouse.move(plot_area["x"] + offset_px + 25, plot_area["y"] + 45, steps=4)
        page.mouse.up()

    def take_back_change(self, number):
        self.click_element(self.get_element(f"change-{number}").get_by_role("button"))
        self.double_click_button(f"Take back change {number}")
        self.expect_text(f"Change {number} is taken back.")

    def select_review_mode(self, name):
        self.click_element(self.get_element("mode").get_by_text(name, exact=True))

    def wait_for_key_guard(self):
        """Wait until an answer no longer counts as a repeat of the previous one."""
        self.wait_until_idle()
        self.page.wait_for_timeout(1000 * DOUBLE_CLICK_SECONDS)

    def press_review_key(self, key, expected_text):
        self.wait_for_key_guard()
        self.page.keyboard.press(key)
        self.expect_text(expected_text)

    def select_grain(self, label="No. "):
        self.select_review_mode("Browse")
        expect(self.get_button("Confirm current labels")).to_be_visible()
        self.click_text(label)

    def relabel_first_grain(self, taxon):
        self.open_tab("Review")
        self.select_grain()
        self.type_option("New label", taxon)
        self.click_button("Save new label")
        self.expect_text("1 reviewed")

    def sign_report(self, signer=None):
        self.open_tab("Report")
        if signer:
            self.fill_field("Analyst's name", signer)
        self.click_button("Sign the report")
        self.expect_text("Report 1 is signed.")
