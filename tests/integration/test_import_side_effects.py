"""MLflow imports our plug-in into every program of the environment, which must not notice."""

import json
import logging
import os
import sys

import pytest

from helpers.cli import cli

PREFIXES = ("MLFLOW_", "_MLFLOW_", "OPENVINO_", "HF_", "TF_")
# MLflow also turns telemetry off where it detects a test run or CI.
TELEMETRY_SWITCHES = ("PYTEST_", "CI", "DO_NOT_TRACK")
# Telemetry is asserted by its switches. If they fail, no report may leave the machine.
NETWORK_GUARD = """
import os, socket, sys

def refuse_network(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise OSError("no network in this test")

sys.addaudithook(refuse_network)
"""
STATE_PROBE = """
import json, logging

def read_state():
    loggers = [logging.getLogger(name) for name in ("", "alembic", "pollenlab")]
    return {
        "environment": dict(os.environ),
        "loggers": [(log.level, len(log.handlers), log.propagate) for log in loggers],
    }
"""


def run_interpreter(code, cwd):
    """Run `code` without the variables that the test process has set. Return its JSON output."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(PREFIXES + TELEMETRY_SWITCHES)
    }
    script = NETWORK_GUARD + STATE_PROBE + code
    return json.loads(cli("-c", script, program=[sys.executable], env=environment, cwd=cwd).stdout)


def test_importing_plugin_changes_neither_environment_nor_logging(tmp_path):
    before, after = run_interpreter(
        "before = read_state()\n"
        "import pollenlab.mlflow_plugin\n"
        "print(json.dumps([before, read_state()]))",
        tmp_path,
    )
    assert after == before


@pytest.fixture(scope="module")
def state_after_mlflow_import(tmp_path_factory):
    code = """
import mlflow
print(json.dumps(read_state() | {
    "plugin_loaded": "pollenlab.mlflow_plugin" in sys.modules,
    "mlflow_level": logging.getLogger("mlflow").getEffectiveLevel(),
}))
"""
    return run_interpreter(code, tmp_path_factory.mktemp("mlflow"))


def test_importing_mlflow_loads_plugin_and_sets_no_variables(state_after_mlflow_import):
    assert state_after_mlflow_import["plugin_loaded"]
    names = state_after_mlflow_import["environment"]
    assert [name for name in names if name.startswith(("MLFLOW_", "OPENVINO_", "HF_"))] == []


def test_importing_mlflow_keeps_its_default_log_level(state_after_mlflow_import):
    assert state_after_mlflow_import["mlflow_level"] == logging.INFO


@pytest.mark.parametrize(
    ("call", "library", "variable", "expected"),
    [
        ("context.open_project().client", "mlflow", "MLFLOW_DISABLE_TELEMETRY", "true"),
        ("predict(GRAIN)", "openvino", "OPENVINO_TELEMETRY_OPTOUT", "1"),
    ],
)
def test_telemetry_is_off_before_pollenlab_imports_library(
    lab, sample, tmp_path, call, library, variable, expected
):
    code = f"""
GRAIN, values = {str(min(sample.iterdir()))!r}, []

class ImportObserver:
    def find_spec(self, name, path, target=None):
        if name == {library!r}:
            values.append(os.environ.get({variable!r}))

sys.meta_path.insert(0, ImportObserver())
import pollenlab
pollenlab.Lab().{call}
print(json.dumps(values))
"""
    assert set(run_interpreter(code, tmp_path)) == {expected}
