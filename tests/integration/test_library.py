"""The command `library`, from simulated reference slides to a model."""

import shutil
from pathlib import Path

import pytest

from helpers.cli import run_cli_json
from helpers.factories import SMALL_FLAGS, SMALL_SETTINGS
from helpers.output_schema import assert_output_compatible
from helpers.reference_slides import (
    FIELD_COUNT,
    GRAINS_PER_FIELD,
    STRAY_FILE_STEM,
    TAXA,
    write_reference_slides,
)
from pollenlab import Lab, PollenlabError


@pytest.fixture(scope="module")
def built(empty_workspace, tmp_path_factory):
    """The directory with `reference-slides` and `mlruns`, and the command's output."""
    root = tmp_path_factory.mktemp("library")
    shutil.copytree(empty_workspace, root / "mlruns")
    write_reference_slides(root / "reference-slides")
    return root, run_cli_json("library", "reference-slides", *SMALL_FLAGS, cwd=root)


def test_every_grain_is_labelled_once(built):
    _, output = built
    assert_output_compatible("library", output)
    counts = {row["taxon"]: row["grains"] + row["set_aside"] for row in output["taxa"]}
    assert counts == dict.fromkeys(TAXA, FIELD_COUNT * GRAINS_PER_FIELD)
    assert [row["slides"] for row in output["taxa"]] == [["S0"], ["S1"]]


def test_stray_grain_is_set_aside(built):
    _, output = built
    assert list(Path(output["path"], "review", TAXA[0]).glob(f"{STRAY_FILE_STEM}-*.png"))
    assert sum(row["set_aside"] for row in output["taxa"]) <= 3


def test_run_is_marked_same_slide(built):
    root, _ = built
    [run] = Lab(root / "mlruns").runs()
    assert "same-slide" in run.marks


def test_stored_split_stays_divided(built):
    root, output = built
    inspection = Lab(root / "mlruns").inspect(output["path"])
    assert inspection.version == output["run"]["dataset_version"]
    assert all(counts["test"] for counts in inspection.split.values())


def test_repeat_keeps_decisions_and_detections(built, tmp_path):
    root, _ = built
    lab = Lab(shutil.copytree(root / "mlruns", tmp_path / "mlruns"))
    [record] = lab.datasets()
    stray_path, *_ = record.path.glob(f"review/*/{STRAY_FILE_STEM}-*")
    stray_path.rename(record.path / "grains" / TAXA[1] / stray_path.name)
    deleted_path = min(record.path.glob("grains/*/*"))
    deleted_path.unlink()
    cached_files = {path: path.stat().st_mtime_ns for path in lab.workspace.glob("cache/ref*/*/*")}

    result = lab.build_library(root / "reference-slides", settings=SMALL_SETTINGS, train=False)
    table = (result.path / "labels.csv").read_text()
    assert result.path == record.path
    assert f"{stray_path.name},{TAXA[1]},S0," in table
    assert deleted_path.name not in table
    assert len(cached_files) > 2 * FIELD_COUNT * GRAINS_PER_FIELD
    assert {path: path.stat().st_mtime_ns for path in cached_files} == cached_files


def test_crops_are_refused(empty_lab, reference):
    with pytest.raises(PollenlabError, match="crops of single grains"):
        empty_lab.build_library(reference)
