"""Fixtures for all tests: generated data, trained workspaces, a dashboard and a browser."""

import os
import re
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from helpers.factories import SMALL_SETTINGS, WEAK_SETTINGS, write_sample
from helpers.fields import DISCS, draw_discs, get_disc_boxes, simulate_camera
from helpers.servers import run_dashboard
from helpers.shared import build_once, get_shared_root
from pollenlab import Lab
from pollenlab.data.loader import load_dataset
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.demo.synthetic_grains import write_reference_dataset
from pollenlab.recipes import TrainingContext, find_recipe
from pollenlab.storage.workspace import Workspace

pytest_plugins = ["helpers.skip_policy"]

DISABLED_CHROMIUM_FEATURES = [
    # The address bar's popups cost a second of processor time in each new window.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    # The flag replaces Playwright's list. These are its entries that affect the tests.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades"),
    *("PaintHolding", "AvoidCorsURLLoaderRestartOnRedirect", "HttpsFirstBalancedModeAutoEnable"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "OptimizationHints", "PreconnectToSearch"),
]
CHROMIUM_FLAGS = [
    f"--disable-features={','.join(DISABLED_CHROMIUM_FEATURES)}",
    # Without a GPU, emulating one costs as much processor time as the page itself.
    "--disable-gpu",
    # Blocks all but loopback. Playwright's `route` would also turn off the HTTP cache.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
EXTERNAL_URL = re.compile(r"https?://(?!127\.0\.0\.1:)")

WITHOUT_JAX = str(Path(__file__).parent / "helpers" / "without_jax")
sys.path.insert(0, WITHOUT_JAX)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [WITHOUT_JAX, os.getenv("PYTHONPATH")]))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would every command that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def checkpoint_databases(workspace):
    """Empty the write-ahead logs, which hold the last changes while a connection is open."""
    for path in workspace.glob("*.db"):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@pytest.fixture(autouse=True, scope="session")
def _isolate_environment(tmp_path_factory):
    stores = "MLFLOW_TRACKING_URI", "POLLENLAB_OPTUNA_URI", "POLLENLAB_RECORDS_URI", "RAY_ADDRESS"
    for name in (*stores, "POLLENLAB_WORKSPACE"):
        os.environ.pop(name, None)
    os.environ["POLLENLAB_JOB_LOCK"] = str(tmp_path_factory.mktemp("jobs") / "queue.lock")


@pytest.fixture(scope="session")
def real_data():
    if not (directory := os.environ.get("POLLENLAB_TEST_DATA")):
        pytest.skip("POLLENLAB_TEST_DATA does not name the directory of real pollen images")
    return Path(directory).resolve()


@pytest.fixture(scope="session")
def build_shared(tmp_path_factory):
    """`build_shared(name, build)` returns a directory that `build(directory)` fills once per run.

    All workers get the same directory, so tests must not change it.
    """
    return partial(build_once, get_shared_root(tmp_path_factory))


@pytest.fixture(scope="session")
def real_taxa(real_data, build_shared):
    """Eight real taxa, as a directory to train on and a directory of unseen grains."""

    def copy_grains(root):
        for taxon in sorted((real_data / "pollen73s").iterdir())[:48:6]:
            for index, file in enumerate(sorted(taxon.iterdir())):
                directory = root / ("unseen" if index % 4 == 0 else "train") / taxon.name
                directory.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, directory / file.name)

    root = build_shared("real-taxa", copy_grains)
    return root / "train", root / "unseen"


@pytest.fixture(scope="session")
def default_feature_cache(real_taxa, build_shared):
    """The `cache` directory that the default recipe fills from `real_taxa`, to copy."""

    def extract_features(cache):
        split = split_dataset(load_dataset(real_taxa[0]).deduplicate_grains(), SplitAssignments())
        recipe = find_recipe("frozen")
        recipe.build_model(
            TrainingContext("frozen", split, cache, cache, cache, is_validation_only=True),
            recipe.parse_settings({}),
        )

    return build_shared("default-features", extract_features)


@pytest.fixture(scope="session")
def reference(build_shared):
    """Simulated grains: six classes, five slides each."""
    return build_shared("reference", partial(write_reference_dataset, grains_per_slide=3))


@pytest.fixture(scope="session")
def sample(build_shared):
    return build_shared("sample", write_sample)


@pytest.fixture(scope="session")
def empty_workspace(build_shared):
    """A workspace to copy, with MLflow's migrations already applied and no runs."""
    return build_shared("empty", lambda directory: Workspace(directory, None).prepare_database())


@pytest.fixture
def empty_lab(empty_workspace, tmp_path):
    """A copy of `empty_workspace` at `tmp_path / "mlruns"`."""
    return Lab(shutil.copytree(empty_workspace, tmp_path / "mlruns"))


@pytest.fixture(scope="session")
def trained(build_shared, empty_workspace, reference, tmp_path_factory):
    """Version 1 is a deliberately weak model. Version 2 is a good one, and the champion."""

    def train_models(directory):
        lab = Lab(shutil.copytree(empty_workspace, directory / "mlruns"))
        lab.train(reference, settings=WEAK_SETTINGS)
        lab.promote(lab.train(reference, settings=SMALL_SETTINGS).version)
        checkpoint_databases(lab.workspace)

    source = build_shared("trained", train_models) / "mlruns"
    return Lab(shutil.copytree(source, tmp_path_factory.mktemp("trained") / "mlruns"))


@pytest.fixture
def lab(trained, tmp_path):
    """A copy of `trained` that a test may change."""
    return Lab(shutil.copytree(trained.workspace, tmp_path / "mlruns"))


@pytest.fixture
def detector_lab(build_shared, trained, tmp_path):
    """A copy of `trained` with detector version 1, from two boxed fields and a reviewed one."""

    def train_detector(directory):
        lab = Lab(shutil.copytree(trained.workspace, directory / "mlruns"))
        rows = ["file,xmin,ymin,xmax,ymax"]
        for name, discs in (("a.bmp", DISCS[:3]), ("b.bmp", DISCS[2:]), ("c.bmp", DISCS[::2])):
            simulate_camera(draw_discs(discs)).save(directory / name)
            if name != "c.bmp":
                rows += [",".join([name, *map(str, box)]) for box in get_disc_boxes(discs)]
        (directory / "boxes.csv").write_text("\n".join(rows))
        lab.honey(directory / "c.bmp", fields=True, sample="reviewed")
        lab.sample("reviewed").review({1: "Erica"})
        lab.train_detector(directory / "boxes.csv", samples=["reviewed"], steps=1)
        checkpoint_databases(lab.workspace)

    source = build_shared("detector", train_detector) / "mlruns"
    return Lab(shutil.copytree(source, tmp_path / "mlruns"))


@pytest.fixture(scope="module")
def module_lab(trained, tmp_path_factory):
    """A copy of `trained` that the tests of one module share."""
    return Lab(shutil.copytree(trained.workspace, tmp_path_factory.mktemp("module") / "mlruns"))


@pytest.fixture(scope="module")
def module_dashboard(module_lab):
    """The URL and the process of a dashboard over `module_lab`."""
    with run_dashboard(module_lab.workspace) as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (executable := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A laptop-sized Chromium page. The test fails if it requests a non-loopback URL."""
    requested_urls = []
    page = browser.new_page(viewport={"width": 1366, "height": 900}, reduced_motion="reduce")
    page.on("request", lambda request: requested_urls.append(request.url))
    yield page
    page.close()
    assert list(filter(EXTERNAL_URL.match, requested_urls)) == []
