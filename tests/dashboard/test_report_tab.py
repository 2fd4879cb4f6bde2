"""The "Report" tab, from the letterhead to an approved PDF, in Chromium."""

from helpers.records import add_sample, open_repository
from helpers.reports import THYME_COUNTS, encode_logo, read_pdf_pages


def test_manual_count_is_signed_and_approved_as_a_pdf(page, honey_page, module_lab):
    repository = open_repository(module_lab.workspace)
    sample = add_sample(repository, "hive 4")
    repository.add_counts({sample.name: THYME_COUNTS}, "chosen", False)
    page.set_viewport_size({"width": 1366, "height": 700})
    honey_page.open_sample(sample.name, "Report")
    honey_page.click_text("Laboratory's name, address and logo")
    honey_page.fill_field("Laboratory's name", "Εργαστήριο")
    honey_page.upload_files({"name": "logo.png", "mimeType": "image/png", "buffer": encode_logo()})
    honey_page.expect_text("logo.png")
    honey_page.double_click_button("Store for all reports")
    honey_page.expect_text("Reports that are already signed do not change.")
    assert module_lab.laboratory().logo
    honey_page.click_text("Laboratory's name, address and logo")

    honey_page.click_element(honey_page.get_element("count").get_by_text("Manual count"))
    honey_page.expect_text("You are signing the manual count")
    honey_page.select_option("Language of the report", "Greek")
    honey_page.select_option("Declared type", "Greek thyme honey")
    honey_page.fill_field("Date received", "14.3.2027")
    honey_page.fill_field("Analyst's name", "Analyst")
    honey_page.double_click_button("Sign the report")
    honey_page.expect_text("Report 1, signed by Analyst")
    honey_page.fill_field("Approver of this report", "Manager")
    honey_page.double_click_button("Approve report 1")
    honey_page.expect_text("approved by Manager")
    content = honey_page.download_file("Report (pdf)").path().read_bytes()
    _, approved_report = sample.reports()
    assert content == approved_report.files["pdf"]
    first_page = read_pdf_pages(content)[0]
    assert first_page.startswith("Εργαστήριο")
    assert "Το δείγμα πληροί" in first_page
    assert "14 Μαρτίου 2027" in first_page
