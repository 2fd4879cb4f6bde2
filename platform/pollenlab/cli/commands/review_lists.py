"""The lists of grains of the command `review`."""

from pathlib import Path
from typing import TYPE_CHECKING

from pollenlab.cli import results
from pollenlab.cli.common import CommandResult
from pollenlab.cli.formatting import format_table

if TYPE_CHECKING:
    from pollenlab.honey import ReviewProgress, Sample, SampleGrain, SampleSnapshot

_HEADER = ("", "grain", "prediction", "top classes", "answer", "file")


def describe_progress(progress: ReviewProgress) -> str:
    """Return two lines: the claim under test, and the answers that it still needs."""
    return f"{progress.describe_claim()}\n{progress.describe_next_step()}"


def list_grains(
    sample: Sample, selection: str, limit: int, output_directory: Path | None
) -> CommandResult:
    """List the grains that `--show` selects, or write them as a sheet.

    The queue and the audit show no prediction for a grain of the audit, except in JSON.
    """
    from pollenlab.honey import write_review_sheet

    sections, snapshot = _select_grains(sample, selection, limit), sample.load_snapshot()
    progress = snapshot.review_plan.progress if selection in ("queue", "audit") else None
    blind_numbers = snapshot.pending_audit_numbers if progress else set()
    files = []
    if output_directory:
        files = write_review_sheet(sample, sections, output_directory, blind_numbers)
    rows = [
        (
            title,
            grain.number,
            *(("(audit)", "") if grain.number in blind_numbers else _format_call(snapshot, grain)),
            grain.answer or "",
            grain.file,
        )
        for title, grains in sections.items()
        for grain in grains
    ]
    if not rows:
        text = "There are no such grains."
    elif files:
        text = f"Open {files[0]}, fill in {files[1]}, and pass that file to --answers."
    else:
        text = format_table(_HEADER, rows)
    if progress and selection == "queue":
        text += f"\n\n{describe_progress(progress)}"
    values = {"grains": sections, "files": files}
    if progress:
        return CommandResult(
            lambda: results.ReviewQueueOutput.from_values(progress=progress, **values), text
        )
    return CommandResult(lambda: results.ReviewListOutput.from_values(**values), text)


def _format_call(snapshot: SampleSnapshot, grain: SampleGrain) -> tuple[str, str]:
    """Return the predicted label, and the top classes or the reason for an exclusion."""
    suggestions = snapshot.list_suggestions(grain.number) or {grain.top: grain.confidence}
    return grain.call, ", ".join(f"{name} {value:.0%}" for name, value in suggestions.items())


def _select_grains(sample: Sample, selection: str, limit: int) -> dict[str, list[SampleGrain]]:
    """Return the grains that `--show` selects, by section title."""
    match selection:
        case "unknowns":
            groups = enumerate(sample.list_unknown_groups(), start=1)
            return {f"group {number}": grains for number, grains in groups}
        case "queue":
            return {selection: sample.queue()[:limit]}
        case "audit":
            return {selection: sample.audit()}
        case "all":
            return {selection: sample.grains()}
        case _:
            return {selection: [grain for grain in sample.grains() if grain.call == selection]}
