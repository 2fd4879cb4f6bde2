"""Scale pixels of more than 8 bits to 8 bits.

A camera with 10 to 14 bits writes 16-bit files, and often omits its bit depth from the
metadata. The depth is then inferred from all files of a dataset or sample together. Inferred for
each file, it would scale a dark grain four times as strongly as a bright one.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import PixelArray

_WHITE_LEVELS = tuple(2.0**bits - 1 for bits in (1, 8, 10, 12, 14, 16))
_SIGNED_OFFSET = 2**15
"""ImageJ and others store signed 16-bit values as unsigned ones, with this added."""
_MIN_USED_FRACTION = 1 / 7
"""Values that span less of their bit depth than this have an offset."""
_IMAGE_OUTLIER_FRACTION = 5e-3
_STACK_OUTLIER_FRACTION = 1e-4  # A fluorescent grain may fill only a thousandth of its stack.


@dataclass(frozen=True)
class IntensityExtent:
    """The range of some pixel values, without outliers such as hot pixels.

    Attributes:
        sample_type: The name of the file's dtype.
        low: The lowest value.
        high: The highest value.
    """

    sample_type: str
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class HighBitDepthPixels:
    """Decoded values that are not 8-bit.

    Attributes:
        values: Grey or colour values, without alpha.
        sample_type: The name of the file's dtype. Files of one type share a value range.
        metadata_white_level: The highest value of the bit depth in the file's metadata.
        is_inverted: Whether zero is white.
        is_stack: Whether the values belong to a stack.
        alpha: The 8-bit alpha channel, of shape (height, width).
    """

    values: NDArray[Any]
    sample_type: str
    metadata_white_level: float | None = None
    is_inverted: bool = False
    is_stack: bool = False
    alpha: PixelArray | None = None

    def measure_extent(self) -> IntensityExtent:
        """Return the extent of `values`."""
        fraction = _STACK_OUTLIER_FRACTION if self.is_stack else _IMAGE_OUTLIER_FRACTION
        finite = np.nan_to_num(self.values, posinf=0, neginf=0).ravel()
        rank = min(math.ceil(fraction * len(finite)), (len(finite) - 1) // 2)
        finite.partition([rank, -1 - rank])
        return IntensityExtent(self.sample_type, float(finite[rank]), float(finite[-1 - rank]))

    def has_valid_depth(self) -> bool:
        """Return whether the values fit the metadata's bit depth. Some cameras left-shift them."""
        return (
            self.metadata_white_level is not None
            and self.measure_extent().high <= self.metadata_white_level
        )


type IntensityScaling = Callable[[HighBitDepthPixels], PixelArray]


@dataclass(frozen=True)
class ValueRange:
    """The black and white levels that the files of one sample type share.

    Attributes:
        sample_type: The name of the files' dtype.
        black: The value that is mapped to 0.
        white: The value that is mapped to 255.
        min_high: The `IntensityExtent.high` of the darkest of those files.
    """

    sample_type: str
    black: float
    white: float
    min_high: float

    def is_compatible(self, extent: IntensityExtent) -> bool:
        """Return whether `extent` lies in this range, and is not too dark for the same camera."""
        is_inside = self.black <= extent.low and extent.high <= self.white
        is_bright_enough = extent.high - self.black >= (self.min_high - self.black) / 2
        return extent.sample_type == self.sample_type and is_inside and is_bright_enough


@dataclass(frozen=True)
class ValueRanges:
    """The `IntensityScaling` of one dataset or sample: a value range for each sample type."""

    ranges: tuple[ValueRange, ...] = ()

    @classmethod
    def from_extents(
        cls, extents: Iterable[IntensityExtent], preferred: Sequence[ValueRange] = ()
    ) -> Self:
        """Return ranges that cover all `extents`, taken from `preferred` where compatible."""
        extents_by_type: dict[str, list[IntensityExtent]] = defaultdict(list)
        for extent in extents:
            extents_by_type[extent.sample_type].append(extent)
        ranges = []
        for sample_type, type_extents in extents_by_type.items():
            highs = [extent.high for extent in type_extents]
            total = IntensityExtent(sample_type, min(e.low for e in type_extents), max(highs))
            fitted = ValueRange(sample_type, *_choose_range(total.low, total.high), min(highs))
            ranges.append(next((r for r in preferred if r.is_compatible(total)), fitted))
        return cls(tuple(ranges))

    def __call__(self, pixels: HighBitDepthPixels) -> PixelArray:
        """Scale by the metadata's depth, else by `ranges`, else by the extent of `pixels`."""
        if pixels.metadata_white_level and pixels.has_valid_depth():
            return _rescale(pixels, 0, pixels.metadata_white_level)
        for value_range in self.ranges:
            if value_range.sample_type == pixels.sample_type:
                return _rescale(pixels, value_range.black, value_range.white)
        extent = pixels.measure_extent()
        return _rescale(pixels, *_choose_range(extent.low, extent.high))


PER_FILE_SCALING = ValueRanges()
"""The scaling of a file that is read without its dataset."""


def scale_for_hashing(pixels: HighBitDepthPixels) -> PixelArray:
    """Scale `pixels` independently of other files, for computing `Grain.stable_id`.

    A grain's id changes if new files widen its dataset's value range. This hash does not, so
    splits store it too. It is the id that release 0.1.0 stored, and must not change.
    """
    fraction = 1e-5 if pixels.is_stack else 0.005
    low, high = np.quantile(np.nan_to_num(pixels.values), [fraction, 1 - fraction])
    white = next((level for level in _WHITE_LEVELS if high <= level), high)
    if low < 0 or 0 < high - low < white / 16:
        return _rescale(pixels, low, high + 1e-9)
    return _rescale(pixels, 0, white)


def _choose_range(low: float, high: float) -> tuple[float, float]:
    """Return black and white. They are round numbers, so that more files rarely change them."""
    if low >= _SIGNED_OFFSET and high < _SIGNED_OFFSET + 2**14:
        width = max(256, _round_up_to_power_of_two(high - _SIGNED_OFFSET + 1))
        return _SIGNED_OFFSET, _SIGNED_OFFSET + width - 1
    white = next((level for level in _WHITE_LEVELS if high <= level), None)
    white = white or _round_up_to_power_of_two(high)
    if low == high or (low >= 0 and high - low >= _MIN_USED_FRACTION * white):
        return 0, white
    width = _round_up_to_power_of_two(high - low)
    step = width / 8
    black = math.floor(low / step) * step
    return black, max(black + width, math.ceil(high / step) * step)


def _round_up_to_power_of_two(value: float) -> float:
    return float(2.0 ** math.ceil(math.log2(value)))


def _rescale(pixels: HighBitDepthPixels, black: float, white: float) -> PixelArray:
    gain = np.float32(255 / (white - black))
    scaled = (np.nan_to_num(pixels.values) - np.float32(black)) * gain
    quantized: PixelArray = np.clip(scaled + 0.5, 0, 255).astype(np.uint8)
    return ~quantized if pixels.is_inverted else quantized
