"""Delete caches, failed runs and selected versions, except those that are still referenced."""

import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.mlflow_plugin import resolve_local_artifact_path
from pollenlab.registry.promotion import CHAMPION_LOCK_NAME
from pollenlab.registry.protection import (
    REFERENCED_REASON,
    UNTRACKED_REASON,
    find_protected_versions,
)
from pollenlab.registry.selection import select_outranked_versions
from pollenlab.registry.usage import list_untracked_runs, list_used_runs, record_usage
from pollenlab.registry.versions import find_version
from pollenlab.storage import Workspace
from pollenlab.tracking import (
    ENSEMBLE_RECIPE,
    MODEL_ARTIFACT_NAME,
    Project,
    RunRecord,
    RunSummary,
    load_leaderboard,
    terminate_stale_runs,
)

_HEX = "[0-9a-f]"
# Matched by name, because a directory given as the workspace may contain the user's own `cache`.
_CACHE_GLOBS = (
    *("features.db*", "study-3d", f"downloads/{_HEX * 32}", f"maps/{_HEX * 16}.json"),
    *(f"reference-fields/{_HEX * 20}", f"decoded-images/{_HEX * 16}.*"),
)
_CHECKPOINT_GLOBS = (f"checkpoints/{_HEX * 16}",)


@dataclass(frozen=True)
class CleanupItem:
    """Something that can be deleted: `what` describes it, and `bytes` is its size."""

    what: str
    bytes: int


@dataclass(frozen=True)
class CleanupResult:
    """What a cleanup deleted, or would delete.

    Attributes:
        bytes: The total size of `items`.
        protected: The versions that `keep` would have deleted, and why each is kept.
        removed: Whether `items` were deleted, rather than only listed.
        checkpoint_bytes: The size of the checkpoints that are kept, so that training can resume.
    """

    items: list[CleanupItem]
    bytes: int
    protected: dict[int, str]
    removed: bool
    checkpoint_bytes: int = 0


@dataclass(frozen=True)
class _Deletion:
    item: CleanupItem
    execute: Callable[[], None]


def clean_workspace(
    workspace: Workspace,
    open_project: Callable[[], Project | None],
    list_referenced_run_ids: Callable[[], Collection[str]],
    versions: Sequence[int | str],
    keep: int | None,
    checkpoints: bool,
    remove: bool,
    untracked: bool,
) -> CleanupResult:
    """List or delete the caches, the failed runs and the selected versions.

    Args:
        workspace: The workspace.
        open_project: Returns the project, or None if it does not exist.
        list_referenced_run_ids: Returns the runs whose models have classified a local sample.
        versions: The numbers or aliases of versions to delete.
        keep: If set, also delete all but this many of the best versions of each dataset version.
        checkpoints: Whether to also delete the checkpoints of unfinished training.
        remove: Whether to delete. Otherwise the items are only listed.
        untracked: Whether a server may delete versions that a client with release 0.1.0 may have
            used without recording it.

    Raises:
        PollenlabError: If one of `versions` is protected, or `remove` is set while another process
            uses the workspace.
    """
    if remove and workspace.is_busy():
        raise PollenlabError(
            f"A command or job is running in {workspace.root_directory}. Clean when it has ended."
        )
    items: list[CleanupItem] = []

    def apply_deletions(deletions: Sequence[_Deletion]) -> None:
        for deletion in deletions:
            items.append(deletion.item)
            if remove:
                deletion.execute()

    cache_deletions = _plan_cache_deletion(workspace, _CACHE_GLOBS, "cached features and downloads")
    checkpoint_deletions = _plan_cache_deletion(
        workspace, _CHECKPOINT_GLOBS, "checkpoints of unfinished training"
    )
    if checkpoints:
        cache_deletions, checkpoint_deletions = cache_deletions + checkpoint_deletions, []
    # A full disk prevents opening the store, so delete caches first if nothing can be refused.
    if not versions:
        apply_deletions(cache_deletions)
        cache_deletions = []
    protected: dict[int, str] = {}
    if project := open_project():
        terminate_stale_runs(project)
        with workspace.create_lock(CHAMPION_LOCK_NAME):
            store_deletions, protected = _plan_store_deletions(
                project, list_referenced_run_ids, versions, keep, untracked
            )
            apply_deletions(cache_deletions + store_deletions)
    return CleanupResult(
        items=items,
        bytes=sum(item.bytes for item in items),
        protected=protected,
        removed=remove,
        checkpoint_bytes=sum(deletion.item.bytes for deletion in checkpoint_deletions),
    )


def _plan_cache_deletion(
    workspace: Workspace, globs: Sequence[str], description: str
) -> list[_Deletion]:
    paths = [path for glob in globs for path in workspace.cache_directory.glob(glob)]

    def delete_paths() -> None:
        for path in paths:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    byte_count = sum(map(_measure_path, paths))
    return [_Deletion(CleanupItem(description, byte_count), delete_paths)] if byte_count else []


def _plan_store_deletions(
    project: Project,
    list_referenced_run_ids: Callable[[], Collection[str]],
    references: Sequence[int | str],
    keep_count: int | None,
    allow_untracked: bool,
) -> tuple[list[_Deletion], dict[int, str]]:
    """Return the deletions, and the reason for each candidate version that is protected."""
    named_versions = {find_version(project, reference).version for reference in references}
    active_runs = project.store.list_runs()
    deleted_runs = project.store.list_runs(is_active=False)
    all_runs = active_runs + deleted_runs
    summaries = load_leaderboard(project, active_runs)
    candidates = set(named_versions)
    if keep_count is not None:
        candidates |= select_outranked_versions(summaries, keep_count)
    # A version outlives a run that was deleted in MLflow.
    summaries += [run for run in load_leaderboard(project, deleted_runs) if run.version]

    referenced_ids = set(list_referenced_run_ids())
    if project.workspace.server_uri:
        record_usage(project, referenced_ids)
    referenced_ids |= list_used_runs(project)
    reasons = dict.fromkeys(referenced_ids, REFERENCED_REASON)
    if project.workspace.server_uri and candidates and not allow_untracked:
        reasons = dict.fromkeys(list_untracked_runs(project, all_runs), UNTRACKED_REASON) | reasons
    protected = find_protected_versions(project, summaries, candidates, reasons)
    if refused_versions := sorted(named_versions & protected.keys()):
        details = "; ".join(f"version {number} {protected[number]}" for number in refused_versions)
        raise PollenlabError(f"Nothing was removed: {details}.")

    versions_to_delete = candidates - protected.keys()
    artifact_uris = {run.run_id: run.artifact_uri for run in all_runs}
    orphaned_runs = [run for run in deleted_runs if run.run_id not in referenced_ids]
    deletions = _plan_run_deletions(project, summaries, versions_to_delete, artifact_uris)
    deletions += _plan_orphan_deletions(project, summaries, versions_to_delete, orphaned_runs)
    return deletions, protected


def _plan_run_deletions(
    project: Project,
    runs: Sequence[RunSummary],
    versions_to_delete: Collection[int],
    artifact_uris: Mapping[str, str],
) -> list[_Deletion]:
    deletions = []
    for run in sorted(runs, key=lambda run: -(run.version or 0)):
        # A study lists all its trials, so a trial loses only its model and keeps its scores.
        is_trial = bool(run.family) and run.recipe != ENSEMBLE_RECIPE
        has_failed = run.status in ("failed", "interrupted") and not run.version
        if run.version in versions_to_delete or (has_failed and not is_trial):
            uri = artifact_uris[run.run_id]
            artifact_path = MODEL_ARTIFACT_NAME if is_trial else None
            label = "version" if run.version else f"{run.status} run"
            byte_count = _measure_artifacts(project, uri, artifact_path)
            item = CleanupItem(f"{label} {run.title}", byte_count)
            deletions.append(
                _Deletion(item, partial(_delete_run, project, run, uri, artifact_path))
            )
    return deletions


def _delete_run(project: Project, run: RunSummary, uri: str, artifact_path: str | None) -> None:
    """Delete the run's version, and either its `artifact_path` or the run with all its files."""
    if run.version:
        project.client.delete_model_version(project.name, str(run.version))
    if artifact_path is None:
        project.client.delete_run(run.run_id)
    # Files go last: after an interruption, the next cleanup finds them under a deleted run.
    project.get_artifact_repository(uri).delete_artifacts(artifact_path)


def _plan_orphan_deletions(
    project: Project,
    runs: Sequence[RunSummary],
    versions_to_delete: Collection[int],
    deleted_runs: Sequence[RunRecord],
) -> list[_Deletion]:
    """Plan the deletion of the files of those `deleted_runs` that have no version."""
    run_ids = {version.version: version.run_id for version in project.store.list_versions()}
    kept_runs = [run for run in runs if run.version and run.version not in versions_to_delete]
    if any(version not in run_ids for run in kept_runs for version in run.source_versions):
        return []  # A member that was deleted in MLflow is still loaded from one of these runs.
    registered_run_ids = set(run_ids.values())
    deletions = []
    for run in (run for run in deleted_runs if run.run_id not in registered_run_ids):
        if byte_count := _measure_artifacts(project, run.artifact_uri):
            description = f"files of the deleted run {run.run_id[:8]}: {run.name}"
            delete_artifacts = project.get_artifact_repository(run.artifact_uri).delete_artifacts
            deletions.append(_Deletion(CleanupItem(description, byte_count), delete_artifacts))
    return deletions


def _measure_artifacts(project: Project, uri: str, artifact_path: str | None = None) -> int:
    """Return the size in bytes of `artifact_path` under `uri`, or of all artifacts under it."""
    if directory := resolve_local_artifact_path(uri, project.workspace.tracking_uri):
        return _measure_path(directory / (artifact_path or ""))
    return sum(
        _measure_artifacts(project, uri, entry.path) if entry.is_dir else entry.file_size or 0
        for entry in project.get_artifact_repository(uri).list_artifacts(artifact_path)
    )


def _measure_path(path: Path) -> int:
    """Return the size in bytes of a file or a directory tree."""
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
