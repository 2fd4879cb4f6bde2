"""The team deployment as real processes. The tests share it and depend on their order."""

import contextlib
import io
import json
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import psutil
import pytest
import requests
from playwright.sync_api import expect

from helpers.cli import cli, run_cli_json
from helpers.compose_stack import (
    PASSWORD,
    USER,
    ComposeStack,
    add_user,
    copy_deployment,
    load_services,
    run_compose,
    set_roles,
)
from helpers.factories import SMALL_SETTINGS
from helpers.mlflow_schema import OLD_REVISION, downgrade_schema, get_revision
from helpers.pages import HoneyPage, RegistryPage, TrainPage
from helpers.servers import wait_until
from pollenlab import Lab, PollenlabError
from pollenlab.storage.mlflow_schema import get_head_revision

pytestmark = pytest.mark.timeout(600)

TRIAL_COUNT = 6
SECOND_USER = "colleague"


@pytest.fixture(scope="module")
def stack(reference, trained):
    # Ray's sockets need a short path, and the postgres user must be able to access it.
    stack = ComposeStack(Path(tempfile.mkdtemp(prefix="s", dir="/tmp")))
    try:
        shutil.copytree(reference, stack.root_directory / "data" / "reference")
        shutil.copytree(trained.workspace / "cache", stack.root_directory / "workspace" / "cache")
        assert add_user(stack.root_directory, SECOND_USER, PASSWORD).returncode == 0
        stack.create_databases()
        services = ("ray-head", "mlflow", "access", "dashboard", "proxy")
        for service in services:
            stack.start_service(service)
        for service in services:
            stack.wait_until_healthy(service)
        yield stack
    finally:
        stack.kill_all_processes()
        shutil.rmtree(stack.root_directory, ignore_errors=True)


@pytest.fixture
def server_lab(stack, monkeypatch):
    return open_server_lab(stack, monkeypatch)


def open_server_lab(stack, monkeypatch):
    """Return a `Lab` with the environment of the dashboard's container."""
    for name, value in stack.build_environment("dashboard").items():
        monkeypatch.setenv(name, value)
    return Lab()


def list_archive_members(archive):
    with tarfile.open(fileobj=io.BytesIO(archive)) as stream:
        return sorted(stream.getnames())


def wait_for_job(lab, job_id):
    wait_until(lambda: not lab.job(job_id).active, 240, poll_seconds=1)
    job = lab.job(job_id)
    assert job.state == "finished", f"{job.error}\n{job.log}"
    return job


def find_search_worker(ray_node):
    """Return the search worker process below `ray_node`, or None."""
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in ray_node.children(recursive=True):
            is_alive = process.status() != psutil.STATUS_ZOMBIE
            if is_alive and "pollenlab.search.worker" in process.cmdline():
                return process
    return None


def suspend_during_trial(worker):
    """Suspend `worker` if it is training, and return whether it is suspended."""
    worker.suspend()
    lock_names = {Path(file.path).stem for file in worker.open_files()}
    # If it were suspended while it holds the study's lock, reading the study would block.
    if "studies" not in lock_names and any(name.startswith("task-") for name in lock_names):
        return True
    worker.resume()
    return False


def read_server_state(stack):
    lab = Lab()
    return {
        "runs": lab.runs(fold=False),
        "history": lab.history(),
        "trials": lab.search_service.get_study("s").trials,
        "datasets": lab.datasets(),
        "reports": lab.sample("Hive 7").reports(),
        "predictions": lab.predict(stack.root_directory / "data/reference/simulated oval").calls,
    }


def test_compose_file_requires_login_and_publishes_one_port(tmp_path):
    copy_deployment(tmp_path)
    result = run_compose(tmp_path, "config")
    assert result.returncode != 0
    assert "deploy/add-user" in result.stderr
    assert "at least 12" in add_user(tmp_path, USER, "short").stderr
    assert add_user(tmp_path, USER, PASSWORD).returncode == 0
    services = load_services(tmp_path)
    port_counts = {name: len(service.get("ports", [])) for name, service in services.items()}
    assert {name: count for name, count in port_counts.items() if count} == {"proxy": 1}
    one_shot_services = {name for name, service in services.items() if "restart" not in service}
    assert one_shot_services == {"backup", "restore", "upgrade"}
    assert all("healthcheck" in services[name] for name in services.keys() - one_shot_services)
    assert services["mlflow"]["depends_on"] == {
        "upgrade": {"condition": "service_completed_successfully"}
    }
    assert PASSWORD not in (tmp_path / "logins" / "users").read_text()


def test_first_user_has_all_roles_and_later_ones_view(tmp_path):
    copy_deployment(tmp_path)
    for name in (USER, SECOND_USER, USER):
        assert add_user(tmp_path, name, PASSWORD).returncode == 0
    assert "not a role" in set_roles(tmp_path, USER, "admin").stderr
    assert "no login" in set_roles(tmp_path, "nobody", "all").stderr
    assert (tmp_path / "logins" / "roles").read_text() == f"{USER} all\n{SECOND_USER} view\n"


def test_dashboard_rejects_public_host_without_proxy(tmp_path):
    assert "no login" in cli("dashboard", "--host", "0.0.0.0", exit_code=2, cwd=tmp_path).stderr


def test_unauthenticated_requests_are_rejected(stack, page):
    user_header = {"X-Pollenlab-User": USER}
    options = {"headers": user_header, "verify": stack.certificate, "allow_redirects": False}
    for path in ("/", "/_stcore/stream", "/media/x", "/mlflow", "/mlflow/api/2.0/mlflow/runs/get"):
        for credentials in (None, (USER, "another password")):
            assert requests.get(stack.url + path, auth=credentials, **options).status_code == 401
    assert requests.get(f"{stack.url}/mlflow/", auth=(USER, PASSWORD), verify=stack.certificate).ok
    assert requests.get(f"http://127.0.0.1:{stack.ports['ray-jobs']}/api/jobs/").status_code == 401
    page.set_extra_http_headers(user_header)
    page.goto(f"http://127.0.0.1:{stack.ports['dashboard']}")
    # The first request makes the dashboard import all its pages.
    expect(page.get_by_text("You have not signed in")).to_be_visible(timeout=150_000)


def test_mlflow_applies_roles(stack):
    def send_request(method, path, **options):
        return requests.request(
            method,
            f"{stack.url}/mlflow/api/2.0/{path}",
            auth=(SECOND_USER, PASSWORD),
            headers={"X-Pollenlab-User": USER, "X-Forwarded-Uri": "/graphql"},
            verify=stack.certificate,
            **options,
        )

    def post(path, **content):
        return send_request("POST", f"mlflow/{path}", json=content)

    alias = {"name": "roles", "alias": "champion", "version": "1"}
    assert post("experiments/search", max_results=1).ok
    assert "role 'train'" in post("runs/create", experiment_id="0").json()["message"]
    assert set_roles(stack.root_directory, SECOND_USER, "train").returncode == 0
    run_info = post("runs/create", experiment_id="0").json()["run"]["info"]
    run_id, source = run_info["run_id"], f"{run_info['artifact_uri']}/model"
    model_path = f"mlflow-artifacts/artifacts/0/{run_id}/artifacts/model/MLmodel"
    assert send_request("PUT", model_path, data=b"first").ok
    assert post("registered-models/create", name="roles").ok
    assert post("model-versions/create", name="roles", source=source, run_id=run_id).ok
    assert send_request("PUT", model_path, data=b"second").status_code == 403
    assert post("registered-models/alias", **alias).status_code == 403
    assert send_request("GET", model_path).content == b"first"
    assert set_roles(stack.root_directory, SECOND_USER, "promote").returncode == 0
    assert post("registered-models/alias", **alias).ok
    assert set_roles(stack.root_directory, SECOND_USER, "view").returncode == 0


def test_signing_follows_role_of_login(stack, server_lab, browser):
    server_lab.honey_counts(("a.csv", b"taxon,count\nthyme,150\nErica,350\n"), sample="Counted")
    with browser.new_context(
        http_credentials={"username": SECOND_USER, "password": PASSWORD}, ignore_https_errors=True
    ) as context:
        honey_page = HoneyPage(context.new_page(), stack.url)
        honey_page.open_sample("Counted", "Report")
        expect(honey_page.get_button("Sign the report").first).to_be_disabled()
        set_roles(stack.root_directory, SECOND_USER, "sign")
        honey_page.open_sample("Counted", "Report")
        # The open page still has an enabled button, so only the server can refuse.
        set_roles(stack.root_directory, SECOND_USER, "analyse")
        honey_page.click_button("Sign the report")
        honey_page.expect_text("This needs the role 'sign'")
        assert server_lab.sample("Counted").reports() == []
    set_roles(stack.root_directory, SECOND_USER, "view")


def test_server_reads_only_its_data_directories(stack, server_lab, reference):
    data_directory = stack.root_directory / "data"
    (data_directory / "link").symlink_to(reference)
    for path in (reference, "link", f"../..{reference}"):
        with pytest.raises(PollenlabError, match="outside the allowed data directories"):
            server_lab.dataset_service.add_dataset(path)
    table_path = data_directory / "table.csv"
    table_path.write_text(f"file,label\n{next(reference.rglob('*.png'))},a\n")
    with pytest.raises(PollenlabError, match="outside the allowed data directories"):
        server_lab.inspect(table_path)


def test_browser_workflow_runs_on_ray_as_authenticated_user(stack, server_lab, browser, sample):
    stack.start_service("worker", "worker-1")
    server_lab.dataset_service.add_dataset("reference")
    with browser.new_context(
        http_credentials={"username": USER, "password": PASSWORD},
        extra_http_headers={"X-Pollenlab-User": "another user"},
        ignore_https_errors=True,
        reduced_motion="reduce",
    ) as context:
        page = context.new_page()
        train_page = TrainPage(page, stack.url)
        train_page.train_small_model()
        train_page.expect_text(f"Signed in as {USER}")
        train_page.expect_text("Version 1 is ready", 150)
        handle = json.loads((server_lab.workspace / "jobs/pollen/1/handle.json").read_text())
        assert handle.startswith("ray")
        train_page.click_navigation_link("Registry")
        RegistryPage(page, stack.url).promote_version(1)
        honey_page = HoneyPage(page, stack.url)
        honey_page.click_navigation_link("Honey")
        honey_page.upload_sample("Hive 7", sorted(sample.iterdir())[:12])
        honey_page.relabel_first_grain("Erica")
        honey_page.sign_report()
    stack.kill_process("dashboard")
    stored_sample = server_lab.sample("Hive 7")
    assert server_lab.history()[0].user == USER
    assert stored_sample.corrections()[0].who == USER
    assert stored_sample.reports()[0].signature.signer == USER


def test_search_survives_worker_loss_and_store_restarts(stack, server_lab):
    stack.start_service("worker", "worker-2")
    stack.wait_until_joined("worker-2")
    arguments = {"data": "reference", "settings": SMALL_SETTINGS, "study": "s", "keep": 1}
    job = server_lab.start_job("search", trials=TRIAL_COUNT, workers=2, **arguments)
    wait_until(lambda: find_search_worker(stack.processes["worker-1"]), 180)
    worker = wait_until(lambda: find_search_worker(stack.processes["worker-2"]), 180)
    wait_until(lambda: suspend_during_trial(worker), 180)
    stack.kill_process("worker-2")
    for service in ("postgres", "mlflow"):
        assert server_lab.job(job.id).active
        stack.kill_process(service)
        stack.start_service(service)
        stack.wait_until_healthy(service)
    assert "A Ray worker was lost" in wait_for_job(server_lab, job.id).log
    for process_name in ("worker-1", "ray-head"):
        stack.kill_process(process_name)
    trials = server_lab.search_service.get_study("s").trials
    assert len(trials) == TRIAL_COUNT
    assert {trial.state.name for trial in trials} <= {"COMPLETE", "PRUNED"}
    assert len({str(trial.params) for trial in trials}) == TRIAL_COUNT
    assert any("retry_of" in trial.user_attrs for trial in trials)
    statuses = [run.status for run in server_lab.runs(fold=False) if run.family]
    assert sum(status not in ("interrupted", "failed") for status in statuses) == TRIAL_COUNT


def test_client_imports_model_through_proxy(stack, trained, tmp_path, monkeypatch):
    export_directory = trained.export(tmp_path / "model")
    with monkeypatch.context() as client_patch:
        client_patch.setenv("MLFLOW_TRACKING_URI", f"{stack.url}/mlflow")
        client_patch.setenv("MLFLOW_TRACKING_USERNAME", SECOND_USER)
        client_patch.setenv("MLFLOW_TRACKING_PASSWORD", PASSWORD)
        client_patch.setenv("MLFLOW_TRACKING_SERVER_CERT_PATH", str(stack.certificate))
        assert "role 'train'" in cli("import", export_directory, exit_code=2, cwd=tmp_path).stderr
        set_roles(stack.root_directory, SECOND_USER, "train")
        version = run_cli_json("import", export_directory, cwd=tmp_path)["version"]
        result = cli("promote", version, "--reason", "test", exit_code=2, cwd=tmp_path)
        assert "role 'promote'" in result.stderr
    assert open_server_lab(stack, monkeypatch).challenge(version).comparison.grains > 0


def test_logs_and_runs_contain_no_secret(stack, server_lab):
    job_files = filter(Path.is_file, (server_lab.workspace / "jobs").rglob("*"))
    content = b"".join(
        path.read_bytes() for path in (*stack.root_directory.glob("*.log"), *job_files)
    )
    content += repr(server_lab.runs(fold=False)).encode()
    assert [secret for secret in (*stack.secrets, PASSWORD) if secret.encode() in content] == []


@pytest.mark.usefixtures("server_lab")
def test_restored_and_upgraded_backup_has_same_state(stack):
    expected_state, backup_directory = read_server_state(stack), stack.root_directory / "backups"
    mlflow_url = stack.localize_value("postgresql+psycopg2://pollenlab@postgres:5432/mlflow")
    downgrade_schema(mlflow_url)
    result = stack.run_to_completion("backup", "team.tar")
    assert result.returncode == 0, result.stderr
    subprocess.run(["sha256sum", "--check", "team.tar.sha256"], cwd=backup_directory, check=True)
    assert b"exists already" in stack.run_to_completion("backup", "team.tar").stderr
    archive = (backup_directory / "team.tar").read_bytes()
    streamed_archive = stack.run_to_completion("backup").stdout
    assert list_archive_members(streamed_archive) == list_archive_members(archive)
    assert b"in use" in stack.run_to_completion("restore", input=archive).stderr

    stack.kill_all_processes()
    for volume in ("postgres", "artifacts", "workspace"):
        shutil.rmtree(stack.root_directory / volume)
    for volume in ("artifacts", "workspace"):
        (stack.root_directory / volume).mkdir()
    stack.create_databases()
    assert stack.run_to_completion("restore", input=archive[:500_000]).returncode == 2
    result = stack.run_to_completion("restore", input=archive)
    assert result.returncode == 0, result.stderr
    result = stack.run_to_completion("upgrade")
    assert result.returncode == 0, result.stderr
    assert get_revision(mlflow_url) == get_head_revision()
    assert (backup_directory / f"mlflow-{OLD_REVISION}.dump").exists()
    stack.start_service("mlflow")
    stack.wait_until_healthy("mlflow")
    assert read_server_state(stack) == expected_state
