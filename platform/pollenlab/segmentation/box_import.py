"""Assign the boxes of an annotation file to the fields that are being segmented."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy import ndimage

from pollenlab.array_types import FloatArray
from pollenlab.data import (
    UNIT_FRAME,
    AnnotationBox,
    AnnotationSet,
    make_thumbnail,
    read_annotations,
)
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import SkippedFile, is_image, read_image
from pollenlab.segmentation.box_export import make_portable_stem
from pollenlab.segmentation.boxes import compute_centers, compute_extents
from pollenlab.segmentation.decoding import DetectedBoxes
from pollenlab.segmentation.reader import Source
from pollenlab.text import casefold_name, format_names

_DEBRIS_LABEL = "debris"
_MIN_SAME_IMAGE_CORRELATION = 0.4  # Low, because a tool may draw its boxes on its copy.


@dataclass(frozen=True)
class ImportedBoxes:
    """The grains that an annotation file marks in each source.

    Attributes:
        box_file: The annotation file or directory.
        boxes_by_source: The boxes of each source that it covers, by the source's name.
        fields_by_source: The image that the file names, for each of those sources.
        skipped: The annotations that were left out.
        checksum: The hash of all boxes in `box_file`, which tells an edited file from the original.
    """

    box_file: Path
    boxes_by_source: dict[str, list[AnnotationBox]]
    fields_by_source: dict[str, Path]
    skipped: list[SkippedFile]
    checksum: str

    @classmethod
    def read(cls, box_file: Path, source_names: Sequence[str]) -> Self:
        """Read `box_file`.

        A source has the boxes of the same file or, failing that, of the only field with its name
        or its stem.

        Raises:
            PollenlabError: If `box_file` is invalid, or covers none of the sources.
        """
        annotation_set = read_annotations(box_file)
        boxes_by_path = group_grain_boxes(annotation_set)
        paths = {name: Path(name).resolve() for name in source_names}
        fields = {name: path for name, path in paths.items() if path in boxes_by_path}
        for get_key in (_get_name_key, _get_stem_key):
            field_counts = Counter(map(get_key, boxes_by_path))
            source_counts = Counter(map(get_key, paths.values()))
            fields_by_key = {get_key(field): field for field in boxes_by_path}
            for name, path in paths.items():
                if field_counts[key := get_key(path)] == 1 == source_counts[key]:
                    fields.setdefault(name, fields_by_key[key])
        if not fields:
            field_names = sorted({field.name for field in boxes_by_path})
            raise PollenlabError(
                f"{box_file} marks none of these fields. It names {format_names(field_names, 3)}."
            )
        coordinates = [astuple(box) for boxes in boxes_by_path.values() for box in boxes]
        return cls(
            box_file,
            {name: boxes_by_path[field] for name, field in fields.items()},
            fields,
            [file for file in annotation_set.skipped if not is_image(Path(file.file))],
            hashlib.sha256(repr(coordinates).encode()).hexdigest(),
        )

    def drop_other_images(self, sources: Sequence[Source]) -> Self:
        """Return the boxes without those that were drawn on another image of a source's name.

        Microscopes number their photographs, so the same names recur in every sample.
        """
        boxes_by_source = {
            name: self.boxes_by_source[name]
            for name, content in sources
            if name in self.boxes_by_source
            and _may_be_same_image(content, self.fields_by_source[name])
        }
        return replace(self, boxes_by_source=boxes_by_source)

    def covers_field(self, files: Sequence[str]) -> bool:
        """Return whether one of `files`, the planes of a field, is annotated."""
        return any(file in self.boxes_by_source for file in files)

    def get_objects(self, files: Sequence[str], size: tuple[int, int]) -> DetectedBoxes:
        """Return a field's boxes as certain grains. A stack has those of its plane with the most.

        Args:
            files: The source of each plane.
            size: The field's width and height in pixels.

        Raises:
            UnreadableImageError: If the field is not annotated, or was annotated in another shape.
        """
        if not self.covers_field(files):
            raise UnreadableImageError(f"{self.box_file.name} gives no boxes for it")
        boxes = max((self.boxes_by_source.get(file, []) for file in files), key=len)
        corners = convert_to_corners(boxes, size)
        return DetectedBoxes(corners, np.ones(len(corners)), np.ones(len(corners)))

    def get_tile_boxes(
        self, file: str, origin: tuple[int, int], size: tuple[int, int]
    ) -> FloatArray:
        """Return the corners of the boxes whose centre is in a tile of the scan `file`.

        Args:
            file: The source.
            origin: The tile's x and y in the scan. The result is relative to it.
            size: The tile's width and height.

        Raises:
            UnreadableImageError: If the boxes are fractions of the scan.
        """
        boxes = self.boxes_by_source[file]
        if any(box.frame == UNIT_FRAME for box in boxes):
            raise UnreadableImageError("the boxes of a slide scan must be in pixels")
        corners = np.reshape([(b.x, b.y, b.x + b.w, b.y + b.h) for b in boxes], (-1, 4))
        corners = corners - np.tile(origin, 2)
        centers = compute_centers(corners)
        return np.asarray(corners[((centers >= 0) & (centers < size)).all(axis=1)], float)


def group_grain_boxes(annotation_set: AnnotationSet) -> dict[Path, list[AnnotationBox]]:
    """Return the boxes of each covered field by its resolved path, except those of debris."""
    boxes_by_field: dict[Path, list[AnnotationBox]] = defaultdict(list)
    boxes_by_field |= {field: [] for field in annotation_set.covered_fields}
    for annotation in annotation_set.annotations:
        if casefold_name(annotation.label) != _DEBRIS_LABEL:
            boxes_by_field[annotation.field].append(annotation.box)
    boxes_by_path: dict[Path, list[AnnotationBox]] = {}
    for field, boxes in boxes_by_field.items():
        boxes_by_path.setdefault(field.resolve(), []).extend(boxes)
    return boxes_by_path


def convert_to_corners(boxes: Sequence[AnnotationBox], size: tuple[int, int]) -> FloatArray:
    """Return left, top, right and bottom of `boxes`, in pixels of a field of `size`.

    Raises:
        UnreadableImageError: If the boxes were drawn on another image than one of `size`.
    """
    if not all(box.matches_aspect_ratio(size) for box in boxes):
        raise UnreadableImageError("its boxes were drawn on an image of another shape")
    corners = np.array([box.get_corners(size) for box in boxes], float).reshape(-1, 4)
    if (compute_extents(corners) <= 0).any():
        raise UnreadableImageError(f"a box lies outside its {size[0]} x {size[1]} pixels")
    return np.asarray(corners[(compute_extents(corners) >= 1).all(axis=1)])


def _may_be_same_image(content: Path | bytes, annotated_field: Path) -> bool:
    """Return False only if both can be read, and their details are unrelated."""
    if isinstance(content, Path) and content.resolve() == annotated_field:
        return True
    try:
        thumbnails = [make_thumbnail(read_image(image)) for image in (content, annotated_field)]
    except UnreadableImageError:
        return True
    first, second = (ndimage.laplace(pixels.astype(float)).ravel() for pixels in thumbnails)
    norm_product = np.linalg.norm(first) * np.linalg.norm(second)
    return bool(first @ second >= _MIN_SAME_IMAGE_CORRELATION * norm_product)


def _get_name_key(path: Path) -> str:
    return casefold_name(path.name)


def _get_stem_key(path: Path) -> str:
    return casefold_name(make_portable_stem(path.name))
