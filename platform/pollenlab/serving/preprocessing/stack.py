"""Select the planes of a stack that are the inputs of a pretrained network.

Two properties identify the slide rather than the taxon: the defocus per plane, which depends on
the condenser and the focus step, and the remains of the cell content. Planes are therefore
selected by sharpness, not by index, and one of the two views masks the centre of the grain.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from PIL import Image
from pydantic import Field

from pollenlab.array_types import FloatArray
from pollenlab.data import Volume
from pollenlab.serving.preprocessing.grain_crop import find_grain_bounds
from pollenlab.serving.preprocessing.image import ImagePreprocessor

_WALL_PLANE_OFFSETS = (-1, 0, 1)  # from the sharpest plane
_DEPTH_QUANTILES = (0.375, 0.625)
_UNSTATED_DEPTH_QUANTILES = (0.125, 0.375, 0.625, 0.875)  # Release 0.1.0 stored none.
# The wall mask rises from 0 to 1 between these radii, as fractions of half the input size.
_MASK_INNER_RADIUS, _MASK_OUTER_RADIUS = 0.5, 0.65
_MARGIN_FRACTION = 0.05


@dataclass(frozen=True)
class StackPreprocessor:
    """Selects the wall in three planes around the sharpest, and the whole grain at some depths.

    Attributes:
        size: The width and height of each plane's input, in pixels.
        kind: Identifies the preprocessor in a model file.
        depth_quantiles: The depths, as quantiles of the cumulative sharpness.
    """

    size: int
    kind: Literal["stack"] = "stack"
    depth_quantiles: Annotated[
        tuple[float, ...], Field(exclude_if=lambda value: value == _UNSTATED_DEPTH_QUANTILES)
    ] = _UNSTATED_DEPTH_QUANTILES

    @classmethod
    def from_size(cls, size: int) -> Self:
        """Return the preprocessor of a new model."""
        return cls(size, depth_quantiles=_DEPTH_QUANTILES)

    @property
    def plane_preprocessor(self) -> ImagePreprocessor:
        """The preprocessor of a single plane."""
        return ImagePreprocessor("grey", self.size)

    def prepare_grain(self, volume: Volume) -> list[Image.Image]:
        """Return the wall planes and then the depth planes, all cropped to the grain."""
        sharpness = volume.sharpness - volume.sharpness.min() + 1e-9
        wall_indices = sharpness.argmax() + np.array(_WALL_PLANE_OFFSETS)
        wall_indices = wall_indices.clip(0, len(sharpness) - 1)
        depth_indices = np.searchsorted(sharpness.cumsum() / sharpness.sum(), self.depth_quantiles)
        focused = volume.blend_sharpest_planes()
        stretched = ((focused - focused.min()) * (255 / (np.ptp(focused) + 1e-6))).astype(np.uint8)
        bounds = find_grain_bounds(Image.fromarray(stretched), _MARGIN_FRACTION)
        indices = (*wall_indices, *depth_indices)
        return [Image.fromarray(volume.voxels[index]).crop(bounds) for index in indices]

    def transform(self, planes: Sequence[Image.Image]) -> FloatArray:
        """Return the inputs, of shape (plane, size, size, 3), for prepared `planes`."""
        # Each plane is rotated by a further 90°, so that their mean depends less on orientation.
        rotated_planes = [
            np.rot90(self.plane_preprocessor.resize_grain(plane), index)
            for index, plane in enumerate(planes)
        ]
        return self.normalize_pixels(rotated_planes)

    def normalize_pixels(self, planes: Sequence[FloatArray]) -> FloatArray:
        """Mask the centre of the wall planes among the resized `planes`, and normalise all."""
        axis = np.linspace(-1, 1, self.size, dtype=np.float32)
        radii = np.hypot(axis, axis[:, None])[..., None]
        mask = ((radii - _MASK_INNER_RADIUS) / (_MASK_OUTER_RADIUS - _MASK_INNER_RADIUS)).clip(0, 1)
        wall_count = len(_WALL_PLANE_OFFSETS)
        wall_planes = [(plane - plane.mean()) * mask for plane in planes[:wall_count]]
        normalize = self.plane_preprocessor.normalize_pixels
        return np.stack([normalize(plane) for plane in (*wall_planes, *planes[wall_count:])])

    def pool_features(self, features: FloatArray) -> FloatArray:
        """Average `features` of shape (grain, plane, feature) in each view, and concatenate."""
        views = np.split(features, [len(_WALL_PLANE_OFFSETS)], axis=1)
        return np.concatenate([view.mean(axis=1) for view in views], axis=1)
