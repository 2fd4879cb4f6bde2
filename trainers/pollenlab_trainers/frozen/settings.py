"""The settings and specs of the recipes frozen, accurate, robust and stack."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pollenlab.recipes import Recipe
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.encoders.settings import EncoderSettings
from pollenlab_trainers.settings import (
    AugmentationCount,
    BackboneName,
    InputSize,
    PositiveIntegers,
)

_Stages = Annotated[
    PositiveIntegers,
    Field(
        description="The backbone stages whose outputs are pooled into features, numbered from 1. "
        "Empty selects the backbone's default."
    ),
]
_ColorStages = Annotated[
    PositiveIntegers,
    Field(
        description="The backbone stages that are pooled for the colour branch. "
        "Empty selects the backbone's default."
    ),
]
_ColorSize = Annotated[
    InputSize, Field(description="Width and height of the colour branch's input, in pixels.")
]
_ColorCorners = Annotated[
    bool,
    Field(
        description="Include the image corners in a transformer's colour input. Without them it "
        "processes about a fifth fewer patches."
    ),
]
_ColorRange = Annotated[
    float,
    Field(
        gt=0,
        le=100,
        description="How far from the training grains' colours the colour branch keeps its weight. "
        "Larger values suit one preparation, and smaller ones new stains.",
    ),
]
_Damping = Annotated[
    float,
    Field(
        ge=0,
        description="How strongly to shrink the feature directions that augmentation changes. "
        "0 disables this.",
    ),
]
_Gamma = Annotated[
    float,
    Field(
        gt=0,
        le=8,
        description="Inverse width of the head's Gaussian kernel. Larger values fit more locally.",
    ),
]
_Ridge = Annotated[
    float, Field(ge=1e-4, description="L2 regularisation strength of the kernel ridge head.")
]
_Int8 = Annotated[
    bool,
    Field(
        description="Run a DINOv2 backbone with 8-bit integers, which is faster on a CPU. A close "
        "call may then get another label on another kind of processor."
    ),
]
_Cascade = Annotated[
    bool,
    Field(
        description="Let the colour branch alone decide the grains that are typical of a class, "
        "if cross-validation shows that almost no label changes. Prediction is then faster."
    ),
]


class HeadSettings(EncoderSettings):
    """The settings of a kernel ridge head on a frozen backbone."""

    stages: _Stages = ()
    copies: AugmentationCount | Literal["auto"] = Field(
        "auto",
        description="Number of augmented grey copies of each training grain. 'auto' chooses from "
        "1 to 3, and more for smaller datasets.",
    )
    components: int = Field(
        512, ge=2, le=4096, description="Number of principal components of the features to keep."
    )
    damping: _Damping = 0.3
    gamma: _Gamma = 0.25
    ridge: _Ridge = 0.1
    folds: int = Field(
        5, ge=2, le=20, description="Number of cross-validation folds for scores and calibration."
    )
    refit: bool = Field(
        True, description="After scoring, fit the head again on all grains, test grains included."
    )
    int8: _Int8 = True

    @model_validator(mode="after")
    def _validate_stages(self) -> Self:
        BACKBONES[self.backbone].validate_input(self.size, self.stages)
        return self

    def get_ridge(self, branch_kind: str) -> float:
        """Return the regularisation of the branch whose preprocessor has the kind `branch_kind`."""
        return self.ridge


class FrozenSettings(HeadSettings):
    """The settings of the frozen recipe: a grey branch, and optionally a colour branch."""

    backbone: BackboneName = "dinov2-pollen"
    colour: bool = Field(
        True,
        description="Add a colour branch. Its weight falls to 0 for colours that are unlike those "
        "of the training grains.",
    )
    colour_size: _ColorSize = 98
    colour_stages: _ColorStages = ()
    colour_copies: AugmentationCount = Field(
        1, description="Number of augmented colour copies of each training grain."
    )
    colour_corners: _ColorCorners = False
    colour_range: _ColorRange = 1.0
    colour_ridge: float = Field(
        0.003, ge=1e-4, description="L2 regularisation strength of the colour branch's head."
    )
    cascade: _Cascade = True

    @model_validator(mode="after")
    def _validate_color_branch(self) -> Self:
        if self.colour:
            BACKBONES[self.backbone].validate_input(self.colour_size, self.colour_stages)
        return self

    def get_ridge(self, branch_kind: str) -> float:
        """Return `colour_ridge` for the colour branch, and `ridge` for the grey branch."""
        return self.colour_ridge if branch_kind == "colour" else self.ridge


class StackSettings(HeadSettings):
    """The settings of the stack recipe."""

    size: InputSize = 182
    copies: AugmentationCount = 0
    damping: _Damping = 0.0
    gamma: _Gamma = 0.1


class AccurateSettings(FrozenSettings):
    """The default without its approximations, and with more use of colour."""

    int8: _Int8 = False
    colour_range: _ColorRange = 1.5
    cascade: _Cascade = False


class RobustSettings(FrozenSettings):
    """The default with less use of colour, and a smoother head."""

    ridge: _Ridge = 0.3
    colour_range: _ColorRange = 0.85
    cascade: _Cascade = False


_BUILDER = "pollenlab_trainers.frozen.build:build"


def _create_image_recipe(name: str, summary: str, settings: type[FrozenSettings]) -> Recipe:
    return Recipe(
        name=name,
        summary=summary,
        settings=settings,
        builder=_BUILDER,
        space={
            "components": "256,512,768",
            "damping": "0.02..3:log",
            "gamma": "0.05..1:log",
            "ridge": "1e-3..0.1:log",
        },
        preview="pollenlab_trainers.frozen.preview:render_image_previews",
    )


FROZEN_RECIPE = _create_image_recipe(
    "frozen", "A frozen pretrained backbone, cached features and a kernel head.", FrozenSettings
)
ACCURATE_RECIPE = _create_image_recipe(
    "accurate",
    "For one preparation only: the frozen recipe in float32, with more use of colour.",
    AccurateSettings,
)
ROBUST_RECIPE = _create_image_recipe(
    "robust",
    "For slides of other laboratories: the frozen recipe with less use of colour.",
    RobustSettings,
)
STACK_RECIPE = Recipe(
    name="stack",
    summary="For stacks: a frozen backbone over the planes near focus, and a kernel head.",
    settings=StackSettings,
    builder=_BUILDER,
    space={"components": "128,256,512", "gamma": "0.03..0.5:log", "ridge": "1e-3..0.1:log"},
    dimensions=3,
    preview="pollenlab_trainers.frozen.preview:render_stack_previews",
)
