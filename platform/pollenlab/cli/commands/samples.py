"""The commands `samples` and `sample`."""

from typing import Any

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table, format_warnings
from pollenlab.cli.honey_formatting import format_assessment
from pollenlab.cli.options import rules_option, sample_entry_options


@lab_command("samples")
@click.option("--archived", is_flag=True, help="List the archived samples instead.")
def list_samples(lab: Lab, archived: bool) -> CommandResult:
    """List the stored samples, newest first."""
    samples = lab.samples(archived=archived)
    rows = [
        (
            sample.name,
            sample.time.partition("T")[0],
            sample.who,
            sample.describe_counts(),
            sample.reviewed,
            sample.version or "-",
            sample.reports,
        )
        for sample in samples
    ]
    header = ("sample", "date", "user", "counts", "reviewed", "version", "reports")
    empty_text = (
        "No sample is archived." if archived else "No samples yet. Start with `pollenlab honey`."
    )
    return CommandResult(
        lambda: results.SampleListOutput.from_values(samples=samples),
        format_table(header, rows) if samples else empty_text,
    )


@lab_command("sample")
@click.argument("name")
@click.option("--manual", is_flag=True, help="Show the manual count, if there is also a model's.")
@click.option(
    "--model",
    metavar="MODEL",
    help="Classify the sample's grains again with this model. This resets the random audit.",
)
@click.option("--rename", "new_name", metavar="NAME", help="Give the sample this name.")
@click.option(
    "--archive/--restore",
    default=None,
    help="Leave the sample out of lists and training, or bring it back. Nothing is deleted.",
)
@rules_option
@sample_entry_options
def show_sample(
    lab: Lab,
    name: str,
    manual: bool,
    model: str | None,
    new_name: str | None,
    archive: bool | None,
    **entries: Any,
) -> CommandResult:
    """Show the stored sample NAME, after applying any changes that the options give."""
    from pollenlab.honey import format_duplicate_warnings

    sample = lab.sample(name)
    sample.describe(**entries)
    if new_name is not None:
        sample = sample.change_name(new_name)
    if archive:
        sample.move_to_archive()
    elif archive is not None:
        sample.restore_from_archive()
    if model:
        sample.reclassify_grains(lab.model(model))
    snapshot, report_status = sample.load_snapshot(), sample.check_report()
    assessment = snapshot.compute_assessment(manual)
    warnings = format_warnings([], assessment.simulated)
    if snapshot.sample.is_archived:
        warnings.append(f"{sample.name} is archived. --restore brings it back.")
    if report_status:
        warnings += report_status.format_warnings()
    warnings += format_duplicate_warnings(snapshot)
    return CommandResult(
        lambda: results.SampleOutput.from_result(assessment, report_status=report_status),
        format_assessment(assessment),
        warnings,
    )
