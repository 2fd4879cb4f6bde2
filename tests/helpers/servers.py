"""Start real servers on loopback ports."""

import contextlib
import os
import socket
import sys
import tempfile
import time
import urllib.request

import psutil

from helpers.cli import POLLENLAB_COMMAND
from helpers.forks import bind_command, fork_process
from pollenlab.storage.workspace import Workspace


def wait_until(condition, timeout_seconds=90, poll_seconds=0.1):
    """Poll `condition` until it returns a truthy value, and return that value."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out after {timeout_seconds} s"
        time.sleep(poll_seconds)
    return value


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def kill_process_tree(root):
    """Kill the `psutil.Process` `root`, and then its descendants."""
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@contextlib.contextmanager
def run_server(command, port, **options):
    """Run a server on a loopback port until the block ends. Yield its `psutil.Popen`."""
    with (
        psutil.Popen(list(map(str, command)), **options) as process,
        _supervise_server(process, port),
    ):
        yield process


@contextlib.contextmanager
def _supervise_server(process, port):
    """Wait until `port` accepts connections. Kill `process` and its descendants on exit."""

    def is_listening():
        assert process.is_running(), "the server stopped"
        assert process.status() != psutil.STATUS_ZOMBIE, "the server stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(is_listening)
        yield
    finally:
        kill_process_tree(process)


@contextlib.contextmanager
def run_mlflow_server(workspace, port):
    """Run an unmodified MLflow server on the store of `workspace`. Yield its URL and process."""
    command = [
        *(sys.executable, "-m", "mlflow", "server", "--port", port, "--workers", 1),
        *("--backend-store-uri", Workspace(workspace, None).tracking_uri),
        *("--artifacts-destination", workspace / "artifacts"),
    ]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    url = f"http://127.0.0.1:{port}"
    with run_server(command, port, env=environment, cwd=workspace.parent) as process:
        assert urllib.request.urlopen(f"{url}/health").status == 200
        yield url, process


@contextlib.contextmanager
def run_dashboard(workspace, program=None, **options):
    """Serve a workspace's dashboard. Yield its URL and its `psutil.Process`.

    As in `cli`, the process is forked unless `program` or `options` are given.
    """
    port = find_free_port()
    args = ["dashboard", "--workspace", workspace, "--port", port]
    if program or options:
        with run_server([*(program or POLLENLAB_COMMAND), *args], port, **options) as process:
            yield f"http://127.0.0.1:{port}", process
        return
    with tempfile.NamedTemporaryFile("r") as log:
        child = fork_process(bind_command(args), log.name, log.name)
        try:
            with _supervise_server(process := psutil.Process(child.pid), port):
                yield f"http://127.0.0.1:{port}", process
        finally:
            child.join()
            print(log.read(), file=sys.stderr)
