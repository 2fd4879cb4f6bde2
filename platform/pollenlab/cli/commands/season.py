"""The commands `compare` and `season`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table, format_written_files
from pollenlab.cli.options import PATH_TYPE

if TYPE_CHECKING:
    from pollenlab.honey import DeclarationCheck, TaxonAccuracy

_MAX_ACCURACY_ROWS = 15


@lab_command("compare")
@click.argument("name")
@click.option(
    "--manual/--images",
    default=None,
    help="The count to compare, if it has both.  [default: the signed one, or the larger]",
)
def compare_sample(lab: Lab, name: str, manual: bool | None) -> CommandResult:
    """List the stored samples most like NAME, and taxa unusual for its declared origin or type."""
    comparison = lab.compare_sample(name, manual=manual)
    rows = [
        (
            row.sample,
            f"{row.similarity:.0%}",
            row.date,
            row.origin,
            row.declared_type,
            row.largest_difference,
        )
        for row in comparison.similar
    ]
    header = ("sample", "pollen in common", "date", "origin", "type", "differs most in")
    sections = [comparison.describe_references()]
    if rows:
        sections.append(format_table(header, rows))
    sections += map(_format_check, comparison.checks)
    return CommandResult(
        lambda: results.SampleComparisonOutput.from_result(comparison), "\n\n".join(sections)
    )


@lab_command("season")
@click.option("--since", metavar="DATE", help="The first date of analysis, or its year.")
@click.option("--until", metavar="DATE", help="The last date of analysis, or its year.")
@click.option(
    "--out",
    "output_directory",
    type=PATH_TYPE,
    metavar="DIR",
    help="The directory for the xlsx and CSV files.  [default: under reports in the workspace]",
)
def export_season(
    lab: Lab, since: str | None, until: str | None, output_directory: Path | None
) -> CommandResult:
    """Write the samples of a period as one table, with the model's bias and repeatability."""
    season = lab.season(since, until)
    files = []
    sections = [season.describe_samples()]
    if rows := list(map(_format_accuracy, season.accuracy[:_MAX_ACCURACY_ROWS])):
        header = ("method", "taxon", "bias (95% interval)", "repeatability SD", "split-half SD")
        sections += ["In percentage points of all pollen:", format_table(header, rows)]
    if season.samples:
        files = season.write(output_directory or lab.workspace / "reports" / lab.project)
        sections.append(format_written_files(files))
    return CommandResult(
        lambda: results.SeasonOutput.from_result(season, files=files), "\n\n".join(sections)
    )


def _format_check(check: DeclarationCheck) -> str:
    rows = [
        (
            row.taxon,
            f"{row.share:.1%}",
            f"{row.usual_low:.1%} to {row.usual_high:.1%}",
            f"{row.found_in} of {row.references}",
        )
        for row in check.unusual
    ]
    table = format_table(("taxon", "share", "usual range", "found in"), rows) if rows else ""
    return f"{check.describe_result()}\n{table}".rstrip()


def _format_accuracy(row: TaxonAccuracy) -> tuple[str, ...]:
    return row.method, row.taxon, *row.format_figures()
