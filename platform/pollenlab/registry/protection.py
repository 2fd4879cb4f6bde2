"""Decide which versions must not be deleted, and why."""

from collections.abc import Collection, Iterable, Mapping

from pollenlab.registry.history import find_rollback_version, load_promotion_history
from pollenlab.tracking import CHAMPION_ALIAS, Project, RunSummary, get_aliases

REFERENCED_REASON = "is named in a sample's report"
UNTRACKED_REASON = (
    "may be named in a report on a client with pollenlab 0.1.0 (upgrade each client and clean "
    "its workspace, then clean here with the option 'untracked')"
)


def find_protected_versions(
    project: Project,
    runs: Iterable[RunSummary],
    candidate_versions: Collection[int],
    usage_reasons: Mapping[str, str],
) -> dict[int, str]:
    """Return the reason for each of `candidate_versions` that must be kept.

    Args:
        project: The project.
        runs: Its runs, including deleted runs that still have a version.
        candidate_versions: The versions proposed for deletion.
        usage_reasons: By run id, why samples may depend on a version.
    """
    runs_by_version = {run.version: run for run in runs if run.version}
    reasons = {
        version: usage_reasons[run.run_id]
        for version, run in runs_by_version.items()
        if run.run_id in usage_reasons
    }
    aliases, events = get_aliases(project), load_promotion_history(project)
    if rollback_version := find_rollback_version(project, events, aliases.get(CHAMPION_ALIAS)):
        reasons[rollback_version] = "is what a rollback would restore"
    reasons |= {version: f"is the {alias}" for alias, version in aliases.items()}
    # A version is newer than its sources, so one pass from the newest protects them transitively.
    for version in sorted(runs_by_version, reverse=True):
        if version in reasons or version not in candidate_versions:
            for source_version in runs_by_version[version].source_versions:
                reasons.setdefault(source_version, f"is part of version {version}")
    return {
        version: reasons[version] for version in sorted(candidate_versions) if version in reasons
    }
