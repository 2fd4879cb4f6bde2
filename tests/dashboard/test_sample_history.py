"""Taking changes back, renaming and archiving, in Chromium."""

import re

from playwright.sync_api import expect

from helpers.records import add_empty_fields, add_sample, encode_noise, open_repository


def test_changes_are_taken_back_and_sample_is_renamed(page, honey_page, module_lab):
    sample = add_sample(open_repository(module_lab.workspace), "two counts")
    add_empty_fields(sample, 1)
    module_lab.honey_counts(("c.csv", b"taxon,count\nThymbra,300\nErica,400"), sample=sample.name)
    honey_page.open_sample(sample.name, "Spectrum")
    honey_page.expect_text("700 grains · pass: Greek thyme honey")
    honey_page.click_text("Manual count")
    honey_page.expect_text("700 pollen grains")

    honey_page.open_tab("Fields")
    honey_page.select_option("Field", "2: 0.jpg")
    honey_page.click_text("Mark a missed grain")
    honey_page.expect_text("Drag a box")
    honey_page.drag_box()
    honey_page.type_option("Label of the missed grain", "Eucalyptsu")
    honey_page.expect_text("Did you mean")
    page.get_by_test_id("stRadio").get_by_text("Eucalyptus").click()
    honey_page.click_button("Add the grain")
    honey_page.expect_text("5 pollen grains")
    assert sample.grains()[-1].label == "Eucalyptus"
    honey_page.click_icon_button("Withdraw this field")
    honey_page.double_click_button("Withdraw field 2")
    honey_page.expect_text("4 pollen grains")

    honey_page.open_tab("History")
    honey_page.take_back_change(sample.list_changes()[-1].number)
    honey_page.expect_text("5 grains")
    honey_page.fill_field("New name of the sample", "Hive *7*")
    honey_page.double_click_button("Rename")
    expect(page.get_by_role("heading", level=1)).to_have_text("Hive *7*")
    honey_page.double_click_button("Archive the sample")
    honey_page.expect_text("This sample is archived")
    honey_page.click_link("All samples")
    honey_page.click_text("Show archived samples")
    honey_page.expect_text("4 grains and manual count")
    honey_page.click_link("Hive *7*")
    honey_page.click_button("Restore the sample")
    expect(page.get_by_text("This sample is archived")).to_have_count(0)
    kinds = [change.kind for change in sample.list_changes()[-6:]]
    assert kinds == ["mark", "withdrawal", "undo", "rename", "archive", "archive"]

    honey_page.open_tab("Rules and taxa")
    honey_page.select_option("Current name", "Erica")
    honey_page.fill_field("New name", "Reiki")
    honey_page.double_click_button("Rename the taxon")
    honey_page.expect_text("Erica is now shown as Reiki")
    honey_page.expect_no_error()


def test_excluded_grain_returns_to_its_dataset_even_if_run_is_interrupted(
    page, data_page, module_lab
):
    files = [(f"{size}.png", encode_noise(size, "PNG")) for size in (40, 50)]
    record = module_lab.upload_dataset("corrected", files, "Erica")
    module_lab.dataset_service.exclude_files(record.name, [next(record.path.rglob("40.png"))])
    data_page.open(dataset=record.name, view="Corrections")
    data_page.double_click_button("Take back")
    data_page.expect_text("Taken back by")
    assert module_lab.inspect(record.path).n == 2

    module_lab.dataset_service.exclude_files(record.name, [next(record.path.rglob("50.png"))])
    data_page.open(dataset=record.name, view="Corrections")
    with module_lab.context.get_catalog().get_lock("uploads"):  # Blocks the write.
        data_page.click_element(data_page.get_button("Take back").first)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "running")
        page.get_by_role("tab", name="Gallery").click()
        expect(page).to_have_url(re.compile("view=Gallery"))
    data_page.expect_text("Correction 2 is taken back.")
    assert module_lab.inspect(record.path).n == 2
