"""The settings and spec of the slkp-olbp recipe."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pollenlab.descriptors3d import DescriptorParameters, DescriptorType
from pollenlab.recipes import Recipe
from pollenlab_trainers.settings import (
    AugmentationCount,
    DropoutRate,
    EpochCount,
    LabelSmoothing,
    LearningRate,
    LearningRateDecay,
    LoopSettings,
    Patience,
    PositiveIntegers,
    RepeatCount,
)

# Blocks along the longest axis.
_MIN_BLOCK_COUNT, _MAX_BLOCK_COUNT = 8, 256
_DEFAULTS = DescriptorParameters()


class SlkpOlbpSettings(LoopSettings):
    """The settings of the slkp-olbp recipe."""

    features: DescriptorType = Field(
        _DEFAULTS.descriptor_type,
        description="The network input: texture patterns ('olbp'), key point directions ('slkp'), "
        "'both', or the resized stack ('raw').",
    )
    size: int = Field(
        _DEFAULTS.grid_size,
        description="Number of voxels along the longest axis of the isotropic grid. "
        f"It must be from {_MIN_BLOCK_COUNT} to {_MAX_BLOCK_COUNT} times k.",
    )
    k: int = Field(
        _DEFAULTS.block_size,
        ge=1,
        le=16,
        description="The paper's scale factor: the edge length of an averaged block, in voxels.",
    )
    threshold: float = Field(
        _DEFAULTS.gradient_threshold,
        ge=0,
        le=10,
        description="Minimum gradient of a key point, as a multiple of the RMS gradient.",
    )
    agreement: float = Field(
        _DEFAULTS.min_gradient_cosine,
        ge=0,
        le=1,
        description="Minimum cosine between a key point's gradients in adjacent pyramid layers.",
    )
    reach: int = Field(
        _DEFAULTS.key_point_radius,
        ge=1,
        le=8,
        description="Radius of a key point's neighbourhood, in blocks.",
    )
    tolerance: float = Field(
        _DEFAULTS.slope_tolerance,
        ge=0,
        le=10,
        description="When OLBP chooses a plane, it ignores differences between neighbouring blocks "
        "up to this multiple of the RMS slope.",
    )
    copies: AugmentationCount = 0
    filters: PositiveIntegers = Field(
        (16, 32),
        min_length=2,
        max_length=2,
        description="Number of filters in each of the two convolutional layers.",
    )
    dropout: DropoutRate = 0.3
    smoothing: LabelSmoothing = 0.1
    epochs: EpochCount = 8
    patience: Patience = 4
    repeats: RepeatCount = 4
    learning_rate: LearningRate = 2e-3
    decay: LearningRateDecay = 0.7
    precision: Literal["float32"] = Field(
        "float32", description="Always float32: the network is too small to gain from less."
    )
    folds: int = Field(
        4,
        ge=1,
        le=20,
        description="Number of cross-validation folds. 1 uses the stored validation set instead.",
    )
    refit: bool = Field(
        True,
        description="After scoring, fit the network again on all grains, test grains included.",
    )

    @model_validator(mode="after")
    def _validate_block_count(self) -> Self:
        if not _MIN_BLOCK_COUNT <= self.size / self.k <= _MAX_BLOCK_COUNT:
            raise ValueError(
                f"With k={self.k}, size must be from {_MIN_BLOCK_COUNT * self.k} to "
                f"{_MAX_BLOCK_COUNT * self.k}, not {self.size}"
            )
        return self

    @property
    def descriptor_parameters(self) -> DescriptorParameters:
        """The settings that determine a descriptor."""
        return DescriptorParameters.from_settings(self.model_dump())


SLKP_OLBP_RECIPE = Recipe(
    name="slkp-olbp",
    summary="The 3D descriptors and network of Wang, Wang and Wang 2021, reconstructed.",
    settings=SlkpOlbpSettings,
    builder="pollenlab_trainers.slkp_olbp.build:build",
    space={
        "k": "2..6",
        "copies": "0,2",
        "threshold": "0.5,1,1.5",
        "learning_rate": "3e-4..1e-2:log",
        "dropout": "0..0.6",
    },
    requires_subprocess=True,
    dimensions=3,
)
