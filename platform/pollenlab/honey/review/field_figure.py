"""The picture of one region on a review sheet, with a coordinate grid to read boxes from."""

import math
from dataclasses import dataclass
from typing import Self

from pollenlab.honey.review.marks import is_counted, list_shared_boxes
from pollenlab.honey.samples.regions import FieldRegion
from pollenlab.honey.samples.snapshot import SampleGrain, SampleSnapshot
from pollenlab.honey.samples.stored_field import StoredField

_MAX_GRID_LINE_COUNT = 16
_MARGIN_FRACTION = 0.05


@dataclass(frozen=True, kw_only=True)
class FieldFigure:
    """What the template draws. Coordinates are the field's pixels.

    Attributes:
        region: The region to check.
        field: Its field.
        counted: The field's counted grains.
        uncounted: Its debris.
        shared_boxes: Its grains that belong to another field.
    """

    region: FieldRegion
    field: StoredField
    counted: list[SampleGrain]
    uncounted: list[SampleGrain]
    shared_boxes: list[list[int]]

    @classmethod
    def from_region(cls, snapshot: SampleSnapshot, region: FieldRegion, field: StoredField) -> Self:
        """Collect the objects of `field`, which holds `region`."""
        grains = [grain for grain in snapshot.grains if grain.field == field.id]
        return cls(
            region=region,
            field=field,
            counted=[grain for grain in grains if is_counted(snapshot, grain.label)],
            uncounted=[grain for grain in grains if not is_counted(snapshot, grain.label)],
            shared_boxes=list_shared_boxes(snapshot, field),
        )

    @property
    def margin(self) -> float:
        """The width of the border round the region, which holds the grid's labels."""
        return _MARGIN_FRACTION * max(self.region.box[2:])

    def list_grid_lines(self, axis: int) -> range:
        """Return round coordinates within the region: x if `axis` is 0, and y if it is 1."""
        min_step = max(1, max(self.region.box[2:]) / _MAX_GRID_LINE_COUNT)
        magnitude = 10 ** math.floor(math.log10(min_step))
        step = next(f * magnitude for f in (1, 2, 5, 10) if f * magnitude >= min_step)
        start, size = self.region.box[axis], self.region.box[axis + 2]
        return range(math.ceil(start / step) * step, start + size + 1, step)
