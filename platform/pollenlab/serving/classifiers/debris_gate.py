"""Decide which objects an adapter may label as debris, which removes them from every count.

If debris is all that an adapter has seen of a preparation, its head learns the preparation itself
as debris. The gate compares each object with debris and pollen of that preparation instead.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.serving.open_set import compute_squared_distances


@dataclass(frozen=True, kw_only=True)
class DebrisGate:
    """A nearest-neighbour rule in the base model's embedding.

    Attributes:
        class_index: The column of the debris class.
        debris_embeddings: The added objects that are labelled as debris.
        pollen_embeddings: The added pollen, and unreviewed grains of the debris's samples.
        max_distance: The largest squared distance of debris from its nearest labelled example.
        max_ratio: The largest ratio of that distance to the one from the nearest pollen.
    """

    class_index: int
    debris_embeddings: FloatArray
    pollen_embeddings: FloatArray
    max_distance: float
    max_ratio: float

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self | None:
        """Build the gate from the arrays of a model file, or return None if they have none."""
        if "debris_class" not in arrays:
            return None
        return cls(
            class_index=int(arrays["debris_class"][0]),
            debris_embeddings=arrays["debris_embeddings"],
            pollen_embeddings=arrays["pollen_embeddings"],
            max_distance=float(arrays["debris_max_distance"][0]),
            max_ratio=float(arrays["debris_max_ratio"][0]),
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays under their stored names."""
        return {
            "debris_class": np.array([self.class_index]),
            "debris_embeddings": self.debris_embeddings,
            "pollen_embeddings": self.pollen_embeddings,
            "debris_max_distance": np.array([self.max_distance]),
            "debris_max_ratio": np.array([self.max_ratio]),
        }

    def accepts_as_debris(self, embeddings: FloatArray) -> BoolArray:
        """Return whether each row is near labelled debris, and clearly farther from all pollen."""
        debris_distances, pollen_distances = (
            compute_squared_distances(embeddings, references).min(axis=1, initial=np.inf)
            for references in (self.debris_embeddings, self.pollen_embeddings)
        )
        limits = np.minimum(self.max_ratio * pollen_distances, self.max_distance)
        return np.asarray(debris_distances < limits)
