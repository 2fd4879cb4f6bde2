"""Browser actions for the speed benchmark. Each takes the Playwright page as its last argument."""

import interfaces  # noqa: F401  # isort: skip  # It puts the tests' helpers on the path.

from dashboard import ERROR_SELECTOR, wait_until_idle
from helpers.pages import DashboardPage


def wrap_page(page, page_class=DashboardPage):
    """Return a page object for `page`, which already shows the dashboard."""
    return page_class(page, "/".join(page.url.split("/")[:3]))


def load_page(page_class, page, **query):
    """Open a page with `query`, wait until it is rendered, and return its page object."""
    page_object = wrap_page(page, page_class).open(**query)
    wait_until_idle(page)
    return page_object


def wait_for_text(expected_text, page):
    """Wait until the page shows `expected_text`. Raise `RuntimeError` if it shows an error."""
    expected = page.get_by_test_id("stApp").get_by_text(expected_text)
    expected.or_(page.locator(ERROR_SELECTOR)).first.wait_for()
    if not expected.count():
        raise RuntimeError(page.locator(ERROR_SELECTOR).first.inner_text())
    wrap_page(page).wait_until_idle()


def click_and_wait(name, expected_text, page, role="button"):
    """Click the control `name`, and wait until the page shows `expected_text`."""
    page.get_by_role(role, name=name).first.click()
    wait_for_text(expected_text, page)


def download_file(name, page):
    """Click the button `name`, and wait until its file is downloaded."""
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    download.value.path()
