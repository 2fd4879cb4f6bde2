"""The whole workflow in a browser, from real images to a signed report."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from helpers.pages import DataPage, HoneyPage, RegistryPage, RunDetailPage, RunsPage, TrainPage
from helpers.servers import run_dashboard

CLASS_COUNT = 4


@pytest.mark.timeout(600)
def test_browser_workflow_from_upload_to_signed_report(page, real_taxa, empty_lab, tmp_path):
    train_directory, holdout_directory = real_taxa
    taxa = sorted(path.name for path in train_directory.iterdir())[:CLASS_COUNT]
    for taxon, label in zip(taxa, ("Thymbra", *taxa[1:]), strict=True):
        shutil.copytree(train_directory / taxon, tmp_path / "grains" / label)
    archive = shutil.make_archive(tmp_path / "grains", "zip", tmp_path / "grains")
    crops = [path for taxon in taxa for path in (holdout_directory / taxon).iterdir()]
    with run_dashboard(empty_lab.workspace) as (url, _):
        data_page = DataPage(page, url).open()
        data_page.upload_files(archive)
        data_page.fill_field("Dataset name", "Reference")
        data_page.click_button("Add dataset")
        data_page.expect_text("Added to the project: Reference.")

        train_page = TrainPage(page, url)
        train_page.train_small_model()
        train_page.expect_text("Version 1 is ready", 240)
        train_page.open_tab("Search")
        train_page.fill_field("Trials", "2")
        train_page.click_icon_button("Start search")
        train_page.expect_text("is the best", 240)

        runs_page = RunsPage(page, url)
        runs_page.click_navigation_link("Runs")
        runs_page.select_run("1: frozen")
        runs_page.select_run("2: frozen")
        runs_page.open_tab("ROC by class")
        expect(runs_page.get_chart_traces("roc")).to_have_count(2)

        runs_page.click_link("Open 1: frozen")
        run_page = RunDetailPage(page, url)
        expect(run_page.get_class_labels()).to_have_count(CLASS_COUNT)
        run_page.click_last_cell()
        expect(page).to_have_url(re.compile(f"cell={CLASS_COUNT - 1}-"))
        expect(run_page.get_cell_images().first).to_be_visible()

        run_page.click_link("Promote it")
        registry_page = RegistryPage(page, url)
        registry_page.promote_version(1)
        registry_page.open(version=2).promote_version(2)

        honey_page = HoneyPage(page, url)
        honey_page.click_navigation_link("Honey")
        honey_page.upload_sample("Hive 7", crops)
        sample = empty_lab.sample("Hive 7")
        predicted_share = sample.assess().verdict("greek-thyme").share
        expect(honey_page.get_first_verdict()).to_contain_text(f"{predicted_share:.1%}")
        honey_page.relabel_first_grain("Olea")
        reviewed_share = sample.assess().verdict("greek-thyme").share
        assert reviewed_share != predicted_share
        honey_page.open_tab("Spectrum")
        expect(honey_page.get_first_verdict()).to_contain_text(f"{reviewed_share:.1%}")
        honey_page.sign_report("The analyst")
        report = honey_page.download_file("Report (html)")
        assert report.path().read_bytes() == sample.reports()[0].files["html"]

        registry_page.click_navigation_link("Registry")
        registry_page.expect_text("Promotion history")
        registry_page.roll_back_champion(1)
