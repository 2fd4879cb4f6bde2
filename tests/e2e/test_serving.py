"""Models outside their workspace: run by an export's script, and served over HTTP."""

import base64
import csv
import json
import os
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PIL import Image

from helpers.cli import cli
from helpers.release_fixtures import get_export as get_export, release_lab as release_lab
from helpers.releases import (
    FLOAT32_ENVIRONMENT,
    MODELS,
    assert_predictions_match,
    list_input_files,
)
from helpers.servers import find_free_port, run_server
from pollenlab.storage.workspace import Workspace

# Runs a script as if the modules in its first argument were not installed, and prints the files
# of the pollenlab modules that it imported.
RUN_WITHOUT_MODULES = """
import json, runpy, sys
sys.modules.update(dict.fromkeys(json.loads(sys.argv.pop(1))))
sys.argv.pop(0)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    modules = filter(None, list(sys.modules.values()))
    print(json.dumps([module.__file__ for module in modules if "pollenlab" in module.__name__]))
"""


@pytest.fixture(scope="module")
def server_url(release_lab):
    """MLflow's server, on an adapted version that release 0.1.0 registered."""
    port, model_uri = find_free_port(), f"models:/pollen/{MODELS['adapted']['version']}"
    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", model_uri, "-p", port]
    variables = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "MLFLOW_TRACKING_URI": Workspace.from_directory(release_lab.workspace).tracking_uri,
    }
    environment = os.environ | FLOAT32_ENVIRONMENT | variables
    with run_server([*command, "--env-manager", "local"], port, env=environment):
        yield f"http://127.0.0.1:{port}/invocations"


def list_unrequired_modules(requirements):
    """Return the installed modules that pip would not install for `requirements`."""
    required, pending = {"pollenlab"}, list(requirements)
    while pending:
        requirement = Requirement(pending.pop())
        name, marker = canonicalize_name(requirement.name), requirement.marker
        if name not in required and (not marker or marker.evaluate({"extra": ""})):
            required.add(name)
            pending += metadata.requires(name) or []
    return [
        module
        for module, distributions in metadata.packages_distributions().items()
        if required.isdisjoint(map(canonicalize_name, distributions))
    ]


def encode_file(path):
    return base64.b64encode(path.read_bytes()).decode()


@pytest.fixture(scope="module")
def unrequired_modules(get_export):
    return list_unrequired_modules((get_export("adapted") / "requirements.txt").read_text().split())


def test_export_requires_no_training_library(unrequired_modules):
    assert {"tensorflow", "keras", "streamlit"} <= set(unrequired_modules)


def run_export_script(directory, files, unrequired_modules, **variables):
    """Run `predict.py` with only its requirements, and return the rows of its CSV."""
    # `predict` looks for the scale in a table beside the images.
    (files[0].parent / "labels.csv").write_text("file,um_per_px\n")
    output_path = directory.with_suffix(".csv")
    result = cli(
        *(json.dumps(unrequired_modules), directory / "predict.py", *files, "--out", output_path),
        program=[sys.executable, "-c", RUN_WITHOUT_MODULES],
        env=os.environ | FLOAT32_ENVIRONMENT | variables,
    )
    module_files = json.loads(result.stdout.splitlines()[-1])
    assert module_files
    assert [file for file in module_files if not Path(file).is_relative_to(directory)] == []
    return [
        row | {"confidence": float(row["confidence"]), "unknown": json.loads(row["unknown"])}
        for row in csv.DictReader(output_path.read_text().splitlines())
    ]


@pytest.mark.parametrize("name", ["soft-ensemble", "adapted", "stack-kernel"])
def test_export_script_needs_only_its_requirements(get_export, unrequired_modules, name):
    rows = run_export_script(get_export(name), list_input_files(name), unrequired_modules)
    assert_predictions_match(rows, name)


def test_descriptor_export_script_needs_only_its_requirements(get_export, unrequired_modules):
    # Compiling the export's kernels takes 15 s. Interpreted, they give other rounding.
    files = list_input_files("described")
    rows = run_export_script(
        get_export("described"), files, unrequired_modules, NUMBA_DISABLE_JIT="1"
    )
    assert [row["label"] for row in rows] == ["simulated pored", "simulated spiny"]


def test_server_labels_base64_images(server_url):
    rows = [{"image": encode_file(path)} for path in list_input_files("adapted")]
    response = requests.post(server_url, json={"dataframe_records": rows})
    assert_predictions_match(response.json()["predictions"], "adapted")


def test_server_labels_a_tensor_of_pixels(server_url):
    pixels = np.asarray(Image.open(list_input_files("adapted")[0]))
    (row,) = requests.post(server_url, json={"inputs": [pixels.tolist()]}).json()["predictions"]
    assert row["confidence"] == pytest.approx(MODELS["adapted"]["calls"][0]["confidence"], abs=1e-3)


@pytest.mark.parametrize(
    ("image", "message"),
    [("AAAA", "No image could be read"), ("A", "invalid base64"), (None, "not the bytes")],
)
def test_server_names_unreadable_content(server_url, image, message):
    response = requests.post(server_url, json={"dataframe_records": [{"image": image}]})
    assert response.status_code == 400
    assert message in response.text


def make_path_request(route, path):
    """Return the arguments of a request that names the image file `path`."""
    table = pd.DataFrame({"file": [path]})
    if route in ("text/csv", "application/vnd.apache.parquet"):
        data = table.to_csv(index=False) if route == "text/csv" else table.to_parquet()
        return {"data": data, "headers": {"Content-Type": route}}
    bodies = {
        "records": {"dataframe_records": [{"file": path}]},
        "split": {"dataframe_split": {"columns": ["file"], "data": [[path]]}},
        "inputs list": {"inputs": [path]},
        "inputs scalar": {"inputs": path},
        "inputs column": {"inputs": {"file": [path]}},
        "instances list": {"instances": [path]},
        "instances column": {"instances": [{"file": path}]},
        "unwrapped": {"messages": [], "file": path},
    }
    return {"json": bodies[route]}


@pytest.mark.parametrize(
    "route",
    [
        *("records", "split", "inputs list", "inputs scalar", "inputs column", "instances list"),
        *("instances column", "unwrapped", "text/csv", "application/vnd.apache.parquet"),
    ],
)
def test_server_refuses_file_paths(server_url, route):
    path = str(list_input_files("adapted")[0].resolve())
    response = requests.post(server_url, **make_path_request(route, path))
    assert response.status_code == 400
    assert "does not open file paths" in response.text


def test_server_does_not_take_the_image_column_for_a_path(server_url):
    path = str(list_input_files("adapted")[0].resolve())
    assert (
        requests.post(server_url, json={"dataframe_records": [{"image": path}]}).status_code == 400
    )
