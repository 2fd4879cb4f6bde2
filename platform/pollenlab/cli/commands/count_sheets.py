"""The options and the output of `honey --counts`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult
from pollenlab.cli.formatting import format_table
from pollenlab.cli.options import combine_options, parse_pairs

if TYPE_CHECKING:
    from pollenlab.honey import CountSheet, SheetMapping

MAPPING_PARAMETERS = ("columns", "groups", "ignore_rows", "worksheet")

mapping_options = combine_options(
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="LETTER=ROLE",
        callback=parse_pairs,
        help="The role of a column (C) or range (B:D) of the count sheet: taxon, species, sample, "
        "count, total or ignore. Repeatable.",
    ),
    click.option(
        "--groups",
        type=click.Choice(["samples", "parts"], case_sensitive=False),
        help="Whether the sheet's count columns, blocks or worksheets are separate samples, or "
        "parts of one sample.",
    ),
    click.option(
        "--ignore-rows", default="", metavar="7,9-12", help="Rows of the count sheet to skip."
    ),
    click.option("--worksheet", metavar="NAME", help="The only worksheet to read."),
)


def read_sheet(lab: Lab, path: Path, mapping: Mapping[str, Any]) -> CountSheet:
    """Call `Lab.read_count_sheet` with `mapping`, and write an error's corrections as options."""
    from pollenlab.honey import CountSheetError

    try:
        return lab.read_count_sheet(path, **mapping)
    except CountSheetError as error:
        raise PollenlabError(error.format_message(_format_options)) from error


def format_layout(sheet: CountSheet) -> str:
    """Return how `sheet` was read."""
    return "\n  ".join((f"Read {sheet.file}:", *sheet.layout.format_lines()))


def preview_sheet(sheet: CountSheet) -> CommandResult:
    """Return the result of `honey --preview`: the layout and every count of `sheet`."""
    rows = [
        (sample or Path(sheet.file).stem, taxon, count)
        for sample, counts in sheet.samples.items()
        for taxon, count in counts.items()
    ]
    return CommandResult(
        lambda: results.SheetPreviewOutput.from_values(sheet=sheet.layout, counts=sheet.samples),
        f"{format_layout(sheet)}\n\n{format_table(('sample', 'taxon', 'count'), rows)}",
    )


def _format_options(mapping: SheetMapping) -> str:
    options = [f"--column {letters}={role}" for letters, role in mapping.columns.items()]
    if mapping.groups:
        options.append(f"--groups {mapping.groups}")
    if mapping.ignore_rows:
        options.append(f"--ignore-rows {mapping.ignore_rows}")
    if name := mapping.worksheet:
        # Double quotes work in cmd.exe too.
        options.append(f'--worksheet "{name}"' if re.search(r"\W", name) else f"--worksheet {name}")
    return f"add {' '.join(options)}"
