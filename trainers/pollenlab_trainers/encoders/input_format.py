"""The input that an encoder expects, from the settings, the model and its configuration file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from pollenlab.errors import PollenlabError
from pollenlab_trainers.encoders.settings import EncoderSettings

_DEFAULT_SIZE = 224
_UNIT_SCALE = 1 / 255
_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_CHANNEL_COUNTS = (1, 3)
_IMAGE_RANK = 4


def _parse_size(value: object) -> object:
    """Accept transformers' `{"height": 224, ...}` or `{"shortest_edge": 224}`, and a shape."""
    if isinstance(value, dict):
        return value.get("height") or value.get("shortest_edge")
    return value[-1] if isinstance(value, list) and value else value


_Size = Annotated[Annotated[int, Field(ge=1, le=1024)] | None, BeforeValidator(_parse_size)]
_Channels = Annotated[
    tuple[float] | tuple[float, float, float] | None,
    BeforeValidator(lambda value: [value] if isinstance(value, int | float) else value),
]


class _PreprocessorConfig(BaseModel, allow_inf_nan=False):
    """The keys of transformers' `preprocessor_config.json` that define the input."""

    size: _Size = None
    crop_size: _Size = None
    do_center_crop: bool | None = True
    do_rescale: bool | None = True
    rescale_factor: float = Field(_UNIT_SCALE, gt=0)
    do_normalize: bool | None = True
    image_mean: _Channels = None
    image_std: _Channels = None


@dataclass(frozen=True, kw_only=True)
class InputFormat:
    """An encoder's input: `(pixel * scale - mean) / std`, for RGB or grey pixels from 0 to 255.

    Attributes:
        height: In pixels.
        width: In pixels.
        channel_count: 1 or 3.
        is_channels_first: Whether the layout is NCHW, and not NHWC.
        scale: The factor for pixels.
        mean: One value, or one for each channel.
        std: Likewise.
        is_assumed: Whether nothing stated the normalisation, so that it is ImageNet's.
    """

    height: int
    width: int
    channel_count: int
    is_channels_first: bool
    scale: float
    mean: tuple[float, ...]
    std: tuple[float, ...]
    is_assumed: bool

    @property
    def shape(self) -> list[int]:
        """The input shape for one image."""
        if self.is_channels_first:
            return [1, self.channel_count, self.height, self.width]
        return [1, self.height, self.width, self.channel_count]

    def describe(self) -> str:
        """Return a note on how the encoder is given its images."""
        mean, std = (", ".join(f"{value:g}" for value in row) for row in (self.mean, self.std))
        note = (
            f"The encoder's input is {self.width} x {self.height} px, with scale {self.scale:.4g}, "
            f"mean {mean} and std {std}."
        )
        if not self.is_assumed:
            return note
        return (
            f"{note} The model states no normalisation, so this is ImageNet's. To change it, set "
            "encoder_scale, encoder_mean and encoder_std."
        )


def find_input_format(
    shape: list[int | None],
    has_input_scaling: bool,
    config_directory: Path,
    settings: EncoderSettings,
) -> InputFormat:
    """Return the input format. `settings` take precedence over the configuration file.

    Args:
        shape: The model's input shape, with None for a dynamic axis.
        has_input_scaling: Whether the model normalises pixels itself.
        config_directory: The directory that may have a configuration file.
        settings: The user's values.

    Raises:
        PollenlabError: `shape` is not that of an image, or `settings` contradict it.
    """
    config = _read_config(config_directory)
    is_channels_first = _is_channels_first(shape, settings.encoder_layout)
    channel_count, height, width = shape[1:] if is_channels_first else (shape[3], *shape[1:3])
    if settings.encoder_size != "auto":
        size = settings.encoder_size
        if {height, width} - {None, size}:
            raise PollenlabError(
                f"encoder_size={size} cannot be used: the encoder's input is fixed at {width} x "
                f"{height} px.",
                parameter="encoder_size",
            )
    else:
        crop_size = config.crop_size if config and config.do_center_crop else None
        size = height or width or crop_size or (config and config.size) or _DEFAULT_SIZE

    has_statistics = bool(settings.encoder_mean or settings.encoder_std)
    mean: tuple[float, ...] = (0.0,)
    std: tuple[float, ...] = (1.0,)
    scale, is_assumed = _UNIT_SCALE, False
    if config:
        scale = config.rescale_factor if config.do_rescale else 1.0
        if config.do_normalize:
            mean, std = config.image_mean or mean, config.image_std or std
    elif has_input_scaling and not has_statistics:
        scale = 1.0
    elif settings.encoder_scale == "auto" and not has_statistics:
        mean, std, is_assumed = _IMAGENET_MEAN, _IMAGENET_STD, True
    return InputFormat(
        height=height or size,
        width=width or size,
        channel_count=channel_count or 3,
        is_channels_first=is_channels_first,
        scale=scale if settings.encoder_scale == "auto" else settings.encoder_scale,
        mean=settings.encoder_mean or mean,
        std=settings.encoder_std or std,
        is_assumed=is_assumed,
    )


def _is_channels_first(shape: list[int | None], layout: str) -> bool:
    if len(shape) == _IMAGE_RANK:
        if layout == "auto":
            is_first = shape[1] in _CHANNEL_COUNTS or shape[3] not in _CHANNEL_COUNTS
        else:
            is_first = layout == "nchw"
        if shape[1 if is_first else 3] in (None, *_CHANNEL_COUNTS):
            return is_first
    raise PollenlabError(
        f"The encoder's input has the shape {shape}, which is not a batch of grey or RGB images "
        f"for encoder_layout={layout}.",
        parameter="encoder",
    )


def _read_config(directory: Path) -> _PreprocessorConfig | None:
    """Read transformers' configuration file or, without one, that of timm."""
    path = directory / "preprocessor_config.json"
    try:
        if path.is_file():
            return _PreprocessorConfig.model_validate(json.loads(path.read_bytes()))
        if (path := directory / "config.json").is_file():
            content: Any = json.loads(path.read_bytes())
            if isinstance(content, dict) and (values := content.get("pretrained_cfg")):
                names = {"size": "input_size", "image_mean": "mean", "image_std": "std"}
                return _PreprocessorConfig.model_validate(
                    {name: values.get(key) for name, key in names.items()}
                )
    except ValidationError as error:
        key = error.errors()[0]["loc"][:1] or ("content",)
        raise PollenlabError(f"{path} has an invalid {key[0]}.", parameter="encoder") from error
    except ValueError as error:
        raise PollenlabError(f"{path} is not JSON: {error}.", parameter="encoder") from error
    return None
