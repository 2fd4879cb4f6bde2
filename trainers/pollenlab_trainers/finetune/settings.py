"""The settings and spec of the finetune recipe."""

from typing import Literal

from pydantic import Field

from pollenlab.recipes import Recipe
from pollenlab_trainers.settings import DropoutRate, FitSettings, LabelSmoothing


class FinetuneSettings(FitSettings):
    """The settings of the finetune recipe."""

    view: Literal["grey", "colour"] = Field(
        "grey",
        description="Train on grey or on colour images. Colour transfers poorly to a new stain.",
    )
    dropout: DropoutRate = 0.1
    smoothing: LabelSmoothing = 0.05


FINETUNE_RECIPE = Recipe(
    name="finetune",
    summary="For experiments on a GPU: a backbone fine-tuned with simulated slide changes.",
    settings=FinetuneSettings,
    builder="pollenlab_trainers.finetune.build:build",
    space={"learning_rate": "5e-6..3e-4:log", "dropout": "0..0.5", "smoothing": "0..0.2"},
    requires_subprocess=True,
    preview="pollenlab_trainers.finetune.preview:render_previews",
)
