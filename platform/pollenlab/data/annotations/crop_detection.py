"""Decide whether annotated images are already crops of single grains, so their boxes are unused."""

from collections.abc import Sequence
from contextlib import suppress

from pollenlab.data.annotations.types import BoxAnnotation
from pollenlab.errors import UnreadableImageError
from pollenlab.io import read_image
from pollenlab.text import casefold_name, parse_class_name

_SAMPLE_SIZE = 5
# The size of a box relative to that of its crop, which may have a margin.
_MIN_SIZE_RATIO, _MAX_SIZE_RATIO = 0.5, 1.1


def are_crop_positions(annotations: Sequence[BoxAnnotation]) -> bool:
    """Return whether each file is a crop, and its box only records its position in a field."""
    if len({annotation.field for annotation in annotations}) < len(annotations):
        return False
    sample, crop_count = annotations[:_SAMPLE_SIZE], 0
    for annotation in sample:
        with suppress(UnreadableImageError):
            (width, height), box = read_image(annotation.field).size, annotation.box
            size_ratio = max(box.w, box.h) / max(width, height)
            is_outside = box.x + box.w / 2 > width or box.y + box.h / 2 > height
            if _MIN_SIZE_RATIO <= size_ratio <= _MAX_SIZE_RATIO and is_outside:
                crop_count += 1
    return 2 * crop_count > len(sample)


def are_annotated_crops(annotations: Sequence[BoxAnnotation], image_count: int) -> bool:
    """Return whether under half of `image_count` images have one box, named as their directory."""
    has_one_box_each = len({annotation.field for annotation in annotations}) == len(annotations)
    has_directory_labels = all(
        casefold_name(annotation.label)
        == casefold_name(parse_class_name(annotation.field.parent.name))
        for annotation in annotations
    )
    return has_one_box_each and has_directory_labels and 0 < 2 * len(annotations) < image_count
