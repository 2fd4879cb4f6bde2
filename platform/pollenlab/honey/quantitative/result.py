"""The result of a quantitative analysis, and Maurizio's classes."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal, Self

from pollenlab.honey.db.entry_schema import QuantitativeInputs
from pollenlab.honey.rules.catalog import MaurizioLimits

_CLASS_NAMES = ("I", "II", "III", "IV", "V")


@dataclass(frozen=True)
class IntervalEstimate:
    """An estimate, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def format_count(self) -> str:
        """Return the three numbers to three significant digits: "45,200 (41,300 to 49,300)"."""
        value, low, high = (float(f"{n:.3g}") for n in (self.value, self.low, self.high))
        return f"{value:,.0f} ({low:,.0f} to {high:,.0f})"

    def format_ratio(self) -> str:
        """Return the numbers with two decimals. An interval without width is omitted."""
        interval = f" ({self.low:.2f} to {self.high:.2f})" if self.low < self.high else ""
        return f"{self.value:.2f}{interval}"


@dataclass(frozen=True, kw_only=True)
class MaurizioClass:
    """A class from "I" to "V", for the elements in 10 g of honey.

    Attributes:
        name: The class of the estimate.
        low: The class of the lower end of its interval.
        high: The class of the upper end.
        verified: Whether the class limits were checked against a source.
    """

    name: str
    low: str
    high: str
    verified: bool

    @classmethod
    def from_estimate(cls, elements: IntervalEstimate, classes: MaurizioLimits) -> Self:
        """Classify `elements`, and both ends of its interval."""
        name, low, high = (
            _CLASS_NAMES[bisect_right(classes.limits, round(count))]
            for count in (elements.value, elements.low, elements.high)
        )
        return cls(name=name, low=low, high=high, verified=classes.verified)


@dataclass(frozen=True, kw_only=True)
class QuantitativeResult:
    """The concentration of pollen and honeydew elements in a honey.

    Attributes:
        method: Whether the count was scaled by area or by marker spores.
        inputs: The entered values.
        pollen_count: The pollen grains that were counted.
        marker_count: The marker spores that were counted with them. None for the area method.
        is_corrected: Whether the concentrations allow for a model's missed and false grains.
        assumes_even_spread: Whether the intervals omit an uneven smear, which only the counts of
            several fields can measure.
        grains_per_10g: Pollen grains in 10 g of honey.
        elements_per_10g: Pollen grains and honeydew elements in 10 g. None if the honeydew elements
            were not counted.
        honeydew_per_pollen: Honeydew elements per pollen grain, or None likewise. A ratio that was
            entered without its counts has an interval without width.
        maurizio_class: The class of `elements_per_10g`, or else of `grains_per_10g`.
    """

    method: Literal["area", "markers"]
    inputs: QuantitativeInputs
    pollen_count: int
    marker_count: int | None
    is_corrected: bool
    assumes_even_spread: bool
    grains_per_10g: IntervalEstimate
    elements_per_10g: IntervalEstimate | None
    honeydew_per_pollen: IntervalEstimate | None
    maurizio_class: MaurizioClass

    def format_rows(self) -> list[tuple[str, str]]:
        """Return the label and the text of each figure, in English."""
        rows = [("Pollen grains in 10 g (95% interval)", self.grains_per_10g.format_count())]
        if self.elements_per_10g and self.honeydew_per_pollen:
            rows += [
                ("With honeydew elements", self.elements_per_10g.format_count()),
                ("Honeydew elements per pollen grain", self.honeydew_per_pollen.format_ratio()),
            ]
        return [*rows, ("Maurizio class", self._format_class()), ("Basis", self._format_basis())]

    def _format_class(self) -> str:
        maurizio, notes = self.maurizio_class, []
        if maurizio.low != maurizio.high:
            notes.append(f"the interval spans classes {maurizio.low} to {maurizio.high}")
        if not self.elements_per_10g:
            notes.append("from pollen alone, as no honeydew elements were counted")
        if not maurizio.verified:
            notes.append("class limits not verified")
        return f"{maurizio.name} ({'; '.join(notes)})" if notes else maurizio.name

    def _format_basis(self) -> str:
        inputs = self.inputs
        if self.method == "area":
            extent = f"in {inputs.counted_area:g} of {inputs.total_area:g} mm²"
        else:
            extent = f"with {self.marker_count:,} of {inputs.markers_added:,} marker spores"
        correction = ", corrected for missed and false grains" if self.is_corrected else ""
        basis = f"{self.pollen_count:,} grains {extent}, from {inputs.mass:g} g{correction}"
        if self.assumes_even_spread:
            basis += ". The interval is too narrow if the grains lie unevenly"
        return basis
