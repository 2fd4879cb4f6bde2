"""The objects that `segment_fields` finds, and the overlay that shows them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw, ImageFont

from pollenlab.text import format_names

if TYPE_CHECKING:
    from pollenlab.segmentation.decoding import DetectedBoxes
    from pollenlab.segmentation.transform import Transform

TILE_DIGEST_SEPARATOR = "@"
"""The digest of a tile is that of its scan, this separator and its region."""

_MAX_OVERLAY_SIZE = 2000
_MIN_LARGE_BOX_SIZE = 70
# Green, vermilion, blue and purple of Okabe and Ito, which colour-blind readers tell apart.
_GRAIN_COLOR, _DEBRIS_COLOR, _EDGE_COLOR = "#009e73", "#d55e00", "#0072b2"
_REPEAT_COLOR = "#cc79a7"


@dataclass(frozen=True, eq=False, kw_only=True)
class Detection:
    """One object of a field.

    Attributes:
        x: The left side of its box, in pixels.
        y: The top of its box.
        w: The width of its box.
        h: The height of its box.
        plane: The index of its sharpest plane, from 0.
        crop: The object with a margin, without its neighbours.
        debris_reason: Why it is not counted, or None for a grain.
        is_cut: Whether the edge of the field hides a part of it.
        um_per_px: The scale of `crop`, if known.
        size_um: The diameter of a circle with the area of the ellipse in its box.
        score: The detector's confidence, from 0 to 1, that it is a grain.
        sharpness: The result of `focus.measure_sharpness`, if measured.
    """

    x: int
    y: int
    w: int
    h: int
    plane: int
    crop: Image.Image
    debris_reason: str | None = None
    is_cut: bool = False
    um_per_px: float | None = None
    size_um: float | None = None
    score: float = 1.0
    sharpness: float | None = None

    @property
    def box(self) -> list[int]:
        """The box as x, y, width and height."""
        return [self.x, self.y, self.w, self.h]

    @property
    def corners(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom."""
        return self.x, self.y, self.x + self.w, self.y + self.h


@dataclass(frozen=True, eq=False, kw_only=True)
class PreviousField:
    """A field that was counted earlier, whose objects must not be counted again.

    Attributes:
        name: The field's name.
        digest: Its `Segmentation.digest`.
        size: The width and height of the original, in pixels.
        read_image: Returns the field, which may be reduced.
        grain_boxes: The x, y, width and height of each object that is counted or reviewed.
        debris_boxes: The same for the objects that the detector rejected.
        shared_boxes: The same for visible grains that this field does not count.
    """

    name: str
    digest: str
    size: tuple[int, int]
    read_image: Callable[[], Image.Image]
    grain_boxes: Sequence[Sequence[int]]
    debris_boxes: Sequence[Sequence[int]] = ()
    shared_boxes: Sequence[Sequence[int]] = ()


type PreviousFieldFinder = Callable[[set[str]], Sequence[PreviousField]]
"""Takes the digests of the new fields, and returns the fields of the sample that they join."""
type BoxProvider = Callable[[Sequence[str], tuple[int, int]], DetectedBoxes]
"""Takes the files of a field's planes and its size. It may raise `UnreadableImageError`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Segmentation:
    """The objects of one field.

    Attributes:
        name: The field's file, or the range of files of its planes.
        digest: The hash of the pixels, which is equal for copies of one field.
        image: The field, or the all-in-focus composite of its planes.
        files: The name of the source of each plane.
        um_per_px: The scale, if known.
        grains: The objects that count.
        debris: Objects that do not count, but deserve a review.
        edge_objects: Grains whose centre is out of view. They belong to the next field.
        repeated_grains: Grains in view that are counted in another photograph.
        overlaps: The names of the other photographs that show a part of this field.
        transforms: The mapping onto each earlier photograph that it may overlap, by its digest.
        scan_origin: The x and y of this field in the scan that it is a tile of. Boxes are relative
            to the tile, and may extend beyond it.
    """

    name: str
    digest: str
    image: Image.Image
    files: tuple[str, ...]
    um_per_px: float | None
    grains: list[Detection]
    debris: list[Detection]
    edge_objects: list[Detection]
    repeated_grains: list[Detection] = field(default_factory=list)
    overlaps: tuple[str, ...] = ()
    transforms: Mapping[str, Transform] = field(default_factory=dict)
    scan_origin: tuple[int, int] | None = None

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self.image.size

    @property
    def plane_count(self) -> int:
        """The number of focal planes."""
        return len(self.files)

    def draw_overlay(self) -> Image.Image:
        """Return the field with a box round each object, and the fields that it overlaps.

        Grains are green and numbered, repeats purple, debris orange and edge objects blue.
        """
        scale = min(1, _MAX_OVERLAY_SIZE / max(self.size))
        width, height = (max(1, round(side * scale)) for side in self.size)
        canvas = self.image.resize((width, height), Image.Resampling.BILINEAR)
        draw = ImageDraw.Draw(canvas)
        small_font, large_font = ImageFont.load_default(10), ImageFont.load_default(18)
        for detection, color, label in (
            *((detection, _EDGE_COLOR, None) for detection in self.edge_objects),
            *((detection, _REPEAT_COLOR, "repeat") for detection in self.repeated_grains),
            *((detection, _DEBRIS_COLOR, detection.debris_reason) for detection in self.debris),
            *((grain, _GRAIN_COLOR, str(number)) for number, grain in enumerate(self.grains, 1)),
        ):
            left, top, right, bottom = (scale * value for value in detection.corners)
            is_large = max(right - left, bottom - top) > _MIN_LARGE_BOX_SIZE
            is_grain = color == _GRAIN_COLOR
            line_width = (2 if is_grain else 1) + (1 if is_large else 0)
            draw.rectangle((left, top, right, bottom), outline=color, width=line_width)
            if label and (is_large or is_grain):
                font, position = large_font if is_large else small_font, (left + 3, top + 2)
                draw.text(position, label, color, font, stroke_width=1, stroke_fill="white")
        if self.overlaps:
            names = format_names([PurePath(name).name for name in self.overlaps], 3)
            caption = f"Repeats dropped: {len(self.repeated_grains)}. Overlaps {names}"
            position = 4, height - 24
            draw.text(position, caption, "black", large_font, stroke_width=2, stroke_fill="white")
        return canvas
