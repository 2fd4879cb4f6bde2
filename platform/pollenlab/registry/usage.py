"""Record on a tracking server which versions have classified a sample that is stored elsewhere."""

from collections.abc import Collection, Iterable
from itertools import batched

from pollenlab.registry.history import load_promotion_history
from pollenlab.tracking import TAG_PREFIX, Project, RunRecord

_USED_VERSION_TAG = TAG_PREFIX + "used_by_sample"
_RUN_IDS_PER_REQUEST = 50


def record_usage(project: Project, run_ids: Collection[str]) -> set[str]:
    """Tag the versions of `run_ids`, and return the ids that have a version in `project`."""
    registered_ids = set()
    # An id from an exported model's metadata is not trusted inside a filter string.
    for batch in batched(sorted(filter(str.isalnum, run_ids)), _RUN_IDS_PER_REQUEST, strict=False):
        id_list = ", ".join(f"'{run_id}'" for run_id in batch)
        for version in project.search_versions(f"run_id IN ({id_list})"):
            if _USED_VERSION_TAG not in version.tags:
                project.client.set_model_version_tag(
                    project.name, version.version, _USED_VERSION_TAG, "true"
                )
            registered_ids.add(version.run_id)
    return registered_ids


def list_used_runs(project: Project) -> set[str]:
    """Return the run ids of the versions that `record_usage` has tagged."""
    versions = project.search_versions(f"tags.`{_USED_VERSION_TAG}` = 'true'")
    return {version.run_id for version in versions}


def list_untracked_runs(project: Project, runs: Iterable[RunRecord]) -> set[str]:
    """Return the ids of runs that a client with release 0.1.0, which tags nothing, may have used.

    These are the `runs` that such a client created, and the runs of all former champions, because
    the champion is its default model.
    """
    events = load_promotion_history(project)
    champions = {number for event in events for number in (event.version, event.previous)}
    champion_run_ids = {
        version.run_id for version in project.store.list_versions() if version.version in champions
    }
    return champion_run_ids | {run.run_id for run in runs if not run.parsed_tags.usage_tracked}
