"""Detection of duplicates that were rotated by any angle."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from pollenlab.data.loader import load_dataset
from pollenlab.data.rotations import compute_rotation_signature, find_rotated_duplicates
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.demo.synthetic_grains import MORPHOLOGIES, STAINS, draw_grain

AUGMENTATIONS = [
    lambda image: ImageOps.mirror(image).rotate(90, expand=True),
    lambda image: image.rotate(37, Image.Resampling.BILINEAR),
    lambda image: ImageOps.flip(image).rotate(200, fillcolor="white"),
    lambda image: image.rotate(45, Image.Resampling.BICUBIC, expand=True),
    lambda image: ImageOps.contain(image.rotate(-20, expand=True), (224, 224)),
]


def test_rotated_and_mirrored_duplicates_share_group_and_subset(tmp_path):
    rng = np.random.default_rng(0)
    for morphology in ("simulated spiny", "simulated oval"):
        (tmp_path / morphology).mkdir()
        for number in range(5):
            original = draw_grain(MORPHOLOGIES[morphology], STAINS[0], rng)
            for index, image in enumerate(
                [original, *(apply(original) for apply in AUGMENTATIONS)]
            ):
                image.save(tmp_path / morphology / f"{number}-{index}.jpg", quality=90)
    split = split_dataset(load_dataset(tmp_path).deduplicate_grains(), SplitAssignments())
    originals = [(grain.label, grain.path.name[0]) for grain in split.dataset.grains]
    assert len(set(split.dataset.group_indices)) == 10
    assert len(set(zip(originals, split.dataset.group_indices, strict=True))) == 10
    assert len(set(zip(originals, split.subsets, strict=True))) == 10


@pytest.mark.parametrize("morphology", MORPHOLOGIES)
def test_distinct_grains_of_one_morphology_are_not_duplicates(morphology):
    rng = np.random.default_rng(1)
    grains = [draw_grain(MORPHOLOGIES[morphology], STAINS[0], rng) for _ in range(25)]
    assert find_rotated_duplicates([compute_rotation_signature(grain) for grain in grains]) == []


def test_blank_images_are_not_duplicates():
    blanks = [Image.new("RGB", (64, 64), (level,) * 3) for level in (0, 128, 255)]
    assert find_rotated_duplicates([compute_rotation_signature(blank) for blank in blanks]) == []
