"""Group the planes that show one field, and find where each is sharp."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np
from PIL import Image, ImageChops, ImageFilter
from scipy import ndimage

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.data import hash_pixels
from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile
from pollenlab.segmentation.field_matching import (
    FieldSignature,
    compute_signature,
    estimate_motion,
    is_same_field,
    shares_only_dust,
)
from pollenlab.segmentation.reader import Plane

_FOCUS_CELL_SIZE = 8  # pixels
# Fractions of the longer side. Real stacks drift, but more would double the composite's outlines.
_MAX_STEP_DRIFT, _MAX_TOTAL_DRIFT = 0.002, 0.01


@dataclass(eq=False)
class FieldStack:
    """The planes of one field. Only the composite is held: planes are read again for crops.

    Attributes:
        image: The single plane, or the all-in-focus composite.
        planes: The distinct planes.
        digests: The pixel hash of each plane.
        sharpness_maps: One for each plane of a stack, and none for a single image.
    """

    image: Image.Image
    planes: list[Plane]
    digests: list[str]
    sharpness_maps: list[FloatArray] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The file, or the range of files or pages."""
        first, last = self.planes[0], self.planes[-1]
        if first.file == last.file:
            return first.file if len(self.planes) == first.pages else first.name
        return f"{first.name} to {PurePath(last.name).name}"

    @property
    def digest(self) -> str:
        """A hash that neither the order of the planes nor a repeated plane changes."""
        if len(self.digests) == 1:
            return self.digests[0]
        return hashlib.sha256("".join(sorted(self.digests)).encode()).hexdigest()[:32]

    def read_plane(self, index: int) -> Image.Image:
        """Return the plane at `index`."""
        return self.planes[index].read() if self.sharpness_maps else self.image

    def find_sharpest_plane(self, box: IntArray) -> int:
        """Return the index of the plane with most detail in left, top, right and bottom."""
        if not self.sharpness_maps:
            return 0
        left, top, right, bottom = box // _FOCUS_CELL_SIZE
        window = np.s_[top : bottom + 1, left : right + 1]
        return int(np.argmax([sharpness[window].sum() for sharpness in self.sharpness_maps]))


def group_planes(
    planes: Iterable[tuple[Plane, Image.Image] | SkippedFile],
) -> Iterator[FieldStack | SkippedFile]:
    """Yield consecutive images of the same, unmoved objects as one field.

    Raises:
        PollenlabError: If the planes of a declared focus series show different fields.
    """
    stack: FieldStack | None = None
    signature: FieldSignature | None = None
    motion: FloatArray = np.zeros(3)
    for item in planes:
        if isinstance(item, SkippedFile):
            yield item
            continue
        plane, image = item
        previous, signature = signature, compute_signature(image)
        is_same_size = stack and image.size == stack.image.size
        if stack and previous and is_same_size and is_same_field(previous, signature):
            step = estimate_motion(previous, signature)
            motion += step
            has_moved = (
                math.hypot(*step) > _MAX_STEP_DRIFT or math.hypot(*motion) > _MAX_TOTAL_DRIFT
            )
            if not has_moved and (
                plane.continues_stack or not shares_only_dust(previous, signature)
            ):
                _add_plane(stack, plane, image)
                continue
        elif stack and plane.continues_stack:
            raise PollenlabError(
                f"{plane.file} is saved as one focus series, but page {plane.page + 1} does not "
                "lie over the one before. Align its planes or, if they are different fields, "
                "save each as a file."
            )
        if stack:
            yield stack
        stack, motion = FieldStack(image, [plane], [hash_pixels(image)]), np.zeros(3)
    if stack:
        yield stack


def stack_planes(planes: Sequence[Plane]) -> FieldStack:
    """Read and merge `planes`, which are known to show one field."""
    image = planes[0].read()
    stack = FieldStack(image, [planes[0]], [hash_pixels(image)])
    for plane in planes[1:]:
        _add_plane(stack, plane, plane.read())
    return stack


def _add_plane(stack: FieldStack, plane: Plane, image: Image.Image) -> None:
    if (digest := hash_pixels(image)) in stack.digests:
        return
    maps = stack.sharpness_maps
    if not maps:
        maps.append(_compute_sharpness(stack.image))
    best = np.max([ndimage.gaussian_filter(sharpness, 2) for sharpness in maps], axis=0)
    maps.append(_compute_sharpness(image))
    is_sharper = Image.fromarray(ndimage.gaussian_filter(maps[-1], 2) > best).convert("L")
    mask = is_sharper.resize(image.size, Image.Resampling.BILINEAR)
    stack.image = Image.composite(image, stack.image, mask)
    stack.planes.append(plane)
    stack.digests.append(digest)


def _compute_sharpness(image: Image.Image) -> FloatArray:
    """Return the energy of detail a few pixels wide. Finer detail is mostly camera noise."""
    gray = image.convert("L").reduce(2)
    detail = ImageChops.difference(gray, gray.filter(ImageFilter.BoxBlur(2)))
    energy = Image.fromarray(np.square(np.asarray(detail, np.float32)))
    return np.asarray(energy.reduce(_FOCUS_CELL_SIZE // 2))
