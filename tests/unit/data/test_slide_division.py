"""Splits of datasets that have one slide for each taxon."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from helpers.factories import create_dataset
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.evaluation.predictions import Predictions


def create_slides(slide_counts, field_count=6):
    """Return a class for each of `slide_counts`. A slide has 12 grains in `field_count` fields."""
    slides = [
        (f"taxon {index}", f"slide {index}-{number}")
        for index, count in enumerate(slide_counts)
        for number in range(count)
    ]
    dataset = create_dataset([(number, *row) for number, row in enumerate(slides * 12)])
    if not field_count:
        return dataset
    grains = [
        replace(
            grain, field_id=f"{grain.slide}/{int(grain.path.stem) // len(slides) % field_count}"
        )
        for grain in dataset.grains
    ]
    return replace(dataset, grains=tuple(grains))


def count_subsets(split, attribute):
    subsets = defaultdict(set)
    for grain, subset in zip(split.dataset.grains, split.subsets, strict=True):
        subsets[getattr(grain, attribute)].add(subset)
    return {name: len(values) for name, values in subsets.items()}


@pytest.mark.parametrize("field_count", [0, 1, 6])
def test_single_slides_get_same_slide_scores(field_count):
    dataset = create_slides([1, 1, 1], field_count)
    split = split_dataset(dataset, SplitAssignments())
    assert set(count_subsets(split, "slide").values()) == {3}
    assert split.dataset.version == dataset.version
    assert not split.dataset.has_slides
    assert "same-slide score" in split.notes[0]
    outputs = {"clean": (np.ones(36, bool), np.ones((36, 3)))}
    assert not Predictions.from_split(split, outputs).has_slides


def test_field_is_in_one_subset():
    split = split_dataset(create_slides([1, 1, 1]), SplitAssignments())
    assert set(count_subsets(split, "field_id").values()) == {1}


def test_taxa_with_two_slides_keep_them_whole():
    split = split_dataset(create_slides([2, 2, 1, 1, 1]), SplitAssignments())
    divided = {slide for slide, count in count_subsets(split, "slide").items() if count > 1}
    assert divided == {"slide 2-0", "slide 3-0", "slide 4-0"}


@pytest.mark.parametrize(("slide_counts", "field_count"), [([3, 3, 1], 6), ([3, 3, 1, 1, 1], 0)])
def test_score_on_unseen_slides_is_kept(slide_counts, field_count):
    split = split_dataset(create_slides(slide_counts, field_count), SplitAssignments())
    assert split.dataset.has_slides


def test_grains_keep_their_subset_when_a_taxon_is_added():
    dataset = create_slides([1, 1, 1])
    indices = np.flatnonzero(dataset.labels < 2)
    grains = tuple(dataset.grains[index] for index in indices)
    first_dataset = replace(dataset, grains=grains, thumbnails=dataset.thumbnails[indices])
    first_split = split_dataset(first_dataset, SplitAssignments())
    split = split_dataset(dataset, first_split.to_assignments())
    assert split.subsets[indices].tolist() == first_split.subsets.tolist()
