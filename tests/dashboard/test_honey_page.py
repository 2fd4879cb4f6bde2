"""The page "Honey", in Chromium. Only the first test needs a project without samples."""

import shutil

import pytest
from playwright.sync_api import expect

from helpers.records import add_sample, open_repository
from pollenlab.demo.synthetic_fields import write_sample_fields

MARKUP_NAME = "../**a** ![i](x) <b>$b$</b>"


@pytest.fixture
def stored_sample(module_lab, request):
    return add_sample(open_repository(module_lab.workspace), request.node.name.replace("_", " "))


def store_manual_count(lab, name, csv_rows):
    lab.honey_counts(("count.csv", f"taxon,count\n{csv_rows}".encode()), sample=name)
    return lab.sample(name)


def upload_count_sheet(honey_page, path, text):
    path.write_text(text)
    honey_page.open(kind="Manual count").upload_files(path)


def test_uploads_and_corrected_detections(page, honey_page, module_lab, tmp_path):
    write_sample_fields(tmp_path / "fields")
    field_path = min((tmp_path / "fields").iterdir())
    (count_path := tmp_path / "count.csv").write_text("taxon;count\nthyme;150\nErica;350\n")
    honey_page.open().expect_text("No samples yet")
    honey_page.upload_sample("Manual", [count_path], "Manual count")
    expect(honey_page.get_first_verdict()).to_contain_text("pass")
    assert b"thyme,150" in honey_page.download_file("Download CSV").path().read_bytes()

    archive = shutil.make_archive(tmp_path / "slide", "zip", field_path.parent, field_path.name)
    honey_page.click_link("All samples")
    honey_page.upload_sample(MARKUP_NAME, [archive], "Whole fields")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP_NAME)
    honey_page.expect_text("25 pollen grains")
    honey_page.open_tab("Fields")
    honey_page.click_first_point()
    honey_page.type_option("New label", "debris")
    honey_page.click_button("Save new label")
    honey_page.expect_text("24 pollen grains")

    honey_page.click_text("Mark a missed grain")
    honey_page.expect_text("Drag a box")
    honey_page.drag_box()
    honey_page.type_option("Label of the missed grain", MARKUP_NAME)
    honey_page.double_click_button("Add the grain")
    honey_page.expect_text("25 pollen grains")
    page.reload()
    expect(page.get_by_role("tab", name="Fields")).to_have_attribute("aria-selected", "true")
    honey_page.open_tab("Report")
    draft = honey_page.download_file("Draft (html)")
    assert "/" not in draft.suggested_filename
    assert "&lt;b&gt;$b$" in draft.path().read_text()

    honey_page.click_link("All samples")
    expect(honey_page.get_button("Adapt the champion")).to_be_visible()
    expect(page.locator("img[alt='i'], .katex")).to_have_count(0)
    honey_page.submit_sample("manual", [field_path])
    honey_page.expect_text("There is a sample 'Manual' already")
    correction = module_lab.sample(MARKUP_NAME).corrections()[-1]
    assert correction.call == "missed"
    assert correction.answer == MARKUP_NAME


def test_double_click_signs_one_report_with_unsaved_entries(page, honey_page, stored_sample):
    honey_page.open_sample(stored_sample.name, "Report")
    honey_page.fill_field("Producer", "Hive 9")
    honey_page.fill_field("Analyst's name", "Analyst")
    honey_page.fill_field("Your own conclusion", "Polyfloral")
    honey_page.fill_field("Reason for your conclusion", "Final")
    honey_page.double_click_button("Sign the report")
    honey_page.expect_text("Report 1, signed by Analyst")
    honey_page.fill_field("Reason for superseding report 1", "Again")
    honey_page.double_click_button("Sign the report")
    honey_page.expect_text("Report 2, signed by Analyst")
    signatures = [report.signature for report in stored_sample.reports()]
    assert [(s.conclusion_reason, s.reason) for s in signatures] == [("Final", ""), ("", "Again")]
    assert b"Hive 9" in stored_sample.reports()[0].files["html"]
    stored_sample.review({1: "ok"})
    page.reload()
    honey_page.expect_text("The sample has changed since report 2 was signed.")


def test_measurement_that_changes_verdict_needs_confirmation(honey_page, module_lab):
    sample = store_manual_count(module_lab, "measured", "Thymbra,250\nErica,250\n")
    honey_page.open_sample(sample.name, "Report")
    honey_page.fill_field("Conductivity", "0.1")
    honey_page.fill_field("Analyst's name", "Analyst")
    honey_page.double_click_button("Sign the report")
    honey_page.expect_text("I have checked the new verdicts")
    assert sample.reports() == []
    honey_page.click_text("I have checked the new verdicts")
    honey_page.click_button("Sign the report")
    honey_page.expect_text("Report 1 is signed.")
    assert b"0.1 mS/cm" in sample.reports()[0].files["html"]


def test_stale_tab_does_not_overwrite_details(page, honey_page, stored_sample):
    page.set_viewport_size({"width": 1366, "height": 700})
    honey_page.open_sample(stored_sample.name, "Report")
    honey_page.fill_field("Producer", "Second")
    honey_page.fill_field("Origin", "Crete")
    stored_sample.describe({"producer": "First", "harvest": "June"})
    honey_page.click_button("Save")
    honey_page.expect_text("To replace that with 'Second'")
    expect(page.get_by_test_id("stAlertContentError")).to_be_in_viewport()
    expect(page.get_by_label("Producer")).to_have_value("First")
    honey_page.click_button("Save")
    honey_page.expect_text("Saved.")
    expected = {"producer": "First", "harvest": "June", "origin": "Crete"}
    assert stored_sample.assess().details == expected


def test_stale_tab_does_not_overwrite_review(honey_page, stored_sample):
    honey_page.open_sample(stored_sample.name, "Review")
    honey_page.select_grain("No. 1")
    honey_page.type_option("New label", "debris")
    expect(honey_page.get_button("Save new label")).to_be_enabled()
    stored_sample.review({1: "Erica"})
    honey_page.click_button("Save new label")
    honey_page.expect_text("Grain 1 was answered as 'Erica'")
    honey_page.select_grain("No. 2")
    honey_page.double_click_button("Save new label")
    honey_page.expect_text("3 pollen grains")
    assert [grain.answer for grain in stored_sample.grains()] == ["Erica", "debris", None, None]


def test_double_click_withdraws_one_mark(honey_page, stored_sample):
    for x in (100, 200):
        stored_sample.add_grain(min(stored_sample.list_field_names()), (x, 320, 30, 30), "Citrus")
    honey_page.open_sample(stored_sample.name, "Fields")
    honey_page.select_option("Marks in this field", "5: Citrus")
    honey_page.double_click_button("Withdraw the mark")
    honey_page.expect_text("5 pollen grains")
    assert [grain.number for grain in stored_sample.grains()] == [1, 2, 3, 4, 6]


def test_clump_is_split_and_field_is_confirmed(page, honey_page, stored_sample):
    honey_page.open_sample(stored_sample.name, "Fields")
    honey_page.click_first_point()
    honey_page.click_button("Split into grains")
    for part_number, offset_px in ((1, 2), (2, 22)):
        honey_page.expect_text(f"Parts: {part_number - 1}.")
        honey_page.drag_box(offset_px)
        honey_page.type_option(f"Label of part {part_number}", "Citrus")
        honey_page.click_button("Add the part")
    honey_page.click_button("Save the split")
    honey_page.expect_text("5 pollen grains")
    honey_page.double_click_button("Confirm as checked")
    honey_page.expect_text("Missed grains: 1 of 5.")


def test_rejected_count_sheet_is_mapped_and_stored(page, honey_page, module_lab, tmp_path):
    text = "taxon,count,,\nThymbra,90,10,10\nErica,260,250,250\n"
    upload_count_sheet(honey_page, tmp_path / "traverses.csv", text)
    honey_page.expect_text("cell C2 holds '10' under no heading")
    expect(honey_page.get_button("Test the sample")).to_be_disabled()
    honey_page.click_icon_button("counts to add up")
    honey_page.expect_text("Added up as parts of one sample: B1, C1, D1.")
    honey_page.click_text("Map the columns")
    # Scrolling closes an open list, so the expander must reach its final height first.
    page.get_by_role("textbox", name="Rows to ignore").click()
    honey_page.select_option("Columns to ignore", "D")
    honey_page.expect_text("Added up as parts of one sample: B1, C1.")
    honey_page.click_button("Test the sample")
    honey_page.expect_text("610 pollen grains")
    assert module_lab.sample("traverses").assess().grains == 610


def test_double_click_stores_each_sample_once(honey_page, module_lab, tmp_path):
    text = "Taxon,Hive 1,Hive 2\nThymbra,20,200\nErica,380,200\n"
    upload_count_sheet(honey_page, tmp_path / "hives.csv", text)
    honey_page.expect_text("Separate samples: 'Hive 1', 'Hive 2'.")
    honey_page.double_click_button("Test the samples")
    expect(honey_page.get_link("Hive 2")).to_be_visible()
    honey_page.expect_no_error()
    assert [row.name for row in module_lab.samples() if "Hive" in row.name] == ["Hive 2", "Hive 1"]


def test_synonym_is_added_and_removed(honey_page, module_lab):
    store_manual_count(module_lab, "misspelt", "Thymbar,150\nRubus,350\n")
    honey_page.open_sample("misspelt", "Rules and taxa")
    honey_page.expect_text("Did you mean Thymbra?")
    honey_page.select_option("Taxa", "Thymbar")
    honey_page.click_button("Save the status")
    honey_page.expect_text("If it means Thymbra, add it as a synonym")

    honey_page.click_button("Read Thymbar as Thymbra")
    verdict = honey_page.get_first_verdict()
    expect(verdict).to_contain_text("pass † Greek thyme honey")
    expect(verdict).to_contain_text("Not assessed: Conductivity")

    honey_page.select_option("Entries to remove", "Thymbar")
    honey_page.click_button("Remove the entries")
    expect(verdict).to_contain_text("inconclusive")


def test_rule_set_is_stored_and_invalid_rules_leave_reports_readable(page, honey_page, module_lab):
    sample = store_manual_count(module_lab, "acacia", "Robinia,200\nRubus,150\nSalix,150\n")
    honey_page.open_sample(sample.name, "Rules and taxa")
    honey_page.select_option("Rule sets", "poland")
    honey_page.click_button("Apply these rules")
    expect(honey_page.get_first_verdict()).to_contain_text("pass † Polish robinia honey")
    assert sample.assess().rule_sets == ["standard", "poland"]

    sample.sign("Analyst")
    (rules_directory := module_lab.workspace / "rules").mkdir(exist_ok=True)
    rule = '[rules.sidr]\ntaxon = "Ziziphus"\nat_least = 20\nsource = "A contract"'
    (rules_directory / "rules.toml").write_text(rule)
    page.reload()
    honey_page.expect_text("is not a known taxon")
    assert b"Polish robinia honey" in honey_page.download_file("Report (html)").path().read_bytes()
    honey_page.type_option("Taxa", "Ziziphus")
    page.keyboard.press("Escape")
    honey_page.click_button("Save the status")
    honey_page.expect_text("500 pollen grains")
