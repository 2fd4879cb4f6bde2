"""Commands keep the JSON keys and CSV columns of every release.

The commands of a snapshot run in order on the release's workspace, and write their files to `out`.
A command that no release has yet needs an entry in `unreleased_outputs.json`.
"""

import json
import logging
import shutil
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from helpers.output_schema import (
    TESTS_DIRECTORY,
    describe_output,
    find_incompatibilities,
    load_snapshots,
)
from helpers.releases import open_release
from pollenlab.cli.main import main

SNAPSHOTS = load_snapshots()
REPLAYED = [snapshot for snapshot in SNAPSHOTS if "checked_in" not in snapshot]
NOT_REPLAYED = [snapshot for snapshot in SNAPSHOTS if "checked_in" in snapshot]


def get_name(snapshot):
    return snapshot["name"]


def run_command(snapshot):
    """Return the description of the command's output, or its error message."""
    shutil.rmtree("out", ignore_errors=True)
    for path, text in snapshot.get("input_files", {}).items():
        Path(path).write_text(text, encoding="utf-8")
    result = CliRunner().invoke(main, [*snapshot["arguments"], "--json"])
    if result.exit_code:
        return f"{result.stderr} {result.exception!r}"
    return describe_output(json.loads(result.stdout), snapshot.get("output_directory", "out"))


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    logger, sigterm_handler = logging.getLogger("pollenlab"), signal.getsignal(signal.SIGTERM)
    with open_release(tmp_path_factory.mktemp("release")), pytest.MonkeyPatch.context() as patch:
        # `dashboard` would serve until it is interrupted.
        patch.setattr("pollenlab_dashboard.launch.launcher", lambda *arguments: None)
        # Commands configure the logger and the signal handler of their process.
        for attribute in ("handlers", "propagate", "level"):
            patch.setattr(logger, attribute, getattr(logger, attribute))
        try:
            return {snapshot["name"]: run_command(snapshot) for snapshot in REPLAYED}
        finally:
            signal.signal(signal.SIGTERM, sigterm_handler)


def test_every_command_has_a_snapshot():
    assert {snapshot["arguments"][0] for snapshot in SNAPSHOTS} == set(main.commands)


@pytest.mark.parametrize("snapshot", NOT_REPLAYED, ids=get_name)
def test_slow_command_is_checked_by_its_own_test(snapshot):
    source = (TESTS_DIRECTORY / snapshot["checked_in"]).read_text(encoding="utf-8")
    assert f'assert_output_compatible("{snapshot["name"]}"' in source


@pytest.mark.parametrize("snapshot", REPLAYED, ids=get_name)
def test_command_keeps_its_keys_and_columns(outputs, snapshot):
    output = outputs[snapshot["name"]]
    assert isinstance(output, dict), output
    assert find_incompatibilities(snapshot, output) == []


@pytest.mark.parametrize(
    ("result", "header", "problem_count"),
    [
        ({"rows": [{"a": 1, "new": 2}], "more": 3}, "x,y,z", 0),
        ({"rows": [{"renamed": 1}]}, "x,y", 1),
        ({"rows": [{"a": 1}]}, "y,x", 1),
        ({"rows": [{"a": 1}]}, "x,z,y", 1),
        ({"rows": [{"a": 1}]}, "x", 1),
    ],
)
def test_only_additions_are_compatible(tmp_path, result, header, problem_count):
    snapshot = {"json_keys": ["rows", "rows[].a"], "csv_columns": {"table.csv": ["x", "y"]}}
    (tmp_path / "table.csv").write_text(header)
    problems = find_incompatibilities(snapshot, describe_output(result, tmp_path))
    assert len(problems) == problem_count
