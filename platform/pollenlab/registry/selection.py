"""Select versions by their rank on the leaderboard."""

from collections import Counter
from collections.abc import Iterable

from pollenlab.errors import PollenlabError
from pollenlab.tracking import Project, RunSummary, load_leaderboard


def list_ranked_versions(project: Project) -> dict[int, RunSummary]:
    """Return the run of each version by its number, best first.

    Raises:
        PollenlabError: If the project has no versions.
    """
    if runs := {run.version: run for run in load_leaderboard(project) if run.version}:
        return runs
    raise PollenlabError(
        f"The project '{project.name}' has no versions. Train a model first.", operation="train"
    )


def select_outranked_versions(leaderboard: Iterable[RunSummary], keep_count: int) -> set[int]:
    """Return all versions except the `keep_count` best of each dataset version."""
    version_counts = Counter[str]()
    outranked_versions = set()
    for run in leaderboard:
        if run.version:
            version_counts[run.dataset_version] += 1
            if version_counts[run.dataset_version] > keep_count:
                outranked_versions.add(run.version)
    return outranked_versions
