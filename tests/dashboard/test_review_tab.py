"""The "Review" tab of a sample, and the zoom of its "Fields" tab, in Chromium."""

import pytest
from playwright.sync_api import expect

from helpers.records import add_sample, open_repository

READ_X_RANGE = "document.querySelector('.js-plotly-plot').layout.xaxis.range"


@pytest.fixture(autouse=True)
def laptop_viewport(page):
    page.set_viewport_size({"width": 1366, "height": 700})


def list_answers(sample):
    return {grain.number: grain.answer for grain in sample.grains() if grain.answer}


def test_queue_is_answered_by_keyboard_until_it_is_settled(page, honey_page, module_lab):
    sample = add_sample(open_repository(module_lab.workspace), "queue", 400)
    honey_page.open_sample(sample.name, "Review")
    honey_page.select_option("Declared type", "Greek thyme honey")
    honey_page.expect_text("Testing Greek thyme honey, the declared type: Thymbra is 50.0%")
    honey_page.expect_text("No. 399.")
    expect(honey_page.get_element("suggestions")).to_be_in_viewport(ratio=1)
    honey_page.press_review_key("1", "1 reviewed")
    honey_page.press_review_key("d", "2 reviewed")
    honey_page.press_review_key("z", "1 reviewed")
    assert list_answers(sample) == {399: "Thymbra"}

    honey_page.wait_for_key_guard()
    page.get_by_role("button", name="Thymbra 100%").dblclick(delay=60)
    honey_page.expect_text("2 reviewed")
    next_number = sample.queue()[0].number
    honey_page.expect_text(f"No. {next_number}.")
    sample.review({next_number: "Erica"})
    honey_page.press_review_key("1", f"Grain {next_number} was answered as 'Erica'")
    assert len(list_answers(sample)) == 3

    while not sample.get_review_progress().is_settled:
        sample.save_answers({grain.number: "ok" for grain in sample.queue()[:10]})
    page.reload()
    honey_page.expect_text("Settled: pass. The review can stop.")
    expect(honey_page.get_element("suggestions")).to_have_count(0)
    honey_page.click_button("Review more grains")
    expect(honey_page.get_element("suggestions")).to_be_visible()
    honey_page.select_grain("No. 1")
    honey_page.expect_text("hidden for the audit")
    expect(page.get_by_text("Thymbra 100%")).to_have_count(0)
    expect(honey_page.get_button("Confirm current labels")).to_be_disabled()
    honey_page.open_tab("Fields")
    honey_page.click_first_point()
    expect(page.get_by_test_id("stImageCaption")).to_contain_text("hidden for the audit")


def test_audit_is_blind_and_counts_every_answer(page, honey_page, module_lab):
    sample = add_sample(open_repository(module_lab.workspace), "audit", 60, domain_confidence=0.1)
    sample.review({7: "debris"})
    honey_page.open_sample(sample.name, "Review")
    honey_page.expect_text("Audited: 1 of 50.")
    honey_page.expect_text("No. 1. The bar is 5 pixels.")
    honey_page.expect_text("Its position in the field")
    expect(page.get_by_text("Thymbra")).to_have_count(0)
    honey_page.select_review_mode("Audit")
    expect(page.get_by_role("progressbar")).to_be_visible()
    honey_page.wait_until_idle()
    page.keyboard.press("t")
    page.keyboard.type("Citrus")
    honey_page.press_review_key("Enter", "Audited: 2 of 50.")
    honey_page.press_review_key("1", "Audited: 3 of 50.")
    assert list_answers(sample) == {1: "Citrus", 2: "Citrus", 7: "debris"}


def test_zoom_of_a_field_survives_a_save(page, honey_page, module_lab):
    sample = add_sample(open_repository(module_lab.workspace), "zoom", 60)
    honey_page.open_sample(sample.name, "Fields")
    honey_page.wait_for_chart(page.locator(".js-plotly-plot"))
    page.locator(".js-plotly-plot").hover()
    default_range = page.evaluate(READ_X_RANGE)
    page.locator("[data-title='Zoom in']").click()
    page.wait_for_function(f"{READ_X_RANGE}[0] > {default_range[0]}")
    zoomed_range = page.evaluate(READ_X_RANGE)
    honey_page.click_button("Confirm as checked")
    honey_page.expect_text("1 of 2 fields checked")
    assert page.evaluate(READ_X_RANGE) == pytest.approx(zoomed_range)
