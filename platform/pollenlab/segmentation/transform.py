"""The mapping between two photographs. A point is the complex number x + iy, in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pollenlab.array_types import ComplexArray


@dataclass(frozen=True)
class Transform:
    """The mapping `rotation * point + shift`. The modulus of `rotation` is the scale."""

    rotation: complex = 1
    shift: complex = 0

    def apply(self, points: ComplexArray) -> ComplexArray:
        """Return the mapped `points`."""
        return self.rotation * points + self.shift

    def map_box(self, box: Sequence[int]) -> list[int]:
        """Move and scale `box` (x, y, width and height). A rotation does not enlarge it."""
        x, y, width, height = box
        center = self.rotation * complex(x + width / 2, y + height / 2) + self.shift
        size = abs(self.rotation) * complex(width, height)
        corner = center - size / 2
        return [round(value) for value in (corner.real, corner.imag, size.real, size.imag)]

    def invert(self) -> Self:
        """Return the inverse mapping."""
        return type(self)(1 / self.rotation, -self.shift / self.rotation)

    def compose(self, inner: Transform) -> Self:
        """Return the mapping that applies `inner` first."""
        return type(self)(self.rotation * inner.rotation, self.rotation * inner.shift + self.shift)

    @classmethod
    def fit(cls, sources: ComplexArray, targets: ComplexArray, scale: float = 1) -> Self:
        """Return the least-squares rotation and shift from `sources` to `targets`."""
        covariance = np.vdot(sources - sources.mean(), targets - targets.mean())
        rotation = scale * np.exp(1j * np.angle(covariance))
        return cls(complex(rotation), complex(targets.mean() - rotation * sources.mean()))
