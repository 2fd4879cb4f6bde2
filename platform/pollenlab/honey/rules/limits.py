"""The parts of a rule: limits on a pollen share, and on a measurement."""

import math
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pollenlab.errors import PollenlabError
from pollenlab.honey.labels import parse_yes_no

Denominator = Literal["nectariferous", "all"]
MINIMUM_KEYS, MAXIMUM_KEYS = ("at_least", "above"), ("at_most", "below")


def _parse_percent(value: object) -> object:
    """Parse 18, "18%" or "2,5". Reject 0.18, which more often means 18% than 0.18%."""
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        raise ValueError(f"{value!r} is not a number of per cent") from None
    if 0 < number < 1 and not text.endswith("%"):
        percent = f"{100 * number:g}"
        raise ValueError(f'limits are in per cent. Write {percent}, or else "{number:g}%"')
    return number


Percent = Annotated[float, BeforeValidator(_parse_percent), Field(ge=0, le=100)]


class RulesModel(BaseModel):
    """The base of all tables of `rules.toml`: immutable, and without unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ShareLimit(RulesModel):
    """A minimum share, a maximum share or both, in per cent."""

    at_least: Percent | None = None
    above: Percent | None = None
    at_most: Percent | None = None
    below: Percent | None = None

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        for keys in (MINIMUM_KEYS, MAXIMUM_KEYS):
            if all(getattr(self, key) is not None for key in keys):
                raise ValueError(f"give only one of {' and '.join(keys)}")
        if self.minimum is None and self.maximum is None:
            raise ValueError("give at_least, above, at_most or below, in per cent")
        if self.minimum == 0 or self.below == 0:
            raise ValueError("only at_most can be 0")
        if self.above == 100 or (self.maximum is not None and (self.minimum or -1) >= self.maximum):
            raise ValueError(f"no range of shares is {self.description}")
        return self

    @property
    def minimum(self) -> float | None:
        """The lower limit as a fraction, or None."""
        percent = self.above if self.at_least is None else self.at_least
        return None if percent is None else percent / 100

    @property
    def maximum(self) -> float | None:
        """The upper limit as a fraction, or None."""
        percent = self.below if self.at_most is None else self.at_most
        return None if percent is None else percent / 100

    @property
    def limit(self) -> float:
        """The minimum, or else the maximum."""
        return self.minimum or self.maximum or 0.0

    @property
    def description(self) -> str:
        """The limits as text, such as "above 15% and at most 40%"."""
        if self.at_most == 0 and self.minimum is None:
            return "absent"
        limits = ((key, getattr(self, key)) for key in (*MINIMUM_KEYS, *MAXIMUM_KEYS))
        return " and ".join(f"{k.replace('_', ' ')} {v:g}%" for k, v in limits if v is not None)

    def meets_minimum(self, share: float) -> bool:
        """Return whether the fraction `share` satisfies the lower limit, if there is one."""
        if self.minimum is None:
            return True
        excess = round(share - self.minimum, 12)
        return excess > 0 if self.at_least is None else excess >= 0

    def has_limit_between(self, low: float, high: float) -> bool:
        """Return whether the minimum or the maximum lies between the two shares."""
        return any(meets(low) != meets(high) for meets in (self.meets_minimum, self.meets_maximum))

    def meets_maximum(self, share: float) -> bool:
        """Return whether the fraction `share` satisfies the upper limit, if there is one."""
        if self.maximum is None:
            return True
        excess = round(share - self.maximum, 12)
        return excess < 0 if self.at_most is None else excess <= 0


class PollenLimits(ShareLimit):
    """A limit on the rule's taxon, and under `also` on further taxa."""

    also: dict[str, ShareLimit] = {}

    def describe_limits(self) -> str:
        """Return the limit and those under `also` as text."""
        conditions = (f"{taxon} {limit.description}" for taxon, limit in self.also.items())
        return (
            f"{self.description} with {' and '.join(conditions)}" if self.also else self.description
        )


class MeasurementBounds(RulesModel):
    """Inclusive bounds of a measurement, in its unit.

    Attributes:
        least: The minimum, or None.
        most: The maximum, or None.
    """

    least: float | None = None
    most: float | None = None

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.least is not None and self.most is not None and self.least > self.most:
            raise ValueError(f"least = {self.least:g} exceeds most = {self.most:g}")
        return self

    def contains_value(self, value: float) -> bool:
        """Return whether `value` is within the bounds."""
        return (self.least is None or value >= self.least) and (
            self.most is None or value <= self.most
        )

    def __str__(self) -> str:
        bounds = {"at least": self.least, "at most": self.most}
        return " and ".join(
            f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None
        )


class OptionalBounds(MeasurementBounds):
    """Bounds that apply only if the measurement is given.

    Attributes:
        source: The reference of the bounds, if it differs from the rule's.
        except_taxa: In a rule without a taxon, the honey types that are exempt.
    """

    source: str = ""
    except_taxa: tuple[str, ...] = ()


class MeasurementSpec(RulesModel):
    """The definition of a measurement that an analyst can enter.

    Attributes:
        label: The display name.
        unit: The unit, such as "mS/cm".
        ceiling: The largest valid value. A larger one is probably in another unit.
        yes_no: Whether the value is a boolean, stored as 1 or 0.
        whole: Whether the value is an integer.
    """

    label: str
    unit: str = ""
    ceiling: float = math.inf
    yes_no: bool = False
    whole: bool = False

    def format_value(self, value: float) -> str:
        """Return `value` with its unit, or as "yes" or "no"."""
        if self.yes_no:
            return "yes" if value else "no"
        return f"{value:.4g} {self.unit}".strip()

    def describe_bounds(self, bounds: MeasurementBounds) -> str:
        """Return `bounds` as text with the unit, or as the required "yes" or "no"."""
        if self.yes_no:
            return "yes" if bounds.contains_value(1) else "no"
        return f"{bounds} {self.unit}".strip()

    def parse_value(self, name: str, text: str) -> float:
        """Return the value of `text`. Raise `PollenlabError`, naming `name`, if it is invalid."""
        value = math.nan
        try:
            if self.yes_no:
                value = math.nan if (answer := parse_yes_no(text)) is None else float(answer)
            elif self.whole:
                value = int(text)
            else:
                value = float(text.lower().removesuffix(self.unit.lower()).replace(",", "."))
        except ValueError:
            pass
        if 0 <= value <= self.ceiling and value < math.inf:
            return value
        number_type = "an integer" if self.whole else "a number"
        expected = "yes or no" if self.yes_no else f"{number_type} from 0"
        if math.isfinite(self.ceiling):
            expected += f" up to {self.ceiling:g} {self.unit}".rstrip()
        raise PollenlabError(f"{name} cannot be '{text}'. Give {expected}.")
