"""An in-memory copy of a project's runs.

An embedded database is read again, directly, whenever it was modified.

A server needs about 3 s to list 2,000 runs, and the "Runs" page polls every 4 s, so a cache with a
time to live would be either slow or out of date. Its copy is updated in three steps:

1. The first request fetches the newest and the best runs. A background thread loads the rest.
2. Each later request fetches only new, running, newly registered and newly scored runs.
3. MLflow has no query for edited or deleted runs, so the thread reloads all runs periodically.
"""

import logging
import threading
import time
from collections.abc import Sequence

from pollenlab.tracking import (
    Project,
    RunRecord,
    RunTags,
    SqliteStore,
    build_leaderboard,
    get_champion_version,
    get_honey_set_name,
)
from pollenlab_dashboard.leaderboard import run_queries
from pollenlab_dashboard.leaderboard.filters import Leaderboard

_MAX_CLOCK_SKEW_SECONDS = 60  # A run's start time comes from the machine that trains it.
_RELOAD_INTERVAL_SECONDS = 600
_RETRY_INTERVAL_SECONDS = 10
_RELOAD_DELAY_SECONDS = 1.0  # Lets the page that triggered the reload finish first.
_FILE_TIME_RESOLUTION_SECONDS = 2  # That of FAT, the coarsest file system.

_logger = logging.getLogger(__name__)


class RunCache:
    """The runs of one project. Instances are thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._runs: dict[str, RunRecord] = {}
        self._versions_by_run_id: dict[str, int] = {}
        self._is_complete = False
        self._last_update_time: float | None = None
        self._database_time: float | None = None

        self._leaderboard = Leaderboard([], is_complete=False)
        self._needs_ranking = True

        self._reload_thread: threading.Thread | None = None
        self._next_reload_time = 0.0
        # These were fetched after the current reload began, so its copies may be older.
        self._recently_fetched_ids: set[str] = set()

    def load_leaderboard(self, project: Project, require_complete: bool = False) -> Leaderboard:
        """Update the cache and return its leaderboard, as the same object while it is unchanged.

        Args:
            project: The project of this cache.
            require_complete: Whether to load all missing runs now, not in the background.
        """
        with self._lock:
            champion_version = get_champion_version(project)
            honey_set_name = get_honey_set_name(project)
            if isinstance(project.store, SqliteStore):
                self._read_if_modified(project, project.store.get_modification_time())
            else:
                self._fetch_changes(project, champion_version, honey_set_name)
                if require_complete and not self._is_complete:
                    self._read_all_runs(project)
                elif time.time() > self._next_reload_time:
                    self._start_reload(project)
            self._update_leaderboard(project, champion_version, honey_set_name)
            return self._leaderboard

    def store_runs(self, runs: Sequence[RunRecord]) -> None:
        """Add or replace `runs`, which must have just been read from MLflow."""
        with self._lock:
            for run in runs:
                self._needs_ranking |= self._runs.get(run.run_id) != run
                self._runs[run.run_id] = run
                self._recently_fetched_ids.add(run.run_id)

    def _read_if_modified(self, project: Project, database_time: float) -> None:
        if database_time != self._database_time:
            # A later write could get the same time as a recent one.
            is_recent = abs(time.time() - database_time) < _FILE_TIME_RESOLUTION_SECONDS
            self._read_all_runs(project)
            self._database_time = None if is_recent else database_time

    def _read_all_runs(self, project: Project) -> None:
        versions = {version.run_id: version.version for version in project.store.list_versions()}
        self._replace_runs({run.run_id: run for run in project.store.list_runs()}, versions)

    def _update_leaderboard(
        self, project: Project, champion_version: int | None, honey_set_name: str
    ) -> None:
        previous = self._leaderboard
        if (
            self._needs_ranking
            or previous.is_complete != self._is_complete
            or previous.champion_version != champion_version
            or previous.honey_set_name != honey_set_name
        ):
            runs = build_leaderboard(
                project,
                self._runs.values(),
                self._versions_by_run_id,
                champion_version,
                honey_set_name,
            )
            leaderboard = Leaderboard(runs, self._is_complete, champion_version, honey_set_name)
            if leaderboard != previous:  # An equal one keeps its cached properties.
                self._leaderboard = leaderboard
            self._needs_ranking = False

    def _fetch_changes(
        self, project: Project, champion_version: int | None, honey_set_name: str
    ) -> None:
        start_time, previous_time = time.time(), self._last_update_time
        stale_ids = [run.run_id for run in self._runs.values() if run.status == "RUNNING"]
        min_start_time = previous_time - _MAX_CLOCK_SKEW_SECONDS if previous_time else 0
        newest_runs, has_more = run_queries.fetch_newest_runs(project, min_start_time)
        self.store_runs(newest_runs)
        registered_ids = self._fetch_new_versions(project)
        if previous_time is not None:
            stale_ids += registered_ids  # A search registers its best trials when it ends.
            has_missed_runs = has_more and newest_runs[-1].start_time_ms > 1000 * previous_time
            if has_missed_runs or len(stale_ids) > run_queries.PAGE_SIZE:
                self._is_complete, self._next_reload_time = False, 0
        elif has_more:
            self._fetch_best_runs(project, champion_version, honey_set_name)
        else:
            self._mark_complete()
        self.store_runs(run_queries.fetch_runs_by_id(project, stale_ids))
        if honey_set_name:
            self._fetch_honey_scores(project, honey_set_name)
        self._last_update_time = start_time

    def _fetch_new_versions(self, project: Project) -> list[str]:
        """Store the versions that were registered since the last call, and return their run ids."""
        latest_version = max(self._versions_by_run_id.values(), default=0)
        new_versions = run_queries.fetch_version_numbers(project, latest_version)
        self._versions_by_run_id |= new_versions
        self._needs_ranking |= bool(new_versions)
        return list(new_versions)

    def _fetch_best_runs(
        self, project: Project, champion_version: int | None, honey_set_name: str
    ) -> None:
        """Fetch the top of the leaderboard: the datasets of the champion and the latest version."""
        versions = self._versions_by_run_id
        leading_versions = champion_version, max(versions.values(), default=None)
        run_ids = [run_id for run_id, version in versions.items() if version in leading_versions]
        leading_runs = run_queries.fetch_runs_by_id(project, run_ids)
        dataset_versions = {run.parsed_tags.dataset_version for run in leading_runs}
        self.store_runs(leading_runs)
        self.store_runs(run_queries.fetch_best_runs(project, dataset_versions, honey_set_name))

    def _fetch_honey_scores(self, project: Project, honey_set_name: str) -> None:
        """Fetch the versions that were scored on the honey set since they were cached.

        Versions are scored in ascending order, so the first page without a new score is the last.
        """
        versions, scored_tags = self._versions_by_run_id, RunTags(honey_set=honey_set_name)
        run_ids = sorted(versions.keys() & self._runs.keys(), key=versions.__getitem__)
        while True:
            run_ids = [
                run_id
                for run_id in run_ids
                if self._runs[run_id].parsed_tags.honey_set != honey_set_name
            ]
            scored_runs = run_queries.fetch_runs_by_id(project, run_ids, scored_tags)
            if not scored_runs:
                return
            self.store_runs(scored_runs)

    def _start_reload(self, project: Project) -> None:
        if self._reload_thread and self._reload_thread.is_alive():
            return
        self._reload_thread = threading.Thread(
            target=self._reload_runs, args=(project,), daemon=True
        )
        self._reload_thread.start()

    def _reload_runs(self, project: Project) -> None:
        time.sleep(_RELOAD_DELAY_SECONDS)
        with self._lock:
            self._recently_fetched_ids.clear()
            self._next_reload_time = time.time() + _RETRY_INTERVAL_SECONDS
        try:
            versions = run_queries.fetch_version_numbers(project)
            runs = run_queries.fetch_all_runs(project)
        except Exception as error:  # Each store type has its own errors. A later request retries.
            _logger.warning("The runs could not be listed (%s).", type(error).__name__)
            return
        with self._lock:
            runs |= {run_id: self._runs[run_id] for run_id in self._recently_fetched_ids}
            self._replace_runs(runs, versions)

    def _replace_runs(self, runs: dict[str, RunRecord], versions: dict[str, int]) -> None:
        self._needs_ranking |= (runs, versions) != (self._runs, self._versions_by_run_id)
        self._runs, self._versions_by_run_id = runs, versions
        self._recently_fetched_ids.clear()
        self._mark_complete()

    def _mark_complete(self) -> None:
        self._is_complete = True
        self._next_reload_time = time.time() + _RELOAD_INTERVAL_SECONDS
