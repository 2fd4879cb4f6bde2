"""The JSON keys and CSV columns of a command, and their comparison with a release's snapshot."""

import csv
import json
from pathlib import Path

TESTS_DIRECTORY = Path(__file__).resolve().parents[1]
# The keys of these top-level objects are data, such as taxa and versions, not field names.
MAPPINGS = {"accuracy", "changed", "classes", "protected", "states", "true_counts", "unranked"}


def list_key_paths(value, path=""):
    """Return the set of nested keys, such as `runs[].metrics.val_accuracy`."""
    if isinstance(value, list):
        return {key for item in value for key in list_key_paths(item, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    paths = set()
    for key, item in value.items():
        item_path = f"{path}.{'*' if path in MAPPINGS else key}".removeprefix(".")
        paths |= {item_path, *list_key_paths(item, item_path)}
    return paths


def read_csv_columns(directory):
    """Return the header of each CSV file under `directory`, by its relative path."""
    columns = {}
    for path in sorted(Path(directory).rglob("*.csv")):
        with path.open(encoding="utf-8", newline="") as stream:
            columns[path.relative_to(directory).as_posix()] = next(csv.reader(stream))
    return columns


def describe_output(result, output_directory=None):
    """Return the snapshot of a command's parsed JSON and of the CSV files that it wrote."""
    columns = read_csv_columns(output_directory) if output_directory else {}
    return {"json_keys": sorted(list_key_paths(result)), "csv_columns": columns}


def load_snapshots():
    """Return the snapshots of all releases, then those of commands that no release has yet."""
    paths = sorted(TESTS_DIRECTORY.glob("compatibility/releases/*/outputs.json"))
    paths += TESTS_DIRECTORY.glob("contract/unreleased_outputs.json")
    return [snapshot for path in paths for snapshot in json.loads(path.read_bytes())]


def find_incompatibilities(snapshot, output):
    """List the keys of `snapshot` that `output` lacks, and the CSV headers that differ.

    New keys are allowed anywhere, and new columns after the last column of the snapshot.
    """
    missing_keys = sorted(set(snapshot["json_keys"]) - set(output["json_keys"]))
    problems = [f"missing JSON key {key}" for key in missing_keys]
    for name, expected in snapshot["csv_columns"].items():
        actual = output["csv_columns"].get(name, [])
        if actual[: len(expected)] != expected:
            problems.append(f"{name} has the columns {actual}, expected {expected}")
    return problems


def assert_output_compatible(name, result, output_directory=None):
    """Check the output of a command that is too slow for the contract tests to run again."""
    snapshots = [snapshot for snapshot in load_snapshots() if snapshot["name"] == name]
    assert snapshots, f"There is no snapshot named {name!r}"
    output = describe_output(result, output_directory)
    problems = [problem for s in snapshots for problem in find_incompatibilities(s, output)]
    assert not problems, problems
