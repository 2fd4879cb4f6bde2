"""Align boxes with fields that have an EXIF orientation.

Some annotation tools apply the orientation before they show a field, others draw on the stored
pixels, and most formats do not record which. Fields are always decoded upright.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.data.annotations.types import AnnotationBox, BoxAnnotation
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import read_image, read_orientation

_UPRIGHT, _UNDECIDED, _STORED = 1, 0, -1
_TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)
_WORKING_SIZE = 640
_MIN_EDGE_RATIO = 1.5
"""A box votes for a position whose mean gradient exceeds the other's by this factor."""
_MIN_MARGIN = 1 / 3
"""The minimum lead, as a fraction of all boxes, of the position that wins the vote."""
_MIN_FIELD_VOTES = 3
_MAX_SHIFT = 0.1
"""Two positions are equivalent if they differ by less than this fraction of the box's size."""


def orient_annotations(
    annotations: Sequence[BoxAnnotation],
) -> tuple[list[BoxAnnotation], list[str]]:
    """Return `annotations` in the coordinates of their upright fields, and notes on any moved.

    A field size in the annotations decides if only one orientation has that aspect ratio.
    Otherwise the orientation in which the boxes enclose the most edges is used.

    Raises:
        PollenlabError: Neither position of the boxes encloses clearly more edges than the other.
    """
    indices_by_field = defaultdict(list)
    for index, annotation in enumerate(annotations):
        if not annotation.is_upright:
            indices_by_field[annotation.field].append(index)
    votes: dict[Path, list[int]] = {}
    decisions: dict[Path, int] = {}
    rotated_boxes: dict[Path, list[AnnotationBox]] = {}
    for field, indices in indices_by_field.items():
        # An unreadable field is reported when its grains are cropped.
        with suppress(UnreadableImageError):
            if (orientation := read_orientation(field)) == 1:
                continue
            image, boxes = read_image(field), [annotations[index].box for index in indices]
            stored_size = (
                image.size[::-1] if orientation in _TRANSPOSED_ORIENTATIONS else image.size
            )
            rotated_boxes[field] = [_rotate_box(box, stored_size, orientation) for box in boxes]
            decisions[field] = boxes[0].matches_aspect_ratio(image.size) - boxes[
                0
            ].matches_aspect_ratio(stored_size)
            if not decisions[field]:
                votes[field] = _collect_votes(image, boxes, rotated_boxes[field])
    pooled_decision = _count_votes([vote for field_votes in votes.values() for vote in field_votes])
    for field, field_votes in votes.items():
        is_unanimous = len(field_votes) >= _MIN_FIELD_VOTES and abs(sum(field_votes)) == len(
            field_votes
        )
        decisions[field] = field_votes[0] if is_unanimous else pooled_decision
        if field_votes and not decisions[field]:
            raise PollenlabError(
                f"{field} has the EXIF orientation {read_orientation(field)}, and its boxes may "
                "refer to the stored pixels or to the rotated image. Save the fields without an "
                "EXIF orientation, rotated as the annotation tool displayed them."
            )
    result = list(annotations)
    moved_fields = [field for field, decision in decisions.items() if decision == _STORED]
    for field in moved_fields:
        for index, box in zip(indices_by_field[field], rotated_boxes[field], strict=True):
            result[index] = replace(result[index], box=box, is_upright=True)
    note = (
        f"The boxes of {len(moved_fields)} fields were drawn on the stored pixels, so they were "
        "rotated with the fields' EXIF orientation."
    )
    return result, [note] if moved_fields else []


def _rotate_box(
    box: AnnotationBox, stored_size: tuple[int, int], orientation: int
) -> AnnotationBox:
    """Map a box on the stored pixels to the upright image."""
    (width, height), (x, y, w, h) = box.frame or stored_size, (box.x, box.y, box.w, box.h)
    if orientation in _TRANSPOSED_ORIENTATIONS:
        width, height, x, y, w, h = height, width, y, x, h, w
    if orientation in (2, 3, 6, 7):
        x = width - x - w
    if orientation in (3, 4, 7, 8):
        y = height - y - h
    return AnnotationBox(x, y, w, h, (width, height))


def _collect_votes(
    image: Image.Image, boxes: Sequence[AnnotationBox], rotated: Sequence[AnnotationBox]
) -> list[int]:
    """Return a vote for each box whose two positions differ."""
    reduced = image.reduce(max(1, max(image.size) // _WORKING_SIZE))
    edges = np.hypot(*np.gradient(np.asarray(reduced, np.float32), axis=(0, 1))).mean(axis=2)
    votes = []
    for pair in zip(boxes, rotated, strict=True):
        corners = (
            np.array([box.get_corners(image.size) for box in pair]) * reduced.width / image.width
        )
        box_size = (corners[:, 2:] - corners[:, :2]).max()
        if np.abs(corners[0] - corners[1]).max() <= _MAX_SHIFT * box_size:
            continue
        upright, stored = (_measure_edges(edges, box_corners) for box_corners in corners)
        if max(upright, stored) < _MIN_EDGE_RATIO * min(upright, stored):
            votes.append(_UNDECIDED)
        else:
            votes.append(_UPRIGHT if upright > stored else _STORED)
    return votes


def _measure_edges(edges: FloatArray, corners: FloatArray) -> float:
    left, top, right, bottom = corners.round().astype(int)
    region = edges[top:bottom, left:right]
    # The constant keeps compression noise in the background from deciding.
    return 0.2 + (float(region.mean()) if region.size else 0.0)


def _count_votes(votes: Sequence[int]) -> int:
    lead = sum(votes)
    return int(np.sign(lead)) if abs(lead) >= _MIN_MARGIN * len(votes) else _UNDECIDED
