"""The tabs "Grains per 10 g" and "Compare", and the page "Season", in Chromium."""

from playwright.sync_api import expect

from helpers.records import add_sample, open_repository


def test_quantify_compare_and_export(page, honey_page, module_lab):
    page.set_viewport_size({"width": 1366, "height": 700})
    repository = open_repository(module_lab.workspace)
    counts = {f"Hive {n}": {"Thymbra": 200 + 5 * n, "Erica": 300} for n in range(10)}
    counts["Jar"] = {"Thymbra": 150, "Erica": 250, "Tilia": 100}
    for name in ("Hive 1", "Hive 2"):
        add_sample(repository, name.lower(), 20)
    for sample in repository.add_counts(counts, "chosen", False):
        sample.describe({"origin": "**Crete**"})

    honey_page.open_sample("Jar", "Grains per 10 g")
    page.get_by_role("textbox", name="Whole filter or smear").fill("400")
    page.get_by_role("textbox", name="Area counted").fill("2000")
    honey_page.click_button("Compute and save")
    honey_page.expect_text("counted_area is 2000")
    page.get_by_role("textbox", name="Area counted").fill("2,05")
    change_count = len(module_lab.sample("Jar").list_changes())
    honey_page.double_click_button("Compute and save")
    honey_page.expect_text("the interval spans classes II to III")
    honey_page.expect_no_error()
    assert len(module_lab.sample("Jar").list_changes()) == change_count + 1

    honey_page.open_tab("Compare")
    honey_page.expect_text("'**Crete**': Thymbra, Tilia.")

    honey_page.click_navigation_link("Season")
    honey_page.expect_text("With a manual and a model count: 2.")
    with page.expect_download() as download:
        page.get_by_role("button", name="season.csv").click()
    assert download.value.path().read_text().count("\n") == 14
    page.get_by_role("textbox", name="Until").fill("2001")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No sample was analysed")).to_be_visible()
