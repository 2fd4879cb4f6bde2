"""Measure a recipe on real changes of slide and laboratory, and on debris and unseen taxa.

python benchmarks/transfer.py DATA OUTPUT [--half development] [--recipe R] [--set key=value]
python benchmarks/transfer.py DATA OUTPUT --peer "python benchmarks/peer.py"

DATA is the directory of real data that CONTRIBUTING.md describes. OUTPUT keeps the crops and the
cached features between calls. `transfer_data.py` defines the rows. A peer's command gets a training
directory and test directories, and prints {"TEST_NAME": {"accuracy": ...}} as JSON.
"""

import argparse
import json
import shlex
import subprocess
import sys
import uuid
from pathlib import Path

import numpy as np
import pandas as pd

import pollenlab
from pollenlab.io import read_image
from pollenlab.serving import ClassifierOutput, map_inference_batches
from pollenlab.settings import read_settings
from transfer_data import HALVES, THREE_LABS, write_benchmark_data

OPEN_SET_ROWS = ("unseen taxa", "unseen taxa, other laboratory", "debris, Catania", "debris, honey")
TRAINING_SETS = ("train", "adaptation")


def list_rows(model_directory):
    """Return the directories of a model's test rows."""
    return [path for path in sorted(model_directory.iterdir()) if path.name not in TRAINING_SETS]


def score_row(model, directory):
    """Return the fractions of the grains in `directory` that are correct, unknown and so on."""
    paths = sorted(directory.glob("*/*"))

    def classify_batch(batch):
        return [model.classify(list(map(read_image, batch)), needs_embeddings=False)]

    output = ClassifierOutput.from_batches(
        list(map_inference_batches(model, classify_batch, paths))
    )
    is_unknown = output.inlier_scores < model.metadata.unknown_threshold
    scores = {"grains": len(paths), "unknown": is_unknown.mean()}
    if directory.name in OPEN_SET_ROWS:
        return scores
    ranking = np.array(model.metadata.classes)[np.argsort(-output.probabilities, axis=1)]
    is_match = ranking == np.array([path.parent.name for path in paths])[:, None]
    return scores | {
        "top-1": is_match[:, 0].mean(),
        "top-3": is_match[:, :3].any(axis=1).mean(),
        "wrong, not unknown": (~is_match[:, 0] & ~is_unknown).mean(),
    }


def score_recipe(lab, model_directory, arguments):
    """Train on one model's training set, and yield the name and the scores of each row."""
    settings = read_settings(None, arguments.set)
    run = lab.train(model_directory / "train", arguments.recipe, settings)
    model = lab.model(run.version)
    for directory in list_rows(model_directory):
        simulated_score = {"simulated transfer": run.metrics["val_transfer"]}
        yield directory.name, score_row(model, directory) | simulated_score
        if arguments.adapt and directory.name in THREE_LABS:
            adaptation_directory = model_directory.parent / directory.name / "adaptation"
            adapted = lab.model(lab.adapt(adaptation_directory, run.version).version)
            yield f"{directory.name}, adapted", score_row(adapted, directory)
            if directory.name == "catania":
                debris_directory = model_directory / "debris, Catania"
                yield f"{debris_directory.name}, adapted", score_row(adapted, debris_directory)


def score_peer(command, model_directory):
    """Yield the name and the scores of each closed-set row. The peer calls nothing unknown."""
    rows = [path for path in list_rows(model_directory) if path.name not in OPEN_SET_ROWS]
    process = subprocess.run(
        [*shlex.split(command), model_directory / "train", *rows],
        stdout=subprocess.PIPE,
        check=True,
    )
    results = json.loads(process.stdout)
    for row in rows:
        scores = results[row.name]
        yield row.name, {"top-1": scores["accuracy"], "top-3": scores.get("top_3", np.nan)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--half", choices=HALVES, default="development")
    parser.add_argument("--recipe")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--models", nargs="+", help="the training sets to use; default: all")
    parser.add_argument("--adapt", action="store_true", help="also adapt to each of three-labs")
    parser.add_argument("--peer", metavar="COMMAND", help="score this command, not a recipe")
    arguments = parser.parse_args()
    workspace, directory = arguments.output / "workspace", arguments.output / arguments.half
    if not directory.exists():
        write_benchmark_data(arguments.data.resolve(), directory, arguments.half)

    results = {}
    for name in arguments.models or sorted(path.name for path in directory.glob("models/*")):
        model_directory = directory / "models" / name
        if arguments.peer:
            rows = score_peer(arguments.peer, model_directory)
        else:
            lab = pollenlab.Lab(workspace, f"{name}-{uuid.uuid4().hex[:8]}")
            rows = score_recipe(lab, model_directory, arguments)
        for row, scores in rows:
            results[name, row] = scores
            print(f"{name}, {row}: {json.dumps(scores)}", file=sys.stderr)
    table = pd.DataFrame.from_dict(results, orient="index")
    row_names = table.index.get_level_values(1)
    is_change = ~row_names.isin([*OPEN_SET_ROWS, "same preparation"])
    means = table[is_change & ~row_names.str.endswith("adapted")].mean()
    print(table.round(3).to_string(na_rep=""))
    print(f"\nMean over the real changes:\n{means.round(3).to_string()}")


if __name__ == "__main__":
    main()
