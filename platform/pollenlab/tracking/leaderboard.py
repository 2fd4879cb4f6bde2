"""List a project's runs in ranked order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from pollenlab.tracking.aliases import get_champion_version
from pollenlab.tracking.project import Project
from pollenlab.tracking.ranking import rank_runs
from pollenlab.tracking.records import RunRecord
from pollenlab.tracking.run_artifacts import load_predictions
from pollenlab.tracking.run_names import assign_run_variants
from pollenlab.tracking.runs import (
    RunSummary,
    correct_legacy_slide_scores,
    get_honey_set_name,
    summarize_run,
)


def load_leaderboard(
    project: Project, records: Iterable[RunRecord] | None = None
) -> list[RunSummary]:
    """Return `records`, or by default all active runs, in the order of `RANKING_RULE`."""
    versions = {version.run_id: version.version for version in project.store.list_versions()}
    if records is None:
        records = project.store.list_runs()
    return build_leaderboard(
        project, records, versions, get_champion_version(project), get_honey_set_name(project)
    )


def build_leaderboard(
    project: Project,
    records: Iterable[RunRecord],
    versions: Mapping[str, int],
    champion_version: int | None,
    honey_set: str,
) -> list[RunSummary]:
    """Summarise and rank runs that were already read from the store.

    Args:
        project: Provides the Predictions tables that the ranking may need.
        records: The runs. Those without a recipe, such as a search's parent run, are omitted.
        versions: Version numbers by run id.
        champion_version: The project's champion, if any.
        honey_set: The name of the attached honey set, or an empty string.
    """
    summaries = [
        summarize_run(
            correct_legacy_slide_scores(project, record),
            versions.get(record.run_id),
            champion_version,
            honey_set,
        )
        for record in sorted(records, key=lambda record: (-record.start_time_ms, record.run_id))
        if record.parsed_tags.recipe is not None
    ]
    return rank_runs(assign_run_variants(summaries), partial(load_predictions, project))


def collapse_run_groups(runs: Sequence[RunSummary]) -> list[RunSummary]:
    """Move the ranked `runs` of each run group into `folded` of the group's best version.

    The champion always keeps its own row.
    """
    leaders: dict[str, RunSummary] = {}
    for run in sorted(runs, key=lambda run: run.version is None):
        if run.family and run.family not in leaders:
            leaders[run.family] = replace(run, folded=[])
    rows = []
    for run in runs:
        leader = leaders[run.family] if run.family else run
        if leader.run_id == run.run_id:
            rows.append(leader)
        elif run.champion:
            rows.append(run)
        else:
            leader.folded.append(run)
    return rows
