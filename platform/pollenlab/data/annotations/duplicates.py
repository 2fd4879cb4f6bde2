"""Merge the boxes that several annotation files give for one grain."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pollenlab.data.annotations.types import AnnotationBox, BoxAnnotation
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import read_image
from pollenlab.text import casefold_name, format_names

_MIN_IOU = 0.5
"""Boxes of different files mark one grain if their intersection over union is at least this."""


def merge_duplicates(annotations: Sequence[BoxAnnotation]) -> tuple[list[BoxAnnotation], list[str]]:
    """Return `annotations` with one box for each grain, and a note if files share a field.

    Raises:
        PollenlabError: Two files give one grain different labels or slides.
    """
    fields = {field: field.resolve() for field in {annotation.field for annotation in annotations}}
    indices_by_field: dict[Path, list[int]] = defaultdict(list)
    for index, annotation in enumerate(annotations):
        indices_by_field[fields[annotation.field]].append(index)
    retained = dict(enumerate(annotations))
    shared_sources: set[Path | None] = set()
    for field, indices in indices_by_field.items():
        if len(sources := {annotations[index].source for index in indices}) < 2:
            continue
        try:
            size = read_image(field).size
        except UnreadableImageError:
            continue  # It is reported when its grains are cropped.
        shared_sources |= sources
        for index in indices:
            overlaps = {
                previous_index: _compute_iou(
                    retained[previous_index].box, retained[index].box, size
                )
                for previous_index in indices
                if previous_index < index and previous_index in retained
                if retained[previous_index].source != retained[index].source
            }
            if max(overlaps.values(), default=0) >= _MIN_IOU:
                first = max(overlaps, key=overlaps.__getitem__)
                retained[first] = _merge_pair(retained[first], retained.pop(index))
    note = (
        f"Several files mark the same fields: {format_names(sorted(map(str, shared_sources)), 4)}. "
        f"All were read, and {len(annotations) - len(retained)} duplicate boxes were merged."
    )
    return list(retained.values()), [note] if shared_sources else []


def _compute_iou(first: AnnotationBox, second: AnnotationBox, size: tuple[int, int]) -> float:
    pair = first.get_corners(size), second.get_corners(size)
    lefts, tops, rights, bottoms = zip(*pair, strict=True)
    intersection = max(min(rights) - max(lefts), 0) * max(min(bottoms) - max(tops), 0)
    area_sum = sum((right - left) * (bottom - top) for left, top, right, bottom in pair)
    return intersection / (area_sum - intersection) if intersection else 0


def _merge_pair(first: BoxAnnotation, second: BoxAnnotation) -> BoxAnnotation:
    for value, other_value in ((first.label, second.label), (first.slide, second.slide)):
        if value and other_value and casefold_name(value) != casefold_name(other_value):
            raise PollenlabError(
                f"One grain of {first.field} is '{value}' in {first.location}, and "
                f"'{other_value}' in {second.location}. Correct or remove one of the files."
            )
    return replace(
        first,
        label=first.label or second.label,
        slide=first.slide or second.slide,
        um_per_px=first.um_per_px or second.um_per_px,
    )
