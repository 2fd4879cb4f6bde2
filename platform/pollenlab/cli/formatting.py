"""Text fragments that several commands print."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pollenlab.io import SkippedFile
    from pollenlab.tracking import RunSummary

NO_PRETRAINING_NOTE = "no pretraining"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return `rows` as aligned columns under `header`."""
    from tabulate import tabulate

    return tabulate(list(rows), header, disable_numparse=True)


def format_interval(value: float, low: float, high: float) -> str:
    """Return a fraction and its confidence interval as percentages."""
    return f"{value:.1%} ({low:.1%} to {high:.1%})"


def format_metric(metrics: Mapping[str, float], name: str) -> str:
    """Return the metric `name` with its confidence interval, or "-" if it is missing."""
    if name not in metrics:
        return "-"
    return format_interval(metrics[name], metrics[f"{name}_low"], metrics[f"{name}_high"])


def format_warnings(skipped_files: Iterable[SkippedFile], is_simulated: bool = False) -> list[str]:
    """Return a warning for each skipped file, and one if the training images were simulated."""
    warnings = [f"Skipped {skipped.file}: {skipped.reason}." for skipped in skipped_files]
    if is_simulated:
        from pollenlab.serving import SIMULATED_MODEL_WARNING

        warnings.append(SIMULATED_MODEL_WARNING)
    return warnings


def format_new_version(version: int, prefix: str = "Registered as") -> str:
    """Return the line that names a registered version and the command that promotes it."""
    return f"{prefix} version {version}. To use it: pollenlab promote {version}"


def format_written_files(paths: Sequence[Path]) -> str:
    """Return the line that lists the files which a command wrote."""
    return f"Wrote {', '.join(map(str, paths))}"


def format_leaderboard(runs: Sequence[RunSummary]) -> str:
    """Return a table for each group of `runs`, which are in the leaderboard's order."""
    groups = groupby(runs, key=lambda run: run.group)
    return "\n\n".join(f"{group}\n{_format_runs(list(members))}" for group, members in groups)


def _format_runs(runs: Sequence[RunSummary]) -> str:
    titles = {"val_transfer": "simulated transfer", "val_accuracy": "val accuracy"}
    if any("honey_accuracy" in run.metrics for run in runs):
        titles = {"honey_accuracy": "honey accuracy", **titles}
    rows = [
        (
            f"{run.version} champion" if run.champion else run.version or "-",
            f"{run.full_name} (+{len(run.folded)} more)" if run.folded else run.full_name,
            run.dataset_title,
            run.started[:10],
            "-" if run.seconds is None else str(timedelta(seconds=round(run.seconds))),
            *(f"{run.metrics[name]:.1%}" if name in run.metrics else "-" for name in titles),
            format_metric(run.metrics, "test_accuracy"),
            ", ".join(run.marks) if run.status == "finished" else run.status,
        )
        for run in runs
    ]
    header = "version", "run", "dataset", "date", "duration", *titles.values(), "test accuracy", ""
    return format_table(header, rows)
