"""The built-in recipes, and their settings classes for plug-ins to derive from.

Listing recipes imports this module, so neither it nor a recipe's `settings` module imports NumPy
or a training library.
"""

from pollenlab_trainers.cretan.settings import CRETAN_RECIPE, CretanSettings
from pollenlab_trainers.finetune.settings import FINETUNE_RECIPE, FinetuneSettings
from pollenlab_trainers.frozen.settings import (
    ACCURATE_RECIPE,
    FROZEN_RECIPE,
    ROBUST_RECIPE,
    STACK_RECIPE,
    FrozenSettings,
    StackSettings,
)
from pollenlab_trainers.settings import FitSettings
from pollenlab_trainers.slkp_olbp.settings import SLKP_OLBP_RECIPE, SlkpOlbpSettings

__all__ = [
    "RECIPES",
    "CretanSettings",
    "FinetuneSettings",
    "FitSettings",
    "FrozenSettings",
    "SlkpOlbpSettings",
    "StackSettings",
]

RECIPES = (
    FROZEN_RECIPE,
    ACCURATE_RECIPE,
    ROBUST_RECIPE,
    STACK_RECIPE,
    FINETUNE_RECIPE,
    CRETAN_RECIPE,
    SLKP_OLBP_RECIPE,
)
