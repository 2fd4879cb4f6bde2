"""Parse the entered values of a quantitative analysis."""

import math
import re
from collections.abc import Mapping

from pollenlab.errors import PollenlabError

MAX_MASS_G = 1000
_MAX_VALUE = 1e9
_MAX_RELATIVE_MARKER_DEVIATION = 0.5

_UNITS = {"mass": "g", "total_area": "mm²", "counted_area": "mm²"}
"""The parameters that are real numbers. All others are integers."""
_MAY_BE_ZERO = ("markers_deviation", "pollen_grains", "honeydew_elements")
_AREA_PARAMETERS = ("total_area", "counted_area")
_MARKER_PARAMETERS = ("markers_added", "markers_counted", "markers_deviation")
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([.,'’\s]\d{3})+")
_GROUPED_DECIMAL = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<separator>[.,'’\s])\d{3}(?:(?P=separator)\d{3})*)"
    r"(?P<fraction>(?!(?P=separator))[.,]\d+)?"
)
_AMBIGUOUS_DECIMAL = re.compile(r"[1-9]\d{0,2},\d{3}")


def parse_quantitative_values(values: Mapping[str, float | str | None]) -> dict[str, float | None]:
    """Return `values` as numbers. Blank text becomes None, and None is omitted.

    `Sample.quantify_pollen` describes the keys.

    Raises:
        PollenlabError: If a value is invalid, or the values do not describe exactly one method.
    """
    numbers = {
        name: _parse_value(name, value)
        for name, value in values.items()
        if value is not None and str(value).strip()
    }
    has_area = any(name in numbers for name in _AREA_PARAMETERS)
    if has_area == any(name in numbers for name in _MARKER_PARAMETERS):
        raise PollenlabError("Give either total_area and counted_area, or markers_added.")
    for name in ("mass", *(_AREA_PARAMETERS if has_area else ("markers_added",))):
        if name not in numbers:
            raise PollenlabError(f"The quantitative analysis needs {name}.", parameter=name)
    _check_at_most(numbers, "mass", MAX_MASS_G, "g")
    if has_area:
        _check_at_most(numbers, "counted_area", numbers["total_area"], "mm², the total_area")
    else:
        added_count = numbers["markers_added"]
        _check_at_most(numbers, "markers_counted", added_count, "markers_added")
        max_deviation = _MAX_RELATIVE_MARKER_DEVIATION * added_count
        _check_at_most(numbers, "markers_deviation", max_deviation, "spores, half of those added")
    return {name: numbers.get(name) for name, value in values.items() if value is not None}


def _check_at_most(numbers: Mapping[str, float], name: str, limit: float, unit: str) -> None:
    if numbers.get(name, 0) > limit:
        raise PollenlabError(
            f"{name} is {numbers[name]:g}, which is more than {limit:g} {unit}.", parameter=name
        )


def _parse_value(name: str, value: float | str) -> float:
    unit = _UNITS.get(name)
    number = _parse_text(name, value, unit) if isinstance(value, str) else value
    is_in_range = 1 / _MAX_VALUE <= number <= _MAX_VALUE or (number == 0 and name in _MAY_BE_ZERO)
    if is_in_range and (unit or number == int(number)):
        return number if unit else int(number)
    minimum = "from 0" if name in _MAY_BE_ZERO else "above 0"
    expected = f"a number of {unit} {minimum}" if unit else f"a whole number {minimum}"
    raise PollenlabError(f"{name} cannot be '{value}'. Give {expected}.", parameter=name)


def _parse_text(name: str, text: str, unit: str | None) -> float:
    """Return the number in `text`, or NaN. It may have a decimal comma, or its `unit`."""
    text = text.strip().lower()
    if unit:
        text = text.replace("mm^2", "mm²").replace("mm2", "mm²").removesuffix(unit).strip()
        if _AMBIGUOUS_DECIMAL.fullmatch(text) and name != "mass":
            raise PollenlabError(
                f"{name} '{text}' may be thousands or decimals. Write {text.replace(',', '')} or "
                f"{text.replace(',', '.')}.",
                parameter=name,
            )
        match = _GROUPED_DECIMAL.fullmatch(text)
        if match and (match["fraction"] or match["separator"] not in ".,"):
            text = match["whole"].replace(match["separator"], "") + (match["fraction"] or "")
    elif _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
