"""The command `report`."""

from pathlib import Path

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_written_files
from pollenlab.cli.options import PATH_TYPE, POSITIVE_INTEGER


@lab_command("report")
@click.argument("name")
@click.option(
    "--out",
    "output_directory",
    type=PATH_TYPE,
    metavar="DIR",
    help="The directory for the report's files.  [default: under reports in the workspace]",
)
@click.option(
    "--declared-type",
    metavar="TYPE",
    help="The rule that the honey is declared to meet, or multifloral. Stored with the sample.",
)
@click.option(
    "--language", metavar="CODE", help="en, el, de or es.  [default: the laboratory's, or en]"
)
@click.option(
    "--sign",
    "signer",
    metavar="NAME",
    help="Sign the report as NAME. A signed report cannot be edited.",
)
@click.option(
    "--approver",
    metavar="NAME",
    help="A second person who approves the report. Without --sign, the latest signed one.",
)
@click.option(
    "--conclusion", default="", help="The analyst's conclusion on an inconclusive sample."
)
@click.option("--conclusion-reason", help="The reason for --conclusion.  [default: --reason]")
@click.option("--reason", default="", help="The reason for superseding a signed report.")
@click.option("--manual", is_flag=True, help="Report the manual count, if there is also a model's.")
@click.option(
    "--number", type=POSITIVE_INTEGER, metavar="N", help="Write the sample's signed report N again."
)
def write_report(
    lab: Lab,
    name: str,
    output_directory: Path | None,
    declared_type: str | None,
    language: str | None,
    signer: str | None,
    approver: str | None,
    conclusion: str,
    conclusion_reason: str | None,
    reason: str,
    manual: bool,
    number: int | None,
) -> CommandResult:
    """Write the report of the sample NAME as PDF, HTML, CSV and xlsx.

    It is a draft unless --sign, --approver or --number is given.
    """
    sample = lab.sample(name)
    if signer is None and (conclusion or conclusion_reason or reason):
        raise PollenlabError("--conclusion, --conclusion-reason and --reason need --sign.")
    if number and (signer is not None or approver is not None):
        raise PollenlabError("Give either --number, or --sign and --approver.")
    is_stored = bool(number) or (approver is not None and signer is None)
    if is_stored and (declared_type is not None or language):
        raise PollenlabError(
            "A signed report keeps its declared type and language. Sign a new one to change them."
        )
    if declared_type is not None:
        sample.describe({"declared_type": declared_type})
    output_directory = output_directory or lab.workspace / "reports" / lab.project
    output_directory.mkdir(parents=True, exist_ok=True)
    if number:
        signed_reports = sample.reports()
        if number > len(signed_reports):
            raise PollenlabError(f"{sample.name} has no signed report {number}.")
        report = signed_reports[number - 1]
    elif signer is not None:
        report = sample.sign(
            signer,
            conclusion,
            reason,
            conclusion_reason=conclusion_reason,
            approver=approver or "",
            language=language,
            manual=manual,
        )
    elif approver is not None:
        report = sample.approve_report(approver)
    else:
        report = sample.draft(manual, language=language)

    signature = report.signature
    status = f"Report {signature.number} is signed." if signature else "This is a draft."
    if signature and signature.laboratory_number:
        status += f" Its number in the laboratory is {signature.laboratory_number}."
    try:
        files = report.write(output_directory)
    except (PollenlabError, OSError) as error:
        if signature:
            status += f" It is stored; write it with --number {signature.number}."
        raise PollenlabError(f"{error} {status}", parameter="out") from error
    if report.superseded:
        status += " A later report supersedes it."
    warnings = []
    if not number and not lab.laboratory().name:
        warnings.append("The report names no laboratory. See `pollenlab laboratory --help`.")
    return CommandResult(
        lambda: results.ReportOutput.from_result(report, sample=sample.name, files=files),
        f"{status}\n{format_written_files(files)}",
        warnings,
    )
