"""Tell runs with the same name apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pollenlab.tracking.runs import RunSummary

_MAX_DIFFERENCE_COUNT = 2
_MAX_VALUE_LENGTH = 24


def assign_run_variants(runs: Sequence[RunSummary]) -> list[RunSummary]:
    """Return `runs`, which must be newest first, with a `variant` that makes each name unique.

    A variant lists the differences from the oldest run of that name, so later runs never change it.
    """
    oldest_runs: dict[str, RunSummary] = {}
    counts: Counter[tuple[str, ...]] = Counter()
    named_runs = []
    for run in reversed(runs):
        parts = _list_differences(run, oldest_runs.setdefault(run.name, run))
        counts[key := (run.name, *parts)] += 1
        if counts[key] > 1:
            parts.append(f"no. {counts[key]}")
        named_runs.append(replace(run, variant=", ".join(parts)) if parts else run)
    return named_runs[::-1]


def _list_differences(run: RunSummary, baseline: RunSummary) -> list[str]:
    differences = [
        f"{name}={value[-_MAX_VALUE_LENGTH:]}"
        for name, value in sorted(run.settings.items())
        if value != baseline.settings.get(name, value)
    ][:_MAX_DIFFERENCE_COUNT]
    if run.dataset_version != baseline.dataset_version:
        dataset = run.dataset_title if run.dataset == baseline.dataset else run.dataset
        differences.append(f"on {dataset}")
    return differences
