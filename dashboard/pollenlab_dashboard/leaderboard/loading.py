"""Read runs through the run cache of a `Lab`, and keep that cache current."""

from weakref import WeakKeyDictionary

from pollenlab import Lab
from pollenlab.registry import find_run
from pollenlab.tracking import Project, RunDetails, load_run_details
from pollenlab_dashboard.leaderboard.filters import Leaderboard
from pollenlab_dashboard.leaderboard.run_cache import RunCache

_RUN_CACHES: WeakKeyDictionary[Lab, dict[str, RunCache]] = WeakKeyDictionary()


def load_cached_leaderboard(lab: Lab, require_complete: bool = False) -> Leaderboard:
    """Close stale runs and return the leaderboard, which is empty if there is no project yet.

    Without `require_complete`, older runs may be missing until a later call.
    """
    lab.context.close_stale_runs()
    project = lab.context.find_project()
    if project is None:
        return Leaderboard([])
    return _get_run_cache(lab, project).load_leaderboard(project, require_complete)


def load_run(lab: Lab, reference: int | str) -> RunDetails:
    """Close stale runs, then read one run from the store and update it in the run cache.

    Raises:
        PollenlabError: If `reference` is not a run id, version number or alias of the project.
    """
    lab.context.close_stale_runs()
    project = lab.context.open_project()
    run = find_run(project, reference)
    _get_run_cache(lab, project).store_runs([run])
    return load_run_details(project, run)


def save_run_note(lab: Lab, reference: int | str, note: str, expected: str | None = None) -> None:
    """Replace the note of the run `reference`.

    Raises:
        PollenlabError: If `expected` is given and differs from the stored note.
    """
    project = lab.context.open_project()
    try:
        lab.run_service.set_run_note(reference, note, expected)
    finally:  # After a conflict, too, the leaderboard must show the stored note.
        run = find_run(project, reference)
        _get_run_cache(lab, project).store_runs([run])


def _get_run_cache(lab: Lab, project: Project) -> RunCache:
    # One for each store: a workspace may be deleted and created again while a dashboard runs.
    store_key = f"{project.workspace.server_uri} {project.artifact_uri}"
    return _RUN_CACHES.setdefault(lab, {}).setdefault(store_key, RunCache())
