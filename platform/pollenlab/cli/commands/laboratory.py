"""The command `laboratory`."""

from pathlib import Path

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.options import PATH_TYPE


@lab_command("laboratory")
@click.option("--name", help="The laboratory's name.")
@click.option(
    "--address",
    "address_lines",
    multiple=True,
    metavar="LINE",
    help="A line of the address or the contact details. Repeatable.",
)
@click.option("--method", help="The procedure for preparing and counting a sample.")
@click.option("--language", metavar="CODE", help="The default language: en, el, de or es.")
@click.option("--logo", type=PATH_TYPE, metavar="FILE", help="An image, such as a PNG or JPEG.")
@click.option("--no-logo", "removes_logo", is_flag=True, help="Remove the logo.")
def edit_laboratory(
    lab: Lab,
    name: str | None,
    address_lines: tuple[str, ...],
    method: str | None,
    language: str | None,
    logo: Path | None,
    removes_logo: bool,
) -> CommandResult:
    """Show the laboratory's details for reports, after applying the options.

    All projects share them. An empty value deletes a detail.
    """
    if logo and removes_logo:
        raise PollenlabError("Give either --logo or --no-logo.")
    changes = {
        "name": name,
        "address": "\n".join(address_lines) if address_lines else None,
        "method": method,
        "language": language,
    }
    if logo or removes_logo or any(value is not None for value in changes.values()):
        laboratory = lab.set_laboratory(**changes, logo=b"" if removes_logo else logo)
    else:
        laboratory = lab.laboratory()
    has_logo = laboratory.logo is not None
    texts = {
        "Name": laboratory.name,
        "Address": ", ".join(laboratory.address.splitlines()),
        "Method": laboratory.method,
        "Language": laboratory.language,
        "Logo": "stored" if has_logo else "",
    }
    return CommandResult(
        lambda: results.LaboratoryOutput.from_result(laboratory, has_logo=has_logo),
        "\n".join(f"{label}: {text or '(not set)'}" for label, text in texts.items()),
    )
