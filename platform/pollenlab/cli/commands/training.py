"""The commands `train`, `recipes`, `ensemble` and `adapt`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import (
    NO_PRETRAINING_NOTE,
    format_metric,
    format_new_version,
    format_table,
    format_warnings,
)
from pollenlab.cli.options import (
    PATH_TYPE,
    model_option,
    recipe_option,
    settings_options,
    stack_options,
)

if TYPE_CHECKING:
    from pollenlab.training import TrainingRun


@lab_command("train")
@click.argument("data", type=PATH_TYPE)
@recipe_option
@settings_options
@stack_options
def train_model(
    lab: Lab,
    data: Path,
    recipe: str | None,
    setting_pairs: tuple[str, ...],
    config_path: Path | None,
) -> CommandResult:
    """Train a model, log the run and register a version.

    DATA is a directory with a subdirectory for each class, a directory of files named like
    taxon_12.jpg, or a CSV or xlsx table with the columns file, label and, if known, slide.
    """
    from pollenlab.settings import read_settings

    run = lab.train(data, recipe, read_settings(config_path, setting_pairs))
    return CommandResult(
        lambda: results.TrainingOutput.from_result(run),
        format_training_run(run),
        format_warnings(run.skipped),
    )


def format_training_run(run: TrainingRun) -> str:
    """Return the scores, the notes and the version of `run`."""
    rows = [
        (
            title,
            int(run.metrics[f"{subset}_grains"]),
            format_metric(run.metrics, f"{subset}_accuracy"),
            format_metric(run.metrics, f"{subset}_transfer"),
            f"{run.metrics[f'{subset}_macro_f1']:.1%}",
        )
        for subset, title in (("val", "validation"), ("test", "test"))
        if f"{subset}_grains" in run.metrics
    ]
    lines = [
        format_table(("", "grains", "accuracy", "simulated transfer", "macro F1"), rows),
        "",
        "Simulated transfer uses a simulated stain, swelling, haze and debris. Real slides from "
        "another laboratory score far lower.",
    ]
    if run.refitted:
        lines.append("After scoring, the model was refitted on all grains.")
    return "\n".join([*lines, *run.notes, format_new_version(run.version)])


@lab_command("recipes")
def list_recipes(_lab: Lab) -> CommandResult:
    """List the installed recipes and their settings."""
    from pollenlab.recipes import load_installed_recipes

    outputs, sections = [], []
    for recipe in load_installed_recipes().values():
        defaults, fields = recipe.settings().model_dump(mode="json"), recipe.settings.model_fields
        outputs.append(
            results.RecipeOutput.from_result(recipe, settings=defaults, ranges=recipe.space)
        )
        rows = [
            (name, value, recipe.space.get(name, ""), fields[name].description)
            for name, value in defaults.items()
        ]
        table = format_table(("setting", "default", "search range", "description"), rows)
        sections.append(f"{recipe.name}: {recipe.summary}\n\n{table}")
    return CommandResult(lambda: results.RecipeListOutput(recipes=outputs), "\n\n".join(sections))


@lab_command("ensemble")
@click.argument("versions", nargs=-1)
@click.option(
    "--voting",
    metavar="METHODS",
    help="Any of soft,hard,weighted,greedy.  [default: soft,hard; greedy above five members]",
)
def create_ensembles(lab: Lab, versions: tuple[str, ...], voting: str | None) -> CommandResult:
    """Register ensembles of existing versions.

    Without VERSIONS, the members are all versions that share the newest version's split.
    """
    voting_methods = voting.lower().replace(",", " ").split() if voting else None
    ensembles = lab.ensemble(versions, voting_methods)
    rows = [
        (
            run.version,
            run.name,
            " ".join(map(str, run.members)),
            f"{run.metrics['val_transfer']:.1%}",
            f"{run.metrics['val_accuracy']:.1%}",
            format_metric(run.metrics, "test_accuracy"),
            "" if run.pretrained else NO_PRETRAINING_NOTE,
        )
        for run in ensembles
    ]
    header = (
        "version",
        "name",
        "members",
        "simulated transfer",
        "val accuracy",
        "test accuracy",
        "",
    )
    return CommandResult(
        lambda: results.EnsembleListOutput.from_values(ensembles=ensembles),
        format_table(header, rows),
    )


@lab_command("adapt")
@click.argument("data", type=PATH_TYPE, required=False)
@click.option(
    "--sample",
    "samples",
    multiple=True,
    metavar="NAME",
    help="Train on the reviewed grains of this sample. Repeatable.",
)
@model_option
@stack_options
def adapt_model(lab: Lab, data: Path | None, samples: tuple[str, ...], model: str) -> CommandResult:
    """Adapt a model to a new preparation or to new taxa, from a few labelled grains.

    Without DATA or --sample, it trains on the reviewed grains of every sample.
    """
    adaptation = lab.adapt(data, model, samples=samples)
    lines = [
        f"Cross-validated accuracy on these {adaptation.grains} grains: version "
        f"{adaptation.parent} scores {adaptation.before:.1%}, and the adapted model "
        f"{format_metric(adaptation.metrics, 'val_accuracy')}."
    ]
    if adaptation.new_taxa:
        lines.append(f"New taxa: {', '.join(adaptation.new_taxa)}.")
    return CommandResult(
        lambda: results.AdaptationOutput.from_result(adaptation),
        "\n".join([*lines, *adaptation.notes, format_new_version(adaptation.version)]),
        format_warnings(adaptation.skipped, adaptation.simulated),
    )
