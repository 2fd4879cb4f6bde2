"""`clean` on a server, and clients that keep their own records."""

import pytest
from mlflow import MlflowClient

from helpers.records import add_inference_run, add_sample, open_repository
from pollenlab import Lab, PollenlabError
from pollenlab.storage.workspace import Workspace
from pollenlab.tracking.tags import RunTags


@pytest.fixture
def client_lab(lab, tmp_path, monkeypatch):
    """A workspace that uses `lab`'s store as its server. `lab` itself keeps using it directly."""
    monkeypatch.setenv("MLFLOW_TRACKING_URI", Workspace(lab.workspace, None).tracking_uri)
    return Lab(tmp_path / "client_lab")


@pytest.fixture
def crop_paths(sample):
    return sorted(sample.iterdir())[:3]


@pytest.fixture
def clean_on_server(tmp_path, monkeypatch):
    def clean_versions(versions, **options):
        with monkeypatch.context() as patch:
            patch.setenv("POLLENLAB_RECORDS_URI", f"sqlite:///{tmp_path}/server.db")
            return Lab(tmp_path / "server").clean(versions, remove=True, **options)

    return clean_versions


def list_versions(lab):
    return sorted(run.version for run in lab.runs())


@pytest.mark.parametrize("by_reclassifying", [False, True])
def test_server_keeps_version_used_by_client(
    client_lab, clean_on_server, crop_paths, by_reclassifying
):
    client_lab.honey(crop_paths, 2 if by_reclassifying else 1, sample="a")
    if by_reclassifying:
        client_lab.sample("a").reclassify_grains(client_lab.model(1))
    with pytest.raises(PollenlabError, match="version 1 is named in a sample's report"):
        clean_on_server([1], untracked=True)


def test_client_records_usage_from_before_its_upgrade(client_lab, clean_on_server):
    add_inference_run(
        add_sample(open_repository(client_lab.workspace), "a"), client_lab.model(1).metadata.run_id
    )
    client_lab.clean()
    with pytest.raises(PollenlabError, match="version 1 is named in a sample's report"):
        clean_on_server([1], untracked=True)


def test_server_keeps_version_created_before_usage_tracking(client_lab, clean_on_server):
    MlflowClient().delete_tag(client_lab.model(1).metadata.run_id, RunTags.get_key("usage_tracked"))
    assert "0.1.0" in clean_on_server([], keep=1).protected[1]
    clean_on_server([1], untracked=True)
    assert list_versions(client_lab) == [2]


def test_server_keeps_former_champion(client_lab, clean_on_server):
    client_lab.promote(1, "a trial")
    client_lab.rollback()
    with pytest.raises(PollenlabError, match="version 1 may be named"):
        clean_on_server([1])


def test_removed_version_cannot_classify_a_sample(client_lab, clean_on_server, crop_paths):
    client_lab.honey(crop_paths, sample="a")
    model = client_lab.model(1)
    clean_on_server([1])
    with pytest.raises(PollenlabError, match="Version 1 has been removed"):
        client_lab.sample("a").reclassify_grains(model)
