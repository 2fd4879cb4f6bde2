"""The pages "Data" and "Train and search", in Chromium. Each test has its own datasets and jobs."""

import io
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from helpers.factories import SMALL_SETTINGS, create_image, write_images
from helpers.pages import SMALL_SETTINGS_QUERY
from pollenlab import PollenlabError

MARKUP_NAME = "../**set** <i>x</i>"
MARKUP_TAXON = "![a](x) <b>$b$</b>"


@pytest.fixture
def queue_lock(module_lab):
    """Jobs wait while it is held. Those that are still active at the end are cancelled."""
    with FileLock(os.environ["POLLENLAB_JOB_LOCK"]) as lock:
        yield lock
        for job_id in module_lab.job_service.list_job_ids():
            module_lab.cancel_job(job_id)


@pytest.fixture(scope="module")
def archive(reference, tmp_path_factory):
    return Path(shutil.make_archive(tmp_path_factory.mktemp("zip") / "grains", "zip", reference))


def upload_images(lab, name, image_count):
    files = []
    for seed in range(image_count):
        create_image(seed).save(stream := io.BytesIO(), "PNG")
        files.append((f"{seed}.png", stream.getvalue()))
    return lab.upload_dataset(name, files, "Erica")


def test_uploaded_zip_is_searched_and_search_is_cancelled(
    data_page, train_page, module_lab, archive, queue_lock
):
    data_page.open().fill_upload_dialog([archive], MARKUP_NAME)
    data_page.click_button("Add dataset")
    data_page.expect_text(f"Added to the project: {MARKUP_NAME}.")
    expect(data_page.get_select_box("Dataset")).to_have_value(MARKUP_NAME)
    expect(data_page.get_element("slide-balance", ".point")).to_have_count(30)
    data_page.click_link("Train a model on this dataset")
    train_page.expect_text("Start training")
    expect(train_page.get_select_box("Dataset")).to_have_value(MARKUP_NAME)
    train_page.open_tab("Search")
    train_page.click_icon_button("Start search")
    train_page.expect_text(f"Search frozen on {MARKUP_NAME}")
    job_card = train_page.get_job_card(module_lab.job_service.list_job_ids()[0])
    train_page.click_element(job_card.get_by_role("button", name="Cancel"))
    expect(job_card).to_contain_text("Cancelled by")
    expect(job_card).to_contain_text("Target: 20 trials")
    job_count = len(module_lab.jobs())
    train_page.double_click_button("Continue")
    train_page.expect_text("Started job")
    assert len(module_lab.jobs()) == job_count + 1


def test_directory_is_uploaded_as_pack_and_duplicate_is_resolved(
    page, data_page, module_lab, tmp_path
):
    directory = write_images(tmp_path / "slides", ["Erica/1.png", "Erica/2.png", "Thymus/3.png"])
    shutil.copy(directory / "Erica/1.png", directory / "Thymus/copy.png")
    module_lab.dataset_service.add_dataset(directory, "in place")
    data_page.open(dataset="in place", view="Duplicates")
    data_page.click_icon_button("Resolve")
    data_page.double_click_button("Keep only Erica/1.png (Erica)")
    data_page.expect_text("No duplicates")
    service = module_lab.dataset_service
    assert service.load_summary("in place (edited)").inspection.classes == {"Erica": 2, "Thymus": 1}
    assert service.load_summary("in place").inspection.n == 4
    with pytest.raises(PollenlabError, match=r"copy\.png is no longer in this dataset"):
        service.exclude_files(
            "in place", [directory / "Erica/1.png"], [directory / "Thymus/copy.png"]
        )

    data_page.open_tab("Corrections")
    data_page.click_button("Take back")
    data_page.expect_text("Correction 1 is taken back.")
    assert service.load_summary("in place (edited)").inspection.n == 4

    data_page.click_icon_button("Add data")
    expect(page.get_by_test_id("stFileUploaderDropzone")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        data_page.click_button("Or select a directory")
    chooser.value.set_files(directory)
    data_page.expect_text("4 files.pack")
    data_page.fill_field("Dataset name", "packed")
    data_page.click_button("Add dataset")
    data_page.expect_text("Added to the project: packed.")
    assert service.load_summary("packed").inspection.classes == {"Erica": 2, "Thymus": 2}


def test_upload_is_appended_only_on_request_and_only_once(page, data_page, module_lab, sample):
    upload_images(module_lab, "growing", 2)
    page.set_viewport_size({"width": 1366, "height": 700})
    data_page.open(dataset="growing").expect_text("growing has a single taxon, Erica")
    data_page.fill_upload_dialog(sorted(sample.iterdir())[:2], "growing", MARKUP_TAXON)
    data_page.click_button("Add dataset")
    data_page.expect_text('See the field "Append to the existing dataset of this name".')
    expect(page.get_by_test_id("stAlertContentError")).to_be_in_viewport()
    assert module_lab.dataset_service.load_summary("growing").inspection.classes == {"Erica": 2}
    page.get_by_text("Append to the existing dataset of this name", exact=True).click()
    data_page.double_click_button("Add dataset")
    expect(data_page.get_element("class-balance", ".ytick text")).to_contain_text([MARKUP_TAXON])
    data_page.open_tab("Gallery")
    expect(data_page.get_image_captions().first).to_have_text(MARKUP_TAXON)
    data_page.select_option("Taxon", MARKUP_TAXON)
    data_page.expect_text("Correct a label")
    page.reload()
    data_page.expect_text("Correct a label")
    expect(data_page.get_image_captions()).to_have_count(2)


def test_repeated_clicks_exclude_one_grain_and_remove_one_dataset(page, data_page, module_lab):
    upload_images(module_lab, "retained", 1)
    expected_records = module_lab.datasets()
    upload_images(module_lab, "removed", 4)
    data_page.open(dataset="removed", view="Gallery", taxon="Erica")
    data_page.click_text("Correct a label")
    data_page.select_option("File", "1.png")
    data_page.click_button_repeatedly("Exclude")
    expect(data_page.get_image_captions()).to_have_text(["0.png", "2.png", "3.png"])
    expect(data_page.get_button("Exclude")).to_be_disabled()

    data_page.click_icon_button("More")
    data_page.click_button_repeatedly("Remove from the project")
    expect(data_page.get_select_box("Dataset")).to_have_value("retained")
    assert module_lab.datasets() == expected_records


def test_repeated_click_starts_one_job_whose_model_finds_label_issues(
    page, data_page, train_page, module_lab, archive, queue_lock
):
    name = module_lab.upload_dataset("mislabelled", [(archive.name, archive.read_bytes())]).name
    job_service, dataset_service = module_lab.job_service, module_lab.dataset_service
    previous_job_ids = set(job_service.list_job_ids())
    train_page.open(dataset=name, **SMALL_SETTINGS_QUERY).click_button_repeatedly("Start training")
    [job_id] = set(job_service.list_job_ids()) - previous_job_ids
    job_card = train_page.get_job_card(job_id)
    expect(job_card).to_contain_text(f"Train frozen on {name}")
    assert module_lab.job(job_id).arguments["settings"] == SMALL_SETTINGS | {"copies": "1"}
    queue_lock.release()
    expect(job_card).to_contain_text("Running")
    expect(job_card).to_contain_text("Finished", timeout=90_000)
    version = module_lab.job(job_id).best["version"]
    expect(job_card.get_by_role("link", name=f"Open version {version}")).to_be_visible()

    for grain in dataset_service.load_summary(name).select_grains("simulated spiny")[:2]:
        dataset_service.relabel_grain(name, grain.path, "simulated oval")
    data_page.open(dataset=name, view="Label issues")
    issues = page.get_by_text("Labelled simulated oval, predicted simulated spiny")
    expect(issues).to_have_count(2)
    data_page.expect_text("of 90 labels")
    data_page.click_icon_button("Change")
    data_page.click_button_repeatedly("Exclude")
    expect(issues).to_have_count(1)
    assert dataset_service.load_summary(name).inspection.n == 89


def test_embedding_map_and_augmentation_tabs(page, data_page, module_lab, reference):
    name = module_lab.dataset_service.add_dataset(reference).name
    points = data_page.open(dataset=name, view="Embedding map").get_chart_points("embedding-map")
    expect(points).to_have_count(90)
    data_page.click_first_point()
    data_page.expect_text("Showing 1 of 1 selected")
    data_page.open_tab("Augmentation")
    expect(page.get_by_text("Copy 6")).to_have_count(2)


def test_search_results_plot_every_trial(train_page, module_lab, reference, queue_lock):
    module_lab.search(
        reference, 4, settings=SMALL_SETTINGS, objective="transfer+speed", study=MARKUP_NAME, keep=1
    )
    train_page.open(view="Search results")
    expect(train_page.get_select_box("Study")).to_have_value(MARKUP_NAME)
    expect(train_page.get_chart_points("history")).to_have_count(4)
    expect(train_page.get_chart_traces("parallel")).to_have_count(4)
    expect(train_page.get_chart_points("pareto")).to_have_count(4)
    train_page.wait_until_idle()
    # A double click leaves a popover open, and counts twice only on a stepper.
    train_page.page.get_by_role("button", name="Continue").dblclick(delay=60)
    train_page.page.get_by_test_id("stNumberInputStepUp").dblclick(delay=60)
    train_page.double_click_button("Continue the search")
    train_page.expect_text("Started job")
    arguments = module_lab.jobs()[0].arguments
    assert (arguments["study"], arguments["trials"]) == (MARKUP_NAME, 14 + 2)
