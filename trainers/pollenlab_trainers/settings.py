"""Setting types and base classes that several recipes share. Importing this module is fast.

The names, defaults and order of all settings are stored: they are part of the training key and of
study definitions. The descriptions appear in the settings reference and in the dashboard.
"""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pollenlab.recipes import Settings
from pollenlab.text import format_suggestion
from pollenlab_trainers.backbones.catalog import BACKBONES


def parse_list(value: object) -> object:
    """Accept a single number, or text such as `4,6,8` or `4 6 8`, as a list."""
    if isinstance(value, str):
        return value.strip("[]()").replace(",", " ").split()
    return [value] if isinstance(value, int | float) else value


def _normalize_weights_source(source: str) -> str:
    keyword = source.strip().lower()
    return keyword if keyword in ("hub", "none") else source


def _normalize_backbone_name(name: str) -> str:
    normalized_name = name.strip().lower().replace("_", "-")
    if normalized_name not in BACKBONES:
        suggestion = format_suggestion(normalized_name, BACKBONES)
        raise ValueError(f"{suggestion} For your own ONNX or Keras model, set encoder instead")
    return normalized_name


def _check_range_order(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("The lower bound must come first")
    return bounds


PositiveIntegers = Annotated[tuple[Annotated[int, Field(ge=1)], ...], BeforeValidator(parse_list)]
FloatRange = Annotated[
    tuple[float, float], BeforeValidator(parse_list), AfterValidator(_check_range_order)
]
BackboneName = Annotated[
    str,
    AfterValidator(_normalize_backbone_name),
    Field(description="The pretrained network.", json_schema_extra={"enum": list(BACKBONES)}),
]
InputSize = Annotated[
    int, Field(ge=28, le=1024, description="Width and height of the network input, in pixels.")
]
AugmentationCount = Annotated[
    int, Field(ge=0, le=32, description="Number of augmented copies of each training grain.")
]
EpochCount = Annotated[int, Field(ge=1, description="Maximum number of epochs.")]
Patience = Annotated[
    int,
    Field(ge=1, description="Stop after this many epochs without a lower validation loss."),
]
BatchSize = Annotated[
    int, Field(ge=1, description="Number of grains in each training step, over all GPUs.")
]
LearningRate = Annotated[
    float, Field(gt=0, description="Initial learning rate of the Adam optimiser.")
]
LearningRateDecay = Annotated[
    float, Field(gt=0, le=1, description="Factor applied to the learning rate after each epoch.")
]
RepeatCount = Annotated[
    int, Field(ge=1, description="Number of passes over the training grains in each epoch.")
]
ClassBalancing = Annotated[
    bool, Field(description="Sample every class equally often during training.")
]
DropoutRate = Annotated[
    float, Field(ge=0, lt=1, description="Dropout rate in the classification head.")
]
LabelSmoothing = Annotated[
    float,
    Field(
        ge=0,
        lt=1,
        description="Label smoothing: the fraction of each target that is spread over all classes.",
    ),
]
TrainedStages = Annotated[
    Literal["auto", "all"] | Annotated[int, Field(ge=0)],
    Field(
        description="Number of final backbone stages to train, or 'all'. 0 trains only the head. "
        "'auto' trains all stages on a GPU or from random weights, and otherwise the last sixth."
    ),
]


class BackboneSettings(Settings):
    """The settings of every recipe that uses a backbone."""

    backbone: BackboneName = "dinov2-small"
    weights: Annotated[str, AfterValidator(_normalize_weights_source)] = Field(
        "hub",
        description="The backbone's weights: 'hub' downloads the published ones, and 'none' uses "
        "random ones. Any other value is the path of a directory or a Keras weights file.",
    )
    size: InputSize = 140

    @model_validator(mode="after")
    def _validate_size(self) -> Self:
        BACKBONES[self.backbone].validate_input(self.size)
        return self

    def fetch_requirements(self) -> None:
        """Locate the backbone's weights, and download them if necessary."""
        from pollenlab_trainers.backbones.weights import find_weights

        find_weights(BACKBONES[self.backbone], self.weights)


class LoopSettings(Settings):
    """The settings of the fit loop."""

    epochs: EpochCount = 12
    patience: Patience = 4
    batch_size: BatchSize = 32
    learning_rate: LearningRate = 3e-5
    decay: LearningRateDecay = 0.85
    repeats: RepeatCount = 1
    balance: ClassBalancing = True
    precision: Literal["auto", "float32"] = Field(
        "auto",
        description="'auto' uses mixed precision and XLA on a GPU. 'float32' disables both.",
    )


class FitSettings(LoopSettings, BackboneSettings):
    """The settings of every recipe that fine-tunes a backbone."""

    trained_stages: TrainedStages = "auto"
    cached_copies: int = Field(
        3,
        ge=0,
        description="On a CPU, the number of augmented copies of each grain for which the output "
        "of the frozen stages is cached on disk. 0 disables the cache.",
    )
