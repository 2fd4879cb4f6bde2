"""Stratification, grouping and stability of splits and folds."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from helpers.factories import create_dataset
from pollenlab.data.split import SplitAssignments, split_dataset


def create_split(rows, previous_split=None):
    return split_dataset(
        create_dataset(rows),
        previous_split.to_assignments() if previous_split else SplitAssignments(),
    )


def get_grain_subsets(split):
    return split.to_assignments().subsets_by_grain_id


@st.composite
def generate_rows(draw):
    """Draw three classes with three separate slides each, then grains on any slide or none."""
    base = [(label, f"{label}{slide}") for label in "abc" for slide in range(3)]
    slides = st.sampled_from([None, "mixed1", "mixed2", "mixed3", "mixed4", "a0", "b1"])
    extra_rows = draw(st.lists(st.tuples(st.sampled_from("abc"), slides), max_size=60))
    return [(n, *row) for n, row in enumerate(base + extra_rows)]


@given(generate_rows())
def test_slide_never_spans_subsets_or_folds(rows):
    split = create_split(rows)
    partitions_by_group = defaultdict(set)
    partitions = zip(split.subsets, split.assign_folds(4), strict=True)
    for grain, partition in zip(split.dataset.grains, partitions, strict=True):
        partitions_by_group[grain.slide or grain.id].add(partition)
    assert set(map(len, partitions_by_group.values())) == {1}
    assert set(split.dataset.labels[split.subsets == "train"]) == {0, 1, 2}
    assert ((split.assign_folds(4) == -1) == split.test_mask).all()


@given(generate_rows(), st.data())
def test_subsets_are_stable_when_images_are_added(rows, data):
    before = create_split(rows[: data.draw(st.integers(9, len(rows)))])
    after = create_split(rows, before)
    assert get_grain_subsets(before).items() <= get_grain_subsets(after).items()


@given(generate_rows(), st.randoms())
def test_file_order_does_not_matter(rows, rng):
    assert get_grain_subsets(create_split(rows)) == get_grain_subsets(
        create_split(rng.sample(rows, len(rows)))
    )


@given(st.lists(st.integers(3, 80), min_size=2, max_size=5))
def test_each_class_is_split_in_proportion(sizes):
    labels = [str(label) for label, size in enumerate(sizes) for _ in range(size)]
    split = create_split([(n, label, None) for n, label in enumerate(labels)])
    for label, size in enumerate(sizes):
        counts = Counter(split.subsets[split.dataset.labels == label])
        for subset in ("val", "test"):
            assert counts[subset] >= 1
            assert abs(counts[subset] - 0.15 * size) <= 1


def test_missing_slides_add_optimistic_accuracy_note():
    assert "probably too high" in create_split([(n, "ab"[n % 2], None) for n in range(12)]).notes[0]


def test_classes_with_few_slides_are_reported_and_cross_validated():
    slides = {"many": 5, "two": 2, "one": 1}
    split = create_split(
        [
            (n * 3 + i, c, f"{c}{n % k}")
            for i, (c, k) in enumerate(slides.items())
            for n in range(10)
        ]
    )
    assert "not validated: one." in split.notes[0]
    assert "holding out each slide in turn: two." in split.notes[1]
    masks = {name: split.dataset.labels == i for i, name in enumerate(split.dataset.classes)}
    assert not split.scored_mask[masks["one"]].any()
    assert (split.scored_mask & split.perturbation_mask)[masks["two"]].all()
    assert len(set(split.assign_folds(5)[masks["two"]])) == 2


def test_explicit_subsets_are_preserved_and_validation_is_drawn_from_train():
    split = create_split([(n, "ab"[n % 2], None, "test" if n < 6 else "train") for n in range(40)])
    pairs = {
        (g.subset, subset) for g, subset in zip(split.dataset.grains, split.subsets, strict=True)
    }
    assert pairs == {("test", "test"), ("train", "train"), ("train", "val")}


def test_duplicate_in_explicit_test_set_does_not_leak():
    rows = [(n, "ab"[n % 2], None, ("test", "val", "train", "train")[n // 4]) for n in range(16)]
    split = create_split([(15, "b", None, "test"), *rows])
    assert Counter(split.subsets) == {"train": 8, "val": 4, "test": 4}


def test_adding_slide_names_reassigns_subsets():
    before = create_split([(n, "ab"[n % 2], None) for n in range(120)])
    after = create_split([(n, "ab"[n % 2], f"s{n % 12}") for n in range(120)], before)
    assert set(after.subsets) == {"train", "val", "test"}
    assert "were reassigned" in after.notes[0]


def test_duplicates_in_two_stored_subsets_keep_them_and_leaked_one_is_not_scored():
    before = create_split([(n, "ab"[n % 2], None) for n in range(40)])
    is_first_class = before.dataset.labels == 0
    train, test = (
        np.flatnonzero(is_first_class & (before.subsets == s))[0] for s in ("train", "test")
    )
    thumbnails = before.dataset.thumbnails.copy()
    thumbnails[test] = np.rot90(thumbnails[train])
    after = split_dataset(replace(before.dataset, thumbnails=thumbnails), before.to_assignments())
    assert after.subsets.tolist() == before.subsets.tolist()
    assert np.flatnonzero(~after.scored_mask).tolist() == [test]
    assert after.notes[0].startswith("1 validation or test grains are duplicates")


def test_new_duplicate_joins_the_stored_subset_of_its_original():
    rows = [(n, "ab"[n % 2], None) for n in range(40)]
    before, dataset = create_split(rows), create_dataset([*rows, (40, "a", None)])
    stored = [get_grain_subsets(before).get(grain.id) for grain in dataset.grains]
    dataset.thumbnails[stored.index(None)] = dataset.thumbnails[stored.index("test"), ::-1]
    after = split_dataset(dataset, before.to_assignments())
    assert after.subsets.tolist() == [subset or "test" for subset in stored]


def test_image_with_conflicting_labels_is_skipped():
    dataset = create_dataset([(1, "a", None), (1, "b", None), (2, "a", None)])
    assert len(dataset.grains) == 1
    assert {file.reason for file in dataset.skipped} == {"the same image is labelled a and b"}


@given(generate_rows(), st.integers(2, 5))
def test_every_scored_grain_has_its_class_in_another_fold(rows, count):
    split = create_split(rows)
    folds, labels = split.assign_folds(count), split.dataset.labels
    for label in set(labels[split.scored_mask & ~split.test_mask]):
        assert len(set(folds[(labels == label) & ~split.test_mask])) > 1


def test_classes_linked_by_slides_each_span_two_folds():
    pairs = [("a", "s1"), ("a", "s2"), ("c", "s2"), ("c", "s3"), ("e", "s3"), ("e", "s4")]
    split = create_split([(n, *pairs[n % 6]) for n in range(30)])
    assert all(len(set(split.assign_folds(2)[split.dataset.labels == k])) == 2 for k in range(3))


def test_larger_test_fraction_extends_the_stored_test_set():
    stored = create_split([(n, "ab"[n % 2], None) for n in range(400)])
    half = stored.with_test_fraction(test_fraction=0.5, validation_fraction=0.1)
    assert Counter(half.subsets) == pytest.approx({"train": 180, "val": 20, "test": 200}, abs=2)
    assert half.test_mask[stored.test_mask].all()
    assert set(stored.subsets[half.subsets == "val"]) == {"val"}
