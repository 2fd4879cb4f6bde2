"""The commands that rank, promote, export and import versions."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import (
    format_leaderboard,
    format_new_version,
    format_table,
    format_warnings,
)
from pollenlab.cli.options import (
    PATH_TYPE,
    model_option,
    output_directory_option,
    reason_option,
    stack_options,
)
from pollenlab.text import format_names

if TYPE_CHECKING:
    from pollenlab.evaluation import Comparison
    from pollenlab.registry import PromotionEvent
    from pollenlab.tracking import RunSummary

_LINE_WIDTH = 100


@lab_command("runs")
@click.option("--all", "show_all", is_flag=True, help="Also list every trial and every ensemble.")
def list_runs(lab: Lab, show_all: bool) -> CommandResult:
    """Show the leaderboard: runs grouped by dataset version, best first."""
    from pollenlab.tracking import RANKING_RULE

    if runs := lab.runs(fold=not show_all):
        text = f"{format_leaderboard(runs)}\n\n{textwrap.fill(RANKING_RULE, _LINE_WIDTH)}"
    else:
        text = f"No runs yet in {lab.workspace}. Start with `pollenlab train DATA`."
    return CommandResult(lambda: results.RunListOutput.from_values(runs=runs), text)


@lab_command("promote")
@click.argument("version", required=False)
@click.option("--best", is_flag=True, help="Promote the first version that `runs` lists.")
@reason_option
def promote_version(lab: Lab, version: str | None, best: bool, reason: str) -> CommandResult:
    """Make a version the champion, which is the model that other commands use by default.

    A version that is worse than the champion, or cannot be compared with it, needs --reason.
    """
    if best == (version is not None):
        raise PollenlabError("Give either a VERSION or --best. `pollenlab runs` lists versions.")
    runs = lab.registry_service.list_ranked_versions() if best else {}
    promotion = lab.promote(next(iter(runs)) if version is None else version, reason)
    lines = [_format_comparison(promotion.comparison)] if promotion.comparison else []
    return CommandResult(
        lambda: results.PromotionOutput.from_result(promotion),
        "\n".join([*lines, _format_champion_change(promotion)]),
        _describe_newer_version(runs, promotion.version) if best else [],
    )


def _describe_newer_version(runs: Mapping[int, RunSummary], best_version: int) -> list[str]:
    """Return a note if `--best` passed over the newest version, which is in another group."""
    groups = {version: run.group for version, run in runs.items()}
    newest_version = max(groups)
    if groups[newest_version] == groups[best_version]:
        return []
    return [
        f"Version {newest_version} is newer, but its dataset ({groups[newest_version]}) does not "
        f"come first in `pollenlab runs`. To use it: pollenlab promote {newest_version}"
    ]


def _format_comparison(comparison: Comparison) -> str:
    rows = [
        (
            name,
            score.format_counts(),
            f"{score.challenger:.1%}",
            f"{score.champion:.1%}",
            f"{score.difference:+.1%} ({score.low:+.1%} to {score.high:+.1%}), "
            f"{score.format_p_value()}",
        )
        for name, score in comparison.get_scores().items()
    ]
    table = format_table(("score", "measured on", "challenger", "champion", "difference"), rows)
    worse_classes = [
        f"{change.taxon} ({change.champion:.0%} to {change.challenger:.0%})"
        for change in comparison.worse_classes
    ]
    class_names = format_names(worse_classes) or "none"
    return f"{table}\n\nClasses that got worse on unperturbed grains: {class_names}."


def _format_champion_change(event: PromotionEvent) -> str:
    if event.version == event.previous:
        return f"Version {event.version} is already the champion."
    replacement = f", replacing version {event.previous}" if event.previous else ""
    return f"Version {event.version} is now the champion{replacement}."


@lab_command("rollback")
@reason_option
def roll_back_champion(lab: Lab, reason: str) -> CommandResult:
    """Restore the previous champion."""
    event = lab.rollback(reason)
    return CommandResult(
        lambda: results.PromotionEventOutput.from_result(event), _format_champion_change(event)
    )


@lab_command("history")
def show_history(lab: Lab) -> CommandResult:
    """List all promotions, rollbacks and changes of the honey set, with their time and user."""
    events, honey_set_events = lab.history(), lab.honey_set_history()
    rows: list[tuple[object, ...]] = [
        (event.time, event.user, event.action, event.previous or "-", event.version, event.reason)
        for event in events
    ]
    rows += [
        (event.time, event.user, f"{event.action} honey set {event.name}".strip(), "-", "-", "")
        for event in honey_set_events
    ]
    rows.sort(key=lambda row: str(row[0]))
    table = format_table(("time", "user", "action", "from", "to", "reason"), rows)
    return CommandResult(
        lambda: results.ModelHistoryOutput.from_values(history=events, honey_set=honey_set_events),
        table if rows else "No version has been promoted yet.",
    )


@lab_command("honey-set")
@click.argument("data", type=PATH_TYPE, required=False)
@click.option(
    "--detach", is_flag=True, help="Detach the set, and rank by simulated transfer again."
)
@stack_options
def update_honey_set(lab: Lab, data: Path | None, detach: bool) -> CommandResult:
    """Rank all versions by their accuracy on labelled grains from honey.

    DATA is the labelled dataset to attach. Without it, the scores on the attached set are shown.
    """
    from pollenlab.tracking import HONEY_GROUP, INACTIVE_HONEY_SET_NOTE

    if data and detach:
        raise PollenlabError("Give either DATA or --detach.")
    if not (scores := lab.honey_set(data, detach=detach)):
        return CommandResult(
            lambda: results.EmptyHoneySetOutput(grains=0),
            "No honey set is attached. Give DATA to attach one.",
        )
    rows = [(version, f"{accuracy:.1%}") for version, accuracy in scores.accuracy.items()]
    rows += [(version, f"not ranked: {reason}") for version, reason in scores.unranked.items()]
    warnings = format_warnings(scores.skipped)
    if scores.unknown_taxa:
        taxon_names = format_names(scores.unknown_taxa)
        warnings.append(f"Not in the training set, so counted as errors: {taxon_names}.")
    if rows and lab.runs(fold=False)[0].group != HONEY_GROUP:
        warnings.append(INACTIVE_HONEY_SET_NOTE)
    event = lab.honey_set_service.get_attach_event()
    table = format_table(("version", f"accuracy on {scores.grains} honey grains"), rows)
    return CommandResult(
        lambda: results.HoneySetOutput.from_result(scores, name=event.name if event else ""),
        f"The honey set is {event.name}.\n{table}" if event else table,
        warnings,
    )


@lab_command("export")
@output_directory_option
@click.option(
    "--include-images",
    is_flag=True,
    help="Include the thumbnails and reference images of the training grains.",
)
@model_option
def export_model(
    lab: Lab, output_directory: Path, include_images: bool, model: str
) -> CommandResult:
    """Copy a model to a directory that predicts on any machine, and that MLflow can serve.

    The copy contains no file path, slide name or sample name.
    """
    directory = lab.export(output_directory, model, include_images=include_images)
    return CommandResult(
        lambda: results.ExportOutput(out=directory),
        f"Wrote the model. Use it with --model {directory.resolve()}",
    )


@lab_command("import")
@click.argument("directory", type=PATH_TYPE)
def import_model(lab: Lab, directory: Path) -> CommandResult:
    """Register the exported model in DIRECTORY as a version of this project."""
    result = lab.import_model(directory)
    if result.mended:
        prefix = "Repaired the damaged"
    else:
        prefix = "Registered as" if result.new else "Already registered as"
    return CommandResult(
        lambda: results.ImportOutput.from_result(result), format_new_version(result.version, prefix)
    )
