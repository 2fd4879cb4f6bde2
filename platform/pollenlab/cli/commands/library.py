"""The command `library`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.commands.training import format_training_run
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table, format_warnings
from pollenlab.cli.options import (
    PATH_TYPE,
    detector_option,
    recipe_option,
    scale_option,
    settings_options,
)

if TYPE_CHECKING:
    from pollenlab.lab import LibraryResult


@lab_command("library")
@click.argument("fields", type=PATH_TYPE)
@click.option(
    "--name",
    metavar="NAME",
    help="The name of the dataset. An existing library of that name is updated.  "
    "[default: that of FIELDS]",
)
@click.option("--no-train", is_flag=True, help="Build the library, but train no model.")
@scale_option
@detector_option
@recipe_option
@settings_options
def build_library(
    lab: Lab,
    fields: Path,
    name: str | None,
    no_train: bool,
    um_per_px: float | None,
    detector: str,
    recipe: str | None,
    setting_pairs: tuple[str, ...],
    config_path: Path | None,
) -> CommandResult:
    """Build a dataset from reference slides, and train a model on it.

    FIELDS is a directory with a subdirectory of whole fields for each taxon, or a table with the
    columns file, label and, if known, slide. Crops that are unlike the rest of their taxon are set
    aside for review. A repeat reuses the work, and keeps your decisions.
    """
    from pollenlab.settings import read_settings

    settings = read_settings(config_path, setting_pairs)
    result = lab.build_library(
        fields, name, recipe, settings, um_per_px=um_per_px, detector=detector, train=not no_train
    )
    return CommandResult(
        lambda: results.LibraryOutput.from_result(result),
        _format_library(result),
        format_warnings(result.skipped),
    )


def _format_library(result: LibraryResult) -> str:
    rows = [
        (row.taxon, len(row.slides), row.fields, row.grains, row.set_aside, row.excluded)
        for row in result.taxa
    ]
    lines = [
        format_table(("taxon", "slides", "fields", "grains", "set aside", "excluded"), rows),
        "",
        *result.notes,
        f"The library '{result.name}' is in {result.path}.",
    ]
    if set_aside_count := sum(row.set_aside for row in result.taxa):
        lines.append(
            f"Crops set aside in its directory review: {set_aside_count}. Move each to grains to "
            "restore it, or to excluded to confirm it, and run this command again. The dashboard's "
            "Data page does the same."
        )
    if result.run:
        lines += ["", format_training_run(result.run)]
    return "\n".join(lines)
