"""The buttons of "Registry" and "Run details", under a double click or a concurrent change."""

from playwright.sync_api import expect

from helpers.factories import write_images


def test_stale_rollback_is_rejected_and_double_click_rolls_back_once(registry_page, module_lab):
    [ensemble] = module_lab.ensemble([1, 2], ["soft"])
    module_lab.promote(ensemble.version, "trial")
    registry_page.open().expect_text("Promotion history")
    registry_page.open_rollback_form()
    stale_button = registry_page.get_button("Roll back to version 2")
    expect(stale_button).to_be_visible()
    module_lab.promote(1, "concurrent change")
    module_lab.promote(ensemble.version, "concurrent change")
    stale_button.click()
    registry_page.expect_text("would now restore version 1, not version 2")
    assert module_lab.champion() == ensemble.version

    event_count = len(module_lab.history())
    registry_page.double_click_button("Roll back to version 1")
    expect(registry_page.get_heading("Champion: version 1")).to_be_visible()
    registry_page.expect_no_error()
    assert [event.version for event in module_lab.history()[event_count:]] == [1]


def test_stale_detach_keeps_newer_honey_set(registry_page, module_lab, tmp_path):
    module_lab.honey_set(write_images(tmp_path / "first", ["simulated oval/1.png"]))
    detach_button = registry_page.open(list="Honey set").get_button("Detach the honey set")
    expect(detach_button).to_be_visible()
    registry_page.wait_until_idle()
    expected = module_lab.honey_set(write_images(tmp_path / "second", ["simulated spiny/1.png"]))
    detach_button.click()
    registry_page.expect_message_beside("someone has just changed the honey set", detach_button)
    assert module_lab.honey_set() == expected
    registry_page.click_element(detach_button)
    registry_page.expect_text("The honey set is detached.")
    assert module_lab.honey_set() is None


def test_concurrently_saved_note_is_replaced_only_on_request(run_page, module_lab):
    run_service = module_lab.run_service
    run_page.open(version=1, part="Lineage and settings").wait_until_idle()
    run_page.get_note_field().fill("browser note")
    run_service.set_run_note(1, "concurrent note")
    run_page.double_click_button("Save note")
    run_page.expect_text("has changed since you opened it: concurrent note")
    assert run_service.get_run_details(1).run.note == "concurrent note"
    expect(run_page.get_note_field()).to_have_value("browser note")
    run_page.click_button("Replace the saved note")
    run_page.expect_text("The note is saved.")
    assert run_service.get_run_details(1).run.note == "browser note"
