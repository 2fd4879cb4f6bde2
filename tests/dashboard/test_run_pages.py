"""The pages "Runs", "Run details" and "Registry", in Chromium."""

import csv
import io
import re
import shutil

from playwright.sync_api import expect

from helpers.factories import SMALL_SETTINGS, write_images
from helpers.pages import RunDetailPage, RunsPage
from helpers.servers import run_dashboard
from helpers.websocket_proxy import WebSocketProxy
from pollenlab import Lab

CELL_PAGE_SIZE = 8


def test_leaderboard_comparison_and_run_details(page, dashboard_url, module_lab):
    runs_page = RunsPage(page, dashboard_url).open()
    run_count = len(module_lab.runs())
    runs_page.expect_text(f"{run_count} of {run_count} runs")
    module_lab.ensemble([1, 2], ["hard"])
    runs_page.expect_text(f"{run_count + 1} of {run_count + 1} runs")
    runs_page.select_run("2: frozen")
    runs_page.select_run("1: frozen")
    runs_page.expect_text("Significantly worse")
    runs_page.open_tab("ROC by class")
    expect(runs_page.get_chart_traces("roc")).to_have_count(2)
    page.reload()
    expect(runs_page.get_element("roc", ".legendtext").first).to_contain_text("2: frozen")

    runs_page.click_link("Open 1: frozen")
    run_page = RunDetailPage(page, dashboard_url)
    expect(run_page.get_class_labels()).to_have_count(6)
    metrics = module_lab.run_service.get_run_details(1).run.metrics
    assert f"{metrics['val_transfer']:.1%}" != f"{metrics['test_transfer']:.1%}"
    transfer_score = page.get_by_test_id("stMetric").filter(has_text="Simulated transfer")
    for subset_label, metric in (("Test", "test_transfer"), ("Validation", "val_transfer")):
        run_page.click_element(page.get_by_role("radio", name=subset_label, exact=True))
        expect(transfer_score).to_contain_text(f"{metrics[metric]:.1%}")
        run_page.wait_until_idle()
    last_row = module_lab.predictions(1).select("val", "clean").scores().confusion[-1]
    column_index = max(index for index, count in enumerate(last_row) if count)
    run_page.click_empty_cell()
    assert "cell=" not in page.url
    run_page.click_last_cell()
    expect(page).to_have_url(re.compile(f"cell=5-{column_index}"))
    expect(run_page.get_cell_images()).to_have_count(min(last_row[column_index], CELL_PAGE_SIZE))
    run_page.click_text("Show the regions that affect the prediction")
    run_page.expect_text("Blurring the bright regions")
    run_page.click_link("Back to the comparison")
    expect(runs_page.get_chart_traces("roc")).to_have_count(2)
    runs_page.click_link("Open 1: frozen")
    expect(run_page.get_class_labels()).to_have_count(6)
    run_page.wait_until_idle()
    page.go_back()
    expect(runs_page.get_chart_traces("roc")).to_have_count(2)
    runs_page.wait_until_idle()


def test_selection_survives_poll_with_stale_url(page, dashboard_url):
    proxy = WebSocketProxy(page)
    runs_page = RunsPage(page, dashboard_url).open(**{"only-kind": "backbone"})
    runs_page.select_run("2: frozen")
    runs_page.open_select_box("Runs to compare")
    with proxy.delay_responses():
        page.get_by_role("option", name="1: frozen").click()
        runs_page.close_select_box()
        proxy.wait_for_poll()
    runs_page.expect_text("Significantly worse")
    proxy.wait_for_poll()
    runs_page.wait_until_idle()
    expect(page).to_have_url(re.compile("compare=2&compare=1"))
    runs_page.open_tab("ROC by class")
    expect(runs_page.get_chart_traces("roc")).to_have_count(2)

    runs_page.wait_until_idle()
    with proxy.delay_responses():
        runs_page.click_row_checkbox(0)
        proxy.wait_for_poll()
    expect(runs_page.get_element("roc")).to_have_count(0)
    proxy.wait_for_poll()
    runs_page.wait_until_idle()
    assert page.url.count("compare=") == 1


def test_promotion_rollback_and_honey_set(page, run_page, registry_page, module_lab, tmp_path):
    [ensemble] = module_lab.ensemble([1, 2], ["soft"])
    honey_images = ["simulated oval/1.png", "simulated spiny/1.png"]
    module_lab.dataset_service.add_dataset(write_images(tmp_path / "heather", honey_images))
    run_page.open(version=1).click_link("Compare with the champion")
    registry_page.expect_text("Promoting version 1 needs a reason")
    module_lab.promote(ensemble.version, "concurrent change")
    registry_page.fill_field("Reason for promotion", "weak baseline")
    registry_page.click_button("Promote version 1")
    registry_page.expect_text(f"Someone has just made version {ensemble.version} the champion")
    expect(registry_page.get_heading(f"Champion: version {ensemble.version}")).to_be_visible()
    assert module_lab.champion() == ensemble.version

    registry_page.fill_field("Reason for promotion", "weak baseline")
    page.get_by_label("Your name").last.fill("Analyst")
    registry_page.click_button("Promote version 1")
    expect(registry_page.get_heading("Champion: version 1")).to_be_visible()
    event = module_lab.history()[-1]
    assert event.version == 1
    assert event.reason == "weak baseline"
    assert event.user == "Analyst"
    registry_page.roll_back_champion(ensemble.version)

    registry_page.wait_until_idle()
    page.keyboard.press("Escape")
    registry_page.open_tab("Honey set")
    registry_page.select_option("Dataset of honey grains", "heather")
    registry_page.click_button("Attach as honey set")
    registry_page.expect_text("The honey set is now heather, with 2 grains.")
    score_cells = registry_page.get_element("honey-set", "td").filter(has_text="%")
    expect(score_cells).to_have_count(ensemble.version)
    registry_page.expect_text("The honey set is heather, attached by")
    registry_page.open_tab("Champion")
    expect(registry_page.get_element("history")).to_contain_text("Attached the honey set heather")
    registry_page.wait_until_idle()


def test_markup_and_formulas_stay_text(page, lab, reference, tmp_path):
    taxa = ["**star** ![i](x) :red[r]", "=1+1 <b>bold<b> $x$"]
    note = "=cmd() ![i](x) ../"
    data_directory = tmp_path / "[l](x) *d*"
    for taxon, source in zip(taxa, ("simulated oval", "simulated spiny"), strict=True):
        shutil.copytree(reference / source, data_directory / taxon)
    version = lab.train(data_directory, settings=SMALL_SETTINGS).version
    workspace = lab.workspace.rename(tmp_path / "**a** [l](x) www.example.org :smile:")
    rendered_markup = page.locator("a[href='x'], img[alt='i'], a[href*='example.org'], .katex")
    with run_dashboard(workspace) as (url, _):
        run_page = RunDetailPage(page, url).open(version=version)
        expect(run_page.get_class_labels()).to_have_text(taxa)
        expect(run_page.get_element("grain")).to_contain_text("Labelled **star** ![i](x)")
        expect(rendered_markup).to_have_count(0)
        assert f"'{taxa[1]}" in run_page.download_table("confusion")
        run_page.open_select_box("Cell")
        expect(page.get_by_role("option").filter(has_text=taxa[0]).first).to_be_visible()
        run_page.close_select_box()

        run_page.open_tab("Lineage and settings")
        run_page.wait_until_idle()
        run_page.get_note_field().fill(note)
        run_page.click_button("Save note")
        run_page.expect_text("The note is saved.")
        assert Lab(workspace).run_service.get_run_details(version).run.note == note
        expect(rendered_markup).to_have_count(0)

        runs_page = RunsPage(page, url)
        runs_page.click_navigation_link("Runs")
        runs_page.expect_text("Runs are grouped by")
        expect(runs_page.get_element("leaderboard").get_by_test_id("stDataFrame")).to_have_count(2)
        expect(rendered_markup).to_have_count(0)
        runs_page.search_runs("cmd()")
        runs_page.expect_text("1 of 3 runs")
        [row] = csv.DictReader(io.StringIO(runs_page.download_table("runs")))
        assert row["note"] == f"'{note}"
        assert row["dataset"] == data_directory.name
        # The dataframe's built-in download exports the cell text unchanged.
        note_cells = runs_page.get_element("leaderboard", "td").filter(has_text="=cmd()")
        assert note_cells.first.text_content().startswith("\u2060=")
        footer = page.get_by_test_id("stCaptionContainer").last
        assert workspace.name in footer.inner_text().replace("\u2060", "")
        expect(rendered_markup).to_have_count(0)
