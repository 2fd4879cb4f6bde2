"""The parameters of the 3D descriptors, as a model stores them."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

DESCRIPTOR_REVISION = 1
"""Increment when equal parameters give a different descriptor. Caches and models check it."""

DescriptorType = Literal["raw", "olbp", "slkp", "both"]


class DescriptorParameters(BaseModel):
    """Everything besides the stack that determines a descriptor.

    Each alias is the key in stored models and the name of a setting of the `slkp-olbp` recipe.
    The field order is part of the feature cache key.

    Attributes:
        descriptor_type: Which descriptors make up the network input.
        grid_size: Voxel count along the longest axis of the isotropic grid.
        block_size: The paper's scale factor k: the edge length of a block, in voxels.
        gradient_threshold: The paper's Thr, as a multiple of a layer's RMS gradient.
        min_gradient_cosine: Minimum cosine between a key point's gradients in adjacent layers.
        key_point_radius: The paper's t: the radius of a key point's neighbourhood, in blocks.
        slope_tolerance: OLBP counts a neighbour as neither higher nor lower within this multiple
            of the RMS slope.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True
    )

    descriptor_type: DescriptorType = Field(default="both", alias="features")
    grid_size: int = Field(default=180, alias="size")
    block_size: int = Field(default=3, alias="k")
    gradient_threshold: float = Field(default=1.0, alias="threshold")
    min_gradient_cosine: float = Field(default=0.8, alias="agreement")
    key_point_radius: int = Field(default=2, alias="reach")
    slope_tolerance: float = Field(default=0.25, alias="tolerance")

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Return the parameters among a recipe's `settings`, ignoring all other settings."""
        return cls.model_validate(settings, extra="ignore")
