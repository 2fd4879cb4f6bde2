"""A grain with a known scale gets one label from every command."""

import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from helpers.cli import run_cli_json
from helpers.factories import SMALL_SETTINGS, WEAK_SETTINGS
from pollenlab import Lab
from pollenlab.demo.synthetic_grains import MORPHOLOGIES, STAINS, draw_grain

TAXON = "simulated pored"
SCALES = {name: 0.025 * 2.5**index for index, name in enumerate(MORPHOLOGIES)}
GRAIN_COUNT = 6


@pytest.fixture(scope="module")
def sized_lab(module_lab, reference, tmp_path_factory):
    """Version 3 is a weak classifier whose size prior is distinct for each taxon."""
    directory = shutil.copytree(reference, tmp_path_factory.mktemp("sized") / "data")
    table = pd.read_csv(directory / "labels.csv")
    table.assign(um_per_px=table["label"].map(SCALES)).to_csv(directory / "labels.csv", index=False)
    for seed in (0, 1):
        module_lab.train(directory, settings=WEAK_SETTINGS | {"seed": seed})
    module_lab.ensemble([3, 4], ["hard"])
    return module_lab


def write_grains(directory, scale_source):
    """Write grains of all morphologies, each at the size of `TAXON` and labelled as it."""
    (directory / TAXON).mkdir(parents=True)
    rng, rows = np.random.default_rng(3), []
    options = {"dpi": (25_400 / SCALES[TAXON],) * 2} if scale_source == "metadata" else {}
    for index, morphology in enumerate(MORPHOLOGIES.values()):
        file = f"{TAXON}/{index}.png"
        draw_grain(morphology, STAINS[-1], rng).save(directory / file, **options)
        rows.append({"file": file, "label": TAXON, "um_per_px": SCALES[TAXON]})
    if scale_source == "table":
        pd.DataFrame(rows).to_csv(directory / "labels.csv", index=False)
    return directory


def get_labels(result):
    return [prediction.label for prediction in result.calls]


@pytest.mark.parametrize("scale_source", ["table", "metadata"])
def test_commands_agree_on_scaled_grains(sized_lab, tmp_path, scale_source):
    directory = write_grains(tmp_path / "scaled", scale_source)
    predictions = sized_lab.predict(directory, 3).calls
    unscaled = sized_lab.predict(write_grains(tmp_path / "unscaled", None), 3)
    accuracy = [prediction.label for prediction in predictions].count(TAXON) / GRAIN_COUNT
    assert accuracy > get_labels(unscaled).count(TAXON) / GRAIN_COUNT
    assert sized_lab.predict(directory / TAXON / "0.png", 3).calls[0].label == predictions[0].label
    assert sized_lab.evaluate(directory, 3).accuracy == accuracy

    ranking = sized_lab.honey_set(directory)
    assert ranking.accuracy[3] == accuracy
    assert ranking.accuracy[5] == sized_lab.evaluate(directory, 5).accuracy

    spectrum = sized_lab.honey(directory, 3)
    expected_counts = Counter(
        prediction.label for prediction in predictions if not prediction.unknown
    )
    assert {row.taxon: row.count for row in spectrum.taxa if row.count} == expected_counts


def test_scale_option_matches_table(sized_lab, tmp_path):
    expected = get_labels(sized_lab.predict(write_grains(tmp_path / "scaled", "table"), 3))
    options = "--um-per-px", SCALES[TAXON], "--model", 3, "--workspace", sized_lab.workspace
    result = run_cli_json("predict", write_grains(tmp_path / "unscaled", None), *options)
    assert [prediction["label"] for prediction in result["calls"]] == expected


def test_size_separates_identical_shapes_only_with_a_scale(sized_lab, tmp_path):
    rng = np.random.default_rng(0)

    def write_dataset(name, class_size, zoom, has_scales=True):
        rows = ["file,label,um_per_px"]
        for index in range(2 * class_size):
            label, scale = [("small", 0.15), ("large", 0.45)][index % 2]
            grain = draw_grain(MORPHOLOGIES[TAXON], STAINS[0], rng)
            grain.resize((120 * zoom,) * 2).save(tmp_path / f"{name}{index}.png")
            rows.append(f"{name}{index}.png,{label},{scale / zoom if has_scales else ''}")
        (tmp_path / f"{name}.csv").write_text("\n".join(rows))
        return tmp_path / f"{name}.csv"

    lab = Lab(sized_lab.workspace, "sizes")
    version = lab.train(write_dataset("training", 8, 1), settings=SMALL_SETTINGS).version
    assert lab.evaluate(write_dataset("scaled", 10, 2), version).accuracy == 1
    assert lab.evaluate(write_dataset("unscaled", 10, 2, has_scales=False), version).accuracy < 0.85
