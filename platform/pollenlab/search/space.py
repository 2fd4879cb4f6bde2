"""Parse range expressions: `a,b,c`, `1..8`, `0.1..0.5` or `1e-4..1:log`."""

import re
from collections.abc import Mapping

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from pollenlab.errors import PollenlabError
from pollenlab.recipes import Recipe, Settings
from pollenlab.text import format_suggestion

_INTERVAL_PATTERN = re.compile(
    r"(?P<low>[-+\d.e]+?)\s*\.\.\s*(?P<high>[-+\d.e]+)\s*(?P<log>:\s*log)?", re.IGNORECASE
)

type Distribution = CategoricalDistribution | FloatDistribution | IntDistribution


def merge_ranges(
    recipe: Recipe, ranges: Mapping[str, object], fixed_settings: Mapping[str, object]
) -> dict[str, str]:
    """Combine the recipe's default ranges with the user's.

    Args:
        recipe: Supplies the default ranges.
        ranges: A range expression or a list of values for each setting. They replace the defaults.
        fixed_settings: The settings that are not searched.

    Returns:
        The range expression of each searched setting.

    Raises:
        PollenlabError: If a setting or a range is invalid, or no setting has a range.
    """
    setting_names = recipe.settings.model_fields
    for name in ranges:
        if name not in setting_names:
            suggestion = format_suggestion(name, setting_names)
            raise PollenlabError(f"The recipe {recipe.name} has no setting '{name}'. {suggestion}")
        if name in fixed_settings:
            raise PollenlabError(f"The setting {name} has both a value and a range. Remove one.")
    merged = {name: text for name, text in recipe.space.items() if name not in fixed_settings}
    for name, value in ranges.items():
        merged[name] = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    if not merged:
        raise PollenlabError(
            "Every searchable setting has a fixed value. Add a range, such as seed=1..9.",
            parameter="ranges",
        )
    create_example_settings(recipe, merged, fixed_settings)
    return merged


def create_example_settings(
    recipe: Recipe, ranges: Mapping[str, str], fixed_settings: Mapping[str, object]
) -> Settings:
    """Validate and return `fixed_settings` together with the first value of each range."""
    first_values = {}
    for name, text in ranges.items():
        distribution = _parse_distribution(recipe, name, text)
        if isinstance(distribution, CategoricalDistribution):
            first_values[name] = distribution.choices[0]
        else:
            first_values[name] = distribution.low
    return recipe.parse_settings({**fixed_settings, **first_values})


def parse_distributions(recipe: Recipe, ranges: Mapping[str, str]) -> dict[str, BaseDistribution]:
    """Return the Optuna distribution of each range expression, typed by the recipe's setting."""
    return {name: _parse_distribution(recipe, name, text) for name, text in ranges.items()}


def _parse_distribution(recipe: Recipe, name: str, text: str) -> Distribution:
    try:
        if not (interval := _INTERVAL_PATTERN.fullmatch(text.strip())):
            if ".." in text:
                raise ValueError("its bounds are not numbers")
            choices = dict.fromkeys(choice.strip() for choice in text.split(",") if choice.strip())
            return CategoricalDistribution(list(choices))
        is_log = interval["log"] is not None
        if isinstance(getattr(recipe.settings(), name), float):
            return FloatDistribution(float(interval["low"]), float(interval["high"]), log=is_log)
        return IntDistribution(int(interval["low"]), int(interval["high"]), log=is_log)
    except ValueError as error:
        raise PollenlabError(
            f"'{text}' is not a range for {name} ({error}). Write a,b,c or 1..8 or 1e-4..1:log.",
            parameter="ranges",
        ) from error
