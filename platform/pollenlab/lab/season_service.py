"""Compare a sample with the laboratory's other samples, and tabulate a season."""

from datetime import date

from pollenlab.errors import PollenlabError
from pollenlab.honey import (
    SampleComparison,
    SampleProfile,
    Season,
    TaxonNames,
    TaxonTable,
    build_season,
    compare_sample,
    load_profiles,
    parse_date,
)
from pollenlab.lab.context import LabContext
from pollenlab.lab.sample_service import SampleService


class SeasonService:
    """Operations on all honey samples of the project at once."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._sample_service = SampleService(context)

    def compare_sample(self, name: str, manual: bool | None = None) -> SampleComparison:
        """Return the similar samples and the unusual taxa. See `Lab.compare_sample`."""
        sample_id = self._sample_service.get_sample(name).id
        profiles, names = self._load_profiles()
        target = next(profile for profile in profiles if profile.sample.id == sample_id)
        return compare_sample(target, profiles, names, manual)

    def load_season(
        self, since: date | str | int | None = None, until: date | str | int | None = None
    ) -> Season:
        """Return the samples of a period. See `Lab.season`."""
        first_day = _parse_bound(since, "since", "01-01") if since else date.min
        last_day = _parse_bound(until, "until", "12-31") if until else date.max
        if first_day > last_day:
            raise PollenlabError(f"since ({first_day}) is after until ({last_day}).")
        return build_season(*self._load_profiles(), first_day, last_day)

    def _load_profiles(self) -> tuple[list[SampleProfile], TaxonNames]:
        rules_directory = self._context.rules_directory
        names = TaxonNames(TaxonTable.load(rules_directory))
        if not (database := self._sample_service.open_repository().database):
            return [], names
        return load_profiles(database, self._context.project_name, rules_directory, names), names


def _parse_bound(value: date | str | int, parameter: str, month_and_day: str) -> date:
    """Parse a date, or a year, which stands for `month_and_day` in it."""
    text = str(value).strip()
    is_year = len(text) == len("YYYY") and text.isdecimal()
    return parse_date(f"{text}-{month_and_day}" if is_year else text, parameter)
