"""Cross-validate a recipe through the public API: train on files, then predict held-out files.

python benchmarks/accuracy.py DATA [--folds 10] [--recipe R] [--set key=value]

Folds are grouped by slide if DATA has slides. --random-folds ignores slides, as a diagnostic.
"""

import argparse
import csv
import json
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

import pollenlab
from perturbations import CONDITIONS, read_perturbed_image
from pollenlab.data.loader import load_dataset
from pollenlab.evaluation.intervals import compute_wilson_interval
from pollenlab.settings import read_settings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="of the folds and the simulations")
    parser.add_argument("--recipe")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--conditions", nargs="+", default=list(CONDITIONS), choices=CONDITIONS)
    parser.add_argument("--workspace", type=Path, help="keep cached features here between calls")
    parser.add_argument("--random-folds", action="store_true")
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.data.resolve())
    if arguments.random_folds:
        dataset = replace(dataset, grains=tuple(replace(g, slide=None) for g in dataset.grains))
    conditions = arguments.conditions if dataset.dimensions == 2 else ["same preparation"]
    correct_by_slide = defaultdict(list)
    folds = StratifiedGroupKFold(arguments.folds, shuffle=True, random_state=arguments.seed)
    outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as temp_directory:
        manifest_path = Path(temp_directory, "fold.csv")
        for fold, (train_indices, test_indices) in enumerate(
            folds.split(dataset.labels, dataset.labels, dataset.group_indices), start=1
        ):
            rows = [(g.path, g.label, g.slide) for g in (dataset.grains[i] for i in train_indices)]
            with manifest_path.open("w", newline="", encoding="utf-8") as stream:
                csv.writer(stream).writerows([("file", "label", "slide"), *rows])
            lab = pollenlab.Lab(
                arguments.workspace or Path(temp_directory, "mlruns"), f"fold-{fold}"
            )
            version = lab.train(
                manifest_path, arguments.recipe, read_settings(None, arguments.set)
            ).version
            grains = [dataset.grains[i] for i in test_indices]
            for name in conditions:
                images = [
                    (g.label, read_perturbed_image(g.path, name, [arguments.seed, int(g.id, 16)]))
                    for g in grains
                ]
                predictions = lab.predict(images, version).calls
                outcomes[name] += [
                    (p.label == p.file, p.unknown, p.confidence) for p in predictions
                ]
            for grain, prediction in zip(grains, predictions, strict=True):
                correct_by_slide[grain.slide].append(prediction.label == grain.label)
            print(f"Fold {fold} of {arguments.folds} done", file=sys.stderr)
    results = {name: summarize_outcomes(rows) for name, rows in outcomes.items()}
    if dataset.has_slides:
        results["correct, by slide"] = {
            s: f"{sum(r)}/{len(r)}" for s, r in correct_by_slide.items()
        }
    print(json.dumps(results, indent=1))


def summarize_outcomes(rows):
    """Return the means of (is correct, is unknown, confidence) rows, with a Wilson interval."""
    accuracy, unknown, confidence = np.mean(rows, axis=0).round(4).tolist()
    interval = np.round(compute_wilson_interval(accuracy * len(rows), len(rows)), 4).tolist()
    return {
        "accuracy": accuracy,
        "interval": interval,
        "unknown": unknown,
        "confidence": confidence,
    }


if __name__ == "__main__":
    main()
