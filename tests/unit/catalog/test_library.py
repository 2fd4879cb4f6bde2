"""How a library reads slides, screens crops and keeps decisions."""

from pathlib import Path

import numpy as np
import pytest

from helpers.factories import write_images
from pollenlab import PollenlabError
from pollenlab.catalog.library.build import update_library
from pollenlab.catalog.library.detection import DetectedCrops, discard_single_field_slides
from pollenlab.catalog.library.schema import DetectedGrain, LibraryCrop
from pollenlab.catalog.library.screening import find_appearance_outliers, find_shape_outliers
from pollenlab.catalog.library.sources import read_reference_fields
from pollenlab.catalog.library.store import Library


def create_crop(number, taxon="A", size=100, left=0, **values):
    grain = DetectedGrain(
        **{
            "file_name": f"{number}-{left}.png",
            "source_name": f"{number}.jpg",
            "source_keys": (f"hash {number}",),
            "field": f"{number}.jpg",
            "corners": (left, 0, left + size, size),
            "um_per_px": None,
            "is_cut": False,
            "covered_fraction": 0,
            "sharpness": 0.5,
            "score": 0.9,
        }
        | values
    )
    return LibraryCrop(grain=grain, taxon=taxon, slide=taxon, label=taxon)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["A/1/x.png", "A/2/x.png", "B/1/x.png"], ["A/1", "A/2", "B/1"]),
        (["zip/A/1/x.png", "zip/B/x.png"], ["A/1", "B"]),
        (["A/SA0617_1.png", "A/SA0219_1.png", "B/RA0224_1.png"], ["RA0224", "SA0219", "SA0617"]),
        (
            ["A/slide1_a.png", "A/Slide2-a.png", "B/slide1_a.png"],
            ["A/slide1", "A/slide2", "B/slide1"],
        ),
        (["A/f1_z1.png", "A/f2_z1.png", "B/f1_z1.png"], ["A", "B"]),
        (["A/IMG_1.png", "A/DSC_2.png", "B/20260114_0930.png"], ["A", "B"]),
    ],
)
def test_slides_are_read_from_the_layout(tmp_path, names, expected):
    files = read_reference_fields(write_images(tmp_path, names)).files
    assert sorted({file.slide for file in files}) == expected


def test_table_takes_precedence(tmp_path):
    write_images(tmp_path, ["A/1/x.png", "B/x.png"])
    (tmp_path / "labels.csv").write_text("file,taxon,slide\nA/1/x.png,A,May\nB/x.png,B,\n")
    assert [file.slide for file in read_reference_fields(tmp_path).files] == ["May", "B"]


def test_single_taxon_is_refused(tmp_path):
    with pytest.raises(PollenlabError, match="single taxon"):
        read_reference_fields(write_images(tmp_path, ["A/x.png", "A/y.png"]))


def test_planes_of_two_series_are_ordered_by_counter(tmp_path):
    names = ["A/S1_1A_47.png", "A/S1_1B_48.png", "A/S1_1A_78.png", "A/S1_1B_79.png"]
    group, _ = read_reference_fields(write_images(tmp_path, [*names, "B/x.png"])).group_files()
    assert [file.name for file in group] == names


def test_subdirectories_of_single_fields_are_not_slides(tmp_path):
    names = ["A/1/z.png", "A/2/z.png", "B/1/z.png", "B/2/z.png"]
    files = read_reference_fields(write_images(tmp_path, names)).files
    grains = [create_crop(0, source_name=name, field=name).grain for name in names]
    assert {file.slide for file in discard_single_field_slides(files, grains)} == {"A", "B"}


def test_shape_outliers_have_their_reason():
    outliers = {
        "cut by the edge": {"is_cut": True},
        "in a clump": {"covered_fraction": 0.6},
        "blurred": {"sharpness": 0.1},
        "too small": {"size": 40},
        "too large": {"size": 190},
    }
    crops = [create_crop(0, **values) for values in outliers.values()]
    crops += [create_crop(0, size=size) for size in range(90, 112, 2)]
    assert find_shape_outliers(crops) == dict(enumerate(outliers))


def test_dirt_cluster_and_stray_taxon_are_outliers():
    crops = [create_crop(index, "AB"[index // 30]) for index in range(60)]
    embeddings = np.random.default_rng(0).normal(size=(60, 30))
    embeddings[:3, 0] += 30
    embeddings[[3, *range(30, 60)], 1] += 30
    expected = dict.fromkeys(range(3), "unlike its taxon") | {3: "resembles B"}
    assert find_appearance_outliers(crops, embeddings) == expected


@pytest.fixture
def update(tmp_path):
    """Store crops in the library at `tmp_path`, with the first of them as an outlier."""
    (source := tmp_path / "crop").write_bytes(b"pixels")

    def update(crops):
        paths = {crop.grain.file_name: source for crop in crops}
        reasons = {crops[0].grain.file_name: "blurred"}
        detected = DetectedCrops(crops, paths, [], [])
        stored = update_library(Library(tmp_path), "library", Path("fields"), detected, reasons)
        return [crop.state for crop in stored]

    return update


def test_decisions_survive_another_detector(tmp_path, update):
    assert update([create_crop(number) for number in range(3)]) == ["review", "grains", "grains"]
    Library(tmp_path).set_state(["0-0.png"], "grains")
    Library(tmp_path).set_state(["1-0.png"], "excluded")
    shifted_crops = [create_crop(number, left=5) for number in range(3)]
    assert update(shifted_crops) == ["grains", "excluded", "grains"]
    assert len(list(tmp_path.rglob("*.png"))) == 3


def test_decision_returns_with_its_field(tmp_path, update):
    crops = [create_crop(number) for number in range(5)]
    update(crops)
    Library(tmp_path).set_state(["0-0.png"], "grains")
    update(crops[1:])
    assert not list(tmp_path.rglob("0-0.png"))
    update(crops)
    assert "grains/A/0-0.png" in (tmp_path / "labels.csv").read_text()


def test_crops_follow_a_renamed_taxon(tmp_path, update):
    update([create_crop(number, "Erika") for number in range(4)])
    update([create_crop(number, "Erica") for number in range(4)])
    assert {path.parent.name for path in tmp_path.rglob("*.png")} == {"Erica"}


def test_unknown_crop_name_is_refused(tmp_path, update):
    update([create_crop(0)])
    with pytest.raises(PollenlabError, match="has no crop"):
        Library(tmp_path).set_state(["other.png"], "grains")
