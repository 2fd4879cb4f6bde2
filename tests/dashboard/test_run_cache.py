"""The run cache agrees with MLflow after each kind of change."""

import pytest

from helpers.factories import write_images
from helpers.servers import wait_until
from pollenlab import Lab, PollenlabError
from pollenlab.storage.workspace import Workspace
from pollenlab.tracking.active_run import start_run
from pollenlab.tracking.runs import get_honey_set_name
from pollenlab.tracking.tags import RunTags
from pollenlab_dashboard.leaderboard import run_cache, run_queries
from pollenlab_dashboard.leaderboard.loading import load_cached_leaderboard, save_run_note

TRIAL_TAGS = RunTags(recipe="frozen", dataset_version="0" * 12, run_group="one").to_mlflow()


@pytest.fixture(autouse=True)
def _use_small_pages(monkeypatch):
    monkeypatch.setattr(run_queries, "PAGE_SIZE", 3)
    monkeypatch.setattr(run_cache, "_MAX_CLOCK_SKEW_SECONDS", 0)
    monkeypatch.setattr(run_cache, "_RELOAD_DELAY_SECONDS", 0)


@pytest.fixture(params=["sqlite", "client"])
def lab(request, lab, monkeypatch):
    """The workspace, read directly or, as a server is, through the MLflow client."""
    if request.param == "client":
        monkeypatch.setattr(Workspace, "has_verified_database", lambda workspace: False)
    return lab


def log_trials(lab, trial_count):
    project = lab.context.open_project()
    for number in range(trial_count):
        with start_run(project, f"trial {number}", TRIAL_TAGS) as run:
            run.log_batch({"val_transfer": number / 100})


def list_running_names(lab):
    return [run.name for run in load_cached_leaderboard(lab).filter_runs(statuses=["running"])]


@pytest.mark.parametrize("lab", ["client"], indirect=True)
def test_first_load_has_best_run_and_background_thread_loads_rest(lab):
    log_trials(lab, 8)
    expected = lab.runs(fold=False)
    first_leaderboard = load_cached_leaderboard(lab)
    assert not first_leaderboard.is_complete
    assert first_leaderboard.runs[0] == expected[0]
    assert len(first_leaderboard.runs) < len(expected)
    wait_until(lambda: load_cached_leaderboard(lab).is_complete)
    leaderboard = load_cached_leaderboard(lab)
    assert leaderboard.runs == expected
    assert load_cached_leaderboard(lab) is leaderboard


@pytest.mark.parametrize("lab", ["client"], indirect=True)
def test_more_new_runs_than_one_page_are_all_loaded(lab):
    assert load_cached_leaderboard(lab).is_complete
    log_trials(lab, 5)
    assert load_cached_leaderboard(lab, require_complete=True).runs == lab.runs(fold=False)


def test_cache_follows_run_status_and_promotion(lab):
    assert list_running_names(lab) == []
    with start_run(lab.context.open_project(), "new run", TRIAL_TAGS):
        assert list_running_names(lab) == ["new run"]
    assert list_running_names(lab) == []
    Lab(lab.workspace).promote(1, "concurrent change")
    assert load_cached_leaderboard(lab).champion_version == 1
    assert load_cached_leaderboard(lab).runs == lab.runs(fold=False)


def test_cache_has_stored_note_after_save_and_after_conflict(lab):
    load_cached_leaderboard(lab)
    save_run_note(lab, 1, "first note")
    assert load_cached_leaderboard(lab).runs_by_version[1].note == "first note"
    lab.run_service.set_run_note(1, "concurrent note")
    with pytest.raises(PollenlabError):
        save_run_note(lab, 1, "second note", expected="first note")
    assert load_cached_leaderboard(lab).runs_by_version[1].note == "concurrent note"


@pytest.mark.parametrize("lab", ["client"], indirect=True)
def test_cache_follows_honey_set(lab, tmp_path):
    assert load_cached_leaderboard(lab).honey_set_name == ""
    lab.honey_set(write_images(tmp_path / "honey", ["simulated oval/1.png"]))
    leaderboard = load_cached_leaderboard(lab)
    assert leaderboard.honey_set_name == get_honey_set_name(lab.context.open_project())
    assert ["honey_accuracy" in run.metrics for run in leaderboard.runs] == [True, True]
    assert leaderboard.runs == lab.runs(fold=False)
