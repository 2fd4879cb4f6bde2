"""Rank versions on labelled grains from honey."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pollenlab.lab.context import LabContext, PathLike
from pollenlab.lab.taxonomy_service import TaxonomyService
from pollenlab.text import normalize_text

if TYPE_CHECKING:
    from pollenlab.data import Dataset
    from pollenlab.registry import HoneySetEvent, HoneySetScores


class HoneySetService:
    """Operations on the project's honey set. Importing this module does not import MLflow."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._taxonomy_service = TaxonomyService(context)

    def update_honey_set(
        self, data: PathLike | None = None, *, detach: bool = False, expected: str | None = None
    ) -> HoneySetScores | None:
        """Attach or detach the honey set, and return the scores on it. See `Lab.honey_set`.

        `expected` is the name of the set that the caller saw, or "" for none. If another set is
        attached by now, the change is refused.
        """
        from pollenlab.registry import detach_honey_set, record_honey_set_event

        skipped = []
        if data:
            dataset = self._context.load_grain_dataset(data).deduplicate_grains()
            self._attach_dataset(dataset, expected)
            skipped = list(dataset.skipped)
        elif detach:
            project = self._context.open_project()
            if set_id := detach_honey_set(project, expected):
                record_honey_set_event(project, "detach", set_id)
        scores = self.score_versions()
        return replace(scores, skipped=skipped) if scores else None

    def list_events(self) -> list[HoneySetEvent]:
        """Return every change of the honey set, oldest first."""
        from pollenlab.registry import load_honey_set_history

        project = self._context.find_project()
        return load_honey_set_history(project) if project else []

    def get_attach_event(self) -> HoneySetEvent | None:
        """Return the event of the attached set. A set that release 0.1.0 attached has none."""
        from pollenlab.registry import find_attach_event
        from pollenlab.tracking import get_honey_set_name

        project = self._context.find_project()
        return find_attach_event(project, get_honey_set_name(project)) if project else None

    def score_versions(self) -> HoneySetScores | None:
        """Compute and store each missing score on the honey set. Return None if there is no set."""
        from pollenlab.tracking import get_honey_set_name

        project = self._context.find_project()
        if not project or not get_honey_set_name(project):
            return None

        from pollenlab.registry import score_versions

        return score_versions(project, self._context.load_model, self._taxonomy_service.load_taxa())

    def _attach_dataset(self, dataset: Dataset, expected: str | None) -> None:
        from pollenlab.registry import attach_honey_set, check_rankable, record_honey_set_event

        project, taxa = self._context.open_project(create=True), self._taxonomy_service.load_taxa()
        check_rankable(project, dataset, self._context.load_model, taxa)
        if set_id := attach_honey_set(project, dataset, taxa, expected):
            source = dataset.source.resolve()
            records = self._context.get_catalog().list_records()
            name = next((record.name for record in records if record.path == source), source.name)
            record_honey_set_event(project, "attach", set_id, normalize_text(name))
