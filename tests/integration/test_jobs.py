"""Background jobs as real detached processes."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from filelock import FileLock

from helpers.cli import cli, run_cli_json
from helpers.factories import SMALL_SETTINGS
from helpers.servers import wait_until
from pollenlab import Lab, PollenlabError
from pollenlab.jobs.job_files import HANDLE_FILE, JobReport
from pollenlab.jobs.progress_recorder import JOB_DIRECTORY_VARIABLE
from pollenlab.system.json_files import read_json
from pollenlab.system.progress import StepEvent, StudyEvent


@pytest.fixture(autouse=True)
def machine_lock(tmp_path, monkeypatch):
    """A machine lock that no real job uses."""
    monkeypatch.setenv("POLLENLAB_JOB_LOCK", str(tmp_path / "machine_lock.lock"))
    return FileLock(tmp_path / "machine_lock.lock")


def get_job_directory(lab, job):
    return lab.workspace / "jobs" / lab.project / job.id


def get_job_process(lab, job):
    return psutil.Process(read_json(get_job_directory(lab, job) / HANDLE_FILE))


def wait_for_end(lab, job):
    wait_until(lambda: not lab.job(job.id).active)
    return lab.job(job.id)


def test_job_outlives_submitter_and_records_user_name(lab, reference, machine_lock, monkeypatch):
    lab.dataset_service.add_dataset(reference, "drawn", simulated=True)
    call = f"Lab({str(lab.workspace)!r}).start_job('train', data='.', settings={SMALL_SETTINGS!r})"
    with machine_lock, monkeypatch.context() as patch:
        patch.setenv("POLLENLAB_USER", "Eleni")
        script = f"from pollenlab import Lab; {call}"
        subprocess.run([sys.executable, "-c", script], cwd=reference, check=True)
        [job] = lab.jobs()
        assert (job.state, job.who) == ("waiting", "Eleni")
    finished_job = wait_for_end(lab, job)
    assert (finished_job.state, finished_job.title) == (
        "finished",
        "Train the default recipe on drawn",
    )
    assert finished_job.best["version"] == 3
    assert finished_job.best["simulated"]
    assert [step for step, _ in finished_job.scores] == [1, 2, 3, 4]
    assert (
        lab.context.open_project()
        .client.get_run(finished_job.best["run_id"])
        .data.tags["mlflow.user"]
        == "Eleni"
    )
    assert lab.cancel_job(job.id).state == "finished"
    assert run_cli_json("jobs", "--workspace", lab.workspace)["jobs"][0]["result"]["version"] == 3


def test_cancel_kills_process_tree_and_marks_run_killed(lab, reference):
    job = lab.start_job("search", data=reference, trials=500, settings=SMALL_SETTINGS, workers=2)
    project = lab.context.open_project()

    def is_trial_running():
        assert lab.job(job.id).active, lab.job(job.id).log
        return any(project.search_runs("attributes.status = 'RUNNING' AND params.seed = '0'"))

    wait_until(is_trial_running)
    process_tree = [process := get_job_process(lab, job), *process.children(recursive=True)]
    assert len(process_tree) >= 3
    name = lab.job(job.id).study
    assert lab.search_service.get_study(name).is_running
    assert lab.cancel_job(job.id).state == "cancelled"
    assert not [p for p in process_tree if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert not list(project.search_runs("attributes.status = 'RUNNING'"))
    assert list(project.search_runs("attributes.status = 'KILLED'"))
    study = lab.search_service.get_study(name)
    assert "running" not in map(study.get_trial_state, study.trials)
    assert not (get_job_directory(lab, job) / "scratch").exists()


def test_jobs_run_in_order_and_killed_job_is_interrupted(tmp_path, machine_lock):
    lab = Lab(tmp_path / "mlruns")
    with machine_lock:
        killed, cancelled, first, second = (lab.start_job("ensemble") for _ in range(4))
        assert get_job_process(lab, first) not in psutil.Process().children(recursive=True)
        get_job_process(lab, killed).kill()
        assert wait_for_end(lab, killed).state == "interrupted"
        cli("jobs", cancelled.id, "--cancel", "--workspace", lab.workspace)
        copy = Lab(shutil.copytree(lab.workspace, tmp_path / "copy"))
        assert copy.cancel_job(first.id).state == "interrupted"
        assert [job.state for job in lab.jobs()] == [
            "waiting",
            "waiting",
            "cancelled",
            "interrupted",
        ]
    assert wait_for_end(lab, second).error_operation == "train"
    assert "Traceback" not in lab.job(second.id).log
    first_report, second_report = (
        read_json(get_job_directory(lab, j) / "report.json") for j in (first, second)
    )
    assert first_report["begun"] < second_report["begun"]
    assert lab.job(first.id).state == "failed"


def test_ensure_job_starts_one_job_for_each_active_request(tmp_path, machine_lock):
    lab = Lab(tmp_path / "mlruns", voxel_size=(1, 0.2, 0.2))
    with machine_lock, ThreadPoolExecutor() as executor:
        jobs = executor.map(
            lambda _: lab.job_service.ensure_job("ensemble", versions=(1, 2)), range(3)
        )
        assert [job.id for job in jobs] == ["1", "1", "1"]
        assert lab.job_service.ensure_job("ensemble", versions=(1, 3)).id == "2"
        lab.cancel_job(1)
        assert lab.job_service.ensure_job("ensemble", versions=(1, 2)).id == "3"
        for job_id in (2, 3):
            lab.cancel_job(job_id)


def test_search_is_continued_in_its_study_and_repeated_in_a_new_one(tmp_path, machine_lock):
    lab = Lab(tmp_path / "mlruns")
    with machine_lock:
        job = Lab(lab.workspace, axes="ZYX").start_job("search", data=tmp_path, trials=4)
        with pytest.raises(PollenlabError, match="Job 1 is still waiting"):
            lab.continue_job(job.id)
        lab.cancel_job(job.id)
        JobReport(study_name="first").save(get_job_directory(lab, job))
        cli("jobs", job.id, "--continue", "--trials", 9, "--workspace", lab.workspace)
        repeated_ids = {lab.repeat_job(job.id).id for _ in range(2)}
        repeated, continued, _ = (lab.cancel_job(job.id) for job in lab.jobs())
    assert continued.arguments == job.arguments | {"trials": 9, "study": "first"}
    assert repeated.arguments == job.arguments | {"study": "first (2)"}
    assert repeated_ids == {repeated.id}
    assert read_json(get_job_directory(lab, repeated) / "request.json")["lab"]["axes"] == "ZYX"


def test_status_shows_recorded_progress_events(tmp_path, machine_lock):
    lab = Lab(tmp_path / "mlruns")

    def emit_from_worker(event):
        script = (
            "from pollenlab.jobs.progress_recorder import start_progress_recording\n"
            "from pollenlab.system.progress import *\n"
            f"start_progress_recording(); emit_progress({event!r})"
        )
        environment = os.environ | {JOB_DIRECTORY_VARIABLE: str(directory)}
        subprocess.run([sys.executable, "-c", script], env=environment, check=True)

    with machine_lock:
        directory = get_job_directory(lab, job := lab.start_job("ensemble"))
        JobReport(start_time=0).save(directory)
        emit_from_worker(StepEvent("Features", 45, 90))
        assert lab.job(job.id).doing == "Features: 45 of 90"
        assert lab.job(job.id).progress == 0.5
        emit_from_worker(StudyEvent("study", 1, 4))
        assert lab.job(job.id).progress == 0.25
        lab.cancel_job(job.id)


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        ("export", {"out": "x"}, "no job of the kind"),
        ("train", {}, "missing a required argument: 'data'"),
        ("train", {"data": "nowhere"}, "does not exist"),
        ("train", {"data": ".", "settings": {"seed": object()}}, "cannot take these arguments"),
        ("train", {"data": ".", "recipe": "frozen", "settings": {"size": 85}}, "multiple of 14"),
        (
            "search",
            {"data": ".", "trials": 2, "recipe": "frozen", "ranges": {"gamma": "a..b"}},
            "not a range",
        ),
    ],
)
def test_invalid_request_is_rejected_before_launch(tmp_path, kind, arguments, message):
    lab = Lab(tmp_path / "mlruns")
    with pytest.raises(PollenlabError, match=message):
        lab.start_job(kind, **arguments)
    with pytest.raises(PollenlabError, match="There is no job"):
        lab.job("../1")
    assert lab.jobs() == lab.search_service.list_studies() == []
    assert not lab.workspace.exists()
