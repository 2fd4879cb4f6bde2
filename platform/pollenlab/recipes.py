"""The plug-in interface for training methods, and the lookup of installed ones.

A `Recipe` names its builder as a string, so listing recipes imports no training library.
Annotations are kept as strings for `inspect.signature`, as some types are not imported at run time.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pollenlab.errors import PollenlabError
from pollenlab.text import format_suggestion

if TYPE_CHECKING:
    from PIL.Image import Image

    from pollenlab.array_types import BoolArray, FloatArray
    from pollenlab.data import Split
    from pollenlab.evaluation import Predictions
    from pollenlab.serving import Classifier, HoldoutPlan

DEFAULT_RECIPE_NAMES = {2: "frozen", 3: "stack"}
"""The default recipe by the data's number of dimensions."""
AugmentationPreviews = Mapping[str, Sequence["Image"]]
"""By the name of each view of a grain: the unaugmented view, then its augmented copies."""


class Settings(BaseModel):
    """The base class of every recipe's settings. Give each field a `description`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: int = Field(
        0, ge=0, lt=2**32, description="The random seed of training. It does not affect the split."
    )

    def fetch_requirements(self) -> None:
        """Download what training will need, so that a long study fails at its start if it must."""


@dataclass(frozen=True)
class TrainingContext:
    """The input of a recipe's builder, besides its settings.

    Attributes:
        recipe_name: The name of the recipe.
        split: The dataset, and its training, validation and test subsets.
        cache_directory: Persists between runs, but may be emptied between them.
        temp_directory: Exists until the model is saved.
        checkpoint_directory: Passes from an interrupted run to the next one with the same data
            and settings.
        report: Call it with a step number, that step's metrics and the validation score so far.
            It raises an exception to prune a search trial.
        is_validation_only: Whether only the validation predictions are needed, so that the
            builder may skip its final fit.
    """

    recipe_name: str
    split: Split
    cache_directory: Path
    temp_directory: Path
    checkpoint_directory: Path
    report: Callable[[int, Mapping[str, float], float], None] = lambda step, metrics, score: None
    is_validation_only: bool = False


@dataclass(frozen=True)
class Trained:
    """The result of a recipe's builder.

    Attributes:
        classifier: The model to register.
        predictions: Predictions for the validation and test grains, each from a model that was
            not trained on that grain.
        unknown_threshold: The inlier score below which a grain is flagged as unknown.
        train_mask: For each grain of the dataset, whether `classifier` was trained on it.
        name: The run's name.
        abbreviation: The letters that stand for this model in an ensemble's name.
        is_pretrained: Whether the network started from pretrained weights.
        embeddings: Shape (views, grains, features), with the unaugmented view first. They are
            stored for adaptation, if the builder has computed them.
        notes: Caveats to show with the result.
        durations_seconds: The duration of each stage of training, by name.
        metadata: Other values that are needed to repeat the run, such as a hash of the weights.
        holdout_plan: For a kernel ridge classifier, the folds that `predictions` came from.
    """

    classifier: Classifier[Any]
    predictions: Predictions
    unknown_threshold: float
    train_mask: BoolArray
    name: str
    abbreviation: str
    is_pretrained: bool = True
    embeddings: FloatArray | None = None
    notes: Sequence[str] = ()
    durations_seconds: Mapping[str, float] = field(default_factory=dict)
    metadata: Mapping[str, str] = field(default_factory=dict)
    holdout_plan: HoldoutPlan | None = None


@dataclass(frozen=True)
class Recipe:
    """A training method. Register a sequence of them in the entry-point group `pollenlab.recipes`.

    Attributes:
        name: The lower-case name by which users select it.
        summary: One sentence for lists of recipes.
        settings: The class that validates its settings.
        builder: `module:function`. The function takes a `TrainingContext` and the settings, and
            returns `Trained`.
        space: The default search range of each setting, such as "1e-4..1:log".
        requires_subprocess: Whether it trains a network. If so, each search trial gets its own
            process, and runs log system metrics.
        dimensions: 2 if it trains on images, or 3 if on stacks.
        preview: `module:function`, in a module that imports no training library. The function
            takes an image or stack, the settings, a number of copies and a NumPy generator, and
            returns `AugmentationPreviews`.
    """

    name: str
    summary: str
    settings: type[Settings]
    builder: str
    space: Mapping[str, str] = field(default_factory=dict)
    requires_subprocess: bool = False
    dimensions: Literal[2, 3] = 2
    preview: str | None = None

    def parse_settings(self, values: Mapping[str, object]) -> Settings:
        """Validate `values`, and fill in the defaults.

        Raises:
            PollenlabError: A setting is unknown or invalid. The message names each one.
        """
        try:
            return self.settings.model_validate(dict(values))
        except ValidationError as error:
            raise PollenlabError(
                " ".join(map(self._format_validation_error, error.errors()))
            ) from error

    def build_model(self, context: TrainingContext, settings: Settings) -> Trained:
        """Import the builder and call it."""
        builder: Callable[[TrainingContext, Settings], Trained] = pkgutil.resolve_name(self.builder)
        return builder(context, settings)

    def _format_validation_error(self, details: Mapping[str, Any]) -> str:
        message = details["msg"].removeprefix("Value error, ").rstrip(".")
        if not details["loc"]:
            return f"{message}."
        name = str(details["loc"][0])
        if name not in self.settings.model_fields:
            suggestion = format_suggestion(name, self.settings.model_fields)
            return f"The recipe {self.name} has no setting '{name}'. {suggestion}"
        return f"The setting {name} cannot be {details['input']!r}. {message}."


def load_installed_recipes() -> dict[str, Recipe]:
    """Return the recipes of all entry points in the group `pollenlab.recipes`, by name."""
    plugins = entry_points(group="pollenlab.recipes")
    return {recipe.name: recipe for plugin in plugins for recipe in plugin.load()}


def list_recipes(dimensions: int) -> list[Recipe]:
    """Return the recipes for data with 2 or 3 `dimensions`, the default first."""
    recipes = [
        recipe for recipe in load_installed_recipes().values() if recipe.dimensions == dimensions
    ]
    return sorted(recipes, key=lambda recipe: recipe.name != DEFAULT_RECIPE_NAMES[dimensions])


def find_recipe(name: str | None, dimensions: int | None = None) -> Recipe:
    """Return an installed recipe.

    Args:
        name: Its name, in any letter case. None selects the default for `dimensions`.
        dimensions: 2 for images or 3 for stacks, if the data is known.

    Raises:
        PollenlabError: There is no such recipe, or it is for other `dimensions`.
    """
    recipes = load_installed_recipes()
    key = (name or DEFAULT_RECIPE_NAMES[dimensions or 2]).lower()
    if key not in recipes:
        raise PollenlabError(
            f"There is no recipe '{name}'. {format_suggestion(key, recipes)}", parameter="recipe"
        )
    recipe = recipes[key]
    if dimensions and dimensions != recipe.dimensions:
        from pollenlab.data import DIMENSION_NAMES

        choices = ", ".join(choice.name for choice in list_recipes(dimensions))
        raise PollenlabError(
            f"The recipe {key} takes {DIMENSION_NAMES[recipe.dimensions]}, but the data contains "
            f"{DIMENSION_NAMES[dimensions]}. Omit the recipe, or choose from: {choices}.",
            parameter="recipe",
        )
    return recipe


def validate_settings(name: str | None, values: Mapping[str, object]) -> None:
    """Raise a `PollenlabError` if `values` are invalid for the recipe `name`.

    This runs before the data is read, so without a name either default recipe may accept them.
    """
    if name is None:
        with suppress(PollenlabError):
            find_recipe(None, 3).parse_settings(values)
            return
    find_recipe(name).parse_settings(values)
