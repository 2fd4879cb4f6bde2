"""Measure the CPU time of `predict` on unseen grains, and its labels on another instruction set.

python benchmarks/predict.py DATA OTHER WORKSPACE [--peer COMMAND]

The default recipe is trained on DATA, and predicts its test grains and OTHER, which is another
laboratory's. Both have a directory for each taxon. Training grains would flatter the cascade.
The peer gets a training directory and a test directory. Start-up times are excluded.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pollenlab

PROJECT = "predict"
OTHER_GRAIN_COUNT = 160
WARM_UP_GRAIN_COUNT = 16


def copy_grains(paths, directory):
    """Copy `paths` into class directories under `directory`, and return it."""
    for path in paths:
        (directory / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, directory / path.parent.name)
    return directory


def measure_command_seconds(command):
    """Return the CPU seconds of `command`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def count_changes_without_avx(lab, version, directory, calls):
    """Return how many of `calls` change when the network may use only SSE4.1."""
    arguments = [directory, "--model", str(version), "--workspace", lab.workspace]
    process = subprocess.run(
        [sys.executable, "-m", "pollenlab", "predict", *arguments, "--project", PROJECT, "--json"],
        env=os.environ | {"ONEDNN_MAX_CPU_ISA": "SSE41"},
        stdout=subprocess.PIPE,
        check=True,
    )
    pairs = list(zip(calls, json.loads(process.stdout)["calls"], strict=True))
    changed = [call for call, other in pairs if call.label != other["label"]]
    return {
        "other label": len(changed),
        "of those, not unknown": sum(not call.unknown for call in changed),
        "other unknown flag": sum(call.unknown != other["unknown"] for call, other in pairs),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "other", "workspace"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--peer", metavar="COMMAND")
    arguments = parser.parse_args()
    lab = pollenlab.Lab(arguments.workspace, PROJECT)
    run = lab.train(arguments.data, settings={"refit": False, "folds": 10})
    print(json.dumps({name: value for name, value in run.metrics.items() if "accuracy" in name}))
    test_paths = list(map(Path, lab.predictions(run.version).select("test", "clean").rows["file"]))
    other_paths = sorted(arguments.other.glob("*/*"))
    other_paths = other_paths[:: max(1, len(other_paths) // OTHER_GRAIN_COUNT)]
    with tempfile.TemporaryDirectory() as temp_directory:
        warm_up = copy_grains(test_paths[:WARM_UP_GRAIN_COUNT], Path(temp_directory, "warm-up"))
        for name, paths in (("same preparation", test_paths), ("other laboratory", other_paths)):
            directory = copy_grains(paths, Path(temp_directory, name))
            lab.predict(warm_up, run.version)
            start_time = time.process_time()
            calls = lab.predict(directory, run.version).calls
            milliseconds = 1000 * (time.process_time() - start_time) / len(paths)
            result = {"grains": len(paths), "ms a grain": round(milliseconds, 1)}
            result |= count_changes_without_avx(lab, run.version, directory, calls)
            print(f"{name}: {json.dumps(result)}", flush=True)
        if arguments.peer:
            command = [*shlex.split(arguments.peer), warm_up]
            sample_paths = test_paths[::3]
            sample = copy_grains(sample_paths, Path(temp_directory, "peer"))
            seconds = measure_command_seconds([*command, sample]) - measure_command_seconds(command)
            print(f"peer: {1000 * seconds / len(sample_paths):.1f} ms a grain")


if __name__ == "__main__":
    main()
