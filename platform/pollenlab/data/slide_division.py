"""Split a slide by field where a taxon has no other slide to hold out."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from pollenlab.data.dataset import Dataset, Grain
from pollenlab.text import casefold_name

MIN_VALIDATED_CLASS_COUNT = 2


def find_divisible_slides(dataset: Dataset) -> set[str]:
    """Return the slides to divide between subsets, by their `casefold_name`.

    Those are the only slides of their taxa. They are divided if no score on unseen slides is
    possible, or if it would cover a minority of the taxa and the fields are known.
    """
    groups_by_label: dict[str, set[object]] = defaultdict(set)
    for grain in dataset.grains:
        groups_by_label[grain.label].add(grain.group_name or grain.id)
    validated_labels = {label for label, groups in groups_by_label.items() if len(groups) > 1}
    slides = {grain.slide for grain in dataset.grains if grain.slide}
    if len(validated_labels) >= MIN_VALIDATED_CLASS_COUNT:
        if 2 * len(validated_labels) >= len(groups_by_label):
            return set()
        slides -= {
            grain.slide
            for grain in dataset.grains
            if grain.label in validated_labels or not grain.field_id
        }
    else:
        slides &= {grain.slide for grain in dataset.grains if grain.label not in validated_labels}
    return set(map(casefold_name, slides))


def divide_slides(dataset: Dataset, slide_keys: Collection[str]) -> Dataset:
    """Return `dataset`, with the same version, in which `slide_keys` are grouped by field.

    A slide that has a single field, or none, is divided by grain.
    """
    if not slide_keys:
        return dataset
    fields_by_slide = defaultdict(set)
    for grain in dataset.grains:
        fields_by_slide[grain.slide].add(grain.field_id)

    def divide_grain_slide(grain: Grain) -> Grain:
        if not grain.slide or casefold_name(grain.slide) not in slide_keys:
            return grain
        field_id = grain.field_id if len(fields_by_slide[grain.slide]) > 1 else None
        return replace(grain, is_slide_divided=True, field_id=field_id)

    return replace(dataset, grains=tuple(map(divide_grain_slide, dataset.grains)))
