"""The settings and spec of the cretan recipe."""

from typing import Annotated

from pydantic import Field

from pollenlab.recipes import Recipe
from pollenlab_trainers.settings import (
    BackboneName,
    BatchSize,
    ClassBalancing,
    DropoutRate,
    EpochCount,
    FitSettings,
    FloatRange,
    InputSize,
    LearningRate,
    LearningRateDecay,
    Patience,
    PositiveIntegers,
    RepeatCount,
    TrainedStages,
)

_Probability = Annotated[float, Field(ge=0, le=1)]


class CretanSettings(FitSettings):
    """The settings of Tsiknakis et al. 2022: sections 2.1 and 2.2, and Tables 1 and 2."""

    backbone: BackboneName = "resnet50"
    size: InputSize = 512
    trained_stages: TrainedStages = "all"
    epochs: EpochCount = 50
    patience: Patience = 5
    batch_size: BatchSize = 8
    learning_rate: LearningRate = 0.001
    decay: LearningRateDecay = 0.96
    repeats: RepeatCount = 4
    balance: ClassBalancing = False
    test_share: float = Field(
        0.5, ge=0.15, le=0.8, description="Fraction of the grains that is held out for testing."
    )
    val_share: float = Field(
        0.1, gt=0, le=0.5, description="Fraction of the other grains that is used for validation."
    )
    dense: PositiveIntegers = Field(
        (1024, 512, 256, 128), description="Number of units in each dense layer of the head."
    )
    dropout: DropoutRate = 0.5
    blur: FloatRange = Field(
        (0.0, 0.3), description="Range of the Gaussian blur's sigma, in pixels."
    )
    blur_chance: _Probability = Field(0.3, description="Probability of blurring an image.")
    contrast: FloatRange = Field((0.75, 1.25), description="Range of the linear contrast factor.")
    contrast_chance: _Probability = Field(0.3, description="Probability of changing the contrast.")
    brightness: FloatRange = Field((0.7, 1.3), description="Range of the brightness factor.")
    brightness_chance: _Probability = Field(
        0.3, description="Probability of changing the brightness."
    )
    rotation: FloatRange = Field(
        (-180.0, 180.0), description="Range of the rotation angle, in degrees."
    )
    shift_x: FloatRange = Field(
        (-0.2, 0.2), description="Range of the horizontal shift, as a fraction of the width."
    )
    shift_y: FloatRange = Field(
        (-0.2, 0.2), description="Range of the vertical shift, as a fraction of the height."
    )
    flip_vertical: _Probability = Field(0.5, description="Probability of a vertical flip.")
    flip_horizontal: _Probability = Field(0.5, description="Probability of a horizontal flip.")


CRETAN_RECIPE = Recipe(
    name="cretan",
    summary="The networks of Tsiknakis et al. 2022, as published. Intended for a GPU.",
    settings=CretanSettings,
    builder="pollenlab_trainers.cretan.build:build",
    space={"learning_rate": "1e-5..1e-3:log", "dropout": "0..0.5"},
    requires_subprocess=True,
    preview="pollenlab_trainers.cretan.preview:render_previews",
)
