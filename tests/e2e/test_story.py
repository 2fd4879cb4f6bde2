"""The installed wheel on real images, and the demo, on a machine without libGL."""

import csv
import os
import shutil
import site
import subprocess
import sys
import venv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from helpers.cli import cli, run_cli_json
from helpers.output_schema import assert_output_compatible
from helpers.servers import run_dashboard

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def slim_environment(tmp_path_factory):
    """Environment variables under which libGL does not load, as in a slim container image."""
    (library := tmp_path_factory.mktemp("libraries") / "libGL.so.1").touch()
    return os.environ | {"LD_LIBRARY_PATH": str(library.parent)}


@pytest.fixture(scope="module")
def wheel_options(slim_environment, tmp_path_factory):
    """Options for `cli` that run a wheel, built from the sdist, without access to the checkout."""
    root = tmp_path_factory.mktemp("installed")
    environment = slim_environment | {"PYTHONPATH": ""}
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", root, ROOT]
    subprocess.run(build, check=True)
    venv.create(root / "env", symlinks=True)
    [wheel], python = root.glob("*.whl"), root / "env/bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel]
    subprocess.run(install, check=True, env=environment)
    # The dependencies are shared. A directory named in a .pth file has its own .pth files ignored.
    [packages] = root.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    code = "import pollenlab; print(pollenlab.__file__)"
    assert cli("-c", code, program=[python], env=environment).stdout.startswith(str(packages))
    return {"program": [root / "env/bin/pollenlab"], "env": environment}


def test_wheel_runs_from_real_images_to_spectrum(
    wheel_options, real_taxa, default_feature_cache, page, tmp_path
):
    train_directory, test_directory = real_taxa
    shutil.copytree(default_feature_cache, tmp_path / "mlruns" / "cache")
    options = wheel_options | {"cwd": tmp_path}
    assert len(run_cli_json("inspect", train_directory, **options)["classes"]) == 8
    training = run_cli_json("train", train_directory, **options)
    assert run_cli_json("promote", "--best", **options)["version"] == training["version"] == 1
    assert run_cli_json("runs", **options)["runs"][0]["run_id"] == training["run_id"]
    cli("predict", test_directory, "--out", "labels.csv", **options)
    rows = list(csv.DictReader((tmp_path / "labels.csv").read_text("utf-8-sig").splitlines()))
    accuracy = sum(Path(row["file"]).parent.name == row["label"] for row in rows) / len(rows)
    assert accuracy >= 0.96
    assert run_cli_json("evaluate", test_directory, **options)["accuracy"] == pytest.approx(
        accuracy
    )
    noise = np.random.default_rng(0).integers(0, 256, (100, 100, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "noise.png")
    assert run_cli_json("predict", "noise.png", **options)["unknown"] == 1
    spectrum = run_cli_json("honey", test_directory, "--crops", **options)["taxa"]
    assert len(spectrum) == 8
    for row in spectrum:
        assert row["low"] < len(os.listdir(test_directory / row["taxon"])) / len(rows) < row["high"]
    with run_dashboard("mlruns", **options) as (url, _):
        page.goto(f"{url}/run")
        expect(page.locator(".st-key-confusion .ytick text")).to_have_count(8, timeout=90_000)


def test_imgaug_augmenter_names_missing_libgl(slim_environment):
    code = """if True:
        from pollenlab import PollenlabError
        from pollenlab_trainers.cretan.augmentation import create_augmenter
        from pollenlab_trainers.recipes import CretanSettings
        try:
            create_augmenter(CretanSettings())
        except PollenlabError as error:
            print(error)
    """
    result = cli("-c", code, program=[sys.executable], env=slim_environment)
    assert "apt-get install libgl1" in result.stdout


def test_demo_is_marked_simulated_and_keeps_real_champion(lab, slim_environment):
    demo = run_cli_json(
        "demo", "--no-dashboard", "--workspace", lab.workspace, env=slim_environment
    )
    assert_output_compatible("demo", demo)
    assert demo["project"] == "pollen-demo"
    assert lab.champion() == 2
    assert len(lab.runs()) == 2
    assert {"simulated" in run["marks"] for run in demo["runs"]} == {True}
    counts = {row["taxon"]: row["count"] for row in demo["spectrum"]["taxa"]}
    error_count = (Counter(counts) - Counter(demo["true_counts"])).total()
    assert error_count <= 4
    assert sum(counts.values()) - error_count >= 85  # About 8% are meant to be unknown.
