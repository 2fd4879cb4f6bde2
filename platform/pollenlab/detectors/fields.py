"""The fields that a detector is trained and scored on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.data import find_value_ranges, hash_pixels, read_annotations
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import SkippedFile, format_skipped_files, read_image
from pollenlab.segmentation import convert_to_corners, group_grain_boxes
from pollenlab.system import track_progress


@dataclass(frozen=True, eq=False, kw_only=True)
class BoxedField:
    """A field with boxes of shape (n, 4): left, top, right and bottom in pixels of its image.

    Attributes:
        digest: The hash of the original's pixels, which identifies the field.
        slide: Its slide or sample, or an empty string.
        size: The width and height of the image.
        read_image: Decodes the RGB image.
        grain_boxes: The grains.
        debris_boxes: Objects that are known not to be one grain.
        is_complete: Whether it has no grain outside `grain_boxes`.
    """

    digest: str
    slide: str
    size: tuple[int, int]
    read_image: Callable[[], Image.Image]
    grain_boxes: FloatArray
    debris_boxes: FloatArray = field(default_factory=lambda: np.zeros((0, 4)))
    is_complete: bool = True


@dataclass(frozen=True)
class BoxedFieldSet:
    """Fields, the files that were left out, and notes on how they were read."""

    fields: Sequence[BoxedField] = ()
    skipped: Sequence[SkippedFile] = ()
    notes: Sequence[str] = ()


def read_boxed_fields(box_file: Path) -> BoxedFieldSet:
    """Return each field that an annotation file or directory covers. Taxa are ignored.

    Raises:
        PollenlabError: If `box_file` is invalid, or no field with a grain can be read.
    """
    annotation_set = read_annotations(box_file)
    boxes_by_path = group_grain_boxes(annotation_set)
    slides = {box.field: box.slide for box in annotation_set.annotations if box.slide}
    slides_by_path = {path.resolve(): slide for path, slide in slides.items()}
    scaling = find_value_ranges(boxes_by_path)
    fields, skipped = [], list(annotation_set.skipped)
    for path in track_progress(list(boxes_by_path), "Reading fields", "files"):
        read_field = partial(read_image, path, scaling=scaling)
        try:
            image = read_field()
            grain_boxes = convert_to_corners(boxes_by_path[path], image.size)
        except UnreadableImageError as error:
            skipped.append(SkippedFile(str(path), str(error)))
            continue
        fields.append(
            BoxedField(
                digest=hash_pixels(image),
                slide=slides_by_path.get(path, ""),
                size=image.size,
                read_image=read_field,
                grain_boxes=grain_boxes,
            )
        )
    if not any(len(boxed_field.grain_boxes) for boxed_field in fields):
        reasons = f": {format_skipped_files(skipped)}" if skipped else ""
        raise PollenlabError(f"{box_file} marks no grain in a readable field{reasons}.")
    return BoxedFieldSet(fields, skipped, annotation_set.notes)
