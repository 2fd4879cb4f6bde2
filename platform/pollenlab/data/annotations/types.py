"""The records that every annotation format is read into."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.io import MAX_TEXT_BYTES, SkippedFile, format_skipped_files

UNIT_FRAME = (1.0, 1.0)
"""The frame of coordinates that are fractions of the field."""
MAX_UNIT_COORDINATE = 1.5
"""The largest coordinate that is read as a fraction of the field. Boxes may overhang it."""
NUMBER_PATTERN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)

_ASPECT_RATIO_TOLERANCE = 0.02
_PARSE_ERRORS = (
    AttributeError,
    LookupError,
    OverflowError,
    RecursionError,
    SyntaxError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class AnnotationBox:
    """An axis-aligned box, measured from the top left of its field.

    Attributes:
        x: The left edge.
        y: The top edge.
        w: The width.
        h: The height.
        frame: The field's width and height in the box's units. If None, the units are pixels.
    """

    x: float
    y: float
    w: float
    h: float
    frame: tuple[float, float] | None = None

    def get_corners(self, size: tuple[int, int]) -> tuple[float, float, float, float]:
        """Return left, top, right and bottom in pixels, scaled and clipped to a field of `size`."""
        x_scale, y_scale = (
            (size[0] / self.frame[0], size[1] / self.frame[1]) if self.frame else (1, 1)
        )
        return (
            min(max(self.x * x_scale, 0), size[0]),
            min(max(self.y * y_scale, 0), size[1]),
            min(max((self.x + self.w) * x_scale, 0), size[0]),
            min(max((self.y + self.h) * y_scale, 0), size[1]),
        )

    def matches_aspect_ratio(self, size: tuple[int, int]) -> bool:
        """Return False if the field of `size` was cropped or rotated after the box was drawn."""
        if self.frame is None or self.frame == UNIT_FRAME:
            return True
        return math.isclose(
            self.frame[0] * size[1], self.frame[1] * size[0], rel_tol=_ASPECT_RATIO_TOLERANCE
        )


@dataclass(frozen=True)
class BoxAnnotation:
    """One labelled box on a field.

    Attributes:
        field: The image file.
        box: The grain's position.
        label: The class name, which may be empty.
        location: The file and the row or object that defines the box, for messages.
        slide: The slide's name, if the file has one.
        um_per_px: The scale in micrometres per pixel, if the file has one.
        is_upright: Whether the format guarantees coordinates of the field after its EXIF rotation.
        source: The annotation file, for the formats in which several files can cover one field.
        subset_name: The name of the field's subset, such as `Train`, if the file has one.
    """

    field: Path
    box: AnnotationBox
    label: str
    location: str
    slide: str | None = None
    um_per_px: float | None = None
    is_upright: bool = False
    source: Path | None = None
    subset_name: str = ""


@dataclass
class AnnotationSet:
    """The content of one or more annotation files. It is false if it has no boxes or skips.

    Attributes:
        annotations: The boxes.
        covered_fields: The fields that a file covers, whether or not it gives them a box.
        skipped: The annotations and files that were excluded.
        notes: Messages on how the files were interpreted.
    """

    annotations: list[BoxAnnotation] = field(default_factory=list)
    covered_fields: list[Path] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.annotations or self.skipped)

    def check_has_boxes(self) -> None:
        """Raise `PollenlabError`, with the reasons, if every annotation was skipped."""
        if not self.annotations:
            raise PollenlabError(f"No box could be read: {format_skipped_files(self.skipped)}.")

    def extend(self, other: AnnotationSet) -> None:
        """Append the content of `other`."""
        self.annotations += other.annotations
        self.covered_fields += other.covered_fields
        self.skipped += other.skipped
        self.notes += other.notes


def make_box(location: str, xywh: Sequence[float], frame: Sequence[float] | None) -> AnnotationBox:
    """Return a box from its left, top, width and height, in a field of the size `frame`.

    Raises:
        PollenlabError: A value is not finite, or a size is not positive. It names `location`.
    """
    x, y, w, h = xywh
    if not all(map(math.isfinite, [*xywh, *(frame or ())])):
        raise PollenlabError(f"{location} has a value that is not a number. Correct it.")
    if min(w, h, *(frame or ())) <= 0:
        raise PollenlabError(
            f"{location} has a width or height that is not above zero. Correct it."
        )
    return AnnotationBox(x, y, w, h, (frame[0], frame[1]) if frame else None)


def make_bounding_box(
    location: str, xs: Sequence[float], ys: Sequence[float], frame: Sequence[float] | None
) -> AnnotationBox:
    """Return the smallest box around the points (`xs`, `ys`). It raises as `make_box` does."""
    return make_box(location, [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)], frame)


def enclose_rotated_box(location: str, box: AnnotationBox, degrees: float) -> AnnotationBox:
    """Return the axis-aligned box that encloses `box` after a rotation about its centre.

    Raises:
        PollenlabError: `degrees` is not finite. The message names `location`.
    """
    if not degrees:
        return box
    if not math.isfinite(degrees):
        raise PollenlabError(f"{location} has the rotation {degrees}. Specify a finite angle.")
    cosine, sine = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    w, h = box.w * cosine + box.h * sine, box.w * sine + box.h * cosine
    return AnnotationBox(box.x + (box.w - w) / 2, box.y + (box.h - h) / 2, w, h, box.frame)


def peek_text(file: Path, byte_count: int = MAX_TEXT_BYTES) -> str:
    """Return the ASCII characters in the first `byte_count` bytes of `file`.

    This distinguishes an annotation file from notes and metadata, whose encoding must not matter.
    """
    if not file.is_file():
        return ""
    with file.open("rb") as stream:
        content = stream.read(min(byte_count, file.stat().st_size))
    return content.decode("ascii", "ignore").replace("\0", "")


@contextmanager
def translate_parse_errors(file: Path, format_name: str) -> Iterator[None]:
    """Raise a PollenlabError that names `file` where its structure is not `format_name`'s."""
    try:
        yield
    except _PARSE_ERRORS as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise PollenlabError(
            f"{file} is not valid {format_name} ({problem}). Export it again."
        ) from error
