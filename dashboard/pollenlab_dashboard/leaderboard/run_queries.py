"""The MLflow queries of the run cache."""

import time
from collections.abc import Collection, Sequence

from pollenlab.tracking import Project, RunRecord, RunTags

PAGE_SIZE = 50
"""The maximum number of runs that a query fetches while a page waits for it."""

_THROTTLED_PAGE_SIZE = 100
_THROTTLE_SECONDS = 0.04
_SCORE_ORDER = ("metrics.val_transfer DESC", "metrics.val_accuracy DESC")


def fetch_version_numbers(project: Project, after_version: int = 0) -> dict[str, int]:
    """Return the version numbers greater than `after_version`, by run id."""
    versions = project.search_versions(f"version_number > {after_version}")
    return {version.run_id: int(version.version) for version in versions}


def fetch_all_runs(project: Project) -> dict[str, RunRecord]:
    """Return every run by id, and sleep between pages to release the GIL."""
    runs = {}
    for run_count, run in enumerate(project.search_runs(page_size=_THROTTLED_PAGE_SIZE), start=1):
        runs[run.info.run_id] = RunRecord.from_mlflow(run)
        if run_count % _THROTTLED_PAGE_SIZE == 0:
            time.sleep(_THROTTLE_SECONDS)
    return runs


def fetch_newest_runs(project: Project, min_start_time: float) -> tuple[list[RunRecord], bool]:
    """Return a page of the runs that started since a Unix time, and whether there are more."""
    condition = f"attributes.start_time >= {int(1000 * min_start_time)}"
    page = project.search_run_page(PAGE_SIZE, condition)
    return [RunRecord.from_mlflow(run) for run in page], bool(page.token)


def fetch_best_runs(
    project: Project, dataset_versions: Collection[str], honey_set_name: str
) -> list[RunRecord]:
    """Return a page of the best runs on the honey set, and one for each of `dataset_versions`."""
    runs = []
    if honey_set_name:
        condition = RunTags(honey_set=honey_set_name).to_filter()
        runs += _fetch_page(project, condition, ("metrics.honey_accuracy DESC", *_SCORE_ORDER))
    for dataset_version in dataset_versions:
        condition = RunTags(dataset_version=dataset_version).to_filter()
        runs += _fetch_page(project, condition, _SCORE_ORDER)
    return runs


def fetch_runs_by_id(
    project: Project, run_ids: Sequence[str], required_tags: RunTags | None = None
) -> list[RunRecord]:
    """Return those of the first `PAGE_SIZE` of `run_ids` that have `required_tags`."""
    quoted_ids = ", ".join(f"'{run_id}'" for run_id in run_ids[:PAGE_SIZE] if run_id)
    if not quoted_ids:
        return []
    condition = f"attributes.run_id IN ({quoted_ids})"
    if required_tags:
        condition += f" AND {required_tags.to_filter()}"
    return _fetch_page(project, condition)


def _fetch_page(project: Project, condition: str, order: Sequence[str] = ()) -> list[RunRecord]:
    page = project.search_run_page(PAGE_SIZE, condition, order)
    return [RunRecord.from_mlflow(run) for run in page]
