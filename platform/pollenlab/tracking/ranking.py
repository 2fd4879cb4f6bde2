"""The ranking rule, which the leaderboard, the choice of the best version and cleanup share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from pollenlab.errors import PollenlabError
from pollenlab.evaluation import (
    Predictions,
    compare_predictions,
    compute_validation_scores,
    drop_perturbed_rows,
    has_sufficient_overlap,
    select_shared_validation,
)
from pollenlab.tracking.runs import RunSummary

RANKING_RULE = (
    "Runs are grouped by their exact dataset, and ranked within a group by simulated transfer, "
    "then accuracy. Runs scored with an older simulation follow, unless clearly more accurate. "
    "The champion's dataset comes first (with no champion, the newest version's). "
    "A version that was validated on other grains ranks first if it scores higher on those that "
    "both share. A honey set on which the champion is ranked comes before all datasets. The "
    "first version is the best."
)
HONEY_GROUP = "Honey set"
INACTIVE_HONEY_SET_NOTE = (
    "This set does not rank the versions, because the champion has no score on it or every "
    "version scores 0%. They are ranked on validation grains."
)

_MAX_CHALLENGER_COUNT = 10  # Each costs the read of one Predictions table.

type TableLoader = Callable[[str], Predictions]
"""Returns the Predictions table of a run id."""


def rank_runs(runs: Sequence[RunSummary], load_table: TableLoader) -> list[RunSummary]:
    """Return `runs` in the order of `RANKING_RULE`, with each run's `group` set.

    Only versions determine the order of groups, so an unfinished run moves no other run.

    Args:
        runs: The runs, newest first. Runs with equal scores keep this order.
        load_table: Called only if the versions were validated on different grains.
    """
    groups: dict[str, list[RunSummary]] = defaultdict(list)
    for run in sorted(runs, key=_compute_run_key):
        groups[run.dataset_version].append(run)
    ordered_groups = sorted(groups.values(), key=_compute_group_key)
    if best_run := _find_best_version(ordered_groups, load_table):
        ordered_groups.sort(key=lambda group: group[0].dataset_version != best_run.dataset_version)
        ordered_groups[0].sort(key=lambda run: run is not best_run)
    ranked = []
    for group in ordered_groups:
        title = min(group, key=lambda run: (run.started, run.run_id)).dataset_title
        ranked += [replace(run, group=title) for run in group]
    honey_runs = _rank_on_honey_set([run for run in ranked if run.version])
    honey_run_ids = {run.run_id for run in honey_runs}
    return [*honey_runs, *(run for run in ranked if run.run_id not in honey_run_ids)]


def _compute_run_key(run: RunSummary) -> tuple[bool, bool, int, tuple[float, ...]]:
    return not run.metrics, run.is_simulated, -run.stress_version, run.ranking_key


def _compute_group_key(group: Sequence[RunSummary]) -> tuple[bool, bool, int, str]:
    """Return a key that sorts real before simulated data, and then by newest version."""
    versions = [run for run in group if run.version]
    newest_version = max((run.version or 0 for run in versions), default=0)
    all_simulated = all(run.is_simulated for run in versions)
    return not versions, all_simulated, -newest_version, group[0].dataset_version


def _select_eligible(versions: Sequence[RunSummary]) -> list[RunSummary]:
    """Return the versions trained on real data, or all versions if there are none."""
    return [run for run in versions if not run.is_simulated] or list(versions)


def _find_best_version(
    groups: Sequence[Sequence[RunSummary]], load_table: TableLoader
) -> RunSummary | None:
    """Return the best version on validation grains, from `groups` in newest-first order."""
    versions = _select_eligible([run for group in groups for run in group if run.version])
    if not versions:
        return None
    # A recipe with folds is validated on more grains of a dataset than one without.
    by_validation_set: dict[tuple[str, int, float | None], RunSummary] = {}
    for run in versions:
        key = run.dataset_version, run.stress_version, run.metrics.get("val_grains")
        by_validation_set.setdefault(key, run)
    leaders = list(by_validation_set.values())
    champion = next((run for run in versions if run.champion), None)
    # An adaptation is scored on few grains, so it leads only by comparison with its parent.
    newest = next((run for run in leaders if run.parent_version is None), versions[0])
    leaders.sort(key=lambda run: run.dataset_version != (champion or newest).dataset_version)
    best, *challengers = leaders[: 1 + _MAX_CHALLENGER_COUNT]
    incumbents = [best, champion] if champion else [best]
    while winner := next(
        (run for run in challengers if _outranks(run, incumbents, load_table)), None
    ):
        challengers.remove(winner)
        is_same_dataset = winner.dataset_version == incumbents[0].dataset_version
        incumbents = [winner, *incumbents[1:]] if is_same_dataset else [winner]
    return incumbents[0]


def _outranks(run: RunSummary, incumbents: Sequence[RunSummary], load_table: TableLoader) -> bool:
    """Compare `run` with `incumbents`: the best so far and, in its group, the champion."""
    best = incumbents[0]
    if run.parent_version in [incumbent.version for incumbent in incumbents]:
        return _matches_parent_accuracy(run)
    if run.version == best.parent_version:
        return not _matches_parent_accuracy(best)
    try:
        table, best_table = load_table(run.run_id), load_table(best.run_id)
    except PollenlabError:  # A damaged table must not prevent the listing of runs.
        return False
    if run.stress_version != best.stress_version:
        table, best_table = map(drop_perturbed_rows, (table, best_table))
    is_newer = (run.version or 0) > (best.version or 0)
    return _outranks_on_shared_grains(
        table,
        best_table,
        has_newer_data=is_newer and run.dataset_version != best.dataset_version,
        stress_version_gap=run.stress_version - best.stress_version,
    )


def _matches_parent_accuracy(run: RunSummary) -> bool:
    return run.metrics.get("val_accuracy", 0) >= run.metrics.get("before_accuracy", 1)


def _outranks_on_shared_grains(
    challenger: Predictions, best: Predictions, *, has_newer_data: bool, stress_version_gap: int
) -> bool:
    adds_classes = has_newer_data and set(challenger.classes) > set(best.classes)
    if challenger.classes != best.classes and not adds_classes:
        return False
    if challenger.has_slides != best.has_slides:
        # Same-slide scores are never ranked above scores on unseen slides.
        shares_grains = challenger.rows["grain"].isin(best.rows["grain"]).any()
        return challenger.has_slides and bool(shares_grains)
    pair = select_shared_validation(challenger, best)
    if not has_sufficient_overlap(pair[0], best):
        # A run on a small subset of the data could tie or win by chance.
        is_subset = has_newer_data and has_sufficient_overlap(pair[0], challenger)
        return is_subset and compare_predictions(*pair).transfer.verdict == "better"
    # A small gain in accuracy says nothing about other slides, so the newer simulation's run leads.
    if stress_version_gap < 0:
        return compare_predictions(pair[1], pair[0]).find_regression() is not None
    if adds_classes or stress_version_gap > 0:
        return compare_predictions(*pair).find_regression() is None
    challenger_scores, best_scores = map(compute_validation_scores, pair)
    return challenger_scores > best_scores or (has_newer_data and challenger_scores == best_scores)


def _rank_on_honey_set(versions: Sequence[RunSummary]) -> list[RunSummary]:
    """Return the versions that the honey set ranks, or none if it cannot choose a champion."""
    eligible = _select_eligible(versions)
    scored = [run for run in eligible if "honey_accuracy" in run.metrics]
    if not any(run.metrics["honey_accuracy"] for run in scored):
        return []
    # Without a score of the champion, a worse version could lead just because it has one.
    if next((run for run in eligible if run.champion), eligible[0]) not in scored:
        return []
    scored.sort(key=lambda run: -run.metrics["honey_accuracy"])
    return [replace(run, group=HONEY_GROUP) for run in scored]
