"""A snapshot of the leaderboard, with its filters and sort orders."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache, cached_property

from pollenlab.text import casefold_name
from pollenlab.tracking import RunSummary, collapse_run_groups

_MIN_RUN_ID_PREFIX_LENGTH = 6
_casefold_setting_name = cache(casefold_name)  # All runs have the same few names.


class SortOrder(StrEnum):
    """The sort orders, by label. Test scores are omitted so that no model is selected by them."""

    BEST = "Best"
    TRANSFER = "Simulated transfer"
    ACCURACY = "Accuracy"
    NEWEST = "Newest"
    FASTEST = "Fastest"


_SORT_KEYS: dict[SortOrder, Callable[[RunSummary], float]] = {
    SortOrder.BEST: lambda run: 0,  # A stable sort keeps the ranking.
    SortOrder.TRANSFER: lambda run: -run.metrics.get("val_transfer", -1),
    SortOrder.ACCURACY: lambda run: -run.metrics.get("val_accuracy", -1),
    SortOrder.NEWEST: lambda run: -datetime.fromisoformat(run.started).timestamp(),
    SortOrder.FASTEST: lambda run: run.metrics.get("seconds_total", float("inf")),
}


@dataclass(frozen=True)
class Leaderboard:
    """The ranked runs of a project at one point in time.

    Attributes:
        runs: The runs, best first.
        is_complete: False while older runs are still being loaded.
        champion_version: The version that has the `champion` alias.
        honey_set_name: The name of the attached honey set, or an empty string.
    """

    runs: list[RunSummary]
    is_complete: bool = True
    champion_version: int | None = None
    honey_set_name: str = ""

    @cached_property
    def runs_by_reference(self) -> dict[str, RunSummary]:
        """The runs by version number, or by run id for runs without a version."""
        return {run.reference: run for run in self.runs}

    @cached_property
    def runs_by_version(self) -> dict[int, RunSummary]:
        """The runs that have a registered version, best first."""
        return {run.version: run for run in self.runs if run.version}

    @cached_property
    def dataset_titles(self) -> list[str]:
        """The distinct dataset titles of the runs."""
        return list(dict.fromkeys(run.dataset_title for run in self.runs))

    def filter_runs(
        self,
        query: str = "",
        *,
        kinds: Collection[str] = (),
        dataset_titles: Collection[str] = (),
        statuses: Collection[str] = (),
        order: SortOrder = SortOrder.BEST,
        collapse: bool = False,
    ) -> list[RunSummary]:
        """Return the runs that pass every filter that is not empty.

        Args:
            query: Search terms. Each must occur in a run's name, id, dataset, note, flags, user
                or settings. A term such as `v12` matches only version 12, and `size=98` only that
                value of that setting.
            kinds: The allowed run kinds.
            dataset_titles: The allowed datasets.
            statuses: The allowed statuses.
            order: The sort order of the result.
            collapse: Whether each run group is represented by its best run. Ignored if there
                are search terms.
        """
        terms = [casefold_name(term) for term in query.split()]
        matches = [
            run
            for run in self.runs
            if (not kinds or run.kind in kinds)
            and (not dataset_titles or run.dataset_title in dataset_titles)
            and (not statuses or run.status in statuses)
            and all(self._matches_term(run, term) for term in terms)
        ]
        matches.sort(key=_SORT_KEYS[order])
        return collapse_run_groups(matches) if collapse and not terms else matches

    def _matches_term(self, run: RunSummary, term: str) -> bool:
        if term.startswith("v") and term[1:].isdecimal():
            return term[1:] == run.reference
        name, separator, value = term.partition("=")
        if separator:
            return term in casefold_name(run.note) or any(
                _is_same_value(stored_value, value)
                for stored_name, stored_value in run.settings.items()
                if _casefold_setting_name(stored_name) == name
            )
        is_id_prefix = len(term) >= _MIN_RUN_ID_PREFIX_LENGTH and run.run_id.startswith(term)
        return is_id_prefix or term in self._search_texts[run.run_id]

    @cached_property
    def _search_texts(self) -> dict[str, str]:
        return {run.run_id: _build_search_text(run) for run in self.runs}


def _is_same_value(stored_value: str, term_value: str) -> bool:
    """Compare numbers by value, so that 1e-3 matches 0.001, and texts without case or spaces."""
    try:
        return float(stored_value) == float(term_value)
    except ValueError:
        return not term_value or casefold_name(stored_value).replace(" ", "") == term_value.replace(
            " ", ""
        )


def _build_search_text(run: RunSummary) -> str:
    parts = [run.title, run.recipe, run.kind, run.status, run.dataset_title, run.user, run.note]
    parts += run.marks
    parts += [f"{name}={value}" for name, value in run.settings.items()]
    if run.champion:
        parts.append("champion")
    return casefold_name(" ".join(parts))


def expand_run_groups(runs: Sequence[RunSummary]) -> list[RunSummary]:
    """Return `runs`, each followed by the runs that are collapsed into it."""
    return [member for run in runs for member in (run, *run.folded)]


def find_differing_settings(runs: Sequence[RunSummary]) -> dict[str, list[str | None]]:
    """Return each run's value, or None, for every setting in which `runs` differ."""
    settings_by_run = [
        {"recipe": run.recipe, "dataset": run.dataset_title, **run.settings} for run in runs
    ]
    names = dict.fromkeys(name for settings in settings_by_run for name in settings)
    values_by_name = {name: [settings.get(name) for settings in settings_by_run] for name in names}
    return {name: values for name, values in values_by_name.items() if len(set(values)) > 1}
