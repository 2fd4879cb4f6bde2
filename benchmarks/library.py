"""How many mislabelled grains a library's screening sets aside, and the coverage of its sets.

Usage: python benchmarks/library.py FIELDS WORKSPACE [SETTING=VALUE...]

FIELDS has a directory of reference fields for each taxon. Stray grains are simulated by moving real
crops to another taxon's slide, so they keep the stain of their own slide.
"""

import sys

import numpy as np

from pollenlab import Lab
from pollenlab.catalog import Library
from pollenlab.catalog.library.screening import find_appearance_outliers
from pollenlab.data import load_dataset
from pollenlab.recipes import find_recipe

STRAY_COUNT, REPEAT_COUNT = 20, 20


def measure_stray_recall(crops, embeddings):
    rng, is_found = np.random.default_rng(0), []
    for _ in range(REPEAT_COUNT):
        moved_crops, indices = list(crops), rng.choice(len(crops), STRAY_COUNT, replace=False)
        for index in indices:
            hosts = [crop for crop in crops if crop.taxon != crops[index].taxon]
            moved_crops[index] = hosts[rng.integers(len(hosts))]
        outliers = find_appearance_outliers(moved_crops, embeddings)
        is_found += [index in outliers for index in indices]
    return np.mean(is_found)


def main():
    fields, workspace, *pairs = sys.argv[1:]
    lab, settings = Lab(workspace), dict(pair.split("=") for pair in pairs)
    result = lab.build_library(fields, settings=settings)
    print(f"Grains: {sum(row.grains for row in result.taxa)}")
    print(f"Set aside: {sum(row.set_aside for row in result.taxa)}")

    dataset, recipe = load_dataset(result.path).deduplicate_grains(), find_recipe(None)
    embeddings = lab.library_service.embed_dataset(recipe, recipe.parse_settings(settings), dataset)
    crops_by_path = {path: crop for crop, path in Library(result.path).list_crop_files("grains")}
    crops = [crops_by_path[grain.path] for grain in dataset.grains]
    print(f"Simulated strays set aside: {measure_stray_recall(crops, embeddings):.1%}")

    table = lab.predictions(result.run.version).select("test", "clean")
    is_in_set = lab.model(result.run.version).set_calibration.select_classes(table.probabilities)
    rows = np.arange(len(table))
    is_in_set[rows, table.probabilities.argmax(axis=1)] = True
    print(f"Test grains: {len(table)}, accuracy {table.is_correct.mean():.1%}")
    print(f"Set coverage: {is_in_set[rows, table.labels].mean():.1%}")
    print(f"Mean set size: {is_in_set.sum(axis=1).mean():.2f}")


if __name__ == "__main__":
    main()
