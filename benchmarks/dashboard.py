"""Time the dashboard in Chromium on a workspace of 2,000 synthetic runs.

python benchmarks/dashboard.py [--workspace DIR] [--runs N] [--repeats N] [--only PART]

Two models are trained on simulated grains. The other runs are synthetic: copies of those two with
randomly scaled scores, each registered as a version. DIR is populated once and then reused.
"""

import argparse
import contextlib
import itertools
import json
import random
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

from pollenlab import Lab
from pollenlab.demo.synthetic_grains import write_reference_dataset
from pollenlab_dashboard.leaderboard.loading import load_cached_leaderboard

PROJECT = "synthetic"
SMALL_SETTINGS = {
    "size": 84,
    "stages": "2,4",
    "colour_size": 84,
    "colour_stages": "2,4",
    "copies": 1,
}
PAGE_TITLES = (
    "Run details",
    "Data",
    "Train and search",
    "Registry",
    "Detectors",
    "Honey",
    "Runs",
)
ERROR_SELECTOR = "[data-testid=stException], [data-testid=stAlertContentError]"
_TIMEOUT_SECONDS = 45
# Measures from an input event until the script run has ended and no placeholder is left.
CLICK_TIMER_SCRIPT = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    let startTime, hasRun;
    window.elapsedMs = null;
    const startTimer = () => { startTime = performance.now(); };
    for (const type of ['pointerdown', 'keydown']) addEventListener(type, startTimer, true);
    const observer = new MutationObserver(changes => {
        if (!startTime) return;
        hasRun ||= changes.some(change => change.oldValue === 'running');
        const isIdle = app.dataset.testScriptState === 'notRunning';
        if (!hasRun || !isIdle || document.querySelector('[data-testid=stSkeleton]')) return;
        observer.disconnect();
        requestAnimationFrame(() => { window.elapsedMs = performance.now() - startTime; });
    });
    const options = {attributeFilter: ['data-test-script-state'], attributeOldValue: true};
    observer.observe(app, {...options, childList: true, subtree: true});
}"""


def populate_workspace(lab, run_count):
    """Add runs until the workspace has at least `run_count`, and return their number."""
    if not lab.champion():
        data_directory = lab.workspace / "simulated-grains"
        write_reference_dataset(data_directory, grains_per_slide=3)
        lab.train(data_directory, settings=SMALL_SETTINGS | {"components": 8}, simulated=True)
        lab.promote(lab.train(data_directory, settings=SMALL_SETTINGS, simulated=True).version)
    source_ids = [lab.run_service.get_run_details(version).run.run_id for version in (1, 2)]
    # The rows are inserted directly, because MLflow's client would take minutes.
    with contextlib.closing(sqlite3.connect(lab.workspace / "mlflow.db")) as database, database:
        database.row_factory = sqlite3.Row
        source_runs = [read_run_rows(database, run_id) for run_id in source_ids]
        query = "SELECT max(version) FROM model_versions WHERE name = ?"
        [latest_version] = database.execute(query, [PROJECT]).fetchone()
        for version in range(latest_version + 1, run_count + 1):
            insert_run_copy(database, source_runs[version % 2], version)
    return max(latest_version, run_count)


def read_run_rows(database, run_id):
    id_columns = dict.fromkeys(("runs", "tags", "params", "latest_metrics"), "run_uuid")
    id_columns["model_versions"] = "run_id"
    return {
        table: database.execute(f"SELECT * FROM {table} WHERE {column} = ?", [run_id]).fetchall()
        for table, column in id_columns.items()
    }


def insert_run_copy(database, rows_by_table, version):
    run_id, name, rng = uuid.uuid4().hex, f"synthetic {version}", random.Random(version)
    factors = {"val_accuracy": rng.uniform(0.8, 1), "val_transfer": rng.uniform(0.7, 1)}
    start_time = rows_by_table["runs"][0]["start_time"] - 60_000 * version
    overrides = {"run_uuid": run_id, "run_id": run_id, "version": version, "start_time": start_time}
    for table, rows in rows_by_table.items():
        for row in map(dict, rows):
            row |= {column: value for column, value in overrides.items() if column in row}
            if table == "runs":
                row["name"] = name
            elif table == "latest_metrics":
                row["value"] *= factors.get(
                    row["key"].removesuffix("_low").removesuffix("_high"), 1
                )
            elif row.get("key") in ("mlflow.runName", "seed"):
                row["value"] = name if table == "tags" else str(version)
            placeholders = ", ".join("?" * len(row))
            database.execute(f"INSERT INTO {table} VALUES ({placeholders})", list(row.values()))


def time_call(function):
    wall_start, cpu_start = time.perf_counter(), time.thread_time()
    function()
    return {
        "wall": round(time.perf_counter() - wall_start, 3),
        "cpu": round(time.thread_time() - cpu_start, 3),
    }


def time_platform(workspace):
    lab = Lab(workspace, PROJECT)
    load_leaderboard = partial(load_cached_leaderboard, lab)
    first_load = time_call(load_leaderboard)
    return {
        "first page": first_load,
        "refresh": time_call(load_leaderboard),
        "challenge": time_call(partial(lab.challenge, 1)),
        "list all runs": time_call(lab.runs),
        "best": time_call(lab.best),
    }


@contextlib.contextmanager
def serve_dashboard(workspace):
    """Run the dashboard until the block ends. Yield its URL and its `psutil.Process`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "pollenlab", "dashboard", "--port", str(port)]
    command += ["--workspace", workspace, "--project", PROJECT]
    process = subprocess.Popen(command, stdout=sys.stderr)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", psutil.Process(process.pid)
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def open_page(timeout_seconds):
    """Yield a page in a new Chromium, in which every wait ends after `timeout_seconds`."""
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium)
        context = browser.new_context(viewport={"width": 1366, "height": 900})
        context.set_default_timeout(1000 * timeout_seconds)
        expect.set_options(timeout=1000 * timeout_seconds)
        yield context.new_page()


def wait_until_idle(page):
    """Wait until the script run has ended and every element is rendered."""
    page.locator("h1").first.wait_for()
    page.wait_for_selector("[data-test-script-state=notRunning]")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def generate_actions(page, run_count):
    """Yield the name and the function of each action. The sequence can be repeated."""

    def click_element(role, name):
        page.get_by_role(role, name=name, exact=True).first.click()

    def search_runs(query):
        page.get_by_role("textbox", name="Search").fill(query)
        page.keyboard.press("Enter")

    def select_option(label, option):
        page.get_by_role("combobox", name=label).fill(option)
        page.get_by_role("option", name=option).first.click()

    def click_confusion_cell():
        point = page.locator(".st-key-confusion .scatterlayer .point").last
        point.scroll_into_view_if_needed()
        point.click(force=True)

    def build_tab_actions(*tabs):
        return {tab: partial(click_element, "tab", tab) for tab in tabs}

    actions_by_page = {
        "Run details": {
            "another run": partial(select_option, "Run", f"{run_count}: synthetic"),
            "confusion cell": click_confusion_cell,
            **build_tab_actions("Class metrics", "Calibration", "Learning curves"),
        },
        "Registry": {
            "another challenger": partial(select_option, "Version", f"{run_count - 1}: synthetic"),
            **build_tab_actions("Versions", "Honey set"),
        },
        "Runs": {
            "next page": partial(click_element, "button", "Next page"),
            "search": partial(search_runs, f"seed={run_count}"),
            "clear search": partial(search_runs, ""),
            "select a run": partial(select_option, "Runs to compare", "2: frozen"),
            "compare": partial(select_option, "Runs to compare", f"{run_count}: synthetic"),
            **build_tab_actions("Differing settings", "ROC by class"),
        },
    }
    for title in PAGE_TITLES:
        yield f"{title}: open", partial(click_element, "link", title)
        for name, action in actions_by_page.get(title, {}).items():
            yield f"{title}: {name}", action


def time_actions(page, server, run_count, repeat_count):
    """Time each action. On a busy machine, the server's CPU time is the more reliable figure."""
    wall_times, cpu_times = {}, {}
    for name, action in list(generate_actions(page, run_count)) * repeat_count:
        page.evaluate(CLICK_TIMER_SCRIPT)
        cpu_start = sum(server.cpu_times()[:2])
        action()
        wall_seconds = page.wait_for_function("window.elapsedMs").json_value() / 1000
        cpu_times.setdefault(name, []).append(round(sum(server.cpu_times()[:2]) - cpu_start, 2))
        wall_times.setdefault(name, []).append(round(wall_seconds, 2))
        page.keyboard.press("Escape")
        errors = page.locator(ERROR_SELECTOR).all_inner_texts()
        assert not errors, f"{name}: {errors}"
        print(name, wall_times[name][-1], cpu_times[name][-1], file=sys.stderr)
    return {
        name: {
            "first": seconds[0],
            "median": statistics.median(seconds),
            "server cpu": min(cpu_times[name]),
        }
        for name, seconds in wall_times.items()
    }


def time_ten_tabs(context, url):
    tabs = [context.new_page() for _ in range(10)]
    paths = itertools.cycle(
        ("", "run", "registry", "?compare=1&compare=2", "data", "train", "honey")
    )
    start_time = time.perf_counter()
    for tab, path in zip(tabs, paths, strict=False):
        tab.goto(f"{url}/{path}", wait_until="commit")
    for tab in tabs:
        wait_until_idle(tab)
    errors = [text for tab in tabs for text in tab.locator(ERROR_SELECTOR).all_inner_texts()]
    return {"seconds": round(time.perf_counter() - start_time, 1), "errors": errors}


def time_page_load(page, navigate):
    start_time = time.perf_counter()
    navigate()
    wait_until_idle(page)
    return round(time.perf_counter() - start_time, 3)


def time_browser(workspace, run_count, repeat_count):
    with serve_dashboard(workspace) as (url, server), open_page(_TIMEOUT_SECONDS) as page:
        load_times = {"first visit after a start": time_page_load(page, partial(page.goto, url))}
        expect(page.get_by_text(f"{run_count:,} of {run_count:,} runs")).to_be_visible()
        load_times["reload"] = time_page_load(page, page.reload)
        action_times = time_actions(page, server, run_count, repeat_count)
        page.close()
        tab_times = time_ten_tabs(page.context, url)
        return {"page loads": load_times, "clicks": action_times, "ten tabs": tab_times}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=("platform", "browser"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temp_directory:
        lab = Lab(options.workspace or temp_directory, PROJECT)
        run_count = populate_workspace(lab, options.runs)
        if options.only != "browser":
            print(json.dumps(time_platform(lab.workspace), indent=1), flush=True)
        if options.only != "platform":
            print(json.dumps(time_browser(lab.workspace, run_count, options.repeats), indent=1))


if __name__ == "__main__":
    main()
