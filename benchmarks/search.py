"""Time a 50-trial search on cached features and the scoring of 22 ensembles, and track memory.

python benchmarks/search.py DATA [--workspace DIR]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psutil

import pollenlab
from pollenlab.evaluation.ensemble_selection import generate_candidates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--workspace", type=Path, help="a workspace with cached features")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temp_directory:
        lab = pollenlab.Lab(
            arguments.workspace or temp_directory, f"benchmark-{uuid.uuid4().hex[:6]}"
        )
        lab.train(arguments.data)
        print(json.dumps(time_search(lab, arguments.data) | time_ensembles(lab), indent=1))


def time_search(lab, data):
    command = [sys.executable, "-m", "pollenlab", "search", data, "--trials", "50"]
    command += ["--workspace", lab.workspace, "--project", lab.project]
    start_time, memory_gb = time.perf_counter(), []
    with psutil.Popen(command, stdout=sys.stderr, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            if line.startswith("Trial "):
                memory_gb.append(round(process.memory_info().rss / 2**30, 2))
    if process.returncode:
        sys.exit(f"The search failed with exit code {process.returncode}.")
    seconds = round(time.perf_counter() - start_time, 1)
    return {"50 trials, seconds": seconds, "GB after every tenth trial": memory_gb[9::10]}


def time_ensembles(lab):
    start_time = time.perf_counter()
    tables = [lab.predictions(version) for version in (1, 2, 3, 4)]
    metrics = [
        c.predictions.compute_metrics() for c in generate_candidates(tables, ["a", "b", "c", "d"])
    ]
    scoring_seconds = time.perf_counter() - start_time
    lab.ensemble([1, 2, 3, 4])
    return {
        f"scoring {len(metrics)} ensembles, seconds": round(scoring_seconds, 2),
        "scoring and registering them, seconds": round(
            time.perf_counter() - start_time - scoring_seconds, 1
        ),
    }


if __name__ == "__main__":
    main()
