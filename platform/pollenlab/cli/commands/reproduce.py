"""The command group `reproduce`, with one subcommand for each paper."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import (
    format_table,
    format_warnings,
)
from pollenlab.cli.options import (
    PATH_TYPE,
    combine_options,
    settings_options,
    stack_options,
)

if TYPE_CHECKING:
    from pollenlab.experiments import CretanStudyResult, SlkpOlbpStudyResult

_MAX_UNCONFIRMED_HOURS = 1.0
_SETUP_MINUTES = 5
_TABLE4_METRICS = ("accuracy", "macro_sensitivity", "macro_f1", "macro_auc")

_study_options = combine_options(
    click.argument("data", type=PATH_TYPE),
    click.option(
        "--out",
        "output_directory",
        type=PATH_TYPE,
        metavar="DIR",
        help="The directory for the tables and figures.  [default: under reports in the workspace]",
    ),
    click.option("--reduced", is_flag=True, help="Run a small version that suits a CPU."),
    click.option("--yes", is_flag=True, help="Do not ask for confirmation of a long run."),
    settings_options,
    stack_options,
)


class _PaperGroup(click.Group):
    """A group that also accepts a subcommand's options before the subcommand's name."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags_with_value = {
            flag
            for command in self.commands.values()
            for option in command.params
            if isinstance(option, click.Option) and not option.is_flag
            for flag in option.opts
        }
        index = 0
        while index < len(args) and args[index].startswith("-"):
            index += 2 if args[index] in flags_with_value else 1
        return super().parse_args(
            ctx, [*args[index : index + 1], *args[:index], *args[index + 1 :]]
        )


@lab_command("cretan")
@click.option(
    "--focus", metavar="TAXON", help="The class of Table 5.  [default: Thymbra, or the first class]"
)
@click.option(
    "--honey",
    type=PATH_TYPE,
    metavar="DATA",
    help="Labelled honey grains, for the paper's section 4.2.",
)
@click.option(
    "--weights",
    multiple=True,
    metavar="BACKBONE=SOURCE",
    help="The pretrained weights of one backbone: a file, a directory or none. Repeatable.",
)
@_study_options
def reproduce_cretan(
    lab: Lab,
    data: Path,
    output_directory: Path | None,
    reduced: bool,
    yes: bool,
    setting_pairs: tuple[str, ...],
    config_path: Path | None,
    focus: str | None,
    honey: Path | None,
    weights: tuple[str, ...],
) -> CommandResult:
    """Run the experiment of Tsiknakis et al. 2022 on the labelled images in DATA."""
    from pollenlab.settings import read_settings

    weight_sources = {
        backbone.replace("_", "-"): str(source)
        for backbone, source in read_settings(None, weights).items()
    }
    result = lab.experiment_service.reproduce_cretan(
        data,
        output_directory or _get_default_directory(lab, "cretan"),
        read_settings(config_path, setting_pairs),
        reduced=reduced,
        weights=weight_sources,
        focus=focus,
        honey=honey,
        confirm=partial(_confirm_duration, is_confirmed=yes, is_reduced=reduced),
    )
    skipped_files = [*result.skipped, *(result.honey.skipped if result.honey else [])]
    return CommandResult(
        lambda: results.CretanStudyOutput.from_result(result),
        _format_cretan_study(result),
        format_warnings(skipped_files),
    )


@lab_command("3d")
@click.option(
    "--folds",
    type=click.IntRange(2, 50),
    default=5,
    show_default=True,
    metavar="N",
    help="The number of cross-validation folds.",
)
@_study_options
def reproduce_3d(
    lab: Lab,
    data: Path,
    output_directory: Path | None,
    reduced: bool,
    yes: bool,
    setting_pairs: tuple[str, ...],
    config_path: Path | None,
    folds: int,
) -> CommandResult:
    """Run the experiment of Wang, Wang and Wang 2021 on the labelled stacks in DATA.

    It never asks for confirmation, so --yes has no effect.
    """
    from pollenlab.settings import read_settings

    result = lab.reproduce_3d(
        data,
        output_directory or _get_default_directory(lab, "3d"),
        read_settings(config_path, setting_pairs),
        folds=folds,
        reduced=reduced,
    )
    return CommandResult(
        lambda: results.SlkpOlbpStudyOutput.from_result(result),
        _format_3d_study(result),
        format_warnings(result.skipped),
    )


@click.group("reproduce", cls=_PaperGroup, commands=[reproduce_cretan, reproduce_3d])
def reproduce_paper() -> None:
    """Run a paper's experiment, and write its tables and figures."""


def _get_default_directory(lab: Lab, paper: str) -> Path:
    return lab.workspace / "reports" / f"{lab.project}-{paper}"


def _confirm_duration(hours: float, is_confirmed: bool, is_reduced: bool) -> None:
    """Print the estimated duration on a CPU, and raise if a long run is not confirmed."""
    duration = f"{hours:.0f} hours" if hours > 2 else f"{_SETUP_MINUTES + 60 * hours:.0f} minutes"
    estimate = f"Without a GPU, this may take up to about {duration}."
    if hours <= _MAX_UNCONFIRMED_HOURS or is_confirmed:
        click.echo(estimate, err=True)
        return
    alternative = "" if is_reduced else "--reduced runs a small version in minutes, and "
    message = f"{estimate} {alternative}--yes skips this confirmation."
    if not sys.stdin.isatty() or not click.confirm(f"{message} Continue?", err=True):
        raise PollenlabError(message)


def _format_cretan_study(result: CretanStudyResult) -> str:
    rows = [
        (row["model"], *(_format_score(row[name], 4) for name in _TABLE4_METRICS), row["notes"])
        for row in result.table4
    ]
    table = format_table(("model", *_TABLE4_METRICS, "notes"), rows)
    lines = [
        f"Table 4, on the test grains:\n\n{table}\n",
        f"Best on validation grains for {result.focus}: {result.best} (version {result.version}).",
    ]
    if result.changed:
        lines.append(f"Changed from the paper: {result.changed}")
    lines.append(f"Wrote {', '.join(result.files)} in {result.out}")
    if result.honey:
        auc = _format_score(result.honey.scores.weighted.get("auc"), 3)
        lines.append(f"On the honey set: accuracy {result.honey.accuracy:.1%}, weighted AUC {auc}.")
    return "\n".join(lines)


def _format_score(value: object, decimal_places: int) -> str:
    return f"{value:.{decimal_places}f}" if isinstance(value, float) else "NA"


def _format_3d_study(result: SlkpOlbpStudyResult) -> str:
    lines = [
        _format_3d_table(
            "Ablation and baselines, as macro averages", result.ablation + result.baselines
        ),
        _format_3d_table("The scale factor k", result.sweep),
        _format_3d_table("Accuracy under simulated perturbations", result.robustness),
        *result.notes,
    ]
    if result.changed:
        lines.append(f"Changed from the defaults: {result.changed}")
    return "\n".join([*lines, f"Wrote {', '.join(result.files)} in {result.out}"])


def _format_3d_table(title: str, rows: Sequence[Mapping[str, object]]) -> str:
    columns = [name for name in rows[0] if not name.endswith(("_low", "_high"))]
    cells = ([_format_3d_cell(column, row[column]) for column in columns] for row in rows)
    return f"{title}:\n\n{format_table(columns, cells)}\n"


def _format_3d_cell(column: str, value: object) -> object:
    if not isinstance(value, float):
        return value
    return f"{value:.3f}" if column.startswith("seconds") else f"{value:.1%}"
