"""The command `search`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import NO_PRETRAINING_NOTE, format_table, format_warnings
from pollenlab.cli.options import (
    PATH_TYPE,
    POSITIVE_INTEGER,
    recipe_option,
    settings_options,
    stack_options,
)

if TYPE_CHECKING:
    from pollenlab.search import SearchResult


@lab_command("search")
@click.argument("data", type=PATH_TYPE)
@click.option(
    "--trials",
    type=POSITIVE_INTEGER,
    required=True,
    metavar="N",
    help="The total number of trials in the study, including those already finished.",
)
@recipe_option
@click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="KEY=RANGE",
    help="The values to search for one setting: a,b,c or 1..8 or 1e-4..1:log. Repeatable.",
)
@settings_options
@stack_options
@click.option(
    "--objective",
    default="transfer",
    show_default=True,
    metavar="METRIC",
    help="The validation metric to maximise: transfer, accuracy, macro_f1, sensitivity:TAXON or "
    "auc:TAXON. Append +speed to optimise prediction speed too.",
)
@click.option(
    "--study",
    metavar="NAME",
    help="The name of the study to create or resume.  [default: derived from the arguments]",
)
@click.option(
    "--workers",
    type=POSITIVE_INTEGER,
    metavar="N",
    help="The number of trials to run in parallel. Default: one on each GPU for a recipe that "
    "trains a network, and otherwise one.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(min=0),
    metavar="MINUTES",
    help="Start no new trial after this time.",
)
@click.option(
    "--keep",
    type=POSITIVE_INTEGER,
    default=3,
    show_default=True,
    metavar="N",
    help="The number of best trials to register as versions.",
)
def run_search(
    lab: Lab,
    data: Path,
    ranges: tuple[str, ...],
    setting_pairs: tuple[str, ...],
    config_path: Path | None,
    **search_options: Any,
) -> CommandResult:
    """Search a recipe's settings with Optuna, and register the best trials.

    DATA is a labelled dataset, as for `train`. Repeat the command to resume the study.
    """
    from pollenlab.settings import read_settings

    result = lab.search(
        data,
        settings=read_settings(config_path, setting_pairs),
        ranges=read_settings(None, ranges),
        **search_options,
    )
    failures = [f"A trial failed: {reason}" for reason in result.failures]
    return CommandResult(
        lambda: results.SearchOutput.from_result(result),
        _format_search(result),
        format_warnings(result.skipped) + failures,
    )


def _format_search(result: SearchResult) -> str:
    rows = [
        (
            trial.version,
            trial.trial,
            ", ".join(f"{value:.4g}" for value in trial.values),
            " ".join(_format_setting(name, value) for name, value in trial.settings.items()),
            "" if trial.pretrained else NO_PRETRAINING_NOTE,
        )
        for trial in result.registered
    ]
    table = format_table(("version", "trial", result.objective, "settings", ""), rows)
    state_counts = ", ".join(f"{count} {state}" for state, count in result.states.items())
    return (
        f"{table}\n\nThe study {result.study} has {result.trials} trials: {state_counts}.\n"
        "The best of many validation scores is an optimistic estimate. "
        "`pollenlab runs` shows the test scores."
    )


def _format_setting(name: str, value: object) -> str:
    return f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
