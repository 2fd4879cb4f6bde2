"""Time a list of steps through one interface: the command line, Python or the dashboard.

Each interface yields a step's result as soon as it has one. A step that fails yields its error.
"""

import contextlib
import importlib
import multiprocessing
import pkgutil
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

import pollenlab

sys.path.append(str(Path(__file__).parents[1] / "tests"))

PROJECT = "synthetic"
FIRST_PAGE_NAME = "dashboard, first page"


@dataclass(frozen=True)
class Step:
    """One timed operation, in each interface that has it.

    Attributes:
        name: The row label in the results.
        cli: The arguments of `pollenlab`.
        python: An expression in `lab`.
        dashboard: Takes the page, and returns when the page shows the result.
        before: Navigates to where `dashboard` starts. It is not timed.
        setup: Takes a `Lab`, and prepares the workspace in every interface. It is not timed.
        requires: The names of the earlier steps whose results this one needs.
    """

    name: str
    cli: str | None
    python: str | None = None
    dashboard: Callable | None = None
    before: Callable | None = None
    setup: Callable | None = None
    requires: tuple[str, ...] = ()

    def prepare_workspace(self, workspace):
        """Run `setup`, if the step has one."""
        if self.setup:
            self.setup(pollenlab.Lab(workspace, PROJECT))


@contextlib.contextmanager
def measure_resources(process):
    """Yield a dictionary that receives the block's wall time, CPU time and peak memory.

    The CPU time is that of `process` and of the children that it has waited for. The memory is that
    of `process` and its children. If the block raises, the dictionary has only `error`.
    """
    result, peak_bytes, stop_event = {}, 0, threading.Event()

    def poll_memory():
        nonlocal peak_bytes
        while True:
            with contextlib.suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in tree))
            if stop_event.wait(min(0.25, 0.05 + (time.perf_counter() - start_time) / 20)):
                return

    def get_cpu_seconds():
        # A child that has ended can no longer be queried, and counts for this process instead.
        if process.is_running():
            return sum(process.cpu_times()[:4])
        return sum(psutil.Process().cpu_times()[2:4]) - start_children_seconds

    start_children_seconds = sum(psutil.Process().cpu_times()[2:4])
    start_time, start_cpu_seconds = time.perf_counter(), get_cpu_seconds()
    (polling_thread := threading.Thread(target=poll_memory, daemon=True)).start()
    try:
        yield result
        result["seconds"] = round(time.perf_counter() - start_time, 2)
        result["cpu_seconds"] = round(get_cpu_seconds() - start_cpu_seconds, 2)
        result["gb"] = round(peak_bytes / 2**30, 2)
    except Exception as error:
        result["error"] = format_error(error)
    finally:
        stop_event.set()
        polling_thread.join()


def format_error(error):
    return f"{type(error).__name__}: {' '.join(str(error).split())[-400:]}"


def time_command(command, timeout_seconds, **options):
    """Run `command`, and return its result and its standard output."""
    output = b""
    with psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    ) as process:
        with measure_resources(process) as result:
            output, error_output = process.communicate(timeout=timeout_seconds)
            if process.returncode:
                raise RuntimeError(error_output.decode(errors="replace"))
        if process.is_running():
            process.kill()
    return result, output


def time_cli_steps(steps, workspace, timeout_seconds):
    """Time each step as a whole process."""
    for step in steps:
        if step.cli:
            step.prepare_workspace(workspace)
            command = [sys.executable, "-m", "pollenlab", *shlex.split(step.cli)]
            if step.cli != "--help":
                command += ["--workspace", workspace, "--project", PROJECT]
            yield step.name, time_command(command, timeout_seconds, cwd=workspace)[0]


def time_python_steps(steps, workspace, timeout_seconds):
    """Time each expression in one new process, after all imports."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, _import_modules) as pool:
        for step in steps:
            if step.python:
                step.prepare_workspace(workspace)
                future = pool.submit(_time_expression, step.python, workspace)
                try:
                    yield step.name, future.result(timeout_seconds)
                except TimeoutError as error:
                    pool.kill_workers()
                    yield step.name, {"error": format_error(error)}
                    return


def _import_modules():
    for module in pkgutil.walk_packages(pollenlab.__path__, "pollenlab."):
        if not module.name.endswith("__main__") and ".migrations" not in module.name:
            importlib.import_module(module.name)


def _time_expression(expression, workspace):
    lab = pollenlab.Lab(workspace, PROJECT)
    with contextlib.chdir(workspace), measure_resources(psutil.Process()) as result:
        eval(expression, {"lab": lab})
    return result


def time_dashboard_steps(steps, workspace, timeout_seconds):
    """Time each step from click to result in Chromium. CPU time and memory are the server's."""
    from dashboard import open_page, serve_dashboard, wait_until_idle

    if not (steps := [step for step in steps if step.dashboard]):
        return
    with serve_dashboard(workspace) as (url, server), open_page(timeout_seconds) as page:
        with measure_resources(server) as result:
            page.goto(url)
            wait_until_idle(page)
        yield FIRST_PAGE_NAME, result
        for step in steps:
            try:
                step.prepare_workspace(workspace)
                if step.before:
                    step.before(page)
                    wait_until_idle(page)
            except Exception as error:
                yield step.name, {"error": format_error(error)}
                continue
            with measure_resources(server) as result:
                step.dashboard(page)
            yield step.name, result


INTERFACES = {"cli": time_cli_steps, "python": time_python_steps, "dashboard": time_dashboard_steps}
