"""The settings that select a user's encoder. Importing this module is fast."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.settings import BackboneSettings, InputSize, parse_list

_BUILT_IN_SETTINGS = ("backbone", "weights", "size", "stages", "colour_size", "colour_stages")


def _check_channel_count(values: tuple[float, ...]) -> tuple[float, ...]:
    if len(values) not in (0, 1, 3):
        raise ValueError("Give one value, or one each for red, green and blue")
    return values


_CHANNEL_VALIDATORS = BeforeValidator(parse_list), AfterValidator(_check_channel_count)
_ChannelMeans = Annotated[tuple[float, ...], *_CHANNEL_VALIDATORS]
_ChannelDeviations = Annotated[tuple[Annotated[float, Field(gt=0)], ...], *_CHANNEL_VALIDATORS]


class EncoderSettings(BackboneSettings):
    """The settings of a recipe whose frozen network is a built-in backbone or a user's encoder."""

    encoder: str = Field(
        "",
        description="Your own image encoder, in place of the backbone: an .onnx or .keras file, "
        "a directory with one, or a Hugging Face repository as OWNER/NAME.",
    )
    encoder_size: InputSize | Literal["auto"] = Field(
        "auto",
        description="Width and height of the encoder's input, in pixels. 'auto' reads it from the "
        "model or its configuration file, or uses 224.",
    )
    encoder_layout: Literal["auto", "nchw", "nhwc"] = Field(
        "auto", description="The order of the encoder's input axes. 'auto' reads it from the model."
    )
    encoder_scale: Annotated[float, Field(gt=0)] | Literal["auto"] = Field(
        "auto",
        description="The encoder's input is (pixel * scale - mean) / std, for pixels from 0 to "
        "255. 'auto' reads it from the model or its configuration file, or uses 1/255.",
    )
    encoder_mean: _ChannelMeans = Field(
        (), description="That mean, as one or three numbers. Empty reads it, or uses ImageNet's."
    )
    encoder_std: _ChannelDeviations = Field(
        (), description="That std, as one or three numbers. Empty reads it, or uses ImageNet's."
    )
    encoder_output: str = Field(
        "",
        description="The name of the encoder's output, or its number from 1. Empty selects the "
        "embedding or the last hidden state.",
    )

    @model_validator(mode="after")
    def _validate_size(self) -> Self:
        """Replace the base class's check, so that this one precedes those of subclasses."""
        fields = type(self).model_fields
        changed = [name for name, value in self if value != fields[name].default]
        if self.encoder:
            if unused := [name for name in changed if name in _BUILT_IN_SETTINGS]:
                raise ValueError(
                    f"{', '.join(unused)} cannot be set together with encoder, which replaces the "
                    "backbone. The encoder's input size is encoder_size"
                )
        elif unused := [name for name in changed if name.startswith("encoder_")]:
            raise ValueError(f"{', '.join(unused)} cannot be set without encoder")
        BACKBONES[self.backbone].validate_input(self.size)
        return self

    def fetch_requirements(self) -> None:
        """Locate the network's files, and download them if necessary."""
        from pollenlab_trainers.encoders.selection import select_backbone

        select_backbone(self)
