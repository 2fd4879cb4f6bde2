"""Building a library and reviewing its crops on the "Data" page, in Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from helpers.factories import SMALL_SETTINGS
from helpers.reference_slides import STRAY_FILE_STEM, TAXA, write_reference_slides


@pytest.fixture(scope="module")
def slides(tmp_path_factory):
    return write_reference_slides(tmp_path_factory.mktemp("slides"))


def test_uploaded_fields_start_a_library_job(data_page, module_lab, slides, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "herbarium", "zip", slides))
    with FileLock(os.environ["POLLENLAB_JOB_LOCK"]):
        data_page.open().click_button("Add data")
        data_page.click_text("Reference slides")
        data_page.expect_text("Zip file of the fields")
        data_page.upload_files([archive])
        data_page.click_button("Build and train")
        data_page.expect_text("Build a library from herbarium")
        data_page.click_button("Cancel")
        data_page.expect_text("Cancelled")
    assert len(list(module_lab.workspace.glob("datasets/pollen/fields/*/*/*.png"))) == 8


def test_restored_crop_joins_the_dataset(page, data_page, module_lab, slides):
    library = module_lab.build_library(slides, "flora", settings=SMALL_SETTINGS, train=False)
    data_page.open(dataset="flora", view="Set aside")
    expect(data_page.get_button("Restore selected")).to_be_disabled()
    data_page.click_button("Select all")
    data_page.click_button("Restore selected")
    data_page.expect_text("Restored crops:")
    assert not list((library.path / "review" / TAXA[0]).iterdir())
    table = (library.path / "labels.csv").read_text()
    assert table.count(f"/{STRAY_FILE_STEM}-") == 4
