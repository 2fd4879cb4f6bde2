"""Time every command in every interface, at several input sizes. Use an idle machine.

python benchmarks/speed.py DATA [--only NAME ...] [--sizes N ...] [--peer COMMAND] [--out FILE]

DATA has a directory for each taxon. A NAME is a scenario, or a row with the rows that it requires.
Each row is printed, and appended to FILE as JSON, when it ends. The peer is a program to compare
with: it is given directories to train on and to predict, and prints its grains per second. Weights
must already be downloaded. Inputs and models are kept in --cache. A failed row exits 1.
"""

import argparse
import json
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

import dashboard
import scenarios
import synthetic_inputs
from interfaces import INTERFACES, PROJECT, Step, time_cli_steps, time_command
from pollenlab import Lab

PEER_SCENARIO = "peer"
MAX_SCALING_RATIO = 1.1
"""The target: ten times the input costs at most eleven times the time."""

_PEER_PREDICTION_STRIDE = 10  # The peer's rate excludes its start, so a sample of DATA gives it.


class ResultLog:
    """Prints each result, and appends it to a JSON Lines file if `path` is given."""

    def __init__(self, path):
        self.path, self.rows = path, []

    def add_row(self, scenario, size, interface, name, result):
        row = {"scenario": scenario, "size": size, "interface": interface, "row": name, **result}
        self.rows.append(row)
        if self.path:
            with self.path.open("a", encoding="utf-8") as stream:
                print(json.dumps(row), file=stream)
        print(f"{scenario}, {size:,}, {interface}, {name}: {result}", flush=True)

    def format_table(self):
        """Return the seconds of each row by size, and flag any superlinear growth."""
        times = {}
        for row in self.rows:
            if "seconds" in row:
                by_interface = times.setdefault((row["scenario"], row["row"]), {})
                by_interface.setdefault(row["interface"], {})[row["size"]] = row["seconds"]
        table = [
            [*key, *(_format_times(by_interface.get(name, {})) for name in INTERFACES)]
            for key, by_interface in times.items()
        ]
        return tabulate(table, ("scenario", "row", *INTERFACES), "github", disable_numparse=True)


def _format_times(seconds_by_size):
    sizes = sorted(seconds_by_size)
    text = " → ".join(f"{seconds_by_size[size]:g}" for size in sizes)
    if len(sizes) < 2:
        return text
    small, large = (max(seconds_by_size[size], 0.01) / size for size in sizes[-2:])
    return f"{text} (superlinear)" if large > MAX_SCALING_RATIO * small else text


def compare_with_peer(options, log):
    """Time whole processes on DATA, and log the ratios. The model becomes the cached champion."""
    files, cache = sorted(options.data.glob("*/*")), options.cache
    sample_files = files[::_PEER_PREDICTION_STRIDE]
    steps = [
        Step("train", f"train {shlex.quote(str(options.data))}"),
        Step("promote", "promote 1"),
        Step("predict", f"predict {shlex.quote(str(options.data))}"),
        Step("predict, one grain", f"predict {shlex.quote(str(files[0]))}"),
    ]
    workspace, results = cache / "champion", {}
    shutil.rmtree(workspace, ignore_errors=True)
    workspace.mkdir()
    for name, results[name] in time_cli_steps(steps, workspace, options.timeout):
        log.add_row(PEER_SCENARIO, len(files), "cli", name, results[name])
    with tempfile.TemporaryDirectory(dir=cache) as sample_directory:
        for path in sample_files:
            (directory := Path(sample_directory, path.parent.name)).mkdir(exist_ok=True)
            shutil.copy(path, directory)
        command = [*shlex.split(options.peer), options.data, sample_directory]
        results["peer"], output = time_command(command, options.timeout)
    log.add_row(PEER_SCENARIO, len(files), "cli", "the peer, whole process", results["peer"])
    if any("error" in result for result in results.values()):
        return
    peer_results = json.loads(output)
    peer_rate = peer_results[Path(sample_directory).name]["grains_per_s"]
    seconds, rate = results["train"]["seconds"], len(files) / results["predict"]["seconds"]
    for name, value, peer_value, ratio in (
        ("train, seconds", seconds, peer_results["train_s"], peer_results["train_s"] / seconds),
        ("predict, grains a second", rate, peer_rate, rate / peer_rate),
    ):
        comparison = {"pollenlab": round(value, 1), "peer": peer_value, "ratio": round(ratio, 2)}
        log.add_row(PEER_SCENARIO, len(files), "cli", name, comparison)


def select_steps(steps, names):
    """Return the steps that have one of `names`, with the earlier steps that they require."""
    names = set(names)
    for step in reversed(steps):
        if step.name in names:
            names.update(step.requires)
    return [step for step in steps if step.name in names]


def copy_base_workspace(scenario, size, options, workspace):
    """Create `workspace` with what `scenario` starts from, which is built once in the cache."""
    if scenario.base_workspace == "runs":
        lab = Lab(options.cache / f"runs-{size}", PROJECT)
        dashboard.populate_workspace(lab, size)
    elif scenario.base_workspace == "champion":
        lab = Lab(options.cache / "champion", PROJECT)
        if not lab.champion():
            lab.promote(lab.train(options.data).version)
    else:
        workspace.mkdir()
        return
    shutil.copytree(lab.workspace, workspace, ignore=shutil.ignore_patterns("cache"))


def time_scenario(name, options, log):
    """Time the selected rows of the scenario `name` at each size, in each interface."""
    scenario = scenarios.SCENARIOS[name]
    for size in options.sizes or [max(1, round(options.scale * n)) for n in scenario.sizes]:
        inputs = synthetic_inputs.Inputs(options.data, size, options.cache)
        steps = scenario.list_steps(inputs)
        if name not in options.only and not (steps := select_steps(steps, options.only)):
            return
        scenario.create_inputs(inputs)
        for interface in options.interfaces:
            with tempfile.TemporaryDirectory(dir=options.cache) as temp_directory:
                workspace = Path(temp_directory, "mlruns")
                copy_base_workspace(scenario, size, options, workspace)
                for row_name, result in INTERFACES[interface](steps, workspace, options.timeout):
                    log.add_row(name, size, interface, row_name, result)


def parse_options(default_cache):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="*", default=list(scenarios.SCENARIOS), metavar="NAME")
    parser.add_argument("--list", action="store_true", help="list the scenarios and their rows")
    parser.add_argument("--interfaces", nargs="*", default=list(INTERFACES), choices=INTERFACES)
    parser.add_argument("--sizes", nargs="+", type=int, help="replaces the scenarios' sizes")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the scenarios' sizes")
    parser.add_argument("--peer", help="the peer's command line")
    parser.add_argument("--cache", type=Path, default=default_cache)
    parser.add_argument("--out", type=Path, metavar="FILE")
    parser.add_argument("--timeout", type=float, default=3600, help="in seconds, for each row")
    options = parser.parse_args()
    options.data, options.cache = options.data.resolve(), options.cache.resolve()
    inputs, known_names = synthetic_inputs.Inputs(options.data, 1, options.cache), set()
    for name, scenario in scenarios.SCENARIOS.items():
        row_names = [step.name for step in scenario.list_steps(inputs)]
        known_names.update([name, *row_names])
        if options.list:
            print(f"{name}, sizes {scenario.sizes}: {'; '.join(row_names)}")
    if unknown_names := set(options.only) - known_names:
        parser.error(f"--only has unknown names {sorted(unknown_names)}. See --list.")
    if options.list:
        parser.exit()
    return options


def main():
    with tempfile.TemporaryDirectory() as temp_directory:
        options = parse_options(Path(temp_directory))
        options.cache.mkdir(parents=True, exist_ok=True)
        os.environ["POLLENLAB_JOB_LOCK"] = str(options.cache / "job.lock")
        log = ResultLog(options.out)
        if options.peer:
            compare_with_peer(options, log)
        for name in scenarios.SCENARIOS:
            time_scenario(name, options, log)
    print(f"\n{log.format_table()}")
    sys.exit(any("error" in row for row in log.rows))


if __name__ == "__main__":
    main()
