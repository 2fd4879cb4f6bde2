"""The dataset list, its stored form, and the summary of a listed dataset."""

import json
import shutil

import pytest

from helpers.encoders import encode_image
from helpers.factories import create_image, write_images
from pollenlab import Lab, PollenlabError
from pollenlab.catalog.datasets import DatasetCatalog
from pollenlab.catalog.summary import compute_file_fingerprint


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "home" / "mlruns")


@pytest.fixture
def catalog(lab):
    return DatasetCatalog(lab.workspace, lab.project)


def write_dataset(parent):
    return write_images(parent / "data", ["a/1.png", "b/1.png"])


def test_listing_datasets_creates_no_workspace(lab):
    assert lab.datasets() == []
    assert not lab.workspace.exists()


def test_records_follow_a_moved_workspace(lab, tmp_path):
    external_path = write_dataset(tmp_path / "external")
    lab.dataset_service.add_dataset(f' "{external_path}" ')
    lab.dataset_service.add_dataset(write_dataset(tmp_path / "home"))
    lab.upload_dataset("upload", [("1.png", encode_image(create_image(1)))], "Erica")
    (tmp_path / "other").mkdir()
    new_parent = (tmp_path / "home").rename(tmp_path / "other" / "moved")
    moved_lab = Lab(new_parent / "mlruns")
    assert {record.name: record.path for record in moved_lab.datasets()} == {
        "upload": moved_lab.workspace / "datasets" / "pollen" / "files" / "upload",
        "data (2)": new_parent / "data",
        "data": external_path,
    }


def test_name_is_unique_ignoring_case(catalog, tmp_path):
    catalog.upsert_record(tmp_path / "data")
    with pytest.raises(PollenlabError, match="'DATA' already") as error:
        catalog.upsert_record(tmp_path / "other", "DATA")
    assert error.value.parameter == "name"


def test_update_keeps_position_and_unspecified_values(catalog, tmp_path):
    catalog.upsert_record(tmp_path / "old", version="v1", simulated=True, axes="ZYX")
    catalog.upsert_record(tmp_path / "new")
    record = catalog.upsert_record(tmp_path / "old", version="v2")
    assert catalog.list_records()[1] == record
    assert record.simulated
    assert record.axes == "ZYX"
    assert record.trained_as == ["v1", "v2"]


def test_stored_keys_match_release_0_1_0(catalog, tmp_path):
    catalog.upsert_record(tmp_path / "data")
    [element] = json.loads((catalog.directory / "list.json").read_text())
    assert " ".join(element) == (
        "name path who added uploaded simulated axes voxel_size trained_as nearby"
    )


@pytest.mark.parametrize("content", ["[{}]", "[1]", "7", "["])
def test_damaged_list_raises_pollenlab_error(catalog, content):
    catalog.directory.mkdir(parents=True)
    (catalog.directory / "list.json").write_text(content)
    with pytest.raises(PollenlabError, match=r"list\.json is damaged"):
        catalog.list_records()


def test_removing_a_record_keeps_its_files(lab, tmp_path):
    path = lab.dataset_service.add_dataset(write_dataset(tmp_path)).path
    lab.dataset_service.remove_dataset("data")
    assert lab.datasets() == []
    assert path.exists()


def test_external_dataset_cannot_be_modified(lab, tmp_path):
    lab.dataset_service.add_dataset(write_dataset(tmp_path))
    with pytest.raises(PollenlabError, match="'data' is read from"):
        lab.upload_dataset("data", [("2.png", encode_image(create_image(2)))], "a")
    with pytest.raises(PollenlabError, match="'data' is read from"):
        lab.dataset_service.relabel_grain("data", "a/1.png", "b")


def test_fingerprint_of_missing_dataset_raises(lab, tmp_path):
    record = lab.dataset_service.add_dataset(write_dataset(tmp_path))
    shutil.rmtree(record.path)
    with pytest.raises(PollenlabError, match="no longer at"):
        compute_file_fingerprint(record)


def test_duplicates_with_conflicting_labels_are_listed_first(lab, tmp_path):
    data = write_images(tmp_path / "data", ["a/1.png", "a/2.png", "b/1.png"])
    shutil.copy(data / "a/1.png", data / "a/3.png")
    shutil.copy(data / "a/2.png", data / "b/2.png")
    summary = lab.dataset_service.load_summary(lab.dataset_service.add_dataset(data).name)
    labels = [[grain.label for grain in group] for group in summary.duplicate_groups]
    assert labels == [["a", "b"], ["a", "a"]]
