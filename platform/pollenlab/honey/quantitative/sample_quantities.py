"""The methods of `Sample` that store and compute its quantitative analysis."""

from dataclasses import dataclass

from pollenlab.honey.quantitative.analysis import (
    compute_quantitative_result,
    insert_quantitative_inputs,
)
from pollenlab.honey.quantitative.inputs import parse_quantitative_values
from pollenlab.honey.quantitative.result import QuantitativeResult
from pollenlab.honey.samples.handle import SampleHandle


@dataclass(frozen=True, kw_only=True)
class SampleQuantities(SampleHandle):
    """A base of `Sample`."""

    def quantify_pollen(
        self,
        mass: float | str | None,
        *,
        total_area: float | str | None = None,
        counted_area: float | str | None = None,
        markers_added: int | str | None = None,
        markers_counted: int | str | None = None,
        markers_deviation: int | str | None = None,
        pollen_grains: int | str | None = None,
        honeydew_elements: int | str | None = None,
        manual: bool = False,
        state: str | None = None,
    ) -> QuantitativeResult:
        """Store a quantitative analysis by area or by marker spores. It replaces an earlier one.

        Args:
            mass: The honey in the preparation, in grams.
            total_area: The whole filter or smear, in square millimetres.
            counted_area: The part of it that was counted, in square millimetres.
            markers_added: The marker spores that were added to the honey.
            markers_counted: Those that were counted. The default is a manual count's Lycopodium.
            markers_deviation: The standard deviation of `markers_added`.
            pollen_grains: The grains of a separate count. The default is the sample's own count.
            honeydew_elements: The honeydew elements that were counted with those grains. With the
                sample's own count they are its measurement: None keeps it, and "" removes it.
            manual: Use the manual count, if the sample also has a model's count.
            state: Change the analysis only if this is still the sample's state.

        Raises:
            PollenlabError: If the values are invalid or give no result. Nothing is then saved.
        """
        values = parse_quantitative_values(
            {
                "mass": mass,
                "total_area": total_area,
                "counted_area": counted_area,
                "markers_added": markers_added,
                "markers_counted": markers_counted,
                "markers_deviation": markers_deviation,
                "pollen_grains": pollen_grains,
                "honeydew_elements": honeydew_elements,
            }
        )
        with self.database.begin_transaction(self.id) as session:
            snapshot = self._read_snapshot(session)
            insert_quantitative_inputs(session, snapshot, values, manual, self.user, state)
            result = compute_quantitative_result(self._read_snapshot(session))
        assert result
        return result

    def remove_quantitative_analysis(self) -> None:
        """Remove what `quantify_pollen` stored, except the measurement `honeydew_elements`."""
        with self.database.begin_transaction(self.id) as session:
            insert_quantitative_inputs(session, self._read_snapshot(session), {}, False, self.user)

    def compute_quantitative_result(self) -> QuantitativeResult | None:
        """Return the result of the values that `quantify_pollen` stored, or None if there are none.

        Raises:
            PollenlabError: If the count has changed in size since then, or awaits an audit.
        """
        return compute_quantitative_result(self.load_snapshot())
